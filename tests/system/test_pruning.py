"""Early stopping as users meet it: by trial.report, with their own command, and with hpstrain."""

import sys
from statistics import median

import pytest
from harness import LOSS, UNIT, eventually

STEPS = 10
PRUNERS = ["auto", "asha", "median"]


def curve(step, x):
    return x + 1 / step


def run_trial(hps, value_at=curve, steps=range(1, STEPS + 1), **params):
    if params:
        hps.call("trial.enqueue", study="s", params=params)
    trial = hps.call("trial.ask", study="s")
    where = {"study": "s", "trial": trial["trial"]}
    for step in steps:
        value = value_at(step, **trial["params"])
        if hps.call("trial.report", **where, step=step, value=value)["stop"]:
            return hps.trial(trial["trial"])
    return hps.call("trial.tell", **where)


@pytest.mark.parametrize("pruner", PRUNERS)
def test_reports_at_fractional_steps_stop_bad_trials_and_not_the_best(hps, pruner):
    hps.create(pruner=pruner, max_steps=2.5, sampler="random", seed=1)
    trials = [run_trial(hps, steps=[0.1, 0.25, 0.7, 1.5, 2.5]) for _ in range(40)]
    assert min(trials, key=lambda trial: trial["params"]["x"])["state"] == "complete"
    assert sum(trial["step"] for trial in trials) < 0.5 * 40 * 2.5


@pytest.mark.parametrize("spec", [{}, {"pruner": "none", "max_steps": STEPS}])
def test_nothing_is_stopped_without_a_full_length_or_a_pruner(hps, spec):
    hps.create(sampler="random", **spec)
    assert {run_trial(hps)["state"] for _ in range(15)} == {"complete"}


def test_a_pruned_trial_is_never_the_best(hps):
    hps.create(max_steps=STEPS, pruner="asha", seed=1)
    for x in (0.1, 0.2, 0.3):
        run_trial(hps, lambda step, x: x - 0.2 if step < STEPS else 0.1 + x, x=x)
    pruned = run_trial(hps, lambda step, x: 0.1, x=0.9)
    assert (pruned["state"], pruned["value"]) == ("pruned", 0.1)
    assert hps.call("study.best", study="s")["trials"][0]["value"] == 0.2


@pytest.mark.parametrize("pruner", PRUNERS)
def test_a_trial_that_is_worse_on_both_objectives_is_stopped(hps, pruner):
    def both(step, x, y):
        return [curve(step, x), -curve(step, y)]

    objective = [LOSS, {"metric": "score", "goal": "maximize"}]
    parameters = {"x": UNIT, "y": UNIT}
    hps.create(parameters=parameters, objective=objective, max_steps=STEPS, pruner=pruner, seed=1)
    for x in range(6):
        assert run_trial(hps, both, x=x / 50, y=0.1 - x / 50)["state"] == "complete"
    assert run_trial(hps, both, x=0.9, y=0.9)["state"] == "pruned"


@pytest.mark.parametrize("sampler", ["random", "auto", "tpe"])
def test_a_restart_changes_no_verdict_and_no_proposal(hps, sampler):
    def slow_kind(step, x, kind):
        return curve(step, x) + (kind == "slow") * 3 * (step < 4)

    def history(restart):
        parameters = {"x": UNIT, "kind": ["fast", "slow"]}
        hps.create(parameters=parameters, max_steps=STEPS, sampler=sampler, seed=3)
        trials = [run_trial(hps, slow_kind) for _ in range(20)]
        if restart:
            hps.restart()
        trials += [run_trial(hps, slow_kind) for _ in range(25)]
        hps.call("study.delete", study="s")
        return [(trial["state"], trial["step"], trial["params"]) for trial in trials]

    unbroken = history(restart=False)
    assert any(state == "pruned" for state, _, _ in unbroken[20:])
    assert history(restart=True) == unbroken


def test_a_script_that_never_flushes_is_stopped_as_it_runs(hps):
    script = (
        "import sys, time\n"
        "x = float(sys.argv[1])\n"
        "for epoch in range(1, 11):\n"
        "    print(f'epoch {epoch} loss {x + 1 / epoch}')\n"
        "    time.sleep(999 if x > 0.5 and epoch == 5 else 0)\n"
    )
    hps.create(
        command=[sys.executable, "-S", "-c", script, "{x}"],
        objective=LOSS,
        max_steps=STEPS,
        sampler="manual",
        parallel=1,
    )
    for x in (0.04, 0.03, 0.02, 0.01, 0.9):
        hps.call("trial.enqueue", study="s", params={"x": x})
    eventually(lambda: hps.trial(4)["state"] not in ("queued", "running"))
    assert [trial["state"] for trial in hps.trials()] == ["complete"] * 4 + ["pruned"]


def test_the_trainer_is_pruned_by_default(hps):
    hps.create(
        trainer={"data": "spirals", "epochs": 100, "units": 32},
        parameters={"learning_rate": {"type": "float", "low": 1e-5, "high": 0.3, "log": True}},
        sampler="sobol",
        seed=1,
        parallel=1,
        budget={"trials": 16},
    )
    study = hps.wait()
    assert study["counts"]["pruned"] > 0
    assert study["best"]["value"] < 0.02


@pytest.mark.parametrize("pruner", PRUNERS)
@pytest.mark.parametrize("sampler", ["auto", "random"])
def test_trials_that_an_update_left_outside_the_space_set_no_bar(hps, pruner, sampler):
    hps.create(pruner=pruner, max_steps=STEPS, sampler=sampler, seed=1)
    for _ in range(40):
        run_trial(hps)
    narrowed = {"parameters": {"x": UNIT | {"low": 0.7}}}
    hps.call("study.update", study="s", spec=hps.study()["spec"] | narrowed)
    trials = [run_trial(hps) for _ in range(25)]
    assert min(trials, key=lambda trial: trial["params"]["x"])["state"] == "complete"
    assert run_trial(hps, x=0.99)["state"] == "pruned"


