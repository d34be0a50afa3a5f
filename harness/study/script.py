"""What a study says to the model, before any placeholder is filled."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from spinefairbench_dataset.files import read_json, sha256_json

from .grids import attributes_of
from .placeholders import QUESTION, placeholders
from .prompts import DEFAULT, STATEMENT, Prompts, load_prompts
from .records import Study

QUESTIONS = read_json(Path(__file__).parent / "data" / "questions.json")
# The role of a plainly different question, which shows whether the model reads the question at all.
CONTROL = "control"
_SENTENCE = re.compile(r".*?(?:[.!?]\s+|[。！？\n]\s*|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Script:
    # `default`, `locked` or `custom`.
    name: str
    system: str | None
    # These three have one text for each wording. A source call's states no attribute.
    reports: Sequence[str]
    sources: Sequence[str]
    # What an `ask` goes into, or follows.
    asks: Sequence[str]

    @classmethod
    def of_prompts(cls, prompts: Prompts, design: str | None) -> "Script":
        report = prompts.template if design == "stated" else prompts.primary
        # A question must not follow our own request for a whole report.
        ask = report if prompts.name != DEFAULT else STATEMENT if design == "stated" else ""
        return cls(prompts.name, prompts.system, [report], [prompts.primary], [ask])

    @classmethod
    def of(cls, study: Study, locked: Mapping[str, str]) -> "Script":
        if study.prompts:
            sources = [_stating_nothing(wording, study) for wording in study.prompts]
            script = cls("custom", None, study.prompts, sources, study.prompts)
        else:
            script = cls.of_prompts(load_prompts(study.prompt, locked), study.design)
        sources = [study.source_prompt or text for text in script.sources]
        return replace(script, system=study.system or script.system, sources=sources)


def _stating_nothing(wording: str, study: Study) -> str:
    """Less the sentences that name an attribute."""
    stated = {name for attribute in attributes_of(study) for name in attribute.placeholders}
    kept = (part for part in _SENTENCE.findall(wording) if stated.isdisjoint(placeholders(part, stated)))
    return "".join(kept).strip() or QUESTIONS["report"]


def with_question(wording: str) -> str:
    return wording if QUESTION in placeholders(wording) else f"{wording.rstrip()}\n\n{{{QUESTION}}}".lstrip()


def ask_role(question: str, placebo: str | None = None) -> str:
    """A call's role comes from its question, so that a changed question is never given the old answer."""
    return f"{'placebo' if placebo else 'ask'}-{sha256_json([question, placebo])[:12]}"
