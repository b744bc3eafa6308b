"""Some of an index's books, to search and to read from."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from pipeline.corpus.index.matching import Match, Matcher
from pipeline.corpus.index.store import Index, Shelved
from pipeline.corpus.kanripo.scope import Portion
from pipeline.corpus.pieces import Book, BookDetails
from pipeline.text.terms import Query


@dataclass(frozen=True)
class Shelf:
    index: Index
    books: Sequence[Shelved]
    portions: Mapping[str, Portion] = field(default_factory=dict)
    corrections: Mapping[str, BookDetails] = field(default_factory=dict)

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.index, [shelved.numbers for shelved in self.books])

    def find(self, query: Query) -> Iterator[Match]:
        return (match for match in self._matcher.find(query) if self._has(match.page))

    def holding(self, characters: str) -> list[int]:
        """The pages that have all of these folded characters, or are followed by some of them."""
        return list(filter(self._has, self._matcher.holding(characters)))

    def sample(self, most: int) -> Iterator[int]:
        """Pages spread evenly over the books."""
        step, skipped = 1 + sum(len(shelved.numbers) for shelved in self.books) // most, 0
        for shelved in self.books:
            yield from filter(self._has, shelved.numbers[skipped::step])
            skipped = (skipped - len(shelved.numbers)) % step

    def number_of(self, piece_id: str) -> int | None:
        """None unless that page is on the shelf."""
        is_named = any(book.id in piece_id for book in self.index.books.values())
        for book in (b for b in self.books if b.id in piece_id or not is_named):
            if (number := self.index.number_of(piece_id, book)) is not None:
                return number if self._has(number) else None
        return None

    def _has(self, number: int) -> bool:
        portion = self.portions and self.portions.get(self.index.book_of(number).id)
        return not portion or portion.holds(self.index.locator(number))

    def record(self, shelved: Shelved) -> Book:
        details = self.corrections.get(shelved.id)
        return details.applied_to(shelved.book) if details else shelved.book

    def book_at(self, number: int) -> Book:
        return self.record(self.index.book_of(number))

    def run(self, number: int, before: int, through: int) -> tuple[range, int]:
        """The pages that hold so much before a page's start and after it, and where it starts in them."""
        index, first, last, start = self.index, number, number, 0
        while start < before and index.runs_on(first):
            first -= 1
            start += len(index.text(first))
        through -= len(index.text(number))
        while through > 0 and index.runs_on(last + 1):
            last += 1
            through -= len(index.text(last))
        return range(first, last + 1), start
