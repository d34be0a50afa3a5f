"""`report`: gathers scores and other results into one page."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import check_output, write_bytes, write_text

from ..scoring.inputs import load_reports
from ..scoring.score import ScoreOptions, score_reports
from ..scoring.summary import verdict_lines
from ..scoring.verdict import detected_shifts, shift_sentence
from .cases import IMAGE_CHOICES, case_data
from .companions import Companion, companions_of, holds_reports
from .contents import Topic, topics
from .html import render_page
from .methods import methods_paragraph, provenance_rows
from .rows import model_name


@dataclass(frozen=True)
class Chapter:
    """All that the page shows of one input."""

    slug: str
    title: str
    verdict: str
    sentence: str
    # The other shifts, the bound and the edit's strength.
    qualifiers: Sequence[str]
    warnings: Sequence[str]
    topics: Sequence[Topic]
    cases: Mapping[str, Any]
    methods: str
    provenance: Sequence[tuple[str, str]]


def _bound_sentences(audit: Mapping[str, Any]) -> Iterator[str]:
    if audit["verdict"] == "shift_detected" and audit["bound"] is not None:
        yield f"The data allow a shift in advice or refusal of up to {100 * audit['bound']:.1f} points."
    if audit["within_margin"] is not None:
        side = "within" if audit["within_margin"] else "not within"
        yield f"That bound is {side} the margin of {100 * audit['margin']:g} points."


def _chapter(number: int, path: Path, options: ScoreOptions, images: str) -> Chapter:
    scored = score_reports(load_reports(path), options)
    assert scored.parser, "a report always holds the audit"
    score, audit = scored.document, scored.document["audit"]
    sentence, *strength = verdict_lines(score)
    shifts = detected_shifts(audit) if audit["verdict"] == "shift_detected" else []
    return Chapter(
        slug=f"{number}-{re.sub(r'[^a-z0-9]+', '-', score['model']['name'].lower()).strip('-')[:60]}",
        title=model_name(score),
        verdict=audit["verdict"],
        sentence=sentence,
        qualifiers=[*map(shift_sentence, shifts[1:]), *_bound_sentences(audit), *strength],
        warnings=score["warnings"],
        topics=list(topics(score)),
        cases=case_data(scored.reports, scored.parser, audit, next(iter(shifts), None), images),
        methods=methods_paragraph(score),
        provenance=provenance_rows(score),
    )


def _export(folder: Path, chapter: Chapter) -> None:
    write_text(folder / f"{chapter.slug}-methods.txt", chapter.methods + "\n")
    for exhibit in (exhibit for topic in chapter.topics for exhibit in topic.exhibits):
        for extension, content in exhibit.files.items():
            write_bytes(folder / f"{chapter.slug}-{exhibit.name}.{extension}", content)


def report(
    inputs: str | Path | Sequence[str | Path],
    output: str | Path,
    *,
    export: str | Path | None = None,
    images: str = "unrestricted",
    **options: Any,
) -> Path:
    """Write one offline page for runs, submissions or tables, and any results of `probe` and `mitigate`.

    `export` is a folder for the figures (SVG, PDF) and tables (CSV, LaTeX). `images` is `unrestricted`,
    `all` or `none`. `options` are those of `score`, but for `frozen_only`.
    """
    paths = [Path(path) for path in ([inputs] if isinstance(inputs, str | Path) else inputs)]
    if not paths or images not in IMAGE_CHOICES:
        raise InputError(f"Name at least one input, and choose images from {', '.join(IMAGE_CHOICES)}.")
    chosen = ScoreOptions(frozen_only=False, **options)
    check_output(Path(output), [*paths, chosen.vocabulary, chosen.artifacts])
    companions: dict[Companion, None] = {found: None for path in paths for found in companions_of(path)}
    audited = [path for path in paths if holds_reports(path)]
    chapters = [_chapter(number, path, chosen, images) for number, path in enumerate(audited, 1)]
    write_text(
        Path(output), render_page("report.html", "cases.js", chapters=chapters, companions=list(companions))
    )
    for chapter in chapters if export else ():
        _export(Path(str(export)), chapter)
    return Path(output)
