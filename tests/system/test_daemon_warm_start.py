"""Which of an earlier study's results `warm_start` hands to the sampler, and how they are rated."""

import pytest
from harness import LOSS, UNIT, RpcError

SIZE = {"metric": "size", "goal": "minimize"}


def add_results(hps, value_at):
    trials = [{"params": {"x": x / 10}, "value": value_at(x / 10)} for x in range(11)]
    hps.call("trial.add", study="earlier", trials=trials)


def asked(hps, name="s"):
    return hps.call("trial.ask", study=name)["params"]["x"]


@pytest.mark.parametrize(
    ("earlier", "later", "best"),
    [
        ({"metric": "score", "goal": "maximize"}, LOSS, 1),
        ({"goal": "maximize"}, {"goal": "minimize"}, 1),
        (LOSS | {"goal": "maximize"}, LOSS, 0),
    ],
    ids=["another metric", "no names", "the same metric with its goal put right"],
)
def test_a_metric_keeps_its_goal_unless_this_study_names_it(hps, earlier, later, best):
    hps.create("earlier", objective=earlier)
    add_results(hps, lambda x: x)
    hps.create(objective=later, warm_start=["earlier"])
    assert asked(hps) == best


def test_objectives_are_matched_by_name(hps):
    hps.create("earlier", objective=[SIZE, LOSS])
    add_results(hps, lambda x: [x, (x - 0.8) ** 2])
    hps.create(objective=LOSS, warm_start=["earlier"])
    assert asked(hps) == pytest.approx(0.8)
    with pytest.raises(RpcError, match="neither these objectives nor as many"):
        hps.create("unnamed", warm_start=["earlier"])


def test_a_source_that_is_still_running_is_read_again(hps):
    hps.create("earlier")
    hps.create(warm_start=["earlier"], seed=1)
    assert asked(hps) == 0.5
    add_results(hps, lambda x: (x - 0.8) ** 2)
    assert asked(hps) == pytest.approx(0.8)


def test_a_source_that_shares_no_parameter_changes_nothing(hps):
    def points(name, **spec):
        hps.create(name, seed=1, **spec)
        return [trial["params"] for trial in hps.optimize(lambda x: (x - 0.7) ** 2, 6, name)]

    hps.create("earlier", parameters={"y": UNIT})
    hps.optimize(lambda y: y, 10, "earlier")
    assert points("warm", warm_start=["earlier"]) == points("cold")


def test_an_update_checks_only_the_sources_that_it_adds(hps):
    def update(*sources):
        spec = {"parameters": {"x": UNIT}, "warm_start": sources, "budget": {"trials": 7}}
        return hps.call("study.update", study="s", spec=spec)

    for name in ("deleted", "replaced"):
        hps.create(name)
    hps.create(warm_start=["deleted", "replaced"])
    for name in ("deleted", "replaced"):
        hps.call("study.delete", study=name)
    hps.create("replaced", objective=[SIZE, LOSS])
    assert update("replaced", "deleted")["budget"]["trials"] == 7
    assert asked(hps) == 0.5
    with pytest.raises(RpcError, match=r'warm_start\[1\]: unknown study "new"'):
        update("deleted", "new")


@pytest.mark.parametrize(
    ("earlier", "value_at"),
    [(LOSS | {"goal": "maximize"}, lambda x: 1 - x), ([SIZE, LOSS], lambda x: [x, 1 - x])],
    ids=["another goal", "a second objective"],
)
def test_the_best_of_a_long_study_are_the_best_for_this_one(hps, earlier, value_at):
    hps.create("earlier", objective=earlier)
    points = [0.9] + [i / 10000 for i in range(2000)]
    trials = [{"params": {"x": x}, "value": value_at(x)} for x in points]
    hps.call("trial.add", study="earlier", trials=trials)
    hps.create(objective=LOSS, warm_start=["earlier"])
    assert asked(hps) == pytest.approx(0.9)


def test_a_source_is_read_again_when_its_constraints_change(hps):
    spec = {"parameters": {"x": UNIT}, "objective": LOSS}
    hps.create("earlier", **spec)
    add_results(hps, lambda x: x)
    hps.create(warm_start=["earlier"], objective=LOSS)
    assert asked(hps) == 0
    bounded = spec | {"constraints": [{"metric": "loss", "min": 0.75}]}
    hps.call("study.update", study="earlier", spec=bounded)
    assert asked(hps) == pytest.approx(0.8)
