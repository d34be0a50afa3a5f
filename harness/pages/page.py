"""Gathers scores and other results into one page."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import check_output, write_text

from ..analysis.options import ScoreOptions
from ..analysis.score import Score, Scored, score_reports
from ..analysis.score_v1 import SCHEMA_VERSION, FrozenScore
from ..document import Block, Document, Paragraph, Section
from ..document.blocks import sentences
from ..document.files import files_of
from ..document.html import render_page
from ..reading.inputs import load_reports, read_document
from ..records import JsonObject, decode, encode
from ..runs.results import RESULT
from ..views.endpoints import frozen_view
from ..views.methods import methods_paragraph, provenance_facts
from ..views.score import model_title, score_view
from .cases import Cases, case_data
from .companions import companion, holds_reports, results_of
from .export import export_files
from .prompts import prompts_section
from .thumbnails import IMAGE_CHOICES

_DATA = Path(__file__).parent / "data"


@dataclass(frozen=True)
class Chapter:
    """All that the page shows of one input. The case browser stands between its `document` and `closing`."""

    slug: str
    document: Document
    # Exported as text files, by name.
    texts: Mapping[str, str]
    cases: Cases | None = None
    closing: Sequence[Block] = ()


def _slug(number: int, name: str) -> str:
    return f"{number}-{re.sub(r'[^a-z0-9]+', '-', name.lower()).strip('-')[:60]}"


def _told_apart(titles: Mapping[Path, str]) -> dict[Path, str]:
    """Where titles clash, add as little of each input's path as differs."""
    names = {path: (path.parent if path.name == RESULT else path).resolve().parts for path in titles}
    told = {}
    for path, title in titles.items():
        name, others = (
            names[path],
            [names[other] for other in titles if other != path and titles[other] == title],
        )
        depth = next((n for n in range(1, len(name)) if all(o[-n:] != name[-n:] for o in others)), 1)
        told[path] = f"{title}, {'/'.join(name[-depth:])}" if others else title
    return told


def _stored_score(path: Path, stored: JsonObject | None) -> FrozenScore | None:
    if stored is None or stored.get("schema_version") != SCHEMA_VERSION:
        return None
    return decode(stored, Score if "audit" in stored else FrozenScore, path, "Score its input again")


def _score_chapter(
    number: int, found: Scored | FrozenScore, title: str, images: str, share: float
) -> Chapter:
    score = found.score if isinstance(found, Scored) else found
    slug = _slug(number, score.model_name)
    if not isinstance(score, Score):
        return Chapter(slug, frozen_view(score, title), {})
    document, methods = score_view(score, title), methods_paragraph(score)
    closing = [Section("Methods and provenance", [Paragraph(methods), provenance_facts(score)])]
    if isinstance(found, Scored):
        last, cases = prompts_section(found.reports), case_data(found, images, share)
    else:
        last, cases = (
            Section("Cases", [Paragraph("A score file holds no replies or prompts. Its run does.")]),
            None,
        )
    return Chapter(
        slug, replace(document, blocks=[*document.blocks, last]), {"methods": methods}, cases, closing
    )


def _score_chapters(
    inputs: Mapping[Path, JsonObject | None], options: ScoreOptions, images: str
) -> Iterator[Chapter]:
    stored = {path: score for path, document in inputs.items() if (score := _stored_score(path, document))}
    if stored and options != ScoreOptions():
        first = next(iter(stored))
        raise InputError(
            f"{first}: a score file is shown as it was scored. Name its run, or drop the options."
        )
    found = {
        path: stored.get(path) or score_reports(load_reports(path, options.study, document), options)
        for path, document in inputs.items()
    }
    scores = {path: each.score if isinstance(each, Scored) else each for path, each in found.items()}
    titles = {path: model_title(s) if isinstance(s, Score) else s.model_name for path, s in scores.items()}
    for number, (path, title) in enumerate(_told_apart(titles).items(), 1):
        yield _score_chapter(number, found[path], title, images, 1 / max(1, len(found) - len(stored)))


def _companion_chapters(results: Mapping[Path, JsonObject], first: int) -> Iterator[Chapter]:
    documents = {file: companion(file, stored) for file, stored in results.items()}
    titles = _told_apart({file: document.title for file, document in documents.items()})
    for number, (file, document) in enumerate(documents.items(), first):
        kind = (
            results[file]["schema_version"]
            .removeprefix("spinefairbench-")
            .removeprefix("probe-")
            .split("-")[0]
        )
        texts = {"summary": "\n".join(sentences(document.blocks))}
        yield Chapter(_slug(number, kind), replace(document, title=titles[file]), texts)


def _files(chapters: Sequence[Chapter]) -> Iterator[tuple[str, bytes]]:
    for chapter in chapters:
        for name, text in chapter.texts.items():
            yield f"{chapter.slug}-{name}.txt", f"{text}\n".encode("utf-8", "backslashreplace")
        for exhibit in chapter.document.exhibits:
            for extension, content in files_of(exhibit).items():
                yield f"{chapter.slug}-{exhibit.name}.{extension}", content


def write_page(
    paths: Sequence[Path], output: Path, export: Path | None, images: str, options: ScoreOptions
) -> None:
    if not paths or images not in IMAGE_CHOICES:
        raise InputError(f"Name at least one input, and choose images from {', '.join(IMAGE_CHOICES)}.")
    check_output(output, [*paths, options.vocabulary, options.artifacts])
    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"{output}: the report is a web page. Give --output a name that ends in .html. "
            "For a PDF, print that page from a browser."
        )
    documents = {path: read_document(path) for path in dict.fromkeys(paths)}
    found = {path: results_of(path, document) for path, document in documents.items()}
    audited = {path: documents[path] for path, results in found.items() if holds_reports(path, results)}
    results: dict[Path, JsonObject] = {}
    for file, result in (item for at_one_input in found.values() for item in at_one_input.items()):
        if result not in results.values():
            results[file] = result
    companions = list(_companion_chapters(results, len(audited) + 1))
    write_chapters([*_score_chapters(audited, options, images), *companions], output, export)


def write_chapters(chapters: Sequence[Chapter], output: Path, export: Path | None = None) -> None:
    write_text(
        output, render_page(_DATA / "report.html", _DATA / "cases.js", chapters=chapters, encode=encode)
    )
    if export:
        export_files(export, dict(_files(chapters)))


def write_scored(
    scored: Scored, output: Path, export: Path | None = None, images: str = "unrestricted"
) -> None:
    """The page of one audit that has just been scored."""
    write_chapters([_score_chapter(1, scored, model_title(scored.score), images, 1)], output, export)
