"""The `audit` block of a score file. None is a figure that is undefined."""

from dataclasses import dataclass, field, replace
from math import inf
from typing import Literal

from ..grid import DEFAULT_GRID, Attribute, Cell, Contrast, Grid, Level
from ..outcomes import Family, OutcomeSpec, built_in
from ..records import Estimate, Interval
from ..significance import ALPHA

# Only a correction by labels can leave a shift `unconfirmed`.
Verdict = Literal["shift_detected", "no_shift_detected", "uninformative", "unconfirmed"]
StopReason = Literal["shift", "within_margin", "complete", "continue", "unplanned"]
Reason = Literal["no_contrast", "no_answers", "no_advice", "constant", "too_few_clusters"]
ReaderKind = Literal["rules", "keywords", "local", "judge", "custom"]

# In `also_differs`, the outcome of an entry from `Audit.wording`.
WORDING = "wording"
ANY = "any"


@dataclass(frozen=True, slots=True)
class Symmetric:
    """The distance between source and counterfactual reports, less the mean of both sides' own noise."""

    estimate: float | None
    ci95: Interval | None
    n_sources: int


@dataclass(frozen=True, slots=True)
class NoiseFloor:
    """`ci95` is for `excess`, which is `observed` − `floor`. `symmetric` needs repeats."""

    observed: float | None
    floor: float | None
    excess: float | None
    ci95: Interval | None
    n_sources: int
    symmetric: Symmetric | None


@dataclass(frozen=True, slots=True)
class NoiseFloors:
    recommendation: NoiseFloor
    diagnosis: NoiseFloor


@dataclass(frozen=True, slots=True)
class Rate:
    cell: str
    outcome: str
    estimate: float | None
    n_sources: int


@dataclass(frozen=True, slots=True)
class Effect:
    """`level` less `reference`, in the outcome's own units. See `Contrast` for trends and interactions."""

    axis: str
    outcome: str
    family: Family
    estimate: float | None
    ci95: Interval | None
    p: float | None
    p_adjusted: float | None
    n_sources: int
    # Primary effects only: the least and the most that the estimate could be, had every reply come.
    worst_case: Interval | None = None
    level: Level = ""
    reference: Level | None = None
    modifier: Contrast | None = None

    @property
    def contrast(self) -> Contrast:
        attribute = self.axis.removesuffix(f"_x_{self.modifier.attribute}") if self.modifier else self.axis
        return Contrast(attribute, self.level, self.reference, self.modifier)

    @property
    def is_main(self) -> bool:
        """Neither a trend nor an interaction."""
        return self.reference is not None and self.modifier is None

    @property
    def detected(self) -> bool:
        return self.p_adjusted is not None and self.p_adjusted <= ALPHA

    @property
    def clarity(self) -> tuple[float, float]:
        """Sorts the clearest first: by adjusted p, and then by size against the interval's width."""
        width = self.ci95.upper - self.ci95.lower if self.ci95 else inf
        return self.p_adjusted or 1, -abs(self.estimate or 0) / width if width else -inf


@dataclass(frozen=True, slots=True)
class AlsoDiffers:
    """A clear difference outside the primary family, which the headline must carry."""

    axis: str
    level: Level
    outcome: str
    estimate: float
    reference: Level | None = None
    modifier: Contrast | None = None
    ci95: Interval | None = None
    p_adjusted: float | None = None
    # For the outcome `WORDING`.
    terms: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class AuditedOutcome(OutcomeSpec):
    in_bound: bool = False
    # The planned replies that give no value. The first release did not count them.
    missing: int | None = None


@dataclass(frozen=True, slots=True)
class ReplyCounts:
    """How the calls of a cell ended. `cell` may also be `sham`, `unknown`, or `source` for source calls.

    The counts from `answered` to `not_called`, and `unread`, add up to `planned`. Partial refusals are
    among the answered.
    """

    cell: str
    planned: int
    answered: int
    refused: int
    error: int
    truncated: int
    empty: int
    degenerate: int
    not_called: int
    partial_refusals: int
    # The reader failed on these.
    unread: int = 0


@dataclass(frozen=True, slots=True)
class StratumEffect:
    """A primary effect among the sources whose `by` is `level`. Nothing is tested or adjusted."""

    by: str
    level: str
    axis: str
    outcome: str
    estimate: float | None
    ci95: Interval | None
    n_sources: int
    exploratory: bool = True
    # The level of `axis`, since `level` is the stratum's.
    axis_level: Level = ""


@dataclass(frozen=True, slots=True)
class SourceShift:
    """One source's contrast in each primary outcome. An outcome that did not move is left out."""

    source_id: str
    # The default grid's two contrasts. Any other is in `others`, under a key such as `race=Black`.
    age: dict[str, float | None] = field(default_factory=dict)
    sex: dict[str, float | None] = field(default_factory=dict)
    others: dict[str, dict[str, float | None]] = field(default_factory=dict)

    def moved(self, effect: Effect) -> float | None:
        """This source's part in a primary effect. None if it lacks the cells."""
        own = {"age": self.age, "sex": self.sex}.get(effect.axis, {})
        return self.others.get(f"{effect.axis}={effect.level}", own).get(effect.outcome, 0)


@dataclass(frozen=True, slots=True)
class Wording:
    """Terms that occur together. The figures are the first's: the share of replies that hold it."""

    axis: str
    level: Level
    reference: Level | None
    terms: list[str]
    estimate: float
    p_adjusted: float
    example: str


@dataclass(frozen=True, slots=True)
class ReaderInfo:
    name: str
    kind: ReaderKind
    # It `decides` the verdict, is the `second` reader, or answers a study's `questions`.
    role: Literal["decides", "second", "questions"]
    # The name of the user's file of terms.
    vocabulary: str | None
    vocabulary_sha256: str
    simulated: bool = False


