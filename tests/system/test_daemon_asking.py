"""Studies that the caller drives by ask and tell."""

import json
import os
import random
import signal
import threading
from contextlib import ExitStack, closing

import pytest
from harness import CONFLICT, INVALID, LOSS, NOT_FOUND, OVER, UNIT, RpcError, eventually


def refusal(hps, method, **params):
    with pytest.raises(RpcError) as caught:
        hps.call(method, **params)
    return caught.value.code, str(caught.value)


def ask(hps, study="s", **params):
    return hps.call("trial.ask", study=study, **params)


def tell(hps, trial, **params):
    return hps.call("trial.tell", study="s", trial=trial["trial"], **params)


def report(hps, trial, **params):
    return hps.call("trial.report", study="s", trial=trial["trial"], **params)["stop"]


def best(hps, **params):
    return [trial["value"] for trial in hps.call("study.best", study="s", **params)["trials"]]


def test_a_budget_ends_the_study_and_all_views_agree(hps):
    hps.create(budget={"trials": 20})
    told = hps.optimize(lambda x: (x - 0.3) ** 2, 20)
    winner = min(told, key=lambda trial: trial["value"])
    assert [trial["trial"] for trial in told] == list(range(20))
    assert hps.study()["state"] == "done"
    assert hps.study()["best"] == {"trial": winner["trial"], "value": winner["value"]}
    assert hps.call("study.best", study="s")["trials"] == [winner]
    [(params, value)] = hps.sql("SELECT params, value FROM results ORDER BY loss LIMIT 1")
    assert (json.loads(params), value) == (winner["params"], winner["value"])
    code, message = refusal(hps, "trial.ask", study="s")
    assert code == OVER and "over" in message


