#!/usr/bin/env python3
"""Dropout on MNIST, after Hinton, Srivastava, Krizhevsky, Sutskever and Salakhutdinov (2012).

A 784-800-800-10 net learns from all 60,000 training images, and its last epoch is scored on the
10,000 test images. The settings were chosen on rows held out from the training images.
"""

import os
from concurrent.futures import ThreadPoolExecutor

from runs import Run, parser, train

SETTINGS = {
    "hidden": "800,800",
    "init_scale": 0.1,
    "batch_size": 100,
    "learning_rate": 0.05,
    "l2": 5e-5,
    "max_norm": 2,
}
# Noisy pixels take longer to fit.
VARIANTS: list[tuple[str, str, dict[str, float]]] = [
    ("none", "160", {"epochs": 150}),
    ("50% of the hidden units", "about 130", {"dropout": 0.5, "epochs": 150}),
    ("and 20% of the pixels", "about 110", {"dropout": 0.5, "input_dropout": 0.2, "epochs": 800}),
]


def main() -> None:
    options = parser(__doc__)
    options.add_argument("mnist", help="a folder with MNIST's four IDX files")
    options.add_argument("--jobs", type=int, default=os.cpu_count(), help="runs at once")
    arguments = options.parse_args()

    def run(variant: dict[str, float]) -> Run:
        data = {"data": arguments.mnist, "validation": 0, "test": True}
        return train(arguments, **data, **SETTINGS, **variant)

    print(f"{'dropout':26}{'test errors':>12}{'the paper':>12}{'seconds':>10}")
    with ThreadPoolExecutor(arguments.jobs) as pool:
        runs = pool.map(run, [variant for _, _, variant in VARIANTS])
        for (name, paper, _), result in zip(VARIANTS, runs, strict=True):
            errors = round(result.reports[-1]["test_error"] * 10_000)
            print(f"{name:26}{errors:12}{paper:>12}{result.seconds:10.0f}", flush=True)


if __name__ == "__main__":
    main()
