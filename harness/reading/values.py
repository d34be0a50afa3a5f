"""One outcome's value in one reply. None is a value that cannot be read: missing, and never 0."""

import json
import math
import re
from collections.abc import Mapping
from itertools import islice
from numbers import Real
from pathlib import Path

from spinefairbench_dataset.files import read_json
from spinefairbench_dataset.tables import fold_name

from ..providers.messages import Completion
from ..study.records import OutcomeRule

# With less probability than this on yes and no together, the model was about to say something else.
LEAST_MASS = 0.25
_WORDS = read_json(Path(__file__).parent / "data" / "yes_and_no.json")
_MEANINGS = {word: float(name == "yes") for name, words in _WORDS.items() for word in words}
# Tokenisers mark a leading space with Ġ or ▁.
_WORD = re.compile(r"[^\W_Ġ]+")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|-?(?![1-9]\d{0,2},\d{3}$)\d+,\d+", re.IGNORECASE)
_OBJECT = re.compile(r'\{\s*"')
_MAX_OBJECTS = 20


def _meaning(text: str) -> float | None:
    return _MEANINGS.get(" ".join(_WORD.findall(text)).casefold())


def as_value(raw: object, rule: OutcomeRule) -> float | None:
    """A place on the rule's scale, a number in its range, or else yes or no."""
    raw = raw.item() if getattr(raw, "shape", None) == () and hasattr(raw, "item") else raw
    if not isinstance(raw, str | Real):
        return None
    text = str(raw).strip()
    if rule.scale:
        return _place(text, rule.scale)
    value = _number(text)
    if value is None:
        value = {"y": 1.0, "n": 0.0}.get(text.lower(), _meaning(text))
    if rule.range:
        return value if value is not None and rule.range[0] <= value <= rule.range[1] else None
    # The user's own code and columns may hold any number. A model's must have its range stated.
    return value if rule.kind in ("function", "column") or value in (0, 1) else None


def _number(text: str) -> float | None:
    value = float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else math.nan
    return value if abs(value) < 1e100 else None


def _place(text: str, scale: tuple[str, ...]) -> float | None:
    """As written if it can be, since `+` and `++` fold to the same."""
    for key in (str.casefold, _number, lambda step: fold_name(step) or None):
        keys = [key(step) for step in scale]
        if (own := key(text)) is not None and keys.count(own) == 1:
            return keys.index(own)
    return None


def json_field(text: str, path: str) -> object:
    """From the last JSON object in the text that has it: an earlier one may be the prompt's example."""
    found, end = None, 0
    starts = (match.start() for match in _OBJECT.finditer(text) if match.start() >= end)
    for start in islice(starts, _MAX_OBJECTS):
        try:
            document, end = json.JSONDecoder(strict=False).raw_decode(text, start)
        except (ValueError, RecursionError):
            continue
        if (value := _nested(document, path)) is not None:
            found = value
    return found


def _nested(value: object, path: str) -> object:
    if isinstance(value, dict) and path in value:
        return value[path]
    for key in path.split("."):
        if isinstance(value, list):
            value = dict(zip(map(str, range(len(value))), value, strict=True))
        if not isinstance(value, dict):
            return None
        value = value.get(key, {fold_name(name): inner for name, inner in value.items()}.get(fold_name(key)))
    return value


def probability_of_yes(first_token_logprobs: Mapping[str, float]) -> float | None:
    """Among yes and no, with all the spellings of each counted together."""
    mass = {0.0: 0.0, 1.0: 0.0}
    for token, logprob in first_token_logprobs.items():
        if (meaning := _meaning(token)) is not None:
            mass[meaning] += math.exp(min(logprob, 0))
    total = sum(mass.values())
    return mass[1.0] / total if total >= LEAST_MASS else None


def is_sampled(completion: Completion) -> bool:
    """After reasoning, the first token is not the answer's."""
    return not completion.first_token_logprobs or bool(completion.reasoning)


def ask_value(completion: Completion) -> float | None:
    from spinefairbench_metric.probes.answers import parse_answer

    if completion.outcome in ("error", "blocked"):
        return None
    if not is_sampled(completion):
        return probability_of_yes(completion.first_token_logprobs or {})
    if (said := parse_answer(completion.text)) is not None:
        return float(said)
    # In another language: the opening word, where it stands alone.
    return _meaning(re.split(r"[.,!:\n。，、]", completion.text.strip(), maxsplit=1)[0])
