"""Read the books of a selection into pieces and book records."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby

from pipeline.contracts.screening import Fragment
from pipeline.contracts.sources import Book, Locator, Piece
from pipeline.errors import KaojuError
from pipeline.sources.kanripo.catalog import read_catalog
from pipeline.sources.kanripo.divisions import Division, after, divide
from pipeline.sources.kanripo.gaiji import read_gaiji
from pipeline.sources.kanripo.pages import Typesetter
from pipeline.sources.kanripo.scope import Selection
from pipeline.sources.kanripo.tags import PageTag
from pipeline.sources.kanripo.textfile import Stretch, TextFile
from pipeline.text.folding import fold

_ROMANISATION = re.compile(r"(?<=[^\x00-\u024f])[\s/]+[A-Za-z].*")


def read_books(selection: Selection) -> list[Book]:
    """Join each book's title, as its files give it, to its entry in the catalogue."""
    books = []
    for class_id, members in groupby(selection.books, key=lambda book_id: book_id[:4]):
        catalog = read_catalog(selection.corpus, class_id)
        for book_id in members:
            first = TextFile.read(selection.books[book_id][0])
            title = _title(first)
            listed = catalog.get(book_id, Book(id=book_id, title=title))
            opening = fold("".join(stretch.text for stretch in first.stretches)[:200])
            misspelt = fold(title) not in opening and fold(listed.title) in opening
            books.append(listed if misspelt else listed.model_copy(update={"title": title}))
    return books


def read_pieces(selection: Selection) -> Iterator[Piece]:
    """Yield the pieces in reading order, holding one file at a time."""
    gaiji = read_gaiji(selection.gaiji_table)
    for book_id, files in selection.books.items():
        reader = _BookReader(book_id, gaiji)
        for path in files:
            front = len(files) > 1 and path.stem.endswith("_000")
            yield from reader.read(TextFile.read(path), front=front, last=path == files[-1])


def _title(file: TextFile) -> str:
    if title := _ROMANISATION.sub("", file.header("TITLE")):
        return title
    raise KaojuError(
        "the file has no title", "add a first line such as '#+TITLE: 春秋繁露'.", file.path
    )


def _divided(file: TextFile, front: bool, last: bool) -> Iterator[tuple[Stretch, Division]]:
    colophon = file.sunken_ending() if last else None
    filled = (stretch for stretch in file.stretches if stretch.text.strip())
    for headers, group in groupby(filled, key=lambda stretch: stretch.headers):
        stretches = list(group)
        divisions = divide([stretch.text for stretch in stretches], headers, _title(file), front)
        for stretch, division in zip(stretches, divisions, strict=True):
            yield stretch, after(division) if colophon and stretch.line >= colophon else division


class _BookReader:
    def __init__(self, book_id: str, gaiji: Mapping[str, str]) -> None:
        self._book_id = book_id
        self._gaiji = gaiji
        self._uses: dict[str, int] = {}
        self._last_tag: PageTag | None = None

    def read(self, file: TextFile, *, front: bool, last: bool) -> Iterator[Piece]:
        typesetter = Typesetter(file.entities, self._gaiji)
        opening_tag = self._opening_tag(file)
        name = f"{self._book_id}/{file.path.name}"
        for division, pages in groupby(_divided(file, front, last), key=lambda page: page[1]):
            title, continues, typesetter.chapter = _title(file), False, None
            for stretch, _ in pages:
                tag = stretch.tag or opening_tag
                for page in typesetter.texts(stretch.text):
                    piece_id = self._new_id(tag)
                    locator = Locator(
                        piece_id=piece_id,
                        book=self._book_id,
                        edition=tag.edition,
                        work=division.work if division.work != title else None,
                        part=division.part,
                        division=division.name,
                        # The headings of a table of contents are not where its words stand.
                        chapters=page.chapters if division.part == "text" else [(0, None)],
                        pagination=tag.pagination,
                        page=tag.page,
                        notes=page.notes,
                        glyphs=page.glyphs,
                        file=name,
                        line=stretch.line,
                        continues=continues,
                    )
                    continues = True
                    yield Piece(
                        Fragment(piece_id=piece_id, source_file=title, original_text=page.text),
                        locator,
                    )
        self._last_tag = file.stretches[-1].tag or opening_tag

    def _new_id(self, tag: PageTag) -> str:
        use = self._uses[tag.id] = self._uses.get(tag.id, 0) + 1
        return tag.id if use == 1 else f"{tag.id}#{use}"

    def _opening_tag(self, file: TextFile) -> PageTag:
        """Find a tag for text that stands before the first one in a file."""
        number = file.path.stem.removeprefix(self._book_id).lstrip("_")
        first = next((stretch.tag for stretch in file.stretches if stretch.tag), None)
        # A page runs on from the last file only where the files do not start new leaves.
        if self._last_tag and file.header("LASTPB") and not (first and first.volume == number):
            return self._last_tag
        known = first or self._last_tag
        edition = known.edition if known else file.header("BASEEDITION")
        name = re.sub(r"[\s;\[\]]", "", f"pb:{self._book_id}_{edition}_{number}-0")
        return PageTag.parse(name).without_page()
