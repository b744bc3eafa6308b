"""Open the index of the books, or of a project's own texts, brought up to date."""

import logging
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from pipeline.build.progress import Progress, Watcher, unwatched
from pipeline.contracts.errors import KaojuError
from pipeline.corpus.index.shelf import Shelf
from pipeline.corpus.index.store import Entry, Index
from pipeline.corpus.index.upkeep import name_of, open_index, sources_of, stamp_of, update
from pipeline.corpus.kanripo.scope import (
    NotOnDiskError,
    books_in,
    books_on_disk,
    portions_of,
    warn_of_gaps,
)
from pipeline.corpus.kanripo.sequence import warn_of_extent
from pipeline.project.project import ProjectFolder
from pipeline.project.workspace import WorkspaceFolder
from pipeline.scans.files import SCAN_PAGES

log = logging.getLogger(__name__)

_MOST_NAMED = 5


@dataclass(frozen=True)
class Indexed:
    books: int
    pages: int
    characters: int
    updated: int
    """Of the books."""


@contextmanager
def _opened(workspace: WorkspaceFolder, name: str) -> Iterator[Index]:
    try:
        with closing(open_index(workspace.index, name)) as index:
            yield index
    except (sqlite3.Error, zlib.error) as error:
        remedy = (
            "check that the disk has room, and delete this folder. It is made anew, at no cost."
        )
        raise KaojuError(f"the index cannot be used: {error}", remedy, workspace.index) from None


@contextmanager
def library(
    workspace: WorkspaceFolder, corpus: Path, scope: Sequence[str] = (), watch: Watcher = unwatched
) -> Iterator[Shelf]:
    """The books in scope, or else all on disk. A book that cannot be read is left out, unless named."""
    if not (books := books_in(corpus, scope) if scope else books_on_disk(corpus)):
        remedy = (
            "run 'kaoju fetch KR-Catalog', 'kaoju catalog TITLE' for the ids, and 'kaoju fetch ID'."
        )
        raise NotOnDiskError(f"there are no books in {corpus}", remedy)
    warn_of_gaps(corpus, scope, books)
    with _opened(workspace, name_of(corpus, workspace.root)) as index:
        for gone in () if scope else index.books.keys() - set(books):
            index.remove(gone)
        progress = Progress("", "index", "working")
        faults = update(
            index,
            corpus,
            sources_of(corpus, books),
            lambda done, total: watch(replace(progress, done=done, total=total)),
        )
        for book, fault in faults.items():
            if len(faults) == len(books) or any(book in named for named in scope):
                raise fault
            log.warning("%s is left out: %s", book, fault)
        index.hold_still()
        yield Shelf(index, [index.books[b] for b in books if b in index.books], portions_of(scope))


@contextmanager
def shelves_of(
    project: ProjectFolder, scope: Sequence[str] = (), watch: Watcher = unwatched
) -> Iterator[list[Shelf]]:
    """The project's books and its own texts. A scope stands for both.

    The books are read by the newest rules, which give the same pieces and truer places.
    """
    shelves = []
    with ExitStack() as stack:
        if books := scope or project.settings.scope:
            shelf = stack.enter_context(library(project.workspace, project.corpus, books, watch))
            shelves.append(replace(shelf, corrections=project.settings.books))
        yield shelves if scope else shelves + stack.enter_context(own_shelves(project))


@contextmanager
def own_shelves(project: ProjectFolder) -> Iterator[list[Shelf]]:
    """One of its own texts, if it has any."""
    if project.sources.is_empty:
        yield []
    else:
        with _opened(project.workspace, f"project {project.name}") as index:
            yield [_own_texts(index, project)]


def _own_texts(index: Index, project: ProjectFolder) -> Shelf:
    files = project.sources.files
    read = [*files.values(), project.corrections.path, project.path(SCAN_PAGES)]
    stamp = stamp_of(
        (file for file in read if file.exists()), f"{sorted(files)} {project.edition}"
    ).stamp
    # The stamp counts the books too, so that a kill between two of them is noticed.
    if {shelved.stamp for shelved in index.books.values()} != {f"{stamp} {len(index.books)}"}:
        from pipeline.project.built import Built

        pieces, books = Built(project).sources.own_texts
        by_book = {book: [*some] for book, some in groupby(pieces, lambda p: p.locator.book)}
        for gone in index.books:
            index.remove(gone)
        for book in books:
            index.put(Entry.of([*by_book.get(book.id, ()), book]), f"{stamp} {len(books)}")
    index.hold_still()
    return Shelf(index, [*index.books.values()])


def warn_of_extents(shelf: Shelf) -> None:
    """So that finding nothing is not taken for a book's silence."""
    books = [shelved.book for shelved in shelf.books if shelved.has_extent]
    for book in books[:_MOST_NAMED]:
        warn_of_extent(book)
    if others := books[_MOST_NAMED:]:
        log.warning(
            "%d more of these books are incomplete or repeat a 卷. A search of one with --scope says how.",
            len(others),
        )


def bring_up_to_date(workspace: WorkspaceFolder, corpus: Path, watch: Watcher) -> Indexed:
    seen = [Progress("", "index", "working")]

    def note(progress: Progress) -> None:
        seen[0] = progress
        watch(progress)

    with library(workspace, corpus, watch=note) as shelf:
        return Indexed(
            books=len(shelf.books),
            pages=sum(len(shelved.numbers) for shelved in shelf.books),
            characters=sum(shelved.characters for shelved in shelf.books),
            updated=seen[0].total,
        )
