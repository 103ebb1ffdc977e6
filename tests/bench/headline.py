"""Time to a good Fashion-MNIST model: hps with hpstrain, and Optuna with PyTorch or hpstrain.

    headline.py run FOLDER optuna-pytorch           ten minutes a seed
    headline.py run FOLDER hps                      until it has the error that PyTorch reached
    headline.py run FOLDER optuna-hpstrain          likewise
    headline.py report FOLDER --plot docs/headline.svg

A contender runs one trial at a time on one thread. Its time is the CPU time of all its processes,
start-up included; the wall time is recorded too. Needs Optuna, PyTorch and matplotlib.
"""

import argparse
import ctypes
import json
import math
import os
import select
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Generator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any

from headline_task import PARAMETERS, trainer_options, write_split
from load import BUILD, Client

Trial = dict[str, Any]
# Trials as they end, and None every so often in between.
Trials = Generator[Trial | None, None, None]

SECONDS = 600
POLL_SECONDS = 0.1
PR_SET_CHILD_SUBREAPER = 36
PEER = "optuna-pytorch"
LABELS = {"hps": "hps", "optuna-hpstrain": "Optuna + hpstrain", PEER: "Optuna + PyTorch"}


def cpu_seconds(pid: int) -> float:
    """Of all that descend from a process, living or dead."""
    ticks = sum(map(int, stat_of(pid)[13:15]))
    seconds = ticks / os.sysconf("SC_CLK_TCK")
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in map(int, children.read_text().split()):
            with suppress(OSError):
                own = sum(map(int, stat_of(child)[11:13])) / os.sysconf("SC_CLK_TCK")
                seconds += own + cpu_seconds(child)
    return seconds


def stat_of(pid: int) -> list[str]:
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def optuna_trials(folder: Path, seed: int, *options: str) -> Trials:
    script = Path(__file__).with_name("headline_optuna.py")
    command = [sys.executable, "-Wignore", str(script), f"--data={folder}", f"--seed={seed}"]
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, bufsize=0) as process:
        assert process.stdout
        try:
            while True:
                ready = select.select([process.stdout], [], [], POLL_SECONDS)[0]
                yield json.loads(process.stdout.readline()) if ready else None
        finally:
            process.kill()


def hps_trials(folder: Path, seed: int) -> Trials:
    hpsd, state = BUILD / "daemon/hpsd", str(folder / "state")
    subprocess.run([hpsd, "start", "--dir", state, "--cpus", "1"], check=True, capture_output=True)
    try:
        client = Client(state)
        spec = {"name": "s", "trainer": trainer_options(folder), "parameters": PARAMETERS}
        client.call("study.create", spec=spec | {"budget": {"seconds": SECONDS}, "seed": seed})
        last = -1
        while client.call("study.get", study="s")["state"] == "running":
            time.sleep(POLL_SECONDS)
            yield None
            for trial in client.call("trial.list", study="s", after=last, reports=True)["trials"]:
                if trial["state"] in ("queued", "running"):
                    break
                last = trial["trial"]
                curve = [report["value"] for report in trial["reports"]]
                yield {"state": trial["state"], "params": trial["params"], "curve": curve}
    finally:
        subprocess.run([hpsd, "stop", "--dir", state, "--kill-trials"], capture_output=True)


def contender_trials(name: str, folder: Path, seed: int) -> Trials:
    if name == "hps":
        return hps_trials(folder, seed)
    options = [] if name == PEER else [f"--hpstrain={BUILD / 'trainer/hpstrain'}"]
    return optuna_trials(folder, seed, *options)


def error_of(trial: Trial) -> float:
    return min(trial["curve"]) if trial["state"] == "complete" else math.inf


def run(results: Path, name: str, seed: int, seconds: float, target: float) -> None:
    with (
        tempfile.TemporaryDirectory() as temporary,
        open(results / f"{name}-{seed}.jsonl", "w") as file,
    ):
        write_split(Path(temporary))
        os.environ["XDG_CACHE_HOME"] = temporary
        cpu_before, started = cpu_seconds(os.getpid()), time.monotonic()
        with closing(contender_trials(name, Path(temporary), seed)) as trials:
            for trial in trials:
                cpu = cpu_seconds(os.getpid()) - cpu_before
                if cpu > seconds:
                    return
                if trial:
                    times = {"cpu": cpu, "wall": time.monotonic() - started}
                    print(json.dumps(times | trial), file=file, flush=True)
                    if error_of(trial) <= target:
                        return


