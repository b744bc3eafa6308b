"""Agent A: rapidocr finds the lines of an image, and each is read."""

import math
from functools import cache
from statistics import median

import numpy as np
import rapidocr
from numpy.typing import NDArray
from PIL import Image, ImageOps

from pipeline.contracts.scans import Corners, Sighting, Strip
from pipeline.sources.scans.images import cut
from pipeline.sources.scans.ink import blots, paper_colour
from pipeline.sources.scans.recogniser import read_line

_DETECTED_SIDE = 2000


def look(image: Image.Image) -> Sighting:
    boxes = _find_lines(image)
    sizes = [*map(_size, boxes)]
    vertical = sum(height - width for width, height in sizes) > 0
    strips = (_read(image, box, vertical) for box in boxes)
    return Sighting(
        size=image.size,
        vertical=vertical,
        strips=[strip for strip in strips if strip.glyphs],
        blots=[*blots(image, median(map(min, sizes)))] if vertical else [],
    )


@cache
def _detector() -> rapidocr.RapidOCR:
    # With its classifier of upside-down lines, whole columns vanish.
    params = {"use_cls": False, "use_rec": False, "log_level": "critical"}
    return rapidocr.RapidOCR(params={f"Global.{name}": value for name, value in params.items()})


def _find_lines(image: Image.Image) -> list[Corners]:
    """The detector wants a page with margins, so the image of a line is laid on one."""
    width, height = image.size
    scale = min(1, _DETECTED_SIDE / max(image.size))
    small = image.resize((max(1, round(width * scale)), max(1, round(height * scale))))
    left, top = (max(0, max(*small.size, 960) // 2 - side) // 2 for side in small.size)
    sheet = ImageOps.expand(small, (left, top), fill=paper_colour(small))
    found = getattr(_detector()(sheet), "boxes", None)
    boxes = [
        _corners(((box - (left, top)) / scale).clip(0, image.size))
        for box in ([] if found is None else found)
    ]
    is_one_line = max(image.size) > 2 * min(image.size) and all(
        2 * min(_size(box)) > min(image.size) for box in boxes
    )
    whole = ((0, 0), (width, 0), (width, height), (0, height))
    return [whole] if is_one_line and len(boxes) != 1 else boxes


def _corners(box: NDArray[np.float64]) -> Corners:
    a, b, c, d = ((round(x), round(y)) for x, y in box.tolist())
    return a, b, c, d


def _size(box: Corners) -> tuple[float, float]:
    return math.dist(box[0], box[1]), math.dist(box[0], box[3])


def _read(image: Image.Image, box: Corners, vertical: bool) -> Strip:
    crop = cut(image, box)
    glyphs, shape = read_line(crop, is_column=crop.height > crop.width * (1.2 if vertical else 2))
    return Strip(corners=box, glyphs=glyphs, logits_shape=shape)
