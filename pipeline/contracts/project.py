"""`project.yaml`: what a person says about one piece of research."""

import re
import unicodedata
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, PositiveInt

from pipeline.contracts.base import Text, Typed
from pipeline.contracts.proposal import Themes
from pipeline.contracts.sources import BookDetails

Style = Literal["gb7714-2015", "gb7714-2025"]

DEFAULT_CORPUS = "data/kanripo_repos"


def scope_ids(typed: str) -> list[str]:
    """Read ids typed in any case, and with any usual separator."""
    words = re.findall(r"[^\s,;、\[\]【】“”]+", unicodedata.normalize("NFKC", typed))
    ids = ("KR" + word[2:].lower() if word[:2].upper() == "KR" else word for word in words)
    return list(dict.fromkeys(ids))


def _scope(typed: object) -> object:
    entries = typed if isinstance(typed, list) else [typed or ""]
    return scope_ids(" ".join(map(str, entries)))


def _by_book_id(typed: object) -> object:
    if isinstance(typed, dict):
        return {"".join(scope_ids(str(book))): details for book, details in typed.items()}
    return typed or {}


class Prefilter(Typed):
    share: Annotated[float, Field(gt=0, le=1)] = 0.12
    """Of the pages, the best ranked that are read for each theme."""
    sample: Annotated[float, Field(gt=0, le=1)] = 0.03
    """Of the rest, those that are read to estimate recall."""


def _switch(typed: object) -> object:
    return ({} if typed else None) if isinstance(typed, bool) else typed


class ProjectFile(Typed):
    version: Literal[1] = 1
    idea: Text
    scope: Annotated[list[str], BeforeValidator(_scope)] = []
    themes: Themes | None = None
    books: Annotated[dict[str, BookDetails], BeforeValidator(_by_book_id)] = {}
    limit: PositiveInt | None = None
    prefilter: Annotated[Prefilter | None, BeforeValidator(_switch)] = None
    max_unresolved: Annotated[float, Field(ge=0, le=100)] = 1
    corpus: Text = DEFAULT_CORPUS
    style: Annotated[Style, BeforeValidator(lambda name: str(name).lower())] = "gb7714-2015"
