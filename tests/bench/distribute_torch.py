"""The peer of distribute.py: PyTorch's DistributedDataParallel over gloo, one thread a rank.

Run under torchrun, as: distribute_torch.py FOLDER UNITS adagrad|sgd. Prints hpstrain's lines.
"""

import json
import sys
import time
from pathlib import Path

import torch
import torch.distributed as dist
from headline_torch import load, network
from torch import nn

BATCH = 128


def main(folder: Path, units: int, method: str) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    dist.init_process_group("gloo")
    rank, ranks = dist.get_rank(), dist.get_world_size()
    images, labels = load(folder, "train")
    val_images, val_labels = (whole[rank::ranks].contiguous() for whole in load(folder, "val"))
    torch.manual_seed(0)
    shape = {"layers": 2, "units": units, "activation": "relu", "init": "normal", "dropout": 0}
    net = network(shape)
    replica = nn.parallel.DistributedDataParallel(net, gradient_as_bucket_view=True)
    optimizer = (
        torch.optim.Adagrad(net.parameters(), lr=0.01, fused=True)
        if method == "adagrad"
        else torch.optim.SGD(net.parameters(), lr=0.05, momentum=0.9, fused=True)
    )
    started = time.perf_counter()
    for step in range(1, 100):
        for rows in torch.split(torch.randperm(len(labels))[rank::ranks], BATCH):
            loss = nn.functional.cross_entropy(replica(images.index_select(0, rows)), labels[rows])
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            optimizer.step()
        with torch.no_grad():
            guesses = torch.cat([net(part).argmax(1) for part in torch.split(val_images, 500)])
            error = (guesses != val_labels).float().mean() / ranks
        dist.all_reduce(error)
        if rank == 0:
            seconds = time.perf_counter() - started
            line = {"step": step, "val_error": float(error), "seconds": seconds}
            print(json.dumps(line), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3])
