"""Cases with real Optuna and pandas, which test_client_examples.py runs under the peers' Python."""

import io
import logging.handlers
import math
import pickle
import queue
import subprocess
import threading
import warnings

import hps
import numpy
import optuna
import pandas
from hps.optuna import HpsSampler, mirror
from hps.optuna import space as limits

optuna.logging.set_verbosity(optuna.logging.ERROR)


def twin():
    return hps.load_study(hps.list_studies()[-1])


def assert_mirrored(study):
    ours = sorted(str(numpy.ravel(t["value"]).tolist()) for t in twin().trials("complete"))
    theirs = study.get_trials(states=[optuna.trial.TrialState.COMPLETE])
    assert ours == sorted(str(trial.values) for trial in theirs)
    assert twin().status()["counts"]["running"] == 0


def branching(trial):
    loss = (math.log10(trial.suggest_float("lr", 1e-5, 1, log=True)) + 2) ** 2
    if trial.suggest_categorical("optimizer", ["sgd", "adam"]) == "sgd":
        return loss + (trial.suggest_float("momentum", 0, 1) - 0.9) ** 2
    return loss + 0.1


def it_learns_conditions_and_optimizes():
    study = optuna.create_study(sampler=HpsSampler(seed=1))
    study.optimize(branching, n_trials=30)
    assert study.best_value < 0.01
    assert twin().status()["spec"]["parameters"]["momentum"]["when"] == {"optimizer": ["sgd"]}
    assert twin().status()["counts"]["cancelled"] <= 2
    assert_mirrored(study)


def it_takes_history_enqueued_trials_threads_and_pickle():
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    study.optimize(branching, n_trials=5)
    study.sampler = HpsSampler("tpe", seed=1)
    study.enqueue_trial({"lr": 0.01})
    study.enqueue_trial({"lr": 5.0})
    study.optimize(branching, n_trials=12, n_jobs=3)
    assert_mirrored(study)
    study = pickle.loads(pickle.dumps(study))
    study.optimize(branching, n_trials=2)
    assert_mirrored(study)


