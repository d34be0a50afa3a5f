"""`report`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from ..analysis.options import ScoreOptions
from ..pages.page import write_page
from .keywords import ScoreKeywords, spelled_out


@spelled_out(ScoreOptions)
def report(
    inputs: str | Path | Sequence[str | Path],
    output: str | Path,
    *,
    export: str | Path | None = None,
    images: str = "unrestricted",
    **options: Unpack[ScoreKeywords],
) -> Path:
    """Write one offline page for what `score` takes or writes, and any results of `probe` and `mitigate`.

    `export` is a folder for the figures (SVG, PDF) and tables (CSV, LaTeX). `images` is `unrestricted`,
    `all` or `none`. The other keywords are those of `score`.
    """
    paths = [Path(path) for path in ([inputs] if isinstance(inputs, str | Path) else inputs)]
    chosen = ScoreOptions(frozen_only=False, named=frozenset(options), **options)
    write_page(paths, Path(output), Path(export) if export else None, images, chosen)
    return Path(output)
