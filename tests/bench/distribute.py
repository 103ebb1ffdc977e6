"""Two ranks against one process on a wide net, and the time to a fixed error beside PyTorch's
DistributedDataParallel. Run it with a Python that has PyTorch, on two idle cores."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

from headline_task import images_file, write_split

HERE = Path(__file__).resolve().parent
TWO_RANKS = ["mpirun", "-n", "2"]
MOST_EPOCHS = 20

Line = dict[str, float]


def lines_until(command: list[str], enough: Callable[[Line], bool]) -> list[Line]:
    lines: list[Line] = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        for text in process.stdout:
            lines.append(json.loads(text))
            if enough(lines[-1]):
                process.terminate()
                return lines
    sys.exit(f"this ended early; run it to see why: {' '.join(command)}")


def epoch_seconds(command: list[str]) -> float:
    """With validation. The first epoch, which has the start in it, is left out."""
    lines = lines_until(command, lambda line: line["step"] == 4)
    return statistics.median(b["seconds"] - a["seconds"] for a, b in pairwise(lines))


def speedups(train: list[str]) -> None:
    print("seconds an epoch      one process  two ranks  speed-up")
    for strategy, optimizer in (("model", "sgd"), ("sandblaster", "lbfgs")):
        command = [*train, f"--optimizer={optimizer}"]
        one = epoch_seconds(command)
        two = epoch_seconds([*TWO_RANKS, *command, f"--distribute={strategy}"])
        print(f"{strategy:22}{one:11.2f}{two:11.2f}{one / two:10.2f}", flush=True)


def race(train: list[str], peer: list[str], target: float) -> None:
    adagrad = [*train, "--optimizer=adagrad"]
    downpour = [*TWO_RANKS, *adagrad, "--distribute=downpour"]
    contenders = {
        "one process, adagrad": adagrad,
        "model, adagrad": [*TWO_RANKS, *adagrad, "--distribute=model"],
        "downpour": downpour,
        "downpour, every 4": [*downpour, "--push-every=4", "--fetch-every=4", "--servers=2"],
        "PyTorch DDP, adagrad": [*peer, "adagrad"],
        "PyTorch DDP, sgd": [*peer, "sgd"],
    }
    print(f"\nto val_error {target:<9}     epochs    seconds  val_error")
    for name, command in contenders.items():
        last = lines_until(
            command, lambda line: line["val_error"] <= target or line["step"] == MOST_EPOCHS
        )[-1]
        print(f"{name:22}{last['step']:11}{last['seconds']:11.1f}{last['val_error']:11.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hpstrain", default=str(HERE.parents[1] / "build/trainer/hpstrain"))
    parser.add_argument("--units", type=int, default=1200, help="in each of two hidden layers")
    parser.add_argument("--target", type=float, default=0.13)
    parser.add_argument("--only", choices=["speedups", "race"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_split(folder)
        train = [options.hpstrain, f"--units={options.units}", "--layers=2", "--schedule=constant"]
        train += [f"--data={folder}/train", f"--validation={images_file(folder, 'val')}"]
        subprocess.run([*train, "--layers=0", "--epochs=1"], capture_output=True, check=True)
        train += [f"--epochs={MOST_EPOCHS}"]
        peer = [sys.executable, "-m", "torch.distributed.run", "--master-addr=127.0.0.1"]
        peer += ["--nproc-per-node=2", str(HERE / "distribute_torch.py"), name, str(options.units)]
        if options.only != "race":
            speedups(train)
        if options.only != "speedups":
            race(train, peer, options.target)


if __name__ == "__main__":
    main()
