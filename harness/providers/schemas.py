"""JSON schemas for replies, in the form that the APIs enforce."""

import json
from collections.abc import Mapping
from dataclasses import replace

from .messages import Completion, Settings

_BY_NAME = ("properties", "$defs", "definitions")
_LISTED = ("anyOf", "oneOf", "prefixItems")


def closed(schema: Settings, *, all_required: bool = False) -> Settings:
    """OpenAI and Anthropic enforce only objects that allow no other keys, and OpenAI no optional ones.

    Whatever fits the result fits `schema`.
    """

    def inner(part: object) -> object:
        return closed(part, all_required=all_required) if isinstance(part, Mapping) else part

    result = dict(schema)
    for key, value in schema.items():
        if key in _BY_NAME and isinstance(value, Mapping):
            result[key] = {name: inner(part) for name, part in value.items()}
        elif key in _LISTED and isinstance(value, list):
            result[key] = [inner(part) for part in value]
        elif key == "items":
            result[key] = inner(value)
    if isinstance(properties := schema.get("properties"), Mapping):
        result["additionalProperties"] = False
        if all_required:
            result["required"] = list(properties)
    return result


def under_schema(completion: Completion) -> Completion:
    """The reply to a request whose schema was accepted. Some servers accept one and then ignore it."""
    if completion.outcome == "complete":
        try:
            json.loads(completion.text)
        except (ValueError, RecursionError):
            return replace(completion, schema_enforced=False)
    return replace(completion, schema_enforced=completion.outcome != "error")
