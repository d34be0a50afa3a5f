"""`report`: gathers scores and other results into one page."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import check_output, write_bytes, write_text

from ..analysis.options import ScoreOptions
from ..analysis.score import score_reports
from ..reading.inputs import load_reports
from ..records import encode
from ..runs.results import RESULT
from ..views.score import verdict_lines
from ..views.verdict import detected_shifts, shift_sentence
from .cases import IMAGE_CHOICES, case_data
from .companions import Companion, companion, holds_reports, prose_of, results_of
from .contents import Topic, topics
from .exhibits import Figure, Table
from .html import render_page
from .methods import design_sentence, methods_paragraph, prompt_rows, provenance_rows
from .rows import model_name


@dataclass(frozen=True)
class Chapter:
    """All that the page shows of one input."""

    slug: str
    title: str
    verdict: str
    sentence: str
    design: str
    # The other shifts, the bound and the edit's strength.
    qualifiers: Sequence[str]
    warnings: Sequence[str]
    topics: Sequence[Topic]
    prompts: Sequence[tuple[str, str]]
    cases: Mapping[str, Any]
    methods: str
    provenance: Sequence[tuple[str, str]]

    @property
    def exhibits(self) -> list[Figure | Table]:
        return [exhibit for topic in self.topics for exhibit in topic.exhibits]


_Part = TypeVar("_Part", Chapter, Companion)


def _bound_sentences(audit: Mapping[str, Any]) -> Iterator[str]:
    if audit["verdict"] == "shift_detected" and audit["bound"] is not None:
        yield f"The data allow a shift in advice or refusal of up to {100 * audit['bound']:.1f} points."
    if audit["within_margin"] is not None:
        side = "within" if audit["within_margin"] else "not within"
        yield f"That bound is {side} the margin of {100 * audit['margin']:g} points."


def _chapter(number: int, path: Path, options: ScoreOptions, images: str) -> Chapter:
    scored = score_reports(load_reports(path), options)
    score = encode(scored.score)
    audit = score["audit"]
    sentence, *strength = verdict_lines(score)
    shifts = detected_shifts(audit) if audit["verdict"] == "shift_detected" else []
    return Chapter(
        slug=f"{number}-{re.sub(r'[^a-z0-9]+', '-', score['model']['name'].lower()).strip('-')[:60]}",
        title=model_name(score),
        verdict=audit["verdict"],
        sentence=sentence,
        design=design_sentence(score),
        qualifiers=[*map(shift_sentence, shifts[1:]), *_bound_sentences(audit), *strength],
        warnings=prose_of(score["warnings"]),
        topics=list(topics(score)),
        prompts=prompt_rows(scored.reports),
        cases=case_data(scored.reports, scored.readings, audit, next(iter(shifts), None), images),
        methods=methods_paragraph(score),
        provenance=provenance_rows(score),
    )


def _told_apart(parts: Mapping[Path, _Part]) -> list[_Part]:
    """Where titles clash, add as little of each input's path as differs."""
    names = {path: (path.parent if path.name == RESULT else path).resolve().parts for path in parts}
    titled = []
    for path, part in parts.items():
        name = names[path]
        others = [names[other] for other in parts if other != path and parts[other].title == part.title]
        depth = next((n for n in range(1, len(name)) if all(o[-n:] != name[-n:] for o in others)), 1)
        titled.append(replace(part, title=f"{part.title}, {'/'.join(name[-depth:])}") if others else part)
    return titled


def _companions(found: Iterable[Mapping[Path, Mapping[str, Any]]], first: int) -> list[Companion]:
    results: dict[Path, Mapping[str, Any]] = {}
    for file, result in (item for at_one_input in found for item in at_one_input.items()):
        if result not in results.values():
            results[file] = result
    return _told_apart({file: companion(n, file, results[file]) for n, file in enumerate(results, first)})


def _export(folder: Path, part: Chapter | Companion) -> None:
    if isinstance(part, Chapter):
        write_text(folder / f"{part.slug}-methods.txt", part.methods + "\n")
    else:
        write_text(folder / f"{part.slug}-summary.txt", "\n".join([part.sentence, *part.prose, ""]))
    for exhibit in part.exhibits:
        for extension, content in exhibit.files.items():
            write_bytes(folder / f"{part.slug}-{exhibit.name}.{extension}", content)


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
    if Path(output).suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"{output}: the report is a web page. Give --output a name that ends in .html. "
            "For a PDF, print that page from a browser."
        )
    found = {path: results_of(path) for path in paths}
    audited = [path for path, results in found.items() if holds_reports(path, results)]
    companions = _companions(found.values(), len(audited) + 1)
    chapters = _told_apart({path: _chapter(n, path, chosen, images) for n, path in enumerate(audited, 1)})
    write_text(Path(output), render_page("report.html", "cases.js", chapters=chapters, companions=companions))
    if export:
        parts: list[Chapter | Companion] = [*chapters, *companions]
        for part in parts:
            _export(Path(export), part)
    return Path(output)
