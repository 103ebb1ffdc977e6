"""The time of an ask and a tell, durable and over the socket, against Optuna's in memory.

Ten floats. Each figure is a mean over consecutive trials, so it has its share of refits.
"""

import argparse
import random
import statistics
import time
from collections.abc import Iterable
from functools import partial

from load import SPACE, Client, daemon, loss, seconds
from search_problems import Params, cube, draw
from search_runs import Optuna

# The sampler, the trials before, and how many are timed for hpsd and for Optuna.
RACES = [
    ("tpe", 1_000, 300, 20),
    ("tpe", 10_000, 300, 8),
    ("gp", 100, 30, 8),
    ("gp", 300, 60, 4),
    ("gp", 1_000, 120, 2),
]
PEERS = {"tpe": "optuna-tpe-multivariate", "gp": "optuna-gp"}

# The sampler, the parameters, the objectives, the trials before, and how many are timed.
SOLOS = [
    ("tpe", 10, 1, 1_000, 300),
    ("tpe", 20, 1, 100_000, 300),
    ("auto", 10, 1, 100, 40),
    ("auto", 10, 1, 1_000, 120),
    ("auto", 50, 1, 300, 40),
    ("auto", 200, 1, 300, 40),
    ("auto", 1000, 1, 300, 10),
    ("auto", 20, 1, 100_000, 40),
    ("auto", 10, 9, 300, 30),
    ("tpe", 10, 9, 300, 30),
]

# The trials before that reported curves, and those added after them.
PRUNED = [(300, 0), (5_000, 95_000)]
STEPS = 20


def result(point: Params, objectives: int) -> Params:
    values = [loss(point) + i * point[f"x{i}"] - i * point["x0"] for i in range(objectives)]
    return {"metrics": {f"m{i}": value for i, value in enumerate(values)}}


def time_hps(
    sampler: str, dimensions: int, objectives: int, before: int, timed: int
) -> tuple[list[float], int]:
    """The seconds of each trial, the first included, and the daemon's most memory in megabytes."""
    rng, parameters = random.Random(0), cube(dimensions)
    goals = [{"metric": f"m{i}", "goal": "minimize"} for i in range(objectives)]
    with daemon() as folder:
        client = Client(folder)
        client.create("s", parameters=parameters, sampler=sampler, objective=goals, seed=0)
        for _ in range(before // 100):
            points = [draw(parameters, rng) for _ in range(100)]
            added = [{"params": point} | result(point, objectives) for point in points]
            client.call("trial.add", study="s", trials=added)

        def step() -> None:
            trial = client.call("trial.ask", study="s")
            told = result(trial["params"], objectives)
            client.call("trial.tell", study="s", trial=trial["trial"], **told)

        return [seconds(step) for _ in range(timed + 1)], client.status("VmHWM") // 1024


def time_pruned(reporting: int, added: int, timed: int = 40) -> tuple[list[float], int]:
    """The same for asks alone, in 20 parameters, where trials report curves and most are pruned."""
    rng, parameters = random.Random(0), cube(20)
    with daemon() as folder:
        client = Client(folder)
        client.create("s", parameters=parameters, max_steps=STEPS, seed=0)

        def run() -> float:
            start = time.perf_counter()
            trial = client.call("trial.ask", study="s")
            took = time.perf_counter() - start
            where = {"study": "s", "trial": trial["trial"]}
            for step in range(1, STEPS + 1):
                value = loss(trial["params"]) + rng.random() / step
                if client.call("trial.report", **where, step=step, value=value)["stop"]:
                    return took
            client.call("trial.tell", **where)
            return took

        for _ in range(reporting):
            client.call("trial.enqueue", study="s", params=draw(parameters, rng))
            run()
        for _ in range(added // 100):
            points = [draw(parameters, rng) for _ in range(100)]
            client.call(
                "trial.add", study="s", trials=[{"params": p, "value": loss(p)} for p in points]
            )
        return [run() for _ in range(timed + 1)], client.status("VmHWM") // 1024


def print_solo(case: Iterable[object], times: list[float], megabytes: int) -> None:
    first, *rest = times
    cells = (f"{1000 * value:8.2f}" for value in (first, statistics.fmean(rest), max(rest)))
    print(*(f"{value:>6}" for value in case), "|", *cells, "|", megabytes, flush=True)


def step_optuna(search: Optuna) -> None:
    search.tell([loss(search.ask())])


def time_optuna(sampler: str, before: int, timed: int) -> list[float]:
    import optuna

    rng, search = random.Random(0), Optuna(sampler, SPACE, 0)
    unit = optuna.distributions.FloatDistribution(0, 1)
    for _ in range(before):
        point = draw(SPACE, rng)
        search.study.add_trial(
            optuna.create_trial(
                params=point, distributions=dict.fromkeys(SPACE, unit), value=loss(point)
            )
        )
    return [seconds(partial(step_optuna, search)) for _ in range(timed + 1)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("race", "solo", "pruned"))
    part = parser.parse_args().part
    if part == "pruned":
        print("reporting added | first mean most (ms) | memory (MB)")
        for case in PRUNED:
            print_solo(case, *time_pruned(*case))
        return
    if part == "race":
        for sampler, before, timed, peer_timed in RACES:
            theirs = statistics.fmean(time_optuna(PEERS[sampler], before, peer_timed)[1:])
            time.sleep(0.3)  # until PyTorch's threads stop spinning
            ours = statistics.fmean(time_hps(sampler, 10, 1, before, timed)[0][1:])
            print(f"{sampler:5}{before:7} trials  hps {1000 * ours:7.2f} ms  ", end="")
            print(f"Optuna {1000 * theirs:7.1f} ms  {theirs / ours:5.0f}x", flush=True)
        return
    print("sampler parameters objectives trials | first mean most (ms) | memory (MB)")
    for solo in SOLOS:
        print_solo(solo[:4], *time_hps(*solo))


if __name__ == "__main__":
    main()
