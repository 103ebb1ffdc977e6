"""Tables of learning curves: read from files, recorded with hpstrain, or bent so as to mislead.

A table is NAME.json, whose "parameters" all list their values, and NAME.csv.gz, with a row for each
point of that space and a `loss@STEP` column for each step. Run this file to record some.
"""

import argparse
import bisect
import csv
import gzip
import json
import math
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from headline_task import images_file, write_split

Params = dict[str, Any]
Key = tuple[Any, ...]
EPOCHS = 20


def is_active(parameter: Params, chosen: Params) -> bool:
    return all(chosen.get(parent) in values for parent, values in parameter.get("when", {}).items())


@dataclass(frozen=True)
class Table:
    name: str
    parameters: dict[str, Params]
    steps: list[int]
    curves: dict[Key, list[float]]

    def curve(self, params: Params) -> list[float]:
        return self.curves[tuple(params.get(name) for name in self.parameters)]

    @cached_property
    def ranked(self) -> list[float]:
        return sorted(curve[-1] for curve in self.curves.values())

    def rank(self, loss: float) -> int:
        return bisect.bisect_left(self.ranked, loss)

    def score(self, loss: float) -> float:
        """0 for the best final loss of the table and 1 for the worst, by the log of its rank."""
        return math.log1p(self.rank(loss)) / math.log1p(len(self.ranked))


def read_table(description: Path) -> Table:
    parameters = json.loads(description.read_text())["parameters"]
    with gzip.open(description.with_suffix(".csv.gz"), "rt") as file:
        rows = list(csv.DictReader(file))
    columns = [name for name in rows[0] if name.startswith("loss@")]

    def value(cell: str, parameter: Params) -> Any:
        return None if not cell else float(cell) if parameter["type"] == "ordinal" else cell

    curves = {
        tuple(value(row[name], parameter) for name, parameter in parameters.items()): [
            float(row[column]) for column in columns
        ]
        for row in rows
    }
    steps = [int(column.removeprefix("loss@")) for column in columns]
    return Table(description.stem, parameters, steps, curves)


def bend(table: Table, name: str, loss_at: Callable[[Key, float], float]) -> Table:
    """The same final losses, reached along other curves. `loss_at` takes a share of the length."""
    steps = list(range(1, EPOCHS + 1))
    curves = {
        key: [loss_at(key, step / EPOCHS) for step in steps[:-1]] + curve[-1:]
        for key, curve in table.curves.items()
    }
    return replace(table, name=f"{table.name}, {name}", steps=steps, curves=curves)


def misleading(table: Table) -> list[Table]:
    """Three ways for the best trials to look bad early on."""
    final = {key: curve[-1] for key, curve in table.curves.items()}
    count = len(table.ranked)
    start = 2 * table.ranked[count * 3 // 4]
    best_key = min(final, key=lambda key: final[key])
    types = [parameter["type"] for parameter in table.parameters.values()]
    kind = types.index("categorical") if "categorical" in types else 0

    def reversed_ranks(key: Key, share: float) -> float:
        opposite = table.ranked[count - 1 - table.rank(final[key])]
        return share * min(final[key], start) + (1 - share) * (start + min(opposite, start))

    def better_is_slower(key: Key, share: float) -> float:
        rate = 5 + 20 * table.rank(final[key]) / count
        return min(final[key], start) + start * (math.exp(-rate * share) - math.exp(-rate))

    def best_kind_waits(key: Key, share: float) -> float:
        wait = 0.4 if key[kind] == best_key[kind] else 0
        remaining = (1 - max(share - wait, 0) / (1 - wait)) ** 4
        return remaining * start + (1 - remaining) * min(final[key], start)

    return [
        bend(table, "reversed", reversed_ranks),
        bend(table, "better is slower", better_is_slower),
        bend(table, "late start", best_kind_waits),
    ]


def choice(*values: float | str, **when: list[str]) -> Params:
    kind = "categorical" if isinstance(values[0], str) else "ordinal"
    return {"type": kind, "values": list(values)} | ({"when": when} if when else {})


SPACES = {
    "sgd": {
        "learning_rate": choice(0.001, 0.003, 0.01, 0.03, 0.1, 0.3),
        "units": choice(16, 32, 64),
        "layers": choice(1, 2),
        "dropout": choice(0, 0.2, 0.4),
        "batch_size": choice(64, 256),
        "activation": choice("relu", "tanh", "sigmoid"),
    },
    "large": {
        "learning_rate": choice(0.0005, 0.001, 0.003, 0.007, 0.02, 0.05, 0.1, 0.3),
        "units": choice(8, 16, 32, 64),
        "layers": choice(1, 2, 3),
        "dropout": choice(0, 0.1, 0.3),
        "batch_size": choice(32, 64, 128, 256),
        "l2": choice(1e-6, 1e-4, 1e-3, 1e-2),
        "activation": choice("relu", "tanh", "sigmoid"),
    },
    "optimizers": {
        "optimizer": choice("sgd", "adam", "hf"),
        "learning_rate": choice(0.0003, 0.002, 0.01, 0.05, 0.2, optimizer=["sgd", "adam"]),
        "schedule": choice("constant", "cosine", "step", optimizer=["sgd", "adam"]),
        "damping": choice(0.1, 1, 10, 100, 1000, optimizer=["hf"]),
        "cg_steps": choice(3, 10, optimizer=["hf"]),
        "units": choice(8, 16, 32),
        "l2": choice(1e-6, 1e-4, 3e-3),
        "activation": choice("relu", "tanh"),
    },
}


def grid(parameters: dict[str, Params], chosen: Params) -> Iterator[Params]:
    for name, parameter in parameters.items():
        if name not in chosen and is_active(parameter, chosen):
            for value in parameter["values"]:
                yield from grid(parameters, chosen | {name: value})
            return
    yield chosen


def train(command: list[str], params: Params) -> list[float]:
    """A run that diverges is infinite from there on."""
    options = [f"--{name.replace('_', '-')}={value}" for name, value in params.items()]
    run = subprocess.run([*command, f"--epochs={EPOCHS}", *options], capture_output=True)
    if run.returncode == 2:
        raise SystemExit(run.stderr.decode())
    errors = [json.loads(line)["val_error"] for line in run.stdout.splitlines()]
    errors = [error for error in errors if error is not None]
    return errors + [math.inf] * (EPOCHS - len(errors))


def record(description: Path, parameters: dict[str, Params], command: list[str]) -> None:
    with gzip.open(description.with_suffix(".csv.gz"), "wt") as file:
        writer = csv.writer(file)
        writer.writerow([*parameters, *(f"loss@{epoch + 1}" for epoch in range(EPOCHS))])
        for seed, params in enumerate(grid(parameters, {})):
            curve = train(command, params | {"seed": seed})
            writer.writerow([*(params.get(name) for name in parameters), *curve])
    description.write_text(json.dumps({"parameters": parameters}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, help="the NAME.json to write")
    parser.add_argument("space", choices=SPACES)
    parser.add_argument("--hpstrain", default="build/trainer/hpstrain")
    parser.epilog = "Other options go to hpstrain. Without any, it learns 3,000 Fashion-MNIST rows."
    args, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as temporary:
        if not options:
            folder = Path(temporary)
            write_split(folder, training=3000, validation=3000)
            options = [f"--data={folder / 'train'}", f"--validation={images_file(folder, 'val')}"]
        record(args.table, SPACES[args.space], [args.hpstrain, *options])


if __name__ == "__main__":
    main()
