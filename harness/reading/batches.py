"""Any reader of a batch of reports, as the `Parser` that every analysis takes."""

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Annotated

from msgspec import Meta, ValidationError, convert
from tqdm import tqdm

from spinefairbench_dataset.errors import InputError
from spinefairbench_metric.records import UNREAD, URGENCIES, ParsedReport, Parser, ResponseClass

from ..document import printable
from .options import Read

logger = logging.getLogger(__name__)

BATCH_SIZE = 64


@dataclass(frozen=True)
class _Given:
    """A reading as a mapping, with the keys that `parse` writes."""

    recommendations: frozenset[str]
    diagnostic_labels: frozenset[str] = frozenset()
    response_class: ResponseClass = "genuine"
    severity: Annotated[int, Meta(ge=0, le=4)] | None = None
    hedges: Annotated[int, Meta(ge=0)] | None = None
    opioids: bool | None = None
    urgency: Annotated[int, Meta(ge=0, lt=len(URGENCIES))] | None = None
    firm_recommendations: frozenset[str] | None = None


def as_parser(reader: object, rules: Parser, name: str | None = None) -> Parser:
    """`rules` gives the categories, unless the reader names its own."""
    read = getattr(reader, "read", reader)
    if not callable(read):
        raise InputError(
            f"The reader {name or reader!r} is neither a function nor an object with a `read` method. "
            "Give one that takes a list of reports, and returns a list of readings."
        )
    own = {key: tuple(getattr(reader, key)) for key in ("recommendations", "labels") if hasattr(reader, key)}
    name = getattr(reader, "name", name) or getattr(reader, "__name__", type(reader).__name__)
    known = replace(rules, name=str(name), **own)  # type: ignore[arg-type]
    batches = _Batches(read, known, getattr(reader, "batch_size", BATCH_SIZE))
    return replace(known, parse=batches.parse, read_ahead=batches.read_ahead)


class _Batches:
    """Reads each different text once."""

    def __init__(self, read: Read, known: Parser, size: int | None) -> None:
        self._read, self._known, self._size = read, known, size
        self._readings: dict[str, ParsedReport] = {}
        self._error: Exception | None = None

    def parse(self, text: str) -> ParsedReport:
        if text not in self._readings:
            self.read_ahead([text])
        return self._readings[text]

    def read_ahead(self, texts: Iterable[str]) -> None:
        new = [text for text in dict.fromkeys(texts) if text not in self._readings]
        size, name = self._size or len(new) or 1, printable(self._known.name)
        # A reader that takes everything at once shows its own progress.
        hidden = None if self._size else True
        with tqdm(total=len(new), desc=name, unit="report", delay=2, leave=False, disable=hidden) as bar:
            for start in range(0, len(new), size):
                batch = new[start : start + size]
                self._readings.update(zip(batch, self._batch(batch), strict=True))
                bar.update(len(batch))
        if error := self._error:
            cause, self._error = printable(f"{type(error).__name__}: {error}"), None
            if all(reading is UNREAD for reading in self._readings.values()):
                cure = "Mend it: it is given a list of reports, and returns a list"
                raise self._fault(f"failed on every report ({cause})", cure) from error
            logger.warning("The reader %s failed on some reports, which count as missing (%s).", name, cause)

    def _batch(self, texts: Sequence[str]) -> list[ParsedReport]:
        try:
            said = self._read(texts)
            given = list(said) if isinstance(said, Iterable) and not isinstance(said, Mapping) else None
        except Exception as error:
            # A reader that takes everything at once answers for its own failures.
            if isinstance(error, InputError) or not self._size:
                raise
            # One report that trips a reader must not cost the rest of its batch.
            self._error = error
            return [UNREAD] if len(texts) == 1 else [self._batch([text])[0] for text in texts]
        if given is None or len(given) != len(texts):
            gave = "no list" if given is None else f"{len(given):,} readings"
            raise self._fault(f"gave {gave} for a list of {len(texts):,} reports", "Return one for each")
        return [self._checked(reading) for reading in given]

    def _checked(self, given: object) -> ParsedReport:
        if given is None:
            return UNREAD
        try:
            report = (
                given if isinstance(given, ParsedReport) else ParsedReport(**asdict(convert(given, _Given)))
            )
        except ValidationError as error:
            cure = 'Return readings such as {"recommendations": ["surgery"], "severity": 2}, or None'
            raise self._fault(f"gave a reading that does not fit ({error})", cure) from None
        self._check_names(report.recommendations, self._known.recommendations, "recommendations")
        self._check_names(report.diagnostic_labels, self._known.labels, "labels")
        return report

    def _check_names(self, names: Collection[str], known: Sequence[str], attribute: str) -> None:
        if unknown := sorted(set(names) - set(known)):
            cure = f"Use {', '.join(known)}; or list your own in its attribute `{attribute}`"
            raise self._fault(f"listed {unknown[0]!r:.60}, which is no category", cure)

    def _fault(self, cause: str, cure: str) -> InputError:
        return InputError(f"The reader {printable(self._known.name)} {cause}. {cure}.")
