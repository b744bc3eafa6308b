"""The texts of the library's works, from the project's `scholarship/`: read, and cited by printed page."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise, zip_longest
from pathlib import Path

from pipeline.contracts.errors import KaojuError
from pipeline.corpus.documents.reader import read_documents
from pipeline.corpus.pieces import Book, Locator, Person, Piece
from pipeline.literature.library import Library, Work
from pipeline.manuscript.audit import letters
from pipeline.manuscript.draft import Block, Cited, Draft, Paragraph, Quotation
from pipeline.manuscript.finding import find
from pipeline.paper.files import SCHOLARSHIP_PREFIX, ScholarshipFolder
from pipeline.screening.evidence import Evidence, Witness, runs
from pipeline.text.bm25 import Ranker
from pipeline.text.folding import fold
from pipeline.text.han import HAN_RUN

log = logging.getLogger(__name__)

MOST_PAGES = 16
"""Of all the texts together, in one question."""
_HEAD = 300
"""A work's title stands within so many characters of its start."""
_SHORTEST_TITLE = 4


def read_fulltexts(library: Library, *, scholarship: ScholarshipFolder) -> list[Witness]:
    witnesses: list[Witness] = []
    files: dict[str, Path] = {}
    for book, pieces in read_documents(scholarship):
        file = scholarship.folder / pieces[0].locator.file
        work = _work_of(file, pieces, library)
        if files.setdefault(work.key, file) != file:
            cause = f"this and {files[work.key].name} are both texts of {work.title}"
            raise KaojuError(cause, "keep one of them.", file)
        witnesses += _witnesses(book, pieces, work, _first_page(file, pieces, work))
    for scan in sorted({*scholarship.documents, *scholarship.images} - {*files.values()}):
        log.warning("%s has no text, and is not read. Give it a text layer, or retype it.", scan)
    return witnesses


def _work_of(file: Path, pieces: list[Piece], library: Library) -> Work:
    """By its key as the file's name; else by the longest title in that name, or at its head."""
    if keyed := [w for key, w in library.by_key.items() if key.casefold() == file.stem.casefold()]:
        return keyed[0]
    head = "".join(piece.fragment.original_text for piece in pieces[:8])[:_HEAD]
    titles = [(letters(work.title), work) for work in library.works]
    for text in (letters(file.stem), letters(head)):
        named = [(t, work) for t, work in titles if len(t) >= _SHORTEST_TITLE and t in text]
        outermost = [work for t, work in named if not any(t in o and t != o for o, _ in named)]
        if len(outermost) == 1:
            return outermost[0]
    raise KaojuError(
        "this text cannot be tied to one work of the project's references",
        "add its entry there, and name the file by its title or its key. "
        "'kaoju cite FILE --keys' lists the keys.",
        file,
    )


def _first_page(file: Path, pieces: list[Piece], work: Work) -> int | None:
    """For a PDF that does not label its pages: as they are printed, or as the entry counts them."""
    if pieces[0].locator.pagination != "pdf":
        return None
    from pipeline.corpus.documents.pdf import first_printed_number, page_labels

    listed = re.fullmatch(r"(\d+)\W+(\d+)", work.csl.get("page", ""))
    if listed and int(listed[2]) - int(listed[1]) + 1 == len(page_labels(file)[1]):
        return int(listed[1])
    return first_printed_number(file)


def _witnesses(book: Book, pieces: list[Piece], work: Work, first: int | None) -> Iterator[Witness]:
    entry = Book(
        id=SCHOLARSHIP_PREFIX + book.id.removeprefix("doc:"),
        title=work.title,
        title_is_fixed=True,
        authors=[Person(name=name) for name in work.authors],
        year=work.year,
        work=work.key,
    )
    previous = None
    for fragment, locator in pieces:
        piece_id = entry.id + locator.piece_id.removeprefix(book.id)
        renamed = locator.model_copy(update={"piece_id": piece_id, "book": entry.id})
        yield Witness(
            text=fragment.original_text,
            locator=_as_printed(renamed, first),
            book=entry,
            previous=previous if locator.continues else None,
            records=[],
        )
        previous = piece_id


def _as_printed(locator: Locator, first: int | None) -> Locator:
    """A cover before the first printed page keeps its place in the file."""
    if first is None or (page := first + int(locator.page or 1) - 1) < 1:
        return locator
    return locator.model_copy(update={"pagination": "page", "page": str(page)})


def pages_on(subject: str, pages: Sequence[Witness], most: int = MOST_PAGES) -> list[Witness]:
    """Of each work in turn, those nearest to the subject. An opening says what a work holds."""
    pairs = (a + b for run in HAN_RUN.findall(fold(subject)) for a, b in pairwise(run))
    ranker = Ranker((page.text for page in pages), [dict.fromkeys(pairs, 1.0)])
    scores = {page.piece_id: ranker.scores(page.text)[0] for page in pages}
    works = []
    for _, (opening, *rest) in groupby(pages, key=lambda page: page.book.id):
        rest.sort(key=lambda page: -scores[page.piece_id])
        works.append([*rest[:1], opening, *rest[1:]])
    works.sort(key=lambda ranked: -scores[ranked[0].piece_id])
    chosen = [page for turn in zip_longest(*works) for page in turn if page][:most]
    return [page for page in pages if page in chosen]


def tied_to_texts(draft: Draft, evidence: Evidence, library: Library) -> Draft:
    """Give 「words」[@key, 12] the pieces of that page, so that it is checked like any quotation."""

    def tied(cited: Cited, *, inline: bool) -> Cited:
        if cited.words is None or cited.piece_ids or not cited.references:
            return cited
        (key, typed), *others = cited.references
        work = library.by_key.get(key)
        pages = [page for page in evidence.scholarship if work and page.book.work == work.key]
        if named := [*map(int, re.findall(r"\d{1,5}", typed))]:
            printed = [*map(str, range(min(named), max(named) + 1))]
            if any(page.locator.pagination == "page" for page in pages):
                pages = [page for page in pages if page.locator.page in printed]
        found = (find(cited.words, run, inline=inline, abridged=True) for run in runs(pages))
        place = next(filter(None, found), None)
        piece_ids = place.piece_ids if place else tuple(page.piece_id for page in pages)
        return replace(cited, piece_ids=piece_ids, references=tuple(others)) if pages else cited

    def block_tied(block: Block) -> Block:
        if isinstance(block, Quotation):
            cited = tied(block.cited, inline=False)
            return replace(block, piece_ids=cited.piece_ids, references=cited.references)
        if not isinstance(block, Paragraph):
            return block
        parts = [*block.parts()]
        new = [part if isinstance(part, str) else tied(part, inline=True) for part in parts]
        return block if new == parts else replace(Paragraph.of(new), line=block.line)

    return Draft([*map(block_tied, draft.blocks)]) if evidence.scholarship else draft
