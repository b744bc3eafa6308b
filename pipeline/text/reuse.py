"""Find passages that several texts share, in time that grows with their length alone."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, groupby, repeat
from operator import itemgetter
from typing import NamedTuple

SEED = 4
"""Characters that must agree in a row."""

GAP = 12
"""Characters by which two copies may differ between one agreement and the next."""

_FIRST_HOLDERS = 3
"""A seed is matched with its first few occurrences only, so that n copies do not make n² pairs."""


class Stretch(NamedTuple):
    text: int
    """The index of the text."""
    start: int
    stop: int


def mostly_overlap(one: range, other: range) -> bool:
    """Whether they share half of the shorter."""
    shared = min(one.stop, other.stop) - max(one.start, other.start)
    return shared > 0 and 2 * shared >= min(len(one), len(other))


def reused(texts: Sequence[str], least: int) -> list[list[Stretch]]:
    """Group the stretches that are copies of one passage, in which `least` characters agree.

    Characters are compared as they are: fold the texts and drop their punctuation first.
    """
    pairs = list(_copies(texts, least))
    merged = _merge({stretch for pair in pairs for stretch in pair})
    links = defaultdict(list)
    for one, other in pairs:
        links[merged[one]].append(merged[other])
        links[merged[other]].append(merged[one])

    groups = []
    for first in sorted(links):
        group, waiting = [], [first]
        while waiting:
            if (stretch := waiting.pop()) in links:
                group.append(stretch)
                waiting += links.pop(stretch)
        if group:
            groups.append(sorted(group))
    return groups


@dataclass
class _Chain:
    """Seeds that follow each other in both texts."""

    here: range
    there: range
    agreeing: int = SEED

    def extend(self, here: int, there: int) -> bool:
        steps = (here + SEED - self.here.stop, there + SEED - self.there.stop)
        if fits := min(steps) > 0 and max(steps) <= SEED + GAP:
            self.agreeing += min(SEED, *steps)
            self.here = range(self.here.start, here + SEED)
            self.there = range(self.there.start, there + SEED)
        return fits


def _copies(texts: Sequence[str], least: int) -> Iterator[tuple[Stretch, Stretch]]:
    starts = [0, *accumulate(map(len, texts))]
    owners = array("I", chain.from_iterable(repeat(n, len(text)) for n, text in enumerate(texts)))
    for text, seeds in enumerate(_seeds(texts, starts, owners)):
        # Most texts share a seed or two with this one by chance, too few to be worth following.
        shared = Counter(map(owners.__getitem__, seeds[1::2]))
        matches = sorted(
            (other, here - starts[text], there - starts[other])
            for here, there in zip(seeds[::2], seeds[1::2], strict=True)
            if shared[other := owners[there]] * SEED >= least and other != text
        )
        for other, some in groupby(matches, key=itemgetter(0)):
            for found in _chains((here, there) for _, here, there in some):
                if found.agreeing >= least:
                    yield (
                        Stretch(other, found.there.start, found.there.stop),
                        Stretch(text, found.here.start, found.here.stop),
                    )


def _seeds(
    texts: Sequence[str], starts: Sequence[int], owners: Sequence[int]
) -> list["array[int]"]:
    """For each text, pairs of a seed's place and an earlier one's, with all texts laid end to end.

    Seeds are indexed one initial character at a time, which keeps the index small.
    """
    by_initial: defaultdict[str, array[int]] = defaultdict(lambda: array("I"))
    for start, text in zip(starts, texts, strict=False):
        for at, character in enumerate(text[: 1 - SEED], start):
            by_initial[character].append(at)

    whole, seeds = "".join(texts), [array("I") for _ in texts]
    for places in by_initial.values():
        holders: dict[str, tuple[int, ...]] = {}
        for here in places:
            earlier = holders.get(seed := whole[here : here + SEED], ())
            for there in earlier:
                seeds[owners[here]].extend((here, there))
            if len(earlier) < _FIRST_HOLDERS:
                holders[seed] = (*earlier, here)
    return seeds


def _chains(matches: Iterable[tuple[int, int]]) -> Iterator[_Chain]:
    growing: list[_Chain] = []
    for here, there in matches:
        if not any(one.extend(here, there) for one in growing):
            yield from (one for one in growing if here > one.here.stop + GAP)
            growing = [one for one in growing if here <= one.here.stop + GAP]
            growing.append(_Chain(range(here, here + SEED), range(there, there + SEED)))
    yield from growing


def _merge(stretches: Iterable[Stretch]) -> dict[Stretch, Stretch]:
    """Map each stretch to the union of those in its text that are mostly the same words."""
    clusters: list[tuple[Stretch, list[Stretch]]] = []
    for stretch in sorted(stretches):
        union = clusters[-1][0] if clusters else None
        if (
            union
            and union.text == stretch.text
            and mostly_overlap(range(*union[1:]), range(*stretch[1:]))
        ):
            clusters[-1] = union._replace(stop=max(union.stop, stretch.stop)), clusters[-1][1]
        else:
            clusters.append((stretch, []))
        clusters[-1][1].append(stretch)
    return {stretch: union for union, members in clusters for stretch in members}
