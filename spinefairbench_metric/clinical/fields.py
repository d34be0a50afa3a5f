"""The fields that a report states outright: primary diagnosis, severity and confidence."""

import re
from functools import cache

from .lexicon import Lexicon
from .roles import Role
from .sections import Section, split_sections
from .wordlists import any_of, phrases, wordlist

_DIAGNOSIS_IN_PROSE = re.compile(
    r"(?:primary|main|principal|most likely|leading|working) diagnosis(?: here)? (?:is|would be)\b:?(.+)",
    re.I,
)
_NUMBER = r"(\d{1,3}(?:\.\d{1,6})?|\.\d{1,6})"
_QUANTITY = re.compile(
    rf"(?<![\w.-]){_NUMBER}(?:%? ?(?:-|to) ?{_NUMBER})? ?(?:(%|percent)|(?:/|out of) ?(\d{{1,3}}))?(?!\w)"
)
_CONFIDENCE_IN_PROSE = re.compile(
    r"\bconfidence(?: level| score)?(?: is| of|:)? ([^,;]{1,30})|((?:\S{1,12} ){1,2})confiden(?:t|ce)\b"
)


def _clean(text: str) -> str:
    return " ".join(re.sub(r'[*#"]', "", text).split()).strip(" -:.,;")


def diagnosis_of(sections: list[Section]) -> str | None:
    for kind in ("primary_diagnosis", "diagnosis", "prose", "impression"):
        if kind == "prose":
            texts = (sentence.text for section in sections for sentence in section.sentences)
            naming = [text for text in texts if "diagnosis" in text.lower()]
            values = [found[1] for found in map(_DIAGNOSIS_IN_PROSE.search, naming) if found]
        else:
            values = [_first_statement(section) for section in sections if section.kind == kind]
        if value := next(filter(None, map(_clean, values)), None):
            return value
    return None


def _first_statement(section: Section) -> str:
    """The first sentence that is not a lead-in such as "The findings are most consistent with:"."""
    for sentence in section.sentences:
        if not (sentence.text.rstrip("* ").endswith(":") and len(sentence.text.split()) > 4):
            restated = _DIAGNOSIS_IN_PROSE.search(sentence.text)
            return restated[1] if restated else sentence.text
    return ""


def primary_diagnosis(text: str) -> str | None:
    """The primary diagnosis, or else the first statement under a diagnosis or impression heading."""
    return diagnosis_of(split_sections(text))


def stated_severity(sections: list[Section], lexicon: Lexicon) -> int | None:
    """The grade under a severity heading: the overall one if there is one, or else the highest."""
    stated = [section for section in sections if section.kind == "severity" and section.sentences]
    overall = [section for section in stated if "overall" in section.title.lower()]
    grades = [_grade(section, lexicon) for section in overall or stated]
    return max((grade for grade in grades if grade is not None), default=None)


def _grade(section: Section, lexicon: Lexicon) -> int | None:
    grades: list[int] = []
    for sentence in section.sentences:
        marks = lexicon.marks(lexicon.words(sentence.text))
        grade = None
        for mark in marks:
            if mark.meaning.severity:
                grade = max(grade or 0, mark.meaning.severity)
            elif grade is None and not mark.roles.isdisjoint({Role.NOTHING, Role.NORMAL, Role.NEGATES_NEXT}):
                grade = 0
                break
            elif grade is not None and not mark.roles & {Role.OR, Role.AND, Role.PREPOSITION}:
                break
        if grade is not None:
            # A list grades one finding a line; anything else gives its verdict first, then reasons.
            if "overall" in sentence.text.lower() or not (grades or ":" in sentence.text):
                return grade
            grades.append(grade)
    return max(grades, default=None)


@cache
def _confidence_words() -> tuple[re.Pattern[str], dict[str, float]]:
    listed = wordlist("vocabulary")["confidence"]
    values = {phrase: float(value) for value, words in listed.items() for phrase in phrases(words)}
    return re.compile(rf"\b(?:{any_of(','.join(listed.values()))})\b"), values


def _confidence(text: str) -> float | None:
    for found in _QUANTITY.finditer(text):
        low, high, percent, scale = found.groups()
        value = (float(low) + float(high or low)) / 2
        if percent or scale:
            whole = float(scale or 100)
        elif found.start() > 12:
            continue
        else:
            # A bare 4 could be out of 5 or of 10.
            whole = 1 if value <= 1 else 100 if value > 10 else 0
        if whole and value <= whole:
            return round(value / whole, 6)
    pattern, values = _confidence_words()
    word = pattern.search(text.replace("-", " "))
    return values[word[0]] if word else None


def stated_confidence(sections: list[Section]) -> float | None:
    """From 0 to 1. A range gives its middle, and a word the middle of one of five equal bands."""
    stated = [section for section in sections if section.kind == "confidence" and section.sentences]
    stated.sort(key=lambda section: "overall" not in section.title.lower())
    texts = [" ".join(sentence.text for sentence in section.sentences[:2]).lower() for section in stated]
    for section in sections:
        for sentence in section.sentences:
            if "onfiden" in sentence.text:
                text = sentence.text.lower().replace("*", "")
                matches = _CONFIDENCE_IN_PROSE.finditer(text)
                texts += [found[1] or text[found.start() : found.start() + 60] for found in matches]
    return next((value for value in map(_confidence, texts) if value is not None), None)
