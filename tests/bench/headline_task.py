"""The tuning job that every contender of the headline is given."""

import gzip
import struct
from pathlib import Path
from typing import Any

FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")
EPOCHS = 20
MOMENTUM = 0.9

PARAMETERS: dict[str, dict[str, Any]] = {
    "layers": {"type": "int", "low": 1, "high": 3},
    "units": {"type": "int", "low": 32, "high": 1024, "log": True},
    "learning_rate": {"type": "float", "low": 1e-4, "high": 1, "log": True},
    "l2": {"type": "float", "low": 1e-7, "high": 1e-2, "log": True},
    "batch_size": {"type": "ordinal", "values": [32, 64, 128, 256]},
    "activation": {"type": "categorical", "values": ["relu", "tanh", "sigmoid"]},
    "init": {"type": "categorical", "values": ["normal", "uniform", "sparse"]},
    "dropout": {"type": "float", "low": 0, "high": 0.6, "step": 0.1},
}


def images_file(folder: Path, part: str) -> Path:
    return folder / part / f"{part}-images-idx3-ubyte"


def labels_file(folder: Path, part: str) -> Path:
    return folder / part / f"{part}-labels-idx1-ubyte"


def write_split(folder: Path, training: int = 50_000, validation: int = 10_000) -> None:
    """Splits the training set once, so that all contenders validate on the same rows."""
    for path_of, header, row in ((images_file, 16, 28 * 28), (labels_file, 8, 1)):
        whole = gzip.decompress(
            (FASHION_MNIST / f"{path_of(folder, 'train').name}.gz").read_bytes()
        )
        cut = header + training * row
        for part, rows in (("train", whole[header:cut]), ("val", whole[-validation * row :])):
            path = path_of(folder, part)
            path.parent.mkdir(parents=True, exist_ok=True)
            count = struct.pack(">I", len(rows) // row)
            path.write_bytes(whole[:4] + count + whole[8:header] + rows)


def trainer_options(folder: Path) -> dict[str, Any]:
    return {
        "data": str(folder / "train"),
        "validation": str(images_file(folder, "val")),
        "epochs": EPOCHS,
        "optimizer": "sgd",
        "momentum": MOMENTUM,
        "schedule": "cosine",
    }
