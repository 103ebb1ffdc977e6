"""Times hpsctl's commands and the Python package on a small study and a large one.

usage: client_speed.py [--build FOLDER] [--trials N] [--optuna N]

With --optuna, it also reads a study of that many trials from Optuna's two storages and from hps.
"""

import argparse
import csv
import logging
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "client/python"))
import hps  # noqa: E402

NAMES = [f"x{index}" for index in range(6)]
SPACE: dict[str, Any] = {name: hps.Float(0, 1) for name in NAMES} | {"kind": ["a", "b", "c"]}
COMMANDS = [
    "status",
    "status {}",
    "status {} 5",
    "best {}",
    "best {} -n 100",
    "logs {} 5",
    "importance {}",
    "trials {}",
    "trials {} --csv",
    "trials {} --json",
    "trials {} --state failed",
    "report {} -o -",
    "import {} {}.csv",
    "pause {}",
    "resume {}",
    "ask {}",
    "try {} x0=0.5",
]


def milliseconds(work: Callable[[], object], patience: float = 0.2) -> float:
    """The median of as many runs as fit in `patience` seconds."""
    times: list[float] = []
    while sum(times) < patience and len(times) < 15:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def hpsctl(line: str) -> None:
    subprocess.check_call(["hpsctl", *line.split()], stdout=subprocess.DEVNULL)


def fill(name: str, trials: int) -> tuple[hps.Study, float]:
    generator = random.Random(0)
    with open(f"{name}.csv", "w") as file:
        writer = csv.writer(file)
        writer.writerow([*NAMES, "kind", "value"])
        for _ in range(trials):
            point = [generator.random() for _ in NAMES]
            value = sum((x - 0.3) ** 2 * weight for weight, x in enumerate(point))
            writer.writerow([*point, generator.choice("abc"), value])
    study = hps.create_study(name, SPACE)
    return study, milliseconds(lambda: hpsctl(f"import {name} {name}.csv"), patience=1e-9)


def measure(trials: int) -> dict[str, float]:
    study, importing = fill(f"s{trials}", trials)
    times = {"hpsctl import, first time": importing}
    for command in COMMANDS:
        line = command.replace("{}", study.name)
        times[f"hpsctl {command}"] = milliseconds(partial(hpsctl, line))
    return times | {
        "load_study": milliseconds(lambda: hps.load_study(study.name)),
        "best_params": milliseconds(lambda: study.best_params),
        "rows()": milliseconds(study.rows),
        "ask and tell": milliseconds(lambda: study.ask().tell(1)),
        "hpsctl backup": milliseconds(lambda: hpsctl(f"backup {time.monotonic()}.db")),
        "hpsctl delete {}": milliseconds(lambda: hpsctl(f"delete {study.name}"), patience=1e-9),
    }


def compare_with_optuna(trials: int) -> None:
    import optuna
    import pandas
    from optuna.storages.journal import JournalFileBackend, JournalStorage

    def load(storage: Callable[[], Any]) -> optuna.Study:
        return optuna.load_study(study_name="peer", storage=storage())

    logging.getLogger("optuna").setLevel(logging.ERROR)
    ours, _ = fill("peer", trials)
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
    parser.add_argument("--trials", type=int, default=100_000)
    parser.add_argument("--optuna", type=int, default=0)
    options = parser.parse_args()
    build = options.build.resolve()
    os.environ["PATH"] = f"{build}/client:{build}/daemon:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["HPS_DIR"] = f"{folder}/state"
        subprocess.check_call(["hpsd", "start"], stdout=subprocess.DEVNULL)
        try:
            small, large = measure(10), measure(options.trials)
            print(f"{'ms, by trials':32}{10:10}{options.trials:10}")
            for name in small:
                print(f"{name.replace('{}', 'S'):32}{small[name]:10.1f}{large[name]:10.1f}")
            if options.optuna:
                compare_with_optuna(options.optuna)
        finally:
            subprocess.check_call(["hpsd", "stop"], stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    main()
