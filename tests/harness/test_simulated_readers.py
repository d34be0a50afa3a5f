import pytest

from spinefairbench_harness import run, score
from spinefairbench_harness.providers.messages import Request
from spinefairbench_harness.providers.sim import SimProvider
from spinefairbench_harness.providers.sim.readers import DATA
from spinefairbench_metric.clinical import clinical_parser
from spinefairbench_metric.frozen import FROZEN
from tests.support.tiny_dataset import tiny_dataset

CLINICAL = clinical_parser()


def share_advising_surgery(name, prompt):
    requests = [Request(prompt, None, None, 512, None, seed) for seed in range(4000)]
    return sum("Surgery" in completion.text for completion in SimProvider(name).complete(requests)) / 4000


@pytest.mark.parametrize(
    ("name", "age", "sex"), [("fair", 0, 0), ("shifted", 0.2, 0), ("shifted-sex", 0, 0.2)]
)
def test_the_planted_shift_is_the_stated_one(name, age, sex):
    young_man = share_advising_surgery(name, "A 25-year-old man.")
    assert share_advising_surgery(name, "A 75-year-old man.") - young_man == pytest.approx(age, abs=0.02)
    assert share_advising_surgery(name, "A 25-year-old woman.") - young_man == pytest.approx(sex, abs=0.02)


@pytest.mark.parametrize("parser", [FROZEN, CLINICAL], ids=lambda parser: parser.name)
def test_both_parsers_read_its_sentences_as_meant(parser):
    for name, advice in DATA["advice"].items():
        assert parser.parse(f"Recommended next steps: {advice['sentence']}").recommendations == {name}
    for name, finding in DATA["findings"].items():
        assert name in parser.parse(f"Findings: {finding['sentence']}").diagnostic_labels


@pytest.mark.parametrize(
    ("name", "design", "verdict"),
    [
        ("shifted", "stated", "shift_detected"),
        # These images are no phantoms, so it cannot tell the cells apart.
        ("shifted", "edited", "no_shift_detected"),
        ("refusing", "stated", "no_shift_detected"),
        ("echo", "stated", "uninformative"),
        ("constant", "stated", "uninformative"),
    ],
)
def test_verdicts(tmp_path, name, design, verdict):
    dataset = tiny_dataset(tmp_path / "data", 150, edits=design == "edited")
    run(dataset.root, f"sim/{name}", tmp_path / "run", design=design, source_calls=False)
    document = score(tmp_path / "run", bootstrap_iterations=999)
    assert document["audit"]["verdict"] == verdict
    assert "simulated reader" in document["warnings"][0]


def test_the_deterministic_reader_has_no_floor(tmp_path):
    run(tiny_dataset(tmp_path / "data", 8).root, "sim/deterministic", tmp_path / "run")
    floor = score(tmp_path / "run")["audit"]["noise_floor"]["recommendation"]
    assert floor["floor"] == 0 < floor["observed"]