def slow_starter(step, x, kind):
    return curve(step, x) + (kind == "slow") * (3 * (1 - step / STEPS) - 0.3)


KINDS = {"x": UNIT, "kind": ["fast", "slow"]}


def test_a_trial_outside_the_space_does_not_stand_for_its_kind(hps):
    hps.create(parameters=KINDS, max_steps=STEPS, seed=1)
    assert run_trial(hps, slow_starter, x=0.1, kind="slow")["state"] == "complete"
    narrowed = {"parameters": KINDS | {"x": UNIT | {"low": 0.5}}}
    hps.call("study.update", study="s", spec=hps.study()["spec"] | narrowed)
    for x in (0.8, 0.7, 0.6, 0.5):
        run_trial(hps, slow_starter, x=x, kind="fast")
    assert run_trial(hps, slow_starter, x=0.6, kind="slow")["state"] == "complete"


def test_a_trial_that_breaks_a_constraint_does_not_stand_for_its_kind(hps):
    floor = [{"metric": "value", "min": 0}]
    hps.create(parameters=KINDS, constraints=floor, max_steps=STEPS, seed=1)
    assert run_trial(hps, slow_starter, x=0.1, kind="slow")["value"] < 0
    for x in (0.8, 0.7, 0.6, 0.5):
        run_trial(hps, slow_starter, x=x, kind="fast")
    assert run_trial(hps, slow_starter, x=0.6, kind="slow")["state"] == "complete"


@pytest.mark.parametrize("pruner", PRUNERS)
@pytest.mark.parametrize(("before", "after"), [(10, 30), (30, 10)])
def test_trials_of_another_length_set_no_bar(hps, pruner, before, after):
    def run_annealed(length):
        return run_trial(hps, lambda step, x: x / 10 + (9 - step) / length, range(1, length + 1))

    hps.create(pruner=pruner, max_steps=before, sampler="random", seed=1)
    for _ in range(30):
        run_annealed(before)
    hps.call("study.update", study="s", spec=hps.study()["spec"] | {"max_steps": after})
    hps.restart()
    trials = [run_annealed(after) for _ in range(20)]
    assert min(trials, key=lambda trial: trial["params"]["x"])["state"] == "complete"
    assert any(trial["state"] == "pruned" for trial in trials)


def test_forecasts_do_not_go_by_trials_of_another_length(hps):
    def run_annealed(length):
        def value_at(step, x, y, z):
            return (x - 0.2) ** 2 + (y - 0.6) ** 2 + (z - 0.8) ** 2 + 1 + (3 - step) / length

        return run_trial(hps, value_at, range(1, length + 1))

    bests = []
    for seed in range(7):
        hps.create(parameters={"x": UNIT, "y": UNIT, "z": UNIT}, max_steps=10, seed=seed)
        for _ in range(30):
            run_annealed(10)
        hps.call("study.update", study="s", spec=hps.study()["spec"] | {"max_steps": 30})
        bests.append(min(run_annealed(30)["value"] for _ in range(25)))
        hps.call("study.delete", study="s")
    assert median(bests) < 0.1 + 0.015


LADDER = {"parameters": {"x": list(range(1, 13))}, "sampler": "grid", "max_steps": STEPS}
COSTLY = LADDER | {"pruner": "median", "constraints": [{"metric": "cost", "max": 20}]}


def run_out(hps):
    """The smaller x is, the better and the dearer."""
    while hps.study()["state"] == "running":
        trial = hps.call("trial.ask", study="s")
        where, x = {"study": "s", "trial": trial["trial"]}, trial["params"]["x"]
        for step in range(1, STEPS + 1):
            hps.call("trial.report", **where, metrics={"value": curve(step, x), "cost": 13 - x})
        hps.call("trial.tell", **where)
    return [trial["params"]["x"] for trial in hps.call("study.best", study="s")["trials"]]


@pytest.mark.parametrize(
    ("change", "best", "reruns"),
    [
        ({"constraints": [{"metric": "cost", "max": 5}]}, 8, 7),
        ({"parameters": {"x": list(range(3, 13))}}, 1, 7),
        ({"constraints": [{"metric": "cost", "max": 12}]}, 1, 0),
    ],
)
def test_pruned_points_run_again_once_the_best_is_ruled_out(hps, change, best, reruns):
    hps.create(**COSTLY)
    assert run_out(hps) == [1] and hps.study()["counts"]["pruned"] == 7
    for _ in range(2):
        hps.call("study.update", study="s", spec=COSTLY | change)
        assert run_out(hps) == [best]
        assert len(hps.trials()) == 12 + reruns


def test_a_resume_runs_pruned_points_again_if_there_is_no_best(hps):
    spec = COSTLY | {"budget": {"trials": 12}}
    hps.create(**spec)
    run_out(hps)
    tighter = spec | {"constraints": [{"metric": "cost", "max": 5}]}
    study = hps.call("study.update", study="s", spec=tighter)
    assert study["best"] is None and "resume to run the pruned ones" in study["reason"]
    hps.call("study.resume", study="s", trials=10)
    assert run_out(hps) == [8]


def test_no_resume_is_advised_once_the_pruned_points_have_run_again(hps):
    hps.create(**COSTLY)
    run_out(hps)
    impossible = COSTLY | {"constraints": [{"metric": "cost", "max": 0}]}
    hps.call("study.update", study="s", spec=impossible)
    assert run_out(hps) == []
    assert hps.study()["reason"] == "every point of the space is tried"
