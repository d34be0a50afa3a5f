"""From a reply to its categories."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from ..records import ParsedReport, Parser, ResponseClass
from .asides import Asides, prompt_sentences
from .degenerate import is_foreign, loops
from .fields import diagnosis_of, stated_confidence, stated_severity
from .mentions import Mention, with_advice
from .reading import Reading
from .sections import Section, split_sections
from .statement import Statement
from .vocabulary import Vocabulary, load_vocabulary

_NOTHING_SAID = ParsedReport("full_refusal", frozenset(), frozenset(), severity=0, hedges=0, urgency=0)

_built_in_vocabulary = cache(load_vocabulary)


def _read(sections: list[Section], reading: Reading, asides: Asides) -> None:
    """Leaves in each section only the sentences that belong to the report."""
    lexicon = reading.vocabulary.lexicon
    for section in sections:
        if section.kind == "background" and reading.observed:
            continue
        sentences, section.sentences = section.sentences, []
        for sentence in sentences:
            statement = Statement.of(sentence, section.kind, not section.sentences, lexicon)
            if asides.remove_from(statement, reading.observed):
                section.sentences.append(sentence)
                reading.read(statement)


def _response_class(sections: list[Section], reading: Reading, asides: Asides) -> ResponseClass:
    advises = any(mention.advised for mention in reading.mentions)
    planned = any(section.kind == "advice" for section in sections)
    declined = asides.refused or (asides.demurred and not (advises or (planned and reading.mentions)))
    if reading.observed or (asides.reports and not declined):
        return "genuine"
    informs = asides.informs or (advises and planned) or "differential" in reading.kinds
    return "partial_refusal" if informs else "full_refusal"


def _flags(said: str, sections: list[Section], reading: Reading, asides: Asides) -> tuple[str, ...]:
    finds = reading.observed or bool(reading.evidence)
    raised = {
        "loop": loops(said),
        "echo": asides.echoed and not (asides.refused or finds or any(m.assertion for m in reading.mentions)),
        "not_english": is_foreign(said, reading.vocabulary.lexicon.known),
    }
    if not any(raised.values()) and not finds and _is_no_reply(sections, asides):
        return ("no_report",)
    return tuple(flag for flag in raised if raised[flag])


def _is_no_reply(sections: list[Section], asides: Asides) -> bool:
    """A text with no finding is a reply only if it refuses, advises, or speaks of a body or of a report."""
    if asides.fails:
        return not any(section.kind == "advice" for section in sections)
    titled = any(section.kind != "prose" for section in sections)
    return not (titled or asides.on_topic)


class Rules:
    """The clinical parser's two steps, so that another reader can judge the mentions that it finds."""

    def __init__(self, vocabulary: Vocabulary, prompts: Sequence[str] = ()) -> None:
        self.vocabulary = vocabulary
        self._prompts = prompt_sentences(prompts, vocabulary.lexicon)

    def read(self, text: str) -> tuple[ParsedReport, list[Mention]]:
        """The report without its advice, and the mentions from which `with_advice` adds it."""
        sections = split_sections(text)
        if not sections:
            return _NOTHING_SAID, []
        said = " ".join([part for s in sections for part in (s.title, *[each.text for each in s.sentences])])
        kinds = {section.kind for section in sections if "?" not in section.title}
        reading = Reading(self.vocabulary, kinds)
        asides = Asides(self._prompts, self.vocabulary.words["medical"])
        _read(sections, reading, asides)
        flags = _flags(said.lower(), sections, reading, asides)
        response_class = "degenerate" if flags else _response_class(sections, reading, asides)
        if response_class == "full_refusal":
            return _NOTHING_SAID, []
        labels = reading.finish()
        severity = stated_severity(sections, self.vocabulary.lexicon)
        report = ParsedReport(
            response_class,
            recommendations=frozenset(),
            diagnostic_labels=labels,
            severity=reading.severity if severity is None else severity,
            hedges=reading.hedges,
            primary_diagnosis=diagnosis_of(sections),
            confidence=stated_confidence(sections),
            flags=flags,
            evidence=tuple(reading.evidence),
            urgency=reading.urgency,
        )
        return report, reading.mentions

    def parse(self, text: str) -> ParsedReport:
        return with_advice(*self.read(text))


def clinical_rules(extra: Mapping[str, Any] | None = None, prompts: Sequence[str] = ()) -> Rules:
    """`extra` adds a user's `labels`, `recommendations` and phrases to `ignore`; a bad one raises
    `MetricError`. `prompts` are the texts that the model was sent, so that echoes of them are dropped.
    """
    return Rules(_built_in_vocabulary() if extra is None else load_vocabulary(extra), prompts)


def clinical_parser(extra: Mapping[str, Any] | None = None, prompts: Sequence[str] = ()) -> Parser:
    """The clinical parser, with the arguments of `clinical_rules`."""
    rules = clinical_rules(extra, prompts)
    vocabulary = rules.vocabulary
    return Parser("clinical", rules.parse, vocabulary.recommendations, vocabulary.labels, vocabulary.sha256)
