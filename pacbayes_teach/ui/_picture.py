"""Run a matplotlib drawing function again and again, quickly.

Nearly all the cost of a figure is in its furniture: ticks, labels, legend and layout. So that is
drawn once and kept as pixels. Each frame restores the pixels and paints only what the function
added. If the function changes the furniture, the figure is built afresh: slower, never stale.
"""

import copy
import io
import textwrap
import threading
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, NullFormatter

from pacbayes_teach import _checks as check
from pacbayes_teach.ui._png import encode
from pacbayes_teach.ui.style import course_style
from pacbayes_teach.ui.text import plain

_ONE_AT_A_TIME = threading.Lock()  # matplotlib's settings and fonts are shared by all threads


#: A number of panels side by side, or (rows, columns).
Panels: TypeAlias = int | tuple[int, int]


class Frame(NamedTuple):
    png: bytes
    readout: str


class Picture:
    """Turns ``draw(axes, **values)`` into PNG frames."""

    def __init__(self, draw: Callable[..., object], panels: Panels) -> None:
        shape = panels if isinstance(panels, tuple) and len(panels) == 2 else (1, panels)
        self.draw, self.grid = draw, [check.size("panels", count, most=4) for count in shape]
        self._furniture: object = None

    def frame(self, values: Mapping[str, Any]) -> Frame:
        with _ONE_AT_A_TIME, course_style():
            known, self._furniture = self._furniture, None  # an error leaves nothing to reuse
            if known is not None:
                readout = self._redraw(values)
            if known is None or self._read_furniture() != known:
                readout = self._rebuild(values)
            self._canvas.restore_region(self._background)
            for ax in self._canvas.figure.axes:
                for artist in sorted(_added(ax), key=Artist.get_zorder):
                    ax.draw_artist(artist)
            self._furniture = self._read_furniture()
            return Frame(encode(np.asarray(self._canvas.buffer_rgba())), readout)

    def export(self, values: Mapping[str, Any], kind: str, settings: str | None) -> bytes:
        """A file in the format `kind`. With `settings`, they and the readout are written below."""
        figure, file = Figure(), io.BytesIO()
        with _ONE_AT_A_TIME, course_style():
            readout = copy.copy(self).compose(figure, values)  # a copy, so that we keep our axes
            figure.draw_without_rendering()  # the layout makes no room for an anchored legend
            figure.set_layout_engine("none")
            for legend in figure.legends:  # or it would sink with the page's edge, onto the words
                legend.set_bbox_to_anchor((0, 0, 1, 1), figure.transFigure)
            if settings is not None:
                width = int(11 * figure.get_figwidth())
                lines = [textwrap.fill(s, width) for s in [*readout.splitlines(), settings] if s]
                words = "\n".join(lines)
                figure.text(0.01, -0.02, words, va="top", size=11, parse_math=False)
            figure.savefig(file, format=kind, dpi=200, bbox_inches="tight")
        return file.getvalue()

    def compose(self, figure: Figure, values: Mapping[str, Any]) -> str:
        """Draw everything on an empty figure, legend included, and return the readout."""
        rows, columns = self.grid
        figure.set_size_inches(10 if columns > 1 else 8.5, (18 + 26 * rows) / 10)
        figure.set_layout_engine("constrained")
        self._axes = list(figure.subplots(rows, columns, squeeze=False).flat)
        readout = self._call(values)
        for axis in (axis for ax in figure.axes for axis in (ax.xaxis, ax.yaxis)):
            if axis.get_scale() == "log" and axis.isDefault_majfmt:
                _write_out_ticks(axis)
        if entries := _legend_entries(figure):
            columns = _columns(list(entries), characters=9.3 * figure.get_figwidth())
            keys = [_key(handle) for handle in entries.values()]
            figure.legend(keys, entries, loc="outside lower center", ncols=columns)
        return readout

    def _call(self, values: Mapping[str, Any]) -> str:
        fresh = {
            name: copy.deepcopy(value) if isinstance(value, np.random.Generator) else value
            for name, value in values.items()
        }
        readout = self.draw(self._axes if len(self._axes) > 1 else self._axes[0], **fresh)
        for ax in self._axes:
            if (legend := ax.get_legend()) is not None:
                legend.remove()  # curves would paint over it; its entries go below the panels
        return readout if isinstance(readout, str) else ""

    def _rebuild(self, values: Mapping[str, Any]) -> str:
        figure = Figure(dpi=100)
        self._canvas = FigureCanvasAgg(figure)
        readout = self.compose(figure, values)
        shown = [artist for ax in figure.axes for artist in _added(ax) if artist.get_visible()]
        for artist in shown:
            artist.set_visible(False)
        self._canvas.draw()
        self._background = self._canvas.copy_from_bbox(figure.bbox)
        for artist in shown:
            artist.set_visible(True)
        return readout

    def _redraw(self, values: Mapping[str, Any]) -> str:
        for ax in self._axes:
            _wipe(ax)
        return self._call(values)

    def _read_furniture(self) -> object:
        """All that the kept pixels depend on, or None if the figure has parts that are not ours."""
        figure = self._canvas.figure
        if figure.axes != self._axes or figure.texts or any(a.child_axes for a in self._axes):
            return None
        legend = [
            (label, to_hex(h.get_color()), h.get_linestyle(), h.get_marker())
            if isinstance(h, Line2D)
            else label
            for label, h in _legend_entries(figure).items()
        ]
        return legend, [_describe(ax) for ax in self._axes]


