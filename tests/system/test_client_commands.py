"""hpsctl's commands, against the real daemon."""

import json
import os
import shlex
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest
from harness import HPSCTL, LOSS, UNIT, eventually, parent_of, shell


def write(hps, name="space.json", **spec):
    path = hps.root / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"parameters": {"x": UNIT}} | spec))
    return path


def test_the_main_job_agrees_with_the_api(hps):
    write(hps, **shell('echo "loss=$1"', budget={"trials": 5}))
    done = hps.ctl("submit", "space.json", "--wait")
    best = hps.call("study.best", study="space")
    winner = best["trials"][0]
    assert "5/5" in done.stderr
    assert done.stdout == hps.ctl("best", "space").stdout
    assert f"loss {winner['value']}" in done.stdout
    assert winner["dir"] in done.stdout
    assert done.stdout.endswith(f"hpsctl rerun space {winner['trial']}\n")
    command = next(line for line in done.stdout.splitlines() if line.startswith("Command"))
    assert shlex.split(command)[1:] == winner["command"]
    assert json.loads(hps.ctl("--json", "best", "space").stdout) == best
    assert json.loads(hps.ctl("trials", "space", "--json").stdout)["trials"] == hps.trials("space")
    assert hps.ctl("logs", "space", "best").stdout == f"loss={winner['value']}\n"
    assert len(hps.ctl("best", "space", "-n3").stdout.split("\n\n")[0].splitlines()) == 4


def test_trials_get_the_folder_and_environment_of_submit(hps):
    path = write(
        hps, "project/space.json", **shell("echo loss=$SECRET > out; cat out", budget={"trials": 1})
    )
    hps.ctl("submit", "space.json", "-w", cwd=path.parent, env=hps.env | {"SECRET": "0.25"})
    assert (path.parent / "out").read_text() == "loss=0.25\n"


def test_a_study_without_a_complete_trial_fails_the_wait(hps):
    write(hps, **shell("echo no such dataset; exit 3"))
    done = hps.ctl("submit", "space.json", "--wait", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "no such dataset" in done.stderr and "hpsctl resume space" in done.stderr
    assert "exit status 3: no such dataset" in hps.ctl("trials", "space").stdout
    assert hps.ctl("wait", "space", check=False).returncode == 1
    assert "no complete trial" in hps.ctl("best", "space", check=False).stderr
    assert "no such dataset" in hps.ctl("status", "space", 0).stdout


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "hpsctl --help"),
        (["sumbit"], 2, 'did you mean "submit"'),
        (["start"], 2, "hpsd start"),
        (["list"], 2, 'did you mean "status"'),
        (["qqqqqq"], 2, "hpsctl --help"),
        (["best"], 2, "usage: hpsctl best [OPTIONS] STUDY\n  For example:  hpsctl best fashion"),
        (["tell", "s", "0", "1", "--value", "2"], 2, "not both"),
        (["best", "s", "--limt", "2"], 2, 'did you mean "limit"'),
        (["best", "s", "-n", "0"], 2, "whole number from 1"),
        (["best", "s", "-n"], 2, "needs a value"),
        (["logs", "s", "first"], 2, "a trial's number"),
        (["tell", "s", "0"], 2, "give the trial's value"),
        (["tell", "s", "0", "cost=1", "cost=2"], 2, "cost is given twice"),
        (["tell", "s", "0", "1,5"], 2, "expected a number"),
        (["resume", "s", "--seconds", "soon"], 2, "10m"),
        (["submit", "absent.json"], 2, "absent.json"),
        (["status"], 1, "start one with: hpsd start\n"),
        (["status", "--dir=elsewhere"], 1, "hpsd start --dir /"),
    ],
)
def test_mistakes_name_their_fix(tmp_path, arguments, status, message):
    environment = {"HPS_DIR": str(tmp_path)}
    done = subprocess.run(
        [HPSCTL, *arguments], capture_output=True, text=True, cwd=tmp_path, env=environment
    )
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr


def test_wait_and_logs_outlast_a_crash_of_the_daemon(hps):
    script = "echo before; until [ -e go ]; do sleep 0.02; done; echo loss=1"
    hps.create(**shell(script, budget={"trials": 1}))
    eventually(lambda: hps.study()["counts"]["running"])
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "env": hps.env}
    wait = subprocess.Popen([HPSCTL, "wait", "s"], **pipes)
    logs = subprocess.Popen([HPSCTL, "logs", "s", "0", "-f"], **pipes)
    assert "0/1" in wait.stderr.readline()
    assert logs.stdout.readline() == "before\n"
    hps.crash()
    assert "daemon is gone" in wait.stderr.readline()
    hps.start()
    (hps.root / "go").touch()
    assert "loss 1" in wait.communicate(timeout=60)[0]
    assert logs.communicate(timeout=60)[0] == "loss=1\n"
    assert wait.returncode == logs.returncode == 0


