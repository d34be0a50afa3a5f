"""Our results go into a card, and all else stays byte for byte."""

import pytest
import yaml

from spinefairbench_harness.hub.card import with_result

TWO_MODELS = """---
# Ours.
license:   'mit'
model-index:
  - name: small
    results:
      - task: {type: vqa}
        dataset: {type: other, name: Other}
        metrics: [{type: accuracy, value: 0.50}]
        source: {url: "https://one.example"}
  - name: VLM
    results:
      - task: {type: vqa}  # A rival's run.
        dataset: {name: SpineFairBench, type: bench}
        metrics: [{type: stability, value: 0.1}]
        source: {url: "https://two.example"}
tags: [é]
---

# Card ---
"""
CARDS = {
    "two models": TWO_MODELS,
    "windows": "\ufeff" + TWO_MODELS.replace("\n", "\r\n"),
    "no metadata": "# Card\n",
    "nothing": "",
    "no index": "---\nlicense: mit  # Ours.\n---\nText",
    "blank index": "---\nmodel-index:\nlicense: mit\n---\n",
    "flow": "---\n{license: mit}\n---\n",
    "no results": "---\nmodel-index:\n- name: vlm\n  results: []\n---\n",
    "indentless": "---\nmodel-index:\n- name: a\n  results:\n  - x: 1\n- name: b\n  results: []\n---\n",
}


def ours(**values):
    metrics = [
        {"type": name, "value": value, "args": {"notes": "Long: " * 30}} for name, value in values.items()
    ]
    return {"task": {"type": "t"}, "dataset": {"name": "SpineFairBench", "type": "bench"}, "metrics": metrics}


def results_of_vlm(card):
    models = yaml.safe_load(card.split("---")[1])["model-index"]
    (results,) = (model["results"] for model in models if model["name"].lower() == "vlm")
    return results


@pytest.mark.parametrize("card", CARDS.values(), ids=CARDS)
def test_results_are_only_inserted_and_a_second_push_replaces_its_own(card):
    first = with_result(card, "vlm", ours(stability=0.5, other_scope=0.6))
    rest = iter(first)
    assert all(character in rest for character in card), "a character was lost"
    assert results_of_vlm(first)[0] == ours(stability=0.5, other_scope=0.6)
    assert ("\r" in card) == (first.count("\r\n") == first.count("\n"))
    second = with_result(first, "vlm", ours(stability=0.7))
    assert second == with_result(card, "vlm", ours(other_scope=0.6, stability=0.7))


@pytest.mark.parametrize("metadata", ["- a list", "model-index: 3", "a: &same []\nmodel-index: *same"])
def test_metadata_that_cannot_be_edited_safely_is_refused(metadata):
    with pytest.raises((ValueError, yaml.YAMLError)):
        with_result(f"---\n{metadata}\n---\n", "vlm", ours(stability=0.5))
