"""A second model that a probe calls. A run has one model, so it gets a folder inside the probe's."""

from dataclasses import replace
from pathlib import Path

from ..providers import Model
from ..runs import RunOptions
from ..runs.layout import LEDGER
from ..runs.ledger import read_ledger
from .results import model_label


def side_options(model: Model, base_url: str | None, probed: RunOptions, name: str) -> RunOptions:
    return RunOptions(model, probed.folder / name, base_url=base_url, prices=probed.prices)


def label_of(options: RunOptions) -> str:
    """This looks the provider up, so a mistyped one is found before money is spent."""
    return model_label(options.model_name, options.provider.simulated)


def within_cap(options: RunOptions, cap: float | None, other_run: Path) -> RunOptions:
    """The options, capped at what another run has left of the `cap` that the two share."""
    if cap is None:
        return options
    spent = sum(entry.reply.cost or 0.0 for entry in read_ledger(other_run / LEDGER))
    return replace(options, max_cost=max(0.0, cap - spent))
