"""Several objectives, and constraints: how many times fewer trials than Optuna does hpsd need?

The score is the share of the best possible hypervolume that is missing, counting only trials that
meet the constraints. The reference point lies a tenth of the true front's range beyond its end.
"""

import argparse
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from load import Client, daemon
from search_problems import Params, Table, cube
from search_runs import Curve, Hps, Optuna, Search, gain, mean, recorded, seed_of

TRIALS = 100
Point = Sequence[float]


def hypervolume(points: Sequence[Point], reference: Point) -> float:
    """By slices along the last objective."""
    if len(reference) == 1:
        return reference[0] - min([reference[0], *(point[0] for point in points)])
    rising = sorted((p for p in points if p[-1] < reference[-1]), key=lambda p: p[-1])
    tops = [point[-1] for point in rising[1:]] + [reference[-1]]
    return sum(
        (top - point[-1]) * hypervolume([p[:-1] for p in rising[: i + 1]], reference[:-1])
        for i, (point, top) in enumerate(zip(rising, tops, strict=False))
    )


def covers(a: Point, b: Point) -> bool:
    return all(x <= y for x, y in zip(a, b, strict=True))


def with_point(front: list[Point], point: Point) -> list[Point]:
    if any(covers(other, point) for other in front):
        return front
    return [other for other in front if not covers(point, other)] + [point]


@dataclass
class Tradeoff:
    name: str
    parameters: Params
    outputs: Callable[[Params], list[float]]  # the losses, and then the constraints' excess
    reference: Point
    best_volume: float
    constraints: int = 0


def zdt1(params: Params) -> list[float]:
    first, *rest = params.values()
    distance = 1 + 9 * sum(abs(v - 0.3) for v in rest) / len(rest)
    return [first, distance * (1 - math.sqrt(first / distance))]


def dtlz2(params: Params) -> list[float]:
    a, b, *rest = params.values()
    a, b, radius = a * math.pi / 2, b * math.pi / 2, 1 + sum((v - 0.7) ** 2 for v in rest)
    return [radius * v for v in (math.cos(a) * math.cos(b), math.cos(a) * math.sin(b), math.sin(a))]


def fenced(params: Params) -> list[float]:
    """The best point is where a plane touches a ball, which holds 2% of the cube."""
    x = list(params.values())
    return [sum(x), math.dist(x, [0.65, 0.35] * 2 + [0.7]) - 0.33]


def against_seconds(table: Table) -> Tradeoff:
    front: list[Point] = []
    for row in table.rows.values():
        front = with_point(front, [float(row["loss"]), float(row["seconds"])])
    reference = [1.1 * max(values) - 0.1 * min(values) for values in zip(*front, strict=True)]

    def outputs(params: Params) -> list[float]:
        return [table.loss(params), table.column(params, "seconds")]

    return Tradeoff(table.name, table.parameters, outputs, reference, hypervolume(front, reference))


def problems(folder: Path) -> list[Tradeoff]:
    timed = [
        Table(folder / f"{name}.json") for name in ("cnn-mnist", "lda-wikipedia", "logreg-mnist")
    ]
    return [
        *map(against_seconds, timed),
        Tradeoff("zdt1-4", cube(4), zdt1, [1.1, 1.1], 1.1**2 - 1 / 3),
        Tradeoff("dtlz2-6", cube(6), dtlz2, [1.1] * 3, 1.1**3 - math.pi / 6),
        Tradeoff("fenced-5", cube(5), fenced, [2.7], 0.33 * math.sqrt(5), constraints=1),
    ]


def run(problem: Tradeoff, search: Search) -> Curve:
    objectives, curve = len(problem.reference), [1.0]
    front: list[Point] = []
    for _ in range(TRIALS):
        outputs = problem.outputs(search.ask())
        losses, excess = outputs[:objectives], outputs[objectives:]
        search.tell(losses, excess)
        curve.append(curve[-1])
        if max(excess, default=0) <= 0 and (grown := with_point(front, losses)) is not front:
            front = grown
            curve[-1] = max(0, 1 - hypervolume(front, problem.reference) / problem.best_volume)
    return curve[1:]


def run_optuna(problem: Tradeoff, sampler: str, repeat: int) -> Curve:
    shape = len(problem.reference), problem.constraints
    return run(problem, Optuna(sampler, problem.parameters, seed_of(problem.name, repeat), *shape))


def run_hps(client: Client, problem: Tradeoff, sampler: str, repeat: int) -> Curve:
    shape = len(problem.reference), problem.constraints
    seed = seed_of(problem.name, repeat)
    return run(
        problem, Hps(client, *shape, parameters=problem.parameters, sampler=sampler, seed=seed)
    )


def peer_curve(problem: Tradeoff, peer: str, folder: Path, seeds: int) -> Curve:
    path = folder / f"{peer}.goals"
    return mean(recorded(path, problem.name, seeds, partial(run_optuna, problem, peer)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--peers", type=Path, required=True, help="a folder for Optuna's runs")
    parser.add_argument("--peer-seeds", type=int, default=3)
    parser.add_argument("--seeds", type=int, default=20)
    args = parser.parse_args()
    print("Scores at 50 and 100 trials, and gains over Optuna's TPE and its GP")
    with daemon() as folder:
        client = Client(folder)
        for problem in problems(args.tables):
            peers = {
                peer: peer_curve(problem, peer, args.peers, args.peer_seeds)
                for peer in ("optuna-tpe-multivariate", "optuna-gp")
            }
            ours = {
                sampler: mean([run_hps(client, problem, sampler, i) for i in range(args.seeds)])
                for sampler in ("auto", "gp", "tpe")
            }
            for name, curve in (peers | ours).items():
                gains = [gain(curve, peer, TRIALS) for peer in peers.values() if name in ours]
                print(f"{problem.name:16}{name:26}{curve[49]:8.4f}{curve[-1]:8.4f}", end="")
                print("".join(f"{value:7.2f}" for value in gains), flush=True)


if __name__ == "__main__":
    main()
