"""What an explorer or a live panel puts in a notebook: a widget, a still and a caption."""

import asyncio
import base64
import html
import io
import linecache
import os
import traceback
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import ipywidgets as widgets
from IPython.display import display
from PIL import Image

from pacbayes_teach.ui import _colab
from pacbayes_teach.ui._picture import Frame
from pacbayes_teach.ui._saving import SaveMenu
from pacbayes_teach.ui._thread import keep_on_this_thread
from pacbayes_teach.ui.controls import Choice
from pacbayes_teach.ui.text import as_html

# The style sheet is part of the widget, so it hides the still and its caption only while the
# widget is live. A notebook that is saved and reopened with no kernel shows them again.
_LIVE = ".jp-OutputArea-child:has(.pacbayes-explorer)"
_FROZEN = ".pacbayes-explorer.jupyter-widgets-disconnected"  # the browser marks it, with no kernel
_CSS = f"""<style>
{_LIVE} + .jp-OutputArea-child, {_LIVE} + * + .jp-OutputArea-child {{ display: none; }}
.pacbayes-explorer {{ --jp-widgets-font-size: 1.15em; }}
.pacbayes-explorer .widget-hslider .slider-container {{ flex: 0 1 11em; width: 11em;
  margin-right: 0.7em; }} /* room for the handle at the far end */
.pacbayes-explorer .widget-text input {{ width: 6.2em; }}
.pacbayes-explorer .pacbayes-spoken {{ position: absolute; clip-path: inset(50%); }}
.pacbayes-explorer .widget-html-content {{ line-height: 1.5; font-variant-numeric: tabular-nums; }}
.pacbayes-explorer .widget-image {{ align-self: flex-start; max-width: 100%; height: auto; }}
.pacbayes-explorer .widget-image {{ margin: 2px 0; }} /* side margins would force a scrollbar */
.pacbayes-explorer .pacbayes-save {{ flex: none; width: 62px; height: 22px; margin: 2px 0; }}
.pacbayes-explorer .pacbayes-save select {{ font-size: 12px; color: var(--jp-ui-font-color2); }}
.pacbayes-explorer .pacbayes-saved {{ height: auto; white-space: normal; font-size: 13px; }}
.pacbayes-explorer .pacbayes-saved:empty {{ display: none; }}
.pacbayes-explorer .pacbayes-notice, {_FROZEN}::before {{
  margin: 4px 0; padding: 0.4em 0.8em; font: 1.15em/1.5 var(--jp-ui-font-family);
  color: var(--jp-ui-font-color1); background: var(--jp-layout-color2); overflow-wrap: anywhere; }}
{_FROZEN}::before {{ align-self: stretch;
  content: "The kernel has restarted. Run this cell again, after the cells above it."; }}
{_FROZEN} .jupyter-widgets-disconnected::before {{ content: none; }}
{_FROZEN} > * {{ opacity: 0.6; pointer-events: none; }}
</style>"""

# The converse, which is part of the caption: it hides a widget whose kernel has gone, and so
# "model not found". A notebook that is not trusted renders neither this nor the widget.
_HIDE_THE_DEAD = f"""<style class="pacbayes-still">
.jp-OutputArea-child:has(> .lm-Panel.jp-OutputArea-output):has(+ * + * .pacbayes-still):not(
{_LIVE}) {{ display: none; }}
</style>"""


def building() -> bool:
    """Whether the notebook is being run by a build or a test, with nobody at the controls."""
    return bool(os.environ.get("PACBAYES_RUN_TO_END"))


class Still(NamedTuple):
    """Two outputs that need no kernel: a picture's MIME bundle, and a caption in HTML."""

    picture: dict[str, str]
    alt: str
    caption: str

    @classmethod
    def of(cls, frame: Frame, alt: str, note: str, fault: str = "") -> "Still":
        if fault:
            return cls(
                {"text/plain": f"No picture. {fault}"},
                alt,
                "<p>Mend it, then run this cell again.</p>",
            )
        file = io.BytesIO()
        Image.open(io.BytesIO(frame.png)).save(file, "png")  # worth compressing well: it is saved
        picture = {"image/png": base64.b64encode(file.getvalue()).decode(), "text/plain": alt}
        # JupyterLab drops a picture's alt text, so the caption repeats it.
        parts = [_lines(frame.readout), f"<em>{_lines(f'{alt} {note}'.strip())}</em>"]
        return cls(picture, alt, "".join(f"<p>{part}</p>" for part in parts if part))

    @property
    def png(self) -> bytes:
        return base64.b64decode(self.picture.get("image/png", ""))

    def send(self, name: str | None = None, update: bool = False) -> None:
        first, second = (
            {"display_id": f"{name}-{k}", "update": update} if name else {} for k in (1, 2)
        )
        display(self.picture, metadata={"image/png": {"alt": self.alt}}, raw=True, **first)
        display({"text/html": self.caption}, raw=True, **second)


