"""The project's `references.*`, and the library that is read from them."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pipeline.contracts.artifact import LazyModule, json_file
from pipeline.contracts.editions import NEWEST_RULES, ReadingRule, ReadingRules
from pipeline.contracts.files import check_size

if TYPE_CHECKING:
    from pipeline.literature import library
else:
    library = LazyModule("literature.library")

log = logging.getLogger(__name__)

LIBRARY = json_file("_processed_data/library.json", lambda: library.Library)

MAX_LIBRARY_BYTES = 32 * 2**20

COPY_NAME = (
    r"(?:copy of |副本 ?|复件 ?)?references(?![a-z])[^/]*"
    r"\.(?:bib|bibtex|biblatex|ris|json|enw|net|refworks|txt)"
)
"""What a browser, a file manager or a person calls another export, in any case of letters."""

_BACKUPS = (".bak", ".sav", ".swp", ".tmp", "~")


@dataclass(frozen=True)
class LibraryFiles:
    paths: list[Path]
    rules: ReadingRules
    passed_over: list[Path]
    """Exports that the project's edition does not read. They have been warned of."""

    @classmethod
    def scan(cls, folder: Path, rules: ReadingRules = NEWEST_RULES) -> Self:
        files = sorted((file for file in folder.iterdir() if file.is_file()), key=Path.as_posix)
        named = {file: file.name.lower() for file in files}
        found = [
            f for f, n in named.items() if n.startswith("references.") and not n.endswith(_BACKUPS)
        ]
        copies = [f for f, n in named.items() if f not in found and re.fullmatch(COPY_NAME, n)]
        if ReadingRule.EVERY_FOLDER in rules:
            found, copies = [*found, *copies], []
        for file in copies:
            log.warning(
                "%s is not read under this project's edition. Give it a name such as "
                "references.2%s, or run 'kaoju upgrade %s'.",
                *(file, file.suffix, folder.name),
            )
        for file in found:
            check_size(file, MAX_LIBRARY_BYTES)  # now, before the build reads it for its hash
        return cls(found, rules, copies)

    @property
    def files(self) -> dict[str, Path]:
        return {file.name: file for file in self.paths}


SEARCH_FILES = ("plan.json", "attempts.jsonl", "screening.jsonl", "exclusions.jsonl")


@dataclass(frozen=True)
class SearchFolder:
    """The audit of `kaoju literature`."""

    folder: Path

    @property
    def files(self) -> dict[str, Path]:
        names = SEARCH_FILES if (self.folder / SEARCH_FILES[0]).exists() else ()
        return {f"search/{name}": self.folder / name for name in names}
