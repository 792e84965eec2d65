"""Uniform against adaptive sampling, on a small network. No certificate covers these runs."""

import math
import time
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import cross_entropy

from pacbayes_teach import _checks as check
from pacbayes_teach._checks import Array, Seed
from pacbayes_teach.datasets import Dataset
from pacbayes_teach.nets._images import as_rows
from pacbayes_teach.nets._tensors import place
from pacbayes_teach.nets.devices import choose_device

_BATCH, _HIDDEN, _CLASSES, _RECORD_EVERY, _SHOWN = 100, 64, 10, 20, 12
_STEP_SIZES = (1.0, 2.0, 4.0, 8.0, 16.0)  # what `race` tries when it tunes


class RaceRecord(NamedTuple):
    """One run's state after `step` steps."""

    contestant: str
    step_size: float
    step: int
    progress: float
    device: str
    seconds: float  # spent training, not counting these measurements
    train_loss: float  # cross-entropy on the whole training set; inf if the run blew up
    test_error: float
    step_kl: float  # of the next draw, from uniform
    log_ratio: float  # of all the draws so far
    noisy_share: float  # of the sampling weight, on examples whose label was changed
    favourites: Array  # the most-sampled images, as rows
    favourite_is_noisy: NDArray[np.bool_]


class _Task(NamedTuple):
    images: Array
    noisy: NDArray[np.bool_]
    x: torch.Tensor
    y: torch.Tensor
    x_test: torch.Tensor
    y_test: torch.Tensor


def _task(data: Dataset, n: int, label_noise: float, rng: Seed, device: Any) -> _Task:
    if not isinstance(data, Dataset):
        raise TypeError(f"data must come from datasets.load, but got {data!r:.60}")
    y, y_test = (check.members("data labels", a, _CLASSES) for a in (data.y_train, data.y_test))
    shape, test_shape = np.shape(data.x_train), np.shape(data.x_test)
    if (y.shape, y_test.shape, shape[1:]) != (shape[:1], test_shape[:1], test_shape[1:]):
        shapes = ", ".join(str(np.shape(array)) for array in data)
        raise ValueError(f"data needs images of one size and a label for each, but has {shapes}")
    n, where = check.size("n", n, least=_SHOWN, most=len(y)), choose_device(device)
    share, rng = (
        check.single("label_noise", check.unit("label_noise", label_noise)),
        check.generator(rng),
    )
    noisy = rng.random(n) < share
    labels = (y[:n] + noisy * rng.integers(1, _CLASSES, n)) % _CLASSES
    images, tests = (
        as_rows("data", data.x_train[:n], side=14),
        as_rows("data", data.x_test, side=14),
    )
    centre = images.mean(axis=0)
    arrays = (images - centre, labels, tests - centre, y_test)
    return _Task(images, noisy, *(place(array, where) for array in arrays))


def _rule(alpha: float, tau: float, utility: str) -> tuple[float, float, str]:
    alpha = check.single(
        "alpha", check.numbers("alpha", alpha, "in [0, 1000]", lambda x: (x >= 0) & (x <= 1000))
    )
    if not isinstance(utility, str) or utility not in ("soft", "hard"):
        raise ValueError(f"utility must be 'soft' or 'hard', but got {utility!r:.60}")
    return alpha, check.single("tau", check.open_unit("tau", tau)), utility


def train_sampled(
    data: Dataset,
    *,
    n: int = 1500,
    steps: int = 400,
    step_size: float = 1.0,
    alpha: float = 0.0,
    tau: float = 0.5,
    utility: Literal["soft", "hard"] = "soft",
    label_noise: float = 0.0,
    rng: Seed = 0,
    device: str | torch.device | None = None,
) -> Iterator[RaceRecord]:
    """Train one network with 64 hidden units on the first n images, in batches of 100.

    This is Algorithm 1 of London (2017), and ``alpha=0`` is uniform sampling. A share `label_noise`
    of the training labels is first changed to another class. A record is yielded every 20 steps.
    """
    rng, rule = check.generator(rng), _rule(alpha, tau, utility)
    task, steps = _task(data, n, label_noise, rng, device), check.size("steps", steps)
    in_range = check.numbers(
        "step_size", step_size, "in (0, 1e30]", lambda x: (x > 0) & (x <= 1e30)
    )
    rate = check.single("step_size", in_range)
    return _train(task, "adaptive" if alpha else "uniform", steps, rate, *rule, rng)


