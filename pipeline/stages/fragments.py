"""Stage 2.1: the Kanripo books in scope become fragments."""

import logging
from collections.abc import Iterator, Mapping

from pipeline.contracts.screening import Fragment
from pipeline.contracts.sources import Book, BookDetails, Locator, unzip
from pipeline.sources.kanripo.books import read_books
from pipeline.sources.kanripo.reader import read_pieces
from pipeline.sources.kanripo.scope import Selection

log = logging.getLogger(__name__)


def cut_fragments(
    *, selection: Selection, books: Mapping[str, BookDetails]
) -> tuple[Iterator[Fragment], Iterator[Locator], list[Book]]:
    selection.warn_of_gaps()
    for book_id in sorted(books.keys() - selection.books.keys()):
        log.warning("project.yaml corrects the book %s, which is not in scope.", book_id)
    records = read_books(selection, books)
    return *unzip(read_pieces(selection, records)), records
