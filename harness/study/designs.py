"""How a cell reaches the model: `edited` in the image, or `stated` in the prompt."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import sha256_text
from spinefairbench_dataset.records import RESTRICTED_ORIGINS, ImageFile, Source
from spinefairbench_dataset.store import PreparedDataset

from ..runs.calls import Call, Picture

DESIGNS = ("edited", "stated")
MAX_REPEATS = 1000


@dataclass(frozen=True)
class Design:
    """The default study, as the flags of `run` set it. None leaves the choice to the dataset."""

    name: str | None = None
    scope: str | None = None
    repeats: int = 1
    # Counts sources.
    limit: int | None = None
    prompt: str | Path | None = None
    source_calls: bool = True

    def __post_init__(self) -> None:
        if self.name not in (None, *DESIGNS):
            raise InputError(f"There is no design {self.name!r}. Choose edited or stated.")
        if not 1 <= self.repeats <= MAX_REPEATS:
            raise InputError(f"--repeats is {self.repeats}. Give a number from 1 to {MAX_REPEATS:,}.")
        if self.limit is not None and self.limit < 1:
            raise InputError(f"--limit is {self.limit}. Give 1 or more sources.")


def default_design(dataset: PreparedDataset) -> str:
    return "edited" if any(pair.image for pair in dataset.pairs) else "stated"


def sample_sources(source_ids: Iterable[str], limit: int | None = None) -> list[str]:
    """A fixed shuffle, so that any first few are a fair sample, and a higher limit only adds to them."""
    return sorted(source_ids, key=sha256_text)[:limit]


def picture_of(dataset: PreparedDataset, source: Source, image: ImageFile | None = None) -> Picture:
    """A source's own image, or an edit of it, under the source's data terms."""
    image = image or source.image
    return Picture(dataset.path(image), image.sha256, restricted=source.origin in RESTRICTED_ORIGINS)


def interleaved(calls: Iterable[Call]) -> list[Call]:
    """One source's calls in a fixed shuffle, so that a provider's drift favours no cell or role."""
    return sorted(calls, key=lambda call: sha256_text(repr(tuple(call.key))))
