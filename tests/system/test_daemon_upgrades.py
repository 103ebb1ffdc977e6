"""Databases and specs that an earlier release stored."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from harness import CONFLICT, LOSS, UNIT, RpcError, eventually, is_alive, shell

FIXTURES = sorted((Path(__file__).parent / "databases").glob("*.sql"))
WAITS = "echo $$ >pid; until [ -e go ]; do sleep 0.02; done; echo loss=$1"


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_every_format_opens_whole(stopped, fixture):
    """A fixture is a dump of a database, beside the trials that its own release listed."""
    stopped.folder.mkdir()
    with closing(sqlite3.connect(stopped.folder / "hps.db")) as database:
        database.executescript(fixture.read_text())
    hps = stopped.start()
    for name, expected in json.loads(fixture.with_suffix(".json").read_text()).items():
        for old in expected:
            assert hps.trial(old["trial"], name).items() >= old.items()
        assert len(hps.trials(name)) == len(expected)
    assert hps.optimize(lambda **params: 0, 1, "asked")[0]["state"] == "complete"


def restart_with(hps, **refused):
    """As if an earlier release had accepted these keys in the spec of the study s."""
    spec = hps.study()["spec"] | refused
    hps.stop()
    with closing(sqlite3.connect(hps.folder / "hps.db")) as database, database:
        database.execute("UPDATE studies SET spec = ? WHERE name = 's'", [json.dumps(spec)])
    hps.start()
    return spec


@pytest.mark.parametrize(
    ("refused", "path"),
    [
        ({"sampler": "annealing"}, "sampler"),
        ({"parameters": {"x": UNIT, "y": UNIT | {"log": True}}}, "parameters.y.low"),
        ({"parameters": {"x": UNIT | {"log": True}}}, "parameters.x.low"),
        ({"objective": LOSS | {"pattern": "no group"}}, "objective.pattern"),
    ],
)
def test_a_refused_spec_leaves_its_trials_and_other_studies_usable(hps, refused, path):
    hps.create(objective=LOSS, parameters={"x": UNIT, "y": UNIT})
    told = hps.optimize(lambda x, y: x, 3)
    hps.create("other")
    stored = restart_with(hps, **refused)
    assert hps.optimize(lambda x: x, 1, "other")[0]["state"] == "complete"

    study = hps.study()
    assert study["state"] == "paused" and f"{path}: " in study["reason"]
    assert [trial["metrics"] for trial in hps.trials()] == [trial["metrics"] for trial in told]
    best = min(told, key=lambda trial: trial["value"])
    assert hps.call("study.best", study="s")["trials"][0]["params"] == best["params"]
    assert path in hps.ctl("status", "s").stdout
    assert str(best["value"]) in hps.ctl("trials", "s", "--csv").stdout
    for method, params in [
        ("study.resume", {}),
        ("trial.ask", {}),
        ("trial.enqueue", {"params": {}}),
        ("trial.add", {"trials": []}),
    ]:
        with pytest.raises(RpcError, match=path) as refusal:
            hps.call(method, study="s", **params)
        assert refusal.value.code == CONFLICT
    assert json.loads(hps.sql("SELECT spec FROM studies")[0][0]) == stored


def test_a_refused_spec_lets_running_trials_finish_and_an_update_mends_it(hps):
    spec = {"parameters": {"x": UNIT}} | shell(WAITS, parallel=1, budget={"trials": 3})
    hps.create(**spec)
    hps.await_number("pid")
    restart_with(hps, retries=-1)
    (hps.root / "go").touch()
    eventually(lambda: hps.trial(0)["state"] == "complete")
    assert hps.study()["state"] == "paused" and len(hps.trials()) == 1
    assert hps.call("study.update", study="s", spec=spec)["reason"] is None
    hps.call("study.resume", study="s")
    assert hps.wait()["counts"]["complete"] == 3


def test_an_update_that_drops_a_refused_constraint_ranks_the_trials_again(hps):
    hps.create(constraints=[{"metric": "value", "min": 0.5}], sampler="sobol")
    told = hps.optimize(lambda x: x, 4)
    restart_with(hps, constraints=[{"metric": "value", "min": "half"}])
    study = hps.call("study.update", study="s", spec={"parameters": {"x": UNIT}})
    assert study["best"]["value"] == min(trial["value"] for trial in told) < 0.5


def test_a_finished_study_does_not_start_again_for_lack_of_its_refused_budget(hps):
    hps.create(**shell("echo loss=0", parallel=1, budget={"target": 0}))
    hps.wait()
    restart_with(hps, budget={"target": 0, "hours": 1})
    assert hps.call("study.cancel", study="s")["state"] != "running"


def test_deleting_a_study_whose_command_is_refused_kills_its_trials(hps):
    hps.create(**shell(WAITS, parallel=1))
    pid = hps.await_number("pid")
    restart_with(hps, command="a line of shell")
    hps.call("study.delete", study="s")
    assert not is_alive(pid) and hps.call("study.list") == {"studies": []}
