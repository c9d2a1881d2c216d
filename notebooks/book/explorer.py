"""Something to move: a picture that is drawn again whenever one of its controls changes.

The same drawing serves three places: live in JupyterLab, as a still in the saved notebook, and
as frames on the website, one for each combination of the controls' options.
"""

import html
import io
import itertools
import json
import time
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import ipywidgets as widgets
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from book.display import say
from lexsense import LexsenseError
from research.settings import figure_folder

WIDGET = "application/vnd.jupyter.widget-view+json"
DPI = 80
type View = Figure | tuple[Figure, pd.DataFrame]
EXPLORERS: dict[str, "Explorer"] = {}  # those of the running chapter

_WIDE = {"style": {"description_width": "initial"}, "layout": {"width": "min(100%, 26em)"}}


def slider(label: str, options: Sequence, value: object) -> widgets.SelectionSlider:
    return widgets.SelectionSlider(description=label, options=options, value=value, **_WIDE)


def menu(label: str, options: Sequence[str], value: str = "") -> widgets.Dropdown:
    return widgets.Dropdown(description=label, options=options, value=value or options[0], **_WIDE)


def switch(label: str) -> widgets.Checkbox:
    return widgets.Checkbox(True, description=label, indent=False, layout={"width": "auto"})


def box(label: str, examples: Sequence[str]) -> widgets.Combobox:
    """Free text, read on Enter. With no kernel, the website offers only the examples."""
    return widgets.Combobox(
        examples[0], description=label, options=examples, continuous_update=False, **_WIDE
    )


def _options(control: widgets.ValueWidget) -> Sequence:
    return getattr(control, "options", (False, True))


class Explorer:
    def __init__(self, draw: Callable[..., View], controls: dict[str, widgets.ValueWidget]) -> None:
        self.draw, self.controls = draw, controls
        self.frame = lru_cache(512)(self._frame)
        self.picture = widgets.Image(layout={"max_width": "100%", "align_self": "flex-start"})
        self.message, self.table = widgets.HTML(), widgets.HTML()
        self.table.add_class("jp-RenderedHTMLCommon")
        row = widgets.HBox([*controls.values()], layout={"flex_flow": "row wrap"})
        self.widget = widgets.VBox([row, self.message, self.picture, self.table])
        self.picture.value, self.table.value = self.frame(*self.values())
        for control in controls.values():
            control.observe(self._redraw, "value")

    def values(self) -> list:
        return [control.value for control in self.controls.values()]

    def _frame(self, *values: object) -> tuple[bytes, str]:
        view = self.draw(**dict(zip(self.controls, values)))
        figure, table = view if isinstance(view, tuple) else (view, None)
        picture = io.BytesIO()
        figure.savefig(picture, format="png", dpi=DPI, pil_kwargs={"compress_level": 3})
        return picture.getvalue(), "" if table is None else table.to_html(index=False, border=0)

    def _redraw(self, change: dict) -> None:
        if isinstance(change["owner"], widgets.Combobox):
            self.message.value = "Working…"
        try:
            self.picture.value, self.table.value = self.frame(*self.values())
            self.message.value = ""
        except LexsenseError as error:
            self.message.value = f"<span role='alert'>{html.escape(str(error))}</span>"

    def grid(self) -> list[tuple]:
        return list(itertools.product(*map(_options, self.controls.values())))

    def seconds(self) -> list[float]:
        """The time to draw each of a dozen frames afresh, once their model is loaded."""
        found, grid = [], self.grid()
        for values in grid[:: len(grid) // 12 + 1]:
            self.frame(*values)
            started = time.perf_counter()
            self._frame(*values)
            found.append(time.perf_counter() - started)
        return found

    def write_frames(self, folder: Path, caption: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        tables = []
        for number, values in enumerate(self.grid()):
            picture, table = self.frame(*values)
            (folder / f"{number}.png").write_bytes(picture)
            tables.append(table)
        controls = [
            {
                "kind": type(control).__name__,
                "label": control.description,
                "options": [str(option) for option in _options(control)],
                "start": _options(control).index(control.value),
            }
            for control in self.controls.values()
        ]
        described = {"controls": controls, "tables": tables, "caption": " ".join(caption.split())}
        (folder / "frames.json").write_text(json.dumps(described), "utf-8")


def explore(name: str, draw: Callable[..., View], caption: str, **controls: object) -> None:
    """`draw` is called with each control's value, under the control's keyword."""
    explorer = EXPLORERS[name] = Explorer(draw, controls)
    # A reader with no kernel, such as GitHub, falls back from each widget to what is beside it.
    stills = [(explorer.widget, "image/png", bytes(explorer.picture.value))]
    stills += [(widgets.Box(), "text/html", explorer.table.value)] * bool(explorer.table.value)
    for widget, kind, still in stills:
        bundle = {WIDGET: widget._repr_mimebundle_()[WIDGET], kind: still, "text/plain": name}
        display(bundle, raw=True, metadata={"explorer": name})
    say(f"**Try it.** {caption}")
    if folder := figure_folder():
        explorer.write_frames(Path(folder, "frames", name), caption)
