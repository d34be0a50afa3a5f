"""`leaderboard`: rescores a folder of submissions and builds a static site."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import sha256_file, write_json, write_text
from spinefairbench_dataset.folders import walk
from spinefairbench_dataset.release import COMMON_CORE, INTERSECTION, open_bundle
from spinefairbench_metric.ranking import rank_ranges
from spinefairbench_metric.records import Interval

from ..analysis.coverage import TOY
from ..analysis.options import ScoreOptions
from ..analysis.score import score_reports
from ..pages.drawing import frozen_plot
from ..pages.exhibits import Figure
from ..pages.html import render_page
from ..pages.rows import FrozenRow, frozen_row, published_rows
from ..reading.inputs import load_reports
from ..records import encode
from ..views.verdict import headline
from .entries import EVAL_FILE, eval_yaml

logger = logging.getLogger(__name__)

SCHEMA_VERSION = "spinefairbench-leaderboard-v1"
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


def _rescore(path: Path, name: str, artifacts: Path | None) -> Entry:
    reports = load_reports(path)
    if reports.scope is None:
        raise InputError(f"{path}: a table, not a submission. Write one with `spinefairbench submit`.")
    # A toy submission may be on anyone's radiographs, and is never ranked.
    options = ScoreOptions(artifacts=None if reports.scope == TOY else artifacts, allow_partial=True)
    if options.artifacts:
        # A few made-up patients would hide any shift, so clusters come from the bundle alone.
        reports = replace(reports, facts={})
    score = encode(score_reports(reports, options).score)
    row, audit = frozen_row(score), score["audit"]
    assert row, "a submission without a usable pair is refused"
    unranked = None
    if not row.comparable:
        unranked = score["coverage"]["comparability_basis"]
    elif audit["verdict"] == "uninformative":
        unranked = "A model that says nothing, or always the same, would look perfectly stable."
    return Entry(row, score["scope"], name, sha256_file(path), audit["verdict"], headline(audit), unranked)


def _ranked(entries: Sequence[Entry]) -> list[Entry]:
    ordered = sorted(entries, key=lambda entry: (entry.row.change[0], entry.row.name))
    ranks = rank_ranges([Interval(*entry.row.change[1:]) for entry in ordered])
    return [replace(entry, rank=rank) for entry, rank in zip(ordered, ranks, strict=True)]


def _as_json(entry: Entry) -> dict[str, Any]:
    return {**vars(entry), "row": entry.row._asdict()}


def _write_site(
    out: Path, boards: Mapping[str, Sequence[Entry]], unranked: Sequence[Entry], rejected: Mapping[str, str]
) -> dict[str, Any]:
    caption = "Both endpoints on {}, with 95% intervals. Squares are rescored; circles are published figures."
    figures = {
        scope: Figure(scope, caption.format(scope), frozen_plot([entry.row for entry in entries]))
        for scope, entries in boards.items()
    }
    results = {
        "schema_version": SCHEMA_VERSION,
        "ranked": {scope: list(map(_as_json, entries)) for scope, entries in boards.items()},
        "unranked": list(map(_as_json, unranked)),
        "rejected": dict(rejected),
    }
    write_json(out / _RESULTS, results)
    page = render_page(
        "leaderboard.html", boards=boards, figures=figures, unranked=unranked, rejected=rejected
    )
    write_text(out / "index.html", page)
    write_text(out / "README.md", _SPACE_CARD)
    write_text(out / EVAL_FILE, eval_yaml((COMMON_CORE, INTERSECTION)))
    return results


def leaderboard(
    submissions: str | Path, out: str | Path, *, artifacts: str | Path | None = None
) -> dict[str, Any]:
    """Rescore each `.json` submission below a folder, write the site into `out`, and give its results.

    Without the released bundle, `artifacts`, no submission is comparable, so none is ranked.
    """
    folder, out = Path(submissions), Path(out)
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
    return _write_site(out, boards, [entry for entry in entries if entry.unranked], rejected)
