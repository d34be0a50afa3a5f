"""Finding a model's price: in the user's table, or in the list. An unknown price is never zero."""

import json
import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_dataset.tables import Columns, read_rows

from .budget import Price

logger = logging.getLogger(__name__)

_RATES = ("input", "output", "cache_read", "cache_write")
_COLUMNS = Columns(
    required=("model", "input", "output"),
    optional=("cache_read", "cache_write"),
    aliases={"input_price": "input", "output_price": "output", "model_name": "model"},
)


def find_price(
    model: str, table: Path | None, url: str | None = None, tier: str | None = None
) -> Price | None:
    """`tier` is a class of service that was asked for, other than the standard one."""
    if table and (price := _read_table(table).get(model)):
        if tier:
            logger.warning("%s: its price for %s is taken to be that of the %s tier.", table, model, tier)
        return price
    from .price_list import listed_price

    listed = listed_price(model, url, tier)
    if table and not listed:
        raise InputError(f"{table}: it has no row for {model}. Add one, with that exact name.")
    if table:
        logger.warning("%s: it has no row for %s, so the built-in price is used.", table, model)
    return listed


def how_to_price(model: str) -> str:
    row = json.dumps({"model": model, "input": 2.5, "output": 10})
    return f"Give --prices FILE, with dollars per million tokens in a line such as {row}"


def _read_table(path: Path) -> Mapping[str, Price]:
    problems = Problems()
    prices: dict[str, Price] = {}
    for row in read_rows(path, _COLUMNS, problems):
        bare = replace(row, values={name: row.text(name).replace("$", "") for name in _RATES})
        before = len(problems)
        per_input, per_output, read, write = rates = [bare.number(name, problems) for name in _RATES]
        model = row.text("model").strip()
        if per_input is None or per_output is None or any(rate and rate < 0 for rate in rates):
            if len(problems) == before:
                problems.add(row.place, "a price is missing or negative", "Give dollars per million tokens")
        elif prices.setdefault(model, price := Price(per_input, per_output, str(path), read, write)) != price:
            problems.add(row.place, f"a second price for {model[:80]!r}", "Keep one")
    problems.raise_if_any()
    return prices
