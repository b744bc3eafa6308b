"""The prompts and domain files of an edition, under the workspace's own versions of them.

The newest edition's are in `prompts/` and `data/domains/`. `data/editions/N/` holds those that
edition N+1 replaced, and `SHA256SUMS`, which lists every one that edition N was released with.
`CLARIFIED` there names the prompts whose replies from edition N-1 still fit.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache, cached_property
from pathlib import Path

from pipeline.build.shipped import SHIPPED
from pipeline.contracts.editions import FIRST, NEWEST
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import MAX_SETTINGS_BYTES, read_text, sha256_of

PROMPTS = "prompts"
DOMAINS = "data/domains"
EDITIONS = SHIPPED / "data/editions"

_INCLUDE = re.compile(r"""(?:include|import|from|extends) +["'](.+?)["']""")


@cache
def checksums(edition: int) -> dict[str, str]:
    lines = (EDITIONS / str(edition) / "SHA256SUMS").read_text("utf-8").splitlines()
    return {name: digest for digest, name in map(str.split, lines)}


def _clarified(edition: int) -> set[str]:
    lines = (EDITIONS / str(edition) / "CLARIFIED").read_text("utf-8").splitlines()
    return {line for line in lines if not line.startswith("#")}


def _files_in(folder: Path) -> dict[str, Path]:
    found = (*folder.glob(f"{PROMPTS}/*.md"), *folder.glob(f"{DOMAINS}/*.yaml"))
    return {file.relative_to(folder).as_posix(): file for file in found}


@dataclass(frozen=True)
class Wording:
    workspace: Path
    edition: int = NEWEST

    @cached_property
    def shipped(self) -> dict[str, Path]:
        """By their paths in a workspace. One that came with a later edition serves this one too."""
        files = _files_in(SHIPPED)
        for edition in reversed(range(self.edition, NEWEST)):
            files |= _files_in(EDITIONS / str(edition))
        return files

    @cached_property
    def own(self) -> dict[str, Path]:
        """Where the workspace is Kaoju's own folder, only those that a person changed there."""
        files = _files_in(self.workspace)
        if self.workspace.resolve() != SHIPPED.resolve():
            return files
        return {n: file for n, file in files.items() if sha256_of(file) != checksums(NEWEST).get(n)}

    @cached_property
    def prompts(self) -> dict[str, Path]:
        """By file name."""
        files = (self.shipped | self.own).items()
        return {file.name: file for name, file in files if name.startswith(PROMPTS)}

    @cached_property
    def changed_prompts(self) -> set[str]:
        """The names of the workspace's own that are not as the edition has them."""
        ours = checksums(self.edition)
        return {file.name for n, file in self.own.items() if sha256_of(file) != ours.get(n)}

    @cached_property
    def earlier_prompts(self) -> list[dict[str, Path]]:
        """The prompts as each earlier edition worded those that have only been clarified since."""
        wordings = [self.prompts]
        for edition in reversed(range(FIRST, self.edition)):
            old = _files_in(EDITIONS / str(edition)).values()
            clarified = _clarified(edition + 1) - self.changed_prompts
            wordings.append(wordings[-1] | {f.name: f for f in old if f.name in clarified})
        return wordings[1:]

    def domain(self, name: str) -> Path:
        return (self.shipped | self.own)[f"{DOMAINS}/{name}.yaml"]

    def prompts_used(self, patterns: Iterable[str]) -> list[Path]:
        """List the prompts that match, and those that they include."""
        files = self.prompts
        names = [n for pattern in patterns for n in files if fnmatchcase(n, f"{pattern}.md")]
        if names:
            names.append("_retry.md")
        for name in names:
            included = _INCLUDE.findall(read_text(files[name], MAX_SETTINGS_BYTES))
            names += [other for other in included if other in files and other not in names]
        return [files[name] for name in sorted(set(names))]

    @cached_property
    def released(self) -> dict[Path, str]:
        """The hash that each of our files had when the edition was released."""
        listed = checksums(self.edition)
        ours = listed.keys() & self.shipped.keys() - self.own.keys()
        return {self.shipped[name]: listed[name] for name in ours}

    def check_intact(self, files: Iterable[Path]) -> None:
        """A project must not pay because our copy of an older edition has changed."""
        for file in files if self.edition < NEWEST else ():
            if file in self.released and sha256_of(file) != self.released[file]:
                raise KaojuError(
                    f"this is not the file that edition {self.edition} was released with, so "
                    "replies that are paid for would be asked for again",
                    "install Kaoju again. If the change is yours, first copy the file to "
                    f"{file.parent.name}/ in your workspace, where it overrides Kaoju's.",
                    file,
                )
