"""Stage 2.1: the researcher's own texts become fragments."""

from collections.abc import Iterator

from pipeline.contracts.screening import Fragment
from pipeline.contracts.sources import Book, Locator, unzip
from pipeline.sources.documents.folder import SourceFolder
from pipeline.sources.documents.reader import read_documents


def cut_documents(
    *, sources: SourceFolder
) -> tuple[Iterator[Fragment], Iterator[Locator], list[Book]]:
    documents = list(read_documents(sources))
    pieces = (piece for _, pieces in documents for piece in pieces)
    return *unzip(pieces), [book for book, _ in documents]
