"""A picture that grows while something trains."""

import asyncio
import contextlib
import html
import inspect
import os
import time
from collections.abc import Callable, Coroutine, Iterable
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import ipywidgets as widgets

from pacbayes_teach import _checks as check
from pacbayes_teach import datasets
from pacbayes_teach.ui import _colab, _interrupts, _latest, _notices, _outputs, _saving
from pacbayes_teach.ui._picture import Frame, Panels, Picture
from pacbayes_teach.ui._snapshot import snapshot
from pacbayes_teach.ui._training import Training, duration
from pacbayes_teach.ui.controls import Choice


def _name(function: Callable[..., object]) -> str:
    """What a function is called, which stays the same when its cell is run again."""
    named = function.func if isinstance(function, partial) else function
    return str(getattr(named, "__qualname__", type(named).__qualname__))


class LivePanel:
    """Start, Stop and Reset around a generator. Make it the last line of a cell to show it.

    The run shares the kernel's event loop, so other cells and sliders keep working. It pauses at
    each record, which should therefore come at least a few times a second. If the environment
    variable ``PACBAYES_RUN_TO_END`` is set, showing the panel runs it to the end first.

    Each finished run is added to ``figures/``, and a saved notebook shows the latest run.
    Interrupting the kernel acts as Stop. If a data set is missing, the panel offers to fetch it.

    Parameters
    ----------
    train
        Called as ``train(**values)``. It yields records, each with a `progress` from 0 to 1 and
        the name of its `device`.
    draw
        Called as ``draw(ax, records)`` with the records so far, at first none. Otherwise it is
        like an `Explorer`'s drawing function.
    **controls
        A `Slider` or `Choice` for each argument of `train`. Moving one resets the panel.
    """

    _latest: ClassVar[dict[tuple[str, str], "LivePanel"]] = {}

    def __init__(
        self,
        train: Callable[..., Iterable[Any]],
        draw: Callable[..., object],
        /,
        *,
        panels: Panels = 1,
        **controls: Choice,
    ) -> None:
        check.function("train", train)
        check.function("draw", draw)
        for name, control in controls.items():
            if not isinstance(control, Choice):
                raise TypeError(f"{name} must be a Slider or a Choice, but got {control!r}")
        try:
            inspect.signature(train).bind(**controls)
        except TypeError as error:
            raise TypeError(f"train must take one argument per control: {error}") from None
        self._train: Callable[..., Any] = snapshot(train)
        self._picture = Picture(snapshot(draw), panels)
        self.controls, self.description = controls, _outputs.description(draw)
        self._task: asyncio.Future[None] | None = None
        self._forecasts: dict[str, str] = {}  # for the settings that have been tried

        self._inputs = {name: control._widget() for name, control in controls.items()}
        for widget in self._inputs.values():
            widget.observe(lambda _: self.reset(), "value")
        actions = {"Start": self.start, "Stop": self.stop, "Reset": self.reset}
        actions["Download"] = self._download
        narrow = {"width": "7em"}  # so that the status fits beside them, and the picture stays put
        self._buttons = {name: widgets.Button(description=name, layout=narrow) for name in actions}
        for name, action in actions.items():
            self._buttons[name].on_click(lambda _, action=action: action())
        self._bar, self._status = widgets.FloatProgress(min=0, max=1, layout=narrow), widgets.HTML()
        self._screen = _outputs.Screen(
            self._inputs.values(),
            [*self._buttons.values(), self._bar, self._status],
            saver=_saving.SaveMenu(draw, self._export),
        )
        self.widget = self._screen.widget
        self.reset()

        # Running a cell again must not leave its earlier run going unseen.
        names = _name(train), _name(draw)
        if names in self._latest:
            self._latest[names]._discard()  # its file stays, for the notebook as last saved
        self._latest[names] = self

    @property
    def values(self) -> dict[str, Any]:
        return {name: widget.value for name, widget in self._inputs.items()}

    @property
    def records(self) -> list[Any]:
        return self._training.records

    @property
    def error(self) -> Exception | None:
        """What ended the run, if anything did. It is shown under the buttons."""
        return self._training.error

    @property
    def running(self) -> bool:
        return self._task is not None

    def start(self) -> None:
        """Begin, or go on after `stop`. This needs a running event loop, as Jupyter has."""
        if not self.running:
            if self._training.over:
                self.reset()
            self._launch(self._run_politely)

    def stop(self) -> None:
        if self.running:
            self._cancel()
            self._redraw()
            self._keep()

    def reset(self) -> None:
        """Discard the run, here and in what the notebook saves."""
        self._discard()
        self._keep()

    def _discard(self) -> None:
        self._cancel()
        self._training = Training(partial(self._train, **self.values))
        self.drawing_seconds = 0.0
        self._screen.saver.forget()
        self._redraw()

    def run(self) -> None:
        """Run to the end without returning, and raise whatever went wrong."""
        self.stop()
        while not self._training.over:
            self._advance()
        self._redraw()
        self._keep()
        if self.error is not None:
            raise self.error

    def save(self, path: str | os.PathLike[str], *, caption: bool = True) -> Path:
        """Write the run so far to a file, as `Explorer.save` does."""
        return _saving.save(path, lambda kind: self._export(kind, caption))

    def _export(self, kind: str, caption: bool = True) -> bytes:
        words = self._caption() if caption else None
        return self._picture.export({"records": self.records}, kind, words)

    def _launch(self, work: Callable[[], Coroutine[None, None, None]], status: str = "") -> None:
        loop = asyncio.get_running_loop()
        if _colab.here():
            self._task = loop.create_future()  # so that the panel counts as running
            self._report(status)
            _colab.finish(work())
            self.stop()
        else:
            self._task = loop.create_task(work())
            _interrupts.watch(self._task, self.stop)
            self._report(status)

    def _download(self) -> None:
        notice = _notices.notice(self.error)
        if self.running or notice is None:  # a second click that was already on its way
            return

        async def fetch_and_run() -> None:
            _interrupts.listen()
            try:
                await _colab.aside(
                    partial(datasets.load, notice.download, download=True, progress=False)
                )
            except Exception as error:
                self._training.error = error
            await self._run_politely()

        self.reset()
        self._launch(fetch_and_run, f"Downloading {notice.download}…")

    def _cancel(self) -> None:
        if self._task is not None:
            self._task.cancel()
            self._task = None

    async def _run_politely(self) -> None:
        self._keep()  # the run before is no longer the latest, even if this one never ends
        next_picture = 0.0
        with contextlib.suppress(KeyboardInterrupt):  # out of a task, it would end the kernel
            while not self._training.over:
                _interrupts.listen()
                await _colab.pause()
                pause = time.perf_counter() + 0.05
                self._advance()
                while time.perf_counter() < pause and not self._training.over:
                    self._advance()
                if (now := time.perf_counter()) >= next_picture:
                    self._redraw()
                    drawing = time.perf_counter() - now
                    self._training.seconds += drawing
                    # The first picture is slow, as it lays out the axes. The next will not be.
                    next_picture = now + max(0.25, 8 * drawing if next_picture else 0)
        self.stop()

    def _advance(self) -> None:
        try:
            self._training.advance()
        except KeyboardInterrupt:
            self.reset()
            raise

    def _redraw(self) -> None:
        began = time.perf_counter()
        try:
            self.png, self.readout = self._picture.frame({"records": self.records})
        except Exception as error:
            self.png, self.readout, self._training.error = b"", "", self.error or error
        notice = _notices.notice(self.error) is not None
        self._screen.show(Frame(self.png, self.readout), self._message(), notice)
        self._report()
        self.drawing_seconds += time.perf_counter() - began

    def _message(self) -> str:
        if self.error is None:
            return ""
        if notice := _notices.notice(self.error):
            return notice.text
        return "The run failed.\n" + _outputs.explain(self.error, self._train, self._picture.draw)

    def _report(self, text: str = "") -> None:
        notice = _notices.notice(self.error)
        self._buttons["Start"].disabled = self.running
        self._buttons["Stop"].disabled = not self.running or _colab.here()
        self._buttons["Download"].layout.display = None if notice and notice.download else "none"
        training, settings = self._training, _outputs.settings(self.controls, self.values)
        self._bar.value = training.progress
        if (left := training.left()) is not None:
            whole = duration(training.seconds + left)
            self._forecasts[settings] = f": about {whole}{training.where}"
        idle = f"Press Start{self._forecasts.get(settings, '')}"
        self._status.value = html.escape(text or training.status(self.running) or idle)

    def _caption(self) -> str:
        settings = _outputs.settings(self.controls, self.values)
        return f"{self._training.caption(self.running)}. {settings}".strip()

    def _still(self) -> _outputs.Still:
        if not self.png:
            return _outputs.Still.of(Frame(b"", ""), "", "", self._message())
        return _latest.embedded(self.png, self.description, f"{self.readout}\n{self._caption()}")

    def _keep(self) -> None:
        """Put the run where neither a reload nor a restart can lose it."""
        if not self._screen.watched:
            return
        still, saver = self._still(), self._screen.saver
        if self._training.finished and not self.error:
            saver.add("png", lambda _: still.png)
        try:
            still = _latest.linked(still, self.widget.model_id)
        except OSError as error:
            saver.status.value = f"Not saved: {error}"
        self._screen.replace(still)

    def _ipython_display_(self) -> None:
        if _outputs.building():
            self.run()
        self._screen.display(self._still)
        self._keep()
