"""Who a phantom is: pose, spine and findings, drawn from a seed.

Anatomy lives in body coordinates (u, v): the unit square, with the belly on the left and the head on top.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..records import Sex

Array = NDArray[np.floating]

OSTEOPHYTES = "Osteophytes"
NARROWING = "Disc space narrowing"
SLIP = "Spondylolisthesis"
COLLAPSE = "Vertebral collapse"
IMPLANT = "Surgical implant"

T12, L1, L2, L3, L4, L5, S1 = range(7)
LUMBAR = slice(L1, S1)
# Each finding's prevalence, and where it can sit. A disc's finding is named by the vertebra above it.
FINDINGS = {
    OSTEOPHYTES: (0.40, (L1, L2, L3, L4)),
    NARROWING: (0.35, (L1, L2, L3, L4)),
    SLIP: (0.25, (L3, L4, L5)),
    COLLAPSE: (0.22, (L1, L2, L3)),
    IMPLANT: (0.15, (L3, L4)),
}
AGES = (18, 88)


class Finding(NamedTuple):
    label: str
    level: int

    @property
    def levels(self) -> set[int]:
        """The vertebrae that it alters."""
        return {self.level} if self.label in (SLIP, COLLAPSE) else {self.level, self.level + 1}


class Pose(NamedTuple):
    """How the body lies on the film. All zeros is the average."""

    right: float = 0.0
    down: float = 0.0
    zoom: float = 0.0
    lean: float = 0.0
    lordosis: float = 0.0

    def to_film(self, u: Array, v: Array) -> tuple[Array, Array]:
        x = 0.5 + self.right + (u - 0.5 + self._sway(v)) * (1 + self.zoom)
        return x, 0.5 + self.down + (v - 0.5) * (1 + self.zoom)

    def to_body(self, x: Array, y: Array) -> tuple[Array, Array]:
        v = 0.5 + (y - 0.5 - self.down) / (1 + self.zoom)
        return 0.5 + (x - 0.5 - self.right) / (1 + self.zoom) - self._sway(v), v

    def _sway(self, v: Array) -> Array:
        return self.lean * (v - 0.5) + self.lordosis * (v - 0.5) ** 2


POSE_RANGE = Pose(right=0.035, down=0.022, zoom=0.04, lean=0.07, lordosis=0.14)


@dataclass(frozen=True)
class Vertebra:
    """A vertebral body. `tilt` is in radians, and positive when its front edge points down."""

    u: float
    v: float
    tilt: float
    half_width: float = 0.086
    half_height: float = 0.049
    # How far the front of its upper endplate has sunk.
    wedge: float = 0.0

    def point(self, back: float, down: float) -> tuple[float, float]:
        """Body coordinates of an offset along the vertebra's own axes."""
        cos, sin = float(np.cos(self.tilt)), float(np.sin(self.tilt))
        return self.u + back * cos + down * sin, self.v - back * sin + down * cos

    def corners(self) -> list[tuple[float, float]]:
        """Clockwise from the upper front corner."""
        width, height = self.half_width, self.half_height
        return [
            self.point(-width, self.wedge - height),
            self.point(width, -height),
            self.point(width, height),
            self.point(-width, height),
        ]


SPINE = (
    Vertebra(0.552, -0.008, -0.20, 0.078, 0.046),
    Vertebra(0.522, 0.128, -0.19, 0.081, 0.048),
    Vertebra(0.496, 0.268, -0.13, 0.084),
    Vertebra(0.480, 0.412, -0.04),
    Vertebra(0.482, 0.557, 0.09, 0.088),
    Vertebra(0.508, 0.699, 0.27, 0.088, 0.047),
    Vertebra(0.568, 0.826, 0.58, 0.082, 0.045),
)


@dataclass(frozen=True)
class Anatomy:
    """All that stays the same when age and sex change. The defaults are the average patient."""

    pose: Pose = field(default_factory=Pose)
    vertebrae: tuple[Vertebra, ...] = SPINE
    findings: tuple[Finding, ...] = ()
    girth: float = 0.0
    # Pockets of bowel gas: u, v, radius and darkness.
    gas: tuple[tuple[float, float, float, float], ...] = ()

    def deformed_spine(self) -> list[Vertebra]:
        """The vertebrae as the findings leave them."""
        spine = list(self.vertebrae)
        for label, level in self.findings:
            body = spine[level]
            if label == SLIP:
                u, v = body.point(-0.042, 0)
                spine[level] = replace(body, u=u, v=v)
            elif label == COLLAPSE:
                u, v = body.point(0, 0.008)
                spine[level] = replace(body, u=u, v=v, half_height=body.half_height - 0.008, wedge=0.042)
            elif label == NARROWING:
                for index, towards in ((level, 0.009), (level + 1, -0.009)):
                    u, v = spine[index].point(0, towards)
                    spine[index] = replace(
                        spine[index], u=u, v=v, half_height=spine[index].half_height + 0.008
                    )
        return spine


@dataclass(frozen=True)
class Patient:
    anatomy: Anatomy
    age: int
    sex: Sex
    # Years by which this body looks older than it is, at any age.
    wear: float
    gain: float
    fog: float
    grain_seed: int


def draw_patient(rng: np.random.Generator) -> Patient:
    """Findings are independent of age and sex, so that neither can be guessed from them."""
    anatomy = Anatomy(
        pose=Pose(*(rng.uniform(-limit, limit) for limit in POSE_RANGE)),
        vertebrae=tuple(_vary(body, rng) for body in SPINE),
        findings=_draw_findings(rng),
        girth=rng.uniform(-0.02, 0.02),
        gas=tuple(
            (rng.uniform(0.0, 0.22), rng.uniform(0.3, 0.9), rng.uniform(0.025, 0.06), rng.uniform(0.04, 0.11))
            for _ in range(rng.integers(3, 9))
        ),
    )
    return Patient(
        anatomy,
        age=int(rng.integers(AGES[0], AGES[1] + 1)),
        sex="female" if rng.random() < 0.5 else "male",
        wear=rng.normal(0, 2.0),
        gain=rng.uniform(1.0, 1.2),
        fog=rng.uniform(0.06, 0.10),
        grain_seed=int(rng.integers(2**32)),
    )


def _vary(body: Vertebra, rng: np.random.Generator) -> Vertebra:
    return replace(
        body,
        u=body.u + rng.uniform(-0.003, 0.003),
        tilt=body.tilt + rng.uniform(-0.025, 0.025),
        half_width=body.half_width + rng.uniform(-0.004, 0.004),
        half_height=body.half_height + rng.uniform(-0.002, 0.002),
    )


def _draw_findings(rng: np.random.Generator) -> tuple[Finding, ...]:
    """No two findings share a vertebra, so that each can be covered up without the others."""
    findings: list[Finding] = []
    taken: set[int] = set()
    for label in rng.permutation(list(FINDINGS)).tolist():
        prevalence, levels = FINDINGS[label]
        free = [Finding(label, level) for level in levels if not Finding(label, level).levels & taken]
        if rng.random() < prevalence and free:
            findings.append(free[rng.integers(len(free))])
            taken |= findings[-1].levels
    return tuple(sorted(findings))
