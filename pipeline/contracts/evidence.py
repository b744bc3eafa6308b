"""The final corpus joined to its sources: all that the writing stages know of the books."""

from collections.abc import Iterable
from functools import cached_property
from typing import Literal

from pipeline.contracts.base import Model
from pipeline.contracts.proposal import Theme
from pipeline.contracts.review import Review
from pipeline.contracts.screening import Record
from pipeline.contracts.sources import Book, Locator


class Witness(Model):
    """A piece that the paper may quote."""

    text: str
    locator: Locator
    book: Book
    previous: str | None
    """The id of the piece that this one runs on from."""
    records: list[Record]

    @property
    def piece_id(self) -> str:
        return self.locator.piece_id


class Reading(Model):
    """How much of a book was screened."""

    book: Book
    edition: str
    fragments: int
    """Those screened on at least one theme."""
    unread: int


class Evidence(Model):
    version: Literal[1] = 1
    themes: list[Theme]
    readings: list[Reading]
    witnesses: list[Witness]
    """In reading order."""
    review: Review = Review()
    counter: list[Witness] = []
    """Counter-evidence from outside the final corpus, which the paper may quote too."""

    @cached_property
    def by_id(self) -> dict[str, Witness]:
        return {witness.piece_id: witness for witness in (*self.witnesses, *self.counter)}

    @cached_property
    def books(self) -> dict[str, Book]:
        return {reading.book.id: reading.book for reading in self.readings}

    def why_missing(self, piece_id: str) -> str:
        missing = f"{piece_id} is not in the final corpus"
        is_rejected = any(i == piece_id for i, _ in self.review.rulings)
        return f"{missing}: you rejected it in review.yaml" if is_rejected else missing

    def select(self, piece_ids: Iterable[str]) -> list[Witness]:
        return [self.by_id[piece_id] for piece_id in dict.fromkeys(piece_ids)]


def runs(witnesses: Iterable[Witness]) -> list[list[Witness]]:
    """Group pieces that follow each other in the book, since pages break mid-sentence."""
    grouped: list[list[Witness]] = []
    for witness in witnesses:
        if grouped and witness.previous == grouped[-1][-1].piece_id:
            grouped[-1].append(witness)
        else:
            grouped.append([witness])
    return grouped


def joined_text(witnesses: Iterable[Witness]) -> str:
    return "".join(witness.text for witness in witnesses)
