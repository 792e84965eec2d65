"""All that `certify` settles before it trains, so that bad input is refused at once."""

import math
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from pacbayes_teach import _checks as check
from pacbayes_teach._checks import Seed
from pacbayes_teach.certificate import Charge
from pacbayes_teach.kernels import Split, split_rows
from pacbayes_teach.nets import _inputs, _models, _presets
from pacbayes_teach.nets.devices import choose_device
from pacbayes_teach.nets.layers import _checked_scale
from pacbayes_teach.nets.objectives import Objective, _checked_objective

_FEWEST_ROWS = 10
_TUNING = "the preset's settings"


@dataclass(frozen=True, kw_only=True)
class Plan:
    rows: _inputs.Rows
    labels: NDArray[np.int64]
    classes: NDArray[Any]
    split: Split
    encoder: _inputs.Encoder
    model: nn.Sequential
    pretrained: bool
    recipe: _presets.Recipe
    scale: float
    prior_rate: float
    delta: float
    choices: Mapping[str, int]
    objective: Objective
    device: torch.device
    rng: np.random.Generator

    def describe_centre(self) -> str:
        start = "pretrained" if self.pretrained else "random"
        count = len(self.split.prior_rows)
        training = f"and then trained on {count:,} other rows" if count else "and not trained"
        return f"weights that were {start} {training}"

    def describe_prior(self) -> str:
        return f"Gaussian with scale {self.scale:.3g}, around {self.describe_centre()}"

    def assumptions(self) -> tuple[str, ...]:
        weights = "as you declared, the pretrained weights saw none of the rows"
        return (
            weights if self.pretrained else "no pretrained weights were used",
            "the ledger lists every choice that was made after seeing the rows",
        )


def make_plan(
    x: Any,
    y: Any,
    *,
    model: nn.Sequential | None,
    pretrained: bool,
    classes: Any,
    prior_fraction: float,
    delta: float,
    preset: str,
    rng: Seed,
    device: str | torch.device | None,
    prior_scale: float | None,
    objective: Objective,
    choices: Mapping[str, int] | None,
) -> Plan:
    rows, labels, rng = _inputs.read_rows(x), _inputs.read_labels("y", y), check.generator(rng)
    if len(labels) != len(rows.numbers):
        raise ValueError(f"x has {len(rows.numbers):,} rows, but y has {len(labels):,} labels")
    if not isinstance(pretrained, bool | np.bool_):
        raise TypeError(f"pretrained must be True or False, but got {pretrained!r:.60}")
    if pretrained and model is None:
        raise ValueError("pretrained=True needs a model")
    delta = Charge.among("", delta, choices).delta
    check.numbers("delta", delta, "a number in [1e-100, 1)", lambda d: d >= 1e-100)
    if _TUNING in (choices or {}):
        raise ValueError(f"choices may not use the name {_TUNING!r}, which is charged anyway")

    split = _split(len(labels), prior_fraction, rng)
    learnt = len(split.prior_rows) > 0
    names = _classes(labels, classes, split)
    own = None if model is None else _models.own_copy(model)
    scaling: _inputs.Scaling = "none" if pretrained else "standard" if learnt else "fixed"
    as_images = own is None or any(type(layer) is nn.Conv2d for layer in own)
    encoder = _inputs.Encoder(rows, split.prior_rows, scaling, channels_first=as_images)
    recipe = _presets.choose(preset, encoder.shape, learnt or pretrained)
    if own is None or not pretrained:
        own = _models.fresh(own or (lambda: recipe.architecture(encoder.shape, len(names))), rng)

    outputs = _outputs(own, encoder.shape, rows)
    if max(outputs, 2) != len(names):
        raise ValueError(
            f"model has {outputs} outputs, but there are {len(names)} classes: {names.tolist()}. "
            "Change its last layer, or list one label for each output in classes"
        )
    if learnt and not any(p.requires_grad for p in own.parameters()):
        raise ValueError("model has nothing left to train, so use prior_fraction=0")
    widest = max(layer.in_features for layer in own if isinstance(layer, nn.Linear))
    scale = recipe.prior["noise"] / math.sqrt(widest) if prior_scale is None else prior_scale
    numbers = _inputs.class_numbers(labels, names)
    if (strays := labels[numbers < 0]).size:
        warnings.warn(
            f"{strays.size:,} of the labels in y, such as {strays.tolist()[0]!r}, are not among "
            "the classes, so they count as mistakes. To predict them, list them in classes",
            stacklevel=4,
        )
    return Plan(
        rows=rows,
        labels=numbers,
        classes=names,
        split=split,
        encoder=encoder,
        model=own,
        pretrained=bool(pretrained),
        recipe=recipe,
        scale=_checked_scale("prior_scale", scale),
        # A narrow model needs larger weights, and a pretrained one should stay near its own.
        prior_rate=recipe.prior.get("rate", 0) * (0.1 if pretrained else max(10 / widest**0.5, 1)),
        delta=delta,
        choices={_TUNING: recipe.grid_size, **(choices or {})},
        objective=_checked_objective(objective),
        device=choose_device(device),
        rng=rng,
    )


def _outputs(model: nn.Sequential, shape: tuple[int, ...], rows: _inputs.Rows) -> int:
    try:
        return _models.trace(list(model), shape)[-1][0]
    except ValueError as error:
        if not rows.text:
            raise
        raise ValueError(
            f"{error}. The text in {list(rows.text)} becomes one input for each common value; "
            "pass model=None to get a network of the right width"
        ) from error


def _split(count: int, prior_fraction: float, rng: np.random.Generator) -> Split:
    valid = check.numbers(
        "prior_fraction", prior_fraction, "in [0, 1)", lambda f: (f >= 0) & (f < 1)
    )
    share = check.single("prior_fraction", valid)
    first = round(count * share)
    if count - first < _FEWEST_ROWS or (share and first < _FEWEST_ROWS):
        raise ValueError(
            f"x has too few rows: prior_fraction={share:g} gives {first} to the prior and "
            f"{count - first} to the bound, and each needs at least {_FEWEST_ROWS}"
        )
    return split_rows(count, prior_fraction=share, rng=rng)


def _classes(labels: NDArray[Any], given: Any, split: Split) -> NDArray[Any]:
    """The list is part of the prior, so the bound rows may get it refused but never shape it."""
    present = set(labels.tolist())
    if len(present) < 2:
        raise ValueError(f"y has only one class, {present.pop()!r}, so there is nothing to learn")
    if given is not None:
        names = _inputs.read_labels("classes", sorted(given) if isinstance(given, set) else given)
        if not 2 <= len(set(names.tolist())) == len(names):
            raise ValueError(
                f"classes must list two or more distinct labels, but got {given!r:.60}"
            )
        if present.isdisjoint(names.tolist()):
            raise ValueError(f"classes has none of the labels in y, such as {present.pop()!r}")
        return names
    if not len(split.prior_rows):
        raise ValueError(
            "classes must be given when prior_fraction=0, as y may not shape the prior"
        )
    seen = labels[split.prior_rows].tolist()
    found = sorted(set(seen), key=lambda label: (isinstance(label, str), label))
    if len(found) < 2:
        raise ValueError("the prior's rows have only one class; list all the labels in classes")
    if len(found) > max(len(seen) / 2, 20):
        raise ValueError(
            f"y must hold class labels, but has {len(found):,} values in the prior's {len(seen):,} "
            "rows. If they really are classes, list them in classes"
        )
    return np.array(found, dtype=labels.dtype)
