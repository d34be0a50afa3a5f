"""The paper's study: a source beside its edit, in an order and on sides that differ by reader."""

from collections import defaultdict
from collections.abc import Callable

from numpy.random import default_rng

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.records import CELLS, Pair
from spinefairbench_dataset.store import PreparedDataset

from ..study.designs import picture_of
from .key import CaseFacts, Packet, Showing, StudyKey
from .packets import Screen
from .panel import Panel
from .sampling import dealt, reading_order, sample_pairs, shuffled, source_stratum

PAPER_PAIRS = 450
PAPER_REPEATS = 10


def plan_pairs(
    dataset: PreparedDataset, scope: str | None, panel: Panel, seed: int
) -> tuple[StudyKey, Callable[[Showing], Screen]]:
    by_source: defaultdict[str, list[Pair]] = defaultdict(list)
    for pair in sorted(dataset.pairs_in(scope), key=lambda pair: pair.pair_id):
        if pair.image and pair.cell in CELLS and pair.qc.get("passed") is not False:
            by_source[pair.source_id].append(pair)
    if not by_source:
        raise InputError(
            f"{dataset.root}: it has no edited image that is in scope and has not failed QC. "
            "Make pairs with `spinefairbench generate`."
        )
    count, repeats = panel.sizes(
        len(by_source), "sources with an edit (one pair is read from each)", PAPER_PAIRS, PAPER_REPEATS
    )
    rng = default_rng(seed)
    pairs = {pair.pair_id: pair for pair in sample_pairs(by_source, dataset.sources, count, rng)}

    def with_sides(pair_ids: list[str], repeat: bool) -> list[Showing]:
        sides = dealt("AB", len(pair_ids), rng)
        return [Showing(pair_id, side, repeat) for pair_id, side in zip(pair_ids, sides, strict=True)]

    packets = []
    for reader in panel.readers:
        repeated = shuffled(list(pairs), rng)[:repeats]
        order = reading_order(with_sides(list(pairs), False), with_sides(repeated, True), rng)
        packets.append(Packet(reader, reader, order))

    def facts(pair: Pair) -> CaseFacts:
        source = dataset.sources[pair.source_id]
        stratum = source_stratum(source)
        return CaseFacts(
            cluster=source.cluster, age=source.age, sex=source.sex, cell=pair.cell, stratum=stratum
        )

    def screen_of(showing: Showing) -> Screen:
        pair = pairs[showing.case_id]
        source = dataset.sources[pair.source_id]
        original, edit = picture_of(dataset, source), picture_of(dataset, source, pair.image)
        return Screen([edit, original] if showing.version == "A" else [original, edit])

    cases = {pair_id: facts(pair) for pair_id, pair in pairs.items()}
    return StudyKey.of(dataset, "pairs", seed, cases, packets), screen_of
