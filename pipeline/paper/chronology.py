"""The evidence in order of date (史料编年), for `2_chronology.xlsx` and the report's timeline."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from pipeline.contracts.base import Model
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.corpus.eras import opening_date, read_date
from pipeline.manuscript.places import Place
from pipeline.paper.spreadsheet import Cell, spreadsheet
from pipeline.screening.evidence import Evidence, Witness, runs
from pipeline.text.dynasties import Years
from pipeline.text.folding import fold
from pipeline.text.quotations import only_words

say, cite = Phrasebook("paper/cards"), Phrasebook("manuscript/citation")


_LONGEST_TITLE = 30


class Entry(Model):
    """A stretch of the evidence with one speaker and one date."""

    years: list[Years]
    """None if it is undated, and several if its date is ambiguous."""
    when: str
    date: str
    """As the source writes it."""
    basis: str
    voice: str
    kind: str
    title: str
    position: str
    pages: str
    text: str
    notes: list[tuple[int, int]]
    themes: list[str]
    piece_ids: list[str]


def chronology(evidence: Evidence) -> list[Entry]:
    """An ambiguous date has no place in the order, so it follows the sure ones."""
    entries = [entry_of(place) for run in runs(evidence.witnesses) for place in stretches(run)]
    return sorted(entries, key=lambda e: (not e.years, len(e.years) > 1, e.years[:1]))


def write_chronology(evidence: Evidence) -> bytes:
    rows = (
        [
            *map(Cell, (e.when, e.date, e.basis, e.voice, e.kind, e.title, e.position, e.pages)),
            Cell(e.text, e.notes),
            *(Cell("、".join(e.themes)), Cell(" ".join(e.piece_ids))),
        ]
        for e in chronology(evidence)
    )
    return spreadsheet(say("chronology_sheet"), say("chronology_columns"), rows)


def stretches(run: Sequence[Witness]) -> Iterator[Place]:
    whole = Place(run)
    cuts = {0, len(whole.text), *(start for start, _ in whole.chapters)}
    for at, witness in whole.with_offsets():
        spans = [(d.start, d.end) for d in witness.documents]
        spans += [(s.start, s.end) for s in witness.locator.speeches if s.kind == "judge"]
        cuts.update(at + edge for span in spans for edge in span)
        cuts.update(at + dated.offset for dated in witness.locator.dates)
    parts = (Place(run, slice(*ends)) for ends in pairwise(sorted(cuts)))
    for _, alike in groupby((part for part in parts if only_words(part.text)), key=_standing):
        spans = [(place.span.start, place.span.stop) for place in alike if place.span]
        place = Place(run, slice(spans[0][0], spans[-1][1]))
        if not _is_a_heading(place):
            yield place


def _is_a_heading(place: Place) -> bool:
    """Or a 卷's title and signature, or the 煟曰 before a document."""
    words = only_words(place.text)
    opens_the_juan = place.span and not place.span.start and not place.locator.continues
    is_title = opens_the_juan and len(words) < _LONGEST_TITLE and fold(place.title) in fold(words)
    return len(words) < 4 or bool(is_title) or any(t.endswith(words) for _, t in place.chapters)


def _standing(place: Place) -> object:
    judge = place.speaker if place.speaker and place.speaker.kind == "judge" else None
    speaker = place.document.identity if place.document else judge and judge.name
    return speaker, place.dated and place.dated.era, place.chapters[-1:]


def entry_of(place: Place) -> Entry:
    document, dated = place.document, place.dated
    years, date, basis = list[Years](), "", None
    if document and document.date:
        years, date, basis = document.years, document.date, "document"
    if not years and dated and dated.year is not None:
        years, date, basis = (
            [Years(dated.year, dated.year)],
            f"{dated.era}{dated.month or ''}",
            "annals",
        )
    if not (years or document) and (opening := opening_date(place.text)):
        years, date, basis = read_date(opening, place.book), opening, "opening"
    flags = groupby(enumerate(place.in_notes), key=lambda pair: pair[1])
    noted = ([at for at, _ in offsets] for is_note, offsets in flags if is_note)
    return Entry(
        years=years,
        when=cite("years", readings=years) or say("undated"),
        date=date,
        basis=say("basis", basis=basis),
        voice=(document and document.author)
        or (not document and place.whose)
        or say("compiler", book=place.book, document=document),
        kind=cite("kind", kind=document.kind) if document else say("no_document", place=place),
        title=place.title,
        position=place.position,
        pages=place.pages,
        text=place.text,
        notes=[(offsets[0], offsets[-1] + 1) for offsets in noted],
        themes=[*dict.fromkeys(r.matched_theme for w in place.pieces for r in w.records)],
        piece_ids=list(place.piece_ids),
    )
