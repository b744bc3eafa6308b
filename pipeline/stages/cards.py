"""The evidence in the form that questions show it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TypeVar

from pipeline.contracts.evidence import Evidence, Witness, joined_text
from pipeline.llm.questions.base import BookTally, Card, Survey
from pipeline.manuscript.places import Place, edition_name
from pipeline.templating import Phrasebook

say = Phrasebook("citation")

T = TypeVar("T")


def card(run: Sequence[Witness]) -> Card:
    place = Place(run)
    return Card(
        piece_ids=[witness.piece_id for witness in run],
        book_id=place.book.id,
        book=place.title,
        dynasty=place.book.dynasty,
        authors=say("people", people=place.book.authors) if place.locator.part == "text" else "",
        commentators=say("commentators", people=place.book.commentators),
        part=place.locator.part,
        division=place.locator.division or "",
        chapters=place.chapters,
        pages=place.pages,
        text=joined_text(run),
        has_notes=place.voice != "text",
        only_notes=place.voice == "note",
        follows=run[0].previous,
        levels={r.matched_theme: r.relevance_level for witness in run for r in witness.records},
    )


def survey(evidence: Evidence, quoted: Collection[str]) -> Survey:
    hits: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for witness in evidence.witnesses:
        hits[witness.book.id, witness.locator.edition].update(
            record.matched_theme for record in witness.records
        )
    tallies = []
    for reading in evidence.readings:
        counts = hits[reading.book.id, reading.edition]
        tallies.append(
            BookTally(
                title=reading.book.title,
                dynasty=reading.book.dynasty,
                authors=say("people", people=reading.book.authors),
                edition=edition_name(reading.book, reading.edition),
                read=reading.fragments,
                hits={t.theme: counts[t.theme] for t in evidence.themes if counts[t.theme]},
            )
        )
    return Survey(
        themes=evidence.themes,
        books=tallies,
        unread=sum(reading.unread for reading in evidence.readings),
        found=len(evidence.witnesses),
        quoted=len(set(quoted)),
    )


def portions(items: Sequence[T], fits: Callable[[list[T]], bool]) -> Iterator[list[T]]:
    """Halve the items until each part fits or is a single item. None is left out."""
    if not items:
        return
    if len(items) == 1 or fits(list(items)):
        yield list(items)
    else:
        yield from portions(items[: len(items) // 2], fits)
        yield from portions(items[len(items) // 2 :], fits)
