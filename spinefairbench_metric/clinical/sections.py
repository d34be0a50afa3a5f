"""A report as sections of sentences, with their places in the text."""

import re
from dataclasses import dataclass, field

from .headings import Heading, loose_kind, read_heading
from .lines import HASH, LETTER_OR_DIGIT, UNMARKED, Line, break_run_ins, split_lines, split_sentences
from .plain import plain_text

# "**Surgery.**" and "**Is surgery needed?**" open a line as labels. "**Not yet.**" is an answer.
_RUN_IN_LABEL = re.compile(r"(?:(?!.*\b(?:no|not|nothing)\b)[^ ]+(?: [^ ]+){0,3}\.|.+\?)\*$", re.I)
_LONGEST_TITLE = 25
_MAIN_TITLES = ("finding", "impression", "diagnos", "conclusion")
_DIGRESSIONS = ("background", "discussion")
# These hold a value or an aside. Unlike the rest, they end without waiting for the next heading.
_SHORT_KINDS = frozenset(
    {
        "history",
        "technique",
        "reasoning",
        "disclaimer",
        "limitations",
        "severity",
        "confidence",
        *_DIGRESSIONS,
    }
)
_ITEMS = frozenset(
    {"history", "technique", "findings", "diagnosis", "impression", "prose", "advice", "plan", "discussion"}
)


@dataclass(slots=True)
class Sentence:
    """`text` is the report from `start` to `end`, with markup blanked and punctuation straightened."""

    start: int
    end: int
    text: str
    opens_line: bool = True
    # It is in a paragraph of its own, below the section's list or first paragraph.
    detached: bool = False
    # Its line has a bullet or a number.
    listed: bool = False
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


class _Splitter:
    def __init__(self, text: str) -> None:
        self.text = text
        self.sections = [Section("prose", "", 0, 0)]
        self.heading_line = Line(0, 0, 0, UNMARKED, (0, UNMARKED), after_gap=True)
        self.value_beside_heading = False
        self.line_is_new = True
        self.detached = False
        self.leads: list[tuple[Line, int]] = []

    def add(self, line: Line) -> None:
        if self._ends_section(line):
            self.sections.append(Section("prose", "", line.start, line.start))
        while self.leads and not self._is_under(line, self.leads[-1][0]):
            self.leads.pop()
        self.line_is_new = True
        if line.after_gap or line.marker != UNMARKED:
            self.detached = line.marker == UNMARKED and bool(self.sections[-1].sentences)
        for start, end in split_sentences(self.text, line):
            heading = read_heading(self.text, start, end) or self._loose_heading(start, end, line)
            if heading and not self._is_item(heading, line):
                self._open(heading, start, line)
                start = heading.end
            if start < end:
                self._add_sentence(start, end, line)

    def _loose_heading(self, start: int, end: int, line: Line) -> Heading | None:
        """A title in the model's own words. It is read too, since it may name a treatment."""
        if start > line.body:
            return None
        title, colon, _ = self.text[start:end].partition(":")
        if not colon and not (end == line.end and self._leads_in(title, line)):
            return None
        kind = loose_kind(title)
        return Heading(kind, title.strip("* "), start) if kind else None

    def _ends_section(self, line: Line) -> bool:
        section, heading = self.sections[-1], self.heading_line
        if line.marker == HASH == heading.marker and line.depth <= heading.depth:
            return True
        if section.kind not in _SHORT_KINDS or not section.sentences:
            return False
        if section.kind in _DIGRESSIONS and not self.value_beside_heading:
            only_title = section.sentences[-1].start < heading.end
            if heading.marker == HASH or only_title or self.text.startswith("These ", line.body):
                return False
        ends = (line.depth <= heading.depth, line.after_gap, self.value_beside_heading)
        return sum(ends) >= 2

    def _is_under(self, line: Line, lead: Line) -> bool:
        if line.depth > lead.depth and lead.marker != HASH:
            return True
        # A short title, such as "**Surgery**", also leads the paragraph below it.
        titled = self.sections[-1].end == lead.end and lead.end - lead.body < _LONGEST_TITLE
        follows = line.marker > UNMARKED or (line.marker == UNMARKED and (titled or not line.after_gap))
        return follows and lead.marker <= UNMARKED

    def _is_item(self, heading: Heading, line: Line) -> bool:
        """In a list of advice or of diagnoses, "Imaging:" or "Conclusion:" is one more item."""
        above = self.heading_line
        # So is "**Assessment**" under "## Management".
        subtitle = above.marker == HASH and not heading.title.lower().startswith(_MAIN_TITLES)
        listed = line.depth > above.depth and (line.marker != UNMARKED or subtitle)
        return listed and heading.kind in _ITEMS and self.sections[-1].kind in ("advice", "differential")

    def _open(self, heading: Heading, start: int, line: Line) -> None:
        self.sections.append(Section(heading.kind, heading.title, start, heading.end))
        self.heading_line = line
        self.value_beside_heading = bool(
            LETTER_OR_DIGIT.search(self.text, max(heading.end, start + len(heading.title)), line.end)
        )
        self.detached = False
        self.leads.clear()

    def _add_sentence(self, start: int, end: int, line: Line) -> None:
        text = self.text[start:end]
        runs_in = start == line.body and _RUN_IN_LABEL.match(self.text, start, end + 1) is not None
        leads = self._leads_in(text, line) if end == line.end else runs_in
        section = self.sections[-1]
        led_by = self.leads[-1][1] if self.leads else None
        listed = line.marker > UNMARKED
        section.sentences.append(
            Sentence(start, end, text, self.line_is_new, self.detached, listed, leads, led_by)
        )
        self.line_is_new = False
        section.end = end
        if leads:
            self.leads.append((line, start))

    def _leads_in(self, sentence: str, line: Line) -> bool:
        if sentence[-1] == ".":
            return sentence.endswith(("the following.", "as follows."))
        # Nor does a whole sentence in bold lead anything, unless it points ahead.
        if sentence.rstrip("*").endswith(".") and sentence.count(" ") > 3:
            return " these " in sentence or " following" in sentence
        if line.marker == HASH or sentence.rstrip("* ").endswith(":"):
            return True
        bold = sentence.endswith("**") and "**" in self.text[line.start : line.body]
        return len(sentence) < 60 and (bold or (line.marker == UNMARKED and line.before_list))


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
    splitter = _Splitter(break_run_ins(plain_text(text)))
    for line in split_lines(splitter.text):
        splitter.add(line)
    _free_the_report(splitter.sections)
    return [section for section in splitter.sections if section.title or section.sentences]
