"""Stage 5: the polished text, before it is typeset."""

from typing import Literal

from pipeline.contracts.base import Model, Some, Text


class Abstracts(Model):
    title: Text
    abstract: Text
    keywords: Some[Text]
    title_en: Text
    abstract_en: Text
    keywords_en: Some[Text]


class Change(Model):
    what: Text
    why: Text


class Revision(Model):
    """What the editor did to one section."""

    section: str
    changes: list[Change]


class Polished(Model):
    version: Literal[1] = 1
    abstracts: Abstracts
    body: str
    """In the format of the draft."""
    revisions: list[Revision]
