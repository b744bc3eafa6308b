"""Stage 5: the polished text, before it is typeset."""

import re
from typing import Annotated, Literal

from pydantic import BeforeValidator

from pipeline.contracts.base import Model, Some, Text
from pipeline.contracts.screening import Failure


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


class Change(Model):
    what: Text
    why: Text


class Revision(Model):
    """What the editor did to one section."""

    section: str
    changes: list[Change]


class Polished(Model):
    version: Literal[1] = 1
    body: str
    """In the format of the draft."""
    revisions: list[Revision]
    reworded: int = 0
    """How many paragraphs the editor changed."""
    left_alone: int = 0
    """How many it was not shown, because a person wrote them."""


class Unpunctuated(Model):
    """A quotation that stands bare, because no reply kept its characters."""

    piece_ids: list[str]
    failure: Failure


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


class Attention(Model):
    """The checklist in figures, for the end of a build."""

    version: Literal[1] = 1
    characters: int
    quotations: int
    false_quotations: int
    unverified: int
    is_sample: bool
    has_writer: bool
    unread: int
    unresolved: int
    verdicts: dict[str, int]
    """By label."""
    self_review: bool
    unmet_duties: int
    unconfirmed: int
    punctuated: int
    rare_glyphs: int
    scanned: int = 0
    failed_checks: int
