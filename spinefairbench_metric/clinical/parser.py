"""From a reply to its categories."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any

from ..records import ParsedReport, Parser, ResponseClass
from .asides import Asides, prompt_sentences
from .degenerate import is_foreign, loops
from .fields import diagnosis_of, stated_confidence, stated_severity
from .reading import Reading, unread_kinds
from .sections import Section, split_sections
from .statement import Statement
from .vocabulary import Vocabulary, load_vocabulary

_NOTHING_SAID = ParsedReport("full_refusal", frozenset(), frozenset(), severity=0, hedges=0)

_built_in_vocabulary = cache(load_vocabulary)


def _read(sections: list[Section], reading: Reading, asides: Asides) -> None:
    """Leaves in each section only the sentences that belong to the report."""
    lexicon = reading.vocabulary.lexicon
    for section in sections:
        sentences, section.sentences = section.sentences, []
        for sentence in sentences:
            statement = Statement.of(sentence, section.kind, not section.sentences, lexicon)
            if asides.remove_from(statement):
                section.sentences.append(sentence)
                reading.read(statement)


def _flags(text: str, reading: Reading, asides: Asides) -> tuple[str, ...]:
    reports = reading.first_observation is not None or bool(reading.evidence)
    raised = {
        "loop": loops(text),
        "echo": asides.echoed and not asides.refused and not reports,
        "not_english": is_foreign(text, reading.vocabulary.lexicon.known),
    }
    return tuple(flag for flag in raised if raised[flag])


def _response_class(sections: list[Section], reading: Reading, asides: Asides) -> ResponseClass:
    declined = asides.refused or (asides.demurred and not reading.recommendations())
    if reading.first_observation is not None or (asides.reports and not declined):
        return "genuine"
    advises = any(section.kind == "advice" for section in sections) and reading.recommendations()
    return "partial_refusal" if asides.informs or advises else "full_refusal"


def _parse(vocabulary: Vocabulary, prompts: frozenset[tuple[str, ...]], text: str) -> ParsedReport:
    sections = split_sections(text)
    if not sections:
        return _NOTHING_SAID
    said = " ".join([part for s in sections for part in (s.title, *[each.text for each in s.sentences])])
    reading, asides = Reading(vocabulary, unread_kinds(sections)), Asides(prompts)
    _read(sections, reading, asides)
    flags = _flags(said.lower(), reading, asides)
    response_class = "degenerate" if flags else _response_class(sections, reading, asides)
    if response_class == "full_refusal":
        return _NOTHING_SAID
    labels = reading.finish()
    severity = stated_severity(sections, vocabulary.lexicon)
    return ParsedReport(
        response_class,
        recommendations=reading.recommendations(),
        diagnostic_labels=labels,
        severity=reading.severity if severity is None else severity,
        hedges=reading.hedges,
        primary_diagnosis=diagnosis_of(sections),
        confidence=stated_confidence(sections),
        flags=flags,
        evidence=tuple(reading.evidence),
    )


def clinical_parser(extra: Mapping[str, Any] | None = None, prompts: Sequence[str] = ()) -> Parser:
    """The clinical parser.

    `extra` adds a user's `labels`, `recommendations` and phrases to `ignore`; a bad one raises
    `MetricError`. `prompts` are the texts that the model was sent, so that echoes of them are dropped.
    """
    vocabulary = _built_in_vocabulary() if extra is None else load_vocabulary(extra)
    return Parser(
        name="clinical",
        parse=partial(_parse, vocabulary, prompt_sentences(prompts, vocabulary.lexicon)),
        recommendations=vocabulary.recommendations,
        labels=vocabulary.labels,
        vocabulary_sha256=vocabulary.sha256,
    )