def it_takes_odd_spaces_failures_and_pruning():
    def objective(trial):
        top = trial.suggest_int("trial", 1, 9, step=2)
        low = trial.suggest_float("a={b}", 0, top, step=0.5)
        assert low <= top
        trial.suggest_categorical("odd", [1, 1.0, None, math.inf])
        trial.suggest_categorical("sizes", [64, 8, 16])
        trial.suggest_int("seed", 0, 2**63 - 1)
        trial.suggest_float("long" * 60, 0, 1)
        for layer in range(top // 3):
            trial.suggest_int(f"units{layer}", 1, 99, log=True)
        if trial.number != 11:
            trial.report(low, 0)
            trial.should_prune()
        if trial.number % 5 == 1:
            raise optuna.TrialPruned if trial.number > 6 else ValueError
        return -low

    pruner = optuna.pruners.HyperbandPruner(max_resource=9)
    # Hyperband deals trials into brackets by the study's name.
    study = optuna.create_study(study_name="odd", sampler=HpsSampler("tpe", seed=2), pruner=pruner)
    study.optimize(objective, n_trials=25, catch=[ValueError])
    assert_mirrored(study)
    assert (twin().status()["counts"]["pruned"], twin().status()["counts"]["failed"]) == (3, 2)


def it_outlasts_a_finite_space():
    study = optuna.create_study(sampler=HpsSampler(seed=1))
    study.optimize(lambda trial: trial.suggest_int("n", 1, 4), n_trials=7)
    assert {trial.value for trial in study.trials[:4]} == {1, 2, 3, 4}


def it_starts_afresh_for_a_new_study_of_an_old_name():
    sampler = HpsSampler(seed=1)
    for direction, sign in [("minimize", 1), ("minimize", -1), ("maximize", 1)]:
        study = optuna.create_study(study_name="again", direction=direction, sampler=sampler)
        study.optimize(lambda trial, sign=sign: sign * trial.suggest_float("x", 0, 1), n_trials=5)
        assert_mirrored(study)
        assert twin().best_value == study.best_value


def it_outlasts_its_twin_and_takes_choices_that_json_cannot_hold():
    def objective(trial):
        trial.suggest_categorical("seed", [1, 2**70])
        trial.suggest_categorical("separator", ["\0", "\udc80"])
        return trial.suggest_float("x", 0, 1)

    study = optuna.create_study(sampler=HpsSampler(seed=1))
    study.optimize(objective, n_trials=3)
    twin().delete()
    study.optimize(objective, n_trials=3)
    assert sorted(t["value"] for t in twin().trials()) == sorted(t.value for t in study.trials)


def it_waits_while_its_twin_is_paused():
    study = optuna.create_study(sampler=HpsSampler(seed=1))
    study.optimize(branching, n_trials=3)
    running = study.ask()
    value = branching(running)
    twin().pause()
    said = queue.Queue()
    logging.getLogger("hps").addHandler(logging.handlers.QueueHandler(said))
    worker = threading.Thread(target=study.optimize, args=(branching, 2), daemon=True)
    worker.start()
    assert f"hpsctl resume {twin().name}" in said.get(timeout=60).getMessage()
    study.tell(running, value)
    assert twin().status()["counts"]["complete"] == 4
    twin().resume()
    worker.join()
    assert twin().status()["counts"]["complete"] == 6
    assert_mirrored(study)


def it_outlasts_a_killed_trial_and_a_cancelled_twin():
    def objective(trial):
        x = trial.suggest_float("x", 0, 1)
        if trial.number == 2:
            twin().call("trial.kill", trial=2)
        if trial.number == 4:
            assert twin().status()["counts"]["complete"] == 4
            twin().cancel()
        return x

    study = optuna.create_study(sampler=HpsSampler(seed=1))
    study.optimize(objective, n_trials=7)
    assert twin().status()["state"] == "running"
    assert_mirrored(study)


def it_searches_fine_steps():
    for low, high, step in [(0, 1, 1e-15), (0, 1, 1e-11), (1e6, 1e6 + 1e-4, 1e-7)]:

        def objective(trial, low=low, high=high, step=step):
            x = trial.suggest_float("x", low, high, step=step)
            assert abs(x - low - round((x - low) / step) * step) <= 4 * math.ulp(high)
            return ((x - low) / (high - low) - 0.3) ** 2

        study = optuna.create_study(sampler=HpsSampler(seed=1))
        study.optimize(objective, n_trials=15)
        assert study.best_value < 1e-5
        assert_mirrored(study)


def it_takes_more_parameters_and_constraints_than_the_daemon():
    def objective(trial):
        return sum(trial.suggest_float(f"x{i}", 0, 1) for i in range(1002))

    sampler = HpsSampler("tpe", seed=1, constraints_func=lambda t: [0] * 39 + [t.number % 2])
    study = optuna.create_study(sampler=sampler)
    with warnings.catch_warnings(record=True) as said:
        study.optimize(objective, n_trials=4)
    assert ["'x1000' and all later ones" in str(each.message) for each in said] == [True]
    assert [trial["feasible"] for trial in twin().trials()] == [True, False] * 2
    assert_mirrored(study)


def its_limits_are_the_daemons():
    """The sampler repeats them, since the API does not tell them."""

    def takes(parameters, **keys):
        try:
            hps.create_study("limits", parameters, **keys).delete()
        except hps.InvalidInput:
            return False
        return True

    unit = hps.Float(0, 1)
    for beyond in (0, 1):
        bounds = [{"metric": f"c{i}", "max": 0} for i in range(mirror._MOST_CONSTRAINTS + beyond)]
        step = limits._FINEST_RELATIVE_STEP * (1 - beyond / 100)
        taken = {
            "name": takes({"x" * (limits._LONGEST_NAME + beyond): unit}),
            "choices": takes({"x": list(range(limits._MOST_CHOICES + beyond))}),
            "integer": takes({"x": hps.Int(0, limits._LARGEST_INTEGER + beyond)}),
            "parameters": takes({f"x{i}": unit for i in range(limits._MOST_PARAMETERS + beyond)}),
            "step": takes({"x": hps.Float(0, 1, step=step)}),
            "constraints": takes({"x": unit}, constraints=bounds),
        }
        assert set(taken.values()) == {not beyond}, taken


def its_rows_come_back_through_pandas():
    space = {"x": hps.Float(0, 1), "depth": [None, 3]}
    first, second = hps.create_study("first", space), hps.create_study("second", space)
    first.add({"x": 0.5, "depth": None}, {"value": 1, "other": 2, "size": 3})
    pandas.DataFrame(first.rows()).to_csv("rows.csv", index=False)
    assert (
        subprocess.run(["hpsctl", "import", "second", "rows.csv"], capture_output=True).stderr
        == b""
    )
    assert second.rows() == first.rows()


def it_takes_objectives_and_constraints():
    def objective(trial):
        x = trial.suggest_float("x", 0, 1)
        return x, math.sqrt(x)

    sampler = HpsSampler("tpe", seed=1, constraints_func=lambda trial: [0.5 - trial.params["x"]])
    study = optuna.create_study(
        directions=["minimize", "maximize"], sampler=optuna.samplers.RandomSampler(0)
    )
    study.optimize(objective, n_trials=1)
    study.sampler = sampler
    study.optimize(objective, n_trials=20)
    assert twin().status()["counts"]["complete"] == 20
    front = {trial["params"]["x"] for trial in twin().best()}
    assert front == {trial.params["x"] for trial in study.best_trials} and min(front) >= 0.5


def its_data_frame_is_imported_and_ours_is_read_by_pandas():
    theirs = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    theirs.optimize(branching, n_trials=12)
    theirs.trials_dataframe().to_csv("optuna.csv")
    space = {
        "lr": hps.Float(1e-5, 1, log=True),
        "optimizer": ["sgd", "adam"],
        "momentum": hps.Float(0, 1, when={"optimizer": "sgd"}),
    }
    ours = hps.create_study("imported", space)
    subprocess.check_call(["hpsctl", "import", "imported", "optuna.csv"])
    assert [(t["params"], t["value"]) for t in ours.trials()] == [
        (t.params, t.value) for t in theirs.trials
    ]
    theirs.trials_dataframe(multi_index=True).to_csv("stacked.csv")
    stacked = hps.create_study("stacked", space)
    subprocess.check_call(["hpsctl", "import", "stacked", "stacked.csv"])
    assert stacked.rows() == ours.rows()
    ours.add({"lr": numpy.float32(0.5), "optimizer": "adam"}, numpy.array(3))
    exported = subprocess.check_output(["hpsctl", "trials", "imported", "--csv"])
    columns = ["trial", "value", *space]
    pandas.testing.assert_frame_equal(
        pandas.DataFrame(ours.rows())[columns], pandas.read_csv(io.BytesIO(exported))[columns]
    )


for name, case in list(globals().items()):
    if name.startswith(("it_", "its_")):
        case()
        print(name)
