"""Every figure that a bundle gives, beside the published one."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from itertools import chain

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.release import Bundle
from spinefairbench_dataset.release.layout import CHECKSUMS
from spinefairbench_metric.audit import Audit
from spinefairbench_metric.records import Parser, SourceFacts

from . import follow_up, mitigation, panel, readers
from .figures import Figure


@dataclass(frozen=True)
class Reproduction:
    checked: int
    mismatches: int
    not_checked: list[str]
    figures: list[Figure]
    audits: Mapping[str, Audit]
    warnings: list[str]
    schema_version: str = "spinefairbench-reproduction-v1"


def check_bundle(bundle: Bundle, reader: Parser) -> Reproduction:
    models = panel.stored_reports(bundle)
    warnings = _damage(bundle)
    studies = {"Table 3": mitigation.figures(bundle, models), "the reader study": readers.figures(bundle)}
    figures = [*panel.figures(bundle, models), *chain(*studies.values())]
    sources = {pair.source_id for pairs in models.values() for pair in pairs}
    facts = {source_id: SourceFacts.from_json(asdict(bundle.facts_of(source_id))) for source_id in sources}
    figures += follow_up.noise_figures(models, facts)
    checked = [figure.matches for figure in figures if figure.matches is not None]
    absent = [name for name, found in studies.items() if not found]
    audits = follow_up.audits(models, facts, reader)
    return Reproduction(len(checked), checked.count(False), absent, figures, audits, warnings)


def _damage(bundle: Bundle) -> list[str]:
    """A changed file does not stop us: the mismatches show what the change did."""
    try:
        verification = bundle.verify(images=False)
    except InputError as error:
        return [str(error)]
    if absent := verification.absent:
        return [f"Files that {CHECKSUMS} lists and the bundle lacks: {len(absent):,}, such as {absent[0]}."]
    return [] if verification.checked else [f"The bundle has no {CHECKSUMS}, so its files are unchecked."]
