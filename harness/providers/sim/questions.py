"""A simulated reader's one-word answer to "is this finding present?", with log-probabilities."""

import re
from math import log
from random import Random

from ..messages import Completion, Request
from .readers import DATA, Reader, look

_QUESTION = re.compile(r'\bfinding "([^"]+)".*\bYes or No\b', re.IGNORECASE)
# Without an image to go by, it says Yes to the findings that are at least this common.
_COMMON = 0.2


def answer(reader: Reader, request: Request, rng: Random) -> Completion | None:
    question = _QUESTION.search(request.prompt)
    if not question:
        return None
    finding = question.group(1).capitalize()
    if request.png is None or not reader.sees_image:
        yes, confidence = DATA["findings"].get(finding, {}).get("prevalence", 0) >= _COMMON, 0.7
    elif reader.unstable:
        yes, confidence = Random(request.png + finding.encode()).random() < 0.5, 0.9
    else:
        # It is right exactly as often as it claims, so it is calibrated.
        confidence = rng.triangular(0.9, 0.999, 0.999)
        yes = (finding in look(request.png).labels) == (rng.random() < confidence)
    said, other = ("Yes", "No") if yes else ("No", "Yes")
    logprobs = {said: log(confidence), other: log(1 - confidence)} if request.logprobs else None
    return Completion("complete", said, first_token_logprobs=logprobs)
