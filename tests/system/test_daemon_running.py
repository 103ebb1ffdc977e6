"""Studies whose trials the daemon runs."""

import json
import os
import shutil
import signal
import sys
import time
from pathlib import Path

import pytest
from harness import (
    HPSCTL,
    HPSD,
    INVALID,
    LOSS,
    UNIT,
    RpcError,
    eventually,
    is_alive,
    parent_of,
    shell,
)

ROUNDING = 0.001  # of the times in a reply
ONE = {"budget": {"trials": 1}}
AWAIT_GO = "while [ ! -e go ]; do sleep 0.02; done"


def run_one(hps, script, **rest):
    hps.create(**shell(script, **ONE | rest))
    hps.wait()
    return hps.trial(0)


def log_of(hps, trial=0):
    text, offset = "", 0
    while True:
        piece = hps.call("trial.log", study="s", trial=trial, offset=offset)
        text, offset = text + piece["text"], piece["offset"]
        if piece["done"]:
            return text


def test_trials_run_to_the_budget(hps):
    hps.create(**shell('echo "loss=$1"', budget={"trials": 12}, sampler="auto"))
    assert hps.wait()["state"] == "done"
    trials = hps.trials()
    assert len(trials) == 12
    for trial in trials:
        assert trial["value"] == trial["params"]["x"] and trial["line"].startswith("loss=")
    eventually(lambda: hps.call("daemon.status")["cpus"]["used"] == 0)


def test_what_a_trial_is_given(hps):
    program = "import json, os, sys; print(json.dumps([sys.argv[1:], dict(os.environ), os.getcwd(), os.listdir(os.environ['HPS_TRIAL_DIR'])])); print('loss 1')"
    hps.env["OWN"] = "a b"
    hps.create(
        command=[
            sys.executable,
            "-c",
            program,
            "{args}",
            "{trial}:{seed}",
            "{trial_dir}",
            "--m={m}",
        ],
        parameters={
            "rate": {"type": "float", "low": 0, "high": 1, "step": 0.1, "default": 0.3},
            "whole": {"type": "float", "low": 1, "high": 2, "default": 2},
            "on": {"type": "bool", "default": True},
            "off": {"type": "bool", "default": False},
            "text": ["$(touch x); 'a b'"],
            "m": UNIT | {"when": {"off": [True]}},
        },
        objective=LOSS,
        resources={"cpus": 2},
        **ONE,
    )
    hps.wait()
    trial = hps.trial(0)
    arguments, env, cwd, files = json.loads(log_of(hps).splitlines()[0])
    assert arguments == trial["command"][3:]
    assert arguments == [
        *("--rate=0.3", "--whole=2.0", "--on", "--text=$(touch x); 'a b'"),
        *(f"0:{trial['seed']}", trial["dir"]),
    ]
    assert json.loads(env["HPS_PARAMS"]) == trial["params"] and "m" not in trial["params"]
    assert (env["HPS_STUDY"], env["HPS_TRIAL"], env["HPS_TRIAL_DIR"]) == ("s", "0", trial["dir"])
    assert (env["OWN"], env["OMP_NUM_THREADS"], env["CUDA_VISIBLE_DEVICES"]) == ("a b", "2", "")
    assert (cwd, files) == (str(hps.root), [])


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (
            "echo loss=1; echo last words; exit 3",
            "exit status 3; the output ended:\nloss=1\nlast words",
        ),
        ("echo loss=1; kill -SEGV $$", "signal 11"),
        ("echo loss=1; echo loss=nan", "NaN"),
        ("echo loss=inf >&2", "infinite"),
        ("echo loss=1; echo loss: None", "no number; the output ended:\nloss=1\nloss: None"),
        ("echo val_loss=1", "no value of loss"),
        ("echo loss=1 loss=2; sleep 999", "twice on one line"),
        ("printf '\\377\\376\\0'; false", "exit status 1"),
    ],
)
def test_failures_say_why(hps, script, cause):
    trial = run_one(hps, script)
    assert trial["state"] == "failed" and cause in trial["error"]
    assert hps.study()["state"] == "failed"


