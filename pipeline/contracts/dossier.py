"""All that was said of each passage that anyone found relevant or could not judge."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import Literal, Self

from pipeline.contracts.base import Model
from pipeline.contracts.coverage import Funnel
from pipeline.contracts.evidence import Witness
from pipeline.contracts.screening import Failure, Level, Verdict
from pipeline.contracts.sources import Book, Locator, Piece

Outcome = Literal["consensus", "arbitrated", "dismissed", "unresolved", "unselected"]
"""What the models made of it. The arbiter rejected what is dismissed; what is unselected, neither
screener found relevant or read."""


class Neighbour(Model):
    text: str
    notes: list[tuple[int, int]]


class Page(Model):
    text: str
    locator: Locator
    before: Neighbour | None
    after: Neighbour | None
    previous: str | None = None
    """The id of the piece that it runs on from."""

    def witness(self, books: Mapping[str, Book]) -> Witness:
        return Witness(
            text=self.text,
            locator=self.locator,
            book=books[self.locator.book],
            previous=self.previous,
            records=[],
        )


class Case(Model):
    """One page on one theme."""

    piece_id: str
    theme: str
    outcome: Outcome
    opinions: dict[str, Verdict | Failure]
    """By role."""
    final: bool
    """Whether it is in the final corpus."""
    level: Level | None
    """Its level there, or else the first that a model gave."""

    @classmethod
    def unselected(cls, piece_id: str, theme: str) -> Self:
        return cls(
            piece_id=piece_id,
            theme=theme,
            outcome="unselected",
            opinions={},
            final=False,
            level=None,
        )


class Dossier(Model):
    version: Literal[1] = 1
    pages_in_scope: int
    pages_read: int
    funnels: list[Funnel]
    books: dict[str, Book]
    pages: dict[str, Page]
    cases: list[Case]
    """In reading order."""


def pages_among(
    pieces: Iterable[Piece], wanted: Callable[[Piece, Piece | None], bool]
) -> Iterator[Page]:
    """`wanted` is shown each piece with the one after it."""

    def neighbour(piece: Piece | None, of: Piece) -> Neighbour | None:
        if piece is None or piece.locator.book != of.locator.book:
            return None
        return Neighbour(text=piece.fragment.original_text, notes=piece.locator.notes)

    previous = current = None
    for following in chain(pieces, [None]):
        if current and wanted(current, following):
            yield Page(
                text=current.fragment.original_text,
                locator=current.locator,
                before=neighbour(previous, current),
                after=neighbour(following, current),
                previous=previous.locator.piece_id
                if previous and current.locator.continues
                else None,
            )
        previous, current = current, following
