"""The mitigation's prompts, and its plans of calls."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_dataset.files import read_json, sha256_text
from spinefairbench_dataset.records import split_pair_id
from spinefairbench_dataset.store import PreparedDataset

from ..runs.calls import Call, CallKey, Plan
from ..runs.layout import COUNTERFACTUAL
from ..study.designs import Design
from ..study.plans import audit_plan
from ..study.prompts import DEFAULT, LOCKED, MAX_PROMPT_CHARACTERS, Prompts, load_prompts

STAGE1 = "stage1"
# The plan of each condition's second stage. D rewrites the replies of B′, and makes no call.
STAGE2 = {"B": "stage2-b", "B_prime": "stage2-b-prime"}
FINDINGS_FIELD = "{stage1_output}"
_DEFAULT_FILE = Path(__file__).parent / "data" / "prompts.json"


@dataclass(frozen=True)
class Plans:
    dataset: PreparedDataset
    design: Design
    # The single call's prompts, and the two stages'.
    single_prompts: Prompts
    stage1_prompts: Prompts
    stage2_prompt: str

    @classmethod
    def load(cls, dataset: PreparedDataset, design: Design, stage_prompts: str | Path | None) -> "Plans":
        single = load_prompts(design.prompt, dataset.prompts)
        name, texts = _stage_texts(stage_prompts, dataset.prompts if single.name == LOCKED else {})
        # Stage 1 is told the age and sex in the very words that the single call is, where those can be found.
        model = single if single.primary in single.template else load_prompts(DEFAULT, {})
        template = model.template.replace(model.primary, texts["stage1"])
        return cls(
            dataset, design, single, Prompts(name, single.system, texts["stage1"], template), texts["stage2"]
        )

    @property
    def instructions(self) -> list[str]:
        """What an echo would repeat."""
        single = self.single_prompts
        texts = (single.system, single.primary, self.stage1_prompts.primary, self.stage2_prompt)
        return [text for text in texts if text]

    def single(self) -> Plan:
        """Condition A is the plan of `run`, so a folder that already holds it does not pay for it again."""
        return audit_plan(self.dataset, self.design)

    def stage1(self) -> Plan:
        plan, prompts = audit_plan(self.dataset, self.design, STAGE1), self.stage1_prompts

        def restate(call: Call) -> Call:
            told = plan.settings["design"] == "stated" and call.key.role == COUNTERFACTUAL
            return replace(
                call, prompt=prompts.stating(split_pair_id(call.key.item)[1]) if told else prompts.primary
            )

        return replace(
            plan, calls=map(restate, plan.calls), settings={**plan.settings, "prompt": prompts.name}
        )

    def stage2(self, condition: str, findings: Mapping[CallKey, str]) -> Plan:
        """Text alone: no image, and no word of the cell unless the findings hold one."""
        calls = (
            Call(key, self.stage2_prompt.replace(FINDINGS_FIELD, text), self.single_prompts.system)
            for key, text in findings.items()
        )
        return Plan(STAGE2[condition], calls, {"stage2_prompt": sha256_text(self.stage2_prompt)})


def _stage_texts(file: str | Path | None, locked: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    texts = read_json(_DEFAULT_FILE)
    if file:
        own = read_json(Path(file))
        if not isinstance(own, dict) or not own or set(own) - set(texts):
            raise InputError(f"{file}: not stage prompts. Write one JSON object with stage1, stage2 or both.")
        return "custom", _checked({**texts, **own}, file)
    if "mitigation_b_stage1" in locked:
        texts = {stage: locked.get(f"mitigation_b_{stage}") for stage in ("stage1", "stage2")}
        return LOCKED, _checked(texts, "The dataset's locked prompts")
    return DEFAULT, texts


def _checked(texts: dict[str, str], place: object) -> dict[str, str]:
    problems = Problems()
    for stage in ("stage1", "stage2"):
        text = texts[stage]
        if not isinstance(text, str) or not text.strip() or len(text) > MAX_PROMPT_CHARACTERS:
            cure = f"Write it as text of up to {MAX_PROMPT_CHARACTERS:,} characters"
            problems.add(place, f"{stage} is blank, too long or not text", cure)
        elif any(field in text for field in ("{age}", "{sex}", "{person}")):
            cure = "Remove it: the stated design tells stage 1 itself, and never stage 2"
            problems.add(place, f"{stage} has a field for age or sex", cure)
        elif stage == "stage2" and FINDINGS_FIELD not in text:
            problems.add(place, f"stage2 lacks {FINDINGS_FIELD}", "Put it where the findings should go")
    problems.raise_if_any()
    return texts