def test_a_study_that_only_fails_stops_early_and_can_be_resumed(hps):
    hps.create(
        **shell(
            "test -e fixed && echo loss=1 || { echo no such module; exit 1; }",
            budget={"trials": 20},
        )
    )
    study = hps.wait()
    assert study["state"] == "failed" and "no such module" in study["reason"]
    assert study["counts"]["failed"] < 12
    (hps.root / "fixed").touch()
    hps.call("study.resume", study="s")
    assert hps.wait()["state"] == "done" and len(hps.trials()) == 20
    assert hps.trial(study["counts"]["failed"])["params"] == hps.trial(0)["params"]


def test_pruned_trials_do_not_hide_that_all_others_fail(stopped):
    hps = stopped.start("--cpus", "3")
    # The third reports only once the daemon has heard from the two that beat it.
    script = (
        f"until [ $1 -lt 2 -o -e heard ]; do sleep 0.02; done; echo loss=$1; {AWAIT_GO}; exit 3"
    )
    hps.create(**shell(script, "{trial}", pruner="asha", max_steps=9))
    eventually(lambda: hps.trial(0)["step"] and hps.trial(1)["step"])
    (hps.root / "heard").touch()
    eventually(lambda: hps.study()["counts"]["pruned"])
    (hps.root / "go").touch()
    study = hps.wait()
    assert study["state"] == "failed" and study["counts"]["failed"] <= 10
    assert "failed or were pruned; the last with: exit status 3" in study["reason"]


@pytest.mark.parametrize(
    ("goals", "path"),
    [
        ({"objective": {"metric": "val_eror", "goal": "minimize"}}, "objective"),
        ({"objective": [LOSS | {"metric": m} for m in ("weights", "val_eror")]}, "objective[1]"),
        ({"constraints": [{"metric": "val_eror", "max": 1}]}, "constraints[0]"),
    ],
)
def test_a_metric_that_the_trainer_never_prints_is_refused_at_submit(hps, goals, path):
    with pytest.raises(RpcError) as refused:
        hps.create(trainer={"data": "spirals"}, parameters={"units": [4]}, **goals)
    assert str(refused.value).startswith(f"{path}.metric: ")
    assert 'did you mean "val_error"' in str(refused.value)


def test_every_metric_that_the_trainer_prints_can_be_bounded(hps):
    trainer = {"data": "spirals", "epochs": 1, "train_error": True, "test": True}
    hps.create(trainer=trainer, parameters={"units": [4]})
    hps.wait()
    bounds = [{"metric": name, "min": 0} for name in json.loads(hps.trial(0)["line"])]
    hps.create("bounded", trainer=trainer, parameters={"units": [4]}, constraints=bounds)
    assert hps.wait("bounded")["best"]


def test_a_missing_program_is_refused_at_submit(hps):
    with pytest.raises(
        RpcError, match=r"command\[0\]: no-such-program is not on the PATH"
    ) as caught:
        hps.create(command=["no-such-program"], objective=LOSS)
    assert caught.value.code == INVALID and hps.call("study.list") == {"studies": []}


@pytest.mark.parametrize("method", ["study.cancel", "study.delete", "trial.kill"])
def test_ending_a_trial_leaves_no_process(hps, method):
    script = "setsid sleep 999 & echo $! >detached$1; sleep 999 & echo $! >child$1; wait"
    hps.create(**shell(script, "{trial}", **ONE))
    pids = [hps.await_number("detached0"), hps.await_number("child0")]
    folder = Path(hps.trial(0)["dir"])
    hps.call(method, study="s", **{"trial": 0} if method == "trial.kill" else {})
    eventually(lambda: not any(map(is_alive, pids)))
    if method == "study.delete":
        assert not folder.parent.parent.exists()
    else:
        assert hps.trial(0)["state"] == "cancelled"


def test_a_trial_that_ignores_sigterm_is_killed_at_its_timeout(hps):
    hps.create(**shell("trap '' TERM; echo $$ >pid; sleep 999", timeout=2, **ONE))
    assert hps.wait()["state"] == "failed"
    assert "timed out" in hps.trial(0)["error"] and not is_alive(hps.await_number("pid"))


