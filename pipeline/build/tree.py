"""What the build needs of a tree of files into which a step unfolds its first target."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Protocol


class Tree(Protocol):
    """Its files cannot be named in advance, and a person may edit, move and add to them."""

    @property
    def kept(self) -> list[Path]:
        """All that a package must hold of it."""

    def disturbance(self) -> str | None:
        """Say how it differs from what the build left."""

    def changes(self) -> dict[str, str]:
        """The person's files, by their paths."""

    def unfold(self, target: Any, seen: Mapping[str, str], /) -> None:
        """`seen` has the changes that the target took in."""

    def withdraw(self) -> None:
        """Remove what the build wrote."""


TreeKind = Callable[[Path, Path, Callable[[Path, str], Path]], Tree]
"""Makes one from a project's outputs, its edits, and a way to set a version aside."""
