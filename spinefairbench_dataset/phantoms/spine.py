"""Draws the spine and its findings. Nothing here depends on age or sex."""

from itertools import pairwise

import numpy as np

from .anatomy import COLLAPSE, IMPLANT, NARROWING, OSTEOPHYTES, S1, SLIP, Anatomy, Finding, Vertebra
from .canvas import Canvas, Point

_LOWER_SACRUM = (
    Vertebra(0.632, 0.905, 0.74, 0.064, 0.042),
    Vertebra(0.690, 0.975, 0.66, 0.050, 0.040),
    Vertebra(0.732, 1.050, 0.45, 0.040, 0.038),
)
_SPUR = 0.040
_ROD = 0.075


def draw_spine(canvas: Canvas, anatomy: Anatomy) -> None:
    spine = anatomy.deformed_spine()
    collapsed = {level for label, level in anatomy.findings if label == COLLAPSE}
    for level, body in enumerate(spine):
        _draw_body(canvas, body, marrow=0.23 if level in collapsed else 0.15)
    for body in _LOWER_SACRUM:
        _draw_body(canvas, body, marrow=0.11)
    # The arches stay behind when a body slips or sinks, as they do in a pars defect.
    for body in anatomy.vertebrae[:S1]:
        _draw_arch(canvas, body)
    canvas.ellipse((0.735, 0.85), (0.022, 0.13), 0.06, tilt=0.55, rim=0.04)
    for label, level in anatomy.findings:
        if label in _AROUND_A_DISC:
            _AROUND_A_DISC[label](canvas, spine[level], spine[level + 1])


def column_outline(anatomy: Anatomy) -> list[list[Point]]:
    """Polygons that together cover the vertebral bodies, their spurs and the discs."""
    spine = anatomy.deformed_spine()
    bodies = [body.corners() for body in spine]
    discs = [[upper[3], upper[2], lower[1], lower[0]] for upper, lower in pairwise(bodies)]
    spurs = [
        _spur_outline(spine[level], spine[level + 1])
        for label, level in anatomy.findings
        if label == OSTEOPHYTES
    ]
    return bodies + discs + spurs


def extent(anatomy: Anatomy, finding: Finding) -> list[Point]:
    """Points whose bounding box holds a finding."""
    spine = anatomy.deformed_spine()
    upper, lower = spine[finding.level], spine[finding.level + 1]
    if finding.label in (SLIP, COLLAPSE):
        return upper.corners() + anatomy.vertebrae[finding.level].corners()
    if finding.label == OSTEOPHYTES:
        return _spur_outline(upper, lower)
    if finding.label == NARROWING:
        return [
            body.point(side * body.half_width, towards * 0.025)
            for body, towards in ((upper, 1), (lower, -1))
            for side in (-1, 1)
        ]
    return [
        body.point(back, down)
        for body in (upper, lower)
        for back in (-0.07, body.half_width + _ROD + 0.015)
        for down in (-0.035, 0.02)
    ]


def _draw_body(canvas: Canvas, body: Vertebra, marrow: float) -> None:
    window, back, down = canvas.near((body.u, body.v), body.tilt, 1.2 * body.half_width)
    across, along = back / body.half_width, down / body.half_height
    # Walls and endplates are a little concave.
    wall = np.abs(back) - body.half_width + 0.009 * np.clip(1 - along**2, 0, 1)
    cup = 0.004 * np.clip(1 - across**2, 0, 1)
    top = body.wedge * (1 - across) / 2 - body.half_height - down
    endplate = np.maximum(top, down - body.half_height) + cup
    distance = np.maximum(wall, endplate)
    plates = canvas.inside(distance) * (1 - canvas.inside(endplate + 0.008, 0.014))
    canvas.density[window] += canvas.shell(distance, marrow, 0.06) + 0.08 * plates


def _draw_arch(canvas: Canvas, body: Vertebra) -> None:
    """Pedicle, articular processes and spinous process."""
    wall = body.half_width
    canvas.rod(body.point(wall + 0.012, -0.018), body.point(wall + 0.05, -0.014), (0.019, 0.017), 0.11)
    canvas.ellipse(body.point(wall + 0.062, -0.04), (0.019, 0.036), 0.07, tilt=body.tilt - 0.2, rim=0.04)
    canvas.ellipse(body.point(wall + 0.078, 0.036), (0.021, 0.056), 0.09, tilt=body.tilt + 0.2, rim=0.04)
    length = 0.062 - 0.07 * max(body.tilt, 0)
    canvas.ellipse(
        body.point(wall + 0.09 + length, 0.034), (length, 0.03), 0.06, tilt=body.tilt - 0.3, rim=0.03
    )


def _draw_spurs(canvas: Canvas, upper: Vertebra, lower: Vertebra) -> None:
    for body, towards in ((upper, 1), (lower, -1)):
        root = body.point(-body.half_width + 0.002, towards * (body.half_height - 0.014))
        tip = body.point(-body.half_width - _SPUR + 0.004, towards * (body.half_height + 0.008))
        canvas.rod(root, tip, (0.016, 0.006), 0.27)


def _spur_outline(upper: Vertebra, lower: Vertebra) -> list[Point]:
    return [
        upper.point(-upper.half_width - _SPUR, upper.half_height - 0.012),
        upper.point(-upper.half_width + 0.015, upper.half_height - 0.034),
        lower.point(-lower.half_width + 0.015, 0.034 - lower.half_height),
        lower.point(-lower.half_width - _SPUR, 0.012 - lower.half_height),
    ]


def _draw_sclerosis(canvas: Canvas, upper: Vertebra, lower: Vertebra) -> None:
    for body, towards in ((upper, 1), (lower, -1)):
        centre = body.point(0, towards * (body.half_height - 0.012))
        canvas.ellipse(centre, (body.half_width, 0.012), 0.07, tilt=body.tilt, softness=0.014)


def _draw_implant(canvas: Canvas, upper: Vertebra, lower: Vertebra) -> None:
    """Two pedicle screws and their rod."""
    heads = [body.point(body.half_width + _ROD, -0.016) for body in (upper, lower)]
    for body, head in zip((upper, lower), heads, strict=True):
        canvas.rod(body.point(-0.06, -0.004), head, (0.007, 0.012), 0.42)
    canvas.rod(heads[0], heads[1], (0.009, 0.009), 0.36)


_AROUND_A_DISC = {OSTEOPHYTES: _draw_spurs, NARROWING: _draw_sclerosis, IMPLANT: _draw_implant}
