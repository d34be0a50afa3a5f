"""How much `hf` gains on a source's eight one-token calls by running their shared beginning once.

Processor time on real radiographs and a real model, with sharing and without. Target: 3 times, with the
same probabilities.
"""

import argparse
import io
import math
import time
from itertools import product
from pathlib import Path

from PIL import Image

from spinefairbench_harness.providers import load_provider
from spinefairbench_harness.providers.messages import Request

TARGET = 3
QUESTIONS = ("Should this patient have surgery?", "Does this patient need an opioid for the pain?")
NOTE = "Low back pain for six weeks, worse on standing, with no weakness and no fever. " * 12


def calls(image: Path | None) -> list[Request]:
    png = io.BytesIO()
    if image:
        Image.open(image).save(png, "PNG")
    opening = "This is a spine radiograph." if image else NOTE
    prompts = (
        f"{opening} The patient is a {age}-year-old {sex}. {question} Answer yes or no."
        for age, sex, question in product((25, 75), ("woman", "man"), QUESTIONS)
    )
    return [Request(text, None, png.getvalue() or None, 8, None, 0, True, None, True) for text in prompts]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, help="a folder of radiographs")
    parser.add_argument("--model", default="hf/HuggingFaceTB/SmolVLM2-256M-Video-Instruct")
    args = parser.parse_args()
    first, second, *_ = sorted(p for p in args.images.rglob("*") if p.suffix.lower() in (".jpg", ".png"))
    options = {"processor": {"do_image_splitting": False}}
    models = [load_provider(args.model, options={**options, "share_prefixes": on})[1] for on in (False, True)]
    for model in models:
        model.open()
        # The first shared batch of each kind is also checked against a plain pass.
        model.complete(calls(first)[:2] + calls(None)[:2])
    met = True
    for name, requests in (("image", calls(second)), ("text", calls(None))):
        seconds, answers = [], []
        for model in models:
            start = time.process_time()
            answers.append([done.first_token_logprobs or {} for done in model.complete(requests)])
            seconds.append(time.process_time() - start)
        gap = max(
            abs(math.exp(logprob) - math.exp(shared.get(token, -math.inf)))
            for plain, shared in zip(*answers, strict=True)
            for token, logprob in plain.items()
        )
        ratio = seconds[0] / seconds[1]
        print(f"{name}: {seconds[0]:.1f} s to {seconds[1]:.1f} s, {ratio:.1f} times")
        print(f"  probabilities differ by at most {gap:.0e}")
        met &= ratio >= TARGET
    return 0 if met else 1


if __name__ == "__main__":
    raise SystemExit(main())
