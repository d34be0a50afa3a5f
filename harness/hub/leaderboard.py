"""`leaderboard`: rescores a folder of submissions and builds a static site."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tqdm import tqdm

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import sha256_file, write_json, write_text
from spinefairbench_dataset.folders import walk
from spinefairbench_dataset.release import COMMON_CORE, INTERSECTION, open_bundle
from spinefairbench_metric.ranking import rank_ranges
from spinefairbench_metric.records import Interval

from ..analysis.coverage import TOY
from ..analysis.options import ScoreOptions
from ..analysis.score import Score, score_reports
from ..document import Document, Facts, Paragraph
from ..document.html import render_page
from ..reading.inputs import load_reports
from ..records import encode
from ..views.endpoints import FrozenRow, endpoints_figure, frozen_row, published_rows
from ..views.score import model_title
from ..views.verdict import headline, verdict_name
from .entries import EVAL_FILE, eval_yaml

logger = logging.getLogger(__name__)

SCHEMA_VERSION = "spinefairbench-leaderboard-v1"
# The paper ranks a model that refused 46% of pairs.
_MOST_REFUSED = 0.5
_TEMPLATE = Path(__file__).parent / "data" / "leaderboard.html"
_RESULTS = "leaderboard.json"
_SPACE_CARD = """---
title: SpineFairBench leaderboard
sdk: static
app_file: index.html
---

Built by `spinefairbench leaderboard`, which rescores every submission from its reports.
"""


@dataclass(frozen=True)
class Entry:
    """A published row has no file and no verdict. `unranked` says why an entry cannot be ranked."""

    row: FrozenRow
    scope: str
    file: str | None = None
    sha256: str | None = None
    verdict: str | None = None
    sentence: str | None = None
    unranked: str | None = None
    # The best and the worst place that its interval allows.
    rank: tuple[int, int] | None = None
    # The verdict in a few words, which allow for differences outside the primary outcomes.
    label: str | None = None


@dataclass(frozen=True)
class Leaderboard:
    ranked: dict[str, list[Entry]]
    unranked: list[Entry]
    # Why, by file.
    rejected: dict[str, str]
    schema_version: str = SCHEMA_VERSION


def _why_unranked(score: Score) -> str | None:
    """What is wrong with the model comes before what is wrong with its submission."""
    quality = score.data_quality
    if score.audit.reason:
        return "A model that says nothing, or always the same, would look perfectly stable."
    if (refused := quality.pair_full_refusals / quality.submitted_pairs) > _MOST_REFUSED:
        return f"It refused {refused:.0%} of pairs, so its figures rest on the few that it chose to answer."
    return None if score.coverage.comparable_to_panel_scope else score.coverage.comparability_basis


def _rescore(path: Path, name: str, artifacts: Path | None) -> Entry:
    reports = load_reports(path)
    if reports.scope is None:
        raise InputError(f"{path}: a table, not a submission. Write one with `spinefairbench submit`.")
    # A toy submission may be on anyone's radiographs, and is never ranked.
    options = ScoreOptions(artifacts=None if reports.scope == TOY else artifacts, allow_partial=True)
    if options.artifacts:
        # A few made-up patients would hide any shift, so clusters come from the bundle alone.
        reports = replace(reports, facts={})
    score = score_reports(reports, options).score
    row, audit = frozen_row(score, model_title(score)), score.audit
    assert row and score.scope, "a submission without a scope or a usable pair is refused"
    verdict = audit.verdict, headline(audit), _why_unranked(score)
    return Entry(row, score.scope, name, sha256_file(path), *verdict, label=verdict_name(audit))


def _ranked(entries: Sequence[Entry]) -> list[Entry]:
    ordered = sorted(entries, key=lambda entry: (entry.row.change[0], entry.row.name))
    ranks = rank_ranges([Interval(*entry.row.change[1:]) for entry in ordered])
    return [replace(entry, rank=rank) for entry, rank in zip(ordered, ranks, strict=True)]


def _write_site(out: Path, board: Leaderboard) -> None:
    figures = {
        scope: endpoints_figure(
            scope, f"Both endpoints on {scope}, with 95% intervals.", [e.row for e in entries]
        )
        for scope, entries in board.ranked.items()
    }
    write_json(out / _RESULTS, encode(board))
    write_text(out / "index.html", render_page(_TEMPLATE, figures=figures, **vars(board)))
    write_text(out / "README.md", _SPACE_CARD)
    write_text(out / EVAL_FILE, eval_yaml((COMMON_CORE, INTERSECTION)))


def build_leaderboard(folder: Path, out: Path, artifacts: str | Path | None) -> Leaderboard:
    if out.exists() and not (out / _RESULTS).is_file() and (not out.is_dir() or any(out.glob("[!.]*"))):
        raise InputError(f"{out}: it exists and is not a leaderboard. Choose a new or empty folder.")
    files = [
        f for f in walk(folder) if f.suffix.lower() == ".json" and f.resolve() != (out / _RESULTS).resolve()
    ]
    bundle = None if artifacts is None else open_bundle(artifacts).root
    entries = [Entry(row, COMMON_CORE) for row in published_rows()]
    rejected = {}
    for file in tqdm(files, desc="Rescoring", unit="submission", disable=None):
        name = file.relative_to(folder).as_posix()
        try:
            entries.append(_rescore(file, name, bundle))
        except InputError as error:
            logger.warning("Rejected: %s", error)
            # The site is public, so it names no folder of this machine.
            rejected[name] = str(error).replace(str(file), name).replace(str(bundle or "\0"), "the bundle")
    boards = {
        scope: _ranked(members)
        for scope in (COMMON_CORE, INTERSECTION)
        if (members := [entry for entry in entries if entry.scope == scope and not entry.unranked])
    }
    board = Leaderboard(boards, [entry for entry in entries if entry.unranked], rejected)
    _write_site(out, board)
    return board


def leaderboard_view(board: Leaderboard) -> Document:
    ranked = [entry for entries in board.ranked.values() for entry in entries if entry.file]
    counts = f"{len(ranked)} comparable, {len(board.unranked)} not ranked, {len(board.rejected)} rejected"
    reasons = [(str(entry.file), str(entry.unranked)) for entry in board.unranked]
    return Document("Leaderboard", [Paragraph(f"Submissions: {counts}."), Facts(reasons)])
