"""What `warm_start`, `default` and a budget of seconds gain over a cold start of the same sampler.

A gain at N is the trials that cold starts took to reach their mean score at N, over the trials
needed here. Tables whose names begin alike, up to a hyphen, count as related.
"""

import argparse
import random
import time
from collections.abc import Callable, Iterator
from itertools import accumulate, takewhile
from pathlib import Path
from typing import Any

from load import Client, daemon
from search_problems import Params, Table, draw, tables
from search_runs import Curve, Hps, gain, mean, seed_of

TRIALS = 100
CASES = ("related", "unrelated", "reversed", "good default", "bad default")

# A timed search is replayed in this many real seconds, which buy this many typical trials.
REPLAY_SECONDS = 0.5
TYPICAL_TRIALS = 20
MARKS = 100


def run(search: Hps, loss: Callable[[Params], float]) -> Iterator[float]:
    for _ in range(TRIALS):
        found = loss(search.ask())
        search.tell([found])
        yield found


def with_default(table: Table, share: float, rng: random.Random) -> Params:
    """The space, with defaults from the point at this share of the way down 100 random ones."""
    points = sorted((draw(table.parameters, rng) for _ in range(100)), key=table.loss)
    point = points[round(share * 99)]
    return {
        n: p | ({"default": point[n]} if n in point else {}) for n, p in table.parameters.items()
    }


def shuffled(table: Table, rng: random.Random) -> Callable[[Params], float]:
    """The table with each parameter's values changing places, so that it has nothing to teach."""
    swaps = {
        name: dict(zip(p["values"], rng.sample(p["values"], len(p["values"])), strict=True))
        for name, p in table.parameters.items()
    }
    keys = {name for name, p in table.parameters.items() for name in p.get("when", {})}
    return lambda x: table.loss({n: v if n in keys else swaps[n][v] for n, v in x.items()})


def head_start(
    create: Callable[..., Hps], table: Table, other: Table, case: str, seed: int
) -> Curve:
    rng = random.Random(seed)
    spec: dict[str, Any] = {"parameters": table.parameters, "seed": seed}
    if case.endswith("default"):
        spec["parameters"] = with_default(table, 0.0 if case.startswith("good") else 0.9, rng)
    elif case != "cold":
        earlier = create(parameters=other.parameters, seed=seed + 500)
        losses: dict[str, Callable[[Params], float]] = {
            "related": lambda x: 100 * other.loss(x) + 7,
            "unrelated": shuffled(other, rng),
            "reversed": lambda x: -table.loss(x),
        }
        list(run(earlier, losses[case]))
        spec["warm_start"] = [earlier.name]
    scores = map(table.score, accumulate(run(create(**spec), table.loss), min))
    curve = list(takewhile(lambda score: score > 0, scores))
    return curve + [0.0] * (TRIALS - len(curve))


def relatives(all_tables: list[Table]) -> list[tuple[Table, list[Table]]]:
    def family(table: Table) -> str:
        return table.name.partition("-")[0]

    groups = [(t, [o for o in all_tables if o != t and family(o) == family(t)]) for t in all_tables]
    return [(table, others) for table, others in groups if others]


def timed(client: Client, table: Table, sampler: str, seed: int, knows_cost: bool) -> Curve:
    """The best score at each mark of the budget."""
    costs = sorted(float(row["seconds"]) for row in table.rows.values())
    budget = TYPICAL_TRIALS * costs[len(costs) // 2]
    limit: Params = {"budget": {"seconds": REPLAY_SECONDS}} if knows_cost else {}
    name = Hps(client, parameters=table.parameters, sampler=sampler, seed=seed, **limit).name
    start, spent, best = time.monotonic(), 0.0, 1.0
    curve: Curve = []
    while spent < budget and client.call("study.get", study=name)["state"] == "running":
        try:
            trial = client.call("trial.ask", study=name)
        except KeyError:  # the budget ran out just now
            break
        loss, seconds = table.loss(trial["params"]), table.column(trial["params"], "seconds")
        spent += seconds
        curve += [best] * (int(MARKS * spent / budget) - len(curve))
        best = min(best, table.score(loss))
        if knows_cost:
            time.sleep(max(0, start + REPLAY_SECONDS * min(spent / budget, 1) - time.monotonic()))
        client.call("trial.tell", study=name, trial=trial["trial"], value=loss, seconds=seconds)
    return (curve + [best] * MARKS)[:MARKS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--sampler", default="auto")
    parser.add_argument("--seeds", type=int, default=12)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--cost", action="store_true", help="measure the budget of seconds")
    args = parser.parse_args()
    all_tables, seeds = tables(args.tables), range(args.seeds)
    with daemon() as folder:
        client = Client(folder)

        def create(**spec: Any) -> Hps:
            return Hps(client, sampler=args.sampler, **spec)

        def one(case: str) -> list[Curve]:
            if args.cost:
                return [
                    timed(client, table, args.sampler, seed_of(table.name, i), case != "cold")
                    for table in all_tables
                    if "seconds" in next(iter(table.rows.values()))
                    for i in seeds
                ]
            return [
                head_start(create, table, others[i % len(others)], case, seed_of(table.name, i))
                for table, others in relatives(all_tables)
                for i in seeds
            ]

        print(
            "Scores and gains at 25, 50 and 100", "percent of the time" if args.cost else "trials"
        )
        curves = {}
        for case in ("cold", *(["seconds"] if args.cost else args.cases)):
            curve = curves[case] = mean(one(case))
            print(f"{case:14}", *(f"{curve[n - 1]:6.3f}" for n in (25, 50, 100)), end="  ")
            print(*(f"{gain(curve, curves['cold'], n):6.2f}" for n in (25, 50, 100)), flush=True)


if __name__ == "__main__":
    main()
