"""The Python package."""

import math
import multiprocessing
import random
import socket
import sys
import threading

import pytest
from harness import ROOT, eventually, shell

sys.path.insert(0, str(ROOT / "client/python"))
import hps as package  # noqa: E402

LINE = {"x": package.Float(-5, 5)}


def create(hps, **spec):
    return package.create_study("s", LINE, folder=hps.folder, **spec)


def parabola(trial):
    return (trial["x"] - 2) ** 2


def test_optimize_finds_the_optimum_and_rows_are_flat(hps):
    study = create(hps, goal="maximize", seed=1)
    study.optimize(lambda trial: {"value": -parabola(trial), "x": 7}, trials=20)
    assert study.best_params["x"] == pytest.approx(2, abs=0.2)
    row = study.rows()[study.best_trial["trial"]]
    assert (row["value"], row["x"], row["metrics.x"]) == (
        study.best_value,
        study.best_params["x"],
        7,
    )
    assert create(hps, goal="maximize", seed=1).status()["counts"]["complete"] == 20


@pytest.mark.parametrize("entry", [(0.001, 0.1), (0.001, 0.1, "log-uniform")])
def test_a_tuple_is_not_taken_for_a_list_when_a_range_may_be_meant(hps, entry):
    with pytest.raises(package.InvalidInput, match=r"parameters.lr: write hps.Float\(0.001, 0.1"):
        package.create_study("s", {"lr": entry}, folder=hps.folder)


class Series:
    """As much of pandas's as a result needs."""

    def __init__(self, values):
        self.items = values.items
        self.tolist = lambda: list(values.values())


def test_labelled_results_go_by_their_labels(hps):
    study = create(hps, objective=[{"metric": name, "goal": "minimize"} for name in "ab"])
    for result in [Series({"b": 2, "a": 1}), Series({0: 1, 1: 2})]:
        assert study.ask().tell(result)["metrics"] == {"a": 1, "b": 2}


def test_what_cannot_be_sent_is_named(hps):
    trial = create(hps).ask()
    with pytest.raises(package.InvalidInput, match="metrics.net: expected a number, got 'vgg'"):
        trial.tell({"value": 1, "net": "vgg"})
    with pytest.raises(package.InvalidInput, match="got <class 'int'>"):
        package.create_study("t", {"kind": [int, float]}, folder=hps.folder)


def test_a_function_may_return_the_end_that_it_gave_its_trial(hps):
    study = create(hps)
    study.optimize(lambda trial: trial.prune() if trial.number else trial.tell(3), trials=2)
    assert [trial["state"] for trial in study.trials()] == ["complete", "pruned"]


def test_every_way_out_of_a_trial_ends_it(hps):
    study = create(hps)
    for exception, state in [(ValueError("bad"), "failed"), (KeyboardInterrupt(), "cancelled")]:
        with pytest.raises(type(exception)), study.ask() as trial:
            raise exception
        assert hps.trial(trial.number)["state"] == state
    with pytest.raises(RuntimeError, match="no result"), study.ask():
        pass
    with study.ask() as trial:
        trial.report(3)
        raise package.Pruned
    with study.ask() as trial:
        trial.report(2, step=0)
    with study.ask() as trial:
        trial.tell(math.nan)
    with study.ask() as trial:
        hps.call("trial.kill", study="s", trial=trial.number)
        trial.tell(0)
    ends = [(trial["state"], trial["value"]) for trial in study.trials()][2:]
    assert ends == [
        ("cancelled", None),
        ("pruned", 3),
        ("complete", 2),
        ("failed", None),
        ("cancelled", None),
    ]
    assert hps.trial(0)["error"] == "ValueError: bad"


def test_reports_prune_and_catch_goes_on(hps):
    def train(trial):
        for step in range(1, 10):
            trial.report(parabola(trial) + 1 / step)
        return 1 / (trial.number != 3) * parabola(trial)

    study = create(
        hps, max_steps=9, pruner="median", sampler="random", seed=1, budget={"trials": 30}
    )
    study.enqueue({"x": 2})
    study.optimize(train, catch=[ZeroDivisionError])
    counts = study.status()["counts"]
    assert counts["pruned"] > 5 and counts["complete"] + counts["pruned"] + counts["failed"] == 30
    assert study.best_params == {"x": 2}
    with pytest.raises(package.StudyOver):
        study.ask()