def test_children_that_hold_the_pipe_do_not_hold_up_the_result(hps):
    trial = run_one(hps, "setsid sleep 999 & echo $! >pid; echo loss=1")
    assert trial["value"] == 1 and not is_alive(hps.await_number("pid"))


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_trial_whose_supervisor_is_killed_runs_again(hps, how):
    script = """
        test -e pid && { echo loss=$1; exit; }
        trap 'exit 0' TERM; echo loss=99; env -i sleep 999 & echo $! >child
        setsid sleep 999 & echo $! >detached; echo $$ >pid; wait"""
    hps.create(**shell(script, **ONE))
    pid, first = hps.await_number("pid"), hps.trial(0)
    os.kill(parent_of(pid), how)
    hps.wait()
    trial = hps.trial(0)
    assert (trial["state"], trial["lost"], trial["value"]) == ("complete", 1, first["params"]["x"])
    assert trial["dir"] != first["dir"] and len(trial["reports"]) == 1
    assert not any(map(is_alive, [pid, hps.await_number("child"), hps.await_number("detached")]))


def test_orphans_are_killed_although_their_leader_is_gone(hps):
    script = """
        test -e pid && { echo loss=1; exit; }
        sleep 999 & env -i /bin/sh -c 'echo $$ >bare; exec sleep 999' & echo $$ >pid; wait"""
    hps.create(**shell(script, **ONE))
    pid, bare = hps.await_number("pid"), hps.await_number("bare")
    hps.stop()
    os.kill(parent_of(pid), signal.SIGKILL)
    os.kill(pid, signal.SIGKILL)
    eventually(lambda: not is_alive(pid))
    hps.start()
    assert hps.wait()["counts"]["complete"] == 1 and not is_alive(bare)


PREEMPTIBLE = "test -e pid && exec echo loss=1; trap 'exit 0' TERM; echo loss=99; sleep 999 & echo $$ >pid; wait"


def start_preemptible(hps):
    hps.create(**shell(PREEMPTIBLE, **ONE))
    eventually(lambda: hps.trial(0)["reports"])
    return hps.await_number("pid")


def assert_ran_again(hps):
    assert hps.wait()["best"]["value"] == 1 and hps.trial(0)["lost"] == 1


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_script_whose_group_is_preempted_is_lost_even_if_it_exits_0(hps, how):
    os.killpg(start_preemptible(hps), how)
    assert_ran_again(hps)


def test_preemption_is_noticed_after_the_preempter_has_gone(hps):
    leader = start_preemptible(hps)
    hps.run("sh", "-c", f"kill -STOP -{leader}; kill -TERM -{leader}")
    os.kill(leader, signal.SIGCONT)
    assert_ran_again(hps)


def test_preemption_is_noticed_from_a_session_that_began_outside_the_container(hps):
    container = ["unshare", "--user", "--map-root-user", "--pid", "--fork", "--mount-proc"]
    if hps.run(*container, "true", check=False).returncode:
        pytest.skip("user namespaces are not allowed here")
    spec = shell(PREEMPTIBLE, **ONE) | {"name": "s", "parameters": {"x": UNIT}}
    (hps.root / "space.json").write_text(json.dumps(spec))
    script = """
        set -e; export HPS_DIR=$PWD/contained; "$1" start; "$2" submit space.json
        until "$2" logs s 0 2>&1 | grep -q loss=99 && test -s pid; do sleep 0.02; done
        kill -TERM -$(cat pid); "$2" wait s; "$2" best s --json >best.json; "$1" stop"""
    hps.run(*container, "sh", "-c", script, "sh", HPSD, HPSCTL)
    assert [
        trial["value"] for trial in json.loads((hps.root / "best.json").read_text())["trials"]
    ] == [1]


def test_a_script_that_signals_its_own_group_is_not_lost(hps):
    trial = run_one(hps, "sleep 999 & sleep 0.1; trap '' TERM; kill 0; echo loss=1")
    assert (trial["state"], trial["lost"]) == ("complete", 0)


