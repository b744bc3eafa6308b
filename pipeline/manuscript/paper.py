"""The finished text with its abstracts and its statement of method, joined to what it cites."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import not_
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field

from pipeline.contracts.base import Model, Some, Text
from pipeline.corpus.pieces import Book
from pipeline.literature.library import Library, Work
from pipeline.manuscript.draft import CITED, Block, Cited, Draft, Paragraph, Quotation
from pipeline.manuscript.files import POLISHED
from pipeline.manuscript.finding import places_of
from pipeline.manuscript.places import Place
from pipeline.manuscript.quotations import QuotationBinder
from pipeline.screening.evidence import Evidence
from pipeline.text.script import Script, wholly_in


def _listed(typed: object) -> object:
    return re.findall("[^；;、，,]+", typed) if isinstance(typed, str) else typed


_Keywords = Annotated[Some[Text], BeforeValidator(_listed)]


class Abstracts(Model):
    title: Text
    abstract: Text
    keywords: _Keywords
    title_en: Text
    abstract_en: Text
    keywords_en: _Keywords

    def as_printed(self) -> dict[str, str]:
        keywords = {
            "keywords": "；".join(self.keywords),
            "keywords_en": "; ".join(self.keywords_en),
        }
        return self.model_dump() | keywords


class Change(Model):
    what: Text
    why: Text


class Revision(Model):
    """What the editor did to one section."""

    section: str
    changes: list[Change]


class Point(Model):
    """What the referee found fault with, and what came of it."""

    opening: str
    """Of the first paragraph that it concerns."""
    problem: str
    remedy: str
    is_met: bool
    response: str


class Paraphrase(Model):
    """A statement, beside the spans on which it rests."""

    statement: str
    spans: list[str]
    piece_ids: list[str]
    supported: bool | None
    """None if it was not judged."""
    reason: str
    """For the verdict, or for the lack of one. Blank if there was no model to ask."""


class Article(Model):
    """What is known of a paper in that form, beside its text."""

    script: Script
    points: list[Point] | None
    """None if no referee read it."""
    paraphrases: list[Paraphrase]
    shortfalls: list[str]
    """The writer's reasons for leaving sections short."""


class Polished(Model):
    version: Literal[1] = 1
    body: str
    """In the format of the draft."""
    revisions: list[Revision]
    reworded: int = 0
    """How many paragraphs the editor changed."""
    left_alone: int = 0
    """How many it was not shown, because a person wrote them."""
    article: Article | None = Field(default=None, exclude_if=not_)

    @property
    def has_failures(self) -> bool:
        pairs = self.article.paraphrases if self.article else ()
        return any(pair.supported is None and pair.reason for pair in pairs)


class Method(Model):
    """How the paper was made, as the receipts of its steps record it."""

    version: Literal[1] = 1
    models: dict[str, str | None]
    """By role; None for the offline provider. A model that was asked nothing is left out."""
    books: int
    pages: int
    unread: int
    found: int
    accepted: int = 0
    rejected: int = 0
    """By the person, in review."""
    challenged: int = 0
    """How many claims a skeptic searched counter-evidence for."""
    self_review: bool = False
    overruled: int = Field(default=0, exclude_if=not_)
    partial: list[Book] = Field(default=[], exclude_if=not_)
    """The books of which not all was read."""


class Citation(NamedTuple):
    block: Block
    cited: Cited
    places: list[Place]


@dataclass(frozen=True)
class Paper:
    abstracts: Abstracts
    body: Draft
    evidence: Evidence
    library: Library
    article: Article | None = None

    @classmethod
    def of(
        cls, polished: Polished, abstracts: Abstracts, evidence: Evidence, library: Library
    ) -> Self:
        body = Draft.parse(polished.body, Path(POLISHED.name))
        return cls(abstracts, body, evidence, library, polished.article)

    def in_script(self, wording: str) -> str:
        """For Kaoju's own fixed words."""
        return wholly_in(self.article.script, wording) if self.article else wording

    @cached_property
    def front(self) -> dict[str, Paragraph]:
        """The title, abstracts and keywords by the names of their fields."""
        return {
            name: Paragraph.of(_with_citations(text, QuotationBinder(self.library)))
            for name, text in self.abstracts.as_printed().items()
        }

    @property
    def is_current(self) -> bool:
        """Whether all that it cites is still in the corpus and the library."""
        return all(
            self.evidence.by_id.keys() >= set(cited.all_piece_ids)
            and all(key in self.library.by_key for key, _ in cited.references)
            for _, cited in self._whole.citations()
        )

    @cached_property
    def citations(self) -> list[Citation]:
        return [
            Citation(b, cited, places_of(cited, self.evidence, inline=not isinstance(b, Quotation)))
            for b, cited in self._whole.citations()
        ]

    @cached_property
    def places(self) -> list[Place]:
        return [place for citation in self.citations for place in citation.places]

    @cached_property
    def works(self) -> list[Work]:
        keys = (
            key
            for _, cited, places in self.citations
            for key in (*(p.book.work for p in places), *(r.key for r in cited.references))
            if key
        )
        works = (self.library.by_key[key] for key in keys)
        return list({work.key: work for work in works}.values())

    @property
    def _whole(self) -> Draft:
        return Draft([*self.front.values(), *self.body.blocks])


def _with_citations(text: str, binder: QuotationBinder) -> Iterator[str | Cited]:
    """The front matter is plain text, but for 「」 with a citation, and the library's keys."""
    done = 0
    for match in CITED.finditer(text):
        if match["words"] is not None:
            yield from binder.cite(text[done : match.start()])
            yield Cited.of(match)
            done = match.end()
    yield from binder.cite(text[done:])