def test_threads_and_forked_processes_share_a_budget(hps):
    study = create(hps, sampler="random", budget={"trials": 120})
    context = multiprocessing.get_context("fork")
    workers = [
        context.Process(target=study.optimize, args=(parabola, 30), kwargs={"jobs": 3})
        for _ in range(2)
    ]
    for worker in workers:
        worker.start()
    study.optimize(parabola, jobs=4)
    for worker in workers:
        worker.join()
    assert [worker.exitcode for worker in workers] == [0, 0]
    assert [parabola(trial["params"]) for trial in study.trials()] == [
        t["value"] for t in hps.trials()
    ]
    assert study.status()["counts"]["complete"] == 120


def test_a_restart_in_the_middle_of_a_trial_loses_nothing(hps):
    starter = threading.Timer(0.1, hps.start)

    def objective(trial):
        if trial.number == 2:
            hps.crash()
            starter.start()
        return parabola(trial)

    study = create(hps, sampler="random")
    study.optimize(objective, trials=5)
    starter.join()
    assert [trial["state"] for trial in study.trials()] == ["complete"] * 5


def test_a_lost_reply_doubles_nothing(hps, tmp_path):
    """A go-between hangs up instead of passing on every other reply."""
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(str(tmp_path / "hpsd.sock"))
    listener.listen()

    def relay():
        daemon = hps.connect()
        for plan in ([False], [True, False]):
            caller, _ = listener.accept()
            with caller, caller.makefile("rb") as requests:
                for passes_reply in plan:
                    daemon.socket.sendall(requests.readline())
                    reply = daemon.lines.readline()
                    caller.sendall(reply if passes_reply else b"")

    create(hps)
    threading.Thread(target=relay, daemon=True).start()
    study = package.Study("s", package.Connection(tmp_path))
    study.connection._has_answered = True
    assert study.ask().number == 0
    with pytest.raises(package.NoDaemon, match="before it answered"):
        study.add({"x": 0}, 1)
    assert [trial["state"] for trial in hps.trials()] == ["running", "complete"]


def test_a_late_worker_cannot_end_a_trial_of_a_new_study_with_the_same_name(hps):
    study = create(hps)
    late = study.ask()
    study.delete()
    trial = create(hps).ask()
    assert late.number == trial.number
    for act in (lambda: late.report(1), lambda: late.tell(1), late.cancel):
        with pytest.raises(package.NotFound, match="deleted"):
            act()
    assert trial.tell(2)["value"] == 2


def test_errors_have_their_types(hps, tmp_path):
    with pytest.raises(package.NoDaemon, match=f"hpsd start --dir {tmp_path}"):
        package.list_studies(tmp_path)
    with pytest.raises(package.NotFound):
        package.load_study("absent", hps.folder)
    with pytest.raises(ValueError, match=r"parameters\.x\.low"):
        package.create_study("s", {"x": package.Float(0, 1, log=True)}, folder=hps.folder)
    create(hps)
    with pytest.raises(package.Conflict):
        create(hps, seed=2)
    assert create(hps, seed=2, update=True).status()["seed"] == 2


def test_it_submits_commands_too(hps):
    objective = {"metric": "loss", "goal": "minimize"}
    study = create(hps, command=["echo", "loss={x}"], objective=objective, budget={"trials": 2})
    assert study.wait()["state"] == "done"
    assert study.best_value == study.best_params["x"]


def test_optimize_waits_out_a_pause_and_ends_quietly_with_the_study(hps):
    class Cancelling(package.Study):
        """The study is cancelled between a refused ask and the second look at its state."""

        looks = 0

        def status(self):
            self.looks += 1
            if self.looks == 2:
                self.cancel()
            return super().status()

    study = create(hps)
    study.pause()
    Cancelling("s", study.connection).optimize(parabola)
    assert (hps.study()["state"], hps.trials()) == ("cancelled", [])


def test_workers_beyond_parallel_wait_their_turn(hps, caplog):
    def hold_until_one_waits(trial):
        eventually(lambda: '"parallel" allows 2' in caplog.text)
        return parabola(trial)

    create(hps, parallel=2).optimize(hold_until_one_waits, trials=6, jobs=3)
    assert hps.study()["counts"]["complete"] == 6


@pytest.mark.parametrize("spec", [{"sampler": "manual"}, shell("echo loss=1; sleep 999")])
def test_optimize_does_not_wait_for_trials_that_will_never_come(hps, spec):
    with pytest.raises(package.Conflict):
        create(hps, **spec).optimize(parabola)


def test_importance_warns_when_results_may_be_chance(hps):
    study, noise = create(hps, sampler="sobol", seed=1), random.Random(1)
    hps.optimize(lambda x: noise.random(), 60)
    with pytest.warns(UserWarning, match="by chance"):
        assert study.importance() == {"x": 1}