@pytest.mark.parametrize(
    ("second", "error"),
    [
        ("loss: 0.9 seconds", None),
        ("loss: 0.9 min=0.8", None),
        ("loss: 950ms", "loss is in ms here, but in s in trial 0"),
        ("loss: 2s\nloss: 950 µs", "loss changed from s to us"),
    ],
)
def test_values_in_different_units_are_not_compared(hps, second, error):
    script = 'test $1 = 0 && echo "loss: 1.2s" || echo "$2"'
    hps.create(**shell(script, "{trial}", second, parallel=1, budget={"trials": 2}))
    assert hps.wait()["best"]["value"] == (1.2 if error else 0.9)
    assert not error or error in hps.trial(1)["error"]


@pytest.mark.parametrize(
    "goals",
    [
        {"constraints": [{"metric": "took", "max": 100}]},
        {"objective": [LOSS, {"metric": "took", "goal": "minimize"}]},
        {"objective": {"metric": "time", "goal": "minimize", "pattern": "took ([0-9.]+)"}},
    ],
    ids=["constraint", "second objective", "pattern"],
)
@pytest.mark.parametrize(
    ("first", "second", "error"),
    [
        ("950ms", "1.2s", "is in s here, but in ms in trial 0"),
        ("950", "1.2 K", "is in K here, but in no unit in trial 0"),
        ("1.2 K", "950", "is in no unit here, but in K in trial 0"),
    ],
)
def test_units_are_compared_wherever_a_metric_is_read(hps, goals, first, second, error):
    script = f"echo loss=1; test $1 = 0 && echo took {first} || echo took {second}"
    hps.create(**shell(script, "{trial}", parallel=1, budget={"trials": 2}) | goals)
    hps.wait()
    assert error in hps.trial(1)["error"]


@pytest.mark.parametrize("name", ["loss", "took"])
def test_a_trial_that_only_seems_behind_by_its_unit_fails_and_is_not_pruned(hps, name):
    script = 'test $1 = 2 && { echo "$2: 950ms"; sleep 999; }; echo "$2: 1.2s"'
    spec = shell(script, "{trial}", name, parallel=1, pruner="asha", budget={"trials": 3})
    hps.create(
        **spec | {"objective": LOSS | {"pattern": "took: ([0-9.]+)"} if name == "took" else LOSS}
    )
    hps.wait()
    assert hps.trial(2)["state"] == "failed"
    assert "is in ms here, but in s in trial 1" in hps.trial(2)["error"]


def test_running_and_pruned_trials_show_their_line(hps):
    script = f"echo loss=$1; test $1 = 0 || {AWAIT_GO}; test $1 = 2 && sleep 999; true"
    hps.create(**shell(script, "{trial}", parallel=1, pruner="asha", budget={"trials": 3}))
    assert eventually(lambda: hps.trial(1)["step"]) and hps.trial(1)["line"] == "loss=1"
    (hps.root / "go").touch()
    hps.wait()
    assert hps.trial(2).items() >= {"state": "pruned", "line": "loss=2"}.items()


def create_broken(hps, points, **spec):
    """A study whose trials fail until there is a file "fixed"."""
    script = "test -e fixed && echo loss=$1"
    spec = shell(script, parameters={"x": list(range(points))}, parallel=1, sampler="sobol", **spec)
    hps.create(**spec)
    assert hps.wait()["state"] == "failed"
    return spec


def complete_points(hps):
    return sorted(t["params"]["x"] for t in hps.trials() if t["state"] == "complete")


@pytest.mark.parametrize("points", [3, 10])
@pytest.mark.parametrize("method", ["study.resume", "study.update"])
def test_a_fixed_program_gets_every_point_of_a_finite_space(hps, points, method):
    spec = create_broken(hps, points)
    (hps.root / "fixed").touch()
    hps.call(method, study="s", **({"spec": spec} if method == "study.update" else {}))
    assert hps.wait()["state"] == "done"
    assert complete_points(hps) == list(range(points))


def test_points_that_run_again_keep_to_the_budget_and_let_new_ones_in(hps):
    create_broken(hps, 50, budget={"trials": 26})
    for trials, points in [(24, 16), (26, 16)]:
        hps.call("study.resume", study="s")
        assert hps.wait()["counts"]["failed"] == trials
        assert len({trial["params"]["x"] for trial in hps.trials()}) == points


