"""A piece: a fragment of text, with its book and its place in that book."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import tee
from operator import not_
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from pipeline.contracts.base import Line, Model, Text, Typed
from pipeline.text.dynasties import Years, years_of
from pipeline.text.han import NUMERAL, value_of

Part = Literal["text", "paratext", "tiyao", "kaozheng"]
"""The author's text; a preface, table of contents or appendix; the Qing editors' 提要 or 考證."""

Pagination = Literal["leaf", "page", "paragraph", "pdf", "image"]
"""A leaf and its side; a printed page and its column; a paragraph of an electronic text; the
position of a page in a PDF file that does not number its pages; the number of an image."""

SCAN = "SCAN"
"""The edition of what is read by OCR."""


class Fragment(Model):
    piece_id: Annotated[str, StringConstraints(strip_whitespace=True)]
    source_file: str
    # A `|` block typed by hand ends in a line break, and may be wrapped.
    original_text: Annotated[str, AfterValidator(lambda text: text.replace("\n", ""))]


class Person(Model):
    name: str
    dynasty: str = ""
    role: str = ""
    lived_in: int | None = None
    """Some year of their life."""


class Loss(Model):
    """A part of one of the researcher's files that is not in its pieces."""

    page: str | None = None
    """A page of a PDF that has no text."""
    after: str = ""
    words: str = ""
    """The stretch of the file in which characters are missing, and the words before it."""
    count: int = 0


Ranges = list[tuple[int, int]]
"""Runs of 卷, each by its first and last."""


_JUAN = re.compile(f"卷({NUMERAL})")


def juan_number(division: str | None) -> int | None:
    """卷二十四上 is 24, and so is its 考證."""
    found = _JUAN.search(division or "")
    return value_of(found[1]) if found else None


class Extent(Model):
    """How much of a book its electronic text holds, and how much of that is in scope."""

    listed: int | None = None
    """The number of its 卷 in the catalogue."""
    present: int
    missing: Ranges = []
    repeated: Ranges = []
    in_scope: Ranges = []
    """Empty if all of it is, or if only single pages are."""
    pages_only: bool = False

    @property
    def is_incomplete(self) -> bool:
        return bool(self.missing) or self.present < (self.listed or 0)

    @property
    def is_partial(self) -> bool:
        """Whether something of the book was not there to be read."""
        return self.is_incomplete or bool(self.in_scope) or self.pages_only


class Book(Model):
    version: Literal[1] = 1
    id: str
    title: str
    dynasty: str = ""
    authors: list[Person] = []
    """Those who wrote, compiled or translated the text."""
    commentators: list[Person] = []
    edition: str = ""
    """Where this is blank, the page tags name the edition."""
    place: str = ""
    publisher: str = ""
    year: str = ""
    title_is_fixed: bool = False
    """Whether a person gave the title, which then stands for every part of the book."""
    losses: list[Loss] = Field(default=[], exclude_if=not_)
    extent: Extent | None = Field(default=None, exclude_if=not_)
    """None where all of the book was read, as far as can be told."""
    work: str | None = Field(default=None, exclude_if=not_)
    """Of a modern scholar's text, its key in the library, by which it is cited."""

    @property
    def is_partial(self) -> bool:
        return bool(self.extent and self.extent.is_partial)

    @property
    def period(self) -> Years | None:
        """The dynasty in which it was written."""
        author = self.authors[0] if self.authors else Person(name="")
        return years_of(self.dynasty or author.dynasty, author.lived_in)

    @property
    def date(self) -> float:
        """A year of its author's life, or else the middle of its dynasty. The undated come last."""
        if self.authors and self.authors[0].lived_in is not None:
            return self.authors[0].lived_in
        return sum(period) / 2 if (period := self.period) else math.inf

    @property
    def is_standard_history(self) -> bool:
        """The catalogue's class 正史."""
        return self.id.startswith("KR2a")

    @property
    def is_chronicle(self) -> bool:
        """The catalogue's class 編年."""
        return self.id.startswith("KR2b")


def _names(typed: object) -> object:
    return re.split(" *[、，；;] *", typed) if isinstance(typed, str) else typed


_Names = Annotated[list[Line], BeforeValidator(_names)]


def _commentator(typed: str) -> Person:
    """The dynasty may come first, in any brackets: 〔明〕張之象."""
    dated = re.fullmatch(r"[〔（(【\[［](.+?)[〕）)】\]］] *(.+)", typed)
    return Person(name=dated[2] if dated else typed, dynasty=dated[1] if dated else "", role="注")


class BookDetails(Typed):
    """What a person says of a book. It overrides the catalogue and the file."""

    title: Text | None = None
    author: _Names | None = None
    dynasty: Line | None = None
    role: Line | None = None
    commentator: _Names | None = None
    edition: Line | None = None
    place: Line | None = None
    publisher: Line | None = None
    year: Line | None = None

    def applied_to(self, book: Book) -> Book:
        changes = self.model_dump(exclude={"author", "role", "commentator"}, exclude_none=True)
        named = book.authors if self.author is None else [Person(name=n) for n in self.author if n]
        personal = self.model_dump(include={"dynasty", "role"}, exclude_none=True)
        personal |= {"lived_in": None} if self.dynasty is not None else {}
        changes["authors"] = [person.model_copy(update=personal) for person in named]
        if self.commentator is not None:
            changes["commentators"] = [_commentator(typed) for typed in self.commentator if typed]
        return book.model_copy(update=changes | {"title_is_fixed": self.title is not None})


class Speech(NamedTuple):
    """A span whose speaker the text itself names."""

    start: int
    end: int
    kind: Literal["judge", "commentator", "cited", "later", "several"]
    """A judgement in the text; or, in a note, its writer, one whom he cites, a later hand,
    or several of these."""
    name: str
    formula: str = ""
    """The words that open a judgement: 臣光曰."""


class Dated(NamedTuple):
    """The date under which annals file the text from this offset on. It may be unknown."""

    offset: int
    era: str | None = None
    """With the year, as in 建安十五年."""
    year: int | None = None
    """The Western year that holds most of it. It is negative before the common era."""
    month: str | None = None


LEVELS = "·"
"""What parts the headings of a 篇, outermost first."""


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
    """None where it is not known. Paragraphs may be a range, such as 3-5."""
    notes: list[tuple[int, int]]
    """The start and end of each interlinear note, its brackets included."""
    glyphs: list[tuple[int, str]]
    """The offset and entity of each character that the file could not encode."""
    file: str
    line: int
    continues: bool
    """Whether the text runs on from the fragment before it."""
    sheet: str | None = None
    """The id of the image, for text that was read by OCR."""
    uncertain: list[tuple[int, int]] = Field(default_factory=list)
    """The start and end of each of its lines that is still in doubt."""
    speeches: list[Speech] = Field(default_factory=list, exclude_if=not_)
    dates: list[Dated] = Field(default_factory=list, exclude_if=not_)


class Piece(NamedTuple):
    fragment: Fragment
    locator: Locator


def unzip(pieces: Iterable[Piece]) -> tuple[Iterator[Fragment], Iterator[Locator]]:
    """Part the pieces into two streams. Read in step, they hold nothing back in memory."""
    for_texts, for_places = tee(pieces)
    return (piece.fragment for piece in for_texts), (piece.locator for piece in for_places)
