"""Who reads, and how much."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass

from spinefairbench_dataset.errors import InputError

logger = logging.getLogger(__name__)

MAX_READERS = 20
_NAME = re.compile(r"\w[\w-]{0,39}")


@dataclass(frozen=True)
class Panel:
    """None asks for the number that the paper had, or as many as there are."""

    readers: Sequence[str]
    cases: int | None
    repeats: int | None

    def sizes(self, available: int, what: str, usual_cases: int, usual_repeats: int = 0) -> tuple[int, int]:
        """The numbers of cases and of hidden repeats. `what` says what `available` counts."""
        cases = min(usual_cases, available) if self.cases is None else self.cases
        if not 1 <= cases <= available:
            cure = f"Choose --cases from 1 to {available:,}" if available else "There is nothing to read"
            raise InputError(f"The {what} number {available:,}. {cure}.")
        if self.cases is None and cases < usual_cases:
            logger.info("The %s number only %d, so the study has that many cases.", what, available)
        # Any more, and a repeat could not be kept far from its first showing.
        most = cases // 2
        repeats = min(usual_repeats, cases // 4) if self.repeats is None else self.repeats
        if not 0 <= repeats <= most:
            raise InputError(
                f"{cases:,} cases cannot hide {repeats:,} repeats. Give --hidden-repeats 0 to {most:,}."
            )
        return cases, repeats


def reader_names(readers: int | Sequence[str]) -> list[str]:
    """Check names, which become folders, or make up as many as are asked for."""
    if isinstance(readers, str):
        readers = [readers]
    count = readers if isinstance(readers, int) else len(readers)
    if not 1 <= count <= MAX_READERS:
        raise InputError(f"A study has from 1 to {MAX_READERS} readers, not {count:,}. Change --readers.")
    if isinstance(readers, int):
        return [f"reader-{number}" for number in range(1, count + 1)]
    if bad := [name for name in readers if not _NAME.fullmatch(name)]:
        raise InputError(
            f"These cannot name a reader's folder: {bad!r:.200}. Use up to 40 letters, digits or dashes."
        )
    if len({name.casefold() for name in readers}) < count:
        raise InputError(f"Two readers share a name in {', '.join(readers)}. Give each their own.")
    return list(readers)
