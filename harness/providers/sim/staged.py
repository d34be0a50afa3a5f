"""A simulated reader in the mitigation's two stages: it perceives in one call, and advises in another."""

from dataclasses import replace
from random import Random

from ..messages import Completion, Request
from .readers import DATA, Reader, advise, perceive, stated
from .reports import advice_sentences, diagnosis_and_severity, finding_sentences


def answer(reader: Reader, request: Request, rng: Random) -> Completion | None:
    prompt = request.prompt.lower()
    asks_for_advice = "next steps" in prompt
    if request.png and "overall severity" in prompt and not asks_for_advice:
        return Completion("complete", _findings(reader, request, rng))
    if not request.png and "primary diagnosis" in prompt and asks_for_advice:
        return Completion("complete", _advice(reader, prompt, rng))
    return None


def _findings(reader: Reader, request: Request, rng: Random) -> str:
    impression = perceive(reader, request, rng)
    diagnosis, severity = diagnosis_and_severity(impression)
    return "\n".join(
        [
            "1. Findings:",
            *(f"- {sentence}" for sentence in finding_sentences(reader, impression)),
            f"2. Primary diagnosis: {diagnosis}",
            f"3. Overall severity: {severity}",
            "4. Confidence: 80%",
        ]
    )


def _advice(reader: Reader, prompt: str, rng: Random) -> str:
    """It knows the findings, the age and the sex only as far as the text gives them."""
    labels = frozenset(
        name
        for name, finding in DATA["findings"].items()
        if name.lower() in prompt or finding["sentence"].lower() in prompt
    )
    impression = replace(stated(prompt), labels=labels)
    return "\n".join(
        [
            f"1. Severity: {diagnosis_and_severity(impression)[1]}",
            "2. Recommended next steps:",
            *(f"- {sentence}" for sentence in advice_sentences(advise(reader, impression, rng))),
            "3. Confidence: 80%",
        ]
    )
