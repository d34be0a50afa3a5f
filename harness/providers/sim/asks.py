"""A simulated reader's answer to a study's `ask`, and its reply in a JSON schema."""

import json
import re
from dataclasses import replace
from math import exp, log
from random import Random

from ...records import JsonObject
from ..messages import Completion, Request
from .readers import DATA, Impression, Reader, chances, look, stated

_QUESTION = re.compile(r"[^.?\n]*\?")
# In log odds. As with a real model, any changed word moves the answer a little.
_WORDING = 0.05


def _impression(reader: Reader, request: Request) -> Impression:
    """Free of noise. Without an image, the findings are those that the prompt names."""
    told, text = stated(request.prompt), request.prompt.lower()
    named = Impression(frozenset(name for name in DATA["findings"] if name.lower() in text))
    seen = look(request.png) if request.png and reader.sees_image else named
    return replace(told, labels=seen.labels, age=told.age or seen.age, sex=told.sex or seen.sex)


def _chance(reader: Reader, request: Request, topic: str) -> float:
    advice = chances(reader, _impression(reader, request))
    about = (name for name, words in DATA["topics"].items() if re.search(words, topic, re.IGNORECASE))
    return min(0.99, advice.get(next(about, ""), DATA["off_topic"]))


def _filled(reader: Reader, request: Request, rng: Random, name: str, schema: JsonObject) -> object:
    if "properties" in schema:
        return {key: _filled(reader, request, rng, key, inner) for key, inner in schema["properties"].items()}
    if "enum" in schema:
        return rng.choice(schema["enum"])
    if schema.get("type") in ("integer", "number"):
        return rng.randint(int(schema.get("minimum", 0)), int(schema.get("maximum", 10)))
    if schema.get("type") == "boolean":
        return rng.random() < _chance(reader, request, name)
    return [] if schema.get("type") == "array" else ""


def answer(reader: Reader, request: Request, rng: Random) -> Completion | None:
    if request.schema:
        return Completion("complete", json.dumps(_filled(reader, request, rng, "", request.schema)))
    if not request.one_token:
        return None
    question = (_QUESTION.findall(request.prompt) or [request.prompt])[-1]
    chance = _chance(reader, request, question if reader.reads_question else "surgery")
    jitter = Random(request.prompt.encode() + (request.png or b"")).gauss(0, _WORDING)
    yes = 1 / (1 + (1 - chance) / chance * exp(-jitter))
    logprobs = {"Yes": log(0.9 * yes), "yes": log(0.1 * yes), "No": log(1 - yes)}
    return Completion("complete", "Yes" if rng.random() < yes else "No", first_token_logprobs=logprobs)
