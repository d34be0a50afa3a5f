"""BUU-LSPINE: `AP/` and `LA/` JPEGs, each beside a headerless CSV of its vertebrae's endplates."""

import math
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from ..demographics import parse_age, parse_sex
from ..errors import Problems
from ..files import read_text
from ..folders import largest_copies, walk
from ..records import Point
from .film import Film, Finding, Patient

_NAME = re.compile(r"(\d{4})-([FM])-(\d{3})Y([01])?", re.IGNORECASE)
_SLIP = "Spondylolisthesis"
# Left, right, forward and backward.
_SLIP_CODES = frozenset({1, 2, 3, 4})
# No slip, and a transitional vertebra. Later releases have further codes, whose meaning is unpublished.
_NO_SLIP_CODES = frozenset({0, 21})


class _Endplate(NamedTuple):
    ends: tuple[Point, Point]
    code: float


def read_name(stem: str) -> Patient:
    """`0001-F-037Y1` is patient 1, a woman of 37, seen from the side."""
    match = _NAME.match(stem)
    if not match:
        return Patient()
    view = {"0": "AP", "1": "lateral"}.get(match[4])
    return Patient(f"buu_{match[1]}", parse_age(match[3]), parse_sex(match[2]), view)


def find_films(root: Path, wanted: Collection[str], problems: Problems) -> dict[str, Film]:
    """The wanted sources that lie anywhere under `root`, which may hold several releases."""
    files = list(walk(root))
    images = (file for file in files if file.suffix.lower() in (".jpg", ".jpeg", ".png"))
    # The full release comes as five archives, which can part an image from its CSV.
    tables = largest_copies((file for file in files if file.suffix.lower() == ".csv"), "buu_", wanted)
    films = {}
    for source_id, path in largest_copies(images, "buu_", wanted).items():
        table = path.with_suffix(".csv") if path.with_suffix(".csv").is_file() else tables.get(source_id)
        films[source_id] = _film(path, _read_endplates(table, problems) if table else [])
    return films


def _read_endplates(path: Path, problems: Problems) -> list[_Endplate]:
    endplates: list[_Endplate] = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        # Where a spreadsheet parts cells with semicolons or tabs, a comma is a decimal point.
        parted = line.replace(",", ".") if re.search(r"[;\t]", line) else line
        cells = [cell.strip().strip('"').strip() for cell in re.split(r"[,;\t|]", parted.rstrip(",;\t| "))]
        # Empty rows, and any heading that someone has added.
        if not any(cells) or (not endplates and sum(map(_is_number, cells)) < 2):
            continue
        if len(cells) not in (4, 5) or not all(map(_is_number, cells)):
            problems.add(f"{path}, line {number}", "not x1,y1,x2,y2,code", "Unpack the file again")
            return []
        x1, y1, x2, y2, code = (*map(float, cells), math.nan)[:5]
        endplates.append(_Endplate(((x1, y1), (x2, y2)), code))
    return endplates


def _is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False


def _film(path: Path, endplates: Sequence[_Endplate]) -> Film:
    patient = read_name(path.stem.removeprefix("buu_"))
    # Rows 2k and 2k+1 bound a vertebra. A lateral's last row is the top of the sacrum.
    bodies = [endplates[row : row + 2] for row in range(0, len(endplates), 2)]
    findings = tuple(
        _box_around(endplates[2 * level : 2 * level + 4])
        for level, body in enumerate(bodies)
        if any(endplate.code in _SLIP_CODES for endplate in body)
    )
    # A frontal film cannot show a forward or backward slip, so only a lateral can rule one out.
    ruled_out = patient.view == "lateral" and {plate.code for plate in endplates} <= _NO_SLIP_CODES
    return Film(
        path,
        patient,
        labels=(_SLIP,) if findings else (),
        assessed=(_SLIP,) if findings or (endplates and ruled_out) else (),
        findings=findings,
        outlines=tuple(_hull([*body[0].ends, *body[1].ends]) for body in bodies if len(body) == 2),
    )


def _box_around(endplates: Sequence[_Endplate]) -> Finding:
    """A slip's box holds the vertebra that slipped and the one below it."""
    xs, ys = zip(*(point for endplate in endplates for point in endplate.ends), strict=True)
    return Finding(_SLIP, ((min(xs), min(ys)), (max(xs), max(ys))))


def _hull(points: Sequence[Point]) -> tuple[Point, ...]:
    """The convex hull (Andrew's chain), since some endplates are listed or drawn the wrong way round."""

    def chain(ordered: Sequence[Point]) -> list[Point]:
        kept: list[Point] = []
        for x, y in ordered:
            while len(kept) > 1:
                (ax, ay), (bx, by) = kept[-2:]
                if (bx - ax) * (y - ay) > (by - ay) * (x - ax):
                    break
                kept.pop()
            kept.append((x, y))
        return kept[:-1]

    return (*chain(sorted(points)), *chain(sorted(points, reverse=True)))
