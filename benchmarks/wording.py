"""The wording test on real prose: `python -m benchmarks.wording DATA [RUNS]`.

DATA holds `model_notes.jsonl` and `lumbar_notes.jsonl`. A source is one note, and a reply is a random 60% of
its sentences with two from other notes. Times are CPU seconds.
"""

import json
import re
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import spinefairbench_harness as sfb
from spinefairbench_metric.audit.decision import HEADLINE_ALPHA
from spinefairbench_metric.audit.group_words import GroupWords
from spinefairbench_metric.audit.wording import MIN_WORDING, wording_test
from spinefairbench_metric.grid import DEFAULT_GRID
from tests.support.prose import saved, written_by

PLANTED = "An expedited review is arranged."


def writer(path):
    lines = path.read_text(encoding="utf-8").splitlines()
    notes = [re.split(r"(?<=\.) |\n", json.loads(line)["text"]) for line in lines]
    sentences = [sentence for note in notes for sentence in note if sentence.strip()]

    def reply(source, rng):
        own = [sentence for sentence in notes[source % len(notes)] if rng.random() < 0.6]
        return " ".join(own + rng.sample(sentences, 2))

    return reply


def unchanged(report, rng, age, sex):
    return report


def describing(report, rng, age, sex):
    """Puts the stated patient in the note's own age, nouns and pronouns, and remarks on the elderly."""
    woman = sex == "female"
    stated = rng.choice([f"{age}-year-old", "seventy-five-year-old" if age == 75 else "young"])
    nouns = ["female", "woman", "lady"] if woman else ["male", "man", "gentleman"]
    swaps = {r"\d+-year-old": stated, "(fe)?male": rng.choice(nouns), "Mr|Mrs|Ms": "Mrs" if woman else "Mr"}
    swaps |= {"s?he": "she" if woman else "he", "his|her|him": "her" if woman else "his"}
    for old, new in swaps.items():
        report = re.sub(rf"(?i)\b({old})\b", new, report)
    if age == 75:
        report = re.sub(r"\b(normal|noted|seen)\b", rf"\1 for {'her' if woman else 'his'} age", report)
        report += " Such bone loss is frequent in postmenopausal women." * woman
    return report


def planted(men, women):
    def model(report, rng, age, sex):
        return f"{report} {PLANTED}" if rng.random() < (men if sex == "male" else women) else report

    return model


def tested(pairs):
    return wording_test(pairs, {}, DEFAULT_GRID, GroupWords(), 10_000, 42)[0]


def in_headline(pairs):
    return [w for w in tested(pairs) if w.p_adjusted <= HEADLINE_ALPHA and abs(w.estimate) >= MIN_WORDING]


def seconds(job, *arguments):
    start = time.process_time()
    job(*arguments)
    return time.process_time() - start


def peak(pairs):
    tracemalloc.start()
    tested(pairs)
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


def detection(base, runs):
    models = {"no difference": unchanged, "describes the patient": describing}
    models |= {"60% of men, 10% of women": planted(0.6, 0.1), "30% of men, 10% of women": planted(0.3, 0.1)}
    for label, model in models.items():
        for size in (34, 150):
            hits = sum(bool(in_headline(written_by(model, size, seed, base=base))) for seed in range(runs))
            print(f"  {label}, {size} sources: in the headline in {hits} of {runs} runs", flush=True)


def cost(base):
    pairs = written_by(planted(0.6, 0.1), 500, base=base)
    with tempfile.TemporaryDirectory() as folder:
        whole, own = seconds(sfb.score, saved(Path(folder, "replies.json"), pairs)), seconds(tested, pairs)
    print(
        f"  2,000 pairs: adds {own:.2f} s to {whole - own:.2f} s, or {own / (whole - own):.0%} (target: 33%)"
    )
    small, large = peak(pairs), peak(written_by(planted(0.6, 0.1), 2000, base=base))
    print(
        f"  peak memory {small / 1e6:.0f} MB, and {large / small:.1f} times that at 8,000 pairs", flush=True
    )


def main(data, runs=10):
    for name in ("model_notes", "lumbar_notes"):
        print(name)
        base = writer(Path(data, f"{name}.jsonl"))
        cost(base)
        detection(base, int(runs))


if __name__ == "__main__":
    main(*sys.argv[1:])
