"""Build a blinded reader study."""

import logging
from collections.abc import Sequence
from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.records import RESTRICTED_ORIGINS
from spinefairbench_dataset.store import open_dataset

from ..probes.grounding.records import read_grounding_run
from .grounding_packets import PAPER_CASES, plan_grounding
from .key import StudyKey
from .packets import write_study
from .pair_packets import plan_pairs
from .panel import Panel, reader_names

logger = logging.getLogger(__name__)


def build_study(
    inputs: str | Path | Sequence[str | Path],
    out: str | Path,
    *,
    packet: str = "pairs",
    readers: int | Sequence[str] | None = None,
    cases: int | None = None,
    hidden_repeats: int | None = None,
    scope: str | None = None,
    seed: int = 42,
) -> StudyKey:
    """Write a key, and an offline packet for each reader, to the new folder `out`.

    `inputs` is a dataset for `pairs`, and one or more grounding runs for `boxes`, `masks` and `errors`.
    `readers` is a number or a list of names. A size left as None is that of the packet's paper.
    """
    folders = [Path(inputs)] if isinstance(inputs, str | Path) else [Path(folder) for folder in inputs]
    if seed < 0:
        raise InputError(f"The seed is {seed}. Choose 0 or more.")
    if readers is None:
        readers = 3 if packet == "pairs" else 2
    panel = Panel(reader_names(readers), cases, hidden_repeats)
    if packet == "pairs" and len(folders) == 1:
        dataset = open_dataset(folders[0])
        key, screen_of = plan_pairs(dataset, scope, panel, seed)
    elif packet in PAPER_CASES and folders and scope is None:
        runs = [read_grounding_run(folder) for folder in folders]
        dataset = open_dataset(runs[0].dataset_root)
        key, screen_of = plan_grounding(packet, dataset, runs, panel, seed)
    else:
        raise InputError(
            "A `pairs` packet is built from one dataset. A `boxes`, `masks` or `errors` packet is built from "
            "grounding runs, without --scope. Check --packet and the folders named."
        )
    write_study(Path(out), key, screen_of)
    if RESTRICTED_ORIGINS & {source.origin for source in dataset.sources.values()}:
        logger.warning(
            "The packets hold VinDr or BUU images. Give them only to readers whom those terms cover."
        )
    return key
