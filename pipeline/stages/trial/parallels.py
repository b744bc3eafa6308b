"""Code finds the passages that one book has copied from another."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from pipeline.contracts.claims import Copy, Exhibit, Layer, Parallel
from pipeline.contracts.domain import DomainFile
from pipeline.contracts.evidence import Evidence, Witness, runs
from pipeline.manuscript.places import Place
from pipeline.stages.trial.dating import Hand
from pipeline.stages.trial.exhibits import place_of
from pipeline.text.folding import fold
from pipeline.text.han import HAN_RUN
from pipeline.text.reuse import SEED, Stretch, mostly_overlap, reused

OPENING = 40


class _Voice(NamedTuple):
    """The base text of a run or its notes, folded and unpunctuated."""

    run: Sequence[Witness]
    noted: bool
    text: str
    offsets: Sequence[int]
    """Of each of its characters, in the run."""


def find_parallels(evidence: Evidence, *, domain: DomainFile) -> list[Parallel]:
    sources = [*runs(evidence.witnesses), *([witness] for witness in evidence.counter)]
    voices = [voice for run in sources for voice in _voices(Place(run))]
    parallels = []
    for group in reused([voice.text for voice in voices], domain.read().reuse):
        # What a book repeats of itself is one witness in any case.
        if len({voices[stretch.text].run[0].book.id for stretch in group}) > 1:
            dated = sorted((_copy(voices[s.text], s) for s in group), key=lambda c: c[0].rank)
            parallels.append(Parallel(copies=[copy for _, copy in dated]))
    return parallels


def _voices(place: Place) -> Iterator[_Voice]:
    """Apart, so that a commentary does not hide the text that it interrupts."""
    text, in_notes = fold(place.text), place.in_notes
    han = [at for match in HAN_RUN.finditer(text) for at in range(*match.span())]
    for noted in (False, True):
        if offsets := array("I", (at for at in han if in_notes[at] == noted)):
            yield _Voice(place.run, noted, "".join(map(text.__getitem__, offsets)), offsets)


def _copy(voice: _Voice, stretch: Stretch) -> tuple[Hand, Copy]:
    start, stop = voice.offsets[stretch.start], voice.offsets[stretch.stop - 1] + 1
    place = Place(voice.run, slice(start, stop))
    layer: Layer = place.locator.part
    layer = "note" if voice.noted and layer == "text" else layer
    hand = Hand.of(place.book, layer)
    return hand, Copy(
        piece_ids=list(place.piece_ids),
        book=place.title,
        dynasty=hand.dynasty,
        layer=layer,
        start=start
        - next(at for at, witness in place.with_offsets() if witness is place.pieces[0]),
        length=stop - start,
        opening=place.text[:OPENING],
    )


class Reuse:
    """Tells which of a claim's exhibits are the same passage."""

    def __init__(self, parallels: Iterable[Parallel], evidence: Evidence) -> None:
        self._evidence = evidence
        # With all pieces laid end to end, a stretch of any run is a range.
        ends = accumulate((len(witness.text) for witness in evidence.by_id.values()), initial=0)
        self._starts = dict(zip(evidence.by_id, ends, strict=False))
        self._copies: defaultdict[str, list[tuple[int, Copy]]] = defaultdict(list)
        for number, parallel in enumerate(parallels):
            for copy in parallel.copies:
                for piece_id in copy.piece_ids:
                    self._copies[piece_id].append((number, copy))

    def passages(self, exhibits: Sequence[Exhibit]) -> list[set[str]]:
        """Name the passages that each exhibit's words belong to. A shared name means a copy."""
        names = [{f"parallel {n}" for n in self._parallels(exhibit)} for exhibit in exhibits]
        # A saying too short to be listed as a parallel is still one, if it is most of a span.
        spans = [self._words(exhibit) for exhibit in exhibits]
        for number, group in enumerate(reused(spans, SEED + 1)):
            if any(2 * (stop - start) >= len(spans[index]) for index, start, stop in group):
                for stretch in group:
                    names[stretch.text].add(f"saying {number}")
        return names

    def _parallels(self, exhibit: Exhibit) -> Iterator[int]:
        length = len(place_of(exhibit, self._evidence).text)
        cited = self._range(exhibit.piece_ids[0], exhibit.start, length)
        for number, copy in (entry for i in exhibit.piece_ids for entry in self._copies[i]):
            same_hand = exhibit.layer in (copy.layer, "mixed")
            copied = self._range(copy.piece_ids[0], copy.start, copy.length)
            if same_hand and mostly_overlap(cited, copied):
                yield number

    def _range(self, piece_id: str, start: int, length: int) -> range:
        return range(self._starts[piece_id] + start, self._starts[piece_id] + start + length)

    def _words(self, exhibit: Exhibit) -> str:
        voices = _voices(place_of(exhibit, self._evidence)) if exhibit.span else iter(())
        return next((voice.text for voice in voices), "")
