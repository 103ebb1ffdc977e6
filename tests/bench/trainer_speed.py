#!/usr/bin/env python3
"""hpstrain beside PyTorch: the same nets, batches and threads, on part of Fashion-MNIST.

An epoch includes its validation. The sides take turns, and each one's figure is its quickest epoch.
Needs PyTorch, Debian's dataset-fashion-mnist, and an otherwise idle machine.
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import torch
import trainer_torch as peer

FASHION = Path("/usr/share/datasets/fashion-mnist")
PIXELS, SIDE, ROWS, HELD_OUT, EPOCHS, TURNS = 784, 28, 10_000, 2_000, 2, 4
NETS = [
    ([64], 16),
    ([100, 75], 37),
    ([256, 128], 128),
    ([333, 333, 333], 64),
    ([512, 512], 32),
    ([800, 800], 128),
    ([1001], 250),
    ([1200, 1200], 16),
    ([1200, 1200], 512),
]
SGEMM = """
import ctypes as c, time
blas, n = c.CDLL("libopenblas.so.0"), 1200
a, b, out = ((c.c_float * (n * n))(*[0.5] * (n * n)) for _ in range(3))
def once():
    started = time.perf_counter()
    blas.cblas_sgemm(101, 111, 111, n, n, n, c.c_float(1), a, n, b, n, c.c_float(0), out, n)
    return 2 * n**3 / (time.perf_counter() - started)