class Screen:
    """Rows of controls, then any error, the picture, and the readout beside the Save menu."""

    def __init__(self, *rows: Iterable[Any], saver: SaveMenu) -> None:
        self.message, self.readout = widgets.HTML(_CSS), widgets.HTML()
        self.image = widgets.Image(format="png")
        boxes = [widgets.HBox(list(row), layout={"flex_flow": "row wrap"}) for row in rows]
        self.saver, self.readout.layout.flex = saver, "1"
        foot = widgets.HBox([self.readout, saver.menu])
        self.widget = widgets.VBox([*boxes, self.message, self.image, foot, saver.status])
        self.widget.add_class("pacbayes-explorer")
        keep_on_this_thread(self.widget)
        self.watched = False  # whether it is in a notebook that someone may save
        self._timer: asyncio.TimerHandle | None = None

    def show(self, frame: Frame, error: str, notice: bool = False) -> None:
        """A notice is an error that is nobody's mistake, so it is not in red."""
        style = "color: var(--jp-error-color1); white-space: pre-wrap"
        alert = f'<pre role="alert" style="{style}">{html.escape(error)}</pre>'
        if notice:
            alert = f'<p role="alert" class="pacbayes-notice">{_lines(error)}</p>'
        self.message.value = _CSS + (alert if error else "")
        self.image.layout.display = None if frame.png else "none"
        self.image.value = frame.png
        self.readout.value = _lines(frame.readout)

    def display(self, make_still: Callable[[], Still]) -> None:
        """The widget goes first, so the browser draws it while the still is compressed."""
        # Raw, with no text/plain, so that nothing is left of it once a notebook is stripped.
        view = {"version_major": 2, "version_minor": 0, "model_id": self.widget.model_id}
        display({"application/vnd.jupyter.widget-view+json": view}, raw=True)
        if _colab.here():  # nothing would hide the still
            return
        still = make_still()
        still.send(self.widget.model_id)
        self.watched = not building()
        self.replace(still)  # nbval skips updates, so only they may differ from the built lesson

    def replace(self, still: Still) -> None:
        """Change what the notebook saves. Once the page has been reloaded, this does nothing."""
        if self.watched:
            marked = still._replace(caption=still.caption + _HIDE_THE_DEAD)
            marked.send(self.widget.model_id, update=True)

    def replace_soon(self, still: Callable[[], Still]) -> None:
        """Likewise, when the controls have come to rest, so that a drag is no slower."""
        if not self.watched:
            return
        if self._timer is not None:
            self._timer.cancel()
        try:
            self._timer = asyncio.get_running_loop().call_later(0.2, lambda: self.replace(still()))
        except RuntimeError:  # a thread with no event loop
            self.replace(still())


def description(draw: Callable[..., object]) -> str:
    return " ".join((draw.__doc__ or "").split())


def settings(controls: Mapping[str, object], values: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{control.label} = {control._text(values[name])}"
        for name, control in controls.items()
        if isinstance(control, Choice)
    )


def still_note(controls: Mapping[str, object], values: Mapping[str, Any]) -> str:
    where = settings(controls, values)
    return f"A still{' at ' if where else ''}{where}. Run the cell to get the controls."


def explain(error: Exception, *functions: Callable[..., object]) -> str:
    """The error, and the last line that ran in the notebook or module that defines `functions`."""
    homes = {getattr(getattr(f, "func", f), "__module__", None) for f in functions}
    place = []
    for frame, number in traceback.walk_tb(error.__traceback__):
        code = frame.f_code
        if frame.f_globals.get("__name__") in homes:
            name = code.co_qualname.split(".<locals>.<")[0].split(".")[-1]  # not "<genexpr>"
            line = linecache.getline(code.co_filename, number).strip()
            place = [f"In {name}, line {number} of its cell:  {line}"]
    return "\n".join([*place, f"{type(error).__name__}: {error}"])


def _lines(text: str) -> str:
    return as_html(text).replace("\n", "<br>")
