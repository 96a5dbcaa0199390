"""The stacked trainer against a plain PyTorch loop and `torch.func`, on the same work."""

import copy
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numba
import numpy as np
import torch
from benchmarks.timing import take_turns
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize
from torch.utils.data import DataLoader, TensorDataset

from simloss.config.composing import Composer
from simloss.config.runs import build_spec
from simloss.config.spec import RunSpec
from simloss.data.dataset import Dataset
from simloss.protocols.schemes import make_splits
from simloss.training.contract import Resources
from simloss.training.devices import on_device
from simloss.training.networks import network_trainer
from simloss.training.stacked.vectors import multiply

ROWS, FEATURES, EPOCHS, ROUNDS = 3200, 20, 6, 3
RATES = [0.0003, 0.001, 0.003, 0.01]


def table(rows: int) -> Dataset:
    inputs = np.random.default_rng(0).normal(size=(rows, FEATURES))
    labels = (inputs[:, 0] * inputs[:, 1] > 0).astype(np.int64)
    return Dataset(inputs, labels, "classification", ["no", "yes"])


def spec_of(*overrides: str) -> RunSpec:
    composed = Composer().compose([f"trainer.epochs={EPOCHS}", *overrides])
    return build_spec(composed, "classification")


def product(width: int, rates: list[float], rows: int = ROWS) -> Callable[[], object]:
    """CE-PSED on 10 splits for each rate."""
    settings = ["loss=ce_psed", "loss.weight=1", f"model.width={width}", f"trainer.lr={rates}"]
    return search(spec_of(*settings), rows)


def search(spec: RunSpec, rows: int = ROWS) -> Callable[[], object]:
    """The work: split, preprocess, build, train and validate."""
    dataset = table(rows)
    return lambda: network_trainer(
        spec, dataset, make_splits(spec.protocol, dataset, 0), Resources()
    ).search()


class Plain(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        blocks = [
            [nn.Linear(size, width), nn.ReLU(), nn.Dropout(0.1)]
            for size in (FEATURES, width, width)
        ]
        self.encoder = nn.Sequential(*(layer for block in blocks for layer in block))
        self.head = nn.Linear(width, 2)

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        embeddings = self.encoder(inputs)
        return embeddings, self.head(embeddings)


def ce_psed(embeddings: Tensor, logits: Tensor, labels: Tensor) -> Tensor:
    """Eq. 7 as its user would write it."""
    n, unit = len(labels), normalize(embeddings, dim=1)
    K, same = unit @ unit.T, (labels[:, None] == labels).float()
    chance, trace = (same.sum() - n) / (n * (n - 1)), K.diagonal().sum()
    psed = 2 * (trace + chance * (K.sum() - trace) - (K * same).sum())
    return cross_entropy(logits, labels) + psed / n**2


def parts() -> tuple[Tensor, Tensor, Tensor]:
    dataset = table(ROWS)
    inputs, train = torch.tensor(dataset.inputs).float(), ROWS // 2
    return inputs[:train], torch.tensor(dataset.targets[:train]), inputs[train : train + ROWS // 5]


def plain_loop(width: int) -> None:
    """One network; the loop's time for more is this times their number."""
    inputs, labels, validation = parts()
    network = Plain(width)
    optimizer = torch.optim.Adam(network.parameters())
    loader = DataLoader(TensorDataset(inputs, labels), batch_size=16, shuffle=True)
    for _ in range(EPOCHS):
        network.train()
        for batch, wanted in loader:
            optimizer.zero_grad()
            ce_psed(*network(batch), wanted).backward()
            optimizer.step()
        with torch.no_grad():
            network.eval()(validation)[1].argmax(1)


def func_ensemble(width: int, members: int) -> None:
    """vmap over stacked weights, with fused Adam and, in its favour, one learning rate."""
    inputs, labels, validation = parts()
    networks = [Plain(width) for _ in range(members)]
    weights, _ = torch.func.stack_module_state(networks)
    call = partial(torch.func.functional_call, base := copy.deepcopy(networks[0]).to("meta"))
    losses = torch.vmap(lambda w, x, y: ce_psed(*call(w, x), y), randomness="different")
    optimizer = torch.optim.Adam(weights.values(), fused=True)
    for _ in range(EPOCHS):
        base.train()
        for rows in torch.rand(members, len(labels)).argsort(1).split(16, 1):
            optimizer.zero_grad()
            losses(weights, inputs[rows], labels[rows]).sum().backward()
            optimizer.step()
        base.eval()
        with torch.no_grad():
            torch.vmap(call, (0, None))(weights, validation)[1].argmax(-1)


class UsersFocal(nn.Module):
    """As it is usually written, for one network."""

    def __init__(self, gamma: float = 2.0) -> None:
        super().__init__()
        self.gamma = gamma

    def forward(self, logits: Tensor, labels: Tensor) -> Tensor:
        losses = cross_entropy(logits, labels, reduction="none")
        return ((1 - (-losses).exp()) ** self.gamma * losses).mean()


def focal_rows() -> list[tuple[str, float, float]]:
    """60 members, whose three candidates a rate differ in weight decay or in gamma."""
    searched = spec_of("loss=focal")
    fixed = replace(searched, loss=replace(searched.loss, search=[]), grid=spec_of("loss=ce").grid)
    rows = []
    for what, spec in (("weight decay", fixed), ("gamma", searched)):
        own = replace(spec.loss, target=f"{__name__}.UsersFocal", arguments={})
        users = replace(spec, loss=own)
        work = f"A user's focal loss, 60 members, {what} searched, against one written for a stack"
        rows.append((work, *quickest(search(users), search(spec))))
    return rows


def seconds_at_peak(width: int) -> float:
    """The 10 members' matrix products, at the best rate that BLAS or our own kernel reaches."""
    small, large = torch.ones(3, 64, 64).numpy(), torch.ones(3, 1024, 1024)

    def small_products() -> None:
        _multiply_often(*small, 4096)

    small_products()
    seconds = quickest(small_products, lambda: torch.mm(large[0], large[1], out=large[2])).min()
    first, others = FEATURES * width, 2 * width * width + 2 * width
    each_epoch = ROWS // 2 * (2 * first + 3 * others) + ROWS // 5 * (first + others)
    return 10 * EPOCHS * each_epoch * seconds / 1024**3


@numba.njit
def _multiply_often(A: np.ndarray, B: np.ndarray, out: np.ndarray, times: int) -> None:
    for _ in range(times):
        multiply(A, B, len(A), len(A), len(A), out)


def quickest(*works: Callable[[], object]) -> np.ndarray:
    return take_turns(works, [()] * ROUNDS).min(0)


def measure() -> list[tuple[str, float, float]]:
    rows = []
    with on_device("cpu"):
        for width, rates in ((64, RATES), (64, RATES[1:2]), (256, RATES[1:2])):
            members = 10 * len(rates)
            stacked, plain, func = quickest(
                product(width, rates),
                partial(plain_loop, width),
                partial(func_ensemble, width, members),
            )
            work = f"{members} MLPs of width {width}"
            rows.append((f"{work}, against a plain loop", stacked, members * plain))
            rows.append((f"{work}, against torch.func", stacked, func))
            if members == 10:
                rows.append((f"{work}, against the core's peak", stacked, seconds_at_peak(width)))
        rows += focal_rows()
        many, few = quickest(*(product(64, RATES[1:2], n) for n in (5 * ROWS, ROWS // 2)))
        rows.append(("Ten times the rows, against the rows", many, few))
    return rows
