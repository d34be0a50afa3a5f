"""The readers of one input: the one that decides, perhaps a second, and perhaps a judge."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from tqdm import tqdm

from spinefairbench_dataset.errors import InputError
from spinefairbench_metric.audit import PairReadings, read_pairs
from spinefairbench_metric.audit.group_words import GroupWords
from spinefairbench_metric.audit.records import ReaderInfo, ReaderKind
from spinefairbench_metric.records import Parser, ReportPair

from ..study.grids import attributes_of
from ..study.records import OutcomeRule, Study
from .batches import as_parser
from .options import ParserChoice, ReaderOptions
from .parsers import load_parser
from .reports import ReportSet

if TYPE_CHECKING:
    from .judge import Judge

_KINDS: dict[str, ReaderKind] = {
    "clinical": "rules",
    "frozen": "keywords",
    "local": "local",
    "judge": "judge",
}


def _level_words(study: Study) -> GroupWords:
    """What each level puts in a prompt, which is what a model can repeat."""
    return GroupWords(
        ["\n".join(level.wording.values()) or level.name for level in attribute.levels]
        for attribute in attributes_of(study)
    )


class Readers:
    def __init__(self, options: ReaderOptions, reports: ReportSet) -> None:
        self._options, self._reports = options, reports
        self.study = reports.study.study if reports.study else Study()
        self.words = _level_words(self.study)
        self.judge = None if options.judge is None else self._judge()
        second = self._implied_second() if options.second_parser is None else options.second_parser
        if second == options.parser:
            raise InputError("--second-parser names the same reader as --parser. Name another.")
        self._second = second
        self.first = self._load(options.parser, options.vocabulary)
        # A vocabulary is for the first reader, and for a second that can take one.
        vocabulary = None if second == "frozen" else options.vocabulary
        self.second = None if second is None else self._load(second, vocabulary)

    @property
    def parsed_primary(self) -> bool:
        """Whether the verdict rests on any of the first reader's own outcomes."""
        own = {rule.name for rule in self.study.outcomes}
        return not own or not own.issuperset(self.study.primary)

    @property
    def term_questions(self) -> dict[str, str]:
        """The primary `terms` outcomes, as questions for a judge that is the second reader."""
        if self._second != "judge":
            return {}
        from .judge_forms import prompts

        return {
            rule.name: prompts().terms.format(terms=", ".join(rule.terms)) for rule in self._primary_terms
        }

    @property
    def _primary_terms(self) -> list[OutcomeRule]:
        primary = self.study.primary
        return [rule for rule in self.study.of_kind("terms") if not primary or rule.name in primary]

    def _implied_second(self) -> str | None:
        """No reader is added that could not change the verdict."""
        if self.judge and self._options.parser != "judge":
            return "judge" if self.parsed_primary or self._primary_terms else None
        return "clinical" if self._options.parser in ("local", "judge") and self.parsed_primary else None

    def _judge(self) -> "Judge":
        from .judge import Judge

        path, options = self._reports.path, self._options
        beside = path / "judge" if path.is_dir() else path.with_name(f"{path.name}.judge")
        return Judge(options, beside, load_parser("clinical", options.vocabulary), self.words)

    def _load(self, choice: ParserChoice, vocabulary: str | Path | None) -> Parser:
        if self.judge and choice == "judge":
            parser = as_parser(self.judge, self.judge.rules)
            return replace(parser, vocabulary_sha256=self.judge.sha256)
        return load_parser(choice, vocabulary, self._reports.prompts).remembering()

    def read(self, reports: ReportSet) -> list[PairReadings]:
        """By the reader that decides."""
        return read_with(self.first, reports.pairs)

    def described(self) -> Iterator[ReaderInfo]:
        yield self._info(self._options.parser, self.first, "decides")
        if self._second is not None and self.second:
            yield self._info(self._second, self.second, "second")
        if self.judge and self.study.of_kind("judge"):
            judge = self.judge
            yield ReaderInfo(judge.name, "judge", "questions", None, judge.sha256, judge.simulated)

    def _info(self, choice: ParserChoice, parser: Parser, role: Literal["decides", "second"]) -> ReaderInfo:
        kind = _KINDS.get(choice, "custom") if isinstance(choice, str) else "custom"
        file = self._options.vocabulary
        vocabulary = Path(file).name if file and kind != "keywords" else None
        simulated = kind == "judge" and bool(self.judge and self.judge.simulated)
        return ReaderInfo(parser.name, kind, role, vocabulary, parser.vocabulary_sha256, simulated)


def read_with(parser: Parser, pairs: Sequence[ReportPair]) -> list[PairReadings]:
    hidden = True if parser.read_ahead else None
    return read_pairs(
        tqdm(pairs, "Reading reports", unit="pair", delay=2, leave=False, disable=hidden), parser
    )
