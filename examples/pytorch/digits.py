"""An ordinary PyTorch script, on scikit-learn's digits. It knows nothing of hps."""

import argparse
from pathlib import Path

import torch
from sklearn.datasets import load_digits
from torch import nn

VALIDATION_ROWS = 400


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lr", type=float, default=0.01)
    parser.add_argument("--momentum", type=float, default=0.9)
    parser.add_argument("--hidden", type=int, default=64)
    parser.add_argument("--dropout", type=float, default=0.0)
    parser.add_argument("--batch-norm", action="store_true")
    parser.add_argument("--epochs", type=int, default=15)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output-dir", type=Path, default=Path("."))
    options = parser.parse_args()

    torch.manual_seed(options.seed)
    pixels, digits = load_digits(return_X_y=True)
    x, y = torch.tensor(pixels / 16).float(), torch.tensor(digits)
    model = nn.Sequential(
        nn.Linear(x.shape[1], options.hidden),
        nn.BatchNorm1d(options.hidden) if options.batch_norm else nn.Identity(),
        nn.ReLU(),
        nn.Dropout(options.dropout),
        nn.Linear(options.hidden, 10),
    )
    optimizer = torch.optim.SGD(model.parameters(), lr=options.lr, momentum=options.momentum)
    for epoch in range(1, options.epochs + 1):
        model.train()
        for batch in (VALIDATION_ROWS + torch.randperm(len(x) - VALIDATION_ROWS)).chunk(22):
            optimizer.zero_grad()
            torch.autograd.backward(nn.functional.cross_entropy(model(x[batch]), y[batch]))
            optimizer.step()
        model.eval()
        with torch.no_grad():
            right = (model(x[:VALIDATION_ROWS]).argmax(1) == y[:VALIDATION_ROWS]).sum()
        print(f"Epoch {epoch}, Accuracy: {right}/{VALIDATION_ROWS}")
    torch.save(model.state_dict(), options.output_dir / "model.pt")


if __name__ == "__main__":
    main()