print(max(once() for _ in range(10)))
"""


def read(name: str, header: int, count: int) -> "np.typing.NDArray[np.uint8]":
    with gzip.open(FASHION / name) as file:
        return np.frombuffer(file.read(header + count)[header:], np.uint8).copy()


def label(hidden: list[int], batch: int) -> str:
    return f"{'-'.join(map(str, hidden)):>12}, batch {batch:<6}"


def quickest(*timers: Callable[[], float]) -> list[float]:
    """On a shared host, speed changes by a third from one second to the next."""
    turns = [[timer() for timer in timers] for _ in range(TURNS)]
    return [min(times) for times in zip(*turns, strict=True)]


class Bench:
    def __init__(self, hpstrain: list[str], folder: Path) -> None:
        self.hpstrain, self.folder = hpstrain, folder
        total = ROWS + HELD_OUT
        pixels = read("train-images-idx3-ubyte.gz", 16, total * PIXELS).reshape(total, PIXELS)
        labels = read("train-labels-idx1-ubyte.gz", 8, total)
        np.save(folder / "pixels.npy", pixels)
        np.save(folder / "no-zeros.npy", np.maximum(pixels, 1))
        np.save(folder / "lines.npy", pixels.reshape(total, SIDE, SIDE))
        np.save(folder / "labels.npy", labels)
        self.inputs, self.labels = torch.from_numpy(pixels) / 255, torch.from_numpy(labels).long()

    def ours(self, hidden: list[int], data: str = "pixels", **options: object) -> float:
        options |= {
            "data": self.folder / f"{data}.npy",
            "target": self.folder / "labels.npy",
            "validation": HELD_OUT,
            "hidden": ",".join(map(str, hidden)),
            "epochs": EPOCHS,
        }
        lines = subprocess.run(
            self.hpstrain + [f"--{name}={value}" for name, value in options.items()],
            env=os.environ | {"XDG_CACHE_HOME": str(self.folder)},
            capture_output=True,
            check=True,
        ).stdout.splitlines()
        times = [0.0] + [float(json.loads(line)["seconds"]) for line in lines]
        return min(end - start for start, end in pairwise(times))

    def theirs(self, net: torch.nn.Module, batch: int, method: str, rate: float) -> float:
        inputs = (
            self.inputs.view(-1, SIDE, SIDE) if isinstance(net, peer.Recurrent) else self.inputs
        )
        optimizer, data = peer.optimizer_for(method, net, rate), (inputs, self.labels)
        return min(peer.epoch_seconds(net, optimizer, data, HELD_OUT, batch) for _ in range(EPOCHS))

    def compare(
        self, hidden: list[int], batch: int, activation: str, dropout: float, method: str = "sgd"
    ) -> float:
        rate = min(0.05, batch / 2500) if method == "sgd" else 0.001
        threads = torch.get_num_threads()
        ours = partial(
            self.ours,
            hidden,
            activation=activation,
            dropout=dropout,
            optimizer=method,
            batch_size=batch,
            learning_rate=rate,
            threads=threads,
        )

        def theirs() -> float:
            net = peer.network([PIXELS, *hidden, peer.CLASSES], activation, dropout)
            return self.theirs(net, batch, method, rate)

        name = f"{method:8}{activation:8}dropout {dropout:<4}{label(hidden, batch)}{threads} thread"
        return show(name, *quickest(ours, theirs))


def show(name: str, ours: float, theirs: float) -> float:
    print(f"{name:68}{ours * 1e3:8.1f} ms{theirs * 1e3:9.1f} ms{theirs / ours:6.1f}x", flush=True)
    return theirs / ours


def summarize(title: str, ratios: list[float]) -> None:
    print(f"{title}: geometric mean {geometric_mean(ratios):.1f}x, least {min(ratios):.1f}x\n")


def epochs(bench: Bench) -> None:
    for activation, dropout in [("relu", 0.5), ("relu", 0), ("tanh", 0)]:
        ratios = [bench.compare(hidden, batch, activation, dropout) for hidden, batch in NETS]
        summarize(f"{activation}, dropout {dropout}", ratios)


def sgemm_rate(core: str) -> float:
    """An OpenBLAS that does not know the processor has to be told which kernels to use."""
    settings = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OPENBLAS_CORETYPE": core}
    return float(subprocess.check_output([sys.executable, "-c", SGEMM], env=settings))


def dense(bench: Bench) -> None:
    wide = torch.backends.cpu.get_cpu_capability() == "AVX512"
    peak = max(sgemm_rate(core) for core in ["Haswell", "SkylakeX"][: 1 + wide])
    print(f"OpenBLAS sgemm: {peak / 1e9:.0f} GFLOP/s")
    for activation in ["tanh", "sigmoid"]:
        for hidden, batch in [([800, 800], 128), ([1200, 1200], 512)]:
            layers = [a * b for a, b in pairwise([PIXELS, *hidden, peer.CLASSES])]
            work = 2 * (ROWS * (3 * sum(layers) - layers[0]) + HELD_OUT * sum(layers))
            ours = partial(bench.ours, hidden, activation=activation, batch_size=batch)
            shares = [
                work / seconds / peak for seconds in quickest(ours, partial(ours, "no-zeros"))
            ]
            print(f"{activation:8}{label(hidden, batch)}{shares[0]:.0%} of that;", end=" ")
            print(f"{shares[1]:.0%} if no pixel is zero")
    print()


def cg(bench: Bench) -> None:
    """Our step is what four more of them add to an update."""
    for activation in ["relu", "sigmoid"]:
        ratios = []
        for hidden, batch in [([100, 75], 250), ([256, 128], 1000), ([800, 800], 500)]:
            options = {"optimizer": "hf", "gradient_batch": batch, "curvature_batch": batch}
            ours = partial(bench.ours, hidden, "pixels", activation=activation, **options)
            sizes = [PIXELS, *hidden, peer.CLASSES]
            one, five, theirs = quickest(
                partial(ours, cg_steps=1),
                partial(ours, cg_steps=5),
                partial(peer.cg_step_seconds, sizes, activation, bench.inputs[:batch], 10),
            )
            name = f"CG step {activation:8}{label(hidden, batch)}"
            ratios.append(show(name, (five - one) / 4 / (ROWS / batch), theirs))
        summarize(f"CG step, {activation}", ratios)


def optimizers(bench: Bench) -> None:
    for method, batch in [("adagrad", 128), ("adam", 128), ("lbfgs", ROWS)]:
        bench.compare([256, 256], batch, "relu", 0, method)
    for units, batch in [(64, 32), (100, 128), (256, 128)]:
        options = {"net": "rnn", "batch_size": batch, "learning_rate": 0.01, "clip": 0}
        ours, theirs = quickest(
            partial(bench.ours, [units], "lines", **options),
            partial(bench.theirs, peer.Recurrent(SIDE, units), batch, "sgd", 0.01),
        )
        show(f"sgd     recurrent, {SIDE} steps{label([units], batch)}", ours, theirs)
    print()


def threads(bench: Bench) -> None:
    for activation, dropout in [("relu", 0.5), ("relu", 0), ("tanh", 0)]:
        ours = partial(bench.ours, [800, 800], activation=activation, dropout=dropout)
        one, two = quickest(partial(ours, threads=1), partial(ours, threads=2))
        print(f"{activation}, dropout {dropout}, 800-800: two threads are {one / two:.2f}x one")
    torch.set_num_threads(2)
    summarize("two threads each", [bench.compare(*NETS[i], "relu", 0.5) for i in (0, 2, 5, 8)])
    torch.set_num_threads(1)


def start(bench: Bench) -> None:
    """Whole runs on all of Fashion-MNIST, at a rate that makes them diverge in two steps."""
    for hidden in ["256,256", "1024,1024,1024"]:
        command = [*bench.hpstrain, "--data=fashion-mnist", f"--hidden={hidden}"]
        times = []
        for _ in range(5):
            started = time.perf_counter()
            subprocess.run([*command, "--learning-rate=1e9"], capture_output=True)
            times.append(time.perf_counter() - started)
        print(f"start, two steps and exit, {hidden}: {min(times) * 1e3:.1f} ms")


def main() -> None:
    parts = {part.__name__: part for part in (epochs, dense, cg, optimizers, threads, start)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hpstrain", default="build/trainer/hpstrain")
    parser.add_argument("--kernels", help="an instruction set for hpstrain, in place of the best")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    hpstrain = [arguments.hpstrain, *([f"--kernels={arguments.kernels}"] * bool(arguments.kernels))]
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(hpstrain, Path(folder))
        print(f"{'':68}{'hpstrain':>11}{'PyTorch':>12}")
        for name in arguments.only:
            parts[name](bench)


if __name__ == "__main__":
    main()
