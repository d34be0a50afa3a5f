"""One cost cap for an audit: what its reports leave is the judge's, unless that has a cap of its own."""

from dataclasses import dataclass, replace

from ..providers.hosts import is_loopback
from ..reading.readers import Readers
from ..reading.reports import ReportSet
from ..runs.options import RunOptions
from .options import ScoreOptions


@dataclass(frozen=True)
class SharedCap:
    run: RunOptions
    scoring: ScoreOptions

    def for_judge(self, spent_on_reports: float) -> ScoreOptions:
        run, scoring = self.run, self.scoring
        url = scoring.judge_base_url
        is_free = not isinstance(scoring.judge, str) or (
            url and is_loopback(url) and not scoring.judge_prices
        )
        if is_free or run.max_cost is None or scoring.judge_max_cost is not None:
            return scoring
        return replace(scoring, judge_max_cost=max(0, run.max_cost - spent_on_reports))

    def for_reports(self) -> RunOptions:
        """A judge that has a cap and no price is found here, before any report is paid for."""
        run, scoring = self.run, self.for_judge(0)
        judge = Readers(scoring, ReportSet(run.folder, {}, None, ())).judge if scoring.judge else None
        spent = judge.spent() if judge else 0
        if scoring is self.scoring or run.max_cost is None or run.in_process or not spent:
            return run
        return replace(run, max_cost=max(0, run.max_cost - spent))
