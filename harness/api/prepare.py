"""`prepare`: a dataset, whatever its origin."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.output import Preparation, sole_writer

from ..document import Document
from ..preparation.prepare import finish_dataset
from ..views.preparation import preparation_view
from .result import Shown

_PathLike = str | Path | None

# Each way to prepare a dataset: the options that choose it, and the others that it takes.
_ORIGINS = {
    ("images",): ("metadata", "keep", "size"),
    ("phantoms",): ("seed", "size"),
    ("artifacts", "vindr", "buu"): ("scope",),
}


@dataclass(frozen=True)
class Prepared(Preparation, Shown):
    """A dataset, and what became of the inputs. It shows itself in Jupyter."""

    @property
    def document(self) -> Document:
        return preparation_view(self, str(self.dataset.root))


def prepare(
    out: str | Path,
    *,
    images: _PathLike = None,
    metadata: _PathLike = None,
    keep: str | Sequence[str] | None = None,
    phantoms: int | None = None,
    seed: int | None = None,
    size: int | None = None,
    artifacts: _PathLike = None,
    vindr: _PathLike = None,
    buu: _PathLike = None,
    scope: str | None = None,
) -> Prepared:
    """Make a dataset in `out` from your `images`, from `phantoms`, or from the release and its sources.

    `keep` names further columns of `metadata` to store as each source's `extra`. They are never published.
    """
    _check_options({name for name, value in locals().items() if value is not None} - {"out"})
    with sole_writer(Path(out)):
        if images is not None:
            from spinefairbench_dataset.own import prepare_images

            columns = [keep] if isinstance(keep, str) else keep or ()
            preparation = prepare_images(images, out, metadata=metadata, size=size, keep=columns)
        elif phantoms is not None:
            from spinefairbench_dataset.phantoms import prepare_phantoms

            options = {name: value for name, value in (("seed", seed), ("size", size)) if value is not None}
            preparation = Preparation(prepare_phantoms(phantoms, out, **options), rendered=phantoms)
        else:
            from spinefairbench_dataset.release.join import prepare_release

            preparation = prepare_release(artifacts, out, vindr=vindr, buu=buu, scope=scope)
        finish_dataset(preparation.dataset)
    return Prepared(**vars(preparation))


def _check_options(given: set[str]) -> None:
    chosen = [names for names in _ORIGINS if given.intersection(names)]
    if len(chosen) != 1:
        raise InputError(
            "Choose one origin: --images for your radiographs, --phantoms for simulated ones, or --vindr "
            "and --buu (with --artifacts, or else a download) for the released benchmark."
        )
    if stray := sorted(given - {*chosen[0], *_ORIGINS[chosen[0]]}):
        origin = next(name for name in chosen[0] if name in given)
        raise InputError(f"--{origin} does not take --{' or --'.join(stray)}. Leave it out.")
