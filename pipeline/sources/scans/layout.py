"""Put a page's lines in reading order, and tell text from double-line notes."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal

from pipeline.contracts.scans import ScanLine, Sighting
from pipeline.sources.scans.bands import Band, Frame, stacks, usual_thickness
from pipeline.sources.scans.margins import margins

Column = list[tuple[Band, Literal["text", "note", "margin"]]]

_LEAST_LINES, _LEAST_CHARACTERS = 3, 10
"""A block has so many lines of such a length. Verses and tables of contents have shorter ones."""


def arrange(sighting: Sighting) -> list[ScanLine]:
    frame = Frame(sighting)
    columns: list[Column] = []
    aside: Column = []
    for block in _blocks([*map(frame.band, sighting.strips)]):
        beside = margins(block, sighting, frame)
        body = [band for band in block if band not in beside]
        columns += _columns(body, _halves(body) if sighting.vertical else set())
        aside += [(band, "margin") for stack in stacks(beside) for band in stack]
    return [
        ScanLine(**dict(band.strip), kind=kind, column=number)
        for number, column in enumerate([*columns, aside])
        for band, kind in column
    ]


def _blocks(bands: Sequence[Band]) -> Iterator[Sequence[Band]]:
    """Part the tiers of a reprint, or the columns of a modern page, where no line crosses."""
    ordered = sorted(bands, key=lambda band: band.start)
    for index, band in enumerate(ordered[1:], start=1):
        before, after = ordered[:index], ordered[index:]
        gap = band.start - max(other.end for other in before)
        if gap > 0 and gap > usual_thickness(bands) / 2 and _is_block(before) and _is_block(after):
            yield before
            yield from _blocks(after)
            return
    yield ordered


def _is_block(bands: Sequence[Band]) -> bool:
    return sum(len(band.strip.glyphs) >= _LEAST_CHARACTERS for band in bands) >= _LEAST_LINES


def _halves(bands: Sequence[Band]) -> set[Band]:
    """Small characters that stand two abreast, or to one side of a column of large ones."""
    full = max((band.thickness for band in bands if len(band.strip.glyphs) > 1), default=0)
    small = [band for band in bands if band.thickness < 0.92 * full]
    abreast = {
        band
        for band in small
        for other in small
        if band.touches(other)
        and abs(band.across - other.across) < 0.8 * full
        and band.thickness < 1.18 * other.thickness
    }
    return abreast | {
        band
        for band in small
        for other in bands
        if other not in abreast
        and band.thickness < 0.85 * other.thickness
        and 0.15 < abs(band.across - other.across) / other.thickness < 0.5
    }


def _columns(bands: Sequence[Band], halves: set[Band]) -> list[Column]:
    columns = stacks(band for band in bands if band not in halves)
    axes = [max(column, key=lambda band: band.length) for column in columns]
    alone: list[Band] = []
    for half in (band for band in bands if band in halves):
        around = (
            column
            for column, axis in zip(columns, axes, strict=True)
            if abs(half.across - axis.across) < 0.55 * axis.thickness
        )
        next(around, alone).append(half)
    in_order = sorted([*columns, *stacks(alone)], key=lambda column: column[0].across)
    return [[*_down(column, halves)] for column in in_order]


def _down(
    column: Sequence[Band], halves: set[Band]
) -> Iterator[tuple[Band, Literal["text", "note"]]]:
    """A note is read down its right half, and then down its left."""
    ordered = sorted(column, key=lambda band: band.start + band.end)
    for is_note, run in groupby(ordered, key=halves.__contains__):
        if is_note:
            yield from ((band, "note") for side in stacks(run) for band in side)
        else:
            yield from ((band, "text") for band in run)
