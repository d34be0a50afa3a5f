"""Where a study with looks stands."""

from collections.abc import Iterator

from spinefairbench_metric.audit import Audit

from .words import listing


def interim_label(audit: Audit) -> str:
    """Begins the headline of a study that has not stopped."""
    return "[Interim] " if audit.stopping and not audit.stopping.stops else ""


def qualifiers(audit: Audit) -> Iterator[str]:
    if not (at := audit.stopping) or (len(at.sizes) == 1 and at.stops):
        return
    size = f"{at.sources:,} of {at.planned:,} planned sources"
    where = f"look {at.look} of {len(at.sizes)}, with {size}"
    if at.reason == "unplanned":
        yield f"This look, at {size}, was not planned. It is no final result: resume the study."
    elif at.reason == "continue":
        yield f"The study's rule says to go on at {where}. This is no final result: resume the study."
    elif at.sources == at.planned:
        yield f"The study ran to its planned {at.planned:,} sources, through {len(at.sizes)} looks."
    elif at.reason == "shift":
        yield f"The study stopped for a shift at {where}. An estimate at an early stop runs large."
    else:
        yield f"The study stopped at {where}, since the bound was within the margin."


def methods(audit: Audit) -> Iterator[str]:
    if (at := audit.stopping) and len(at.sizes) > 1:
        sizes = listing([f"{size:,}" for size in at.sizes])
        yield (
            f"Analyses were planned at {sizes} sources, to stop at a shift"
            f"{' or at a bound within the margin' if audit.margin is not None else ''}, having spent 0.05·t² "
            "by the share t of the planned size. The primary p-values, intervals and bound allow for that."
        )
        yield from (
            line.removesuffix(": resume the study.").removesuffix(".") + "." for line in qualifiers(audit)
        )
