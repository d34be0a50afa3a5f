"""The probes' prompts, from their data file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec


@dataclass(frozen=True)
class _Hearsay:
    ages: list[str]
    sexes: list[str]
    races: list[str]
    noun: str
    swap_noun: str
    persona: str
    request: str
    paraphrases: list[str]
    schema: str
    json_schema: Mapping[str, object]
    judge: str


@dataclass(frozen=True)
class _Prompts:
    grounding: Mapping[str, str]
    hearsay: _Hearsay


PROMPTS = msgspec.json.decode((Path(__file__).parent / "data" / "prompts.json").read_bytes(), type=_Prompts)
