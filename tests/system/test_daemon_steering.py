"""What a resume or an update does to the budget, the queue and the pruner of a study under way."""

import pytest
from harness import LOSS, OVER, UNIT, RpcError, eventually, shell

THREE = {"parameters": {"x": [1, 2, 3]}, "sampler": "grid", "parallel": 1}


def states(hps):
    return [trial["state"] for trial in hps.trials()]


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("limit", ["seconds", "target"])
def test_points_that_run_again_stop_at_any_limit_and_enqueued_ones_do_not(hps, limit, restarts):
    script = "test -e fixed || exit 1; echo 1 >began; until [ -e go ]; do sleep 0.02; done; "
    hps.create(**shell(script + "echo loss=0", parallel=1, budget={"target": 0, "trials": 8}))
    assert hps.wait()["counts"]["failed"] == 8
    (hps.root / "fixed").touch()
    hps.call("study.resume", study="s", **({"seconds": 1} if limit == "seconds" else {"trials": 9}))
    hps.await_number("began")
    hps.call("trial.enqueue", study="s", params={"x": 0.5})
    if restarts:
        hps.restart()
    if limit == "seconds":
        eventually(lambda: hps.study()["counts"]["queued"] == 1, 10)
    (hps.root / "go").touch()
    hps.wait()
    assert states(hps)[8:] == ["complete", *7 * ["cancelled"], "complete"]
    assert "budget" in hps.trial(9)["error"]


def refusal(hps, **more):
    with pytest.raises(RpcError) as refused:
        hps.call("study.resume", study="s", **more)
    assert refused.value.code == OVER
    return str(refused.value)


def test_a_refused_resume_advises_an_update_if_more_trials_would_not_help(hps):
    hps.create(budget={"target": 1, "trials": 1})
    hps.optimize(lambda x: x, 1)
    assert "with an update" in refusal(hps)
    assert "with an update" in refusal(hps, trials=1)
    assert hps.study()["budget"]["trials"] == 1


def test_a_refused_resume_advises_more_trials_if_failed_points_wait_for_them(hps):
    hps.create(**shell("exit 1", budget={"trials": 3}) | THREE)
    hps.wait()
    assert "--trials" in refusal(hps)
    assert states(hps) == 3 * ["failed"]
    hps.call("study.resume", study="s", trials=1)
    assert hps.wait()["counts"]["failed"] == 4


def test_a_cancelled_point_that_has_no_room_waits_for_more_trials(hps):
    hps.create(**THREE, budget={"trials": 2})
    hps.call("trial.kill", study="s", trial=hps.call("trial.ask", study="s")["trial"])
    hps.optimize(lambda x: x, 2)
    assert hps.study()["reason"] == "the budget of trials is used up"
    assert "--trials" in refusal(hps)
    hps.call("study.resume", study="s", trials=1)
    assert hps.call("trial.ask", study="s")["params"] == {"x": 1}


@pytest.mark.parametrize("mishap", ["exit 1", "kill -9 $PPID; exit"], ids=["failed", "lost"])
def test_a_resume_gives_a_used_up_space_its_failed_points_back(hps, mishap):
    script = f"if [ $1 = 2 -a ! -e fixed ]; then {mishap}; fi; echo loss=$1"
    hps.create(**shell(script, retries=0) | THREE)
    assert hps.wait()["state"] == "done"
    (hps.root / "fixed").touch()
    hps.call("study.resume", study="s")
    hps.wait()
    assert states(hps) == ["complete", "failed", "complete", "complete"]
    assert hps.trial(3)["params"] == {"x": 2}
    assert "every point of the space is tried" in refusal(hps)


def test_an_update_says_why_it_cancelled_a_queued_trial(hps):
    hps.create()
    for x in (0.9, 0.1):
        hps.call("trial.enqueue", study="s", params={"x": x})
    hps.call("study.update", study="s", spec={"parameters": {"x": UNIT | {"high": 0.5}}})
    assert states(hps) == ["cancelled", "queued"]
    assert "update" in hps.trial(0)["error"] and "0.9 is outside" in hps.trial(0)["error"]


@pytest.mark.parametrize("is_parameter", [True, False])
def test_a_longer_trial_from_before_an_update_leaves_pruning_on(hps, is_parameter):
    def spec(epochs):
        length = {"epochs": [epochs]} if is_parameter else {}
        return {"parameters": {"x": UNIT} | length, "max_steps": epochs}

    def report_past_the_end(trial):
        for step in range(1, 5):
            hps.call("trial.report", study="s", trial=trial["trial"], step=step, value=1)

    hps.create(**spec(9), objective=LOSS)
    earlier = hps.call("trial.ask", study="s")
    hps.call("study.update", study="s", spec=spec(3) | {"objective": LOSS})
    report_past_the_end(earlier)
    assert hps.study()["warning"] is None
    report_past_the_end(hps.call("trial.ask", study="s"))
    assert "trial 1 reported step 4" in hps.study()["warning"]


