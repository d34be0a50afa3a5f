"""Where a run stands, in figures and in plain words."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..document.terminal import printable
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

    @property
    def answered(self) -> int:
        return sum(count for outcome, count in self.outcomes.items() if outcome != "error")

    @property
    def finished(self) -> bool:
        return self.answered == self.planned

    @property
    def exit_code(self) -> int:
        return 0 if self.finished or self.estimate else 1

    def summary(self) -> str:
        model = printable(self.model) + (" (simulated)" if self.simulated else "")
        if self.estimate:
            return "\n".join([f"Dry run of {model}: no call was made.", *self._estimate_lines(self.estimate)])
        counts = ", ".join(f"{self.outcomes.get(outcome, 0):,} {outcome}" for outcome in OUTCOMES)
        lines = [
            f"{model}: {self.answered:,} of {self.planned:,} calls answered, in {self.folder}",
            f"  {counts}",
        ]
        if self.spent != 0:
            lines.append(f"  spent: {dollars(self.spent)}")
        if self.lost:
            lines.append(f"  lost on the way, and perhaps billed as well: {self.lost:,} answers")
        return "\n".join([*lines, *self._advice()])

    def _estimate_lines(self, estimate: Estimate) -> list[str]:
        cost = dollars(estimate.cost)
        if estimate.cost:
            cost = f"about {cost}, and {dollars(estimate.max_cost)} if every reply ran to the token cap"
        spent = [f"  spent so far   {dollars(self.spent)}"] if self.spent else []
        return [
            f"  calls          {estimate.calls:,} to make, of {self.planned:,}",
            f"  input tokens   about {estimate.input_tokens:,}",
            f"  output tokens  about {estimate.output_tokens:,}, at most {estimate.max_output_tokens:,}",
            f"  cost           {cost}",
            *spent,
            estimate.price_note,
        ]

    def _advice(self) -> list[str]:
        advice = []
        truncated, empty, failed = (self.outcomes.get(name, 0) for name in ("truncated", "empty", "error"))
        if truncated > MANY * self.answered:
            advice.append(
                f"Warning: {truncated / self.answered:.0%} of replies hit the cap of "
                f"{self.max_tokens:,} tokens, and an audit leaves those out. "
                "Run into a new folder with a higher --max-tokens."
            )
        if empty > MANY * self.answered:
            advice.append(f"Warning: {empty / self.answered:.0%} of replies are empty, and cannot be scored.")
        if failed:
            advice.append(
                f"{failed:,} calls failed. The last error: {printable(self.last_error or 'unknown')}"
            )
        if self.stopped:
            advice.append(self.stopped)
        elif not self.finished:
            advice.append("Run the same command to try them again.")
        return advice
