"""The workspace's books: find them in the catalogue, and fetch them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pipeline.build.progress import Progress, Watcher
from pipeline.contracts.base import validate
from pipeline.contracts.errors import KaojuError
from pipeline.corpus.kanripo.catalog import Catalog, read_classes
from pipeline.corpus.kanripo.downloads import CATALOG, GAIJI, Fetched, fetch
from pipeline.corpus.kanripo.scope import BOOK_ID, books_on_disk, check_ids, whole_ids
from pipeline.corpus.pieces import Book
from pipeline.llm.settings import SettingsFile
from pipeline.project.workspace import WorkspaceFolder
from pipeline.text.folding import fold

_TABLES = {"catalog": CATALOG, "catalogue": CATALOG, "gaiji": GAIJI}


@dataclass(frozen=True)
class Listing:
    id: str
    title: str
    dynasty: str
    authors: list[str]
    on_disk: bool


@dataclass(frozen=True)
class BookClass:
    """A class or division of the catalogue."""

    id: str
    name: str
    books: int
    on_disk: int


def find_books(query: str, corpus: Path) -> list[Listing]:
    """List the books in which every word of the query is part of the id, title, date or a name."""
    catalog, on_disk = Catalog(corpus), set(books_on_disk(corpus))
    if not catalog:
        raise KaojuError(f"there is no catalogue in {corpus}", "run 'kaoju fetch KR-Catalog'.")
    words = re.sub("[《》〈〉，、]", " ", fold(query)).lower().split()
    return [
        Listing(book.id, book.title, book.dynasty, _names(book), book.id in on_disk)
        for book in catalog.values()
        if (entry := fold(" ".join([book.id, book.title, book.dynasty, *_names(book)])).lower())
        and all(word in entry for word in words)
    ]


def _names(book: Book) -> list[str]:
    return [person.name for person in book.authors + book.commentators]


def book_classes(corpus: Path) -> list[BookClass]:
    listed, on_disk = list(Catalog(corpus)), books_on_disk(corpus)

    def count(books: list[str], prefix: str) -> int:
        return sum(book.startswith(prefix) for book in books)

    return [
        BookClass(prefix, name, count(listed, prefix), count(on_disk, prefix))
        for prefix, name in read_classes(corpus).items()
    ]


def mirror_of(workspace: WorkspaceFolder, given: str | None) -> str:
    mirror = given or workspace.environment().get("KAOJU_MIRROR") or workspace.settings().mirror
    return validate(SettingsFile, {"mirror": mirror}, Path("--mirror or KAOJU_MIRROR")).mirror


def fetch_books(ids: Sequence[str], corpus: Path, mirror: str, watch: Watcher) -> list[Fetched]:
    """Get the catalogue and the gaiji table if they are missing, and then the books."""
    tables = {_TABLES.get(id_.lower().removeprefix("kr-")) for id_ in ids}
    scope = [id_ for id_ in ids if id_.lower().removeprefix("kr-") not in _TABLES]
    check_ids(scope)
    scope = whole_ids(scope)
    results = _download([CATALOG, GAIJI], corpus, mirror, watch)
    if not all(map(BOOK_ID.fullmatch, scope)):  # a class cannot be listed without the catalogue
        _check(results, {CATALOG}, mirror)
    books = sorted({book for id_ in scope for book in _members(id_, corpus)})
    results += _download(books, corpus, mirror, watch)
    _check(results, {*scope, *filter(None, tables)}, mirror)
    return sorted(results)


def _download(names: Sequence[str], corpus: Path, mirror: str, watch: Watcher) -> list[Fetched]:
    results: list[Fetched] = []
    watch(progress := Progress("", "fetch", "working", total=len(names)))
    for result in fetch(names, corpus, mirror):
        results.append(result)
        news = f"{result.repository} {result.detail[:12]}" if result.outcome == "fetched" else ""
        watch(replace(progress, done=len(results), message=news))
    return results


def _members(scope_id: str, corpus: Path) -> list[str]:
    if BOOK_ID.fullmatch(scope_id):
        return [scope_id]  # some repositories have no entry in the catalogue
    if listed := Catalog(corpus, scope_id):
        return list(listed)
    remedy = "find ids with 'kaoju catalog TITLE'."
    raise KaojuError(f"unknown scope '{scope_id}': the catalogue has no books under it", remedy)


def _check(results: list[Fetched], asked_by_name: set[str], mirror: str) -> None:
    """Some books of a class have no repository, which is no failure unless one was named."""
    faults = [
        f"{name}: {detail or 'there is no such repository'}"
        for name, outcome, detail in sorted(results)
        if outcome == "failed" or (outcome == "absent" and name in asked_by_name)
    ]
    if faults:
        host = mirror.split("/")[2].rpartition("@")[2]
        raise KaojuError(
            "\n  ".join([f"{len(faults)} could not be fetched from {host}:", *faults[:20]]),
            "check the ids and the network, or set 'mirror' in kaoju.yaml. "
            "Run the command again to fetch only what is still missing.",
        )
