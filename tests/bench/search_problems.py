"""Search problems with known optima: recorded tables, and functions that each pose one difficulty.

A problem has `parameters` in the form of space.json, `loss(params)`, and `score(loss)`, which is
0 at the optimum and about 1 for a poor result, so that problems can be averaged.
"""

import bisect
import csv
import gzip
import json
import math
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol

Params = dict[str, Any]
UNIT = {"type": "float", "low": 0.0, "high": 1.0}


class Problem(Protocol):
    name: str
    parameters: Params
    noise: float  # the deviation of what is added to a loss before the sampler sees it

    def loss(self, params: Params) -> float: ...

    def score(self, loss: float) -> float: ...


def is_active(parameter: Params, chosen: Params) -> bool:
    return all(chosen.get(name) in values for name, values in parameter.get("when", {}).items())


def draw(parameters: Params, rng: random.Random) -> Params:
    chosen: Params = {}
    for name, p in parameters.items():
        if is_active(p, chosen):
            chosen[name] = rng.choice(p["values"]) if "values" in p else rng.random()
    return chosen


def final_loss(row: dict[str, str]) -> float:
    """A table of learning curves ends in it. A run that diverged is a failure."""
    loss = float(row.get("loss") or list(row.values())[-1] or "nan")
    return loss if math.isfinite(loss) else math.inf


class Table:
    """A full grid of training runs: NAME.json has the space and NAME.csv.gz a row for each point.

    The score is the logarithm of the loss's rank, over that of the table's size.
    """

    noise = 0.0

    def __init__(self, description: Path) -> None:
        self.name = description.stem
        self.parameters: Params = json.loads(description.read_text())["parameters"]
        with gzip.open(description.with_suffix(".csv.gz"), "rt") as file:
            self.rows = {self.key(row): row for row in csv.DictReader(file)}
        self.ranked = sorted(map(final_loss, self.rows.values()))

    def key(self, params: Params) -> tuple[float | str, ...]:
        return tuple(
            float(params[name]) if p["type"] == "ordinal" else str(params[name])
            for name, p in self.parameters.items()
            if is_active(p, params)
        )

    def column(self, params: Params, name: str) -> float:
        return float(self.rows[self.key(params)][name])

    def loss(self, params: Params) -> float:
        return final_loss(self.rows[self.key(params)])

    def score(self, loss: float) -> float:
        return math.log1p(bisect.bisect_left(self.ranked, loss)) / math.log(len(self.ranked))


class Function:
    """Its least loss is 0, and an infinite one is a failed trial.

    The score is the logarithm of the loss, over the four decades below that of a random point.
    """

    DECADES = 4

    def __init__(
        self, name: str, parameters: Params, loss: Callable[[Params], float], noise: float = 0.0
    ) -> None:
        self.name, self.parameters, self.function = name, parameters, loss
        rng = random.Random(0)
        losses = (loss(draw(parameters, rng)) for _ in range(301))
        finite = sorted(filter(math.isfinite, losses))
        self.median = finite[len(finite) // 2]
        self.noise = noise * self.median

    def loss(self, params: Params) -> float:
        return self.function(params)

    def score(self, loss: float) -> float:
        share = max(loss / self.median, 10.0**-self.DECADES)
        return min(1.0, 1 + math.log10(share) / self.DECADES)


def cube(dimensions: int) -> Params:
    return {f"x{i}": UNIT for i in range(dimensions)}


def shifted(
    name: str, dimensions: int, f: Callable[[Sequence[float]], float], seed: int, noise: float = 0.0
) -> Function:
    """A function of the offsets from an optimum that lies at random in the cube."""
    rng = random.Random(f"{name}{seed}")
    optimum = {axis: rng.uniform(0.1, 0.9) for axis in cube(dimensions)}

    def loss(params: Params) -> float:
        return f([params[axis] - at for axis, at in optimum.items()])

    return Function(f"{name}-{dimensions}", cube(dimensions), loss, noise)


def bowl(x: Sequence[float]) -> float:
    return sum(v * v / (i + 1) for i, v in enumerate(x))


def valley(x: Sequence[float]) -> float:
    """Neighbouring parameters must move together, as a learning rate and a batch size do."""
    return bowl(x) + 4 * sum((a - b) ** 2 for a, b in zip(x, x[1:], strict=False))


def levy(x: Sequence[float]) -> float:
    w = [1 + 4 * v for v in x]
    middle = sum((v - 1) ** 2 * (1 + 10 * math.sin(math.pi * v + 1) ** 2) for v in w[:-1])
    last = (w[-1] - 1) ** 2 * (1 + math.sin(2 * math.pi * w[-1]) ** 2)
    return math.sin(math.pi * w[0]) ** 2 + middle + last


def wells(x: Sequence[float]) -> float:
    """A narrow well on a plateau, and a wider but shallower one to be lured into."""
    decoy = sum((v - 0.35 * (-1) ** i) ** 2 for i, v in enumerate(x))
    return 1 - max(math.exp(-8 * sum(v * v for v in x)), 0.6 * math.exp(-3 * decoy))


def sparse(x: Sequence[float]) -> float:
    """Only six parameters matter."""
    return bowl(x[:: len(x) // 6][:6])


def failing(x: Sequence[float]) -> float:
    return math.inf if x[0] + x[1] > 0.1 or x[2] < -0.25 else bowl(x)


def corner(params: Params) -> float:
    distances = [abs(params[f"x{i}"] - i % 2) for i in range(8)]
    return math.log1p(sum(distances) + 3 * distances[0] * distances[1])


def tree(depth: int) -> Function:
    """Each choice opens another and a number of its own. One path in 2^depth is the best."""
    parameters: Params = {"shared": UNIT}
    paths = [format(i, "b")[1:] for i in range(1, 2 ** (depth + 1))]
    rng = random.Random(depth)
    best = {path: rng.uniform(0.1, 0.9) for path in paths}
    for path in paths:
        when = {"when": {f"turn{path[:-1]}": [f"way{path[-1]}"]}} if path else {}
        parameters[f"x{path}"] = UNIT | when
        if len(path) < depth:
            parameters[f"turn{path}"] = {"type": "categorical", "values": ["way0", "way1"]} | when

    def loss(params: Params) -> float:
        taken = [path for path in paths if f"x{path}" in params]
        wrong = sum(path[-1] != str(len(path) % 2) for path in taken[1:])
        offsets = [params[f"x{path}"] - best[path] for path in taken] + [params["shared"] - 0.3]
        return float(0.1 * wrong + sum(v * v for v in offsets))

    return Function(f"conditional-{len(parameters)}", parameters, loss)


def functions(seed: int = 0) -> list[Function]:
    return [
        shifted("wells", 4, wells, seed),
        shifted("levy", 5, levy, seed),
        shifted("valley", 8, valley, seed),
        shifted("noisy", 6, bowl, seed, noise=0.05),
        shifted("failing", 5, failing, seed),
        Function("corner-8", cube(8), corner),
        tree(3),
        shifted("bowl", 50, bowl, seed),
        shifted("sparse", 200, sparse, seed),
    ]


def tables(folder: Path) -> list[Table]:
    return [Table(description) for description in sorted(folder.glob("*.json"))]
