"""Turn the ids of a project's scope into the text files on disk, and the commits that they are of."""

import json
import logging
import os
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pipeline.contracts.editions import NEWEST_RULES, ReadingRules
from pipeline.contracts.errors import KaojuError
from pipeline.corpus.kanripo.catalog import Catalog, catalog_file
from pipeline.corpus.pieces import Locator, Ranges, juan_number

log = logging.getLogger(__name__)

SCOPE_ID = re.compile(r"KR[1-6](?:[a-z](?:\d{4}[a-z]?)?)?")
BOOK_ID = re.compile(r"KR[1-6][a-z]\d{4}[a-z]?")
_RANGE = re.compile(rf"({BOOK_ID.pattern}):([1-9][0-9]{{0,3}})(?:-([1-9][0-9]{{0,3}}))?")
PAGE_ID = re.compile(rf"pb:(?:[\w-]+_)?({BOOK_ID.pattern})_\S+", re.ASCII)
_TEXT_FILE = re.compile(r"(?!\.|readme).*\.txt", re.IGNORECASE)
_NUMBER = re.compile(r"\d+")
_HOW_TO_NAME = (
    "use the id of a book (KR1e0122), a class (KR3j) or a division (KR3), or a range of a book's 卷 "
    "(KR2a0032:173-186). 'kaoju catalog TITLE' finds ids."
)

GAIJI_TABLE = "KR-Gaiji/charlist.org.txt"
SOURCE_RECORD = ".kaoju-source.json"

COMMIT = re.compile("[0-9a-f]{40}")


class NotOnDiskError(KaojuError):
    """The scope may be right, but its books have not been downloaded."""


class Portion(NamedTuple):
    ranges: Ranges
    pages: list[str]
    """By their ids."""

    def holds(self, locator: Locator) -> bool:
        """A 卷 comes with its 考證."""
        number = juan_number(locator.division) or 0
        return locator.piece_id in self.pages or any(a <= number <= b for a, b in self.ranges)


@dataclass(frozen=True)
class Selection:
    """The books in scope, in catalogue order, each with its files in reading order."""

    corpus: Path
    scope: Sequence[str]
    books: dict[str, list[Path]]
    rules: ReadingRules = NEWEST_RULES
    portions: Mapping[str, Portion] = field(default_factory=dict)
    """Of the books that are not in scope whole."""

    @property
    def gaiji_table(self) -> Path:
        return self.corpus / GAIJI_TABLE

    @cached_property
    def files(self) -> dict[str, Path]:
        """Every file that reading these books depends on, by a name that holds in any folder."""
        tables = {
            t for book in self.books for t in (self.gaiji_table, catalog_file(self.corpus, book))
        }
        texts = {
            f"{book}/{file.name}": file for book, files in self.books.items() for file in files
        }
        others = {t.relative_to(self.corpus).as_posix(): t for t in tables if t.is_file()}
        return {f"kanripo/{name}": file for name, file in [*texts.items(), *sorted(others.items())]}

    @property
    def commits(self) -> dict[str, str | None]:
        repositories = dict.fromkeys(name.split("/")[1] for name in self.files)
        return {name: commit_of(self.corpus / name) for name in repositories}

    def warn_of_gaps(self) -> None:
        warn_of_gaps(self.corpus, self.scope, self.books)


def warn_of_gaps(corpus: Path, scope: Sequence[str], books: Collection[str]) -> None:
    """Say how much of a class or division is not on disk, and so will not be read."""
    for group in (scope_id for scope_id in whole_ids(scope) if scope_id not in books):
        listed = Catalog(corpus, group)
        if missing := len(set(listed) - set(books)):
            log.warning(
                "%s: %d of its %d books are not on disk, and are left out. "
                "To get them, run 'kaoju fetch %s'.",
                *(group, missing, len(listed), group),
            )


def books_on_disk(corpus: Path) -> list[str]:
    names = [entry.name for entry in corpus.iterdir()] if corpus.is_dir() else []
    return sorted(filter(BOOK_ID.fullmatch, names))


