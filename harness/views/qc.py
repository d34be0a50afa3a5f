"""Whether edits keep the anatomy."""

from spinefairbench_generator.qc.records import DatasetCheck, PairCheck

from ..document import Block, Column, Document, Hint, Note, Paragraph, Table

_TITLE = "Quality control"
_GATES = {"ssim": ("SSIM", ">="), "edge_preservation": ("Edge preservation", ">="), "lpips": ("LPIPS", "<=")}
_VERDICTS = {
    True: "Passed.",
    False: "Failed.",
    None: "Undecided: no gate failed, but LPIPS was not measured.",
}


def pair_view(check: PairCheck) -> Document:
    rows = [
        (name, f"{sign} {check.thresholds[gate]}", getattr(check, gate), "fails" * (gate in check.failed))
        for gate, (name, sign) in _GATES.items()
    ]
    columns = [Column("Gate"), Column("Needs"), Column("Measured", ".3f"), Column("")]
    table = Table("qc", f"The edit against its source, by the {check.formulas} formulas.", columns, rows)
    return Document(_TITLE, [table, Paragraph(_VERDICTS[check.passed])])


def dataset_view(check: DatasetCheck) -> Document:
    gates = check.edits.gates
    rows = [
        (name, f"{sign} {check.thresholds[gate]}", gates[gate].median, gates[gate].failed)
        for gate, (name, sign) in _GATES.items()
    ]
    columns = [Column("Gate"), Column("Needs"), Column("Median", ".3f"), Column("Pairs failing", ",")]
    blocks: list[Block] = [
        Table("qc", f"The edits against their sources, by the {check.formulas} formulas.", columns, rows)
    ]
    for noun, tally in ((f"{'phantom ' * check.phantoms}pairs", check.edits), ("sham edits", check.shams)):
        if tally.n_pairs:
            undecided = f", {tally.undecided:,} undecided without LPIPS" if tally.undecided else ""
            counts = f"{tally.passed:,} passed, {tally.failed:,} failed{undecided}"
            blocks.append(Paragraph(f"{tally.n_pairs:,} {noun}: {counts}."))
    if not check.stored:
        blocks.append(
            Note("The dataset keeps the QC results that selected its pairs; these were not stored in it.")
        )
    blocks.append(
        Hint("An unedited copy passes QC too: `spinefairbench edit-strength` shows whether the edits work.")
    )
    return Document(_TITLE, blocks)
