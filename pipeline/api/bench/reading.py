"""Search the library, and read on from any page."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import dropwhile, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from pipeline.api import Project, Workspace
from pipeline.api.bench import Download, Paged, Upload, call, job, paged
from pipeline.api.catalog import Listing
from pipeline.api.checks import check_paper
from pipeline.api.finding import witness_at
from pipeline.api.library import library, own_shelves, shelves_of
from pipeline.api.search import Filters, Hit, export_hits, nearest, parsed, search
from pipeline.api.survey import Survey
from pipeline.build.progress import Watcher
from pipeline.contracts.base import Model
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.corpus.files import DEFAULT_CORPUS
from pipeline.corpus.index.shelf import Shelf
from pipeline.corpus.kanripo.scope import BOOK_ID, books_on_disk
from pipeline.manuscript.checking.findings import Finding
from pipeline.manuscript.checking.papers import read_paper
from pipeline.manuscript.citeproc import citations_of
from pipeline.manuscript.finding import find
from pipeline.manuscript.places import Place
from pipeline.manuscript.settings import OWN_STYLES
from pipeline.paper.files import SCHOLARSHIP
from pipeline.paper.view import own_style
from pipeline.project.built import Built
from pipeline.project.project import ProjectFolder
from pipeline.screening.evidence import Witness, joined_text
from pipeline.text.quotations import locate

CONTEXT = 30
AROUND = 2
"""Pages on each side of the one that is opened."""


@dataclass(frozen=True)
class Leaf:
    """A page, as it is shown."""

    id: str
    book: str
    title: str
    dynasty: str
    position: str
    pages: str
    text: str
    notes: list[tuple[int, int]]
    sheet: str | None
    """The image that it was read from."""


def leaf_of(witness: Witness) -> Leaf:
    place, locator = Place([witness]), witness.locator
    book = witness.book
    where = place.title, book.dynasty, place.position, place.pages
    return Leaf(witness.piece_id, book.id, *where, witness.text, [*locator.notes], locator.sheet)


@contextmanager
def shelves(workspace: Workspace, project: ProjectFolder | None) -> Iterator[list[Shelf]]:
    """Every book on disk, and the project's own texts."""
    corpus = project.corpus if project else workspace.path / DEFAULT_CORPUS
    with ExitStack() as stack:
        own = stack.enter_context(own_shelves(project)) if project else []
        wanted = books_on_disk(corpus) or not own
        yield [*([stack.enter_context(library(workspace._folder, corpus))] if wanted else []), *own]


def _folder(workspace: Workspace, name: str | None) -> ProjectFolder | None:
    return workspace.project(name)._folder if name else None


def located(some: list[Shelf], piece_id: str) -> tuple[Shelf, int]:
    for shelf in some:
        if (number := shelf.number_of(piece_id)) is not None:
            return shelf, number
    raise KaojuError(f"there is no piece '{piece_id}'", "find its id by a search.")


# Searching


class Asked(Model):
    words: str
    project: str | None = None
    in_scope: bool = False
    book: str = ""
    dynasty: str = ""
    voice: str = ""
    first_year: int | None = None
    last_year: int | None = None


@dataclass(frozen=True)
class Found:
    hits: Paged[Hit]
    by_book: list[tuple[str, str, int]]
    """The id, title and count of each, before one is chosen."""
    by_dynasty: list[tuple[str, int]]
    nearest: list[Hit]


def _hits(workspace: Workspace, asked: Asked) -> tuple[list[Hit], list[Hit]]:
    """With the nearest passages, if there are none."""
    query, project = parsed(asked.words), _folder(workspace, asked.project)
    is_dated = asked.first_year is not None or asked.last_year is not None
    first, last = sorted((asked.first_year or -9999, asked.last_year or 9999))
    years = (first, last) if is_dated else None
    filters = Filters(asked.dynasty or None, asked.voice or None, years)
    with shelves_of(project) if project and asked.in_scope else shelves(workspace, project) as some:
        hits = search(some, query, CONTEXT, filters)
        return hits, [] if hits or any(filters) else nearest(some, query, CONTEXT)


@call
def find_words(workspace: Workspace, asked: Asked, page: int) -> Found:
    hits, near = _hits(workspace, asked)
    books = Counter((hit.book, hit.title) for hit in hits).most_common()
    chosen = [hit for hit in hits if asked.book in ("", hit.book)]
    dynasties = Counter(hit.dynasty for hit in chosen if hit.dynasty)
    return Found(
        paged(chosen, page, lambda hit: hit),
        [(*b, n) for b, n in books],
        [*dynasties.items()],
        near,
    )


@call
def export_found(workspace: Workspace, asked: Asked) -> Download:
    with TemporaryDirectory() as folder:
        hits = [hit for hit in _hits(workspace, asked)[0] if asked.book in ("", hit.book)]
        export_hits(hits, file := Path(folder, "检索结果.xlsx"))
        return Download(file.name, file.read_bytes())


# Reading


@dataclass(frozen=True)
class Opening:
    leaves: list[Leaf]
    marked: dict[str, tuple[int, int]]
    """By page, the stretch of the words that were asked for."""
    earlier: str | None
    later: str | None
    """The pages from which to read on."""


