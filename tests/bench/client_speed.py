"""Times each command, API method and Python call, on a small study and a large one.

usage: client_speed.py [--build FOLDER] [--trials N...] [--optuna N]

With --optuna, it also reads a study of that many trials from Optuna's two storages and from hps.
"""

import argparse
import contextlib
import csv
import itertools
import json
import logging
import os
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "client/python"))
import hps  # noqa: E402

NAMES = [f"x{index}" for index in range(6)]
SPACE: dict[str, Any] = {name: hps.Float(0, 1) for name in NAMES} | {"kind": ["a", "b", "c"]}
POINT = dict.fromkeys(NAMES, 0.5) | {"kind": "a"}
GOALS = [{"metric": metric, "goal": "minimize"} for metric in ("value", "cost")]
# There are three studies: "asked" by ask and tell, "run" with a command, and "pareto".
COMMANDS = [
    "init -o -",
    "check asked.json",
    "submit asked.json",
    "submit asked.json --update",
    "status",
    "status asked",
    "status asked 5",
    "wait run",
    "best asked",
    "best asked -n 100",
    "best pareto",
    "logs run best",
    "rerun run best",
    "importance asked",
    "trials asked",
    "trials asked --csv",
    "trials asked --json",
    "trials asked --state failed",
    "report asked -o -",
    "import asked trials.csv",
    "pause asked",
    "resume asked",
    "cancel pareto",
]
Times = Iterator[tuple[str, float]]
RUNS, PATIENCE = 15, 0.2


