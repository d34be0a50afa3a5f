"""`leaderboard`."""

from pathlib import Path

from ..hub.leaderboard import Leaderboard, build_leaderboard, leaderboard_view
from .result import Result


def leaderboard(
    submissions: str | Path, out: str | Path, *, artifacts: str | Path | None = None
) -> Result[Leaderboard]:
    """Rescore each `.json` submission below a folder, write the site into `out`, and give its results.

    Without the released bundle, `artifacts`, no submission is comparable, so none is ranked.
    """
    return Result(build_leaderboard(Path(submissions), Path(out), artifacts), leaderboard_view)