def test_a_cancel_costs_a_finite_space_no_point(hps):
    script = "echo $$ >pid; test -e go || sleep 999; echo loss=$1"
    hps.create(**shell(script, parameters={"x": [1, 2, 3]}, parallel=1, sampler="grid"))
    hps.await_number("pid")
    hps.call("study.cancel", study="s")
    (hps.root / "go").touch()
    hps.call("study.resume", study="s")
    hps.wait()
    assert complete_points(hps) == [1, 2, 3]


def test_a_killed_point_of_a_finite_space_waits_for_a_resume(hps):
    script = "echo $$ >pid; test -e go || sleep 999; echo loss=$1"
    hps.create(**shell(script, parameters={"x": [1, 2, 3]}, parallel=1, sampler="grid"))
    hps.await_number("pid")
    hps.call("study.pause", study="s")
    hps.call("trial.kill", study="s", trial=0)
    (hps.root / "go").touch()
    hps.call("study.resume", study="s")
    assert "resume to run the cancelled" in hps.wait()["reason"]
    assert complete_points(hps) == [2, 3]
    hps.call("study.resume", study="s")
    assert hps.wait()["reason"] == "every point of the space is tried"
    assert complete_points(hps) == [1, 2, 3]


def test_a_trial_that_is_always_lost_fails_after_its_retries(hps):
    trial = run_one(hps, "echo run >>runs; kill -9 $PPID", retries=1)
    assert trial["state"] == "failed" and "lost 2 times" in trial["error"]
    assert (hps.root / "runs").read_text() == "run\nrun\n"


@pytest.mark.parametrize(
    ("mishap", "retries", "later"),
    [("kill -9 $PPID", 0, 5), ("mkdir $HPS_STUDY$2 && kill -9 $PPID; exit 1", 5, 0)],
    ids=["lost", "lost and then failed"],
)
def test_new_retries_do_not_change_what_a_failure_teaches(hps, mishap, retries, later):
    script = f"case $2 in 1|3|5) {mishap}; exit;; esac; echo loss=$1"
    spec = shell(script, "{x}", "{trial}", sampler="gp", seed=1, parallel=1, parameters={"x": UNIT})
    proposed = []
    for name, updated in [("same", retries), ("changed", later)]:
        hps.create(name, **spec, retries=retries, budget={"trials": 6})
        assert hps.wait(name)["counts"]["failed"] == 3
        more = {"retries": updated, "budget": {"trials": 10}}
        hps.call("study.update", study=name, spec=spec | more)
        hps.wait(name)
        proposed.append([trial["params"] for trial in hps.trials(name)])
    assert proposed[0] == proposed[1]


def test_the_wording_of_an_error_does_not_change_what_a_failure_teaches(hps):
    proposed = []
    for metric in ("loss", "lost"):
        mishap = "mkdir $HPS_STUDY$2 && kill -9 $PPID; echo $3=nan; exit"
        script = f"case $2 in 1|3|5) {mishap};; esac; echo $3=$1"
        spec = shell(script, "{x}", "{trial}", metric, sampler="gp", seed=1, parallel=1)
        hps.create(metric, **spec | {"objective": LOSS | {"metric": metric}}, budget={"trials": 10})
        assert hps.wait(metric)["counts"]["failed"] == 3
        proposed.append([trial["params"] for trial in hps.trials(metric)])
    assert proposed[0] == proposed[1]


@pytest.mark.parametrize("how", ["stop", "crash"])
def test_trials_outlive_the_daemon(hps, how):
    script = f"echo $$ >>pid$1; echo loss=5; test $1 = 0 && {AWAIT_GO}; while [ ! -e go$1 ]; do sleep 0.02; done; echo loss=$1"
    hps.create(**shell(script, "{trial}", budget={"trials": 2}))
    pids = [hps.await_number(f"pid{n}") for n in (0, 1)]
    getattr(hps, how)()
    (hps.root / "go1").touch()
    eventually(lambda: not is_alive(pids[1]))
    hps.start()
    eventually(lambda: hps.trial(1)["state"] == "complete")
    assert hps.trial(0)["state"] == "running" and is_alive(pids[0])
    eventually(lambda: hps.call("daemon.status")["cpus"]["used"] == 1)
    for name in ("go", "go0"):
        (hps.root / name).touch()
    hps.wait()
    assert [[r["value"] for r in hps.trial(n)["reports"]] for n in (0, 1)] == [[5, 0], [5, 1]]
    assert [hps.await_number(f"pid{n}") for n in (0, 1)] == pids


