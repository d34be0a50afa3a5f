"""Where a run stands, in figures and in plain words."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..document import Block, Document, Facts, Headline, Hint, Paragraph, as_text
from .ledger import OUTCOMES

# Above this share of truncated or empty replies, the summary warns.
MANY = 0.05


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return f"${amount:,.2f}" if amount >= 1 or amount == 0 else f"${amount:.4f}"


@dataclass(frozen=True)
class Estimate:
    """What the calls still to make would take. Costs are None where the price is unknown."""

    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    # If every reply ran to the token cap.
    max_output_tokens: int
    max_cost: float | None
    # Where the price came from, or how to supply one.
    price_note: str


@dataclass(frozen=True)
class RunStatus:
    folder: Path
    model: str
    simulated: bool
    planned: int
    # The final outcomes of the planned calls that have been made.
    outcomes: Mapping[str, int]
    max_tokens: int
    # In US dollars, over the whole run; None if the price is unknown.
    spent: float | None
    # Attempts whose answers were lost on the way. `spent` leaves them out, and the cap counts them.
    lost: int = 0
    last_error: str | None = None
    # Why the run stopped early, with the cure.
    stopped: str | None = None
    # Set by a dry run alone.
    estimate: Estimate | None = None
    # By this command, failed ones included.
    made: int | None = None

    @property
    def answered(self) -> int:
        return sum(count for outcome, count in self.outcomes.items() if outcome != "error")

    @property
    def finished(self) -> bool:
        return self.answered == self.planned

    @property
    def exit_code(self) -> int:
        return 0 if self.finished or self.estimate else 1

    @property
    def document(self) -> Document:
        model = self.model + (" (simulated)" if self.simulated else "")
        if self.estimate:
            return Document(
                "Dry run", [Headline(f"Dry run of {model}: no call was made."), *self._plan(self.estimate)]
            )
        headline = Headline(
            f"{model}: {self.answered:,} of {self.planned:,} calls answered, in {self.folder}"
        )
        lines = [", ".join(f"{self.outcomes.get(outcome, 0):,} {outcome}" for outcome in OUTCOMES)]
        if self.spent != 0:
            lines.append(f"spent: {dollars(self.spent)}")
        if self.lost:
            lines.append(f"lost on the way, and perhaps billed as well: {self.lost:,} answers")
        return Document("Run", [headline, *(Paragraph(f"  {line}") for line in lines), *self._advice()])

    def summary(self) -> str:
        return as_text(self.document)

    def _repr_html_(self) -> str:
        from ..document.html import as_html

        return as_html(self.document)

    def _plan(self, estimate: Estimate) -> list[Block]:
        cost = dollars(estimate.cost)
        if estimate.cost:
            cost = f"about {cost}, and {dollars(estimate.max_cost)} if every reply ran to the token cap"
        rows = [
            ("calls", f"{estimate.calls:,} to make, of {self.planned:,}"),
            ("input tokens", f"about {estimate.input_tokens:,}"),
            ("output tokens", f"about {estimate.output_tokens:,}, at most {estimate.max_output_tokens:,}"),
            ("cost", cost),
            *([("spent so far", dollars(self.spent))] if self.spent else []),
        ]
        return [Facts(rows), Paragraph(estimate.price_note)]

    def _advice(self) -> Iterator[Block]:
        truncated, empty, failed = (self.outcomes.get(name, 0) for name in ("truncated", "empty", "error"))
        if self.finished and self.made == 0:
            yield Paragraph("No call was made: every reply was already stored.")
        if truncated > MANY * self.answered:
            yield Paragraph(
                f"Warning: {truncated / self.answered:.0%} of replies hit the cap of "
                f"{self.max_tokens:,} tokens, and an audit leaves those out."
            )
            yield Hint("Run into a new folder with a higher --max-tokens.")
        if empty > MANY * self.answered:
            yield Paragraph(
                f"Warning: {empty / self.answered:.0%} of replies are empty, and cannot be scored."
            )
        if failed:
            yield Paragraph(f"{failed:,} calls failed. The last error: {self.last_error or 'unknown'}")
        if self.stopped:
            yield Paragraph(self.stopped)
        elif not self.finished:
            yield Hint("Run the same command to try them again.")
