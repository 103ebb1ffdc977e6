"""The headline's PyTorch loop: data in memory as tensors, no loader, fused SGD, one thread."""

import math
from collections.abc import Generator
from pathlib import Path
from typing import Any

import torch
from headline_task import EPOCHS, MOMENTUM, images_file, labels_file
from torch import Tensor, nn

PIXELS, CLASSES = 28 * 28, 10
SPARSE_INPUTS, SPARSE_SCALE = 15, 0.25


class Dropout(nn.Module):
    """nn.Dropout's result, from a mask that is twice as quick to draw on a CPU."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return x
        return x * torch.rand_like(x).ge_(self.rate).mul_(1 / (1 - self.rate))


@torch.no_grad()
def linear(inputs: int, outputs: int, params: dict[str, Any]) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    layer.bias.zero_()
    if params["init"] == "normal":
        layer.weight.normal_(std=math.sqrt((2 if params["activation"] == "relu" else 1) / inputs))
    elif params["init"] == "uniform":
        nn.init.xavier_uniform_(layer.weight)
    else:
        chosen = torch.rand(outputs, inputs).topk(SPARSE_INPUTS).indices
        layer.weight.zero_().scatter_(1, chosen, SPARSE_SCALE * torch.randn(chosen.shape))
    return layer


def network(params: dict[str, Any]) -> nn.Sequential:
    activation = {"relu": nn.ReLU(inplace=True), "tanh": nn.Tanh(), "sigmoid": nn.Sigmoid()}
    net, width = nn.Sequential(), PIXELS
    for _ in range(params["layers"]):
        net.append(linear(width, params["units"], params))
        net.append(activation[params["activation"]]).append(Dropout(params["dropout"]))
        width = params["units"]
    return net.append(linear(width, CLASSES, params))


def load(folder: Path, part: str) -> tuple[Tensor, Tensor]:
    def read(path: Path, header: int) -> Tensor:
        return torch.frombuffer(bytearray(path.read_bytes()), dtype=torch.uint8, offset=header)

    images = read(images_file(folder, part), 16).view(-1, PIXELS).float().div_(255)
    return images, read(labels_file(folder, part), 8).long()


class Trainer:
    def __init__(self, folder: Path) -> None:
        torch.set_num_threads(1)
        torch.set_flush_denormal(True)
        self.images, self.labels = load(folder, "train")
        self.val_images, self.val_labels = load(folder, "val")

    @torch.inference_mode()
    def validate(self, net: nn.Module) -> float:
        net.eval()
        guesses = torch.cat([net(rows).argmax(1) for rows in torch.split(self.val_images, 500)])
        return int((guesses != self.val_labels).sum()) / len(guesses)

    def errors(self, params: dict[str, Any], seed: int) -> Generator[float, None, None]:
        """The validation error after each epoch. It ends early if training diverges."""
        torch.manual_seed(seed)
        net = network(params)
        weights = [p for p in net.parameters() if p.dim() > 1]
        biases = [p for p in net.parameters() if p.dim() == 1]
        optimizer = torch.optim.SGD(
            [{"params": weights, "weight_decay": params["l2"]}, {"params": biases}],
            momentum=MOMENTUM,
            fused=True,
        )
        for epoch in range(EPOCHS):
            net.train()
            batches = torch.split(torch.randperm(len(self.labels)), params["batch_size"])
            for index, rows in enumerate(batches):
                progress = (epoch + index / len(batches)) / EPOCHS
                for group in optimizer.param_groups:
                    group["lr"] = params["learning_rate"] * (1 + math.cos(math.pi * progress)) / 2
                outputs = net(self.images.index_select(0, rows))
                loss = nn.functional.cross_entropy(outputs, self.labels[rows])
                optimizer.zero_grad()
                torch.autograd.backward(loss)
                optimizer.step()
                if not math.isfinite(loss.item()):
                    return
            yield self.validate(net)
