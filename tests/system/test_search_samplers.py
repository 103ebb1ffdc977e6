"""The samplers, through the daemon."""

import pytest
from harness import OVER, UNIT, RpcError

MODELS = ["auto", "gp", "tpe"]
DISTINCT = [*MODELS, "linear", "sobol", "grid"]
RATE = {"type": "float", "low": 1e-4, "high": 1, "log": True}


def params_of(trials):
    return [trial["params"] for trial in trials]


@pytest.mark.parametrize("sampler", DISTINCT)
def test_ten_integers_give_ten_trials(hps, sampler):
    parameters = {"n": {"type": "int", "low": 1, "high": 10}}
    hps.create(parameters=parameters, sampler=sampler, budget={"trials": 50})
    told = hps.optimize(lambda n: (n - 4) ** 2, 10)
    assert sorted(params["n"] for params in params_of(told)) == list(range(1, 11))
    assert hps.wait()["state"] == "done"
    with pytest.raises(RpcError) as refusal:
        hps.call("trial.ask", study="s")
    assert refusal.value.code == OVER


def test_a_restart_changes_no_trial(hps):
    def objective(kind, x, rate=0.5):
        return None if x > 0.8 else (x - 0.3) ** 2 + rate + len(kind)

    parameters = {"kind": ["a", "bb"], "x": UNIT, "rate": RATE | {"when": {"kind": ["a"]}}}
    samplers = [*MODELS, "linear", "sobol", "random"]
    for sampler in samplers:
        for name, trials in ((f"whole-{sampler}", 30), (sampler, 15)):
            hps.create(name, parameters=parameters, sampler=sampler, seed=1)
            hps.optimize(objective, trials, name)
    hps.restart()
    for sampler in samplers:
        hps.optimize(objective, 15, sampler)
        assert params_of(hps.trials(sampler)) == params_of(hps.trials(f"whole-{sampler}"))


@pytest.mark.parametrize("sampler", MODELS)
def test_the_search_stays_away_from_crashes(hps, sampler):
    hps.create(parameters={"x": UNIT, "y": UNIT}, sampler=sampler, seed=1)
    told = hps.optimize(lambda x, y: None if x > 0.5 else (x - 0.4) ** 2 + (y - 0.3) ** 2, 50)
    assert sum(trial["state"] == "failed" for trial in told[20:]) <= 5


@pytest.mark.parametrize("sampler", ["auto", "tpe"])
def test_a_stuck_search_looks_elsewhere_but_not_among_the_crashes(hps, sampler):
    hps.create(parameters={"x": UNIT, "y": UNIT}, sampler=sampler, seed=1)
    late = hps.optimize(lambda x, y: None if x > 0.5 else (x - 0.3) ** 2 + (y - 0.6) ** 2, 200)[
        100:
    ]
    assert sum(trial["state"] == "failed" for trial in late) <= 10
    assert sum((trial["value"] or 0) > 0.05 for trial in late) >= 10


@pytest.mark.parametrize("sampler", MODELS)
def test_history_is_still_used_after_an_update(hps, sampler):
    def objective(kind, x):
        return (x - 0.3) ** 2 + (kind != "b")

    hps.create(parameters={"kind": ["a", "b"], "x": UNIT}, sampler="sobol", seed=1)
    hps.optimize(objective, 32)
    parameters = {"kind": ["c", "a", "b"], "x": UNIT | {"low": 0.2, "high": 5}}
    spec = {"name": "s", "parameters": parameters, "sampler": sampler, "seed": 1}
    hps.call("study.update", study="s", spec=spec)
    told = hps.optimize(objective, 5)
    assert all(0.2 <= params["x"] <= 5 for params in params_of(told))
    assert min(trial["value"] for trial in told) < 0.01


@pytest.mark.parametrize("sampler", MODELS)
def test_a_warm_start_from_an_overlapping_space_on_another_scale(hps, sampler):
    def loss(x, y):
        return (x - 0.9) ** 2 + (y - 0.15) ** 2

    earlier = {"x": UNIT | {"high": 2}, "y": UNIT, "gone": UNIT}
    hps.create("earlier", parameters=earlier, sampler="gp", seed=1)
    hps.optimize(lambda x, y, gone: 1e5 * loss(x, y) - 3, 30, "earlier")
    parameters = {"new": ["a", "b"], "y": UNIT, "x": UNIT}
    hps.create(parameters=parameters, sampler=sampler, seed=1, warm_start=["earlier"])
    told = hps.optimize(lambda x, y, new: loss(x, y), 3)
    assert min(trial["value"] for trial in told) < 0.005


@pytest.mark.parametrize("sampler", MODELS)
def test_nine_objectives(hps, sampler):
    def metrics(params):
        return {f"m{i}": (params["x"] - i / 8) ** 2 + (params["y"] - 0.2) ** 2 for i in range(9)}

    objective = [{"metric": f"m{i}", "goal": "minimize"} for i in range(9)]
    hps.create(parameters={"x": UNIT, "y": UNIT}, objective=objective, sampler=sampler, seed=1)
    points = [{"x": i * 0.618 % 1, "y": i / 300} for i in range(300)]
    hps.call("trial.add", study="s", trials=[{"params": p, "metrics": metrics(p)} for p in points])
    asked = [hps.call("trial.ask", study="s")["params"]["y"] for _ in range(3)]
    assert sorted(asked)[1] == pytest.approx(0.2, abs=0.1)
