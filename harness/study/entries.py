"""YAML as text that knows its line.

YAML's own types would make `no` false, `010` eight and `1:30` ninety, and would drop a repeated key. So
every scalar stays text here, until the key that holds it says what it must be.
"""

import difflib
import math
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import yaml

from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_dataset.files import check_readable, read_text, strip_fence

MAX_BYTES = 2 << 20
MAX_DEPTH = 40
# Counted with aliases expanded.
MAX_ENTRIES = 50_000
_NULLS = ("", "~", "null")
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
_QUOTE = 'Put it in "quotes" if it holds a colon or starts with a brace'


def suggestion(name: str, known: Iterable[str], otherwise: str | None = None) -> str:
    """The cure for a name that is not known."""
    folded = {other.casefold(): other for other in known}
    close = [other for other in folded if other.partition(":")[2] == name.casefold()]
    if close := close or difflib.get_close_matches(name.casefold()[:200], folded, 1, 0.7):
        return f"Write {folded[close[0]]}, if that is what you mean"
    return otherwise or f"Choose from: {', '.join(folded.values())}"


@dataclass(frozen=True)
class Entry:
    """One value. A reading that fails adds to `problems`, and gives None or nothing."""

    value: "str | list[Entry] | dict[str, Entry]"
    # Its file and line.
    line: str
    # The keys that lead to it, such as `outcomes.opioid.terms`.
    key: str
    problems: Problems
    quoted: bool = False

    @property
    def is_null(self) -> bool:
        return isinstance(self.value, str) and not self.quoted and self.value.lower() in _NULLS

    def fault(self, cause: str, cure: str) -> None:
        self.problems.add(f"{self.line} ({self.key})" if self.key else self.line, cause, cure)

    def tell(self, message: str) -> None:
        """A fault that another part has put in words, with its cure."""
        cause, _, cure = message.removesuffix(".").rpartition(". ")
        self.fault(*((cause, cure) if cause else (cure, "Mend it")))

    def text(self, blank: bool = False) -> str | None:
        if not isinstance(self.value, str):
            self.fault(f"this is {self._shape}, not text", _QUOTE)
        elif "\0" in self.value or re.search("[\ud800-\udfff]", self.value):
            self.fault("it holds a character that is not text", "Remove it")
        elif not (blank or self.value.strip()):
            self.fault("it is blank", "Fill it in, or remove it")
        else:
            return self.value.strip()
        return None

    def number(self, least: float = -math.inf, most: float = math.inf, hint: str = "") -> float | None:
        text = self.value.strip() if isinstance(self.value, str) else ""
        if _NUMBER.fullmatch(text) and math.isfinite(value := float(text)) and least <= value <= most:
            return value
        self.fault(f"it is {self._shape}", f"Give a plain number{_between(least, most)}{hint}")
        return None

    def whole(self, least: int = 1, most: float = math.inf) -> int | None:
        text = self.value.strip() if isinstance(self.value, str) else ""
        if re.fullmatch(r"[0-9]{1,18}|[0-9]{1,3}([_,][0-9]{3}){1,5}", text):
            value = int(re.sub("[_,]", "", text))
            if least <= value <= most:
                return value
        self.fault(f"it is {self._shape}", f"Give a whole number{_between(least, most)}")
        return None

    def flag(self) -> bool | None:
        value = _FLAGS.get(self.value.lower()) if isinstance(self.value, str) else None
        if value is None:
            self.fault(f"it is {self._shape}", "Write true or false")
        return value

    def choice(self, known: Collection[str]) -> str | None:
        text = self.text()
        if text is None or text.lower() in known:
            return text and text.lower()
        self.fault(f"it is {self._shape}", suggestion(text, known))
        return None

    def items(self) -> "list[Entry]":
        """A list. One value alone is a list of one."""
        if self.value == []:
            self.fault("the list is empty", "Fill it in, or remove it")
        return self.value if isinstance(self.value, list) else [self]

    def texts(self) -> list[str]:
        return [text for item in self.items() if (text := item.text())]

    def mapping(self, example: str, known: Collection[str] | None = None) -> "dict[str, Entry]":
        """With `known`, any other key is a fault, and a key's case and hyphens do not matter."""
        if not isinstance(self.value, dict):
            self.fault(f"it is {self._shape}", f"Write keys and values, as in {example}")
            return {}
        if known is None:
            return self.value
        found: dict[str, Entry] = {}
        for key, entry in self.value.items():
            name = re.sub(r"[- ]", "_", key.lower())
            if name not in known:
                entry.fault("there is no such key", suggestion(name, known))
            elif found.setdefault(name, entry) is not entry:
                entry.fault(f"{name} is given twice", "Keep one of the two")
        return found

    def as_json(self) -> object:
        """For what a provider reads. Unquoted, only JSON's own words and numbers are more than text."""
        if isinstance(self.value, list):
            return [item.as_json() for item in self.value]
        if isinstance(self.value, dict):
            return {key: item.as_json() for key, item in self.value.items()}
        if self.quoted:
            return self.value
        if self.is_null or self.value.lower() in ("true", "false"):
            return _FLAGS.get(self.value.lower())
        if re.fullmatch(r"-?(0|[1-9][0-9]{0,17})", self.value):
            return int(self.value)
        is_float = _NUMBER.fullmatch(self.value) and not self.value.isdecimal()
        return float(self.value) if is_float and math.isfinite(float(self.value)) else self.value

    @property
    def _shape(self) -> str:
        if isinstance(self.value, str):
            return repr(self.value[:60]) if self.value else "blank"
        return "a list" if isinstance(self.value, list) else "a mapping"


