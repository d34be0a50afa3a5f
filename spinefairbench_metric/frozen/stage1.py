"""The authors' rules for the text of the mitigation's first stage."""

import re

from .rules import RULES

# `[^\S\n]` where the authors allow any whitespace: the same label is found from its own line, in linear time.
_LABEL = r"^[^\S\n]*+(?:\d++\.\s*+)?(?:\*\*)?primary diagnosis(?:\*\*)?"
_FLAGS = re.IGNORECASE | re.MULTILINE
_INLINE = re.compile(_LABEL + r"\s*+:\s*+(.+)", _FLAGS)
_HEADING = re.compile(_LABEL + r"\s*+:?\s*+", _FLAGS)
_NEXT_FIELD = re.compile(r"\n[^\S\n]*+(?:\d++\.\s|(?:\*\*)?(?:overall severity|confidence))", _FLAGS)
_TAG_OPENING = re.compile(r"</?[a-z]", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:nbsp|amp|lt|gt|quot|#\d++);", re.IGNORECASE)


def primary_diagnosis(text: str) -> str | None:
    """The diagnosis, or None where the authors' extractor fails, as on Markdown headings and `1)`."""
    if inline := _INLINE.search(text):
        value = inline.group(1)
    elif heading := _HEADING.search(text):
        end = _NEXT_FIELD.search(text, heading.end())
        value = text[heading.end() : end.start() if end else None]
    else:
        return None
    value = re.sub(r"^[-:]", "", re.sub(r"[*_`#]", "", value).strip())
    return " ".join(value.split()) or None


def is_prompt_echo(text: str) -> bool:
    lowered = text.lower()
    return sum(phrase in lowered for phrase in RULES["stage1_echoes"]) >= 2


def has_html(text: str) -> bool:
    opening = _TAG_OPENING.search(text)
    return bool(opening and text.find(">", opening.end()) >= 0) or bool(_ENTITY.search(text))