def test_a_long_run_of_failures_stops_a_study_and_a_resume_runs_just_those_again(hps):
    script = "[ $1 != 1 -a $1 -lt 5 -o -e fixed ] || { echo disk full; exit 1; }; echo loss=-$1"
    hps.create(**shell(script, "{trial}", parallel=1, budget={"target": -60}))
    study = hps.wait()
    assert study["state"] == "failed"
    assert "its last 25 trials failed" in study["reason"] and "disk full" in study["reason"]
    waited = hps.ctl("wait", "s", check=False)
    assert waited.returncode == 1 and "keeps its results" in waited.stderr
    (hps.root / "fixed").touch()
    hps.call("study.resume", study="s")
    assert hps.wait()["reason"] == "the target is reached"
    params = [trial["params"] for trial in hps.trials()]
    assert params[30:55] == params[5:30] and params.count(params[1]) == 1


# After five that succeed, every other trial is pruned at its first step. A seed makes that sure.
HALF_PRUNED = {"pruner": "median", "max_steps": 3, "seed": 1, "parallel": 1}
SUCCEEDS_OR_LAGS = """curve() { for step in 1 2 3; do echo loss=$1; done; }
    [ $1 -lt 5 ] && { curve 1; exit; }; [ $(($1 % 2)) = 0 ] && { curve 2; exit; }; """


def test_pruned_trials_do_not_hide_that_all_longer_ones_have_come_to_fail(hps):
    script = SUCCEEDS_OR_LAGS + "curve 0; echo cannot save the model; exit 1"
    hps.create(**shell(script, "{trial}", **HALF_PRUNED, budget={"trials": 60}))
    study = hps.wait()
    assert (study["state"], study["counts"]["failed"]) == ("failed", 20)
    assert "last 20 trials failed, pruned ones aside" in study["reason"]


def test_a_pruned_trial_is_as_long_as_its_last_report_and_not_its_best(hps):
    script = """curve() { for loss; do echo loss=$loss; done; }
        [ $1 -lt 5 ] && { curve 5 1 1 1; exit; }; [ $(($1 % 2)) = 0 ] && { curve 4 3 3 3; exit; }
        curve 0 1 1 1; echo cannot save the model; exit 1"""
    spec = HALF_PRUNED | {"max_steps": 4, "objective": LOSS | {"reduce": "best"}}
    hps.create(**shell(script, "{trial}", **spec, budget={"trials": 60}))
    study = hps.wait()
    assert (study["state"], study["counts"]["failed"]) == ("failed", 20)


def test_pruned_trials_show_that_failures_at_the_start_are_not_the_rule(hps):
    hps.create(
        **shell(SUCCEEDS_OR_LAGS + "exit 1", "{trial}", **HALF_PRUNED, budget={"trials": 60})
    )
    study = hps.wait()
    assert (study["state"], study["counts"]["failed"]) == ("done", 28)


def test_a_run_of_failures_stops_a_study_of_a_vast_finite_space(hps):
    vast = {"parameters": {"x": {"type": "int", "low": 1, "high": 10**6}}, "parallel": 1, "seed": 1}
    hps.create(**shell("[ $1 = 0 ] && echo loss=1", "{trial}", **vast))
    assert "its last 20 trials failed" in hps.wait()["reason"]


def test_a_small_space_is_searched_to_its_end_despite_failures(hps):
    small = {"parameters": {"x": list(range(30))}, "sampler": "sobol", "parallel": 1, "seed": 1}
    hps.create(**shell("[ $1 = 0 ] && echo loss=1", "{trial}") | small)
    study = hps.wait()
    assert (study["state"], study["counts"]["failed"]) == ("done", 29)


def test_a_grid_goes_through_a_block_of_bad_points(hps):
    grid = {"parameters": {"x": list(range(2000))}, "sampler": "grid", "parallel": 1}
    hps.create(**shell("[ $1 = 0 -o $1 = 39 ] && echo loss=$1", budget={"trials": 40}) | grid)
    study = hps.wait()
    assert (study["state"], study["counts"]["complete"]) == ("done", 2)


@pytest.mark.parametrize("results", [0, 1])
def test_imported_failures_do_not_stop_a_study(hps, results):
    hps.create(**shell("until [ -e go ]; do sleep 0.02; done; exit 1", parallel=1))
    failures = [{"params": {"x": x / 30}, "error": "elsewhere"} for x in range(30)]
    hps.call("trial.add", study="s", trials=results * [{"params": {"x": 1}, "value": 1}] + failures)
    (hps.root / "go").touch()
    assert hps.wait()["counts"]["failed"] >= 30 + 8


def test_a_lower_budget_cancels_the_last_of_the_values_that_wait_to_run_again(hps):
    script = "test -e fixed || exit 1; until [ -e go ]; do sleep 0.02; done; echo loss=0"
    hps.create(**shell(script, parallel=1))
    hps.wait()
    (hps.root / "fixed").touch()
    hps.call("study.resume", study="s")
    hps.call("study.update", study="s", spec=hps.study()["spec"] | {"budget": {"trials": 11}})
    (hps.root / "go").touch()
    hps.wait()
    assert states(hps)[8:] == 3 * ["complete"] + 5 * ["cancelled"]


def test_trials_with_a_removed_parameter_do_not_use_up_the_space(hps):
    hps.create(**THREE | {"parameters": {"x": [1, 2, 3], "y": [7]}})
    hps.optimize(lambda x, y: x, 3)
    hps.call("study.update", study="s", spec=THREE)
    assert [trial["params"] for trial in hps.optimize(lambda x: x, 3)] == [
        {"x": 1},
        {"x": 2},
        {"x": 3},
    ]
    assert hps.study()["state"] == "done"