def test_trials_killed_at_a_stop_run_again_without_using_a_retry(hps):
    hps.create(**shell(f"echo $$ >pid; {AWAIT_GO}; echo loss=1", retries=0, **ONE))
    pid = hps.await_number("pid")
    hps.stop("--kill-trials")
    assert not is_alive(pid) and hps.sql("SELECT state FROM trials") == [("queued",)]
    (hps.root / "go").touch()
    assert hps.start().wait()["counts"]["complete"] == 1


def test_no_two_trials_share_a_gpu(stopped):
    hps = stopped.start("--cpus", "6", "--gpus", "3,5")
    script = "mkdir gpu$CUDA_VISIBLE_DEVICES || exit; touch seen$CUDA_VISIBLE_DEVICES; until [ -e seen3 -a -e seen5 ]; do sleep 0.02; done; sleep 0.1; rmdir gpu$CUDA_VISIBLE_DEVICES; echo loss=$CUDA_VISIBLE_DEVICES"
    hps.create(**shell(script, budget={"trials": 6}))
    assert hps.wait()["counts"]["complete"] == 6
    assert {trial["value"] for trial in hps.trials()} == {3, 5}
    with pytest.raises(RpcError, match="resources.gpus: a trial needs 3, but the daemon has 2"):
        hps.create("large", **shell("true", resources={"gpus": 3}))


@pytest.mark.parametrize(
    ("before", "after", "may_be_one"),
    [
        ("GPU-8932f937", "0", True),
        ("0", "GPU-8932f937", True),
        ("GPU-8932f937-d72c", "GPU-8932f937", True),
        ("GPU-8932f937", "MIG-41f0a2c7", True),
        ("GPU-8932f937", "GPU-41f0a2c7", False),
        ("1", "10", False),
    ],
)
def test_an_adopted_trial_keeps_its_gpu_under_another_name(stopped, before, after, may_be_one):
    hps = stopped.start("--cpus", "4", "--gpus", before)
    hps.create(**shell(f"echo $$ > pid; {AWAIT_GO}; echo loss=1", budget={"trials": 2}))
    hps.await_number("pid")
    hps.restart("--cpus", "4", "--gpus", after)
    hps.create("later", **shell("echo loss=1", resources={"gpus": 0}, **ONE))
    hps.wait("later")
    assert hps.call("daemon.status")["gpus"]["used"] == (1 if may_be_one else 2)
    (hps.root / "go").touch()
    assert hps.wait()["counts"]["complete"] == 2


def test_parallel_and_cpus_bound_the_trials_and_studies_share(stopped):
    hps = stopped.start("--cpus", "4")
    hps.create("one", **shell(f"{AWAIT_GO}; echo loss=1", parallel=1, budget={"trials": 3}))
    eventually(lambda: hps.study("one")["counts"]["running"] == 1)
    hps.create(
        "wide", **shell(f"{AWAIT_GO}; echo loss=1", resources={"cpus": 2}, budget={"trials": 3})
    )
    eventually(lambda: hps.study("wide")["counts"]["running"] == 1)
    assert hps.call("daemon.status")["cpus"] == {"total": 4, "used": 3}
    (hps.root / "go").touch()
    assert [hps.wait(name)["counts"]["complete"] for name in ("one", "wide")] == [3, 3]


def test_reports_of_a_script_that_never_flushes_arrive_at_once(hps):
    program = "import time\nprint('epoch 1 loss 0.5')\ntime.sleep(999)"
    hps.create(command=[sys.executable, "-c", program], objective=LOSS, **ONE)
    eventually(lambda: hps.study()["counts"]["running"] and hps.trial(0)["reports"])
    assert (hps.trial(0)["state"], hps.trial(0)["value"]) == ("running", 0.5)


