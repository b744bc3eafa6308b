"""What the workbench shows and saves, of which the MCP server uses a part. Each function that is marked `@call` is one of its routes.

A call's first parameter is the workspace or a project. The others, and its result, give the page its types.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, NewType, TypeVar

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

PER_PAGE = 20

CALLS: dict[str, Callable[..., Any]] = {}
WRITERS: set[str] = set()
"""Those that change a file, and so take turns."""
JOBS: dict[str, Callable[..., Any]] = {}
"""They run in a process of their own, which can be watched and cancelled."""

Upload = NewType("Upload", Path)
"""A file that the page has sent. There it is the name that the server gave it."""


@dataclass(frozen=True)
class Download:
    name: str
    content: bytes


@dataclass(frozen=True)
class Paged(Generic[T]):
    items: list[T]
    total: int
    page: int
    pages: int


def paged(every: list[Any], page: int, shown: Callable[[Any], T]) -> Paged[T]:
    """A page past the end stands for the last."""
    pages = max(1, -(-len(every) // PER_PAGE))
    page = min(max(page, 1), pages)
    return Paged(
        [*map(shown, every[(page - 1) * PER_PAGE : page * PER_PAGE])], len(every), page, pages
    )


def call(function: F) -> F:
    CALLS[function.__name__] = function
    return function


def writer(function: F) -> F:
    WRITERS.add(function.__name__)
    return call(function)


def job(function: F) -> F:
    JOBS[function.__name__] = function
    return function
