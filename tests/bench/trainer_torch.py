"""PyTorch's side of the trainer's benchmark, written for speed: data in memory as tensors, no
loader, fused SGD, and a curvature product by hand that keeps its activations."""

import time
from collections.abc import Callable, Sequence
from itertools import pairwise

import torch
from headline_torch import Dropout
from torch import Tensor, nn

CLASSES = 10
ACTIVATIONS: dict[str, Callable[[], nn.Module]] = {
    "relu": lambda: nn.ReLU(inplace=True),
    "tanh": nn.Tanh,
    "sigmoid": nn.Sigmoid,
}
SLOPES: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": lambda output: (output > 0).float(),
    "tanh": lambda output: 1 - output * output,
    "sigmoid": lambda output: output * (1 - output),
}


def network(sizes: Sequence[int], activation: str, dropout: float) -> nn.Sequential:
    net = nn.Sequential()
    for inputs, units in pairwise(sizes[:-1]):
        net.extend([nn.Linear(inputs, units), ACTIVATIONS[activation]()])
        if dropout:
            net.append(Dropout(dropout))
    return net.append(nn.Linear(sizes[-2], sizes[-1]))


class Recurrent(nn.Module):
    def __init__(self, inputs: int, units: int) -> None:
        super().__init__()
        self.states = nn.RNN(inputs, units, batch_first=True)
        self.answer = nn.Linear(units, CLASSES)

    def forward(self, sequences: Tensor) -> Tensor:
        answers: Tensor = self.answer(self.states(sequences)[1][0])
        return answers


def optimizer_for(name: str, net: nn.Module, rate: float) -> torch.optim.Optimizer:
    if name == "sgd":
        return torch.optim.SGD(net.parameters(), rate, momentum=0.9, fused=True)
    if name == "adagrad":
        return torch.optim.Adagrad(net.parameters(), rate, fused=True)
    if name == "adam":
        return torch.optim.Adam(net.parameters(), rate, fused=True)
    return torch.optim.LBFGS(
        net.parameters(), max_iter=1, max_eval=25, history_size=10, line_search_fn="strong_wolfe"
    )


def epoch_seconds(
    net: nn.Module,
    optimizer: torch.optim.Optimizer,
    data: tuple[Tensor, Tensor],
    held_out: int,
    batch: int,
) -> float:
    inputs, labels = data
    started = time.perf_counter()
    net.train()
    for rows in torch.split(torch.randperm(len(inputs) - held_out) + held_out, batch):

        def loss(rows: Tensor = rows) -> Tensor:
            optimizer.zero_grad()
            value = nn.functional.cross_entropy(net(inputs.index_select(0, rows)), labels[rows])
            torch.autograd.backward(value)
            return value

        optimizer.step(loss)  # type: ignore[arg-type]
    net.eval()
    with torch.inference_mode():
        guesses = torch.cat([net(rows).argmax(1) for rows in torch.split(inputs[:held_out], 500)])
        int((guesses != labels[:held_out]).sum())
    return time.perf_counter() - started


class GaussNewton:
    """Products with the Gauss-Newton matrix of a softmax classifier, on flat vectors."""

    def __init__(self, sizes: Sequence[int], activation: str, inputs: Tensor) -> None:
        self.sizes = sizes
        self.size = sum((inputs + 1) * units for inputs, units in pairwise(sizes))
        self.weights = self.layers(torch.randn(self.size) * 0.03)
        self.outputs = [inputs]
        for matrix, bias in self.weights[:-1]:
            sums = torch.addmm(bias, self.outputs[-1], matrix)
            self.outputs.append(ACTIVATIONS[activation]()(sums))
        self.slopes = [SLOPES[activation](output) for output in self.outputs]
        matrix, bias = self.weights[-1]
        self.chances = torch.addmm(bias, self.outputs[-1], matrix).softmax(1)

    def layers(self, flat: Tensor) -> list[tuple[Tensor, Tensor]]:
        shapes = list(pairwise(self.sizes))
        parts = torch.split(flat, [(inputs + 1) * units for inputs, units in shapes])
        return [
            (part[:-units].view(inputs, units), part[-units:])
            for part, (inputs, units) in zip(parts, shapes, strict=True)
        ]

    def multiply(self, direction: Tensor, product: Tensor) -> None:
        (matrix, bias), *rest = self.layers(direction)
        change = torch.addmm(bias, self.outputs[0], matrix)
        for i, (matrix, bias) in enumerate(rest, 1):
            moved = torch.addmm(bias, self.outputs[i], matrix)
            change = moved.addmm_(change.mul_(self.slopes[i]), self.weights[i][0])
        change -= (change * self.chances).sum(1, keepdim=True)
        delta = change.mul_(self.chances).div_(len(change))
        for i, (matrix, bias) in reversed(list(enumerate(self.layers(product)))):
            torch.mm(self.outputs[i].T, delta, out=matrix)
            torch.sum(delta, 0, out=bias)
            if i:
                delta = (delta @ self.weights[i][0].T).mul_(self.slopes[i])


@torch.inference_mode()
def cg_step_seconds(sizes: Sequence[int], activation: str, inputs: Tensor, steps: int) -> float:
    """The quickest of some steps of preconditioned conjugate gradients."""
    curvature = GaussNewton(sizes, activation, inputs)
    x, product, scaled = torch.zeros(3, curvature.size)
    residual, preconditioner = torch.randn(curvature.size), torch.rand(curvature.size)
    direction = -residual * preconditioner
    norm, times = -float(residual @ direction), []
    for _ in range(steps):
        started = time.perf_counter()
        curvature.multiply(direction, product)
        product.add_(direction, alpha=0.1)
        length = norm / float(direction @ product)
        x.add_(direction, alpha=length)
        residual.add_(product, alpha=length)
        torch.mul(residual, preconditioner, out=scaled)
        previous, norm = norm, float(residual @ scaled)
        direction.mul_(norm / previous).sub_(scaled)
        times.append(time.perf_counter() - started)
    return min(times)
