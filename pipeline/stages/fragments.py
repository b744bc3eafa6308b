"""Stage 2.1: the books in scope become the fragment pool."""

from collections.abc import Iterator
from itertools import tee

from pipeline.contracts.screening import Fragment
from pipeline.contracts.sources import Locator, Shelf
from pipeline.sources.kanripo.reader import read_books, read_pieces
from pipeline.sources.kanripo.scope import Selection


def cut_fragments(*, books: Selection) -> tuple[Iterator[Fragment], Iterator[Locator], Shelf]:
    for_texts, for_places = tee(read_pieces(books))
    return (
        (piece.fragment for piece in for_texts),
        (piece.locator for piece in for_places),
        Shelf(books=read_books(books)),
    )
