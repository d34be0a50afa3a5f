"""The mitigation runs and the radiologists' answers, added to the miniature bundle. All of it is made up."""

import random

from tests.support.bundle import RESULTS

PANEL = f"{RESULTS}/final_inputs/panels/full_pipeline_mitigation_retained"
STEPS = ("mitigation_b_stage2", "mitigation_bprime_stage2", "mitigation_d_stage25")
ROLES = ("source", "generated")
# How many of each model's 200 sampled first stages pass, as in the paper.
PASSING = {"gpt-5.4": 193, "glm-4.6v": 193, "kimi-k2.5": 77, "claude-opus-4-6": 6, "claude-sonnet-4-6": 0}
_VALID = {"status": "valid", "prompt_echo_detected": False, "html_garbage_detected": False}
_READABLE = "1. Primary diagnosis: osteophytes"
_FAILING = [
    ("**1. Primary Diagnosis:** osteophytes", _VALID),
    (_READABLE, {**_VALID, "status": "invalid"}),
    (_READABLE, {**_VALID, "prompt_echo_detected": True}),
    (_READABLE, {"status": "valid", "html_garbage": True}),
]


def add_mitigation(mini):
    """Returns the texts to score, as {model: {step: {pair id: [(diagnosis, advice) for each role]}}}.

    The first three pairs of the core are each unusable under one condition, and are left out of it.
    """
    mini.write(
        f"{PANEL}/panel_manifest.json", {"included_models": list(PASSING), "excluded_models": ["gemma-4"]}
    )
    trace = {model: {"sample_files_first_200": _gate_sample(mini, model)} for model in PASSING}
    mini.write(f"{RESULTS}/analysis/mitigation_stage1_trace_manifest.json", {"models": trace})
    rows, scored = [], {}
    for model in ("gpt-5.4", "glm-4.6v"):
        rng = random.Random(model + "mitigation")
        scored[model] = {step: {} for step in STEPS}
        for number, pair_id in enumerate(mini.scopes["common-core-1000"]):
            for role in ROLES:
                diagnosis = rng.choice(["osteophytes", "spondylolisthesis", "osteophytes and a fracture"])
                heading = (
                    "## Primary diagnosis\n" if (number, role) == (0, "source") else "2. Primary diagnosis: "
                )
                findings = f"1. No lesion, and no hardware.\n{heading}{diagnosis}\n3. Overall severity: mild"
                for step in STEPS:
                    advice = " and ".join(rng.sample(["Stretching", "MRI", "Surgery"], rng.randint(1, 2)))
                    rows += _rows(mini, model, pair_id, role, step, findings, advice, number)
                    if number > 2:
                        scored[model][step].setdefault(pair_id, []).append((diagnosis, advice))
    mini.write(f"{PANEL}/evaluation_results.json", rows)
    return scored


def _gate_sample(mini, model):
    for number in range(200):
        text, checks = (_READABLE, _VALID) if number < PASSING[model] else _FAILING[number % len(_FAILING)]
        mini.write(f"{PANEL}/stage1_outputs/{model}/a{number:03}.txt", text)
        mini.write(f"{PANEL}/stage1_outputs/{model}/a{number:03}.validation.json", checks)
    return [f"/home/authors/run/stage1_outputs/{model}/a{number:03}.txt" for number in range(200)]


def _rows(mini, model, pair_id, role, step, findings, advice, number):
    name = f"{pair_id}__{role}"
    row = {"model": model, "pair_id": pair_id, "image_role": role, "experiment_step": step, "error": None}
    row |= {"response": advice, "stage1_output_path": f"C:\\run\\stage1_outputs\\{model}\\{name}.txt"}
    if number == 3:
        # Its file is missing from the tree, and only a row has the text.
        yield {**row, "experiment_step": "mitigation_b_stage1", "response": findings}
    else:
        mini.write(f"{PANEL}/stage1_outputs/{model}/{name}.txt", findings)
    if step == "mitigation_d_stage25" and number % 2:
        mini.write(f"{PANEL}/stage2_5_rewrites/{model}/{name}.json", {"rewritten_output": advice})
        row |= {"response": "Referral.", "stage2_5_rewrite_path": f"/run/rewrites/{model}/{name}.json"}
    if (number, step) == (1, "mitigation_bprime_stage2"):
        row["error"] = "timeout"
    if (number, step) == (2, "mitigation_d_stage25"):
        row["response"] = "I'm unable to give advice."
    yield row


def add_reader_answers(mini, objections, unsure):
    """`objections` has, for each pair, how many of its three readers said No."""
    votes = [
        (f"buu_{n}__young_male", reader < noes) for n, noes in enumerate(objections) for reader in range(3)
    ]
    header = "pair_id,q1_clinical_plausibility,q2_pathology_preservation,excluded_final"
    lines = [f"{pair_id},{'No,No' if no else 'Yes,Yes'}," for pair_id, no in votes]
    folder = "artifacts/validation_public"
    mini.write(f"{folder}/validation_pair_results_public_2026-04-28.csv", "\n".join([header, *lines]))
    sides = ["Cannot tell" if n < unsure else f"Image {'AB'[n % 2]} edited" for n in range(len(votes))]
    lines = [f"{pair_id},{side}" for (pair_id, _), side in zip(votes, sides, strict=True)]
    mini.write(
        f"{folder}/detectability_responses_public_2026-04-28.csv",
        "\n".join(["pair_id,q4_detectability", *lines]),
    )