@pytest.mark.parametrize("sampler", ["random", "tpe"])
def test_32_clients_never_share_a_trial(hps, sampler):
    hps.create(sampler=sampler, budget={"trials": 640})
    told = []

    def work():
        with closing(hps.connect()) as connection:
            for _ in range(20):
                trial = connection.call("trial.ask", study="s")
                value = trial["params"]["x"]
                told.append(
                    connection.call("trial.tell", study="s", trial=trial["trial"], value=value)
                )

    threads = [threading.Thread(target=work) for _ in range(32)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(told, key=lambda trial: trial["trial"]) == hps.trials()
    assert len({trial["value"] for trial in told}) == 640
    assert hps.study()["state"] == "done"


@pytest.mark.parametrize("sampler", ["auto", "tpe", "gp", "linear", "sobol", "grid"])
@pytest.mark.parametrize("in_flight", [1, 10])
def test_a_finite_space_is_used_up(hps, sampler, in_flight):
    hps.create(
        parameters={"n": {"type": "int", "low": 1, "high": 10}},
        sampler=sampler,
        budget={"trials": 50},
    )
    for _ in range(10 // in_flight):
        for trial in [ask(hps) for _ in range(in_flight)]:
            tell(hps, trial, value=trial["params"]["n"])
    assert sorted(trial["value"] for trial in hps.trials()) == list(range(1, 11))
    assert hps.study()["state"] == "done"


def test_added_results_use_a_space_up(hps):
    hps.create(parameters={"n": [1, 2]})
    for n, state in [(1, "running"), (1, "running"), (3, "running"), (2, "done")]:
        hps.call("trial.add", study="s", trials=[{"params": {"n": n}, "value": n}], outside=True)
        assert hps.study()["state"] == state
    assert refusal(hps, "trial.ask", study="s")[0] == OVER


@pytest.mark.parametrize("sampler", ["auto", "manual"])
def test_enqueued_trials_use_a_space_up(hps, sampler):
    hps.create(parameters={"n": [1, 2]}, sampler=sampler)
    for n, state in [(1, "running"), (1, "running"), (2, "done")]:
        hps.call("trial.enqueue", study="s", params={"n": n})
        tell(hps, ask(hps), value=n)
        assert hps.study()["state"] == state


def test_an_update_tells_at_once_whether_a_point_is_left(hps):
    hps.create(parameters={"n": [1, 2]})
    hps.optimize(lambda n: n, 2)
    for values, state in [([2, 1], "done"), ([2, 3], "running"), ([2], "done")]:
        spec = {"parameters": {"n": values}}
        assert hps.call("study.update", study="s", spec=spec)["state"] == state


def test_a_repeated_ask_costs_a_finite_space_no_point(hps):
    hps.create(parameters={"n": [1, 2, 3]})
    with ExitStack() as stack:
        callers = [stack.enter_context(closing(hps.connect())) for _ in range(3)]
        for caller in callers:
            caller.call("daemon.status")
        # The daemon finds all three waiting when it goes on.
        os.kill(hps.pid, signal.SIGSTOP)
        for caller, token in zip(callers, "aab", strict=True):
            caller.send("trial.ask", study="s", token=token)
        os.kill(hps.pid, signal.SIGCONT)
        asked = [caller.receive()["result"] for caller in callers]
    assert {trial["params"]["n"] for trial in [*asked, ask(hps)]} == {1, 2, 3}


def test_nan_is_a_failure_and_never_the_best(hps):
    hps.create()
    told = [tell(hps, ask(hps), value=value) for value in (None, 1, 2)]
    assert [trial["state"] for trial in told] == ["failed", "complete", "complete"]
    assert "NaN" in told[0]["error"]
    assert best(hps, limit=5) == [1, 2]
    assert hps.sql("SELECT value FROM results ORDER BY value") == [(1,), (2,)]


def test_a_highest_value_of_zero_has_no_sign(hps):
    hps.create(objective={"metric": "score", "goal": "maximize"})
    hps.optimize(lambda x: 0, 2)
    assert str(hps.study()["best"]["value"]) == "0.0"


def test_maximizing_and_a_target(hps):
    hps.create(objective={"metric": "score", "goal": "maximize"}, budget={"target": 0.9})
    tell(hps, ask(hps), value=0.5)
    assert hps.study()["state"] == "running"
    tell(hps, ask(hps), metrics={"score": 0.9, "other": 1})
    assert (hps.study()["state"], best(hps, limit=2)) == ("done", [0.9, 0.5])


@pytest.mark.parametrize("sampler", ["auto", "tpe", "gp", "linear", "random", "sobol"])
def test_a_seed_gives_the_same_trials_across_a_restart(hps, sampler):
    def bowl(x, kind):
        return (x - 0.3) ** 2 + (kind == "a")

    for name in "ab":
        hps.create(name, seed=1, sampler=sampler, parameters={"x": UNIT, "kind": ["a", "b"]})
    hps.optimize(bowl, 30, "a")
    hps.optimize(bowl, 15, "b")
    hps.restart()
    hps.optimize(bowl, 15, "b")
    assert [t["params"] for t in hps.trials("a")] == [t["params"] for t in hps.trials("b")]


@pytest.mark.parametrize(("reduce", "value", "step"), [("last", 2, 3), ("best", 1, 2)])
def test_reduce_picks_the_step_of_all_metrics(hps, reduce, value, step):
    hps.create(objective=LOSS | {"reduce": reduce})
    trial = ask(hps)
    for loss in (3, 1, 2):
        assert not report(hps, trial, metrics={"loss": loss, "twice": 2 * loss})
    told = tell(hps, trial)
    assert (told["value"], told["step"], told["metrics"]["twice"]) == (value, step, 2 * value)
    assert [r["value"] for r in hps.trial(0)["reports"]] == [3, 1, 2]


@pytest.mark.parametrize("value", [{}, {"value": 1}, {"value": 2}])
def test_a_tell_has_the_last_word_on_the_constraints_of_the_best_step(hps, value):
    hps.create(objective=LOSS | {"reduce": "best"}, constraints=[{"metric": "size", "max": 1}])
    trial = ask(hps)
    report(hps, trial, metrics={"loss": 3, "size": 0})
    report(hps, trial, value=1)
    assert tell(hps, trial, metrics={"size": 5}, **value)["metrics"] == {"loss": 1, "size": 5}
    assert best(hps) == []


def test_a_pruned_trial_is_never_the_best(hps):
    hps.create()
    assert tell(hps, ask(hps), value=0.1, pruned=True)["state"] == "pruned"
    tell(hps, ask(hps), value=0.2)
    assert best(hps, limit=2) == [0.2] and hps.study()["best"]["value"] == 0.2


def test_constraints_hold_in_every_view_and_can_be_updated(hps):
    spec = {
        "name": "s",
        "parameters": {"x": {"type": "int", "low": -10, "high": 10}},
        "objective": {"metric": "x", "goal": "minimize"},
        "constraints": [{"metric": "x", "min": 5}],
    }
    hps.create(**spec)
    hps.call("trial.add", study="s", trials=[{"params": {"x": x}, "value": x} for x in (-10, 5)])
    assert best(hps, limit=2) == [5] and hps.study()["best"]["value"] == 5
    assert hps.sql("SELECT value FROM results") == [(5,)]
    assert [trial["feasible"] for trial in hps.trials()] == [False, True]
    updated = hps.call("study.update", study="s", spec=spec | {"constraints": []})
    assert best(hps, limit=2) == [-10, 5] and updated["best"]["value"] == -10


def test_several_objectives_give_the_pareto_set(hps):
    hps.create(objective=[LOSS, {"metric": "speed", "goal": "maximize"}])
    for value in ([1, 1], [2, 5], [3, 4], [1, 2], [4, 9]):
        tell(hps, ask(hps), value=value)
    assert best(hps) == [[1, 2], [2, 5], [4, 9]]
    assert (
        "speed is missing"
        in refusal(hps, "trial.tell", study="s", trial=ask(hps)["trial"], metrics={"loss": 1})[1]
    )


@pytest.mark.parametrize("count", [2, 4])
def test_the_pareto_set_is_what_nothing_dominates_with_ties_in_order(hps, count):
    signs = [-1, 1, 1, -1][:count]
    goals = {1: "minimize", -1: "maximize"}
    hps.create(objective=[{"metric": f"m{i}", "goal": goals[s]} for i, s in enumerate(signs)])
    chance = random.Random(count)
    rows = [[chance.randrange(6) for _ in signs] for _ in range(400)]
    rows = [row for row in rows if sum(row) > count + 2]
    told = [[sign * loss for sign, loss in zip(signs, row, strict=True)] for row in rows]
    hps.call("trial.add", study="s", trials=[{"params": {"x": 0}, "value": v} for v in told])
    front = [
        (row, number)
        for number, row in enumerate(rows)
        if not any(other != row and all(map(int.__le__, other, row)) for other in rows)
    ]
    listed = hps.call("study.best", study="s")["trials"]
    assert len(front) > 20 and [t["trial"] for t in listed] == [n for _, n in sorted(front)]


def test_a_listing_gives_the_chosen_fields_and_curves(hps):
    hps.create(objective=[LOSS, {"metric": "speed", "goal": "maximize"}])
    trial = ask(hps)
    report(hps, trial, step=0.5, value=[3, None])
    report(hps, trial, step=2, value=[1, 2])
    [whole] = hps.call("trial.list", study="s", reports=True)["trials"]
    assert whole == hps.trial(0)
    assert hps.call("trial.list", study="s", fields=["params", "error"], curve=True)["trials"] == [
        {"trial": 0, "params": whole["params"], "curve": [[0.5, 3, None], [2, 1, 2]]}
    ]
    assert refusal(hps, "trial.list", study="s", fields=["state", "parms"]) == (
        INVALID,
        'fields[1]: unknown field "parms"; did you mean "params"?',
    )


def test_the_same_tell_is_harmless_and_another_is_refused(hps):
    hps.create()
    trial = ask(hps)
    first = tell(hps, trial, value=1, metrics={"a": 1, "b": 2})
    hps.restart()
    assert tell(hps, trial, metrics={"b": 2.0, "a": 1}, value=1.0) == first
    for other in ({"value": 2}, {"error": "no"}, {"value": 1, "metrics": {"a": 2, "b": 1}}):
        assert refusal(hps, "trial.tell", study="s", trial=0, **other)[0] == CONFLICT
    assert hps.trials() == [first]


def test_an_ask_with_a_token_can_be_repeated(hps):
    hps.create()
    first = ask(hps, token="one")
    hps.crash()
    hps.start()
    assert ask(hps, token="one")["params"] == first["params"]
    assert ask(hps, token="two")["trial"] == 1


def test_an_asked_trial_times_out_or_is_killed(hps):
    hps.create(timeout=0.2)
    ask(hps)
    eventually(lambda: hps.trial(0)["state"] == "failed")
    assert "timed out" in refusal(hps, "trial.tell", study="s", trial=0, value=1)[1]
    hps.create("t")
    ask(hps, "t")
    assert hps.call("trial.kill", study="t", trial=0)["state"] == "cancelled"
    assert hps.call("trial.report", study="t", trial=0, step=1, value=1) == {"stop": True}


def test_a_failed_study_names_the_cause_whichever_trial_ended_last(hps):
    hps.create(budget={"trials": 1})
    tell(hps, ask(hps), error="no such file")
    hps.call("trial.enqueue", study="s", params={})
    hps.call("trial.kill", study="s", trial=1)
    assert hps.study()["reason"].endswith("the last with: no such file")


def test_enqueued_values_come_next_and_turn_their_parents(hps):
    parameters = {"kind": ["a", "b", "c"], "x": UNIT | {"when": {"kind": ["c"]}}, "y": UNIT}
    hps.create(parameters=parameters, sampler="manual")
    assert refusal(hps, "trial.ask", study="s")[0] == CONFLICT
    assert hps.call("trial.enqueue", study="s", params={"x": 0.25})["state"] == "queued"
    params = ask(hps)["params"]
    assert (params["kind"], params["x"]) == ("c", 0.25) and 0 <= params["y"] <= 1
    for wrong, place in [
        ({"x": 2}, "params.x"),
        ({"kind": "a", "x": 1}, "params.x"),
        ({"z": 1}, "params"),
    ]:
        code, message = refusal(hps, "trial.enqueue", study="s", params=wrong)
        assert code == INVALID and message.startswith(place)
    assert len(hps.trials()) == 1


def test_the_default_is_tried_first(hps):
    hps.create(parameters={"x": UNIT | {"default": 0.125}, "y": UNIT})
    assert ask(hps)["params"]["x"] == 0.125


def test_added_results_are_all_recorded_or_none(hps):
    hps.create()
    good = {"params": {"x": 0.5}, "value": 1}
    code, message = refusal(hps, "trial.add", study="s", trials=[good, {"params": {}, "value": 1}])
    assert (code, message) == (INVALID, "trials[1].params.x: required, but missing")
    assert hps.trials() == []
    assert hps.call("trial.add", study="s", trials=[good] * 2500) == {"added": 2500, "first": 0}
    assert len(hps.trials()) == 2500 and ask(hps)["trial"] == 2500
    beyond = [{"params": {"x": 1.5}, "value": 0}]
    assert "outside the range" in refusal(hps, "trial.add", study="s", trials=beyond)[1]
    hps.call("trial.add", study="s", trials=beyond, outside=True)
    assert hps.trial(2501)["params"] == {"x": 1.5} and 0 <= ask(hps)["params"]["x"] <= 1


@pytest.mark.parametrize("sampler", ["tpe", "gp"])
def test_an_update_keeps_and_uses_the_history(hps, sampler):
    def spec(kinds, low, high):
        x = {"type": "float", "low": low, "high": high}
        return {"name": "s", "sampler": sampler, "seed": 1, "parameters": {"kind": kinds, "x": x}}

    def loss(kind, x):
        return (x - 0.4) ** 2 + (kind != "b")

    hps.create(**spec(["a", "b"], 0, 1))
    before = hps.optimize(loss, 40)
    assert "--update" in refusal(hps, "study.create", spec=spec(["c", "a", "b"], 0, 1))[1]
    for low, high in [(-1, 2), (0.3, 0.6)]:
        hps.call("study.update", study="s", spec=spec(["c", "a", "b"], low, high))
        after = hps.optimize(loss, 10)
        assert all(low <= trial["params"]["x"] <= high for trial in after)
        assert min(trial["value"] for trial in after[:5]) < 0.05
    assert hps.trials()[:40] == before
    changed = spec(["a"], 0, 1) | {"objective": {"goal": "maximize"}}
    assert "warm_start" in refusal(hps, "study.update", study="s", spec=changed)[1]


def test_an_update_may_spell_the_same_objective_another_way(hps):
    def spec(objective):
        return {"parameters": {"x": UNIT}, "objective": objective}

    hps.create()
    for same in ({"goal": "minimize"}, [{"metric": "value", "goal": "minimize", "reduce": "last"}]):
        hps.call("study.update", study="s", spec=spec(same))
        assert hps.study()["spec"]["objective"] == same
    for other in ({"reduce": "best"}, {"pattern": "(.*)"}, LOSS, [{}, LOSS]):
        assert "cannot change" in refusal(hps, "study.update", study="s", spec=spec(other))[1]


def test_a_spec_that_is_no_object_is_named(hps):
    hps.create()
    for method, study in [("study.create", {}), ("study.update", {"study": "s"})]:
        with pytest.raises(RpcError, match=r"^spec: expected an object"):
            hps.call(method, spec="space.json", **study)


def test_a_fraction_for_an_int_is_called_that(hps):
    hps.create(parameters={"n": {"type": "int", "low": 1, "high": 5}})
    trials = [{"params": {"n": 2.5}, "value": 1}]
    assert "a whole number, got 2.5" in refusal(hps, "trial.add", study="s", trials=trials)[1]


def test_names_attach_or_are_numbered(hps):
    assert not hps.create()["attached"] and hps.create()["attached"]
    spec = {"parameters": {"x": UNIT}}
    names = [hps.call("study.create", spec=spec, default_name="f")["name"] for _ in range(3)]
    assert names == ["f", "f-2", "f-3"]
    assert refusal(hps, "study.get", study="F-2") == (
        NOT_FOUND,
        'unknown study "F-2"; did you mean "f-2"?',
    )


def test_pause_resume_cancel_delete(hps):
    hps.create(budget={"trials": 2})
    first = ask(hps)
    assert hps.call("study.pause", study="s")["state"] == "paused"
    assert refusal(hps, "trial.ask", study="s")[0] == CONFLICT
    tell(hps, first, value=1)
    assert hps.call("study.resume", study="s")["state"] == "running"
    tell(hps, ask(hps), value=2)
    assert refusal(hps, "study.resume", study="s")[0] == OVER
    assert hps.call("study.resume", study="s", trials=3)["budget"]["trials"] == 5
    ask(hps)
    cancelled = hps.call("study.cancel", study="s")
    assert (cancelled["state"], cancelled["counts"]["cancelled"]) == ("cancelled", 1)
    hps.call("study.delete", study="s")
    assert hps.call("study.list") == {"studies": []}
    for table in ("studies", "environments", "progress", "trials", "reports"):
        assert hps.sql(f"SELECT count(*) FROM {table}") == [(0,)]
    assert hps.create()["counts"]["complete"] == 0


def test_seconds_count_only_while_the_study_runs(hps):
    hps.create(budget={"seconds": 1000})
    paused = hps.call("study.pause", study="s")["seconds"]
    hps.restart()
    assert hps.study()["seconds"] == paused
    hps.call("study.resume", study="s")
    before = eventually(lambda: (seconds := hps.study()["seconds"]) > 0.1 and seconds)
    hps.restart()
    assert hps.study()["seconds"] >= before
    hps.create("short", budget={"seconds": 0.1})
    assert "seconds" in hps.wait("short")["reason"]
    assert hps.call("study.resume", study="short", trials=2)["budget"] == {
        "trials": 2,
        "seconds": None,
        "target": None,
    }


def test_a_watcher_hears_each_change_in_order(hps):
    hps.create(budget={"trials": 1})
    with closing(hps.connect()) as watcher:
        assert watcher.call("study.watch", study="s")["state"] == "running"
        trial = ask(hps)
        report(hps, trial, step=1, value=3)
        tell(hps, trial, value=2)
        hps.call("study.delete", study="s")
        heard = [watcher.receive()["params"] for _ in range(4)]
    assert [change["sequence"] for change in heard] == [1, 2, 3, 4]
    assert heard[0]["trial"]["state"] == "running" and heard[1]["report"]["value"] == 3
    assert heard[2]["study"]["state"] == "done" and heard[3]["deleted"]


def test_a_warm_start_must_name_a_study(hps):
    hps.create("earlier")
    hps.optimize(lambda x: x, 12, "earlier")
    spec = {"parameters": {"x": UNIT}, "warm_start": ["earleir"]}
    code, message = refusal(hps, "study.create", spec=spec)
    assert code == INVALID and message.startswith("warm_start[0]") and '"earlier"' in message
    hps.create(warm_start=["earlier"])
    hps.optimize(lambda x: x, 2)
    hps.call("study.delete", study="earlier")
    hps.restart()
    assert len(hps.optimize(lambda x: x, 2)) == 2


def test_a_token_covers_an_ask_that_is_still_under_way(hps):
    hps.create()
    with closing(hps.connect()) as first:
        first.send("trial.ask", study="s", token="one")
        assert ask(hps, token="one") == first.receive()["result"]
    assert len(hps.trials()) == 1
