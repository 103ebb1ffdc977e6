"""Logistic regression by SGD on made-up data. It needs only Python, and knows nothing of hps."""

import argparse
import math
import random

INPUTS = 30
Row = tuple[list[float], int]


def make_rows(count: int, generator: random.Random) -> list[Row]:
    inputs = ([generator.gauss(0, 1) for _ in range(INPUTS)] for _ in range(count))
    return [(x, 1 if x[0] - 2 * x[1] + generator.gauss(0, 1) > 0 else -1) for x in inputs]


def margin(weights: list[float], row: Row) -> float:
    inputs, label = row
    return max(-30, min(30, label * sum(w * x for w, x in zip(weights, inputs, strict=True))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lr", type=float, default=0.01)
    parser.add_argument("--weight-decay", type=float, default=0)
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    data = random.Random(0)
    training, validation = make_rows(150, data), make_rows(300, data)
    order = random.Random(options.seed)
    weights = [0.0] * INPUTS
    for epoch in range(1, options.epochs + 1):
        for row in order.sample(training, len(training)):
            pull = row[1] / (1 + math.exp(margin(weights, row)))
            for i, x in enumerate(row[0]):
                weights[i] += options.lr * (pull * x - options.weight_decay * weights[i])
        loss = sum(math.log1p(math.exp(-margin(weights, row))) for row in validation)
        print(f"epoch {epoch}  val_loss={loss / len(validation):.4f}")


if __name__ == "__main__":
    main()
