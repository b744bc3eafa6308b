"""Make each book's record from its files, the catalogue and the researcher's corrections."""

import logging
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path

from pipeline.contracts.sources import Book, BookDetails
from pipeline.errors import KaojuError
from pipeline.sources.kanripo.catalog import Catalog
from pipeline.sources.kanripo.scope import Selection
from pipeline.sources.kanripo.textfile import peek
from pipeline.text.folding import fold

log = logging.getLogger(__name__)


def read_books(selection: Selection, corrections: Mapping[str, BookDetails]) -> list[Book]:
    books = []
    for class_id, members in groupby(selection.books, key=lambda book_id: book_id[:4]):
        catalog = Catalog(selection.corpus, class_id)
        for book_id in members:
            book = _record(book_id, selection.books[book_id], catalog.get(book_id))
            if book_id in corrections:
                book = corrections[book_id].applied_to(book)
            elif book_id not in catalog:
                log.warning(
                    "%s is not in the catalogue, so its author and date are unknown. Run "
                    "'kaoju fetch KR-Catalog', or give them under 'books' in project.yaml.",
                    book_id,
                )
            if not book.title:
                remedy = "begin its files with a line such as '#+TITLE: 春秋繁露'."
                raise KaojuError("the book has no title", remedy, selection.corpus / book_id)
            books.append(book)
    return books


def _record(book_id: str, files: list[Path], listed: Book | None) -> Book:
    """The files' title stands, unless the book itself prints the catalogue's and not theirs."""
    title, opening = next((found for found in map(peek, files) if found[0]), ("", ""))
    if not listed:
        return Book(id=book_id, title=title)
    if not title or (fold(title) not in fold(opening) and fold(listed.title) in fold(opening)):
        return listed
    return listed.model_copy(update={"title": title})
