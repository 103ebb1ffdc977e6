#!/usr/bin/env python3
"""A deep sigmoid autoencoder on curves, after Martens (2010): Hessian-free from a random start,
against SGD with and without layer-wise pre-training, each in the same processor time.

SGD gets the momentum recipe of Sutskever et al. (2013), and the rate and momentum that do best in
shorter runs, whose time is not charged to it. An error is the squared error summed over an image.
"""

import argparse
import math
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from runs import parser, train

Options = dict[str, Any]

PIXELS = 784
NET: Options = {"data": "curves:20000", "validation": 0, "activation": "sigmoid", "init": "sparse"}
HF: Options = {
    "optimizer": "hf",
    "gradient_batch": 2000,
    "curvature_batch": 1000,
    "cg_steps": 30,
    "damping": 1,
}
SGD: Options = {"batch_size": 200, "nesterov": True, "momentum_warmup": 50}
RATES_AND_MOMENTA = [(0.02, 0.9), (0.002, 0.99), (0.006, 0.99), (0.02, 0.99), (0.002, 0.999)]
PLAIN_RATES = [0.02, 0.06, 0.2, 0.6]
TUNING_SHARE = 0.1


def errors(arguments: argparse.Namespace, options: Options) -> tuple[float, float, float]:
    """The training and test error of a run, scored apart from it, and its seconds."""
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.hpm"
        run = train(arguments, save=model, **options)
        if not run.reports:
            return math.inf, math.inf, run.seconds
        (scores,) = train(arguments, resume=model, train_error=True, test=True).reports
    return scores["train_error"] * PIXELS, scores["test_error"] * PIXELS, run.seconds


def lengthened(options: Options, factor: float) -> Options:
    counts = [name for name in ("epochs", "pretrain") if name in options]
    return options | {name: max(1, round(options[name] * factor)) for name in counts}


def compete(
    arguments: argparse.Namespace, name: str, probe: Options, choices: list[Options]
) -> str:
    """A short run tells how many epochs fit in the time."""
    factor = arguments.seconds / train(arguments, **probe).seconds
    short, full = lengthened(probe, factor * TUNING_SHARE), lengthened(probe, factor)
    chosen = min(choices, key=lambda choice: errors(arguments, short | choice), default={})
    training, test, seconds = errors(arguments, full | chosen)
    return f"{name:34}{training:9.2f}{test:7.2f}{seconds:9.0f}{full['epochs']:8}  {chosen or ''}"


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--seconds", type=float, default=60, help="for each method")
    options.add_argument("--hidden", default="128,64,32,16,6", help="the encoder")
    arguments = options.parse_args()
    net = NET | {"hidden": arguments.hidden}
    plain = [{"learning_rate": rate, "momentum": 0} for rate in PLAIN_RATES]
    nesterov = [{"learning_rate": rate, "momentum": mu} for rate, mu in RATES_AND_MOMENTA]
    methods: list[tuple[str, Options, list[Options]]] = [
        ("Hessian-free", net | HF | {"epochs": 4}, []),
        ("SGD", net | SGD | {"epochs": 20}, plain),
        ("SGD with momentum", net | SGD | {"epochs": 20}, nesterov),
        ("pre-training, SGD with momentum", net | SGD | {"epochs": 20, "pretrain": 1}, nesterov),
    ]
    train(arguments, **net, epochs=1)  # so that no timed run has to draw the curves
    print(f"{'method':34}{'training':>9}{'test':>7}{'seconds':>9}{'epochs':>8}  chosen")
    with ThreadPoolExecutor() as pool:
        for line in pool.map(lambda method: compete(arguments, *method), methods):
            print(line, flush=True)


if __name__ == "__main__":
    main()