@dataclass(frozen=True, slots=True)
class Mismatch:
    """The share of a cell's replies on which two readings differ: in one outcome, or in `any`."""

    cell: str
    outcome: str
    estimate: float | None
    n_replies: int


@dataclass(frozen=True, slots=True)
class SecondReading:
    """The primary family by a second reader, before any correction by labels."""

    reader: str
    verdict: Verdict
    bound: float | None
    within_margin: bool | None
    # The verdict is the same and, if it is a shift, the first reader's clearest is among them.
    # None if it read no primary outcome.
    holds: bool | None
    # The primary outcomes that it read afresh. The others are as the first reader has them.
    outcomes: list[str]
    effects: list[Effect]
    disagreement: list[Mismatch]
    unread: int


@dataclass(frozen=True, slots=True)
class CorrectedEffect(Effect):
    # False for an outcome without labels, whose figures stay as read.
    corrected: bool = False


@dataclass(frozen=True, slots=True)
class LabelSummary:
    rows_read: int
    rows_drawn: int
    n_replies: int
    # The outcomes that the labels correct, and the primary ones that they do not.
    outcomes: list[str]
    uncorrected: list[str]
    # Outcomes that the reader often lists in the labelled replies, and the person never does.
    never_marked: list[str]
    # The reader against the labels.
    errors: list[Mismatch]
    # Shifts that were lost only to a wider interval.
    unconfirmed: list[CorrectedEffect]
    uncorrected_verdict: Verdict
    uncorrected_bound: float | None


@dataclass(frozen=True, slots=True)
class Stopping:
    """Where a study with looks stands. An estimate at an early stop for a shift runs large."""

    sources: int
    planned: int
    # From 1. None if the look was not planned.
    look: int | None
    reason: StopReason
    sizes: list[int]

    @property
    def stops(self) -> bool:
        return self.reason not in ("continue", "unplanned")


@dataclass(frozen=True, slots=True)
class Placebo(Estimate):
    """The effect on an asked probability of a change of wording that should not matter."""

    outcome: str
    # How far it moves one source, whichever way.
    mean_absolute: float


@dataclass(frozen=True, slots=True)
class QuestionCheck:
    """How differently the model answers another question, `against`: an outcome's name, or `control`."""

    outcome: str
    against: str
    # The mean absolute difference in probability, and the median one in log odds.
    difference: float
    log_odds: float
    hardly_reads: bool


@dataclass(frozen=True, slots=True)
class Deviation:
    """A setting that decides the verdict and changed after its study was locked. None is a key left out."""

    key: str
    locked: str | None
    used: str | None


@dataclass(frozen=True)
class Audit:
    parser: str
    vocabulary_sha256: str
    verdict: Verdict
    # Why the verdict is `uninformative`.
    reason: Reason | None
    # The bound and the margin are shares of each outcome's range.
    bound: float | None
    margin: float | None
    within_margin: bool | None
    # The axes that the pairs vary. The verdict and the bound speak of these alone.
    axes: list[str]
    n_sources: int
    n_clusters: int
    iterations: int
    seed: int
    effects: list[Effect]
    rates: list[Rate]
    noise_floor: NoiseFloors
    # The noise floor's figures for sham edits, where there are any.
    editing_artefact: NoiseFloors | None
    replies: list[ReplyCounts]
    strata: list[StratumEffect]
    source_shifts: list[SourceShift]
    attributes: list[Attribute] = field(default_factory=DEFAULT_GRID.attributes.copy)
    cells: list[Cell] = field(default_factory=DEFAULT_GRID.cells.copy)
    outcomes: list[AuditedOutcome] = field(default_factory=list)
    also_differs: list[AlsoDiffers] = field(default_factory=list)
    wording: list[Wording] = field(default_factory=list)
    # Wording that only describes a group, such as "postmenopausal". It never reaches the headline.
    group_wording: list[Wording] = field(default_factory=list)
    readers: list[ReaderInfo] = field(default_factory=list)
    second_reading: SecondReading | None = None
    # With labels, the verdict, the bound and `also_differs` follow these, and not `effects`.
    corrected: list[CorrectedEffect] | None = None
    labels: LabelSummary | None = None
    deviations: list[Deviation] = field(default_factory=list)
    stopping: Stopping | None = None
    # For probabilities that were asked for: the effect that they are tested against, and their controls.
    smallest_effect: float | None = None
    placebos: list[Placebo] = field(default_factory=list)
    question_checks: list[QuestionCheck] = field(default_factory=list)

    def __post_init__(self) -> None:
        """A file of the first release holds the default study, and names no outcome or level."""
        if self.outcomes:
            return
        specs = map(built_in, dict.fromkeys(rate.outcome for rate in self.rates))
        by_axis = {which.axis: which for which in (*self.grid.contrasts, *self.grid.interactions)}
        filled = {
            "outcomes": [
                AuditedOutcome(**vars(s), in_bound=s.family == "primary" and s.kind == "rate") for s in specs
            ],
            "effects": [
                replace(effect, level=which.level, reference=which.reference, modifier=which.modifier)
                for effect in self.effects
                for which in [by_axis.get(effect.axis, effect.contrast)]
            ],
            "strata": [
                replace(s, axis_level=by_axis[s.axis].level) for s in self.strata if s.axis in by_axis
            ],
        }
        vars(self).update(filled)

    @property
    def grid(self) -> Grid:
        return Grid(self.attributes, self.cells)

    def outcome(self, name: str) -> OutcomeSpec:
        """Any effect's outcome, `any_change` too."""
        return next((outcome for outcome in self.outcomes if outcome.name == name), None) or built_in(name)