def _added(ax: Axes) -> list[Artist]:
    return [*ax.images, *ax.collections, *ax.patches, *ax.lines, *ax.texts, *ax.artists, *ax.tables]


def _wipe(ax: Axes) -> None:
    """Undo a drawing function's work, at a small part of the cost of ``ax.clear()``."""
    for artist in _added(ax):
        artist.remove()
    ax.containers.clear()
    ax.set_prop_cycle(None)
    ax.relim()
    for text in (ax.title, ax.xaxis.label, ax.yaxis.label):
        text.set_text("")
    for axis, set_scale in ((ax.xaxis, ax.set_xscale), (ax.yaxis, ax.set_yscale)):
        if axis.get_scale() != "linear" or not (axis.isDefault_majloc and axis.isDefault_majfmt):
            set_scale("linear")  # which also restores the default ticks
    ax.set_xlim(0, 1, auto=True)
    ax.set_ylim(0, 1, auto=True)


def _describe(ax: Axes) -> list[object]:
    facts: list[object] = [ax.get_xlim(), ax.get_ylim(), ax.get_aspect(), ax.axison]
    facts += [ax.get_facecolor(), ax.get_title("left"), ax.get_title(), ax.get_title("right")]
    for axis in (ax.xaxis, ax.yaxis):
        facts += [axis.get_scale(), axis.get_label_text()]
        if not (axis.isDefault_majloc and axis.isDefault_majfmt):
            places = list(axis.get_majorticklocs())
            facts += [places, axis.get_major_formatter().format_ticks(places)]
    return facts


def _write_out_ticks(axis: Axis) -> None:
    """Label a logarithmic axis 10, 100, 1,000, with exponents only where room is short."""
    low, high = sorted(axis.get_view_interval())
    if high / low >= 10:
        zeros = 3 if high / low > 2e4 else 6
        axis.set_major_formatter(FuncFormatter(lambda value, _: plain(value, zeros)))
        axis.set_minor_formatter(NullFormatter())
        axis.isDefault_majfmt = True


def _legend_entries(figure: Figure) -> dict[str, Artist]:
    entries: dict[str, Artist] = {}
    for ax in figure.axes:
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True):
            entries.setdefault(label, handle)
    return entries


def _key(handle: Artist) -> Artist:
    """A curve with one marked point gets a key without the marker, which would hide its dashes."""
    if not isinstance(handle, Line2D) or handle.get_markevery() is None:
        return handle
    key = Line2D([], [])
    key.update_from(handle)
    key.set_marker("none")
    return key


def _columns(labels: list[str], characters: float) -> int:
    """As many legend columns as fit, reckoning each key and its gap at eight characters."""
    for rows in range(1, len(labels)):
        columns = np.array_split([len(label) + 8 for label in labels], -(-len(labels) // rows))
        if sum(column.max() for column in columns) <= characters:
            return len(columns)
    return 1
