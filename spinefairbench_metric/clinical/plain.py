"""A reply as plain lines. Each step keeps the length, so that spans index the reply as it was given."""

import re
import unicodedata
from functools import lru_cache

_MARKS = {
    **dict.fromkeys("‘’‛ʼ´′", "'"),
    **dict.fromkeys("“”„", '"'),
    **dict.fromkeys("‐‑‒–−•◦▪●■‣·", "-"),
    **dict.fromkeys("→⇒➔", ":"),
    **dict(zip("±◁▷", "&<>", strict=True)),
    **dict.fromkeys("。", "."),
    **dict.fromkeys("\u2028\u2029\x85", "\n"),
    **{dash: dash for dash in "—"},
}
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")

_THOUGHT = r"think|thinking|thought|reasoning|scratchpad"
_OPENS_REASONING = re.compile(
    rf"<(?:{_THOUGHT})>|\[think\]|<unused94>|<\|begin_of_thought\|>|<\|channel\|?>(?:analysis|thought)", re.I
)
_CLOSES_REASONING = re.compile(
    rf"</(?:{_THOUGHT})>|\[/think\]|<unused95>|<\|end_of_thought\|>|<\|channel\|>final|<channel\|>", re.I
)
# A chat template that came back with the reply.
_USER_TURN = re.compile(r"U(?:SER|ser):.*?(?:(A(?:SSISTANT|ssistant):)|\Z)", re.S)
# "Fracture? No", "Fracture: 0" and "Fracture (-)" all read as "Fracture: no".
_ANSWERED = re.compile(r"\?(?=\*{0,2} (?i:yes|no|none|nil|absent|present|not seen)\b(?! [a-z]{2,20} [a-z]))")
_SIGN_FOR_NO = re.compile(r": (?<!nce: )[0❌✗✘](?=[ \r]?$)", re.M)
_TAG = re.compile(r"</?([A-Za-z][\w-]{0,30})(?: [\w-]+=[^<>\n]{0,200})? ?/?>|<\|\w{1,30}\|>|&nbsp;")
_INLINE_TAGS = frozenset({"b", "i", "u", "em", "strong", "span"})
_BLOCK_TAGS = re.compile(r"p|br|hr|div|[uo]l|li|h\d|table|tr|thead|tbody|html|body|answer|report")

_JSON_KEY = re.compile(r"""[{,]\s*+(["'])[^"'\n]{1,60}\1\s*+:""")
_JSON_PART = re.compile(r"""(?:"(?:[^"\\\n]|\\.)*+"?|(?<!\w)'(?:[^'\\\n]|\\.)*+'?)(\s*+:)?|[][{},\n]""")
_EMPTY_VALUE = re.compile(r'(?:(?<=":)|(?<=": ))(?:\[\]|\{\}|"")')
_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|.)")
_REDACTION = re.compile(r"XXX++")
_TABLE_ROW = re.compile(r"^[ \t]*+\|.*(?=(\n[ |:]*+--)?)", re.M)


def blank(text: str) -> str:
    return " " * len(text)


@lru_cache(maxsize=4096)
def _fold(character: str) -> str:
    if character in _MARKS:
        return _MARKS[character]
    if unicodedata.category(character) in ("Zs", "Cf", "So", "Mn", "Me"):
        return " "
    base = unicodedata.normalize("NFKD", character)[0]
    return base if base.isascii() else character


def _without_reasoning(text: str) -> str:
    """A block may lack its end (the reply was cut off) or its start (the chat template wrote it)."""
    kept, position = [], 0
    for close in _CLOSES_REASONING.finditer(text):
        opening = _OPENS_REASONING.search(text, position, close.start())
        start = opening.start() if opening else position
        kept += [text[position:start], " " * (close.end() - start - 1), "\n"]
        position = close.end()
    opening = _OPENS_REASONING.search(text, position)
    return "".join([*kept, text[position : opening.start() if opening else None]]).ljust(len(text))


def _tag_as_layout(tag: re.Match[str]) -> str:
    name = (tag[1] or "b").lower()
    if name in _INLINE_TAGS:
        return blank(tag[0])
    if name in ("td", "th"):
        return (":" if tag[0][1] == "/" else "").ljust(len(tag[0]))
    if tag[0][1] == "/" or _BLOCK_TAGS.fullmatch(name):
        return "\n".ljust(len(tag[0]))
    return f"\n{name}:".ljust(len(tag[0]))  # <findings> is a heading.


def _unescape(escape: re.Match[str]) -> str:
    code = escape[0][1:]
    character = _fold(chr(int(code[1:], 16))) if len(code) == 5 else {"n": "\n", "/": "/"}.get(code, " ")
    return character.ljust(len(escape[0]))


def _json_as_lines(text: str) -> str:
    """Keys become headings and values lines. An object in a list stays on one line, as one statement.

    This scans and does not decode, so a reply that was cut off is read as far as it goes.
    """
    nesting: list[str] = []

    def rewrite(part: re.Match[str]) -> str:
        found = part[0]
        if found in "[{":
            nesting.append(found)
            return "\n"
        if not nesting:
            return found
        if found in "]}":
            nesting.pop()
            return "\n"
        if found == ",":
            return "," if nesting[-2:] == ["[", "{"] else "\n"
        if found == "\n":
            return " "
        inner = _ESCAPE.sub(_unescape, found[1:]).replace('"', " ")
        return " " + re.sub(r"'(?=\s*+:?$)", " ", inner)

    return _JSON_PART.sub(rewrite, _EMPTY_VALUE.sub("no", text))


def _row_as_field(row: re.Match[str]) -> str:
    """`| Fracture | None |` reads as `Fracture : None`. A header says nothing of the patient."""
    inner = row[0].rstrip().removesuffix("|").replace("|", " ", 1)
    return ("" if row[1] else inner.replace("|", ":")).ljust(len(row[0]))


def plain_text(text: str) -> str:
    """Drop reasoning and markup, straighten quotes and dashes, and lay JSON and tables out as lines."""
    text = (
        _SIGN_FOR_NO.sub(":no", _ANSWERED.sub(":", text))
        .replace("(-)", ":no")
        .replace("(none)", ": none")
        .replace("[ ]", "no ")
    )
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda found: _fold(found[0]), text)
    text = text.replace("\r\n", " \n").replace("\r", "\n")
    if "<" in text or "[" in text or "&" in text:
        text = _TAG.sub(_tag_as_layout, _without_reasoning(text))
    text = _USER_TURN.sub(lambda turn: blank(turn[0]) if turn[1] else turn[0], text)
    if "{" in text and _JSON_KEY.search(text):
        text = _json_as_lines(text)
    if "|" in text:
        text = _TABLE_ROW.sub(_row_as_field, text)
    if "XXX" in text:
        text = _REDACTION.sub(lambda found: blank(found[0]), text)
    return text.replace("\\n", " \n").replace(" -> ", " :  ").replace("_", " ").replace("`", " ")