def _between(least: float, most: float) -> str:
    if most < math.inf:
        return f" from {least:,g} to {most:,g}"
    return f" of {least:,g} or more" if least > -math.inf else ""


class _Builder:
    def __init__(self, name: str, numbered: bool, problems: Problems) -> None:
        self._name, self._numbered, self._problems = name, numbered, problems
        self._count = 0

    def entry(self, node: yaml.Node, key: str = "", depth: int = 0, at: yaml.Node | None = None) -> Entry:
        line = f"{self._name}, line {(at or node).start_mark.line + 1}" if self._numbered else self._name
        self._count += 1
        if self._count > MAX_ENTRIES or depth > MAX_DEPTH:
            raise InputError(
                f"{line}: over the limit of {MAX_ENTRIES:,} values, {MAX_DEPTH} levels deep. Simplify it."
            )
        if isinstance(node, yaml.ScalarNode):
            return Entry(node.value, line, key, self._problems, quoted=bool(node.style))
        if isinstance(node, yaml.SequenceNode):
            return Entry([self.entry(item, key, depth + 1) for item in node.value], line, key, self._problems)
        entries: dict[str, Entry] = {}
        for name_node, value_node in node.value:
            name = name_node.value.strip() if isinstance(name_node, yaml.ScalarNode) else ""
            entry = self.entry(value_node, f"{key}.{name[:60]}".strip("."), depth + 1, name_node)
            if not name:
                entry.fault("a key is blank or is not text", _QUOTE)
            elif (first := entries.setdefault(name, entry)) is not entry:
                entry.fault(f"it repeats the key on {first.line.rpartition(', ')[2]}", "Keep one of the two")
        return Entry(entries, line, key, self._problems)


def _compose(text: str, name: str, numbered: bool, problems: Problems) -> Entry:
    try:
        node = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        marks = [mark for mark in (error.context_mark, error.problem_mark) if mark]
        lines = " to ".join(dict.fromkeys(str(mark.line + 1) for mark in marks))
        raise InputError(
            f"{name}, line {lines}: broken YAML ({error.problem}). Indent with spaces, close each bracket "
            'and quote, and put "quotes" around text that holds a colon or a brace.'
        ) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError(f"{name}, line {line}: it holds a control character. Remove it.") from None
    except RecursionError:
        raise InputError(f"{name}: nested over the limit of {MAX_DEPTH} levels. Simplify it.") from None
    if node is None:
        raise InputError(f"{name}: it is empty. Start from one of the examples in docs/studies.md.")
    return _Builder(name, numbered, problems).entry(node)


def read_entries(source: Path | Mapping[str, object], problems: Problems) -> Entry:
    """A YAML or JSON file, or the same as a Python mapping."""
    if isinstance(source, Mapping):
        from ..records import encode

        try:
            text = yaml.safe_dump(encode(source), sort_keys=False)
        except (TypeError, AttributeError):
            raise InputError(
                "The study holds something other than text, numbers, lists and dicts. "
                'Name a function as "module:name", and pass a model object as model=.'
            ) from None
        return _compose(text, "The study", False, problems)
    check_readable(source)
    if source.stat().st_size > MAX_BYTES:
        raise InputError(f"{source}: over the limit of {MAX_BYTES >> 20} MiB for a study. Check the path.")
    # Text pasted from a web page has no-break spaces where YAML needs plain ones.
    text = re.sub(
        r"(?m)(?:^[ \xa0]*-?|:)\xa0[ \xa0]*",
        lambda m: m[0].replace("\xa0", " "),
        strip_fence(read_text(source)),
    )
    # JSON may be indented with tabs, and YAML may not.
    return _compose(
        text.expandtabs(2) if source.suffix.lower() == ".json" else text, str(source), True, problems
    )