def once(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def median(timing: Callable[[], float], patience: float = PATIENCE) -> float:
    """Of as many timings as fit in `patience` seconds."""
    times = [timing()]
    while sum(times) < 1000 * patience and len(times) < RUNS:
        times.append(timing())
    return statistics.median(times)


def milliseconds(work: Callable[[], object], patience: float = PATIENCE) -> float:
    return median(partial(once, work), patience)


def hpsctl(line: str) -> float:
    """Fails, with what it said, unless the command succeeds."""
    start = time.perf_counter()
    done = subprocess.run(
        ["hpsctl", *line.split()], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    assert done.returncode == 0, done.stderr
    return 1000 * (time.perf_counter() - start)


def watch_on_a_terminal() -> None:
    screen, terminal = os.openpty()
    environment = os.environ | {"TERM": "xterm"}
    command = ["hpsctl", "watch", "run"]
    with subprocess.Popen(command, stdout=terminal, stderr=terminal, env=environment) as watch:
        os.close(terminal)
        with open(screen, "rb") as output, contextlib.suppress(OSError):
            output.read()
    assert watch.returncode == 0


def start_dashboard() -> None:
    command = ["hpsctl", "dashboard"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdout and server.stdout.readline()
        server.terminate()


def write_trials(trials: int) -> None:
    generator = random.Random(0)
    with open("trials.csv", "w") as file:
        writer = csv.writer(file)
        writer.writerow([*NAMES, "kind", "value", "cost"])
        for _ in range(trials):
            point = [generator.random() for _ in NAMES]
            value = sum((x - 0.3) ** 2 * weight for weight, x in enumerate(point))
            writer.writerow([*point, generator.choice("abc"), value, 1 - point[-1]])


def fill(name: str, **spec: Any) -> float:
    """Makes a study of trials.csv, and returns the time of the import."""
    Path(f"{name}.json").write_text(json.dumps({"name": name, "parameters": SPACE} | spec))
    hpsctl(f"submit {name}.json")
    return hpsctl(f"import {name} trials.csv")


def time_commands(trials: int) -> Times:
    yield "import, into an empty study", fill("asked")
    fill("pareto", objective=GOALS)
    runs = {"command": ["echo", "value=0"], "objective": GOALS[0], "sampler": "manual"}
    fill("run", budget={"trials": trials + 1}, **runs)
    hpsctl("try run x0=0.5")
    hpsctl("wait run")
    for line in COMMANDS:
        yield line, median(partial(hpsctl, line))
    yield "watch run", milliseconds(watch_on_a_terminal)
    yield "dashboard", milliseconds(start_dashboard)
    yield "backup", median(lambda: hpsctl(f"backup {time.monotonic()}.db"))
    yield "ask, the first", hpsctl("ask asked")
    yield "ask", median(partial(hpsctl, "ask asked"))
    study = hps.load_study("asked")
    yield "tell", median(lambda: hpsctl(f"tell asked {study.ask().number} 1"))
    yield "kill", median(lambda: hpsctl(f"kill asked {study.ask().number}"))
    yield "try", hpsctl("try asked x0=0.5")
    for trial in [study.ask().record, *study.trials("running")]:
        study.call("trial.kill", trial=trial["trial"])
    yield "delete", hpsctl("delete pareto")


def time_python() -> Times:
    study = hps.load_study("asked")
    yield "load_study", milliseconds(partial(hps.load_study, "asked"))
    yield "create_study", milliseconds(partial(hps.create_study, "asked", SPACE))
    yield "best_params", milliseconds(lambda: study.best_params)
    yield "trials()", milliseconds(lambda: list(study.trials()))
    yield "rows()", milliseconds(study.rows)
    yield "ask and tell", milliseconds(lambda: study.ask().tell(1))
    yield "optimize, a trial", milliseconds(partial(study.optimize, lambda trial: 1, 1))


def request(method: str, **params: Any) -> float:
    """From sending it until the whole reply is there."""
    line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}) + "\n"
    with socket.socket(socket.AF_UNIX) as caller, caller.makefile("rb") as replies:
        caller.connect("state/hpsd.sock")
        start = time.perf_counter()
        caller.sendall(line.encode())
        reply = replies.readline()
        elapsed = time.perf_counter() - start
    assert "result" in json.loads(reply), reply
    return 1000 * elapsed


def time_methods() -> Times:
    study, serial = hps.load_study("asked"), itertools.count()
    spec = {"name": "asked", "parameters": SPACE}

    def timed(method: str, **params: Any) -> tuple[str, float]:
        """A parameter that is a function is made anew for each request."""
        about = (
            {}
            if method.startswith(("daemon.", "study.list", "study.create"))
            else {"study": "asked"}
        )
        return method, median(
            lambda: request(
                method, **about | {k: v() if callable(v) else v for k, v in params.items()}
            )
        )

    def new_trial() -> int:
        return study.ask().number

    for method in ("get", "list", "best", "importance", "advice", "watch", "pause", "resume"):
        yield timed(f"study.{method}")
    yield timed("study.create", spec=lambda: {"name": f"new{next(serial)}", "parameters": SPACE})
    yield timed("trial.get", trial=5)
    yield timed("trial.list")
    yield timed("trial.log", study="run", trial=hps.load_study("run").best_trial["trial"])
    yield timed("trial.report", trial=new_trial(), step=serial.__next__, value=1)
    yield timed("trial.tell", trial=new_trial, value=1)
    yield timed("trial.kill", trial=new_trial)
    yield timed("trial.ask")
    yield timed("trial.add", trials=[{"params": POINT, "value": 1}])
    yield timed("trial.enqueue", params={"x0": 0.5})
    yield timed("study.update", spec=lambda: spec | {"budget": {"trials": 10**7 + next(serial)}})
    yield timed("daemon.status")
    yield timed("daemon.backup", path=lambda: os.path.abspath(f"{next(serial)}.db"))
    for method in ("study.cancel", "study.delete"):
        yield method, request(method, study="asked")
    yield "daemon.stop", request("daemon.stop")


@contextlib.contextmanager
def fresh_daemon() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["HPS_DIR"] = f"{folder}/state"
        subprocess.check_call(["hpsd", "start"], stdout=subprocess.DEVNULL)
        try:
            yield
        finally:
            subprocess.run(["hpsd", "stop"], capture_output=True)
            os.chdir(ROOT)


def measure(trials: int) -> dict[str, float]:
    with fresh_daemon():
        write_trials(trials)
        parts = {"hpsctl": time_commands(trials), "Python": time_python(), "API": time_methods()}
        return {f"{part} {name}": took for part, times in parts.items() for name, took in times}


def compare_with_optuna(trials: int) -> None:
    import optuna
    import pandas
    from optuna.storages.journal import JournalFileBackend, JournalStorage

    def load(storage: Callable[[], Any]) -> optuna.Study:
        return optuna.load_study(study_name="peer", storage=storage())

    logging.getLogger("optuna").setLevel(logging.ERROR)
    write_trials(trials)
    fill("peer")
    ours = hps.load_study("peer")
    distributions: dict[str, Any] = dict.fromkeys(
        NAMES, optuna.distributions.FloatDistribution(0, 1)
    )
    distributions["kind"] = optuna.distributions.CategoricalDistribution(SPACE["kind"])
    frozen = [
        optuna.create_trial(params=each["params"], distributions=distributions, value=each["value"])
        for each in ours.trials()
    ]
    storages: dict[str, Callable[[], Any]] = {
        "SQLite": lambda: "sqlite:///optuna.db",
        "journal": lambda: JournalStorage(JournalFileBackend("optuna.log")),
    }
    for name, storage in storages.items():
        optuna.create_study(study_name="peer", storage=storage()).add_trials(frozen)
        report_reading(f"Optuna, {name}", partial(load, storage), optuna.Study.trials_dataframe)
    report_reading("hps", partial(hps.load_study, "peer"), lambda it: pandas.DataFrame(it.rows()))


def report_reading(name: str, load: Callable[[], Any], frame: Callable[[Any], object]) -> None:
    best, whole = milliseconds(lambda: load().best_params), milliseconds(lambda: frame(load()), 1)
    print(f"{name:18} open and best: {best:8.1f} ms   open and data frame: {whole:8.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--trials", type=int, nargs="+", default=[10, 100_000])
    parser.add_argument("--optuna", type=int, default=0)
    options = parser.parse_args()
    build = options.build.resolve()
    os.environ["PATH"] = f"{build}/client:{build}/daemon:{os.environ['PATH']}"
    columns = [measure(trials) for trials in options.trials]
    print(f"{'ms, by trials':40}", *(f"{trials:10}" for trials in options.trials))
    for name in columns[0]:
        print(f"{name:40}", *(f"{column[name]:10.2f}" for column in columns))
    if options.optuna:
        with fresh_daemon():
            compare_with_optuna(options.optuna)


if __name__ == "__main__":
    main()
