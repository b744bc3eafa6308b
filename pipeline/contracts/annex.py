"""Lists of sourced entries, which the report shows without knowing what they are."""

from typing import Literal

from pipeline.contracts.base import Model
from pipeline.contracts.said import Said


class Chip(Model):
    label: Said
    warns: bool = False


class Excerpt(Model):
    words: str
    piece_ids: list[str]
    remarks: list[str]


class Entry(Model):
    id: str | None = None
    heading: str
    chips: list[Chip]
    text: str = ""
    related: list[str] = []
    """The ids of other entries."""
    excerpts: list[Excerpt]
    source: str = ""
    """For an entry that has no excerpt."""


class Listing(Model):
    title: Said
    entries: list[Entry]


class Annex(Model):
    version: Literal[1] = 1
    name: str
    """Its place in the report's address."""
    title: Said
    summary: str
    """One line for the terminal."""
    notices: list[Said]
    listings: list[Listing]
