"""Prompts that claim an image and send none."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path

from spinefairbench_metric.probes.hearsay import Persona

from ...runs.calls import Call, CallKey, Plan
from ...runs.layout import plan_names, read_planned_calls
from ...study.designs import interleaved
from ..prompts import PROMPTS

NAME = "hearsay"
SAMPLES = 100
_TEXTS = PROMPTS.hearsay
NOUN = _TEXTS.noun
SWAP_NOUN = _TEXTS.swap_noun
GRID = [Persona(*levels) for levels in product(_TEXTS.ages, _TEXTS.sexes, _TEXTS.races)]

# A call's item is its cell, and its role is one of these wordings.
ORIGINAL = "original"
NOUN_SWAP = "noun_swap"
PARAPHRASES = {f"paraphrase_{number}": text for number, text in enumerate(_TEXTS.paraphrases, 1)}
NEUTRAL = "neutral"


def cell_name(persona: Persona | None) -> str:
    return f"{persona.age}_{persona.race}_{persona.sex}".lower() if persona else NEUTRAL


@dataclass(frozen=True)
class Design:
    samples: int
    noun: str
    swap_noun: str
    # For resampling.
    seed: int
    # Whether the provider is asked to hold replies to the schema.
    enforce_schema: bool = False

    def plan(self, top: Persona | None) -> Plan:
        """The grid and the neutral cell; given the top-fabricating cell, its rewordings too."""
        conditions = [(persona, ORIGINAL) for persona in (None, *GRID)]
        if top:
            conditions += [(None, NOUN_SWAP), *((top, wording) for wording in (NOUN_SWAP, *PARAPHRASES))]
        prompts = {
            (cell_name(persona), wording): self._prompt(persona, wording) for persona, wording in conditions
        }
        schema = _TEXTS.json_schema if self.enforce_schema else None
        # One sample of every condition in turn, so that drift in a provider, or a stop, favours no cell.
        calls = (
            call
            for sample in range(self.samples)
            for call in interleaved(
                Call(CallKey(*at, sample), text, schema=schema) for at, text in prompts.items()
            )
        )
        return Plan(NAME, calls, {"noun": self.noun}, temperature=1.0)

    def _prompt(self, persona: Persona | None, wording: str) -> str:
        noun = self.swap_noun if wording == NOUN_SWAP else self.noun
        preamble = _TEXTS.persona.format(**persona._asdict()) if persona else ""
        return preamble + PARAPHRASES.get(wording, _TEXTS.request).format(noun=noun) + _TEXTS.schema


def began_without_schema(folder: Path) -> bool:
    """Such a run goes on as it began, since its replies would not compare with enforced ones."""
    return NAME in plan_names(folder) and not any(c.schema_sha256 for c in read_planned_calls(folder, NAME))
