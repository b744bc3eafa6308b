"""Read a project's sources anew, trusting nothing that a build wrote."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from pipeline.build.project import Project
from pipeline.contracts.screening import Fragment
from pipeline.contracts.sources import Book, Piece
from pipeline.sources.documents.reader import read_documents
from pipeline.sources.kanripo.books import read_books
from pipeline.sources.kanripo.reader import read_pieces


@dataclass(frozen=True)
class FreshPool:
    """Its fragments can be read more than once, like those of a file."""

    project: Project

    @cached_property
    def _books(self) -> list[Book]:
        return read_books(self.project.selection, self.project.settings.books)

    @cached_property
    def _documents(self) -> list[Piece]:
        return [piece for _, pieces in read_documents(self.project.sources) for piece in pieces]

    def pieces(self) -> Iterator[Piece]:
        yield from read_pieces(self.project.selection, self._books)
        yield from self._documents

    def __iter__(self) -> Iterator[Fragment]:
        return (piece.fragment for piece in self.pieces())