def check_ids(scope: Sequence[str], file: Path | None = None) -> None:
    for scope_id in scope:
        part = _RANGE.fullmatch(scope_id)
        if not (part or SCOPE_ID.fullmatch(scope_id) or PAGE_ID.fullmatch(scope_id)):
            raise KaojuError(f"unknown scope '{scope_id}'", _HOW_TO_NAME, file)
        if part and part[3] and int(part[3]) < int(part[2]):
            remedy = f"write it as {part[1]}:{part[3]}-{part[2]}."
            raise KaojuError(f"the range '{scope_id}' ends before it begins", remedy, file)


def whole_ids(scope: Sequence[str]) -> list[str]:
    """The books, classes and divisions of a scope. A range or a page stands for its book."""
    found = ((_RANGE.fullmatch(typed) or PAGE_ID.fullmatch(typed), typed) for typed in scope)
    return list(dict.fromkeys(part[1] if part else typed for part, typed in found))


def portions_of(scope: Sequence[str]) -> dict[str, Portion]:
    """A book that is also in scope whole has none."""
    whole = tuple(filter(SCOPE_ID.fullmatch, scope))
    portions = {book: Portion([], []) for book in whole_ids(scope) if not book.startswith(whole)}
    for scope_id in scope:
        if (part := _RANGE.fullmatch(scope_id)) and part[1] in portions:
            portions[part[1]].ranges.append((int(part[2]), int(part[3] or part[2])))
        elif (page := PAGE_ID.fullmatch(scope_id)) and page[1] in portions:
            portions[page[1]].pages.append(scope_id)
    return portions


def select(
    corpus: Path, scope: Sequence[str], file: Path | None = None, rules: ReadingRules = NEWEST_RULES
) -> Selection:
    files = {book: _text_files(corpus / book) for book in books_in(corpus, scope, file)}
    return Selection(corpus, scope, files, rules, portions_of(scope))


def books_in(corpus: Path, scope: Sequence[str], file: Path | None = None) -> list[str]:
    """Find the books of a scope that `file` gives."""
    check_ids(scope, file)
    if scope and not corpus.is_dir():
        raise NotOnDiskError(
            f"the corpus folder {corpus} does not exist",
            f"run 'kaoju fetch {' '.join(whole_ids(scope))}' to download the books.",
            file,
        )
    on_disk = books_on_disk(corpus)
    books: set[str] = set()
    for scope_id in whole_ids(scope):
        found = [book for book in on_disk if book.startswith(scope_id)]
        if not found:
            raise _not_found(scope_id, corpus, file)
        books.update(found)
    return sorted(books)


def _text_files(folder: Path) -> list[Path]:
    names = [name for name in os.listdir(folder) if _TEXT_FILE.fullmatch(name)]  # noqa: PTH208
    if not names:
        raise KaojuError("the book has no .txt files", "download it again.", folder)
    names.sort(key=lambda name: _NUMBER.sub(lambda number: number[0].zfill(8), name))
    return [folder / name for name in names]


def _not_found(scope_id: str, corpus: Path, file: Path | None) -> KaojuError:
    if not (listed := Catalog(corpus, scope_id)):
        cause = f"unknown scope '{scope_id}': it is neither in {corpus} nor in its catalogue"
        return KaojuError(cause, _HOW_TO_NAME, file)
    return NotOnDiskError(
        f"scope '{scope_id}' has {len(listed)} of the catalogue's books, but none is in {corpus}",
        f"run 'kaoju fetch {scope_id}'.",
        file,
    )


def source_record(repository: str, commit: str | None) -> bytes:
    return json.dumps({"version": 1, "repository": repository, "commit": commit}).encode()


def commit_of(folder: Path) -> str | None:
    """Read what `kaoju fetch` recorded, or else a clone's HEAD, without running git."""
    for read in (_recorded, _checked_out):
        with suppress(OSError, ValueError, LookupError, TypeError):
            if COMMIT.fullmatch(commit := read(folder)):
                return commit
    return None


def _recorded(folder: Path) -> str:
    return str(json.loads((folder / SOURCE_RECORD).read_bytes())["commit"])


def _checked_out(folder: Path) -> str:
    git = folder / ".git"
    head = (git / "HEAD").read_text("utf-8").strip()
    if (ref := head.removeprefix("ref: ")) == head:
        return head
    if (git / ref).is_file():
        return (git / ref).read_text("utf-8").strip()
    packed = (git / "packed-refs").read_text("utf-8").splitlines()
    return {name: commit for commit, _, name in (line.partition(" ") for line in packed)}[ref]
