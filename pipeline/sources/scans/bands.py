"""Lines in the frame of the reader, so that one geometry serves columns and rows."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median

from pipeline.contracts.scans import Point, Sighting, Strip


@dataclass(frozen=True, eq=False)
class Band:
    """`start` and `end` lie along the line. `across` grows from each line to the next."""

    strip: Strip
    start: float
    end: float
    across: float
    thickness: float

    @property
    def length(self) -> float:
        return self.end - self.start

    def is_beside(self, other: "Band") -> bool:
        """Whether the two run side by side, and not one after the other."""
        overlap = min(self.end, other.end) - max(self.start, other.start)
        return self is not other and overlap > 0.5 * min(self.thickness, other.thickness)

    def touches(self, other: "Band") -> bool:
        """As the halves of a double-line note do. Full columns have a rule's width between them."""
        reach = 0.54 * (self.thickness + other.thickness)
        return self.is_beside(other) and abs(self.across - other.across) < reach


class Frame:
    """It undoes the tilt at which the page was scanned."""

    def __init__(self, sighting: Sighting) -> None:
        self._vertical, self._tilt = sighting.vertical, 0.0
        bands = sorted(map(self.band, sighting.strips), key=lambda band: -band.length)
        if longest := bands[: (len(bands) + 1) // 2]:
            self._tilt = median(self._slope(band.strip) for band in longest)

    def place(self, point: Point) -> tuple[float, float]:
        """Along and across."""
        x, y = point
        along, across = (y, -x) if self._vertical else (x, y)
        cos, sin = math.cos(self._tilt), math.sin(self._tilt)
        return along * cos + across * sin, across * cos - along * sin

    def band(self, strip: Strip) -> Band:
        alongs, acrosses = (sorted(v) for v in zip(*map(self.place, strip.corners), strict=True))
        corners = strip.corners
        thickness = math.dist(corners[0], corners[1 if self._vertical else 3])
        return Band(strip, alongs[0], alongs[-1], sum(acrosses) / 4, thickness)

    def _slope(self, strip: Strip) -> float:
        first, last = map(self.place, (strip.corners[0], strip.corners[3 if self._vertical else 1]))
        return math.atan2(last[1] - first[1], last[0] - first[0])


def stacks(bands: Iterable[Band]) -> list[list[Band]]:
    """Group the bands that lie in one column or row. Groups and their members are in order."""
    groups: list[list[Band]] = []
    for band in sorted(bands, key=lambda band: band.across):
        if groups and all(_in_line(band, other) for other in groups[-1]):
            groups[-1].append(band)
        else:
            groups.append([band])
    return [sorted(group, key=lambda band: band.start) for group in groups]


def usual_thickness(bands: Sequence[Band]) -> float:
    """That of the line in which the median character stands."""
    return median(band.thickness for band in bands for _ in band.strip.glyphs)


def _in_line(one: Band, other: Band) -> bool:
    return abs(one.across - other.across) < 0.45 * max(one.thickness, other.thickness)
