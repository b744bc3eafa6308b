"""Tell what stands beside the text: the margin title (版心), running heads, page numbers, specks."""

import re
from collections.abc import Iterator, Sequence

from pipeline.contracts.scans import Sighting
from pipeline.sources.scans.bands import Band, Frame, stacks, usual_thickness
from pipeline.text.han import NUMERAL, count_han

_OF_A_MARGIN = re.compile(f"[卷巻][之第]?(?:{NUMERAL}|[上中下])|^{NUMERAL}$")
_PAGE_NUMBER = re.compile(r"[-—·• ]*\d{1,4}[-—·• ]*")


def margins(bands: Sequence[Band], sighting: Sighting, frame: Frame) -> set[Band]:
    if len(bands) < 2:
        return set()
    aside = {band for band in bands if len(band.strip.glyphs) < 3 and band.strip.confidence < 0.5}
    if len(rest := [band for band in bands if band not in aside]) < 2:
        return aside
    if not sighting.vertical:
        rows = stacks(rest)
        ends = (row[0] for row in (rows[0], rows[-1]) if len(row) == 1)
        return aside | {band for band in ends if _PAGE_NUMBER.fullmatch(band.strip.text)}
    aside.update(_outside_the_frame(rest))
    return aside.union(_fold([band for band in rest if band not in aside], sighting, frame))


def _outside_the_frame(bands: Sequence[Band]) -> Iterator[Band]:
    """What a reprint adds above or below the columns: it is small, or level, or not Chinese."""
    longest, usual = max(band.length for band in bands), usual_thickness(bands)
    full = [band for band in bands if band.length >= longest / 2]
    top, bottom = min(band.start for band in full), max(band.end for band in full)
    for band in bands:
        is_foreign = (
            band.thickness < 0.6 * usual
            or band.thickness > 1.5 * max(usual, band.length)
            or not count_han(band.strip.text)
        )
        if is_foreign and not top < (band.start + band.end) / 2 < bottom:
            yield band


def _fold(bands: Sequence[Band], sighting: Sighting, frame: Frame) -> Iterator[Band]:
    """The 版心 is at one edge of a half leaf, and in the middle of a whole one."""
    if len(columns := stacks(bands)) < 3:
        return
    usual = usual_thickness(bands)
    blots = [frame.place(blot)[1] for blot in sighting.blots]
    first, last = columns[0][0].across, columns[-1][0].across
    for column in columns:
        across = column[0].across
        at_edge = min(across - first, last - across) < 0.7 * usual
        in_middle = len(columns) > 10 and abs(across - (first + last) / 2) < 2 * usual
        if not (at_edge or in_middle):
            continue
        body = [band for band in bands if band not in column]
        has_fishtail = any(abs(blot - across) < 0.4 * usual for blot in blots)
        is_narrow = all(b.thickness < 0.87 * usual and not _has_twin(b, body) for b in column)
        # To lose a column of text is worse than to keep a title, so no one sign is enough.
        signs = has_fishtail + is_narrow + sum(_lesser_signs(column, body, sighting, usual))
        if (has_fishtail or is_narrow) and signs >= (2 if at_edge else 3):
            yield from column


def _has_twin(band: Band, others: Sequence[Band]) -> bool:
    return any(
        band.touches(other)
        and abs(band.start - other.start) < band.thickness / 2
        and abs(band.thickness - other.thickness) < band.thickness / 6
        for other in others
    )


def _lesser_signs(
    column: Sequence[Band], body: Sequence[Band], sighting: Sighting, usual: float
) -> Iterator[bool]:
    strips, width = [band.strip for band in column], sighting.size[0]
    yield any(_OF_A_MARGIN.search(strip.text) for strip in strips)
    # The fold runs through its characters, so they are read badly.
    yield min(strip.confidence for strip in strips) < 0.85
    yield any(min(x, width - x) < usual / 4 for strip in strips for x, _ in strip.corners)
    top = min(band.start for band in body)
    reached = [top + 3 * usual, *(band.end for band in column)]
    yield any(band.start - end > usual for band, end in zip(column, reached, strict=False))