@call
def read(workspace: Workspace, project: str | None, piece_id: str, words: str) -> Opening:
    folder = _folder(workspace, project)
    if folder and (run := _scholarship_from(folder, piece_id)):
        return Opening([*map(leaf_of, run)], _marked(words, run), None, None)
    with shelves(workspace, folder) as some:
        shelf, number = located(some, piece_id)
        book = shelf.index.book_of(number).numbers
        numbers = range(max(book.start, number - AROUND), min(book.stop, number + AROUND + 1))
        run = [witness_at(shelf, n) for n in numbers]
        ends = (numbers.start - 1, numbers.stop)
        earlier, later = (shelf.index.locator(n).piece_id if n in book else None for n in ends)
    return Opening(
        [*map(leaf_of, run)], _marked(words, run[number - numbers.start :]), earlier, later
    )


def _scholarship_from(project: ProjectFolder, piece_id: str) -> list[Witness]:
    """A modern work is on no shelf."""
    built = Built(project)
    pages = (
        built.read(SCHOLARSHIP) if piece_id.startswith("doc:") and built.has(SCHOLARSHIP) else []
    )
    return [*islice(dropwhile(lambda page: page.piece_id != piece_id, pages), AROUND)]


def _marked(words: str, run: list[Witness]) -> dict[str, tuple[int, int]]:
    if not words:
        return {}
    quoted, text = find(words, run, inline=True, abridged=True), joined_text(run)
    if not (span := (quoted.span or slice(0, len(text))) if quoted else locate(words, text)):
        return {}
    touched = Place(run, span).piece_ids
    pages = ((at, page) for at, page in Place(run).with_offsets() if page.piece_id in touched)
    return {page.piece_id: (span.start - at, span.stop - at) for at, page in pages}


class Selection(Model):
    """From a character of one page to one of the same or a later page, counted in code points."""

    first: str
    start: int
    last: str
    stop: int

    def place(self, some: list[Shelf]) -> Place:
        (shelf, first), (_, last) = located(some, self.first), located(some, self.last)
        run = [witness_at(shelf, number) for number in range(first, last + 1)][: 2 * AROUND + 1]
        span = slice(self.start, len(joined_text(run[:-1])) + self.stop)
        return Place(run, span)


def style_of(project: ProjectFolder | None) -> str:
    return own_style(project.settings.style) if project else OWN_STYLES[0]


@call
def citation(workspace: Workspace, project: str | None, selection: Selection) -> str:
    folder = _folder(workspace, project)
    with shelves(workspace, folder) as some:
        (text,) = citations_of([selection.place(some)], style_of(folder))
    return text


# Books


@dataclass(frozen=True)
class Catalogue:
    is_here: bool
    """False until the catalogue is fetched."""
    books: Paged[Listing]


@call
def catalogue(workspace: Workspace, project: str | None, words: str, page: int) -> Catalogue:
    """With no words, the books on disk."""
    folder, books = _folder(workspace, project), None
    with suppress(KaojuError):
        listed = workspace.catalog(words, corpus=folder.corpus if folder else DEFAULT_CORPUS)
        books = sorted(
            (b for b in listed if words.strip() or b.on_disk), key=lambda b: not b.on_disk
        )
    return Catalogue(books is not None, paged(books or [], page, lambda book: book))


@call
def titles(project: Project, scope: list[str]) -> dict[str, str]:
    """Of the books in a scope, as far as the catalogue knows them."""
    folder = project._folder
    wanted = {match[0] for typed in scope if (match := BOOK_ID.search(typed))}
    with suppress(KaojuError):
        listed = Workspace(folder.workspace.root).catalog("", corpus=folder.corpus)
        return {book.id: book.title for book in listed if book.id in wanted}
    return {}


@call
def incomplete_books(project: Project) -> list[str]:
    """What the electronic texts in scope lack, in a sentence each."""
    folder, cite = project._folder, Phrasebook("manuscript/citation")
    if not (scope := folder.settings.scope):
        return []
    with library(folder.workspace, folder.corpus, scope) as shelf:
        books = [shelved.book for shelved in shelf.books if shelved.has_extent]
    return [cite("extent", book=b).strip() for b in books if b.extent and b.extent.is_incomplete]


@job
def fetch(workspace: Workspace, ids: list[str], *, progress: Watcher) -> None:
    workspace.fetch(ids, progress=progress)


@job
def survey(project: Project, *, progress: Watcher) -> Survey:
    return project.survey(progress=progress)


# Checking anyone's paper


@call
def check_quotations(workspace: Workspace, project: str | None, file: Upload) -> list[Finding]:
    return _checked(workspace, project, file)[0]


@call
def commented_copy(workspace: Workspace, project: str | None, file: Upload) -> Download:
    if not (copy := _checked(workspace, project, file)[1]):
        raise KaojuError("only a docx with quotations can have comments", "check such a file.")
    return Download(copy.name, copy.read_bytes())


def _checked(
    workspace: Workspace, project: str | None, file: Path
) -> tuple[list[Finding], Path | None]:
    paper = read_paper(file)
    with shelves(workspace, _folder(workspace, project)) as some:
        checked = check_paper(paper, file, some[0], workspace.path / DEFAULT_CORPUS, None)
    return checked.findings, checked.copy