def test_logs_follow_a_lost_trial_into_its_next_attempt(hps):
    script = "[ -e pid ] && exec echo loss=1; echo $$ >pid; echo the first attempt; exec sleep 999"
    hps.create(**shell(script, budget={"trials": 1}))
    pid = hps.await_number("pid")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "env": hps.env}
    logs = subprocess.Popen([HPSCTL, "logs", "s", "0", "-f"], **pipes)
    assert logs.stdout.readline() == "the first attempt\n"
    os.kill(parent_of(pid), signal.SIGKILL)
    assert logs.communicate(timeout=60) == ("loss=1\n", "[trial 0 was started again]\n")


def test_try_ask_and_tell_keep_types(hps):
    parameters = {
        "rate": {"type": "float", "low": 0, "high": 1, "step": 0.1},
        "size": [200, 512, 1000],
        "code": ["1", "01", None],
        "flag": {"type": "bool"},
    }
    hps.create(parameters=parameters)
    hps.ctl("try", "s", "rate=.3", "size=512", "code=01", "flag=True")
    assert hps.ctl("ask", "s").stdout.split() == [
        *("trial", "0", "rate", "0.3", "size", "512", "code", "01", "flag", "true")
    ]
    hps.ctl("tell", "s", 0, "-1e-3", "memory=7", "--seconds", "2m")
    trial = hps.trial(0)
    assert trial["params"] == {"rate": 0.3, "size": 512, "code": "01", "flag": True}
    assert (trial["metrics"], trial["seconds"]) == ({"value": -0.001, "memory": 7}, 120)
    for number, result in enumerate([["nan"], ["--error", "burnt"]], 1):
        hps.ctl("ask", "s")
        assert "failed" in hps.ctl("tell", "s", number, *result).stdout
    hps.ctl("try", "s", "flag=0")
    hps.ctl("ask", "s")
    hps.ctl("tell", "s", 3, "--value", "-2")
    assert (hps.trial(3)["params"]["flag"], hps.trial(3)["value"]) == (False, -2)
    assert 'did you mean "size"' in hps.ctl("try", "s", "szie=2", check=False).stderr
    assert hps.ctl("try", "s", "rate=2", check=False).returncode == 2


def test_a_study_from_pause_to_delete(hps):
    hps.create(budget={"trials": 2})
    hps.ctl("pause", "s")
    assert hps.study()["state"] == "paused"
    hps.ctl("resume", "s", "--trials", "+3", "--seconds=+1h")
    study = hps.study()
    assert study["budget"]["trials"] == 5
    assert 3600 <= study["budget"]["seconds"] <= 3600.01 + study["seconds"]
    hps.ctl("ask", "s")
    hps.ctl("kill", "s", 0)
    assert hps.trial(0)["state"] == "cancelled"
    hps.ctl("backup", "copy.db")
    with closing(sqlite3.connect(hps.root / "copy.db")) as copy:
        assert copy.execute("SELECT count(*) FROM trials").fetchone() == (1,)
    hps.ctl("cancel", "s")
    assert hps.ctl("status").stdout.splitlines()[1].split()[:2] == ["s", "cancelled"]
    hps.ctl("delete", "s")
    assert hps.call("study.list") == {"studies": []}


def test_an_update_never_reaches_another_projects_study(hps):
    one, two, three = (write(hps, f"{folder}/space.json").parent for folder in "abc")
    for folder in (one, two):
        hps.ctl("submit", "space.json", cwd=folder)
    write(hps, "b/space.json", budget={"trials": 7})
    assert "space-2" in hps.ctl("submit", "space.json", "--update", cwd=two).stdout
    assert [hps.study(name)["budget"]["trials"] for name in ("space", "space-2")] == [None, 7]
    assert "--name" in hps.ctl("submit", "space.json", "--update", cwd=three, check=False).stderr


def test_an_update_that_starts_nothing_says_how_to_go_on(hps):
    def follow_the_hint():
        said = hps.ctl("submit", "space.json", "--update").stderr
        hps.ctl(*shlex.split(said.partition("Go on with: hpsctl")[2]))
        assert hps.study("space")["state"] == "running"
        return said

    hps.ctl("submit", write(hps, budget={"trials": 1}))
    for verb, state in [("pause", "paused"), ("cancel", "cancelled")]:
        hps.ctl(verb, "space")
        assert f"It is {state}" in follow_the_hint()
    hps.optimize(lambda x: x, 1, "space")
    assert "the budget of trials is used up" in follow_the_hint()


