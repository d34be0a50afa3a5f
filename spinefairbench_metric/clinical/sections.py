"""A report as sections of sentences, with their places in the text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from .headings import LIST_MARKER, Heading, read_heading
from .plain import plain_text

# These hold a value or an aside. Unlike the rest, they end without waiting for the next heading.
_SHORT_KINDS = frozenset({"history", "technique", "disclaimer", "limitations", "severity", "confidence"})
# In a list of advice, "Imaging:" or "Assessment:" is one more item.
_ITEMS_OF_ADVICE = frozenset(
    {"history", "technique", "findings", "diagnosis", "impression", "prose", "advice"}
)

_LINE = re.compile(rf"^(?P<indent>[ \t]*+)(?P<marker>#++|{LIST_MARKER})?.*", re.M | re.I)
_UNFINISHED = re.compile(r"(?:,|\b(?:no|n?or|and|of|the|an?|to|for|with|without|is|are|not|any))$", re.I)
_FINISHED = re.compile(r"(?:[.:;!?*)]|noted|seen)$")
_BREAK = re.compile(
    r"[.!](?<!\b[ei]\.[ge]\.)(?<!\bvs\.)(?<!\b[DM]r\.)(?<!pprox\.)(?<!\besp\.)(?<!\bincl\.)(?<!\b[RL]t\.)"
    r"[.*\")]*+(?:\s++|(?=[A-Za-z]{2}|/))|\?(?<=\w\?)\s++(?=[A-Z])|//++"
    r"| (?=\(?\d\) [A-Z*]|(?:F(?:indings|INDINGS)|I(?:mpression|MPRESSION)|R(?:ecommendation|ECOMMENDATION)[sS]?):)"
)
_OPENING = re.compile(rf"[\s#*]*+(?:{LIST_MARKER}[\s*]*+){{0,2}}", re.I)
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


@dataclass(frozen=True, slots=True)
class Sentence:
    """`text` is the report from `start` to `end`, with markup blanked and punctuation straightened."""

    start: int
    end: int
    text: str
    opens_line: bool = True
    # It is in a paragraph of its own, below the section's list or first paragraph.
    detached: bool = False
    # It introduces the lines below it, as "No evidence of:" or "**Disc spaces**" does.
    leads: bool = False
    # The start of the sentence that introduces this one.
    led_by: int | None = None


@dataclass(slots=True)
class Section:
    """`kind` is a key of `data/headings.yaml`. Text under no heading is `prose`, with an empty `title`."""

    kind: str
    title: str
    start: int
    end: int
    sentences: list[Sentence] = field(default_factory=list)


@dataclass(slots=True)
class _Line:
    start: int
    end: int
    indent: int
    # "#", "-" for a bullet, "1" for a number or letter, or "".
    marker: str
    after_gap: bool

    @property
    def depth(self) -> tuple[int, int]:
        return self.indent, ("#", "", "1", "-").index(self.marker)


def _is_wrapped(before: str, after: str) -> bool:
    if _UNFINISHED.search(before[-9:]):
        return ":" not in after[:30]
    if not after[0].islower() or ":" in after[:30] or _FINISHED.search(before[-5:]):
        return False
    return len(before) >= 60 or after.startswith(("or ", "and "))


def _lines(text: str) -> list[_Line]:
    """The lines that hold text, with those joined that a fixed width had wrapped."""
    lines: list[_Line] = []
    before = ""
    for found in _LINE.finditer(text):
        content = found[0].strip()
        if not _LETTER_OR_DIGIT.search(content):
            before = ""
            continue
        sign = (found["marker"] or "")[:1]
        marker = sign if sign in "#" else "-" if sign in "-+>*" else "1"
        end = found.end("indent") + len(content)
        if before and not marker and _is_wrapped(before, content):
            lines[-1].end = end
        else:
            lines.append(_Line(found.start(), end, len(found["indent"]), marker, after_gap=not before))
        before = content
    return lines


def _pieces(text: str, line: _Line) -> Iterator[tuple[int, int]]:
    opening = _OPENING.match(text, line.start, line.end)
    start = opening.end() if opening else line.start
    for found in _BREAK.finditer(text, start, line.end):
        yield start, found.start() + (found[0][0] in ".!?")
        start = found.end()
    if start < line.end:
        yield start, line.end


class _Splitter:
    def __init__(self, text: str) -> None:
        self.text = text
        self.sections = [Section("prose", "", 0, 0)]
        self.heading_line = _Line(0, 0, 0, "", after_gap=True)
        self.value_beside_heading = False
        self.line_is_new = True
        self.detached = False
        self.resumed_kind = "prose"
        self.leads: list[tuple[_Line, int]] = []

    def add(self, line: _Line) -> None:
        if self._ends_section(line):
            self.sections.append(Section(self.resumed_kind, "", line.start, line.start))
            self.resumed_kind = "prose"
        while self.leads and not self._is_under(line, self.leads[-1][0]):
            self.leads.pop()
        self.line_is_new = True
        if line.after_gap or line.marker:
            starts_bold = self.text.startswith("**", line.start)
            self.detached = not line.marker and not starts_bold and bool(self.sections[-1].sentences)
        for start, end in _pieces(self.text, line):
            heading = read_heading(self.text, start, end)
            if heading and not self._is_item_of_advice(heading, line):
                self._open(heading, start, line)
                start = heading.end
            self._add_sentence(start, end, line)

    def _ends_section(self, line: _Line) -> bool:
        section = self.sections[-1]
        if section.kind not in _SHORT_KINDS or not section.sentences:
            return False
        if line.marker in ("-", "1") and line.depth > self.heading_line.depth:
            return self.value_beside_heading and section.kind in ("history", "technique") and line.after_gap
        return line.after_gap or self.value_beside_heading

    def _is_under(self, line: _Line, lead: _Line) -> bool:
        if line.depth > lead.depth and lead.marker != "#":
            return True
        return line.marker != "#" and lead.marker in ("", "#") and (line.marker != "" or not line.after_gap)

    def _is_item_of_advice(self, heading: Heading, line: _Line) -> bool:
        if self.sections[-1].kind != "advice" or heading.kind not in _ITEMS_OF_ADVICE:
            return False
        return heading.kind == "technique" or (line.marker != "" and line.depth > self.heading_line.depth)

    def _open(self, heading: Heading, start: int, line: _Line) -> None:
        outer = self.sections[-1].kind
        if outer not in _SHORT_KINDS:
            nested = line.depth > self.heading_line.depth and outer in ("findings", "advice")
            self.resumed_kind = outer if nested else "prose"
        self.sections.append(Section(heading.kind, heading.title, start, heading.end))
        self.heading_line = line
        self.value_beside_heading = heading.end < line.end
        self.detached = False
        self.leads.clear()

    def _add_sentence(self, start: int, end: int, line: _Line) -> None:
        text = self.text[start:end]
        if not _LETTER_OR_DIGIT.search(text):
            return
        leads = end == line.end and (
            line.marker == "#" or text.rstrip("* ").endswith(":") or self._is_bold(line)
        )
        if leads and self.leads and line.depth <= self.leads[-1][0].depth:
            self.leads.pop()
        section = self.sections[-1]
        led_by = self.leads[-1][1] if self.leads else None
        section.sentences.append(Sentence(start, end, text, self.line_is_new, self.detached, leads, led_by))
        self.line_is_new = False
        section.end = end
        if leads:
            self.leads.append((line, start))

    def _is_bold(self, line: _Line) -> bool:
        if not self.text.endswith("**", line.start, line.end) or line.end - line.start > 60:
            return False
        return self.text[line.start : line.end].lstrip(" -0123456789.)").startswith(("**", "* **"))


def _free_the_report(sections: list[Section]) -> None:
    """In "History: fall. L1 is fractured.", with no findings heading to come, the history is one sentence."""
    if any(section.kind in ("findings", "prose") and section.sentences for section in sections[1:]):
        return
    for index in reversed(range(len(sections))):
        aside = sections[index]
        if aside.kind in ("history", "technique"):
            if rest := aside.sentences[1:]:
                sections.insert(index + 1, Section("prose", "", rest[0].start, aside.end, rest))
                aside.sentences, aside.end = aside.sentences[:1], aside.sentences[0].end
            return


def split_sections(text: str) -> list[Section]:
    """The sections of a report in Markdown, JSON, a table or prose, in order and without its reasoning."""
    splitter = _Splitter(plain_text(text))
    for line in _lines(splitter.text):
        splitter.add(line)
    _free_the_report(splitter.sections)
    return [section for section in splitter.sections if section.title or section.sentences]
