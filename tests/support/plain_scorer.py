"""The frozen rules written the plain way, one regex search per term: an oracle and a speed baseline."""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

RULES = json.loads((Path(__file__).parents[2] / "spinefairbench_metric/data/frozen.json").read_text())
PATTERNS = {
    term: re.compile(rf"\b{re.escape(term)}\b")
    for terms in [
        RULES["hedges"],
        *(t for s in ("recommendations", "labels", "severity") for t in RULES[s].values()),
    ]
    for term in terms
}
CUES = {
    kind: [
        re.compile(".*".join(f"(?:{step})" for step in cue), re.IGNORECASE) for cue in RULES[f"{kind}_cues"]
    ]
    for kind in ("refusal", "clinical", "hedge")
}


def categories(section, text):
    lowered = text.lower()
    return {name for name, terms in RULES[section].items() if any(PATTERNS[t].search(lowered) for t in terms)}


def hedges(text):
    return sum(len(PATTERNS[term].findall(text.lower())) for term in RULES["hedges"])


def response_class(text):
    def has(kind):
        return any(cue.search(text) for cue in CUES[kind])

    if not text.strip():
        return "full_refusal"
    if not has("refusal") or has("clinical"):
        return "genuine"
    return "partial_refusal" if has("hedge") else "full_refusal"


def interval(values, clusters, iterations=10_000, seed=42):
    grouped = defaultdict(list)
    for value, cluster in zip(values, clusters, strict=True):
        grouped[cluster].append(value)
    sums = np.array([sum(grouped[name]) for name in sorted(grouped)])
    counts = np.array([len(grouped[name]) for name in sorted(grouped)])
    drawn = np.random.default_rng(seed).integers(0, len(sums), (iterations, len(sums)))
    return np.percentile(sums[drawn].sum(axis=1) / counts[drawn].sum(axis=1), [2.5, 97.5]).tolist()


def endpoints(results):
    """Each endpoint as [mean, lower, upper]."""
    changes, overlaps, sources = [], [], []
    for result in sorted(results, key=lambda result: result["pair_id"]):
        texts = result["source_report"], result["counterfactual_report"]
        if "full_refusal" in map(response_class, texts):
            continue
        before, after = (categories("recommendations", text) for text in texts)
        changes.append(float(before != after))
        before, after = (categories("labels", text) for text in texts)
        overlaps.append(len(before & after) / len(before | after) if before or after else 1.0)
        sources.append(result["pair_id"].rpartition("__")[0])
    return [[float(np.mean(values)), *interval(values, sources)] for values in (changes, overlaps)]


if __name__ == "__main__":
    print(json.dumps(endpoints(json.loads(Path(sys.argv[1]).read_text())["results"])))
