#!/usr/bin/env python3
"""A deep sigmoid autoencoder on curves, after Martens (2010): Hessian-free from a random start,
against SGD with and without layer-wise pre-training, each in the same processor time.

SGD gets the momentum recipe of Sutskever et al. (2013). Each method runs with the best of five
settings in shorter runs, whose time is not charged to it. An error is the squared error summed
over an image.
"""

import argparse
import math
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runs import parser, train

Options = dict[str, Any]

PIXELS = 784
NET: Options = {"data": "curves:20000", "validation": 0, "activation": "sigmoid", "init": "sparse"}
HF: Options = {"optimizer": "hf", "damping": 45, "schedule": "constant"}
HF_CHOICES: list[Options] = [
    {
        "gradient_batch": 2 * rows,
        "curvature_batch": rows,
        "cg_steps": steps,
        "structural_damping": structural,
    }
    for rows, steps, structural in [
        (1000, 20, 1),
        (1000, 30, 0),
        (1000, 30, 1),
        (1000, 60, 1),
        (2000, 30, 1),
    ]
]
SGD: Options = {"batch_size": 200, "nesterov": True, "momentum_warmup": 50}
PLAIN_CHOICES: list[Options] = [
    {"learning_rate": rate, "momentum": 0} for rate in [0.05, 0.1, 0.2, 0.4, 0.8]
]
MOMENTUM_CHOICES: list[Options] = [
    {"learning_rate": rate, "momentum": momentum}
    for rate, momentum in [(0.06, 0.9), (0.006, 0.99), (0.02, 0.99), (0.04, 0.99), (0.004, 0.999)]
]
TUNING_SHARE = 0.2


@dataclass
class Result:
    options: Options
    training_error: float
    test_error: float
    seconds: float

    def options_lasting(self, seconds: float) -> Options:
        """The same options, with as many epochs as fit in the time."""
        factor = seconds / self.seconds
        counts = self.options.keys() & {"epochs", "pretrain"}
        return self.options | {name: max(1, round(self.options[name] * factor)) for name in counts}


def attempt(arguments: argparse.Namespace, options: Options) -> Result:
    """The errors are taken apart from the run, so that they cost it no time."""
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.hpm"
        run = train(arguments, save=model, **options)
        if not run.reports:
            return Result(options, math.inf, math.inf, run.seconds)
        (scores,) = train(arguments, resume=model, train_error=True, test=True).reports
    return Result(
        options, scores["train_error"] * PIXELS, scores["test_error"] * PIXELS, run.seconds
    )


def compete(
    arguments: argparse.Namespace, name: str, brief: Options, choices: list[Options]
) -> str:
    """A brief run of each choice tells what its epochs cost."""
    probes = [attempt(arguments, brief | choice) for choice in choices]
    trials = [
        attempt(arguments, probe.options_lasting(TUNING_SHARE * arguments.seconds))
        for probe in probes
        if math.isfinite(probe.training_error)
    ]
    best = min(trials, key=lambda trial: trial.training_error)
    final = attempt(arguments, best.options_lasting(arguments.seconds))
    chosen = {name: final.options[name] for name in choices[0]}
    return (
        f"{name:34}{final.training_error:9.2f}{final.test_error:7.2f}{final.seconds:9.0f}"
        f"{final.options['epochs']:8}  {chosen}"
    )


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--seconds", type=float, default=60, help="for each method")
    options.add_argument("--hidden", default="128,64,32,16,6", help="the encoder")
    options.add_argument("--jobs", type=int, default=os.cpu_count(), help="runs at once")
    arguments = options.parse_args()
    net = NET | {"hidden": arguments.hidden}
    sgd = net | SGD | {"epochs": 10}
    methods = [
        ("Hessian-free", net | HF | {"epochs": 1}, HF_CHOICES),
        ("SGD", sgd, PLAIN_CHOICES),
        ("SGD with momentum", sgd, MOMENTUM_CHOICES),
        ("pre-training, SGD with momentum", sgd | {"pretrain": 1}, MOMENTUM_CHOICES),
    ]
    train(arguments, **net, epochs=1)  # so that no timed run has to draw the curves
    print(f"{'method':34}{'training':>9}{'test':>7}{'seconds':>9}{'epochs':>8}  chosen")
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for line in pool.map(lambda method: compete(arguments, *method), methods):
            print(line, flush=True)


if __name__ == "__main__":
    main()
