"""The versions of a paper that were typeset: list them, compare two, or go back to one."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pipeline.api.revising import Difference
from pipeline.contracts.artifact import Artifact, T
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import write_bytes
from pipeline.contracts.receipts import Receipt, receipt_of
from pipeline.manuscript.files import ABSTRACTS, DRAFT, MANUSCRIPT, MANUSCRIPT_TEXT, POLISHED
from pipeline.manuscript.word.reading import WordFile
from pipeline.manuscript.word.tracking import Comparison
from pipeline.project.edits import EditGuard
from pipeline.project.history import History
from pipeline.project.project import ProjectFolder


@dataclass(frozen=True)
class PaperVersion:
    number: int
    time: str | None
    """When it was first built here, if the cache knows."""
    sha256: str
    """Of its docx."""


@dataclass(frozen=True)
class PaperChanges:
    old: int
    new: int
    paragraphs: list[Difference]
    file: Path | None


@dataclass(frozen=True)
class Printing:
    project: ProjectFolder
    number: int
    receipt: Receipt

    @property
    def stamp(self) -> str:
        """The stamp in its docx is the start of this."""
        return self.receipt.outputs[MANUSCRIPT_TEXT.name].generated_sha256

    def digest(self, artifact: Artifact[T]) -> str:
        made = self.receipt.outputs.get(artifact.name)
        return made.generated_sha256 if made else self.receipt.recipe.inputs[artifact.name]

    def read(self, artifact: Artifact[T], digest: str | None = None) -> T:
        if (value := History(self.project).read(artifact, digest or self.digest(artifact))) is None:
            raise KaojuError(
                f"version {self.number} of the paper is no longer stored: it lacks {artifact.name}",
                f"choose another from 'kaoju versions {self.project.name}'.",
            )
        return value

    def docx(self) -> WordFile:
        return WordFile(self.read(MANUSCRIPT), self.project.path(MANUSCRIPT))


def printings(project: ProjectFolder) -> list[Printing]:
    """Oldest first. A build that changed no word makes no new one, but stands for the last."""
    project.check_is_paper("versions")
    found: list[Printing] = []
    for receipt in reversed([*History(project).receipts(receipt_of("manuscript"))]):
        printing = Printing(project, len(found) + 1, receipt)
        if found and found[-1].stamp == printing.stamp:
            printing = Printing(project, found.pop().number, receipt)
        found.append(printing)
    if not found:
        raise KaojuError(
            "the paper is not built", f"run 'kaoju build {project.name}'.", project.product
        )
    return found


def numbered(project: ProjectFolder, typed: str | int) -> Printing:
    """By its number, or the start of the hash of its docx."""
    known = printings(project)
    for printing in known:
        is_its_hash = len(str(typed)) > 3 and printing.digest(MANUSCRIPT).startswith(str(typed))
        if str(typed) == str(printing.number) or is_its_hash:
            return printing
    raise KaojuError(f"the paper has no version '{typed}'", f"choose from 1 to {len(known)}.")


def paper_versions(project: ProjectFolder) -> list[PaperVersion]:
    times = {v.sha256: v.time for v in reversed(History(project).versions(MANUSCRIPT.name))}
    digests = ((one.number, one.digest(MANUSCRIPT)) for one in printings(project))
    return [PaperVersion(number, times.get(digest), digest) for number, digest in digests]


def compare_papers(
    project: ProjectFolder, old: str | int | None, new: str | int | None, file: Path | None
) -> PaperChanges:
    if file and file.suffix.lower() != ".docx":
        raise KaojuError("the name must end in .docx", "give such a name.", file)
    after = numbered(project, new) if new else printings(project)[-1]
    before = numbered(project, old or max(after.number - 1, 1))
    comparison = Comparison(before.docx(), after.docx())
    if file:
        write_bytes(file, comparison.docx(after.read(MANUSCRIPT)))
    return PaperChanges(before.number, after.number, [*_differences(comparison)], file)


def _differences(comparison: Comparison) -> Iterator[Difference]:
    section = ""
    for paragraph in comparison.paragraphs:
        shown = [*map(comparison.with_notes, paragraph.stretches)]
        if paragraph.style.startswith("Heading"):
            section = "".join(text for fate, text in shown if fate != "deleted") or section
        if paragraph.is_changed:
            yield Difference(section, shown)


def restore_paper(project: ProjectFolder, typed: str | int) -> int:
    """Its draft and abstracts come back, as edits unless they are what would be generated now."""
    printing, guard = numbered(project, typed), EditGuard(project)
    polished, history = printing.digest(POLISHED), History(project)
    drafts = (
        receipt.recipe.inputs[DRAFT.name]
        for receipt in history.receipts(receipt_of("polish"))
        if receipt.outputs[POLISHED.name].sha256 == polished
    )
    draft, abstracts = printing.read(DRAFT, next(drafts, "unknown")), printing.read(ABSTRACTS)

    def put_back(artifact: Artifact[T], value: T) -> None:
        content = b"".join(artifact.encode(value))
        guard.replace(artifact, content, hashlib.sha256(content).hexdigest())

    with project.workspace.locked():
        put_back(DRAFT, draft)
        put_back(ABSTRACTS, abstracts)
    return printing.number
