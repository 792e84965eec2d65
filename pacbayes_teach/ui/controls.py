"""What a learner can move. A control is a description: each explorer builds its own widget."""

import math
from collections.abc import Iterable
from typing import Any

import ipywidgets as widgets
import numpy as np

from pacbayes_teach import _checks as check
from pacbayes_teach.ui.text import plain

_DECADE = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
_WHOLE_LABEL = {"description_width": "initial"}


class Choice:
    """A menu. The drawing function receives the chosen option."""

    def __init__(self, label: str, options: Iterable[Any], *, start: Any = None) -> None:
        if not isinstance(label, str):
            raise TypeError(f"label must be text, but got {label!r}")
        self.label, self.options = label, tuple(options)
        if len(self.options) < 2:
            raise ValueError(f"options must offer at least two values, but got {self.options}")
        self.start = self.options[0] if start is None else start
        if self.start not in self.options:
            raise ValueError(f"start must be one of {self.options}, but got {start!r}")

    def _text(self, value: Any) -> str:
        return str(value)

    def _widget(self) -> Any:
        return self._build(widgets.Dropdown)

    def _build(self, kind: Any) -> Any:
        options = [(self._text(option), option) for option in self.options]
        layout = {"width": "max-content", "max_width": "100%"}
        return kind(
            options=options,
            value=self.start,
            description=self.label,
            style=_WHOLE_LABEL,
            layout=layout,
        )


class Slider(Choice):
    """A slider that stops at round numbers and shows their real values.

    It gives integers when `low`, `high`, `start` and `step` are all integers. A logarithmic
    slider has ten stops to a decade; ``zero=True`` adds a stop at 0 to its left end.

    Examples
    --------
    >>> Slider("n", 10, 100, start=50, log=True).options
    (10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100)
    """

    def __init__(
        self,
        label: str,
        low: float,
        high: float,
        *,
        start: float,
        step: float | None = None,
        log: bool = False,
        zero: bool = False,
    ) -> None:
        for name, value in {"low": low, "high": high, "start": start}.items():
            check.single(name, check.finite(name, value))
        if not low < high:
            raise ValueError(f"high must be above low = {low}, but got {high}")
        if not (low <= start <= high or (zero and start == 0)):
            raise ValueError(f"start must be in [{low}, {high}], but got {start}")
        whole = all(isinstance(v, int | np.integer) for v in (low, high, start, step or 1))
        if log:
            check.positive("low", low)
            if step is not None:
                raise ValueError(f"step must be left out of a logarithmic slider, but got {step}")
            decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)))
            stops = [float(f"{m}e{decade}") for decade in decades for m in _DECADE]
        else:
            if step is None:
                step = math.ceil((high - low) / 100) if whole else (high - low) / 100
            check.positive("step", step)
            count = check.size("(high − low)/step", math.ceil((high - low) / step), most=2000)
            stops = [float(f"{round(low / step + i, 9) * step:.9g}") for i in range(count)]
        kept = {s for s in stops if low < s < high and (not whole or s == int(s))}
        kept |= {low, high, start, *([0] if zero else [])}
        kind = int if whole else float
        super().__init__(label, map(kind, sorted(kept)), start=kind(start))

    def _text(self, value: float) -> str:
        return plain(value)

    def _widget(self) -> Any:
        return self._build(widgets.SelectionSlider)


class NewSample:
    """A button. The drawing function receives a NumPy Generator.

    The generator gives the same numbers on every redraw, until the button is pressed.
    """

    def __init__(self, seed: int = 0) -> None:
        self.start = check.size("seed", seed, least=0, most=2**53)
