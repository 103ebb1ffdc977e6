"""How many times fewer trials than Optuna does hpsd need?

Scores (see search_problems.py) are averaged over seeds and problems. The gain at N is the trials
that the best peer took to reach its mean score at N, over the trials that hpsd takes. Every file
PEER.json in the folder of peers counts, if it has all the problems: {problem: [run]}, where a run
lists [trials so far, loss] at least wherever the loss fell.
"""

import argparse
import json
import math
import random
import statistics
from collections import deque
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from load import Client, daemon
from search_problems import Params, Problem, functions, tables
from search_runs import OPTUNA_SAMPLERS, Curve, Hps, Optuna, Search, gain, mean, recorded, seed_of

Run = list[tuple[int, float]]
Seeds = list[Curve]  # of one contender on one problem


def run(problem: Problem, search: Search, seed: int, trials: int, in_flight: int = 1) -> Run:
    rng = random.Random(seed)
    running: deque[Params] = deque()
    found: Run = []
    while len(found) < trials:
        while len(running) < in_flight:
            running.append(search.ask())
        loss = problem.loss(running.popleft())
        search.tell([loss + rng.gauss(0, problem.noise)])
        found.append((len(found) + 1, loss))
        if problem.score(loss) == 0:
            break
    return found


def run_optuna(problem: Problem, sampler: str, trials: int, repeat: int) -> Run:
    seed = seed_of(problem.name, repeat)
    return run(problem, Optuna(sampler, problem.parameters, seed), seed, trials)


def run_hps(
    client: Client, problem: Problem, sampler: str, repeat: int, trials: int, in_flight: int
) -> Run:
    seed = seed_of(problem.name, repeat)
    search = Hps(client, parameters=problem.parameters, sampler=sampler, seed=seed)
    return run(problem, search, seed, trials, in_flight)


def curve_of(problem: Problem, run: Run, trials: int) -> Curve:
    losses, best = dict(run), [math.inf]
    for n in range(1, trials + 1):
        best.append(min(best[-1], losses.get(n, math.inf)))
    return [problem.score(loss) for loss in best[1:]]


def peer_curves(folder: Path, problems: Sequence[Problem], trials: int) -> dict[str, list[Seeds]]:
    peers = {path.stem: json.loads(path.read_text()) for path in sorted(folder.glob("*.json"))}
    return {
        name: [
            [curve_of(problem, run, trials) for run in runs[problem.name]] for problem in problems
        ]
        for name, runs in peers.items()
        if all(runs.get(problem.name) for problem in problems)
    }


def last_error(problems: Sequence[Seeds]) -> float:
    """The standard error of the mean score after the last trial."""
    variances = (statistics.variance(c[-1] for c in seeds) / len(seeds) for seeds in problems)
    return math.sqrt(sum(variances)) / len(problems)


def report(title: str, peers: dict[str, list[Seeds]], ours: dict[str, list[Seeds]]) -> None:
    """`tpe` is compared with the other TPEs, and the rest with every peer."""
    curves = overall(peers | ours)
    checkpoints = [max(map(len, curves.values())) // part for part in (4, 2, 1)]
    print(f"{title}: scores, the last one's standard error, and gains, at {checkpoints} trials")
    for name, problems in (peers | ours).items():
        curve = curves[name]
        rivals = [curves[peer] for peer in peers if name != "tpe" or "tpe" in peer]
        gains = [min(gain(curve, c, n) for c in rivals) for n in checkpoints if name in ours]
        print(f"  {name:26}", *(f"{curve[n - 1]:6.3f}" for n in checkpoints), end=" ")
        print(f"±{last_error(problems):.3f} ", *(f"{value:5.2f}" for value in gains))


def overall(contenders: dict[str, list[Seeds]]) -> dict[str, Curve]:
    return {name: mean(list(map(mean, problems))) for name, problems in contenders.items()}


def plot(path: Path, peers: dict[str, Curve], ours: dict[str, Curve]) -> None:
    import matplotlib.pyplot as plt

    plt.rcParams["svg.fonttype"] = "none"
    figure, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    for name, curve in ours.items():
        axes.plot(range(1, len(curve) + 1), curve, label=f"hps {name}", linewidth=2.2)
    for name, curve in peers.items():
        axes.plot(range(1, len(curve) + 1), curve, label=name, linewidth=1, linestyle="--")
    axes.set(xlabel="trials", ylabel="score (0 is the optimum)", xmargin=0, ylim=(0, 0.7))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, ncols=2)
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, nargs="?", help="without it, the functions are run")
    parser.add_argument("--peers", type=Path, required=True, help="a folder of peers' runs")
    parser.add_argument("--record", action="append", choices=OPTUNA_SAMPLERS, default=[])
    parser.add_argument("--peer-seeds", type=int, default=5)
    parser.add_argument("--samplers", nargs="*", default=["auto", "gp", "tpe"])
    parser.add_argument("--trials", type=int, default=100, help="as many as the peers ran")
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--in-flight", type=int, default=1, help="hpsd's trials at once")
    parser.add_argument("--per-problem", action="store_true")
    parser.add_argument("--plot", type=Path, help="an SVG file to write")
    args = parser.parse_args()
    problems: Sequence[Problem] = tables(args.tables) if args.tables else functions(seed=1)
    for peer in args.record:
        for problem in problems:
            record = partial(run_optuna, problem, peer, args.trials)
            recorded(args.peers / f"{peer}.json", problem.name, args.peer_seeds, record)

    peers, ours = peer_curves(args.peers, problems, args.trials), {}
    seeds = range(args.first_seed, args.first_seed + args.seeds)
    with daemon() as folder:
        client = Client(folder)
        for name in args.samplers:
            ours[name] = [
                [
                    curve_of(
                        p, run_hps(client, p, name, i, args.trials, args.in_flight), args.trials
                    )
                    for i in seeds
                ]
                for p in problems
            ]
    for i, problem in enumerate(problems if args.per_problem else ()):
        report(problem.name, *({n: [c[i]] for n, c in side.items()} for side in (peers, ours)))
    report("all", peers, ours)
    if args.plot:
        plot(args.plot, overall(peers), overall(ours))


if __name__ == "__main__":
    main()
