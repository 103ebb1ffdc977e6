#!/usr/bin/env python3
"""The addition problem with Hessian-free, after Martens and Sutskever (2011).

A plain recurrent net reads a long sequence, and then gives the mean of the two marked values. An
answer is wrong if it is off by more than 0.04; the problem is solved if under 1% of 10,000 fresh
sequences are. The sequences are drawn here, so hpstrain reads them as a user's own arrays.
"""

import random
import struct
import subprocess
import tempfile
from array import array
from pathlib import Path

from runs import parser, train

TOLERANCE, TRAINING_ROWS, TEST_ROWS = 0.04, 22_000, 10_000


def write_npy(path: Path, values: "array[float]", shape: tuple[int, ...]) -> None:
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}, }}".ljust(117) + "\n"
    start = b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode()
    path.write_bytes(start + struct.pack(f"<{len(values)}f", *values))


def draw(folder: Path, part: str, rows: int, length: int) -> "array[float]":
    """One mark falls in the first tenth of a sequence, and one in the rest of its first half."""
    chance, steps, targets = random.Random(part), array("f"), array("f")
    for _ in range(rows):
        values = [chance.random() for _ in range(length)]
        marked = chance.randrange(length // 10), chance.randrange(length // 10, length // 2)
        for step, value in enumerate(values):
            steps.extend((value, step in marked))
        targets.append((values[marked[0]] + values[marked[1]]) / 2)
    write_npy(folder / f"X_{part}.npy", steps, (rows, length, 2))
    write_npy(folder / f"y_{part}.npy", targets, (rows,))
    return targets


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--length", type=int, default=50, help="steps in a sequence")
    options.add_argument("--units", type=int, default=100, help="recurrent units")
    options.add_argument("--epochs", type=int, default=4, help="of 20 updates each")
    options.add_argument("--structural-damping", type=float, default=0.03, help="0 for none")
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, model = Path(name), Path(name) / "model.hpm"
        draw(folder, "train", TRAINING_ROWS, arguments.length)
        targets = draw(folder, "test", TEST_ROWS, arguments.length)
        run = train(
            arguments,
            data=folder / "X_train.npy",
            validation=2000,
            net="rnn",
            units=arguments.units,
            optimizer="hf",
            schedule="constant",
            structural_damping=arguments.structural_damping,
            epochs=arguments.epochs,
            save=model,
        )
        answers = subprocess.check_output(
            [arguments.hpstrain, "predict", "--model", model, "--data", folder / "X_test.npy"]
        ).split()
    wrong = sum(abs(float(a) - t) > TOLERANCE for a, t in zip(answers, targets, strict=True))
    print(f"length {arguments.length}: {wrong} of {TEST_ROWS} answers are wrong", end=" ")
    print(f"({wrong / TEST_ROWS:.2%}), after {run.seconds:.0f} seconds")


if __name__ == "__main__":
    main()
