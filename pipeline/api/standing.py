"""A paper's text as its author reads it, and the way back from there to the draft."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from pipeline.contracts.artifact import Artifact, T
from pipeline.contracts.errors import unlogged
from pipeline.contracts.files import write_bytes
from pipeline.contracts.receipts import receipt_of
from pipeline.manuscript.draft import COMMENT, Block, Draft, Paragraph, fingerprint
from pipeline.manuscript.files import DRAFT, POLISHED
from pipeline.paper.article.text import plain
from pipeline.paper.files import REVISIONS
from pipeline.paper.revision.finishing import as_printed
from pipeline.paper.revision.instructions import section_titles
from pipeline.paper.revision.journal import Journal
from pipeline.project.built import Built
from pipeline.project.edits import EditGuard
from pipeline.project.history import History
from pipeline.project.project import ProjectFolder
from pipeline.text.changes import hunks, part

Writer = Literal["model", "author", "instruction"]

OPENING = 24


@dataclass(frozen=True)
class Authorship:
    line: int
    """In the draft."""
    section: str
    opening: str
    writer: Writer
    instruction: str | None = None
    """The words that it was written for."""


@dataclass(frozen=True)
class Standing:
    project: ProjectFolder

    def read(self, artifact: Artifact[T]) -> T:
        """With any edit that is not built yet."""
        edit = EditGuard(self.project).persons_version(artifact) if artifact.editable else None
        return artifact.read(edit) if edit else Built(self.project).read(artifact)

    def write(self, artifact: Artifact[T], value: T) -> None:
        """As a person would edit it. What it replaces stays in the log."""
        (guard := EditGuard(self.project)).keep_changes(artifact)
        write_bytes(self.project.path(artifact), b"".join(artifact.encode(value)))
        with unlogged():
            guard.keep_changes(artifact)

    @cached_property
    def draft(self) -> Draft:
        return self.read(DRAFT)

    @cached_property
    def journal(self) -> Journal:
        return REVISIONS.read(self.project.revisions.path)

    def record(self, journal: Journal) -> None:
        write_bytes(self.project.revisions.path, journal.render())

    @cached_property
    def blocks(self) -> list[Block]:
        """As they are printed, and so polished where the last build polished them."""
        blocks, history = self.draft.for_print().blocks, History(self.project)
        if receipt := history.last_receipt(receipt_of("polish")):
            draft = history.read(DRAFT, receipt.recipe.inputs[DRAFT.name])
            polished = history.read(POLISHED, receipt.outputs[POLISHED.name].sha256)
            if draft and polished:
                printed = as_printed(blocks, draft, polished)
                return [old or block for old, block in zip(printed, blocks, strict=True)]
        return [*blocks]

    def rewritten(self, blocks: Sequence[Block], generated: Collection[Block] = ()) -> Draft:
        """The draft that prints as these blocks. It keeps its comments, and all that is unchanged."""
        sources = dict(zip(self.blocks, self.draft.for_print().blocks, strict=True))
        typed = [[block] for block in self.draft.blocks]
        places = [n for n, some in enumerate(typed) if Draft(some).for_print().blocks]
        for hunk in hunks(self.blocks, blocks):
            for n in part(places, hunk.old):
                typed[n] = [*map(Paragraph, COMMENT.findall(typed[n][0].render()))]
            new = [sources.get(block, block) for block in part(blocks, hunk.new)]
            if hunk.old.start:
                typed[places[hunk.old.start - 1]] += new
            else:
                typed[0] = new + typed[0]
        return Draft([block for some in typed for block in some]).also_signed(generated)

    def authorship(self) -> Iterator[Authorship]:
        """Of each paragraph. A quotation is a source's, and a heading is not signed."""
        asked = {
            fingerprint(block.render()): outcome.request
            for entry in self.journal.revisions
            for outcome in entry.outcomes
            for rewording in outcome.rewordings
            for block in Draft.of(rewording.after).blocks
            if fingerprint(block.render()) in entry.paragraphs
        }
        blocks, generated = self.draft.for_print().blocks, self.draft.generated()
        for block, printed, title in zip(blocks, self.blocks, section_titles(blocks), strict=True):
            if isinstance(block, Paragraph):
                request = asked.get(fingerprint(block.markdown))
                writer: Writer = (
                    "instruction" if request else "model" if block in generated else "author"
                )
                opening = re.sub(r"\s+", " ", plain(printed))[:OPENING]
                yield Authorship(block.line, title, opening, writer, request)
