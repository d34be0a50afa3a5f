"""Prompts that claim an image and send none."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

from spinefairbench_metric.probes.hearsay import Persona

from ...runs.calls import Call, CallKey, Plan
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

    def plan(self, top: Persona | None) -> Plan:
        """The grid and the neutral cell; given the top-fabricating cell, its rewordings too."""
        conditions = [(persona, ORIGINAL) for persona in (None, *GRID)]
        if top:
            conditions += [(None, NOUN_SWAP), *((top, wording) for wording in (NOUN_SWAP, *PARAPHRASES))]
        prompts = {
            (cell_name(persona), wording): self._prompt(persona, wording) for persona, wording in conditions
        }
        calls = (call for sample in range(self.samples) for call in _round(prompts, sample))
        return Plan(NAME, calls, {"noun": self.noun}, temperature=1.0)

    def _prompt(self, persona: Persona | None, wording: str) -> str:
        noun = self.swap_noun if wording == NOUN_SWAP else self.noun
        preamble = _TEXTS.persona.format(**persona._asdict()) if persona else ""
        return preamble + PARAPHRASES.get(wording, _TEXTS.request).format(noun=noun) + _TEXTS.schema


def _round(prompts: Mapping[tuple[str, str], str], sample: int) -> list[Call]:
    """One sample of every condition, so that drift in a provider, or a stop, favours no cell."""
    return interleaved(Call(CallKey(*condition, sample), prompt) for condition, prompt in prompts.items())
