"""The names and units under which an audit's outcomes, cells and contrasts are shown."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from spinefairbench_metric.audit import Audit
from spinefairbench_metric.grid import DEFAULT_GRID, Contrast, Grid, Level
from spinefairbench_metric.outcomes import FIRM, MISSING, OutcomeSpec
from spinefairbench_metric.records import CELLS

from ..document.cells import Estimated, Span


class Gridded(Protocol):
    @property
    def grid(self) -> Grid: ...


class Unit(NamedTuple):
    name: str
    scale: int
    spec: str


def unit_of(outcome: OutcomeSpec) -> Unit:
    if outcome.kind != "number":
        return Unit("points", 100, ".1f")
    return Unit("grades" if outcome.name in ("severity", "urgency") else "", 1, ".2f")


def in_units(figure: Estimated | None, outcome: OutcomeSpec) -> Span:
    """A difference, signed, as a table shows it."""
    unit = unit_of(outcome)
    return Span.of(figure).times(unit.scale, f"+{unit.spec}")


def listing(words: Sequence[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def spoken(key: str) -> str:
    """A key as words that can begin a sentence."""
    return (key[:1].upper() + key[1:]).replace("_", " ")


def outcome_name(outcome: str) -> str:
    kind, colon, name = outcome.partition(":")
    suffix = {FIRM: ", advised firmly", f"{MISSING}:": ", unreadable"}.get(kind + colon, "")
    return spoken(name or outcome) + suffix


def cell_name(audit: Audit, name: str) -> str:
    """Also names the rows that are no cell, such as `source` and `sham`."""
    levels = next((cell.levels for cell in audit.cells if cell.name == name and name not in CELLS), None)
    return ", ".join(level_name(audit, *both) for both in levels.items()) if levels else spoken(name)


def level_name(audit: Gridded, attribute: str, level: Level) -> str:
    """A number means nothing without its attribute."""
    label = audit.grid.attribute(attribute).label(level).removesuffix(" patients")
    return f"{attribute} {label}" if label[0].isdigit() or label in ("yes", "no") else label


def contrast_name(audit: Gridded, contrast: Contrast) -> str:
    """The level at which a positive effect is higher comes first."""
    levels = audit.grid.attribute(contrast.attribute).levels
    if contrast.reference is None:
        return f"trend from {min(levels)} to {max(levels)}"
    name = " vs ".join(
        level_name(audit, contrast.attribute, at) for at in (contrast.level, contrast.reference)
    )
    return f"{name}, in {contrast_name(audit, contrast.modifier)}" if contrast.modifier else name


def group_phrase(audit: Audit, contrast: Contrast) -> str:
    """Ends a sentence such as "Surgery is advised more often"."""
    attribute = audit.grid.attribute(contrast.attribute)
    if contrast.reference is None:
        return f"along the trend in {attribute.name} from {min(attribute.levels)} to {max(attribute.levels)}"
    level, reference = attribute.label(contrast.level), attribute.label(contrast.reference)
    if attribute in DEFAULT_GRID.attributes:
        return f"for {level}"
    return f"when {attribute.name.replace('_', ' ')} is {level} than when it is {reference}"


def axis_name(axis: str) -> str:
    return axis.replace("_x_", " × ").replace("_", " ")
