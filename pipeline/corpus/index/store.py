"""The index's file: each page's text and locator, and for each character the pages that hold it.

SQLite's FTS5 keeps the lists of pages. It has no positions, which would triple its size and could
not follow a sentence across a note in any case. So it only narrows a search down, and the pages'
own text decides. A book goes in with one transaction, so a kill leaves the others whole.
"""

import re
import sqlite3
import zlib
from bisect import bisect_right
from codecs import utf_16_le_decode
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple, Self

from pydantic_core import to_json

from pipeline.corpus.pieces import Book, Locator, Piece
from pipeline.text.folding import fold_widely
from pipeline.text.quotations import blank_notes

LOOKAHEAD = 7
"""A page is also listed under so many characters that follow it, since a word may run on."""
_BLOCK = 8
"""So many locators are compressed together."""
_SEARCHED = re.compile(r"[^\W_]|[〓□]")
_PATIENCE = 600

_SCHEMA = """
    PRAGMA page_size = 16384;
    CREATE TABLE IF NOT EXISTS books (
        id TEXT PRIMARY KEY, stamp TEXT, first INTEGER, pages INTEGER, characters INTEGER, record TEXT
    );
    CREATE TABLE IF NOT EXISTS pages (number INTEGER PRIMARY KEY, continues INTEGER, text BLOB);
    CREATE TABLE IF NOT EXISTS locators (first INTEGER PRIMARY KEY, block BLOB);
    CREATE TABLE IF NOT EXISTS forms (folded TEXT, printed TEXT, PRIMARY KEY (folded, printed)) WITHOUT ROWID;
    CREATE VIRTUAL TABLE IF NOT EXISTS holding
        USING fts5(characters, content='', detail=none, columnsize=0, tokenize='ascii');
"""


_HOLDING = "SELECT rowid FROM holding WHERE holding MATCH ? AND rowid >= ? AND rowid < ?"


def _wanted(characters: str, numbers: range) -> tuple[str, int, int]:
    quoted = (f'"{character}"' for character in set(characters[: LOOKAHEAD + 1]))
    return " ".join(quoted), numbers.start, numbers.stop


class Page(NamedTuple):
    text: str
    continues: bool


class Entry(NamedTuple):
    """A book made ready for the index, which is most of the work."""

    book: str
    record: str
    pages: list[Page]
    tokens: list[str]
    blocks: list[bytes]
    variants: str
    """The characters in it that fold to others."""

    @classmethod
    def of(cls, read: Iterable[Piece | Book]) -> Self:
        """From a book's pieces, and its record."""
        pages, blocks, block = list[Page](), list[bytes](), list[bytes]()
        for item in read:
            if not isinstance(item, Piece):
                book = item
                continue
            pages.append(Page(item.fragment.original_text, item.locator.continues and bool(pages)))
            block.append(item.locator.model_dump_json().encode())
            if len(block) == _BLOCK:
                blocks.append(zlib.compress(b"\n".join(block)))
                block.clear()
        blocks += [zlib.compress(b"\n".join(block))] if block else []
        printed = "".join(set[str]().union(*(page.text for page in pages)))
        variants = "".join(a for a, b in zip(printed, fold_widely(printed), strict=True) if a != b)
        return cls(book.id, book.model_dump_json(), pages, [*_tokens(pages)], blocks, variants)


def _tokens(pages: Sequence[Page]) -> Iterator[str]:
    starts = [number for number, page in enumerate(pages) if not page.continues]
    for first, last in pairwise([*starts, len(pages)]):
        texts = [page.text for page in pages[first:last]]
        run = fold_widely("".join(texts))
        readings = {run, blank_notes(run)}
        for start, end in pairwise(accumulate(map(len, texts), initial=0)):
            following = (_next_characters(reading, end) for reading in readings)
            yield " ".join(set(run[start:end]).union(*following))


def _next_characters(text: str, start: int) -> list[str]:
    length = 2 * LOOKAHEAD
    while len(found := _SEARCHED.findall(text, start, start + length)) < LOOKAHEAD:
        if start + length >= len(text):
            break
        length *= 8
    return found[:LOOKAHEAD]


@dataclass(frozen=True)
class Shelved:
    """A book in the index. Its pages have these numbers."""

    id: str
    stamp: str
    numbers: range
    characters: int
    _record: str

    @property
    def has_extent(self) -> bool:
        """Told without parsing its record, since it is asked of every book at every search."""
        return '"extent":' in self._record

    @cached_property
    def book(self) -> Book:
        return Book.model_validate_json(self._record)