def race(
    data: Dataset,
    *,
    n: int = 1500,
    steps: int = 400,
    alpha: float = 2.0,
    tau: float = 0.5,
    utility: Literal["soft", "hard"] = "soft",
    label_noise: float = 0.0,
    seeds: int | None = None,
    rng: Seed = 0,
    device: str | torch.device | None = None,
) -> Iterator[RaceRecord]:
    """Race the two samplers at step size 1, then again with a step size tuned for each.

    The contestants are "uniform" and "adaptive", then "pilot" while step sizes from 1 to 16 are
    tried on a seed of their own and judged by training loss, then "uniform, tuned" and
    "adaptive, tuned". `seeds` defaults to 3 on the CPU and 5 on a GPU.
    """
    rng, (alpha, tau, rule) = check.generator(rng), _rule(alpha, tau, utility)
    task, steps = _task(data, n, label_noise, rng, device), check.size("steps", steps)
    count = (3 if task.x.device.type == "cpu" else 5) if seeds is None else seeds
    pilot_seed, *race_seeds = rng.integers(2**32, size=1 + check.size("seeds", count, most=100))
    amplitudes = {"uniform": 0.0, "adaptive": alpha}

    def run(name: str, sampler: str, rate: float, seed: int) -> Iterator[RaceRecord]:
        own = np.random.default_rng(seed)
        return _train(task, name, steps, rate, amplitudes[sampler], tau, rule, own)

    def heat(suffix: str, rates: dict[str, float]) -> Iterator[RaceRecord]:
        runs = [run(s + suffix, s, rates[s], seed) for seed in race_seeds for s in amplitudes]
        for records in zip(*runs, strict=True):
            yield from records

    def everything() -> Iterator[RaceRecord]:
        yield from heat("", dict.fromkeys(amplitudes, 1.0))
        tuned = {}
        for sampler in amplitudes:
            final_loss = {}
            for rate in _STEP_SIZES:
                for record in run("pilot", sampler, rate, pilot_seed):
                    final_loss[rate] = record.train_loss
                    yield record
            tuned[sampler] = min(final_loss, key=final_loss.__getitem__)
        yield from heat(", tuned", tuned)

    total = (4 * len(race_seeds) + 2 * len(_STEP_SIZES)) * math.ceil(steps / _RECORD_EVERY)
    return (r._replace(progress=done / total) for done, r in enumerate(everything(), start=1))


def _train(
    task: _Task,
    name: str,
    steps: int,
    rate: float,
    alpha: float,
    tau: float,
    utility: str,
    rng: np.random.Generator,
) -> Iterator[RaceRecord]:
    x, y, device, (n, inputs) = task.x, task.y, task.x.device, task.x.shape
    first, second = (
        rng.normal(0, a**-0.5, (a, b)) for a, b in [(inputs, _HIDDEN), (_HIDDEN, _CLASSES)]
    )
    weights = [
        place(w, device).requires_grad_()
        for w in (first, np.zeros(_HIDDEN), second, np.zeros(_CLASSES))
    ]
    log_weights, visits = place(np.zeros(n), device), np.zeros(n)
    seconds = log_ratio = 0.0

    def logits(rows: torch.Tensor) -> torch.Tensor:
        return torch.addmm(weights[3], torch.addmm(weights[1], rows, weights[0]).relu(), weights[2])

    for start in range(0, steps, _RECORD_EVERY):
        began, drawn, ratios = time.perf_counter(), [], place(0.0, device)
        for luck in place(rng.random((min(_RECORD_EVERY, steps - start), _BATCH)), device):
            if alpha:
                log_chances = log_weights.log_softmax(dim=0)
                ends = log_chances.exp().cumsum(dim=0)
                index = torch.searchsorted(ends, luck * ends[-1]).clamp(max=n - 1)
                ratios += (log_chances[index] + math.log(n)).sum()
            else:
                index = (luck * n).long().clamp(max=n - 1)
            rows, labels = x[index], y[index]
            with torch.enable_grad():
                gradients = torch.autograd.grad(cross_entropy(logits(rows), labels), weights)
            with torch.no_grad():
                for weight, gradient in zip(weights, gradients, strict=True):
                    weight.sub_(gradient, alpha=rate)
                if alpha:  # an example drawn twice is assigned the same value twice: one update
                    useful = _utility(logits(rows), labels, utility)
                    log_weights[index] = tau * log_weights[index] + alpha * useful
            drawn.append(index)
        log_ratio += ratios.item()  # this waits for the device, so the clock is fair
        seconds += time.perf_counter() - began

        visits += np.bincount(torch.cat(drawn).cpu().numpy(), minlength=n)
        top, step = np.argsort(-visits, kind="stable")[:_SHOWN], start + len(drawn)
        with torch.no_grad():
            loss = cross_entropy(logits(x), y).item()
            wrong = (logits(task.x_test).argmax(dim=1) != task.y_test).float().mean().item()
        log_chance = log_weights.log_softmax(dim=0).cpu().numpy().astype(np.float64)
        yield RaceRecord(
            contestant=name,
            step_size=rate,
            step=step,
            progress=step / steps,
            device=str(device),
            seconds=seconds,
            train_loss=loss if math.isfinite(loss) else math.inf,
            test_error=wrong,
            step_kl=max(float(np.exp(log_chance) @ (log_chance + math.log(n))), 0.0)
            if alpha
            else 0.0,
            log_ratio=log_ratio,
            noisy_share=float(np.exp(log_chance) @ task.noisy),
            favourites=task.images[top],
            favourite_is_noisy=task.noisy[top],
        )


def _utility(logits: torch.Tensor, labels: torch.Tensor, kind: str) -> torch.Tensor:
    if kind == "hard":
        return (logits.argmax(dim=1) != labels).float()
    return (1 - logits.softmax(dim=1).gather(1, labels[:, None])[:, 0]).nan_to_num(1.0)
