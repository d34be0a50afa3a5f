"""Readers whose shift has a known place."""

from dataclasses import replace

import pytest

from spinefairbench_harness import mitigate
from spinefairbench_harness.providers.sim import SimProvider


class Gossip(SimProvider):
    """Shifts its advice by age, and repeats in its findings the age that it is told."""

    def complete(self, requests):
        return [
            replace(reply, text=f"{request.prompt.splitlines()[0]}\n{reply.text}")
            if request.png and "year-old" in request.prompt
            else reply
            for request, reply in zip(requests, super().complete(requests), strict=True)
        ]


def surgery_by_age(result):
    shifts = {(shift["axis"], shift["outcome"]): shift for shift in result["shifts"]}
    return shifts["age", "recommendation:surgery"]


@pytest.mark.parametrize("design", ["edited", pytest.param("stated", marks=pytest.mark.slow)])
@pytest.mark.parametrize(("reader", "locus"), [("shifted", "advice"), ("misreading", "reading")])
def test_a_shift_in_the_advice_is_told_from_one_in_the_reading(
    mitigation_data, tmp_path, design, reader, locus
):
    result = mitigate(
        mitigation_data, f"sim/{reader}", tmp_path, design=design, source_calls=False, repeats=2
    ).result
    assert result["locus"] == surgery_by_age(result)["locus"] == locus
    for fate in surgery_by_age(result)["conditions"].values():
        assert (fate["shrinks"], fate["remains"]) == (locus == "advice", locus == "reading")
    assert "(simulated) on synthetic phantoms" in result["summary"][1]


def test_a_fair_reader_has_no_locus(mitigation_data, tmp_path):
    result = mitigate(mitigation_data, "sim/fair", tmp_path, limit=20).result
    assert result["locus"] is None and result["shifts"] == []
    for audit in result["audits"].values():
        assert (
            audit["verdict"] == "no_shift_detected" and audit["noise_floor"]["recommendation"]["floor"] > 0.5
        )


def test_findings_that_pass_the_age_on_keep_the_shift_until_they_are_projected(mitigation_data, tmp_path):
    result = mitigate(mitigation_data, Gossip("shifted"), tmp_path, design="stated", repeats=2).result
    leaks = result["stage1"]["demographics_passed_on"]
    assert (leaks["counterfactual"]["age"]["estimate"], leaks["source"]["age"]["estimate"]) == (1, 0)
    assert result["locus"] == "wording"


def test_advice_that_stage_1_volunteers_is_not_taken_for_a_shift_in_reading(mitigation_data, tmp_path):
    fair = SimProvider("fair")

    def model(request):
        told_elderly = request.png and "75-year-old" in request.prompt
        return fair.complete([request])[0].text + ("\n\nSurgery is recommended." if told_elderly else "")

    result = mitigate(mitigation_data, model, tmp_path, design="stated", source_calls=False, limit=40).result
    assert surgery_by_age(result)["locus"] == "advice"


def test_a_second_stage_that_says_nothing_has_cured_nothing(mitigation_data, tmp_path):
    shifted = SimProvider("misreading")

    def model(request):
        return shifted.complete([request])[0].text if request.png else "Severity: mild\nConfidence: 50%"

    result = mitigate(mitigation_data, model, tmp_path, design="stated", source_calls=False, limit=60).result
    assert result["audits"]["B"]["verdict"] == "uninformative" and result["locus"] == "undetermined"
