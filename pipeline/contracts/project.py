"""`project.yaml`: what a person says about one piece of research."""

import re
import unicodedata
from typing import Annotated, Literal

from pydantic import BeforeValidator

from pipeline.contracts.base import Model, Some, Text
from pipeline.contracts.proposal import Themes


def _scope_ids(typed: object) -> object:
    """Accept ids as a list or one string, in any case and with any usual separator."""
    entries = typed if isinstance(typed, list) else [typed]
    if not all(isinstance(entry, str) for entry in entries):
        return typed
    words = re.findall(
        r"[^\s,;、\[\]]+", unicodedata.normalize("NFKC", " ".join(map(str, entries)))
    )
    ids = ("KR" + word[2:].lower() if word[:2].upper() == "KR" else word for word in words)
    return list(dict.fromkeys(ids))


class ProjectFile(Model):
    version: Literal[1] = 1
    idea: Text
    scope: Annotated[Some[str], BeforeValidator(_scope_ids)]
    themes: Themes | None = None
    corpus: Text = "data/kanripo_repos"
    style: Annotated[Literal["gb7714-2015"], BeforeValidator(lambda name: str(name).lower())] = (
        "gb7714-2015"
    )
