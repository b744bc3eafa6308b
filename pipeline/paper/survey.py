"""What was read and what was found, counted by code for the questions that sum the paper up."""

from collections import Counter, defaultdict
from collections.abc import Collection

from pipeline.contracts.base import Model
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.manuscript.places import edition_name
from pipeline.screening.evidence import Evidence
from pipeline.screening.settings import Theme
from pipeline.text.dynasties import era_rank

cite = Phrasebook("manuscript/citation")


class BookTally(Model):
    title: str
    dynasty: str
    authors: str
    edition: str
    read: int
    hits: dict[str, int]
    """By theme."""


class Survey(Model):
    """What was read and what was found, counted by code."""

    themes: list[Theme]
    books: list[BookTally]
    unread: int
    found: int
    quoted: int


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
                authors=cite("people", people=reading.book.authors),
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


def extents(evidence: Evidence) -> list[str]:
    """Of each book that was not all there to be read."""
    return [cite("extent", book=book) for book in evidence.books.values() if book.is_partial]


def by_date(survey: Survey) -> Survey:
    books = sorted(survey.books, key=lambda book: era_rank(book.dynasty))
    return survey.model_copy(update={"books": books})
