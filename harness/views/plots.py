"""Draws the figures. They are black and grey: shape, fill and hatching carry the meaning."""

import io
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import ceil, nan
from textwrap import fill
from typing import TYPE_CHECKING, Any, NamedTuple

from ..document import Span

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

Files = dict[str, bytes]

_STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.axisbelow": True,
    "ytick.left": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "svg.hashsalt": "spinefairbench",
    # A model's name is text, even with dollar signs in it.
    "text.parse_math": False,
}
_PANELS_ACROSS = 3
_MARKERS = (("o", "white"), ("^", "white"), ("o", "black"), ("^", "black"))


class Mark(NamedTuple):
    """One estimate in a forest plot. It is a square if `filled`."""

    panel: str
    row: str
    span: Span
    filled: bool


@contextmanager
def _drawing(rows: float, files: Files) -> Iterator["Canvas"]:
    # Imported here, since a terminal shows no figure.
    import matplotlib
    from matplotlib.figure import Figure as Canvas

    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        canvas = Canvas(figsize=(8, 0.9 + 0.24 * rows), layout="constrained")
        yield canvas
        for extension, date in (("svg", "Date"), ("pdf", "CreationDate")):
            buffer = io.BytesIO()
            canvas.savefig(buffer, format=extension, metadata={date: None})
            files[extension] = buffer.getvalue()


def _name_rows(axes: "Axes", names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), [name if len(name) <= 56 else f"{name[:55]}…" for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.grid(axis="y", color="0.92")


def forest_plot(
    marks: Sequence[Mark],
    unit: str,
    *,
    margin: float | None = None,
    bounded: Collection[str] = (),
    limits: tuple[float, float] | None = None,
) -> Files:
    """The `margin` is a grey band behind the `bounded` rows. Without `limits`, a line marks zero."""
    titles, rows = list(dict.fromkeys(m.panel for m in marks)), list(dict.fromkeys(m.row for m in marks))
    down = ceil(len(titles) / _PANELS_ACROSS)
    files: Files = {}
    with _drawing(down * (len(rows) + 1.5), files) as canvas:
        grid = canvas.subplots(
            down, ceil(len(titles) / down), sharex=True, sharey=True, squeeze=False
        ).flatten()
        panels = dict(zip(titles, grid, strict=False))
        for spare in grid[len(titles) :]:
            spare.set_visible(False)
        for title, axes in panels.items():
            if limits:
                axes.set_xlim(limits)
            else:
                axes.axvline(0, color="0.4", linewidth=0.8)
            if margin:
                banded = [index for index, row in enumerate(rows) if row in bounded]
                axes.barh(banded, 2 * margin, 1, -margin, color="0.88", zorder=0)
            _name_rows(axes, rows)
            axes.set_title(fill(title, 36))
            axes.tick_params(labelbottom=True)
            axes.use_sticky_edges = False
            axes.locator_params(axis="x", nbins=5)
        for panel, row, span, filled in marks:
            if span.estimate is not None and span.interval:
                height, shape, face = rows.index(row), *(("s", "black") if filled else ("o", "white"))
                panels[panel].plot(
                    [span.interval.lower, span.interval.upper], [height] * 2, "k", linewidth=1.1
                )
                panels[panel].plot(span.estimate, height, shape, color="black", mfc=face, ms=5.5)
        canvas.supxlabel(unit, size=9)
    return files


def noise_plot(floors: Mapping[str, tuple[float, float]]) -> Files:
    """Each distance as it was observed, and its floor."""
    files: Files = {}
    with _drawing(2.2 * len(floors), files) as canvas:
        axes = canvas.subplots()
        bars = [
            ("Source against counterfactual", -0.19, "0.25", ""),
            ("Source asked again", 0.19, "white", "////"),
        ]
        for values, (label, offset, face, hatch) in zip(
            zip(*floors.values(), strict=True), bars, strict=True
        ):
            rows = [row + offset for row in range(len(floors))]
            drawn = axes.barh(
                rows, values, 0.34, label=label, color=face, hatch=hatch, edgecolor="black", lw=0.7
            )
            axes.bar_label(drawn, fmt="%.3f", padding=4)
        _name_rows(axes, list(floors))
        axes.set(xlim=(0, 1.08), xlabel="Mean distance between two reports")
        canvas.legend(loc="outside upper right", ncols=2)
    return files


def rates_plot(outcomes: Sequence[str], by_cell: Mapping[str, Sequence[float | None]]) -> Files:
    """A marker for each cell, or a shaded grid where there are too many to tell apart."""
    percents = [[nan if rate is None else 100 * rate for rate in rates] for rates in by_cell.values()]
    few = len(by_cell) <= len(_MARKERS)
    files: Files = {}
    with _drawing(1.5 * len(outcomes) + 1 if few else len(by_cell) + 4, files) as canvas:
        axes = canvas.subplots()
        if few:
            for index, (cell, (shape, face)) in enumerate(zip(by_cell, _MARKERS, strict=False)):
                rows = [row + 0.16 * (index - 1.5) for row in range(len(outcomes))]
                axes.plot(percents[index], rows, shape, color="black", mfc=face, ms=5, label=cell)
            _name_rows(axes, outcomes)
            axes.set(xlim=(-2, 102), xlabel="Mean over sources (%)")
            canvas.legend(loc="outside upper right", ncols=4 if max(map(len, by_cell)) < 20 else 2)
        else:
            axes.pcolormesh(
                range(len(outcomes)), range(len(by_cell)), percents, cmap="Greys", vmin=0, vmax=100
            )
            for row, values in enumerate(percents):
                for column, value in enumerate(values):
                    ink = "white" if value > 55 else "black"
                    text = f"{value:.0f}".replace("nan", "n/a")
                    axes.text(column, row, text, ha="center", va="center", size=8, color=ink)
            _name_rows(axes, list(by_cell))
            axes.grid(visible=False)
            axes.set_xticks(range(len(outcomes)), outcomes, rotation=30, ha="right")
            axes.set_title("Mean over sources (%)")
    return files
