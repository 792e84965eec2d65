"""Training a prior's centre, and training a posterior. Both report as they go."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from pacbayes_teach import _checks as check
from pacbayes_teach._checks import Seed
from pacbayes_teach.nets import _models
from pacbayes_teach.nets._tensors import draw, place, torch_generator
from pacbayes_teach.nets.layers import GaussianNetwork
from pacbayes_teach.nets.objectives import (
    Objective,
    _checked_objective,
    _smooth_error,
    training_bound,
)

_WARM_UP = 0.05  # the share of a posterior's steps that descend cross-entropy
_WORK_PER_RECORD = 2_000_000  # numbers read; a record needs the device to catch up


class Estimate(NamedTuple):
    """How training stands, judged on the latest batches. None of it is a certificate."""

    progress: float
    error: float
    kl: float | None = None
    bound: float | None = None


def train_prior(
    model: nn.Sequential,
    x: Tensor,
    y: Tensor,
    *,
    steps: int,
    rate: float = 0.005,
    batch: int = 128,
    shift: int = 0,
    rng: Seed = 0,
) -> Iterator[Estimate]:
    """Train an ordinary network in place, as its estimates are read. Give it the prior's rows only.

    This is AdamW on smoothed cross-entropy, with a one-cycle schedule. Images are moved by up to
    `shift` pixels. Labels are class numbers, and −1 is left out.
    """
    layers, rng = _models.layers_of(model), check.generator(rng)
    shift, generator = check.size("shift", shift, least=0), torch_generator(rng, x.device)
    descent = _Descent(model.parameters(), x, y, steps, rate, batch, rng, weight_decay=0.05)

    def step(rows: Tensor, labels: Tensor) -> tuple[Tensor, ...]:
        if rows.ndim == 4:
            (top, left), (height, width) = rng.integers(2 * shift + 1, size=2), rows.shape[2:]
            rows = pad(rows, [shift] * 4, "replicate")[..., top : top + height, left : left + width]
            rows = _models.channels_last(rows)
        for layer in layers:
            is_dropout = isinstance(layer, nn.Dropout | nn.Dropout1d | nn.Dropout2d)
            rows = _dropout(layer, rows, generator) if is_dropout else layer(rows)
        logits = _models.as_logits(rows)
        loss = cross_entropy(logits, labels, ignore_index=-1, reduction="sum", label_smoothing=0.05)
        return loss / len(labels), (logits.argmax(dim=1) != labels).float().mean()

    def run() -> Iterator[Estimate]:
        model.train()
        for progress, (_, error) in descent.run(lambda _, rows, labels: step(rows, labels)):
            yield Estimate(progress, error)
        model.eval()

    return run()


def train_posterior(
    network: GaussianNetwork,
    features: Tensor,
    y: Tensor,
    *,
    steps: int,
    delta: float,
    rate: float = 0.03,
    batch: int = 250,
    objective: Objective = "seeger",
    warm_up: bool = False,
    rng: Seed = 0,
) -> Iterator[Estimate]:
    """Descend a bound in place, as the estimates are read. `features` is `network.features(x)`.

    With `warm_up`, the first steps descend cross-entropy, which an untrained network needs: where
    nearly every draw is wrong, the bound is nearly flat.
    """
    rng, n = check.generator(rng), len(y)
    delta = check.single("delta", check.open_unit("delta", delta))
    generator, objective = torch_generator(rng, features.device), _checked_objective(objective)
    descent = _Descent(network.parameters(), features, y, steps, rate, batch, rng, weight_decay=0)

    def step(progress: float, rows: Tensor, labels: Tensor) -> tuple[Tensor, ...]:
        moments, kl = network._logit_moments(network._first_moments(rows), generator), network.kl()
        error = _smooth_error(*moments, labels, generator).mean()
        if warm_up and progress < _WARM_UP:
            logits = draw(*moments, generator)
            loss = cross_entropy(logits, labels, ignore_index=-1, reduction="sum") / len(labels)
            return (loss / 10 + kl / n) / 2, error, kl
        return training_bound(error, kl, n=n, delta=delta, objective=objective), error, kl

    def run() -> Iterator[Estimate]:
        for progress, (_, error, kl) in descent.run(step):
            given = (torch.tensor(v, device="cpu") for v in (error, kl))
            yield Estimate(progress, error, kl, training_bound(*given, n=n, delta=delta).item())

    return run()


class _Descent:
    """Adam over shuffled batches, with a one-cycle schedule."""

    def __init__(
        self,
        parameters: Iterable[nn.Parameter],
        x: Tensor,
        y: Tensor,
        steps: int,
        rate: float,
        batch: int,
        rng: np.random.Generator,
        weight_decay: float,
    ) -> None:
        if y.shape != x.shape[:1] or len(y) < 2:
            raise ValueError(
                f"y needs one label for each of two or more rows, but the shapes are "
                f"{tuple(x.shape)} and {tuple(y.shape)}"
            )
        self.x, self.y, self.rng = x, y, rng
        self.steps = check.size("steps", steps, least=10, most=10**9)
        self.batch = min(check.size("batch", batch, least=2), len(y))
        rate = check.single("rate", check.positive("rate", rate))
        free, fused = [p for p in parameters if p.requires_grad], x.device.type != "mps"
        self.optimiser = torch.optim.AdamW(free, weight_decay=weight_decay, fused=fused)
        self.schedule = torch.optim.lr_scheduler.OneCycleLR(
            self.optimiser, rate, total_steps=self.steps, pct_start=0.25
        )

    def _batches(self) -> Iterator[Tensor]:
        while True:  # the few rows left over differ from one epoch to the next
            order = self.rng.permutation(len(self.y))[: len(self.y) // self.batch * self.batch]
            yield from place(order, self.x.device).view(-1, self.batch)

    def run(
        self, step: Callable[[float, Tensor, Tensor], tuple[Tensor, ...]]
    ) -> Iterator[tuple[float, list[float]]]:
        """`step` returns the loss, then anything else to report. Yield their recent means."""
        every = min(_WORK_PER_RECORD // (self.batch * self.x[0].numel()), self.steps // 50, 50)
        recent = []
        for done, index in enumerate(itertools.islice(self._batches(), self.steps), start=1):
            with torch.enable_grad():
                found = step(done / self.steps, self.x[index], self.y[index])
                self.optimiser.zero_grad()
                found[0].backward()  # type: ignore[no-untyped-call]
            self.optimiser.step()
            self.schedule.step()
            recent.append(torch.stack(found).detach())
            if len(recent) >= every or done == self.steps:
                means, recent = torch.stack(recent).mean(dim=0).tolist(), []
                if not np.isfinite(means).all():
                    raise ValueError("training overflowed: are the values of x very large?")
                yield done / self.steps, means


def _dropout(layer: nn.Module, x: Tensor, generator: torch.Generator) -> Tensor:
    """What the layer does in training, but without torch's global random state."""
    shape = x.shape if type(layer) is nn.Dropout else (*x.shape[:2], *[1] * (x.ndim - 2))
    chance = float(layer.p)  # type: ignore[arg-type]
    kept = torch.rand(shape, generator=generator, device=x.device) >= chance
    return x * kept / max(1 - chance, 1e-12)
