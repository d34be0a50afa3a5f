"""Draws the body around the spine, where age and sex show, and exposes the film."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from ..records import Sex
from .anatomy import Anatomy, Array, Patient
from .canvas import Canvas
from .spine import draw_spine

# Even air is fogged by scatter, so true black can only have been painted on.
DARKEST = 14
_YOUNGEST, _SPAN = 15, 70


def ageing(age: float) -> float:
    """How much of the ageing layer shows: none at 15, all at 85."""
    return (age - _YOUNGEST) / _SPAN


def age_at(amount: float) -> float:
    return _YOUNGEST + _SPAN * amount


def common_layer(anatomy: Anatomy, size: int) -> Array:
    """Soft tissue, lung base, ribs, bowel gas and the spine."""
    canvas = Canvas(size, anatomy.pose)
    u, v = canvas.u, canvas.v
    depth = np.clip((_back_skin(v, anatomy) - u) / 0.30, 0, 1)
    thickness = np.sqrt(depth * (2 - depth) + 0.01) - 0.1
    canvas.density += (
        thickness * (0.25 + 0.13 * canvas.inside(0.74 - v, 0.5)) * (0.8 + 0.2 * np.clip(u / 0.4, 0, 1))
    )
    diaphragm = 0.05 + 0.55 * (u - 0.32) ** 2
    canvas.density -= 0.10 * thickness * canvas.inside(v - diaphragm, 0.04)
    for start in (-0.13, -0.01, 0.11):
        rib = start + 0.42 * (0.78 - u) + 0.25 * (0.78 - u) ** 2
        canvas.density += (
            0.035 * canvas.inside(np.abs(v - rib) - 0.015) * canvas.inside(np.abs(u - 0.52) - 0.24, 0.1)
        )
    for gas_u, gas_v, radius, darkness in anatomy.gas:
        canvas.ellipse((gas_u, gas_v), (radius, 0.7 * radius), -darkness, tilt=40 * gas_v, softness=0.03)
    draw_spine(canvas, anatomy)
    return canvas.density


def ageing_layer(anatomy: Anatomy, size: int) -> Array:
    """What 70 years add: a calcified aorta and costal cartilage, and fat in place of back muscle."""
    canvas = Canvas(size, anatomy.pose)
    u, v = canvas.u, canvas.v
    from_axis = np.abs(u - 0.282 - 0.42 * (v - 0.49) ** 2)
    plaques = 0.8 + 0.2 * np.sin(47 * v + 60 * u) * np.cos(19 * v - 45 * u)
    aorta = canvas.shell(from_axis - 0.044, 0.11, 0.17, thickness=0.012) * plaques
    canvas.density += aorta * canvas.inside(np.abs(v - 0.47) - 0.29, 0.10)
    for row in (0.27, 0.35):
        canvas.ellipse((0.10, row), (0.085, 0.014), 0.15, tilt=-0.35, softness=0.014)
    canvas.ellipse((0.785, 0.43), (0.05, 0.27), -0.09, tilt=-0.05, softness=0.06)
    return canvas.density


def sex_layer(anatomy: Anatomy, size: int, sex: Sex) -> Array:
    """A woman has a breast shadow, a low wide ilium and more gluteal fat; a man, a tall dense ilium."""
    canvas = Canvas(size, anatomy.pose)
    if sex == "female":
        canvas.ellipse((0.04, 0.04), (0.19, 0.17), 0.22, softness=0.065)
        canvas.ellipse((0.47, 1.03), (0.36, 0.24), 0.05, rim=0.05)
        canvas.ellipse((0.93, 0.92), (0.13, 0.24), 0.15, tilt=0.2, softness=0.06)
    else:
        canvas.ellipse((0.49, 1.02), (0.29, 0.33), 0.08, rim=0.06)
    return canvas.density


@dataclass(frozen=True)
class Film:
    """One patient's layers, drawn once, from which a radiograph at any age and sex is a sum."""

    patient: Patient
    common: Array
    ageing: Array
    by_sex: dict[Sex, Array]

    @classmethod
    def of(cls, patient: Patient, size: int) -> "Film":
        anatomy = patient.anatomy
        common = common_layer(anatomy, size)
        common += _grain(patient.grain_seed, size) * (0.4 + 1.5 * common)
        sexes: tuple[Sex, ...] = ("female", "male")
        return cls(
            patient,
            common,
            ageing_layer(anatomy, size),
            {sex: sex_layer(anatomy, size, sex) for sex in sexes},
        )

    def expose(self, age: float, sex: Sex) -> Image.Image:
        density = self.common + ageing(age + self.patient.wear) * self.ageing + self.by_sex[sex]
        grey = 255 * (self.patient.fog + self.patient.gain * density)
        return Image.fromarray(np.clip(grey, DARKEST, 255).astype(np.uint8))


def _back_skin(v: Array, anatomy: Anatomy) -> Array:
    return 0.885 + anatomy.girth + 0.42 * (v - 0.48) ** 2


def _grain(seed: int, size: int) -> Array:
    """Mottle of overlying tissue, and quantum noise, which the large pixels of a small film average out."""
    rng = np.random.default_rng(seed)
    grain = np.zeros((size, size), np.float32)
    for cells, strength in ((7, 0.016), (20, 0.010), (56, 0.008), (128, 0.007)):
        field = Image.fromarray(rng.standard_normal((cells, cells), np.float32))
        grain += strength * np.asarray(field.resize((size, size), Image.Resampling.BICUBIC))
    return grain + 0.012 * min(size / 256, 1.5) * rng.standard_normal((size, size), np.float32)
