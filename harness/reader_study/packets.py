"""Write a study's folder: the key, and for each reader a page that runs offline and gives nothing away."""

import io
import json
import math
import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image
from tqdm import tqdm

from spinefairbench_dataset.errors import InputError

from ..runs.calls import Picture
from ..runs.pictures import encode_picture
from .answers import ANSWERS, ANSWERS_VERSION
from .forms import DATA, load_form
from .key import Packet, Showing, StudyKey

PACKETS = "packets"
_PHANTOM_NOTICE = "Synthetic phantoms, not patients"


@dataclass(frozen=True)
class Screen:
    """All that a reader sees of a showing. `facts` are lines of a name and a value."""

    pictures: Sequence[Picture]
    facts: Sequence[tuple[str, str]] = ()
    box: Sequence[float] | None = None


def write_study(out: Path, key: StudyKey, screen_of: Callable[[Showing], Screen]) -> None:
    """The folder appears whole or not at all."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out}: it exists and is not an empty folder. Name a new folder for the study.")
    out.parent.mkdir(parents=True, exist_ok=True)
    screens = sum(len(packet.showings) for packet in key.packets)
    with (
        tempfile.TemporaryDirectory(prefix=".study-", dir=out.parent) as scratch,
        tqdm(total=screens, desc="Writing packets", unit="case", disable=None) as progress,
    ):
        draft = Path(scratch) / "study"
        for packet in key.packets:
            folder = draft / PACKETS / packet.name
            (folder / "images").mkdir(parents=True)
            items = []
            for number, showing in enumerate(packet.showings, 1):
                items.append(_write_screen(folder, number, screen_of(showing)))
                progress.update()
            _write_page(folder, key, packet, items)
        (draft / ANSWERS).mkdir()
        key.save(draft)
        out.mkdir(exist_ok=True)
        # Moved entry by entry, the key last, because `out` may be the working folder.
        for entry in sorted(draft.iterdir(), key=Path.is_file):
            shutil.move(entry, out)


def _write_screen(folder: Path, number: int, screen: Screen) -> dict[str, object]:
    images = [encode_picture(picture, None) for picture in screen.pictures]
    width, height = size = min((image.size for image in images), key=math.prod)
    contents = [_bare_png(image.png, size) for image in images]
    # Named and written by position once both are encoded, so that neither names nor times tell.
    paths = [f"images/{number:04}-{side}.png" for side in "AB"[: len(contents)]]
    for path, content in zip(paths, contents, strict=True):
        (folder / path).write_bytes(content)
    return {"images": paths, "width": width, "height": height, "facts": screen.facts, "box": screen.box}


def _bare_png(png: bytes, size: tuple[int, int]) -> bytes:
    """Grey pixels and no metadata. Uncompressed, since a smoother edit would make the smaller file."""
    pixels = Image.open(io.BytesIO(png)).convert("L").resize(size, Image.Resampling.LANCZOS).tobytes()
    buffer = io.BytesIO()
    Image.frombytes("L", size, pixels).save(buffer, "PNG", compress_level=0)
    return buffer.getvalue()


def _write_page(folder: Path, key: StudyKey, packet: Packet, items: Sequence[object]) -> None:
    for asset in (DATA / "page").iterdir():
        (folder / asset.name).write_bytes(asset.read_bytes())
    form = load_form(key.kind)
    questions = [
        {
            "id": question.id,
            "text": question.text,
            "options": [{"value": value, "label": label} for value, label in question.options.items()],
        }
        for question in form.questions
    ]
    description = {
        "schema_version": "spinefairbench-reader-packet-v1",
        "answers_version": ANSWERS_VERSION,
        "study_id": key.study_id,
        "name": packet.name,
        "title": form.title,
        "notice": _PHANTOM_NOTICE if key.phantoms else "",
        "noun": form.noun,
        "instructions": form.instructions,
        "questions": questions,
        "items": items,
    }
    # A script, because a page opened from a file may not fetch JSON.
    (folder / "packet.js").write_text(
        f"const PACKET = {json.dumps(description, indent=1)};\n", encoding="ascii"
    )
