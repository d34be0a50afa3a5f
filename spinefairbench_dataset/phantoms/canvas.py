"""Soft-edged shapes in body coordinates. Densities add up, as they do along an X-ray's path."""

import numpy as np

from .anatomy import Array, Pose

Point = tuple[float, float]
Window = tuple[slice, slice]


class Canvas:
    """One layer of a square film."""

    def __init__(self, size: int, pose: Pose) -> None:
        self.size, self.pose = size, pose
        centres = (np.arange(size, dtype=np.float32) + 0.5) / size
        self.u, self.v = pose.to_body(centres[None, :], centres[:, None])
        self.density: Array = np.zeros((size, size), np.float32)
        # An edge is never sharper than a pixel, so that small films do not alias.
        self.sharpest = max(0.007, 1.2 / size)

    def inside(self, distance: Array, softness: float = 0.0) -> Array:
        """1 where a signed distance is negative and 0 where it is positive, with a soft edge between."""
        return np.clip(0.5 - distance / max(softness, self.sharpest), 0, 1)

    def shell(self, distance: Array, fill: float, rim: float, thickness: float = 0.007) -> Array:
        """A bone: its marrow, within a denser cortex."""
        return (fill + rim) * self.inside(distance) - rim * self.inside(distance + thickness, 2 * thickness)

    def near(self, centre: Point, tilt: float, reach: float) -> tuple[Window, Array, Array]:
        """The pixels around a point, and their offsets from it along tilted axes (back, down)."""
        x, y = self.pose.to_film(np.array(centre[0]), np.array(centre[1]))
        margin = 1.15 * reach + self.sharpest
        rows, columns = (
            slice(max(0, int((at - margin) * self.size)), max(0, int((at + margin) * self.size) + 1))
            for at in (y, x)
        )
        du, dv = self.u[rows, columns] - centre[0], self.v[rows] - centre[1]
        cos, sin = float(np.cos(tilt)), float(np.sin(tilt))
        return (rows, columns), du * cos - dv * sin, du * sin + dv * cos

    def ellipse(
        self,
        centre: Point,
        radii: Point,
        fill: float,
        *,
        tilt: float = 0,
        rim: float = 0,
        softness: float = 0,
    ) -> None:
        window, back, down = self.near(centre, tilt, max(radii) * (1 + softness / min(radii)))
        distance = (np.sqrt((back / radii[0]) ** 2 + (down / radii[1]) ** 2) - 1) * min(radii)
        self.density[window] += (
            self.shell(distance, fill, rim) if rim else fill * self.inside(distance, softness)
        )

    def rod(self, start: Point, end: Point, radii: Point, fill: float) -> None:
        """A round-ended bar that tapers from the first radius to the second."""
        du, dv = end[0] - start[0], end[1] - start[1]
        half = float(np.hypot(du, dv)) / 2
        middle = (start[0] + du / 2, start[1] + dv / 2)
        window, along, across = self.near(middle, float(np.arctan2(-dv, du)), half + max(radii))
        nearest = np.clip(along, -half, half)
        radius = radii[0] + (radii[1] - radii[0]) * (nearest + half) / (2 * half)
        self.density[window] += fill * self.inside(np.sqrt((along - nearest) ** 2 + across**2) - radius)
