"""Recognised pages become fragments."""

from collections.abc import Iterable, Iterator

from pipeline.contracts.corrections import CorrectionsFile
from pipeline.contracts.scans import ScanPage
from pipeline.contracts.screening import Fragment
from pipeline.contracts.sources import Book, Locator, unzip
from pipeline.sources.documents.folder import SourceFolder
from pipeline.sources.scans.reader import read_scans


def cut_scans(
    pages: Iterable[ScanPage], *, sources: SourceFolder, corrections: CorrectionsFile
) -> tuple[Iterator[Fragment], Iterator[Locator], list[Book]]:
    books = list(read_scans(pages, sources, corrections))
    return *unzip(piece for _, pieces in books for piece in pieces), [book for book, _ in books]
