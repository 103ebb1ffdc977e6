"""A search that has closed in on one optimum, and an update that moves it."""

from statistics import median

import pytest
from harness import UNIT

CUBE = {"x": UNIT, "y": UNIT, "z": UNIT}
FENCE = [{"metric": "size", "max": 0}]

# TPE is the less exact of the two.
MODELS = pytest.mark.parametrize(("sampler", "bar"), [("auto", 0.001), ("tpe", 0.08)])


def bowl(x, y, z, best_x=0.2):
    return (x - best_x) ** 2 + (y - 0.8) ** 2 + (z - 0.3) ** 2


def run(hps, name, measure, trials):
    told = []
    for _ in range(trials):
        trial = hps.call("trial.ask", study=name)
        metrics = measure(**trial["params"])
        told.append(hps.call("trial.tell", study=name, trial=trial["trial"], metrics=metrics))
    return told


def converge_and_update(hps, name, spec, measure, change):
    hps.create(name, **spec)
    run(hps, name, measure, 100)
    hps.call("study.update", study=name, spec=spec | change | {"name": name})


def best_after(hps, sampler, change, measure, earlier_measure=None, parameters=CUBE):
    """The median over seeds of the best feasible value in the next 25 trials; 9 stands for none."""
    bests = []
    for seed in range(5):
        spec = {"parameters": parameters, "sampler": sampler, "seed": seed}
        converge_and_update(hps, str(seed), spec, earlier_measure or measure, change)
        results = [trial["metrics"] for trial in run(hps, str(seed), measure, 25)]
        bests.append(min((m["value"] for m in results if m.get("size", 0) <= 0), default=9))
    return median(bests)


def fenced(x, y, z):
    return {"value": bowl(x, y, z), "size": 0.7 - x}


def unfenced(x, y, z):
    return {"value": bowl(x, y, z)}


def far_out(x, y, z):
    return {"value": bowl(x, y, z, best_x=3)}


# A third of TPE's runs end more than 0.08 above the optimum here.
@pytest.mark.parametrize(("sampler", "bar"), [("auto", 0.001), ("tpe", 0.16)])
def test_a_new_constraint_rules_out_the_best_trials(hps, sampler, bar):
    assert best_after(hps, sampler, {"constraints": FENCE}, fenced) < 0.25 + bar


def test_a_new_constraint_is_on_a_new_metric(hps):
    assert best_after(hps, "auto", {"constraints": FENCE}, fenced, unfenced) < 0.251
    for seed in range(8):
        name, spec = f"tpe-{seed}", {"parameters": CUBE, "sampler": "tpe", "seed": seed}
        converge_and_update(hps, name, spec, unfenced, {"constraints": FENCE})
        assert any(trial["metrics"]["size"] <= 0 for trial in run(hps, name, fenced, 15))


@MODELS
@pytest.mark.parametrize("low", [0, -4])
def test_a_widened_range_holds_the_optimum(hps, sampler, bar, low):
    change = {"parameters": CUBE | {"x": UNIT | {"low": low, "high": 5}}}
    assert best_after(hps, sampler, change, far_out) < bar


@MODELS
def test_a_narrowed_range_leaves_out_the_best_trials(hps, sampler, bar):
    def coupled(x, y, z):
        return {"value": (x - 0.1) ** 2 + 3 * (y - x) ** 2 + (z - x) ** 2}

    change = {"parameters": CUBE | {"x": UNIT | {"low": 0.7}}}
    assert best_after(hps, sampler, change, coupled) < 0.36 + bar


@MODELS
def test_the_best_choice_is_withdrawn(hps, sampler, bar):
    def by_kind(kind, x, y, z):
        return {"value": bowl(x, y, z) if kind == "a" else 1 + bowl(x, 1 - y, 1 - z, best_x=0.8)}

    change = {"parameters": CUBE | {"kind": ["b"]}}
    parameters = CUBE | {"kind": ["a", "b"]}
    assert best_after(hps, sampler, change, by_kind, parameters=parameters) < 1 + bar


@pytest.mark.parametrize("sampler", ["auto", "tpe"])
def test_a_restart_soon_after_an_update_changes_no_trial(hps, sampler):
    spec = {"parameters": CUBE, "sampler": sampler, "seed": 1}
    change = {"parameters": CUBE | {"x": UNIT | {"high": 5}, "y": UNIT | {"high": 0.7}}}
    for name, trials in (("whole", 30), ("broken", 7)):
        converge_and_update(hps, name, spec, far_out, change)
        run(hps, name, far_out, trials)
    hps.restart()
    run(hps, "broken", far_out, 23)
    whole, broken = ([t["params"] for t in hps.trials(name)] for name in ("whole", "broken"))
    assert whole == broken


def test_a_stuck_search_fills_in_a_queued_trial_with_good_values(hps):
    hps.create(parameters=CUBE, sampler="tpe", seed=1)
    late = run(hps, "s", unfenced, 300)[-50:]
    assert sum(trial["value"] > 0.1 for trial in late) > 5
    fills = []
    for step in range(20):
        hps.call("trial.enqueue", study="s", params={"x": 0.2 + step / 1000})
        fills += [trial["value"] for trial in run(hps, "s", unfenced, 1)]
    assert sorted(fills)[-3] < 0.01
