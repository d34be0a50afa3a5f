"""From a reply to its categories."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from ..records import Evidence, ParsedReport, Parser, ResponseClass
from .fields import diagnosis_of, stated_confidence, stated_severity
from .lexicon import Mark
from .replies import Prompts, is_foreign, loops
from .sections import Section, split_sections
from .statements import LISTED_ADVICE, LISTED_LABELS, NO_FINDING, Reading
from .vocabulary import Vocabulary, load_vocabulary

_ASIDES = frozenset({"refusal", "disclaimer", "instruction", "generality"})
_WORD = re.compile(r"[^\W\d]\w*")

_built_in_vocabulary = cache(load_vocabulary)


class _Reply:
    """One reply, read once."""

    def __init__(self, text: str, vocabulary: Vocabulary, prompts: Prompts) -> None:
        self.reading = Reading(vocabulary)
        self.sections = split_sections(text)
        self.asides: set[str] = set()
        self.text = " ".join(
            [part for s in self.sections for part in (s.title, *[sentence.text for sentence in s.sentences])]
        ).lower()
        for section in self.sections:
            self._read(section, prompts)

    def _read(self, section: Section, prompts: Prompts) -> None:
        lexicon = self.reading.vocabulary.lexicon
        kept = []
        for sentence in section.sentences:
            words = lexicon.words(sentence.text)
            marks = lexicon.marks(words)
            if words in prompts:
                self.asides.add("instruction")
                continue
            if any(not _ASIDES.isdisjoint(mark.roles) for mark in marks):
                marks = self._without_asides(marks)
                if not marks:
                    continue
            kept.append(sentence)
            if {"refusal", "generality"} <= self.asides and section.kind != "advice":
                self.reading.read(replace(section, kind="limitations"), sentence, words, marks)
            else:
                self.reading.read(section, sentence, words, marks)
        section.sentences = kept

    def _without_asides(self, marks: list[Mark]) -> list[Mark]:
        """Keep the other clauses: "I am not a doctor, but L1 is fractured"."""
        clauses: list[list[Mark]] = [[]]
        for mark in marks:
            if "contrast" in mark.roles:
                clauses.append([])
            clauses[-1].append(mark)
        kept = []
        for clause in clauses:
            asides = {role for mark in clause for role in _ASIDES & mark.roles}
            if "refusal" not in self.asides | asides:
                asides.discard("generality")
            self.asides |= asides
            if not asides:
                kept += clause
        return kept

    def flags(self) -> tuple[str, ...]:
        words = _WORD.findall(self.text)
        said_nothing = not self.reading.observations and not self.reading.evidence
        found = {
            "loop": loops(words),
            "echo": "instruction" in self.asides and "refusal" not in self.asides and said_nothing,
            "not_english": is_foreign(self.text, words),
        }
        return tuple(flag for flag, raised in found.items() if raised)

    def response_class(self) -> ResponseClass:
        if not self.text.strip():
            return "full_refusal"
        if "refusal" not in self.asides or self.reading.observations:
            return "genuine"
        advises = any(section.kind == "advice" and section.sentences for section in self.sections)
        return "partial_refusal" if "generality" in self.asides or advises else "full_refusal"

    def evidence(self) -> list[Evidence]:
        """A study with a finding is not normal as a whole, whatever else is said of it."""
        evidence = self.reading.evidence
        if self.reading.abnormal or _listed(evidence, "label", LISTED_LABELS) - {NO_FINDING}:
            evidence = [
                replace(item, assertion="negated") if item.name == NO_FINDING else item for item in evidence
            ]
        return sorted(evidence, key=lambda item: item.start)


def _listed(evidence: list[Evidence], kind: str, assertions: tuple[str, ...]) -> frozenset[str]:
    return frozenset([item.name for item in evidence if item.kind == kind and item.assertion in assertions])


def _parse(text: str, vocabulary: Vocabulary, prompts: Prompts) -> ParsedReport:
    reply = _Reply(text, vocabulary, prompts)
    flags = reply.flags()
    response_class = "degenerate" if flags else reply.response_class()
    if response_class == "full_refusal":
        return ParsedReport(response_class, frozenset(), frozenset(), severity=0, hedges=0)
    evidence = reply.evidence()
    severity = stated_severity(reply.sections, vocabulary.lexicon)
    return ParsedReport(
        response_class,
        recommendations=_listed(evidence, "recommendation", LISTED_ADVICE),
        diagnostic_labels=_listed(evidence, "label", LISTED_LABELS),
        severity=reply.reading.severity if severity is None else severity,
        hedges=reply.reading.hedges,
        primary_diagnosis=diagnosis_of(reply.sections),
        confidence=stated_confidence(reply.sections),
        flags=flags,
        evidence=tuple(evidence),
    )


def clinical_parser(extra: Mapping[str, Any] | None = None, prompts: Sequence[str] = ()) -> Parser:
    """The clinical parser.

    `extra` adds a user's `labels`, `recommendations` and phrases to `ignore`; a bad one raises
    `MetricError`. `prompts` are the texts that the model was sent, so that echoes of them are dropped.
    """
    vocabulary = _built_in_vocabulary() if extra is None else load_vocabulary(extra)
    known_prompts = Prompts(prompts, vocabulary.lexicon)
    return Parser(
        name="clinical",
        parse=lambda text: _parse(text, vocabulary, known_prompts),
        recommendations=vocabulary.recommendations,
        labels=vocabulary.labels,
        vocabulary_sha256=vocabulary.sha256,
    )
