"""Plain text as lines, and lines as sentences."""

import re
from dataclasses import dataclass

from .headings import LIST_MARKER, OPENING
from .wordlists import phrases

# From the outermost kind of line to the innermost.
HASH, UNMARKED, NUMBERED, BULLETED = range(4)

LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_LINE = re.compile(rf"(?P<indent>[ \t]*+)(?=(?P<hash>#)|{LIST_MARKER}|){OPENING}", re.I | re.A)
_MARKERS = {"hash": HASH, "indent": UNMARKED, "number": NUMBERED, "bullet": BULLETED}
_UNFINISHED = frozenset(
    phrases("no, not, any, or, nor, and, of, the, a, to, for, with, without, significant, acute, definite")
)
_FINISHED = (".", ":", ";", "!", "?", "*", ")", "noted", "seen")
_ABBREVIATIONS = (
    r"(?<!\b[ei]\.[ge]\.)(?<!\bvs\.)(?<!\b[DM]r\.)(?<!pprox\.)(?<!\besp\.)(?<!\bincl\.)(?<!\b[RL]t\.)"
)
_SHORTHAND = r"(?!(?<=\b(?i:neg|def|sig|deg|mod|ant|lat|sup|inf)\.) [a-z])"
_FULL_STOP = rf"(?<=[.!]){_ABBREVIATIONS}{_SHORTHAND}[.*\")]*+(?:\s++|(?=[A-Za-z]{{2}}|/))"
# One class of first characters lets the engine skip ahead.
_BREAK = re.compile(rf"[.!?/\x1e](?:{_FULL_STOP}|(?<=\w\?)\**+\s++(?=[A-Z])|(?<=/)/++|(?<=\x1e))")
# A numbered item or a main heading in the middle of a line, with no full stop before it.
_HEADS = r"\(?\d\) [A-Z*]|(?=[FIR])(?i:findings|impression|recommendations?):|(?<=:  )[A-Z][A-Z ]{5,40}+:"
# Or a capital after a word that often ends a sentence: "No effusion Mild scoliosis".
_LAST_WORDS = (
    "effusion[s], pneumothorax, consolidation, fracture[s], dislocation, abnormality, disease, seen, noted"
)
_UNSTOPPED = "|".join(f"(?<={word} )" for word in phrases(_LAST_WORDS))
_RUN_IN = re.compile(rf" (?=[(\dA-Z])(?<=[^\s*#-] )(?:(?={_HEADS})|(?=[A-Z][a-z]++ [a-z])(?:{_UNSTOPPED}))")


@dataclass(slots=True)
class Line:
    start: int
    # Where its words begin, after any bullet or number.
    body: int
    end: int
    marker: int
    # The indent and the marker: a line lies under an earlier one of less depth.
    depth: tuple[int, int]
    after_gap: bool
    before_list: bool = False


def _is_wrapped(before: str, after: str) -> bool:
    if before.endswith(_FINISHED) or ":" in after[:30]:
        return False
    runs_on = after[0].islower()
    if before.endswith(",") or (runs_on and (len(before) >= 60 or after.startswith(("or ", "and ")))):
        return True
    # Not "Fracture: no".
    return before[-12:].split()[-1].lower() in _UNFINISHED and (runs_on or ":" not in before[-12:])


def split_lines(text: str) -> list[Line]:
    """The lines that hold text, with those joined that a fixed width had wrapped."""
    lines: list[Line] = []
    before = ""
    start = 0
    for raw in text.split("\n"):
        content = raw.strip()
        if LETTER_OR_DIGIT.search(content) and (found := _LINE.match(raw)):
            marker = _MARKERS[found.lastgroup or "indent"]
            end = start + len(raw.rstrip())
            if before and marker == UNMARKED and _is_wrapped(before, content):
                lines[-1].end = end
            else:
                if lines and marker > UNMARKED:
                    lines[-1].before_list = True
                # "##" lies under "#".
                depth = (found.end("indent") + (raw.count("#", 0, 9) - 9 if marker == HASH else 0), marker)
                lines.append(Line(start, start + found.end(), end, marker, depth, not before))
            before = content
        else:
            before = ""
        start += len(raw) + 1
    return lines


def split_sentences(text: str, line: Line) -> list[tuple[int, int]]:
    spans = []
    start = line.body
    for found in _BREAK.finditer(text, start, line.end):
        spans.append((start, found.start() + (found[0][0] in ".!?")))
        start = found.end()
    if start < line.end:
        spans.append((start, line.end))
    return spans


def break_run_ins(text: str) -> str:
    """Put a record separator, which ends a sentence, before each run-in heading or sentence."""
    return _RUN_IN.sub("\x1e", text)
