"""Name the place in a book where quoted words stand."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from pipeline.contracts.draft import Cited, Draft
from pipeline.contracts.evidence import Evidence, Witness, joined_text, runs
from pipeline.contracts.sources import Book, Locator
from pipeline.templating import Phrasebook
from pipeline.text.quoting import locate

say = Phrasebook("citation")


@dataclass(frozen=True)
class Place:
    """A run of consecutive pieces, or a span of their joined text."""

    run: Sequence[Witness]
    span: slice | None = None

    @property
    def book(self) -> Book:
        return self.run[0].book

    @property
    def locator(self) -> Locator:
        return self.run[0].locator

    @property
    def title(self) -> str:
        return (not self.book.title_is_fixed and self.locator.work) or self.book.title

    @property
    def edition(self) -> str:
        return edition_name(self.book, self.locator.edition)

    @property
    def by_the_author(self) -> bool:
        return self.locator.part == "text"

    def with_offsets(self) -> Iterator[tuple[int, Witness]]:
        offset = 0
        for witness in self.run:
            yield offset, witness
            offset += len(witness.text)

    @property
    def pieces(self) -> list[Witness]:
        return [w for at, w in self.with_offsets() if self._touches(at, at + len(w.text))]

    @property
    def notes(self) -> list[tuple[int, int]]:
        return [(at + a, at + b) for at, w in self.with_offsets() for a, b in w.locator.notes]

    @property
    def chapters(self) -> list[tuple[int, str]]:
        """Each 篇 that the words touch, with the offset where it starts."""
        marks = (
            (at + a, title) for at, w in self.with_offsets() for a, title in w.locator.chapters
        )
        starts = [next(group) for _, group in groupby(marks, key=lambda mark: mark[1])]
        ends = [start for start, _ in starts[1:]] + [len(joined_text(self.run))]
        return [
            (start, title)
            for (start, title), end in zip(starts, ends, strict=True)
            if title and self._touches(start, end)
        ]

    @property
    def position(self) -> str:
        """卷 and 篇, as far as they are known."""
        titles = [title for _, title in self.chapters]
        return say(
            "position", part=self.locator.part, division=self.locator.division, chapters=titles
        )

    @property
    def pages(self) -> str:
        first, last = self.pieces[0].locator, self.pieces[-1].locator
        return say("pages", pagination=first.pagination, first=first.page, last=last.page)

    def _touches(self, start: int, end: int) -> bool:
        return self.span is None or (start < self.span.stop and self.span.start < end)


def edition_name(book: Book, tag: str) -> str:
    return book.edition or say("edition", tag=tag)


def places_of(cited: Cited, evidence: Evidence) -> list[Place]:
    places = []
    for run in runs(evidence.select(cited.piece_ids)):
        text = joined_text(run)
        is_excerpt = cited.words and cited.words != text
        places.append(Place(run, locate(cited.words or "", text) if is_excerpt else None))
    return places


def cited_places(draft: Draft, evidence: Evidence) -> list[Place]:
    return [place for _, cited in draft.citations() for place in places_of(cited, evidence)]
