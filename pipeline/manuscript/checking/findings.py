"""Hold each quotation of a paper against the library, and write the findings into a copy of it."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from docx.document import Document
from docx.oxml.ns import qn
from docx.text.run import Run

from pipeline.contracts.files import rezipped
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.corpus.index.shelf import Shelf
from pipeline.corpus.pieces import Book, Locator, juan_number
from pipeline.manuscript.checking.locating import Location, is_compared, locations
from pipeline.manuscript.checking.papers import Paper, Paragraph
from pipeline.manuscript.checking.quoted import (
    PART,
    SHORTEST,
    Named,
    Quoted,
    named_in,
    quotations_in,
)
from pipeline.manuscript.places import Place, place_on
from pipeline.text.folding import fold_widely
from pipeline.text.han import NUMERAL, count_han

say = Phrasebook("manuscript/checking")

_ELISION = re.compile(r"[…⋯]+|\.{3,}|。{3,}|·{3,}|[（(〔\[]中?略[）)〕\]]")
_INSERTION = re.compile(r"[（(〔\[［【][^（()）〔〕\[\]［］【】]*[）)〕\]］】]")
_TITLE_WORDS = re.compile("^(?:钦定|御定|前(?=汉书))|(?:校注|校释|校证|集解|集释|译注|注)$")
_KIND_OF_CHAPTER = re.compile(f"(?<=.)(?:篇|列?传|本?纪|世家|志|书|表)?(?:第?{NUMERAL})?[上中下]?$")
_SURE = 8
"""A shorter quotation that differs may only resemble the passage, unless its note names the book."""


@dataclass(frozen=True)
class Finding:
    quotation: str
    status: Literal["exact", "variant", "differs", "not_found"]
    piece_id: str | None = None
    source_text: str | None = None
    position: str | None = None
    title: str | None = None
    pages: str | None = None
    voice: str | None = None
    marked: str | None = None
    """The quotation with each difference as 【quoted→printed】."""
    note: str = ""
    in_note: bool = False
    """Whether the paper has it in a note."""
    cited_juan: int | None = None
    """The 卷 that the note gives, if that is another."""
    not_searched: list[str] = field(default_factory=list)
    """The books that the note names and the library lacks, wholly or in part."""
    searched: str | None = None
    cited_part: str | None = None
    """As `cited_juan`, where the 卷 are 上, 中 and 下."""
    cited_book: str | None = None
    """The book that the note gives, if that was searched and the words stand only in another."""
    cited_chapter: str | None = None
    """The 篇 that the note gives, if that is another of the same book."""
    has_gap: bool = False
    """Whether a book of `not_searched` is on disk, but its electronic text lacks 卷."""

    @property
    def is_misplaced(self) -> bool:
        return any((self.cited_book, self.cited_juan, self.cited_part, self.cited_chapter))


def findings_of(paper: Paper, shelf: Shelf) -> Iterator[tuple[Quoted, Finding]]:
    checker = _Checker(shelf)

    def reported(candidates: Iterable[Quoted]) -> list[tuple[Quoted, Finding]]:
        found = ((quoted, checker.finding(quoted)) for quoted in candidates)
        return [
            (q, finding)
            for q, finding in found
            if (q.is_claimed or finding.status != "not_found")
            and not (q.is_introduced and finding.status == "differs")
        ]

    for whole, inline in quotations_in(paper.paragraphs):
        yield from reported([whole] if whole else []) or reported(inline)


def finding_on(words: str, note: str, shelf: Shelf) -> Finding:
    """For one quotation by itself."""
    quoted = Quoted(
        Paragraph(words), slice(0, len(words)), note, named_in(note, []), is_claimed=True
    )
    return _Checker(shelf).finding(quoted)


class _Checker:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._by_title: dict[str, list[Book]] = {}
        for book in map(shelf.record, shelf.books):
            self._by_title.setdefault(plain_title(book.title), []).append(book)
        self._headings: dict[str, set[str]] = {}
        self._searched = say(
            "searched", books=len(shelf.books), characters=sum(s.characters for s in shelf.books)
        )

    def finding(self, quoted: Quoted) -> Finding:
        named = {
            book.id: n
            for n in quoted.named
            for book in self._by_title.get(plain_title(n.title), ())
        }
        words, location = self._likeliest(quoted, named)
        lacking = [*self._lacking(quoted.named)]
        has_gap = any(plain_title(title) in self._by_title for title in lacking)
        is_named = bool(location and self._shelf.book_at(location.match.page).id in named)
        is_doubtful = not is_named and (count_han(words) < _SURE or lacking)
        if location and not quoted.is_claimed:  # the author's own words may be like a source's
            is_doubtful = is_doubtful or location.distance > count_han(words) // _SURE
        if not location or (location.differences and is_doubtful):
            return Finding(
                quoted.words,
                "not_found",
                note=quoted.note,
                in_note=quoted.paragraph.is_note,
                not_searched=lacking,
                searched=self._searched,
                has_gap=has_gap,
            )
        place = place_on(self._shelf, location.match)
        cited = named[place.book.id].juan if is_named else []
        juan = juan_number(place.locator.division)
        parts = named[place.book.id].parts if is_named else ()
        part = PART.search(place.locator.division or "")
        is_elsewhere = named and quoted.note and not (is_named or lacking)
        return Finding(
            quotation=quoted.words,
            status="differs"
            if location.differences
            else "variant"
            if location.has_variants
            else "exact",
            piece_id=place.piece_ids[0],
            source_text="……".join(location.parts),
            position=place.position,
            title=place.title,
            pages=place.pages,
            voice=place.whose,
            marked=_marked(words, location) if location.differences else None,
            note=quoted.note,
            in_note=quoted.paragraph.is_note,
            cited_juan=cited[0] if cited and juan and juan not in cited else None,
            not_searched=[] if is_named else lacking,
            cited_part=parts[0] if parts and part and part[1] not in parts else None,
            cited_book=next(iter(named.values())).title if is_elsewhere else None,
            cited_chapter=self._other_chapter(named[place.book.id], place) if is_named else None,
            has_gap=has_gap and not is_named,
        )

    def _other_chapter(self, named: Named, place: Place) -> str | None:
        """Editions name a 篇 in many ways, so only a name that heads other pages of the book counts."""
        locators = [piece.locator for piece in place.pieces]
        if not (named.chapter and place.chapters) or any(_is_in(named, one) for one in locators):
            return None
        index, book = self._shelf.index, place.book.id
        if book not in self._headings:
            pages = map(index.locator, index.books[book].numbers)
            self._headings[book] = {heading for one in pages for heading in _headings(one)}
        name = fold_widely(named.chapter).removesuffix("篇")
        return named.chapter if any(name in one for one in self._headings[book]) else None

    def _likeliest(self, quoted: Quoted, named: dict[str, Named]) -> tuple[str, Location | None]:
        """In the book that the note names, if it is there at all; then the truest; then the oldest.

        What stands in brackets may be the source's note, or the author's own.
        """
        shelf = self._shelf

        def rank(found: tuple[str, Location]) -> tuple[object, ...]:
            location = found[1]
            book = shelf.book_at(location.match.page)
            locator = shelf.index.locator(location.match.page)
            is_cited = book.id in named and juan_number(locator.division) in named[book.id].juan
            is_in_chapter = book.id in named and _is_in(named[book.id], locator)
            is_secondary = locator.part != "text" or not locator.page
            standing = book.id not in named, location.distance, not is_cited, not is_in_chapter
            return (
                *standing,
                is_secondary,
                location.has_variants,
                book.date,
                book.id,
                location.match,
            )

        readings = dict.fromkeys(
            [
                quoted.words,
                _INSERTION.sub(lambda m: m[0] if _ELISION.match(m[0]) else "", quoted.words),
            ]
        )
        found = [
            (words, location)
            for words in readings
            if count_han(words) >= SHORTEST
            for location in locations(shelf, _parts(words), named)
        ]
        return min(found, key=rank, default=(quoted.words, None))

    def _lacking(self, named: Sequence[Named]) -> Iterator[str]:
        """A title that follows one with a 卷 is only its 篇."""
        books = [self._by_title.get(plain_title(one.title), []) for one in named]
        if named and not any(books):
            yield named[0].title
        for one, some in zip(named, books, strict=True):
            if some and all(book.extent and book.extent.is_incomplete for book in some):
                gaps = [gap for book in some if book.extent for gap in book.extent.missing]
                if not one.juan or any(a <= n <= b for n in one.juan for a, b in gaps):
                    yield one.title


def _headings(locator: Locator) -> list[str]:
    return [fold_widely(heading) for _, heading in locator.chapters if heading]


def _is_in(named: Named, locator: Locator) -> bool:
    """《赵充国传》 is in 趙充國辛慶忌傳."""
    name = _KIND_OF_CHAPTER.sub("", fold_widely(named.chapter or ""))
    return bool(name) and any(name in heading for heading in _headings(locator))


def plain_title(title: str) -> str:
    return _TITLE_WORDS.sub("", fold_widely(title))


def _parts(words: str) -> list[str]:
    parts = ("".join(filter(is_compared, part)) for part in _ELISION.split(words))
    return list(filter(None, parts))


def _marked(words: str, location: Location) -> str:
    spoken = _ELISION.sub(lambda mark: " " * len(mark[0]), words)
    offsets = [at for at, character in enumerate(spoken) if is_compared(character)]
    for quoted, printed in reversed(location.differences):
        start = offsets[quoted.start] if quoted.start < len(offsets) else offsets[-1] + 1
        stop = offsets[quoted.stop - 1] + 1 if quoted.stop > quoted.start else start
        words = f"{words[:start]}【{words[start:stop]}→{printed}】{words[stop:]}"
    return words


def with_comments(document: Document, found: Sequence[tuple[Quoted, Finding]]) -> bytes:
    """A finding in a note is set at its call, since Word shows no comment on a note."""
    for quoted, finding in found:
        runs = quoted.paragraph.runs
        first = max(n for n, (at, _) in enumerate(runs) if at <= quoted.span.start)
        last = max(n for n, (at, _) in enumerate(runs) if at < max(1, quoted.span.stop))
        anchors = [Run(runs[n][1], document) for n in (first, max(first, last))]  # type: ignore[arg-type]
        comment = document.add_comment(anchors, say("comment", finding=finding), "Kaoju", "K")
        del comment._comment_elm.attrib[
            qn("w:date")
        ]  # so that the same findings give the same file
    saved = io.BytesIO()
    document.save(saved)
    return rezipped(saved)