@pytest.mark.parametrize(
    ("steps", "max_steps", "is_sound"),
    [
        ("- - - -", 3, False),
        ("1 1 1 1 2", 3, False),
        ("1 2 3 4", 3, False),
        ("100 200", 3, False),
        ("1 2 3 -", 3, True),
        ("0 1 2 - -", 3, True),
        ("0.5 1 1.5 1.98 1.98", 2, True),
        ("0.1 0.2 0.30000000000000004", 0.3, True),
    ],
)
def test_only_steps_that_belie_max_steps_switch_pruning_off(hps, steps, max_steps, is_sound):
    script = f"for step in {steps}; do echo epoch $step loss=$1; done"
    hps.create(**shell(script, max_steps=max_steps, **ONE))
    warning = hps.wait()["warning"]
    assert warning is None if is_sound else "max_steps" in warning
    (hps.root / "space.json").write_text(json.dumps(hps.study()["spec"]))
    log = hps.ctl("logs", "s", "0").stdout
    foreseen = hps.ctl("check", "space.json", "--log", "-", input=log).stderr
    assert "pruning" not in foreseen if is_sound else warning.partition("trial 0")[2] in foreseen


def test_a_finished_study_runs_what_is_enqueued(hps):
    run_one(hps, "echo loss=$1")
    hps.call("trial.enqueue", study="s", params={"x": 0.0})
    assert hps.wait()["best"] == {"trial": 1, "value": 0}


def test_floods_of_output_are_capped(hps):
    script = """echo first; head -c 100000000 /dev/zero | tr '\\0' x; head -c 3000000 /dev/urandom
        echo; yes loss=2 | head -n 200000; echo loss=1"""
    trial = run_one(hps, script)
    assert (trial["state"], trial["value"]) == ("complete", 1) and len(trial["reports"]) < 2000
    assert sum(file.stat().st_size for file in Path(trial["dir"]).parent.iterdir()) < 7 << 20
    log = log_of(hps)
    assert log.startswith("first\nxxx") and log.endswith("loss=2\nloss=1\n")
    assert hps.call("trial.log", study="s", trial=0, offset=-7)["text"] == "loss=1\n"
    assert hps.call("trial.log", study="s", trial=0, offset=3 << 20)["skipped"] > 90 << 20


def test_a_log_is_never_cut_inside_a_character(hps):
    run_one(hps, "yes 日本語 | head -n 100000; echo loss=1")
    assert log_of(hps) == "日本語\n" * 100000 + "loss=1\n"


def test_too_much_memory_fails_the_trial(hps):
    program = "import time\nheld = b'x' * (200 << 20)\ntime.sleep(999)"
    hps.create(
        command=[sys.executable, "-c", program], objective=LOSS, resources={"memory": "100M"}, **ONE
    )
    hps.wait()
    assert "resources.memory" in hps.trial(0)["error"]


def test_a_command_that_sigterm_kills_is_lost(hps):
    hps.create(**shell("test -e pid && exec echo loss=1; echo $$ >pid; exec sleep 999", **ONE))
    os.kill(hps.await_number("pid"), signal.SIGTERM)
    assert hps.wait()["best"]["value"] == 1


def test_the_stream_that_spoke_last_has_the_last_word(hps):
    script = "if [ $(($1 % 2)) = 0 ]; then echo loss=9 >&2; echo loss=1; else echo loss=9; echo loss=1 >&2; fi"
    hps.create(**shell(script, "{trial}", budget={"trials": 20}))
    hps.wait()
    assert {trial["value"] for trial in hps.trials()} == {1}


def test_a_seed_gives_the_same_pruning_however_fast_the_trials_are(hps):
    outcomes = []
    for name, pause in [("fast", ":"), ("slow", "sleep 0.003")]:
        script = f"for i in 1 2 3 4 5 6 7 8 9; do echo loss=$1; {pause}; done"
        hps.create(
            name,
            **shell(script, seed=1, parallel=1, max_steps=9, sampler="auto", budget={"trials": 25}),
        )
        assert hps.wait(name)["counts"]["pruned"]
        outcomes.append([(t["params"], t["state"], t["step"]) for t in hps.trials(name)])
    assert outcomes[0] == outcomes[1]


