"""Puts our results in a model card's `model-index`. Every other byte of the card stays as it is."""

import re
from collections.abc import Sequence
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from .entries import CardResult

_FRONT_MATTER = re.compile(r"\ufeff?\s*---\r?\n(.*?)^---[ \t]*\r?$", re.DOTALL | re.MULTILINE)
_INDEX = "model-index"


def with_result(card: str, model: str, ours: CardResult) -> str:
    """Raises ValueError or a YAMLError for metadata that is broken, or that cannot be edited in place."""
    newline = "\r\n" if "\r\n" in card else "\n"
    if not (front := _FRONT_MATTER.match(card)):
        text = card.removeprefix("\ufeff")
        return with_result(f"{card.removesuffix(text)}---{newline}---{newline}{text}", model, ours)
    text, expected = front[1], yaml.safe_load(front[1]) or {}
    if not isinstance(expected, dict):
        raise ValueError("it is not a set of fields")
    start, end, written = _edit(text, expected, model, ours)
    edited = text[:start] + written.replace("\n", newline) + text[end:]
    if yaml.safe_load(edited) != expected:
        raise ValueError("its model-index cannot be edited without changing other entries")
    return card[: front.start(1)] + edited + card[front.end(1) :]


def _edit(text: str, metadata: Any, model: str, ours: CardResult) -> tuple[int, int, str]:
    """The span of `text` to replace, and with what. Makes the same change in `metadata`."""
    root, entry = yaml.compose(text), {"name": model, "results": [ours]}
    if _INDEX not in metadata:
        metadata[_INDEX] = [entry]
        if isinstance(root, MappingNode) and root.flow_style:
            return (at := root.start_mark.index + 1), at, f"{_INDEX}: {_flow([entry])}, "
        return len(text), len(text), _dump({_INDEX: [entry]})
    models = _child(root, _INDEX)
    place = _place_of(model, metadata[_INDEX])
    if place is None:
        return _prepend(models, metadata, _INDEX, entry)
    results, known = _child(models.value[place], "results"), metadata[_INDEX][place]["results"]
    for number, earlier in enumerate(known):
        if _is_ours(earlier, ours):
            # Our figures for other scopes stay.
            replaced = {metric["type"] for metric in ours["metrics"]}
            kept = [metric for metric in earlier["metrics"] if metric["type"] not in replaced]
            known[number] = merged = {**ours, "metrics": [*kept, *ours["metrics"]]}
            node = results.value[number]
            written = _flow(merged) if node.flow_style else _block(merged, node).rstrip()
            return node.start_mark.index, _end(node), written
    return _prepend(results, metadata[_INDEX][place], "results", ours)


def _place_of(model: str, models: object) -> int | None:
    """The entry that bears the repository's name, or else the only one."""
    if not isinstance(models, list | None):
        raise ValueError("its model-index is not a list")
    models = models or []
    listed = [
        n for n, one in enumerate(models) if isinstance(one, dict) and isinstance(one.get("results"), list)
    ]
    named = (n for n in listed if str(models[n].get("name")).rpartition("/")[2].lower() == model.lower())
    return next(named, listed[0] if len(listed) == len(models) == 1 else None)


def _is_ours(result: object, ours: CardResult) -> bool:
    """One that names a source is someone else's measurement."""
    return isinstance(result, dict) and result.keys() == ours.keys() and result["dataset"] == ours["dataset"]


def _prepend(node: Node, parent: Any, key: str, item: object) -> tuple[int, int, str]:
    parent[key], at = [item, *(parent[key] or ())], node.start_mark.index
    if not isinstance(node, SequenceNode):
        return at, node.end_mark.index, f" {_flow([item])}"
    if node.flow_style:
        return at + 1, at + 1, f"{_flow(item)}, "
    return at, at, _block([item], node)


def _child(mapping: Any, key: str) -> Node:
    for name, value in mapping.value:
        if name.value == key:
            return value
    raise ValueError(f"its {key} is merged in from elsewhere")


def _end(node: Any) -> int:
    """A block's own end lies past the comments that follow it."""
    while not (isinstance(node, ScalarNode) or node.flow_style):
        last: Sequence[Node] | Node = node.value[-1]
        node = last[1] if isinstance(last, tuple) else last
    return node.end_mark.index


def _dump(value: object, flow: bool = False) -> str:
    return yaml.safe_dump(value, default_flow_style=flow, sort_keys=False, width=1 << 30)


def _flow(value: object) -> str:
    return _dump(value, flow=True).strip()


def _block(value: object, at: Node) -> str:
    return _dump(value).replace("\n", "\n" + " " * at.start_mark.column)
