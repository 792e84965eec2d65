"""Controls, a picture and a readout, with a still for readers who have no kernel."""

import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import numpy as np

from pacbayes_teach import _checks as check
from pacbayes_teach.ui import _outputs, _saving
from pacbayes_teach.ui._picture import Frame, Panels, Picture
from pacbayes_teach.ui._snapshot import snapshot
from pacbayes_teach.ui.controls import Choice, NewSample


class Explorer:
    """Sliders around an ordinary matplotlib function. Make it the last line of a cell to show it.

    Parameters
    ----------
    draw
        Called as ``draw(ax, **values)`` on every move. Labelled curves enter the legend, a
        returned string becomes the readout, and the docstring is the picture's alt text. It sees
        the notebook's variables as they were when the explorer was made.
    panels
        With more than one, `draw` receives a list of axes, side by side. A pair gives the numbers
        of rows and columns.
    **controls
        A `Slider`, `Choice` or `NewSample` for each of the other arguments of `draw`.

    Attributes
    ----------
    png, readout
        The present picture and the text under it.
    error
        What `draw` raised at the present settings, or None. It is shown under the controls.

    Examples
    --------
    >>> from pacbayes_teach.ui import Slider
    >>> def line(ax, slope):
    ...     "A line through the origin."
    ...     ax.plot([0, 1], [0, slope])
    ...     ax.set(xlim=(0, 1), ylim=(0, 3))
    ...     return f"height {slope}"
    >>> explorer = Explorer(line, slope=Slider("slope", 0, 3, start=1))
    >>> explorer.set(slope=2)
    >>> explorer.readout
    'height 2'
    """

    def __init__(
        self, draw: Callable[..., object], /, *, panels: Panels = 1, **controls: Choice | NewSample
    ) -> None:
        self._picture = _picture(draw, panels, controls)
        self.controls, self.description = controls, _outputs.description(draw)
        self.values: dict[str, Any] = {name: control.start for name, control in controls.items()}
        self.png, self.readout = b"", ""
        self.error: Exception | None = None

        self._inputs = {name: self._connect(name, control) for name, control in controls.items()}
        self._screen = _outputs.Screen(
            self._inputs.values(), saver=_saving.SaveMenu(draw, self._export)
        )
        self.widget = self._screen.widget
        self._redraw()

    def set(self, **values: Any) -> None:
        """Move controls from code, and redraw once. A `NewSample` takes a seed."""
        for name, value in values.items():
            control = self.controls.get(name)
            if control is None:
                raise ValueError(f"{name} is not among the controls: {', '.join(self.controls)}")
            if isinstance(control, NewSample):
                values[name] = NewSample(value).start
            elif value in control.options:
                values[name] = control.options[control.options.index(value)]
            else:
                raise ValueError(f"{name} must be one of {control.options}, but got {value!r}")
        self.values.update(values)
        for name, value in values.items():
            if isinstance(self.controls[name], Choice):
                self._inputs[name].value = value
        self._redraw()

    def save(self, path: str | os.PathLike[str], *, caption: bool = True) -> Path:
        """Write the present view to a ``.pdf``, ``.svg`` or ``.png`` file, and return its path.

        The readout and the settings go under the picture, unless `caption` is false. Like
        ``savefig``, this replaces a file of the same name; the widget's Save menu never does.
        """
        return _saving.save(path, lambda kind: self._export(kind, caption))

    def _export(self, kind: str, caption: bool = True) -> bytes:
        settings = _outputs.settings(self.controls, self.values) if caption else None
        return self._picture.export(self._arguments(), kind, settings)

    def _connect(self, name: str, control: Choice | NewSample) -> Any:
        def moved(change: Any) -> None:
            if change.new != self.values[name]:
                self.set(**{name: change.new})

        if isinstance(control, NewSample):
            widget = widgets.Button(description="New sample", layout={"width": "max-content"})
            widget.on_click(lambda _: self.set(**{name: self.values[name] + 1}))
        else:
            widget = control._widget()
            widget.observe(moved, "value")
        return widget

    def _arguments(self) -> dict[str, Any]:
        return {
            name: np.random.default_rng(v) if isinstance(self.controls[name], NewSample) else v
            for name, v in self.values.items()
        }

    def _redraw(self) -> None:
        try:
            self.png, self.readout = self._picture.frame(self._arguments())
            self.error = None
        except Exception as error:  # in a callback, Jupyter would hide it in its log console
            self.png, self.readout, self.error = b"", "", error
        self._screen.show(Frame(self.png, self.readout), self._message())
        self._screen.saver.forget()
        self._screen.replace_soon(self._still)

    def _message(self) -> str:
        return _outputs.explain(self.error, self._picture.draw) if self.error else ""

    def _still(self) -> _outputs.Still:
        note = _outputs.still_note(self.controls, self.values)
        return _outputs.Still.of(
            Frame(self.png, self.readout), self.description, note, self._message()
        )

    def _ipython_display_(self) -> None:
        self._screen.display(self._still)


def still(draw: Callable[..., object], /, *, panels: Panels = 1) -> None:
    """Show a picture that has no controls, in the style of an `Explorer`."""
    _outputs.Still.of(_picture(draw, panels, {}).frame({}), _outputs.description(draw), "").send()


def _picture(draw: Callable[..., object], panels: Panels, controls: dict[str, Any]) -> Picture:
    check.function("draw", draw)
    for name, control in controls.items():
        if not isinstance(control, Choice | NewSample):
            raise TypeError(f"{name} must be a Slider, Choice or NewSample, but got {control!r}")
    try:
        inspect.signature(draw).bind(None, **controls)
    except TypeError as error:
        raise TypeError(
            f"draw must take the axes, then one argument per control: {error}"
        ) from None
    return Picture(snapshot(draw), panels)
