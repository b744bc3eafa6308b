"""Where a fragment comes from: its book and its place in that book."""

from typing import Literal, NamedTuple

from pipeline.contracts.base import Model
from pipeline.contracts.screening import Fragment

Part = Literal["text", "paratext", "tiyao", "kaozheng"]
"""The author's text; a preface, table of contents or appendix; the Qing editors' 提要 or 考證."""

Pagination = Literal["leaf", "page", "paragraph"]
"""A leaf and its side; a printed page and its column; a paragraph of an electronic text."""


class Person(Model):
    name: str
    dynasty: str = ""
    role: str = ""


class Book(Model):
    id: str
    title: str
    dynasty: str = ""
    authors: list[Person] = []
    """Those who wrote, compiled or translated the text."""
    commentators: list[Person] = []


class Shelf(Model):
    """The books in scope."""

    version: Literal[1] = 1
    books: list[Book]


class Locator(Model):
    version: Literal[1] = 1
    piece_id: str
    book: str
    edition: str
    work: str | None = None
    """The title of the work, where a repository holds several."""
    part: Part
    division: str | None
    """卷十六, or what stands in its place, such as 提要 or 拾遺."""
    chapters: list[tuple[int, str | None]]
    """Each 篇 on the page with the offset where it starts; None where it cannot be told."""
    pagination: Pagination
    page: str | None
    notes: list[tuple[int, int]]
    """The start and end of each interlinear note, its brackets included."""
    glyphs: list[tuple[int, str]]
    """The offset and entity of each character that the file could not encode."""
    file: str
    line: int
    continues: bool
    """Whether the text runs on from the fragment before it."""


class Piece(NamedTuple):
    fragment: Fragment
    locator: Locator
