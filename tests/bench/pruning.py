"""Replays learning curves through a real daemon, and counts the steps that each pruner needs.

Every pruner gets the same sampler and seeds. Optuna's judge the reports themselves; the daemon
gets those too, so its sampler learns as much from a trial that they stop. A gain is the steps that
`none` took to reach its mean score, over the steps that a pruner needs for it. Needs Optuna.
"""

import argparse
import math
import statistics
from collections.abc import Callable
from pathlib import Path

import optuna
from load import Client, daemon
from optuna.trial import TrialState
from pruning_curves import Params, Table, misleading, read_table

# Work is counted in full trials' worth of steps, at this many marks to each.
MARKS = 4
TARGETS = (10, 25, 50)
MOST_WORK = 63
MOST_TRIALS = 400

PEERS: dict[str, Callable[[Table], optuna.pruners.BasePruner]] = {
    "optuna-median": lambda table: optuna.pruners.MedianPruner(),
    "optuna-hyperband": lambda table: optuna.pruners.HyperbandPruner(
        table.steps[0], table.steps[-1]
    ),
}
PRUNERS = ["auto", "asha", "median", *PEERS]


def finite(loss: float) -> float | None:
    return loss if math.isfinite(loss) else None


def replay_to_hps(client: Client, where: Params, table: Table, curve: list[float]) -> int:
    """The step that the trial got to."""
    for step, loss in zip(table.steps, curve, strict=True):
        if client.call("trial.report", **where, step=step, value=finite(loss))["stop"]:
            return step
    client.call("trial.tell", **where)
    return table.steps[-1]


def replay_to_optuna(
    client: Client, where: Params, table: Table, curve: list[float], study: optuna.Study
) -> int:
    trial = study.ask()
    for step, loss in zip(table.steps, curve, strict=True):
        client.call("trial.report", **where, step=step, value=finite(loss))
        trial.report(loss, step)
        if step < table.steps[-1] and trial.should_prune():
            study.tell(trial, state=TrialState.PRUNED)
            client.call("trial.tell", **where, pruned=True)
            return step
    study.tell(trial, curve[-1])
    client.call("trial.tell", **where)
    return table.steps[-1]


def search(client: Client, table: Table, sampler: str, pruner: str, seed: int) -> list[float]:
    """The score of the best complete trial at each mark."""
    spec = {"name": "s", "parameters": table.parameters, "sampler": sampler, "seed": seed}
    spec |= {"pruner": "none" if pruner in PEERS else pruner, "max_steps": table.steps[-1]}
    client.call("study.create", spec=spec)
    if pruner in PEERS:
        study = optuna.create_study(study_name=str(seed), pruner=PEERS[pruner](table))
    scores: list[float] = []
    work, best = 0, 1.0
    for _ in range(min(MOST_TRIALS, len(table.curves))):
        trial = client.call("trial.ask", study="s")
        where, curve = {"study": "s", "trial": trial["trial"]}, table.curve(trial["params"])
        if pruner == "none":
            client.call("trial.tell", **where, value=finite(curve[-1]))
            reached = table.steps[-1]
        elif pruner in PEERS:
            reached = replay_to_optuna(client, where, table, curve, study)
        else:
            reached = replay_to_hps(client, where, table, curve)
        work += reached
        scores += [best] * (math.ceil(MARKS * work / table.steps[-1]) - len(scores))
        if reached == table.steps[-1]:
            best = min(best, table.score(curve[-1]))
        if work >= MOST_WORK * table.steps[-1]:
            break
    client.call("study.delete", study="s")
    return (scores + [best] * MARKS * MOST_WORK)[: MARKS * MOST_WORK]


def mean_of(runs: list[list[float]]) -> list[float]:
    return [statistics.fmean(scores) for scores in zip(*runs, strict=True)]


def gain(unpruned: list[float], pruned: list[float], target: int) -> str:
    def marks_needed(scores: list[float]) -> int | None:
        wanted = unpruned[MARKS * target]
        return next((mark for mark, score in enumerate(scores) if score <= wanted), None)

    ours, theirs = marks_needed(pruned), marks_needed(unpruned)
    assert theirs
    return f"{theirs / ours:5.2f}" if ours else f"<{theirs / len(pruned):.2f}"


def print_gains(name: str, scores: dict[str, list[float]]) -> None:
    cells = [
        f"{pruner} " + " ".join(gain(scores["none"], pruned, target) for target in TARGETS)
        for pruner, pruned in scores.items()
        if pruner != "none"
    ]
    print(f"{name:40}", " | ".join(cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, nargs="+", help="see pruning_curves.py")
    parser.add_argument("--sampler", default="auto")
    parser.add_argument("--pruner", action="append", choices=PRUNERS)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--misleading", action="store_true", help="bend the tables' curves")
    args = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    tables = [read_table(path) for path in args.tables]
    if args.misleading:
        tables = [bent for table in tables for bent in misleading(table)]

    print(f"Gains for the mean score that `none` has after {TARGETS} trials")
    means: dict[str, list[list[float]]] = {name: [] for name in ["none", *(args.pruner or PRUNERS)]}
    with daemon() as folder:
        client = Client(folder)
        for table in tables:
            for pruner, rows in means.items():
                seeds = range(args.first_seed, args.first_seed + args.seeds)
                rows.append(
                    mean_of([search(client, table, args.sampler, pruner, s) for s in seeds])
                )
            print_gains(table.name, {pruner: rows[-1] for pruner, rows in means.items()})
    print_gains("all together", {pruner: mean_of(rows) for pruner, rows in means.items()})


if __name__ == "__main__":
    main()
