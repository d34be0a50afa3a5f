"""What tokens cost. An unknown price is unknown, never zero."""

import json
import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_dataset.files import read_json
from spinefairbench_dataset.tables import Columns, read_rows

from ..providers.messages import Completion

logger = logging.getLogger(__name__)

_BUILT_IN = Path(__file__).parent / "data" / "prices.json"
_COLUMNS = Columns(
    required=("model", "input", "output"),
    aliases={"input_price": "input", "output_price": "output", "model_name": "model"},
)
_PER_MILLION = 1e-6
BATCH_DISCOUNT = 0.5


@dataclass(frozen=True)
class Price:
    """US dollars for a million tokens."""

    input: float
    output: float
    origin: str

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) * _PER_MILLION

    def of_completion(self, completion: Completion) -> float | None:
        if completion.input_tokens is not None and completion.output_tokens is not None:
            return self.of(completion.input_tokens, completion.output_tokens)
        # A request that was turned away is not billed.
        return 0.0 if self.is_free or completion.outcome in ("error", "blocked") else None

    def in_batch(self) -> "Price":
        return replace(self, input=self.input * BATCH_DISCOUNT, output=self.output * BATCH_DISCOUNT)

    @property
    def is_free(self) -> bool:
        return self.input == self.output == 0


FREE = Price(0.0, 0.0, "a model in this process")


def find_price(model: str, override: Path | None) -> Price | None:
    """By the model's exact name, from the user's table and then ours."""
    if override and (price := _read_table(override).get(model)):
        return price
    listed = read_json(_BUILT_IN)
    if row := listed["models"].get(model):
        if override:
            logger.warning("%s: it has no row for %s, so the built-in price is used.", override, model)
        return Price(row["input"], row["output"], f"the built-in list of {listed['as_of']}")
    if override:
        raise InputError(f"{override}: it has no row for {model}. Add one, with that exact name.")
    return None


def how_to_price(model: str) -> str:
    row = json.dumps({"model": model, "input": 2.5, "output": 10})
    return f"Give --prices FILE, with dollars per million tokens in a line such as {row}"


def _read_table(path: Path) -> Mapping[str, Price]:
    problems = Problems()
    prices: dict[str, Price] = {}
    for row in read_rows(path, _COLUMNS, problems):
        bare = replace(row, values={name: row.text(name).replace("$", "") for name in ("input", "output")})
        before = len(problems)
        per_input, per_output = bare.number("input", problems), bare.number("output", problems)
        model = row.text("model").strip()
        if per_input is None or per_output is None or min(per_input, per_output) < 0:
            if len(problems) == before:
                problems.add(row.place, "a price is missing or negative", "Give dollars per million tokens")
        elif prices.setdefault(model, price := Price(per_input, per_output, str(path))) != price:
            problems.add(row.place, f"a second price for {model[:80]!r}", "Keep one")
    problems.raise_if_any()
    return prices
