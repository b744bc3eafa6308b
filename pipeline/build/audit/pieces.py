"""Read a project's sources anew, trusting nothing that a build wrote but its reading of scans."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from pipeline.build.project import Project
from pipeline.contracts.artifacts import SCAN_PAGES
from pipeline.contracts.screening import Fragment
from pipeline.contracts.sources import Book, Piece
from pipeline.sources.documents.reader import read_documents
from pipeline.sources.kanripo.books import read_books
from pipeline.sources.kanripo.reader import read_pieces


def own_books(project: Project) -> Iterator[tuple[Book, list[Piece]]]:
    """Scans stand as the last build recognised them, with the corrections as they are now."""
    yield from read_documents(project.sources)
    if project.has_pictures and (path := project.path(SCAN_PAGES)).is_file():
        from pipeline.sources.scans.reader import read_scans

        yield from read_scans(SCAN_PAGES.read(path), project.sources, project.corrections)


@dataclass(frozen=True)
class FreshPool:
    """Its fragments can be read more than once, like those of a file."""

    project: Project

    @cached_property
    def _books(self) -> list[Book]:
        return read_books(self.project.selection, self.project.settings.books)

    @cached_property
    def _documents(self) -> list[Piece]:
        return [piece for _, pieces in own_books(self.project) for piece in pieces]

    def pieces(self) -> Iterator[Piece]:
        yield from read_pieces(self.project.selection, self._books)
        yield from self._documents

    def __iter__(self) -> Iterator[Fragment]:
        return (piece.fragment for piece in self.pieces())