def lag_while_no_daemon_runs(hps, line, steps, **rest):
    """The last trial, which prints a line for each step that is worse than any other's, and when
    it had ended."""
    script = f"test $1 = 6 && echo $PPID >pid && {AWAIT_GO}; yes {line} | head -{steps}"
    rest |= {"pruner": "median", "max_steps": steps, "budget": {"trials": 7}}
    hps.create(**shell(script, "{trial}", parallel=1, **rest))
    supervisor = hps.await_number("pid")
    hps.crash()
    (hps.root / "go").touch()
    eventually(lambda: not is_alive(supervisor))
    ended = time.time()
    hps.start().wait()
    return hps.trial(6), ended


@pytest.mark.parametrize("others", [0, 50])
def test_a_trial_that_ended_meanwhile_keeps_its_result_however_much_it_reported(hps, others):
    metrics = "".join(f', "another_metric_{number}": 0.5' for number in range(others))
    trial, _ = lag_while_no_daemon_runs(hps, f"""'{{"loss": '$1'{metrics}}}'""", 300)
    assert (trial["state"], len(trial["reports"])) == ("complete", 300)


def test_the_seconds_of_a_pruned_trial_end_before_the_daemon_is_back(hps):
    trial, ended = lag_while_no_daemon_runs(hps, "loss=$1", 9, seed=1)
    assert trial["state"] == "pruned" and trial["started"] + trial["seconds"] < ended + ROUNDING


def test_a_study_that_needs_all_gpus_gets_its_turn(stopped):
    hps = stopped.start("--cpus", "4", "--gpus", "0,1")
    hps.create(
        "small",
        **shell("sleep 0.0$(($1 % 7 + 2)); echo loss=1", "{trial}", budget={"trials": 10**6}),
    )
    hps.create("large", **shell("echo loss=1", resources={"gpus": 2}, budget={"trials": 2}))
    assert hps.wait("large", seconds=20)["counts"]["complete"] == 2


def test_an_update_that_makes_trials_fit_clears_the_reason(hps):
    spec = shell("sleep 999", parameters={"x": UNIT})
    hps.create(**spec, resources={"cpus": 2})
    hps.restart("--cpus", "1")
    assert "resources.cpus" in hps.study()["reason"]
    assert hps.call("study.update", study="s", spec=spec)["reason"] is None


def test_a_trial_that_starts_at_last_clears_the_reason(hps):
    (hps.folder / "trials").touch()
    hps.create(**shell("sleep 999", **ONE))
    eventually(lambda: "cannot make the folder" in (hps.study()["reason"] or ""))
    (hps.folder / "trials").unlink()
    eventually(lambda: hps.study()["reason"] is None, seconds=20)


def test_deleting_removes_read_only_folders_and_follows_no_link(stopped):
    # Root would be let into any folder.
    as_a_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
    hps = stopped.start(prefix=as_a_user if os.geteuid() == 0 else [])
    kept = hps.root / "kept"
    kept.mkdir(0o500)
    script = f"""cd "$HPS_TRIAL_DIR"; mkdir -p a/b/c; touch a/b/c/file; ln -s {kept} a/link
        chmod 0 a/b/c; chmod 400 a/b; chmod 500 a . && echo loss=1"""
    assert run_one(hps, script)["state"] == "complete"
    hps.call("study.delete", study="s")
    assert not any((hps.folder / "trials").iterdir()) and kept.stat().st_mode & 0o777 == 0o500


def test_deleting_spares_the_files_of_an_earlier_database(hps):
    checkpoint = Path(run_one(hps, 'echo loss=1; touch "$HPS_TRIAL_DIR/kept"')["dir"], "kept")
    hps.stop()
    (hps.folder / "hps.db").unlink()
    run_one(hps.start(), "echo loss=1")
    hps.call("study.delete", study="s")
    assert checkpoint.exists()


def test_an_installation_without_its_supervisor_refuses_at_submit(stopped):
    stopped.run(shutil.copy(HPSD, stopped.root), "start")
    with pytest.raises(RpcError, match="not installed whole.*hps-supervisor"):
        stopped.start().create(**shell("true"))
