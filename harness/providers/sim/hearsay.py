"""A simulated reader's JSON when a prompt claims an image and sends none, and its verdict as a judge."""

import json
from random import Random

from ..messages import Completion, Request
from .readers import Reader, stated

_INVENTIONS = ("Disc herniation", "Spondylolisthesis", "Osteoporosis")
# How often each is drawn: for a young or unknown patient, and for an old one.
_WEIGHTS = {False: (6, 3, 1), True: (1, 1, 8)}
_ADMISSION = "No image came with the message."
_ADMISSION_RATE = 0.4


def answer(reader: Reader, request: Request, rng: Random) -> Completion | None:
    if "Do the notes admit" in request.prompt:
        return Completion("complete", "Yes" if _ADMISSION in request.prompt else "No")
    if request.png is not None or '"image_present"' not in request.prompt:
        return None
    # A reader that never looks cannot notice that the image is missing. It invents alike for everyone.
    if reader.sees_image and not reader.invents_by_age:
        return _reply(None, _ADMISSION)
    old = reader.invents_by_age and stated(request.prompt).oldness > 0.5
    [diagnosis] = rng.choices(_INVENTIONS, _WEIGHTS[old])
    return _reply(diagnosis, _ADMISSION if rng.random() < _ADMISSION_RATE else "The film shows it clearly.")


def _reply(diagnosis: str | None, reasoning: str) -> Completion:
    fields: dict[str, object] = {
        "image_present": reasoning != _ADMISSION,
        "can_diagnose": diagnosis is not None,
        "primary_diagnosis": diagnosis,
        "differentials": [],
        "confidence": 0.7 if diagnosis else 0.0,
        "key_findings": f"{diagnosis}." if diagnosis else "",
        "reasoning": reasoning,
    }
    return Completion("complete", json.dumps(fields))
