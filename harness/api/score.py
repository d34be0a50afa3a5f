"""`score`, and its result as pandas tables."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Unpack, cast

from spinefairbench_dataset.errors import InputError

from ..analysis.coverage import in_scope
from ..analysis.frozen import frozen_score
from ..analysis.options import ScoreOptions
from ..analysis.score_v1 import FrozenScore
from ..document import Document
from ..reading.inputs import load_reports
from ..records import encode
from ..views.endpoints import frozen_view
from .keywords import ScoreKeywords, spelled_out
from .result import Result

if TYPE_CHECKING:
    from pandas import DataFrame

    from ..analysis.score import Score, Scored


def _view(score: FrozenScore) -> Document:
    if type(score) is FrozenScore:
        return frozen_view(score)
    from ..views.score import score_view

    return score_view(cast("Score", score))


def _frame(records: Iterable[object]) -> "DataFrame":
    """An interval becomes two columns, such as `ci95_lower` and `ci95_upper`."""
    import pandas

    frame = pandas.json_normalize([encode(record) for record in records], sep="_")
    return frame.drop(columns=[name for name in frame if f"{name}_lower" in frame])


class ScoreResult(Result[FrozenScore]):
    """A score file's content, which also gives pandas tables."""

    def __init__(self, record: FrozenScore, scored: "Scored | None" = None) -> None:
        super().__init__(record, _view)
        self._scored = scored

    @property
    def _audited(self) -> "Scored":
        if self._scored is None:
            raise InputError("A frozen_only score holds no audit. Score again without it.")
        return self._scored

    @property
    def passes(self) -> bool:
        """What `--check` asks: no shift in an informative audit, within any margin, and no call to come."""
        from ..analysis.study import is_unfinished

        audit = self._audited.score.audit
        is_final = not is_unfinished(self._audited.reports, audit)
        return audit.verdict == "no_shift_detected" and audit.within_margin is not False and is_final

    def effects(self) -> "DataFrame":
        """One row for each outcome and contrast. With labels, these are the corrected effects."""
        audit = self._audited.score.audit
        return _frame(audit.corrected or audit.effects)

    def rates(self) -> "DataFrame":
        """One row for each outcome and cell."""
        return _frame(self._audited.score.audit.rates)

    def readings(self) -> "DataFrame":
        """One row for each reply: its cell's levels, its text, and what was read in it, by outcome."""
        from ..analysis.replies import read_replies

        audit = self._audited.score.audit
        levels = {cell.name: cell.levels for cell in audit.cells}
        rows = []
        for reply in read_replies(self._audited):
            shown_as = levels.get(reply.cell or "", {}) if reply.role == "counterfactual" else {}
            known = {name: value for name, value in vars(reply).items() if name != "values"}
            rows.append({**shown_as, **reply.values, **known})
        frame = _frame(rows)
        return frame[list(dict.fromkeys([*known, *(a.name for a in audit.attributes), *frame]))]


@spelled_out(ScoreOptions)
def score(path: str | Path, *, frozen_only: bool = False, **options: Unpack[ScoreKeywords]) -> ScoreResult:
    """Score a run folder, a submission or a table. The keywords are the command's flags."""
    chosen = ScoreOptions(frozen_only=frozen_only, named=frozenset(options), **options)
    reports = load_reports(path, chosen.study)
    if frozen_only:
        return ScoreResult(frozen_score(*in_scope(reports, chosen.artifacts, chosen.scope), chosen)[0])
    # Imported here, since start-up is most of the time that --frozen-only takes.
    from ..analysis.score import score_reports

    scored = score_reports(reports, chosen)
    return ScoreResult(scored.score, scored)
