"""Find quoted words in their pieces."""

from collections.abc import Iterator, Sequence

from pipeline.manuscript.draft import Basis, Cited
from pipeline.manuscript.places import Place
from pipeline.screening.evidence import Evidence, Witness, joined_text, runs
from pipeline.text.omissions import Abridged, abridgements
from pipeline.text.quotations import (
    QUOTATION_MARKS,
    locate,
    occurrences,
    without_marks,
    without_punctuation,
)


def find(
    words: str, run: Sequence[Witness], *, inline: bool, abridged: bool = False
) -> Place | None:
    """Find the very characters, with at most punctuation added to a source that has none.

    Inline, quotation marks do not count. Words that stand in both text and note are the text's.
    If they may be abridged, the reading that leaves out least is taken.
    """
    text, whole = joined_text(run), Place(run)
    marks = {i for i, character in enumerate(text) if inline and character in QUOTATION_MARKS}
    # A note that runs over a page is closed and reopened there, and may be quoted without that.
    starts = (at for at, _ in whole.with_offsets() if at and text[at - 1 : at + 1] == "）（")
    joints = {i for at in starts for i in (at - 1, at)}

    def unbroken(wanted: str) -> Iterator[Abridged]:
        for aside in (marks, marks | joints) if joints else (marks,):
            yield from (Abridged(span, ()) for span in occurrences(wanted, text, aside))

    def broken(wanted: str) -> Iterator[Abridged]:
        notes = {at for at, noted in enumerate(whole.in_notes) if noted}
        return abridgements(wanted, text, notes, joints, marks)

    forms = {False: without_marks(words) if inline else words, True: without_punctuation(words)}
    for search in (unbroken, broken) if abridged else (unbroken,):
        for punctuated, wanted in forms.items():
            places = (
                Place(run, None if span == slice(0, len(text)) else span, punctuated, True, gone)
                for span, gone in search(wanted)
            )
            if found := [place for place in places if place.can_be_punctuated or not punctuated]:
                return min(found, key=lambda place: (place.voice != "text", _loss(place)))
    return None


def _loss(place: Place) -> int:
    return sum(stop - start for start, stop, _ in place.omissions)


def places_of(cited: Cited, evidence: Evidence, *, inline: bool) -> list[Place]:
    """The words are taken to be abridged only if no source holds them unbroken."""
    sources = runs(evidence.select(cited.piece_ids))
    found = [find(cited.words or "", run, inline=inline) for run in sources]
    if cited.words and not any(found):
        found = [find(cited.words, run, inline=inline, abridged=True) for run in sources]

    def referred_to(run: Sequence[Witness]) -> Place:
        span = locate(cited.loose, joined_text(run)) if cited.loose else None
        return Place(run, span, quoted=bool(span))

    cited_places = (place or referred_to(run) for place, run in zip(found, sources, strict=True))
    return [*cited_places, *filter(None, (place_of(basis, evidence) for basis in cited.bases))]


def place_of(basis: Basis, evidence: Evidence) -> Place | None:
    """From its first word to its last, with all that an ellipsis stands for."""
    run, *others = runs(evidence.select(basis.piece_ids))
    found = basis.words and not others and find(basis.words, run, inline=True, abridged=True)
    return Place(run, found.span or slice(0, len(found.text)), quoted=False) if found else None