class Index:
    def __init__(self, file: Path | str) -> None:
        self._database = sqlite3.connect(file, timeout=_PATIENCE, isolation_level=None)
        self.page = lru_cache(maxsize=256)(self._page)
        self._block = lru_cache(maxsize=16)(self._read_block)
        try:
            self._database.executescript(_SCHEMA)
            self._list_books()
        except sqlite3.Error:
            self.close()
            raise

    def close(self) -> None:
        self._database.close()

    def _list_books(self) -> None:
        rows = self._database.execute("SELECT * FROM books ORDER BY first, pages")
        self._in_order = [
            Shelved(book, stamp, range(first, first + pages), characters, record)
            for book, stamp, first, pages, characters, record in rows
        ]
        self._firsts = [shelved.numbers.start for shelved in self._in_order]
        self.books = {shelved.id: shelved for shelved in self._in_order}

    # Reading

    def hold_still(self) -> None:
        """Until it is closed, no other process can change it."""
        self._database.execute("BEGIN")
        self._list_books()

    def holding(self, characters: str, numbers: range) -> list[int]:
        """The pages on which a term that opens with these characters may begin."""
        return [n for (n,) in self._database.execute(_HOLDING, _wanted(characters, numbers))]

    def texts_holding(self, characters: str, numbers: range) -> Iterator[tuple[int, str]]:
        """The same with their text."""
        sql = f"SELECT number, text FROM pages WHERE number IN ({_HOLDING})"
        rows = self._database.execute(sql, _wanted(characters, numbers))
        return ((number, utf_16_le_decode(text)[0]) for number, text in rows)

    def forms(self, folded: str) -> str:
        """All the ways in which the books print a character."""
        rows = self._database.execute("SELECT printed FROM forms WHERE folded = ?", (folded,))
        return folded + "".join(printed for (printed,) in rows)

    def _page(self, number: int) -> Page | None:
        sql = "SELECT text, continues FROM pages WHERE number = ?"
        row = self._database.execute(sql, (number,)).fetchone()
        return row and Page(utf_16_le_decode(row[0])[0], bool(row[1]))

    def text(self, number: int) -> str:
        return page.text if (page := self.page(number)) else ""

    def runs_on(self, number: int) -> bool:
        """Whether this page goes on from the one before."""
        return bool((page := self.page(number)) and page.continues)

    def book_of(self, number: int) -> Shelved:
        return self._in_order[bisect_right(self._firsts, number) - 1]

    def locator(self, number: int) -> Locator:
        line = (number - self.book_of(number).numbers.start) % _BLOCK
        return Locator.model_validate_json(self._block(number - line)[line])

    def number_of(self, piece_id: str, book: Shelved) -> int | None:
        wanted = b'"piece_id":' + to_json(piece_id)
        for first in book.numbers[::_BLOCK]:
            for line, locator in enumerate(self._block(first)):
                if wanted in locator:
                    return first + line
        return None

    def _read_block(self, first: int) -> list[bytes]:
        sql = "SELECT block FROM locators WHERE first = ?"
        return zlib.decompress(self._database.execute(sql, (first,)).fetchone()[0]).split(b"\n")

    # Writing

    def put(self, entry: Entry, stamp: str) -> None:
        with self._database as database:
            database.execute("BEGIN IMMEDIATE")
            self._delete(entry.book)
            (first,) = database.execute(
                "SELECT coalesce(max(first + pages), 0) + 1 FROM books"
            ).fetchone()
            size = len(entry.pages), sum(len(page.text) for page in entry.pages)
            database.execute(
                "INSERT INTO books VALUES (?, ?, ?, ?, ?, ?)",
                (entry.book, stamp, first, *size, entry.record),
            )
            pages = (
                (n, p.continues, p.text.encode("utf-16-le"))
                for n, p in enumerate(entry.pages, first)
            )
            database.executemany("INSERT INTO pages VALUES (?, ?, ?)", pages)
            blocks = ((first + at * _BLOCK, block) for at, block in enumerate(entry.blocks))
            database.executemany("INSERT INTO locators VALUES (?, ?)", blocks)
            database.executemany(
                "INSERT INTO holding (rowid, characters) VALUES (?, ?)",
                enumerate(entry.tokens, first),
            )
            forms = zip(fold_widely(entry.variants), entry.variants, strict=True)
            database.executemany("INSERT OR IGNORE INTO forms VALUES (?, ?)", forms)

    def remove(self, book: str) -> None:
        with self._database as database:
            database.execute("BEGIN IMMEDIATE")
            self._delete(book)

    def _delete(self, book: str) -> None:
        """FTS5 does not keep what it was given, and must be told again in order to forget it."""
        database = self._database
        span = database.execute(
            "SELECT first, first + pages - 1 FROM books WHERE id = ?", (book,)
        ).fetchone()
        if span:
            rows = database.execute(
                "SELECT text, continues FROM pages WHERE number BETWEEN ? AND ?", span
            )
            pages = [Page(text.decode("utf-16-le"), continues) for text, continues in rows]
            sql = "INSERT INTO holding (holding, rowid, characters) VALUES ('delete', ?, ?)"
            database.executemany(sql, enumerate(_tokens(pages), span[0]))
            database.execute("DELETE FROM pages WHERE number BETWEEN ? AND ?", span)
            database.execute("DELETE FROM locators WHERE first BETWEEN ? AND ?", span)
            database.execute("DELETE FROM books WHERE id = ?", (book,))