def test_rerun_leaves_the_trials_own_files_alone(hps):
    script = 'echo "$HPS_TRIAL $HPS_SEED $1 $3" > "$2/saved"; echo loss=$1; exit ${3:-0}'
    hps.create(**shell(script, "{x}", "{trial_dir}", budget={"trials": 1}))
    hps.wait()
    trial = hps.trial(0)
    before = f"0 {trial['seed']} {trial['params']['x']} "
    done = hps.ctl("rerun", "s", "best", "-o", "again", "--", "7", check=False)
    assert (done.returncode, done.stdout) == (7, f"loss={trial['params']['x']}\n")
    assert (hps.root / "again/saved").read_text() == before + "7\n"
    assert (hps.root / trial["dir"] / "saved").read_text() == before + "\n"
    assert len(hps.trials()) == 1


def test_rerun_runs_what_the_trial_ran_whatever_an_update_changed(hps):
    spec = shell('echo loss=1 "$@"', "{args}", "--to={trial_dir}/a", budget={"trials": 1})
    hps.create(**spec, parameters={"x": [1], "wide": {"type": "bool", "default": True}})
    hps.wait()
    update = spec | {"parameters": {"x": [1]}, "args_format": "{name}={value}"}
    hps.call("study.update", study="s", spec=update)
    done = hps.ctl("rerun", "s", "0", "-o", "again")
    assert done.stdout == f"loss=1 --x=1 --wide --to={hps.root}/again/a\n"
    done = hps.ctl("rerun", "s", "0", "-o", "again", "--", "{trial_dir}/b")
    assert done.stdout.endswith(f" {hps.root}/again/b\n")
    (hps.root / "file").touch()
    assert "Not a directory" in hps.ctl("rerun", "s", "0", "-o", "file", check=False).stderr


def test_rerun_in_a_moved_state_folder_still_gets_a_new_folder(hps):
    hps.create(**shell("echo loss=1 $1", "{trial_dir}", budget={"trials": 1}))
    hps.wait()
    hps.stop()
    hps.folder = hps.folder.rename(hps.root / "moved")
    hps.env["HPS_DIR"] = str(hps.folder)
    hps.start()
    assert hps.ctl("rerun", "s", "0", "-o", "again").stdout == f"loss=1 {hps.root}/again\n"


def test_a_parameter_that_the_command_lacks_or_needs_is_named(hps):
    spec = shell("test $1 = 0 && echo loss=1", "{trial}", "{x}", budget={"trials": 2})
    write(hps, **spec, parameters={"x": UNIT, "forgotten": UNIT})
    said = hps.ctl("submit", "space.json", "--wait").stderr
    assert "no argument holds forgotten" in said and "1 trial failed. See why" in said
    write(hps, **spec, parameters={"forgotten": UNIT})
    done = hps.ctl("submit", "space.json", "--update", check=False)
    assert done.returncode == 2 and "the command still needs {x}" in done.stderr


def test_status_gives_advice_and_importance_ranks(hps):
    axis = {"type": "float", "low": 1, "high": 2}
    hps.create(parameters={"idle": axis, "x": axis}, sampler="random", seed=1)
    hps.optimize(lambda idle, x: -x, 60)
    advice = hps.call("study.advice", study="s")["advice"]
    assert advice and advice[0]["message"] in hps.ctl("status", "s").stdout
    assert hps.ctl("importance", "s").stdout.splitlines()[1].startswith("x ")


def test_best_shows_only_what_is_feasible_or_on_the_front(hps):
    hps.create(constraints=[{"metric": "size", "min": 5}])
    rows = [{"params": {"x": 0.5}, "value": size, "metrics": {"size": size}} for size in (-10, 5)]
    hps.call("trial.add", study="s", trials=rows[:1])
    assert "meets its constraints" in hps.ctl("best", "s", check=False).stderr
    assert "none yet that meets the constraints" in hps.ctl("status", "s").stdout
    hps.call("trial.add", study="s", trials=rows[1:])
    assert hps.ctl("best", "s").stdout.startswith("Trial 1,")
    assert "infeasible" in hps.ctl("trials", "s").stdout.splitlines()[1]

    hps.create("two", objective=[LOSS, {"metric": "speed", "goal": "maximize"}])
    rows = [{"params": {"x": 0.5}, "value": value} for value in ([1, 1], [2, 2], [3, 0])]
    hps.call("trial.add", study="two", trials=rows)
    assert "may have more" in hps.ctl("best", "two", "-n", 1).stderr
    assert "may have more" not in hps.ctl("best", "two", "-n", 3).stderr
    assert "the Pareto set: hpsctl best two" in hps.ctl("status", "two").stdout
    assert {line.split()[0] for line in hps.ctl("best", "two").stdout.splitlines()} == {
        "trial",
        "0",
        "1",
    }