def read_runs(results: Path, name: str) -> list[list[Trial]]:
    paths = sorted(results.glob(f"{name}-*.jsonl"))
    return [[json.loads(line) for line in path.read_text().splitlines()] for path in paths]


def best_by(seconds: float, trials: list[Trial]) -> float:
    return min((error_of(trial) for trial in trials if trial["cpu"] <= seconds), default=math.inf)


def peer_error(results: Path) -> float:
    runs = read_runs(results, PEER)
    if not runs:
        raise SystemExit(f"run {PEER} first: it sets the error to reach")
    return statistics.median(map(partial(best_by, SECONDS), runs))


def seconds_to(target: float, trials: list[Trial]) -> float:
    return next((trial["cpu"] for trial in trials if error_of(trial) <= target), math.inf)


def time_text(target: float, trials: list[Trial]) -> str:
    seconds = seconds_to(target, trials)
    return f"{seconds:.0f}" if math.isfinite(seconds) else f"over {trials[-1]['cpu']:.0f}"


def plot(results: Path, target: float, path: Path) -> None:
    from matplotlib import pyplot

    pyplot.rcParams["svg.fonttype"] = "none"
    figure, axes = pyplot.subplots(figsize=(7, 3.6), layout="constrained")
    for (name, label), colour in zip(
        LABELS.items(), ("#0b62c4", "#2a9d6f", "#d9661f"), strict=True
    ):
        for index, trials in enumerate(read_runs(results, name)):
            times = [trial["cpu"] for trial in trials] + [SECONDS] * (name == PEER)
            errors = [100 * min(best_by(seconds, trials), 1) for seconds in times]
            axes.step(times, errors, where="post", color=colour, label=None if index else label)
            axes.plot(times[-1], errors[-1], "o", color=colour, markersize=4)
    axes.axhline(100 * target, color="grey", linestyle="--", linewidth=1)
    axes.set(xscale="log", xlim=(2, 1.1 * SECONDS), ylim=(100 * target - 1.2, 100 * target + 3))
    axes.set_xticks(ticks := [3, 10, 30, 60, 200, SECONDS], map(str, ticks))
    axes.set(xlabel="seconds on one core", ylabel="best validation error (%)")
    axes.set_title("Tuning a net for Fashion-MNIST, a line for each seed")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", frameon=False, ncols=len(LABELS))
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def report(results: Path, path: Path | None) -> None:
    target = peer_error(results)
    errors = [best_by(SECONDS, trials) for trials in read_runs(results, PEER)]
    print(f"{LABELS[PEER]} after {SECONDS} s: {errors}")
    for level, error in (("median", target), ("worst", max(errors))):
        print(f"Seconds to reach the {level} of those, {error}:")
        for name, label in LABELS.items():
            if runs := read_runs(results, name):
                median = statistics.median(seconds_to(error, trials) for trials in runs)
                each = ", ".join(time_text(error, trials) for trials in runs)
                print(f"  {label:20} median {median:4.0f}   ({each})")
    if path:
        plot(results, target, path)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    runner, reporter = commands.add_parser("run"), commands.add_parser("report")
    for command in (runner, reporter):
        command.add_argument("results", type=Path)
    runner.add_argument("contender", choices=LABELS)
    runner.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    runner.add_argument("--seconds", type=float, default=SECONDS, help="give up after this long")
    reporter.add_argument("--plot", type=Path)
    args = parser.parse_args()
    if args.command == "report":
        report(args.results, args.plot)
        return
    # The daemon and its supervisors detach themselves; this keeps them among our descendants.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    os.environ.update({f"{name}_NUM_THREADS": "1" for name in ("OMP", "MKL", "OPENBLAS")})
    args.results.mkdir(parents=True, exist_ok=True)
    target = -math.inf if args.contender == PEER else peer_error(args.results)
    for seed in args.seeds:
        run(args.results, args.contender, seed, args.seconds, target)


if __name__ == "__main__":
    main()
