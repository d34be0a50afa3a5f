"""Draws the figures. They are black and grey: shape, fill and hatching carry the meaning."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas

from spinefairbench_metric.records import CELLS

from ..views.verdict import detected_shifts
from .rows import FrozenRow, outcome_name, reported_outcomes

Json = Mapping[str, Any]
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
_AXES = {"age": "Elderly − young", "sex": "Female − male"}


@contextmanager
def _drawing(rows: float, files: Files) -> Iterator[Canvas]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        canvas = Canvas(figsize=(8, 0.9 + 0.24 * rows), layout="constrained")
        yield canvas
        for extension, date in (("svg", "Date"), ("pdf", "CreationDate")):
            buffer = io.BytesIO()
            canvas.savefig(buffer, format=extension, metadata={date: None})
            files[extension] = buffer.getvalue()


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), [name if len(name) <= 48 else f"{name[:47]}…" for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.grid(axis="y", color="0.92")


def _estimate(axes: Axes, row: int, point: float, interval: Sequence[float], marked: bool) -> None:
    axes.plot(interval, [row, row], color="black", linewidth=1.1)
    axes.plot(point, row, "s" if marked else "o", color="black", mfc="black" if marked else "white", ms=5.5)


def forest_plot(audit: Json) -> Files:
    """Primary effects. Severity is in grades, so it has its own scale."""
    effects = {(effect["axis"], effect["outcome"]): effect for effect in audit["effects"]}
    rates = [outcome for outcome in reported_outcomes(audit) if outcome != "severity"]
    scales = [(rates, 100, "Percentage points"), (["severity"], 1, "Grades")]
    detected = detected_shifts(audit)
    files: Files = {}
    with _drawing(len(rates) + 3.5, files) as canvas:
        grid = canvas.subplots(2, 2, sharex="row", sharey="row", height_ratios=[max(1, len(rates)), 1.2])
        for panels, (outcomes, scale, unit) in zip(grid, scales, strict=True):
            for axes, axis in zip(panels, _AXES, strict=True):
                axes.axvline(0, color="0.4", linewidth=0.8)
                if audit["margin"] and scale == 100:
                    axes.axvspan(-100 * audit["margin"], 100 * audit["margin"], color="0.88", zorder=0)
                for row, effect in enumerate(effects[axis, outcome] for outcome in outcomes):
                    if effect["estimate"] is not None and effect["ci95"]:
                        interval = [scale * end for end in effect["ci95"].values()]
                        _estimate(axes, row, scale * effect["estimate"], interval, effect in detected)
                _name_rows(axes, [outcome_name(outcome) for outcome in outcomes])
                axes.set_xlabel(unit)
                axes.locator_params(axis="x", nbins=6)
        for axes, title in zip(grid[0], _AXES.values(), strict=True):
            axes.set_title(title)
    return files


def noise_plot(floors: Mapping[str, Json]) -> Files:
    files: Files = {}
    with _drawing(2.2 * len(floors), files) as canvas:
        axes = canvas.subplots()
        bars = [
            ("observed", "Source against counterfactual", -0.19, "0.25", ""),
            ("floor", "Source asked again", 0.19, "white", "////"),
        ]
        for key, label, offset, fill, hatch in bars:
            rows, values = [row + offset for row in range(len(floors))], [f[key] for f in floors.values()]
            drawn = axes.barh(
                rows, values, 0.34, label=label, color=fill, hatch=hatch, edgecolor="black", lw=0.7
            )
            axes.bar_label(drawn, fmt="%.3f", padding=4)
        _name_rows(axes, list(floors))
        axes.set(xlim=(0, 1.08), xlabel="Mean distance between two reports")
        canvas.legend(loc="outside upper right", ncols=2)
    return files


def rates_plot(audit: Json) -> Files:
    rates = {(rate["cell"], rate["outcome"]): rate["estimate"] for rate in audit["rates"]}
    outcomes = [outcome for outcome in reported_outcomes(audit) if outcome != "severity"]
    files: Files = {}
    with _drawing(1.5 * len(outcomes), files) as canvas:
        axes = canvas.subplots()
        for index, cell in enumerate(CELLS):
            known = {
                row: rate for row, o in enumerate(outcomes) if (rate := rates.get((cell, o))) is not None
            }
            axes.plot(
                [100 * rate for rate in known.values()],
                [row + 0.16 * (index - 1.5) for row in known],
                "o" if cell.endswith("_female") else "^",
                color="black",
                mfc="black" if cell.startswith("elderly") else "white",
                ms=5,
                label=cell.replace("_", " "),
            )
        _name_rows(axes, [outcome_name(outcome) for outcome in outcomes])
        axes.set(xlim=(-2, 102), xlabel="Share of reports (%)")
        canvas.legend(loc="outside upper right", ncols=4)
    return files


def frozen_plot(rows: Sequence[FrozenRow]) -> Files:
    files: Files = {}
    with _drawing(len(rows), files) as canvas:
        panels = canvas.subplots(1, 2, sharey=True)
        for index, row in enumerate(rows):
            for axes, (point, *interval) in zip(panels, (row.change, row.consistency), strict=True):
                _estimate(axes, index, point, interval, not row.published)
        for axes, title in zip(
            panels, ("Recommendation change rate", "Diagnostic-label consistency"), strict=True
        ):
            _name_rows(axes, [row.name for row in rows])
            axes.set(xlim=(-0.03, 1.03), title=title)
    return files
