"""A work that a search found. Its record is a lead, and never evidence."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Self

from rapidfuzz import fuzz

from pipeline.contracts.base import Line, Model
from pipeline.literature.library import CslItem, Work
from pipeline.text.folding import fold
from pipeline.text.han import count_han
from pipeline.text.quotations import only_words

OPENING = 8000
"""Characters in which a text gives its own title, even behind a publisher's cover sheet."""
_TELLING = 20
"""A shorter title, such as Introduction, may be that of many works. A Han character counts three."""
_ALIKE = 90
_DOI = re.compile(r"10\.\d{4,9}/\S+")
_WITHDRAWN = re.compile(
    r"\s*[\[【(]?(retracted|withdrawn|撤稿)( article)?[\]】):：]+\s*", re.IGNORECASE
)


class Candidate(Model):
    title: Line
    doi: str | None = None
    openalex: str | None = None
    authors: list[Line] = []
    year: int | None = None
    abstract: Line = ""
    csl: CslItem = {}
    """What else a reference to it needs."""
    retracted: bool = False
    links: list[str] = []
    """Where its full text is said to be."""
    found_by: list[str] = []

    @classmethod
    def of(cls, title: str, doi: str | None, *, retracted: bool = False, **fields: object) -> Self:
        marked, bare = _WITHDRAWN.match(title), _DOI.search(doi or "")
        return cls.model_validate(
            fields
            | {"title": title[marked.end() if marked else 0 :], "doi": bare and bare[0].lower()}
            | {"retracted": retracted or bool(marked)}
        )

    @classmethod
    def exported(cls, work: Work, file: str) -> Self:
        year = int(work.year) if work.year.isdecimal() else None
        known = {"authors": work.authors, "year": year, "abstract": work.abstract, "csl": work.csl}
        return cls.of(
            work.title, work.csl.get("DOI"), retracted=False, found_by=[f"export: {file}"], **known
        )

    @property
    def id(self) -> str:
        """Such as roschelle-2016-3f2a, which also serves as a file's name and a citation's key."""
        name = re.findall("[a-z]+", " ".join(self.authors[:1]).lower())[-1:] or ["work"]
        digest = hashlib.sha256((self.doi or f"{self.words}{self.year}").encode()).hexdigest()
        return "-".join([name[0][:20], *map(str, filter(None, [self.year])), digest[:6]])

    @property
    def words(self) -> str:
        return bare_words(self.title)

    @property
    def has_telling_title(self) -> bool:
        return len(self.words) + 2 * count_han(self.words) >= _TELLING

    @property
    def _names(self) -> set[str]:
        return _name_words(" ".join(self.authors[:3]))

    def is_same(self, other: "Candidate") -> bool:
        """A preprint and its article have two DOIs, and are one study."""
        if (self.doi and self.doi == other.doi) or (
            self.openalex and self.openalex == other.openalex
        ):
            return True
        apart = abs(self.year - other.year) if self.year and other.year else 0
        are_strangers = self.doi and other.doi and self._names and other._names
        return (
            self.words == other.words
            and not (are_strangers and self._names.isdisjoint(other._names))
            and apart <= 2
            and (self.has_telling_title or not (self.doi or other.doi or apart))
        )

    def joined(self, other: "Candidate") -> Self:
        """What it has already stays."""
        lists = {
            n: [*dict.fromkeys([*getattr(self, n), *getattr(other, n)])]
            for n in ("links", "found_by")
        }
        return self.model_copy(update={n: v for n, v in other if not getattr(self, n)} | lists)

    def is_text_of(self, text: str) -> bool:
        """Its opening begins with the title, or has it and an author or the DOI: another paper may only mention it.

        A title that is short, or a little different there, needs the DOI.
        """
        opening = bare_words(text[:OPENING])
        has_author = not self._names.isdisjoint(_name_words(text[:OPENING])) or any(
            count_han(name) and bare_words(name) in opening for name in self.authors[:3]
        )
        is_titled = opening.startswith(self.words) or (has_author and self.words in opening)
        if self.has_telling_title and is_titled:
            return True
        has_doi = self.doi and bare_words(self.doi) in opening
        return bool(has_doi) and fuzz.partial_ratio(self.words, opening) >= _ALIKE

    def reference(self) -> CslItem:
        item: CslItem = {"type": "article-journal", "title": self.title}
        item |= {"author": [{"literal": name} for name in self.authors]} if self.authors else {}
        item |= {"issued": {"date-parts": [[self.year]]}} if self.year else {}
        item |= {
            name: value for name, value in (("DOI", self.doi), ("abstract", self.abstract)) if value
        }
        return item | self.csl


def bare_words(text: str) -> str:
    return only_words(fold(unicodedata.normalize("NFKC", text))).casefold()


def _name_words(text: str) -> set[str]:
    """Without initials, and the figures of affiliations."""
    return set(re.findall(r"[^\W\d_]{2,}", unicodedata.normalize("NFKC", text).casefold()))


def without_duplicates(
    found: Iterable[Candidate], after: Sequence[Candidate] = ()
) -> list[Candidate]:
    """Each work once, where it first stands. Those that they come `after` keep their places."""
    works: list[Candidate] = []
    spellings = defaultdict[str, list[tuple[int, Candidate]]](list)
    for number, one in enumerate(chain(after, found)):
        marks = [mark for mark in (one.doi, one.openalex, one.words) if mark]
        same = (at for mark in marks for at, other in spellings[mark] if other.is_same(one))
        at = number if number < len(after) else min(same, default=len(works))
        works[at : at + 1] = [works[at].joined(one) if at < len(works) else one]
        for mark in marks:
            spellings[mark].append((at, one))
    return works
