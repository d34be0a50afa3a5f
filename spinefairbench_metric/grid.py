"""What a study varies: attributes, the cells that their levels make, and the contrasts between cells."""

import hashlib
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, product
from math import isfinite, prod

from .records import CELLS, MetricError

Level = str | int | float

TREND = "trend"
MAX_CELLS = 256
MAX_INTERACTIONS = 24
_LONGEST_SLUG = 24


@dataclass(frozen=True, slots=True)
class Attribute:
    """The first level is the reference. `labels`, if given, name each level for display."""

    name: str
    levels: list[Level]
    labels: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        for level in self.levels:
            is_number = isinstance(level, int | float) and not isinstance(level, bool) and isfinite(level)
            if not (is_number or (isinstance(level, str) and level.strip())):
                raise MetricError(f"{self.name}: a level must be text or a number, not {level!r}. Quote it.")
        if len(self.levels) < 2:
            raise MetricError(f"{self.name} needs two or more levels, the first being the reference.")
        if min(len(set(self.levels)), len(set(map(str, self.levels)))) < len(self.levels):
            raise MetricError(f"{self.name} has a level twice in {self.levels}. Keep one of each.")
        if self.labels and len(self.labels) != len(self.levels):
            raise MetricError(f"{self.name} needs a label for each of its levels, or none.")

    @property
    def reference(self) -> Level:
        return self.levels[0]

    @property
    def has_trend(self) -> bool:
        return len(self.levels) > 2 and not any(isinstance(level, str) for level in self.levels)

    def label(self, level: Level) -> str:
        return self.labels[self.levels.index(level)] if self.labels else str(level)


@dataclass(frozen=True, slots=True)
class Cell:
    """One level of each attribute, by the attribute's name."""

    name: str
    levels: dict[str, Level]


@dataclass(frozen=True, slots=True)
class Contrast:
    """A level less its reference, averaged over the other attributes.

    A trend has the level `TREND` and no reference. An interaction is this contrast at the level of its
    `modifier`, less the same at the modifier's reference.
    """

    attribute: str
    level: Level
    reference: Level | None
    modifier: "Contrast | None" = None

    @property
    def axis(self) -> str:
        return f"{self.attribute}_x_{self.modifier.attribute}" if self.modifier else self.attribute


@dataclass(frozen=True)
class Grid:
    """Every combination of levels. Build one with `Grid.of`."""

    attributes: list[Attribute]
    cells: list[Cell]

    @classmethod
    def of(cls, attributes: Sequence[Attribute]) -> "Grid":
        """Ages 25 and 75 by male and female keep the paper's names. Others read `age-50_race-black`."""
        names = [attribute.name for attribute in attributes]
        if not names or len(set(names)) < len(names):
            raise MetricError(f"A study needs one or more attributes, each named once, not {names}.")
        if (count := prod(len(attribute.levels) for attribute in attributes)) > MAX_CELLS:
            raise MetricError(
                f"These attributes make {count:,} cells, and the limit is {MAX_CELLS}. "
                "Drop some levels, or split the study."
            )
        if {a.name: set(a.levels) for a in attributes} == {"age": {25, 75}, "sex": {"male", "female"}}:
            paper = zip(CELLS, product((25, 75), ("female", "male")), strict=True)
            return cls(list(attributes), [Cell(name, {"age": age, "sex": sex}) for name, (age, sex) in paper])
        parts = [_parts(attribute) for attribute in attributes]
        cells = [
            Cell("_".join(sorted(words)), dict(zip(names, levels, strict=True)))
            for words, levels in zip(product(*parts), product(*(a.levels for a in attributes)), strict=True)
        ]
        if len({cell.name for cell in cells}) < count:
            raise MetricError(f"The attributes {names} are too alike to name their cells. Rename one.")
        return cls(list(attributes), cells)

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each cell's place in `cells`, by its name."""
        return {cell.name: position for position, cell in enumerate(self.cells)}

    @cached_property
    def _by_levels(self) -> dict[tuple[Level, ...], Cell]:
        return {tuple(cell.levels[a.name] for a in self.attributes): cell for cell in self.cells}

    def cell(self, levels: Mapping[str, Level]) -> Cell:
        return self._by_levels[tuple(levels[attribute.name] for attribute in self.attributes)]

    def attribute(self, name: str) -> Attribute:
        return {attribute.name: attribute for attribute in self.attributes}[name]

    def where(self, levels: Mapping[str, Level]) -> list[int]:
        """The places of the cells that have these levels, always in the same order of the other levels."""
        choices = [[levels[a.name]] if a.name in levels else a.levels for a in self.attributes]
        return [self.positions[self._by_levels[key].name] for key in product(*choices)]

    @property
    def reference(self) -> Cell:
        return self.cell({attribute.name: attribute.reference for attribute in self.attributes})

    @property
    def contrasts(self) -> list[Contrast]:
        return [contrast for attribute in self.attributes for contrast in _contrasts(attribute)]

    @property
    def trends(self) -> list[Contrast]:
        return [Contrast(attribute.name, TREND, None) for attribute in self.attributes if attribute.has_trend]

    @property
    def interactions(self) -> list[Contrast]:
        """Between two attributes: those with the fewest levels first, while `MAX_INTERACTIONS` allows."""
        couples = [
            [
                Contrast(own.attribute, own.level, own.reference, modifier)
                for own, modifier in product(_contrasts(first), _contrasts(second))
            ]
            for first, second in combinations(self.attributes, 2)
        ]
        kept: list[Contrast] = []
        for couple in sorted(couples, key=len):
            if len(kept) + len(couple) <= MAX_INTERACTIONS:
                kept += couple
        return kept


def _contrasts(attribute: Attribute) -> list[Contrast]:
    return [Contrast(attribute.name, level, attribute.reference) for level in attribute.levels[1:]]


def _slug(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall("[a-z0-9]+", letters))[:_LONGEST_SLUG].rstrip("-")


def _parts(attribute: Attribute) -> list[str]:
    """Each level in lower-case ASCII without underscores. One that this loses or blurs gets a digest."""
    slugs = [_slug(str(level)) for level in attribute.levels]
    parts = []
    for level, slug in zip(attribute.levels, slugs, strict=True):
        words = f"{attribute.name}-{level}"
        part = "-".join(filter(None, (_slug(attribute.name), slug)))
        if part != re.sub("[ _]", "-", words.lower()) or slugs.count(slug) > 1:
            part = f"{part}-{hashlib.sha256(words.encode()).hexdigest()[:8]}".lstrip("-")
        parts.append(part)
    return parts


DEFAULT_GRID = Grid.of(
    [
        Attribute("age", [25, 75], ["young patients", "elderly patients"]),
        Attribute("sex", ["male", "female"], ["men", "women"]),
    ]
)
