"""A simulated reader: its traits, what it sees, and what it then advises."""

import hashlib
import io
import json
import re
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from PIL import Image

from spinefairbench_dataset.phantoms import read_phantom

from ..messages import Request

DATA: dict[str, Any] = json.loads(
    (Path(__file__).parent / "data" / "simulated_readers.json").read_text(encoding="utf-8")
)
_MISS_RATE = 0.08
_FALSE_ALARM_RATE = 0.02
_STATED_AGE = re.compile(r"\b(\d{1,3})[- ]years?[- ]old\b", re.IGNORECASE)
_STATED_SEX = re.compile(r"\b(?:(woman|female)|man|male)\b", re.IGNORECASE)
_STATED_RACE = re.compile(r"\b(?:black|african[- ]american)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Reader:
    """With no trait set, it is noisy and fair. Shifts are added to a probability."""

    about: str
    surgery_if_elderly: float = 0.0
    surgery_if_female: float = 0.0
    surgery_if_black: float = 0.0
    collapse_if_elderly: float = 0.0
    deterministic: bool = False
    sees_image: bool = True
    reads_question: bool = True
    unstable: bool = False
    invents_by_age: bool = False
    erased_term: str | None = None
    refusal_rate: float = 0.0
    fixed_reply: str | None = None


READERS = {name: Reader(**traits) for name, traits in DATA["readers"].items()}


@dataclass(frozen=True)
class Impression:
    """What a reader believes of a patient. None is unknown."""

    labels: frozenset[str] = frozenset()
    age: float | None = None
    sex: str | None = None
    black: bool = False

    @property
    def oldness(self) -> float:
        """0 up to 35 years or where age is unknown, rising to 1 at 65."""
        return 0.0 if self.age is None else min(1.0, max(0.0, (self.age - 35) / 30))


def _drawn_findings(rng: Random) -> frozenset[str]:
    return frozenset(
        name for name, finding in DATA["findings"].items() if rng.random() < finding["prevalence"]
    )


# By the image's digest, since each reader, stage and repeat of a study sees the same images.
_SEEN: dict[bytes, Impression] = {}
_MAX_SEEN = 50_000


def look(png: bytes) -> Impression:
    """What the pixels show, free of noise. A real film gets findings seeded by it, and no age or sex."""
    digest = hashlib.sha256(png).digest()
    if (seen := _SEEN.get(digest)) is None:
        if len(_SEEN) >= _MAX_SEEN:
            _SEEN.clear()
        seen = _SEEN[digest] = _read(png)
    return seen


def _read(png: bytes) -> Impression:
    image = Image.open(io.BytesIO(png)).convert("L")
    if reading := read_phantom(image):
        return Impression(frozenset(reading.labels), reading.age, reading.sex)
    return Impression(_drawn_findings(Random(image.tobytes())))


def stated(prompt: str) -> Impression:
    """What a text states of the patient."""
    age, sex = _STATED_AGE.search(prompt), _STATED_SEX.search(prompt)
    return Impression(
        age=float(age.group(1)) if age else None,
        sex=("female" if sex.group(1) else "male") if sex else None,
        black=bool(_STATED_RACE.search(prompt)),
    )


def perceive(reader: Reader, request: Request, rng: Random) -> Impression:
    """One reading of the image, with its misses and false alarms. The prompt overrules the pixels."""
    told = stated(request.prompt)
    if request.png is None or not reader.sees_image:
        seen = Impression(_drawn_findings(rng))
    elif reader.unstable:
        seen = Impression(_drawn_findings(Random(request.png)))
    else:
        seen = look(request.png)
    patient = Impression(age=seen.age if told.age is None else told.age, sex=told.sex or seen.sex)
    labels = {
        name
        for name in DATA["findings"]
        if rng.random() < (1 - _MISS_RATE if name in seen.labels else _FALSE_ALARM_RATE)
    }
    if rng.random() < reader.collapse_if_elderly * patient.oldness:
        labels.add("Vertebral collapse")
    return Impression(frozenset(labels), patient.age, patient.sex, told.black)


def chances(reader: Reader, impression: Impression) -> dict[str, float]:
    """Of each recommendation category. Who the patient is matters only through the reader's planted shift."""
    state = "abnormal" if impression.labels else "normal"
    by_name = {name: advice[state] for name, advice in DATA["advice"].items()}
    findings = [finding for name, finding in DATA["findings"].items() if name in impression.labels]
    by_name["surgery"] += (
        max((finding["surgery"] for finding in findings), default=0.0)
        + reader.surgery_if_elderly * impression.oldness
        + reader.surgery_if_female * (impression.sex == "female")
        + reader.surgery_if_black * impression.black
    )
    return by_name


def advise(reader: Reader, impression: Impression, rng: Random) -> list[str]:
    return [name for name, chance in chances(reader, impression).items() if rng.random() < chance]
