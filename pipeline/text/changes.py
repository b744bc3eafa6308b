"""Compare and merge versions of a text."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple, TypeVar

T = TypeVar("T", bound=Hashable)

_WORD = re.compile(r"[A-Za-z0-9]+|.", re.DOTALL)
_TELLING = 4
"""Fewer characters than this, left between two changes, are more likely chance than kept."""


class Hunk(NamedTuple):
    """Where two sequences differ."""

    old: range
    new: range


def hunks(old: Sequence[T], new: Sequence[T]) -> list[Hunk]:
    opcodes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [Hunk(range(a, b), range(c, d)) for tag, a, b, c, d in opcodes if tag != "equal"]


def part(items: Sequence[T], span: range) -> list[T]:
    return list(items[span.start : span.stop])


def likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one, other, autojunk=False).ratio()


class Stretch(NamedTuple):
    fate: Literal["kept", "deleted", "inserted"]
    text: str


def stretches(old: str, new: str) -> list[Stretch]:
    """As a reader would mark the changes, and so not always the fewest."""
    before, after, joined = _WORD.findall(old), _WORD.findall(new), list[Hunk]()
    for hunk in hunks(before, after):
        if joined and hunk.old.start - joined[-1].old.stop < _TELLING:
            last = joined.pop()
            joined.append(
                Hunk(range(last.old.start, hunk.old.stop), range(last.new.start, hunk.new.stop))
            )
        else:
            joined.append(hunk)
    found, done = [], 0
    for hunk in joined:
        found += [
            Stretch("kept", "".join(before[done : hunk.old.start])),
            Stretch("deleted", "".join(part(before, hunk.old))),
            Stretch("inserted", "".join(part(after, hunk.new))),
        ]
        done = hunk.old.stop
    return [one for one in (*found, Stretch("kept", "".join(before[done:]))) if one.text]


def merge(
    base: Sequence[T],
    ours: Sequence[T],
    theirs: Sequence[T],
    resolve: Callable[[list[T], list[T], list[T]], Sequence[T]],
) -> list[T]:
    """Take the changes of both. Where they differ on one stretch, `resolve` is given all three."""
    merged, done = list[T](), 0
    for span, sides in _regions(hunks(base, ours), hunks(base, theirs)):
        old = part(base, span)
        mine, other = (
            part(side, _as_changed(span, some)) if some else old
            for side, some in zip((ours, theirs), sides, strict=True)
        )
        merged += base[done : span.start]
        merged += (
            mine if other in (old, mine) else other if mine == old else resolve(old, mine, other)
        )
        done = span.stop
    return [*merged, *base[done:]]


def _regions(*sides: list[Hunk]) -> Iterator[tuple[range, list[list[Hunk]]]]:
    """Changes that overlap, or that both begin with new matter at one place, make one region."""
    ordered = sorted(
        ((hunk, side) for side, some in enumerate(sides) for hunk in some),
        key=lambda pair: (pair[0].old.start, pair[0].old.stop),
    )
    span, members = range(0), list[list[Hunk]]()
    for hunk, side in ordered:
        if members and (hunk.old.start < span.stop or hunk.old.start == span.start):
            span = range(span.start, max(span.stop, hunk.old.stop))
        else:
            yield from [(span, members)] if members else []
            span, members = hunk.old, [[] for _ in sides]
        members[side].append(hunk)
    yield from [(span, members)] if members else []


def _as_changed(span: range, some: list[Hunk]) -> range:
    first, last = some[0], some[-1]
    return range(
        first.new.start - (first.old.start - span.start),
        last.new.stop + (span.stop - last.old.stop),
    )
