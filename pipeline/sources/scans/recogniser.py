"""Read one line with rapidocr's recogniser, and weigh each character by its CTC output."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise
from pathlib import Path
from statistics import median

import numpy as np
import onnxruntime
import rapidocr
from numpy.typing import NDArray
from PIL import Image

from pipeline.contracts.scans import MISSING, Glyph
from pipeline.sources.scans.ink import ink_of, paper_colour
from pipeline.text.han import count_han

Chances = NDArray[np.float32]

_MODEL = Path(rapidocr.__file__).parent / "models" / "PP-OCRv6_rec_small.onnx"
_HEIGHT, _FRAME, _LONGEST = 48, 8, 8000
"""In pixels of the input: its height, the width that one frame of output covers, and its limit."""
_GAP = 1.7
"""Characters that lie this many steps apart have room for another between them."""
_INKED = 0.5
"""A gap with this share of a usual character's ink holds one."""
_DROPPED = Glyph(character=MISSING, confidence=0, entropy=0)


def read_line(crop: Image.Image, is_column: bool) -> tuple[list[Glyph], tuple[int, int]]:
    """Return its characters, and the shape of the output."""
    line = crop.transpose(Image.Transpose.ROTATE_90) if is_column else crop
    chances = _run(line)
    frames = [*_clearest_frames(chances)]
    places = [(frame + 0.5) * line.width / len(chances) for frame in frames]
    classes = [int(chances[frame].argmax()) for frame in frames]
    beliefs = [_among_characters(chances[frame]) for frame in frames]
    characters = [_model()[1][chosen] for chosen in classes]
    if count_han("".join(characters)) < max(3, len(characters) / 2):
        return [*map(_glyph, classes, beliefs)], chances.shape

    step = median(after - before for before, after in pairwise(places))
    ink = ink_of(line)[line.height // 5 : -line.height // 5].mean(axis=0)
    if is_column:  # the model knows a character better upright, so a second look tests the first
        second = _upright(crop, places, step, ink)
        beliefs = [np.sqrt(one * other) for one, other in zip(beliefs, second, strict=True)]
    glyphs = dict(zip(places, map(_glyph, classes, beliefs), strict=True))
    return [*_with_dropped(glyphs, step, ink)], chances.shape


@cache
def _model() -> tuple[onnxruntime.InferenceSession, list[str]]:
    """With the character of each class. The first is CTC's blank."""
    session = onnxruntime.InferenceSession(_MODEL.read_bytes(), providers=["CPUExecutionProvider"])
    characters = session.get_modelmeta().custom_metadata_map["character"].splitlines()
    return session, ["", *characters, " "]


def _run(line: Image.Image) -> Chances:
    """The chance of each class in each frame."""
    width = round(_HEIGHT * line.width / line.height / _FRAME) * _FRAME
    size = (min(max(width, 2 * _FRAME), _LONGEST), _HEIGHT)
    pixels = np.asarray(line.resize(size, Image.Resampling.BILINEAR), np.float32)
    session, _ = _model()
    tensor = pixels[..., ::-1].transpose(2, 0, 1)[None] / 127.5 - 1
    return np.asarray(session.run(None, {session.get_inputs()[0].name: tensor})[0][0])


def _clearest_frames(chances: Chances) -> Iterator[int]:
    """One for each character."""
    best, confidence = chances.argmax(axis=1).tolist(), chances.max(axis=1).tolist()
    for chosen, frames in groupby(range(len(best)), key=best.__getitem__):
        if chosen:
            yield max(frames, key=confidence.__getitem__)


def _among_characters(frame: Chances) -> Chances:
    """Without the blank, which only tells where a character lies between two frames."""
    among = frame + 1e-12
    among[0] = 0
    return np.asarray(among / among.sum())


def _glyph(chosen: int, belief: Chances) -> Glyph:
    belief = belief / belief.sum()
    return Glyph(
        character=_model()[1][chosen],
        confidence=round(float(belief[chosen]), 4),
        entropy=round(abs(float((belief * np.log(belief + 1e-12)).sum())), 4),
    )


def _upright(
    column: Image.Image, places: Sequence[float], step: float, ink: NDArray[np.float64]
) -> Iterator[Chances]:
    """Cut the column between its characters, and read them set side by side."""
    smooth = np.convolve(ink, np.ones(3), "same")

    def whitest_near(place: float) -> int:
        rows = np.arange(round(place - step / 5), round(place + step / 5) + 1).clip(0, len(ink) - 1)
        return int(rows[np.argmin(smooth[rows] + 0.002 * abs(rows - place))])

    width = max(1, round(0.85 * column.width))
    left, height = (column.width - width) // 2, max(width, round(1.15 * step))
    row = Image.new("RGB", (width * len(places), height), paper_colour(column))
    for number, place in enumerate(places):
        top, bottom = whitest_near(place - step / 2), whitest_near(place + step / 2)
        cell = column.crop((left, top, left + width, max(top, bottom)))
        row.paste(cell, (number * width, (height - cell.height) // 2))
    chances = _run(row)
    share = len(chances) / len(places)
    for number in range(len(places)):
        frames = chances[
            int(number * share) : max(round((number + 1) * share), int(number * share) + 1)
        ]
        yield _among_characters(frames[frames[:, 0].argmin()])


def _with_dropped(
    glyphs: dict[float, Glyph], step: float, ink: NDArray[np.float64]
) -> Iterator[Glyph]:
    """A character that the model does not know leaves no doubt, only ink that nothing explains."""

    def ink_at(place: float) -> float:
        return float(ink[max(0, round(place - 0.4 * step)) : round(place + 0.4 * step)].sum())

    least = _INKED * median(map(ink_at, glyphs))
    # Each end of the line stands in for a character just beyond it.
    for before, after in pairwise([-step / 2, *glyphs, len(ink) + step / 2]):
        room = round((after - before) / step) if after - before >= _GAP * step else 1
        gaps = (before + (after - before) * n / room for n in range(1, room))
        yield from (_DROPPED for place in gaps if ink_at(place) > least)
        if after in glyphs:
            yield glyphs[after]
