"""A model, not a measurement, of each strategy's speed-up in rows a second on many machines.
docs/distributed.md explains the terms."""

import argparse
import math
from dataclasses import dataclass

RANKS = (2, 8, 64, 512)
FLOAT, LINE, GRAIN = 4, 16, 256


@dataclass
class Costs:
    units: list[int]  # the inputs first
    rows: int
    batch: int
    bandwidth: float  # bytes a second, for each rank
    latency: float  # seconds a message
    compute: float  # seconds for one weight and one row

    @property
    def weights(self) -> int:
        return sum((a + 1) * b for a, b in zip(self.units, self.units[1:], strict=False))

    def model(self, ranks: int) -> float:
        layers = list(zip(self.units, self.units[1:], strict=False))
        busiest = sum(a * min(b, LINE * math.ceil(b / LINE / ranks)) for a, b in layers)
        activity = FLOAT * self.batch * (2 * sum(self.units[1:-1]) + self.units[-1])
        exchange = activity / ranks / self.bandwidth + (2 * len(layers) - 1) * self.latency
        step = self.compute * self.batch * busiest + (ranks - 1) * exchange
        return self.compute * self.batch * self.weights / step

    def transfer(self, ranks: int) -> float:
        """Every rank moves the whole vector once; a server also takes its part of each."""
        servers = math.ceil(ranks / 2)
        traffic = FLOAT * self.weights * (1 + ranks / servers)
        return traffic / self.bandwidth + (ranks + servers) * self.latency

    def downpour(self, ranks: int, every: int = 1) -> float:
        work = every * self.compute * self.batch * self.weights
        return ranks * work / (work + 2 * self.transfer(ranks))

    def sandblaster(self, ranks: int) -> float:
        left, portions = self.rows, 0
        while left > 0:
            left -= GRAIN * math.ceil(left / (4 * ranks * GRAIN))
            portions += 1
        work = self.compute * self.rows * self.weights
        receipts = portions * (math.ceil(ranks / 2) + 2) * self.latency
        each = work / min(ranks, portions) + (1 + portions / ranks) * self.transfer(ranks)
        return work / (each + receipts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--net", default="784-1200-1200-10")
    parser.add_argument("--rows", type=int, default=50_000)
    parser.add_argument("--batch", type=int, default=128)
    parser.add_argument("--gigabits", type=float, default=100, help="a second, for each rank")
    parser.add_argument("--microseconds", type=float, default=2, help="for each message")
    parser.add_argument("--picoseconds", type=float, default=15, help="for a weight and a row")
    given = parser.parse_args()
    costs = Costs(
        [int(units) for units in given.net.split("-")],
        given.rows,
        given.batch,
        given.gigabits * 1e9 / 8,
        given.microseconds * 1e-6,
        given.picoseconds * 1e-12,
    )
    print(f"{'ranks':20}" + "".join(f"{ranks:8}" for ranks in RANKS))
    for name, speedups in {
        "model": [costs.model(ranks) for ranks in RANKS],
        "downpour": [costs.downpour(ranks) for ranks in RANKS],
        "downpour, every 8": [costs.downpour(ranks, 8) for ranks in RANKS],
        "sandblaster": [costs.sandblaster(ranks) for ranks in RANKS],
    }.items():
        print(f"{name:20}" + "".join(f"{speedup:8.1f}" for speedup in speedups))


if __name__ == "__main__":
    main()
