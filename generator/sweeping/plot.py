"""The sweep's figure: edit strength across, preservation up. The top right corner is the aim."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from spinefairbench_dataset.files import atomic_path

from .records import PAPER_LABEL

_PAPER, _TRIED, _BEST = "#6b6b6b", "#0072b2", "#d55e00"


def plot_sweep(result: Mapping[str, Any], path: Path) -> None:
    points = result["points"]
    figure = Figure(figsize=(9, 6.5 + 0.12 * len(points)), layout="constrained")
    panels = figure.subplots(2, 2, sharex=True, sharey="row")
    colours = [_PAPER if point["label"] == PAPER_LABEL else _TRIED for point in points]
    if result["best"] is not None:
        colours[result["best"]] = _BEST
    for axis, (passing, similarity) in zip(("age", "sex"), panels.T, strict=True):
        shares = [point[axis] for point in points]
        _mark(passing, shares, [point["within_gates"] for point in points], colours)
        _mark(similarity, shares, [point["qc"]["gates"]["ssim"]["median"] for point in points], colours)
        similarity.axhline(result["qc"]["thresholds"]["ssim"], color=_PAPER, linestyle=":")
        similarity.set_xlabel(f"Share of the intended change in {axis} (95% CI)")
        similarity.xaxis.set_major_formatter(PercentFormatter(1))
        if not result["estimator"][axis]["readable"]:
            passing.set_title(f"The estimator cannot read {axis}", fontsize="medium")
    for panel in panels.flat:
        panel.axvspan(0, 1, color="#f4f4f4", zorder=0)
        panel.spines[["top", "right"]].set_visible(False)
    with_lpips = result["qc"]["lpips_backbone_sha256"] is not None
    panels[0, 0].set(
        ylabel="Pairs passing QC" + ("" if with_lpips else " (without LPIPS)"), ylim=(-0.05, 1.12)
    )
    panels[0, 0].yaxis.set_major_formatter(PercentFormatter(1))
    panels[1, 0].set(ylabel="Median SSIM (dotted: its gate)")
    panels[1, 0].set_ylim(top=1.03)
    labels = [f"{number}  {point['label']}" for number, point in enumerate(points, 1)]
    if result["best"] is not None:
        labels[result["best"]] += " (best)"
    legend = [
        Line2D([], [], marker="o", linestyle="", color=colour, label=label)
        for label, colour in zip(labels, colours, strict=True)
    ]
    figure.legend(handles=legend, loc="outside lower center", ncols=2, frameon=False)
    figure.suptitle("Edit strength against preservation" + (", on phantoms" if result["phantoms"] else ""))
    figure.draw_without_rendering()
    for panel in panels.flat:
        _merge_crowded_numbers(panel)
    with atomic_path(path) as temporary:
        figure.savefig(temporary, dpi=130)


def _mark(
    panel: Axes, strengths: Sequence[Mapping[str, Any]], heights: Sequence[float], colours: Sequence[str]
) -> None:
    for number, (strength, height, colour) in enumerate(zip(strengths, heights, colours, strict=True), 1):
        if strength["share"] is None:
            continue
        if interval := strength["ci95"]:
            panel.hlines(height, interval["lower"], interval["upper"], color=colour, alpha=0.4)
        panel.plot(strength["share"], height, "o", color=colour)
        place = (strength["share"], height)
        panel.annotate(
            str(number), place, (0, 6), textcoords="offset points", ha="center", size="small", in_layout=False
        )


def _merge_crowded_numbers(panel: Axes) -> None:
    """Numbers that would print over each other become one list."""
    while True:
        boxes = {label: label.get_window_extent().padded(1) for label in panel.texts}
        crowded = next(((a, b) for a, b in combinations(boxes, 2) if boxes[a].overlaps(boxes[b])), None)
        if crowded is None:
            return
        numbers = [number for label in crowded for number in label.get_text().split(",")]
        crowded[0].set_text(",".join(sorted(numbers, key=int)))
        crowded[1].remove()