def test_trials_are_chosen_by_the_state_that_is_shown(hps):
    hps.create(constraints=[{"metric": "size", "max": 5}])
    sizes = [9] * 1000 + [1, 9, 1]
    rows = [{"params": {"x": 0.5}, "value": 1, "metrics": {"size": size}} for size in sizes]
    hps.call("trial.add", study="s", trials=[*rows, rows[0] | {"pruned": True}])
    for state, numbers in [
        ("complete", [1000, 1002]),
        ("infeasible", [*range(1000), 1001]),
        ("pruned", [1003]),
        ("failed", []),
    ]:
        table, exported, listed = (
            hps.ctl("trials", "s", "--state", state, *form).stdout
            for form in ([], ["--csv"], ["--json"])
        )
        assert [line.split()[:2] for line in table.splitlines()] == [
            ["trial", "state"],
            *([str(number), state] for number in numbers),
        ]
        assert [int(line.split(",")[0]) for line in exported.splitlines()[1:]] == numbers
        assert [trial["trial"] for trial in json.loads(listed)["trials"]] == numbers
    assert 'mean "infeasible"' in hps.ctl("trials", "s", "--state=unfeasible", check=False).stderr
    assert hps.ctl("status", "s", 1001).stdout.startswith("Trial 1001, infeasible")
    hps.ctl("ask", "s")
    assert hps.ctl("tell", "s", 1004, 1, "size=6").stdout == "Trial 1004 is infeasible\n"


def test_an_infeasible_trial_says_what_it_misses(hps):
    objective = [LOSS, {"metric": "size", "goal": "minimize"}]
    hps.create(objective=objective)
    hps.call("trial.add", study="s", trials=[{"params": {"x": 0.5}, "value": [1, 9]}])
    bounds = [("size", "max", 5), ("loss", "min", 2), ("loss", "max", 3), ("speed", "min", 1)]
    constraints = [{"metric": metric, side: bound} for metric, side, bound in bounds]
    spec = {"parameters": {"x": UNIT}, "objective": objective, "constraints": constraints}
    hps.call("study.update", study="s", spec=spec)
    assert hps.ctl("status", "s", 0).stdout.splitlines()[:5] == [
        "Trial 0, infeasible: loss 1, size 9",
        "It breaks the constraint size <= 5",
        "It breaks the constraint loss >= 2",
        "It has no result for speed, which a constraint needs",
        "",
    ]


def test_importance_names_its_objective_if_there_are_several(hps):
    hps.create(objective=[LOSS, {"metric": "speed", "goal": "maximize"}], sampler="random")
    hps.optimize(lambda x: [x, x], 10)
    assert "shares in loss" in hps.ctl("importance", "s").stderr
    assert hps.ctl("importance", "s", "--metric", "speed").stderr == ""


def test_an_empty_log_is_said_to_be_so(hps):
    hps.create(**shell('echo "loss=$1"', budget={"trials": 1}))
    hps.wait()
    hps.call("trial.add", study="s", trials=[{"params": {"x": 0.5}, "value": 1}])
    assert hps.ctl("logs", "s", 0).stderr == ""
    done = hps.ctl("logs", "s", 1)
    assert (done.stdout, done.stderr) == ("", "Trial 1 has no output\n")


def test_a_wait_for_a_study_that_runs_nothing_says_so(hps):
    command = [HPSCTL, "submit", write(hps), "--wait"]
    with subprocess.Popen(command, env=hps.env, stderr=subprocess.PIPE, text=True) as waiting:
        eventually(lambda: hps.study("space"))
        hps.call("study.cancel", study="space")
        assert "nothing runs until you ask: hpsctl ask space" in waiting.stderr.read()


def test_a_full_disk_is_no_success(hps):
    hps.create()
    with open("/dev/full", "w") as full:
        assert (
            subprocess.run([HPSCTL, "trials", "s", "--csv"], stdout=full, env=hps.env).returncode
            == 1
        )


def test_tell_takes_null_as_the_api_does(hps):
    hps.create()
    hps.ctl("ask", "s")
    assert "failed" in hps.ctl("tell", "s", "0", "null").stdout


def test_cancel_says_what_became_of_the_study(hps):
    hps.create(budget={"trials": 1})
    hps.ctl("ask", "s")
    hps.ctl("tell", "s", "0", "1")
    assert "s is done" in hps.ctl("cancel", "s").stdout
