"""Importance and advice on the histories that the default sampler really leaves."""

import random

import pytest
from harness import CONFLICT, UNIT, RpcError


def advice(hps):
    return [
        (piece["kind"], piece.get("parameter"))
        for piece in hps.call("study.advice", study="s")["advice"]
    ]


def test_importance_follows_the_variance_and_not_the_search(hps):
    hps.create(parameters={"idle": UNIT, "minor": UNIT, "major": UNIT}, seed=1)
    with pytest.raises(RpcError, match="needs 10 trials") as refusal:
        hps.call("study.importance", study="s")
    assert refusal.value.code == CONFLICT
    hps.optimize(lambda idle, minor, major: 2 * (major - 0.3) ** 2 + (minor - 0.3) ** 2, 60)
    shares = hps.call("study.importance", study="s")["importance"]
    assert list(shares) == ["major", "minor", "idle"]
    assert shares == pytest.approx({"major": 0.8, "minor": 0.2, "idle": 0}, abs=0.15)


def test_importance_sees_a_cliff_that_the_search_kept_away_from(hps):
    for seed in range(3):
        hps.create(str(seed), parameters={"x": UNIT, "y": UNIT}, seed=seed)
        # Left to itself, a search may meet the cliff in one corner only, which blames x as much.
        for x in (0.3, 0.7):
            hps.call("trial.enqueue", study=str(seed), params={"x": x, "y": 0.9})
        hps.optimize(lambda x, y: 0.9 if y > 0.75 else 0.02 + 0.01 * x, 100, str(seed))
        assert hps.call("study.importance", study=str(seed))["importance"]["y"] > 0.75


def test_importance_warns_of_results_that_are_only_noise(hps):
    noise = random.Random(1)
    for name, slope in (("noise", 0), ("signal", 2)):
        hps.create(name, parameters={"x": UNIT, "y": UNIT}, sampler="sobol", seed=1)
        hps.optimize(lambda x, y, slope=slope: slope * x + noise.random(), 60, name)
        assert ("by chance" in hps.ctl("importance", name).stderr) == (name == "noise")


def test_importance_does_not_take_early_values_for_final_ones(hps):
    def loss(step, major, minor, delay):
        return 2 * (major - 0.3) ** 2 + (minor - 0.3) ** 2 + (4 + delay) * (1 / step - 1 / 27)

    parameters = {"major": UNIT, "minor": UNIT, "delay": UNIT}
    hps.create(parameters=parameters, max_steps=27, sampler="random", pruner="asha", seed=1)
    for _ in range(80):
        trial = hps.call("trial.ask", study="s")
        where = {"study": "s", "trial": trial["trial"]}
        for step in (1, 3, 9, 27):
            hps.call("trial.report", **where, step=step, value=loss(step, **trial["params"]))
        hps.call("trial.tell", **where)
    assert hps.study()["counts"]["pruned"] > 10
    shares = hps.call("study.importance", study="s")["importance"]
    assert shares == pytest.approx({"major": 0.8, "minor": 0.2, "delay": 0}, abs=0.15)


def test_status_names_an_edge_until_the_range_is_widened(hps):
    def loss(x, y):
        return (x - 1.5) ** 2 + (y - 0.4) ** 2

    hps.create(parameters={"x": UNIT, "y": UNIT}, seed=1)
    hps.optimize(loss, 20)
    assert advice(hps) == [("edge", "x")]
    assert "edge" in hps.ctl("status", "s").stdout
    wider = {"name": "s", "seed": 1, "parameters": {"x": UNIT | {"high": 3}, "y": UNIT}}
    hps.call("study.update", study="s", spec=wider)
    assert advice(hps) == []


def test_status_says_when_the_search_has_stopped_improving(hps):
    hps.create(seed=1)
    hps.optimize(lambda x: (x - 0.4) ** 2, 15)
    assert advice(hps) == []
    hps.optimize(lambda x: (x - 0.4) ** 2, 45)
    assert advice(hps) == [("stalled", None)]
    assert "stopped improving" in hps.ctl("status", "s").stdout


def test_a_changed_space_gets_its_own_chance_to_improve(hps):
    hps.create(seed=1)
    hps.optimize(lambda x: (x - 0.4) ** 2, 60)
    same = {"name": "s", "seed": 2, "parameters": {"x": UNIT}}
    hps.call("study.update", study="s", spec=same)
    assert advice(hps) == [("stalled", None)]
    hps.call("study.update", study="s", spec=same | {"parameters": {"x": UNIT | {"high": 3}}})
    hps.stop()
    hps.start().optimize(lambda x: (x - 0.4) ** 2, 20)
    assert advice(hps) == []
    hps.optimize(lambda x: (x - 0.4) ** 2, 20)
    assert advice(hps) == [("stalled", None)]


def test_a_long_study_is_not_judged_by_its_latest_trials_alone(hps):
    def trial(x, y):
        return {"params": {"x": x, "y": y}, "value": 2 * (x - 0.3) ** 2 + (y - 0.3) ** 2}

    hps.create(parameters={"x": UNIT, "y": UNIT})
    spread = [trial(i * 0.618 % 1, i / 50) for i in range(50)]
    crowd = [trial(0.3, 0.3 + 1e-6 * (6000 - i)) for i in range(6000)]
    hps.call("trial.add", study="s", trials=spread + crowd)
    assert advice(hps) == [("stalled", None)]
    shares = hps.call("study.importance", study="s")["importance"]
    assert shares == pytest.approx({"x": 0.8, "y": 0.2}, abs=0.05)


def add_random_trials(hps, loss):
    """The best comes first."""
    draws = random.Random(1)
    points = [{name: draws.random() for name in "xyz"} for _ in range(100)]
    trials = [{"params": point, "value": loss(**point)} for point in points]
    trials.insert(0, trials.pop(trials.index(min(trials, key=lambda trial: trial["value"]))))
    hps.create(parameters={"x": UNIT, "y": UNIT, "z": UNIT}, seed=1)
    hps.call("trial.add", study="s", trials=trials)


def bowl(x, y, z):
    return (x - 0.3) ** 2 + (y - 0.6) ** 2 + (z - 0.4) ** 2


def test_imported_random_trials_do_not_show_that_the_search_has_stalled(hps):
    add_random_trials(hps, bowl)
    assert advice(hps) == []
    hps.optimize(bowl, 100)
    assert advice(hps) == [("stalled", None)]


@pytest.mark.parametrize(
    "loss",
    [
        lambda x, y, z: 1,
        lambda x, y, z: 1 + random.Random(x).gauss(0, 0.001),
        lambda x, y, z: max(x, 0.6),
    ],
    ids=["equal", "noise", "floor"],
)
def test_imported_results_that_are_flat_do(hps, loss):
    add_random_trials(hps, loss)
    assert ("stalled", None) in advice(hps)
