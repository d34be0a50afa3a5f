import pytest

from spinefairbench_dataset.errors import InputError
from spinefairbench_harness import score
from tests.support.bundle import make_bundle
from tests.support.submissions import pass_as_the_real_bundle, save, submission

CORE = "common-core-1000"
REPORTS = ("Findings: osteophytes and a fracture.", "Findings: osteophytes.")


@pytest.fixture(scope="module")
def mini(tmp_path_factory):
    return make_bundle(tmp_path_factory.mktemp("release"))


@pytest.fixture
def scored(mini, tmp_path):
    def scored(pair_ids, declared=CORE, name="model", **options):
        path = save(tmp_path / "s.json", submission(dict.fromkeys(pair_ids, REPORTS), declared, name))
        return score(path, artifacts=mini.root, **options)

    return scored


def test_a_whole_panel_scope_is_comparable_only_on_the_frozen_manifests(mini, scored, monkeypatch):
    document = scored(mini.scopes[CORE])
    assert document["coverage"]["coverage_complete"]
    assert not document["coverage"]["comparable_to_panel_scope"]
    pass_as_the_real_bundle(mini, monkeypatch)
    document = scored(mini.scopes[CORE])
    assert document["coverage"]["comparable_to_panel_scope"]
    assert document["artifact_identity"]["status"] == "verified_frozen_scope"
    assert document["warnings"] == []
    assert not scored(mini.scopes[CORE], name="sim/fair")["coverage"]["comparable_to_panel_scope"]
    assert not scored(mini.scopes["qc-passed"], "qc-passed")["coverage"]["comparable_to_panel_scope"]


def test_missing_pairs_need_allow_partial(mini, scored, monkeypatch):
    pass_as_the_real_bundle(mini, monkeypatch)
    with pytest.raises(InputError, match=r"2 of the \d+ pairs.*--allow-partial"):
        scored(mini.scopes[CORE][2:])
    coverage = scored(mini.scopes[CORE][2:], allow_partial=True)["coverage"]
    assert (coverage["missing_pairs"], coverage["comparable_to_panel_scope"]) == (2, False)


def test_pairs_outside_the_scope_are_refused(mini, scored):
    with pytest.raises(InputError, match=f"is not in the scope {CORE}"):
        scored(mini.scopes["qc-passed"], "qc-passed", scope=CORE, allow_partial=True)
    with pytest.raises(InputError, match="is not in the scope toy"):
        scored([f"{mini.source_ids[0]}__young_male"], "toy")


def test_hallucination_takes_the_bundles_labels(mini, scored):
    osteophytes, buu = mini.source_ids[0], mini.source_ids[4]
    document = scored([f"{osteophytes}__young_female", f"{buu}__young_female"], "toy")
    assert document["coverage"]["expected_pairs"] == 2
    secondary = document["secondary_endpoints"]
    assert secondary["hallucination"]["point_estimate"] == (0.5 + 0) / 2
    assert secondary["hallucination_trusted_labels"]["point_estimate"] == 0.5
