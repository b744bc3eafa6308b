"""Take into the draft what was changed in a docx, or in a newer generated draft."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from pipeline.api.printings import Printing, numbered, printings
from pipeline.api.standing import OPENING, Standing
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import check_size, sha256_of, write_bytes
from pipeline.literature.files import LIBRARY
from pipeline.manuscript.checking.papers import MAX_BYTES
from pipeline.manuscript.draft import Block, Cited, Draft, Paragraph
from pipeline.manuscript.files import ABSTRACTS, DRAFT, MANUSCRIPT, POLISHED
from pipeline.manuscript.finding import find
from pipeline.manuscript.paper import Abstracts
from pipeline.manuscript.quotations import QuotationChecker
from pipeline.manuscript.word.carrying import Carrier, notes_apart, with_notes
from pipeline.manuscript.word.merging import Chooser, Conflict, Merger
from pipeline.manuscript.word.reading import Line, Oddity, WordFile
from pipeline.paper.article.cases import false_cells
from pipeline.paper.article.text import plain
from pipeline.paper.files import QUOTABLE
from pipeline.paper.revision.instructions import section_titles
from pipeline.paper.revision.journal import Comment
from pipeline.project.edits import EditGuard
from pipeline.project.history import History
from pipeline.project.project import ProjectFolder
from pipeline.screening.evidence import Evidence, runs
from pipeline.text.changes import hunks

_RECOGNISABLE = 0.1
"""A file with a smaller share of a version's paragraphs is of another paper."""


@dataclass(frozen=True)
class Merged:
    version: int | None
    """That which the file was made from; None for a generated draft."""
    is_certain: bool
    """False if that was told only by its likeness."""
    changes: int
    """The stretches of the draft, and the fields of the abstracts, that were changed."""
    conflicts: list[Conflict]
    """Those of which both sides now stand in the text."""
    comments: int
    not_carried: list[Oddity]
    kept: Path | None
    """A copy of the file."""
    to_check: list[Oddity] = field(default_factory=list)
    """Quotations that were shortened or given a citation, and notes that were moved."""


def merge_file(
    project: ProjectFolder, file: Path, base: str | int | None, choose: Chooser
) -> Merged:
    """Nothing is written unless every quotation holds."""
    project.check_is_paper("merge")
    check_size(file, MAX_BYTES)
    with project.workspace.locked():
        standing, beside = Standing(project), EditGuard(project).beside(DRAFT)
        if beside.exists() and file.samefile(beside):
            return _merge_generated(standing, file, Merger(choose))
        return _merge_docx(standing, file, base, choose)


def _merge_docx(standing: Standing, file: Path, base: str | int | None, choose: Chooser) -> Merged:
    project, evidence = standing.project, standing.read(QUOTABLE)
    returned = WordFile(file.read_bytes(), file)
    printing, is_certain = (
        (numbered(project, base), True) if base else _source(project, returned, file)
    )
    body, printed = Draft.of(printing.read(POLISHED).body), printing.docx()
    carrier = Carrier(printed, body, printing.read(ABSTRACTS), partial(_bind, evidence))
    before, after = carrier.carry(printed), carrier.carry(returned)

    merger = Merger(choose, body.blocks)
    ours, notes = notes_apart(standing.blocks)
    merged = merger.blocks(before.blocks, ours, after.blocks)
    blocks = with_notes(merged, notes_apart(body.blocks)[1] | notes | after.notes)
    abstracts = standing.read(ABSTRACTS)
    front = {
        name: merger.line(before.front.get(name, ""), text, after.front[name])
        for name, text in abstracts.as_printed().items()
        if after.front.get(name)
    }
    front = {name: text for name, text in front.items() if text != abstracts.as_printed()[name]}
    _check(standing, [*map(Paragraph, front.values()), *blocks], evidence, file)

    known = [(one.on, one.text) for one in standing.journal.comments]
    comments = [Comment(**r._asdict()) for r in returned.remarks if (r.on, r.text) not in known]
    odd = Counter(after.oddities) - Counter(before.oddities)
    not_carried = [
        *(one for one in odd if one.kind != "margin" or not one.words.isdigit()),  # a page's number
        *(Oddity("front", name) for name in before.front if not after.front.get(name)),
    ]
    changes = len(hunks(ours, merged)) + len(front)
    kept = _put_away(project, file, is_wanted=bool(changes or comments or not_carried))
    for name, picture in after.pictures.items():
        if any(name in block.render() for block in blocks):
            write_bytes(project.figures.folder / name, picture)
    if merged != ours:
        standing.write(DRAFT, standing.rewritten(blocks))
    if front:
        standing.write(ABSTRACTS, Abstracts.model_validate(dict(abstracts) | front))
    if comments:
        every = [*standing.journal.comments, *comments]
        standing.record(standing.journal.model_copy(update={"comments": every}))
    to_check = [*(Counter(after.notices) - Counter(before.notices))] if changes else []
    counts = printing.number, is_certain, changes
    return Merged(*counts, merger.conflicts, len(comments), not_carried, kept, to_check)


def _put_away(project: ProjectFolder, file: Path, *, is_wanted: bool) -> Path | None:
    """Keep a copy. If it was the project's own docx, the next build sets that anew."""
    guard, digest = EditGuard(project), sha256_of(file)
    is_ours = (
        guard.digest(guard.persons_version(MANUSCRIPT) or project.edits / MANUSCRIPT.name) == digest
    )
    if kept := guard.aside(file, digest) if is_wanted or is_ours else None:
        write_bytes(kept, file.read_bytes())
    if is_ours:
        guard.replace(MANUSCRIPT, None, None)
    return kept


def _source(project: ProjectFolder, returned: WordFile, file: Path) -> tuple[Printing, bool]:
    """By its stamp, or else the version that has most in common with it."""
    known, guard = printings(project)[::-1], EditGuard(project)
    edit = guard.persons_version(MANUSCRIPT)
    began = guard.base_of_edit(MANUSCRIPT) if edit and sha256_of(edit) == sha256_of(file) else None
    for printing in known:
        is_stamped = returned.stamp and printing.stamp.startswith(returned.stamp)
        if is_stamped or (not returned.stamp and printing.digest(MANUSCRIPT) == began):
            return printing, True

    def lines(docx: WordFile) -> set[str]:
        return {line.words for line in docx.body if isinstance(line, Line)}

    theirs, history = lines(returned), History(project)
    stored = [p for p in known if history.read(MANUSCRIPT, p.digest(MANUSCRIPT))]
    scores = [len(theirs & ours) / len(theirs | ours) for ours in (lines(p.docx()) for p in stored)]
    if returned.stamp or max(scores, default=0) < _RECOGNISABLE:
        raise KaojuError(
            "the file was not made from a version of this paper that is stored here",
            f"if it was, name the nearest with --base; 'kaoju versions {project.name}' lists them.",
            file,
        )
    return stored[scores.index(max(scores))], len(known) == 1


def _bind(evidence: Evidence, words: str) -> Cited | None:
    for run in runs(evidence.by_id.values()):
        if place := find(words, run, inline=True):
            return Cited(words, place.piece_ids)
    return None


def _check(standing: Standing, blocks: Sequence[Block], evidence: Evidence, file: Path) -> None:
    if faults := [*_faults(standing, blocks, evidence)]:
        raise KaojuError(
            "\n".join(
                ["nothing was merged, since some quotations are not their sources' words", *faults]
            ),
            "put each back as it was, or delete it whole with its footnote, and merge again.",
            file,
        )


def _faults(standing: Standing, blocks: Sequence[Block], evidence: Evidence) -> Iterator[str]:
    settings = standing.project.settings
    checker = QuotationChecker(
        evidence, standing.read(LIBRARY), settings.quotation, settings.punctuate, settings.omissions
    )
    for block, title in zip(blocks, section_titles(blocks), strict=True):
        if block not in standing.blocks:
            place = f"{title}, in the paragraph that begins “{plain(block).lstrip('> ')[:OPENING]}”"
            faults = [fault for _, fault in checker.faults(block)]
            faults = faults or [fault for _, fault in false_cells(Draft([block]), evidence)]
            yield from (f"{place}: {fault}" for fault in faults)


def _merge_generated(standing: Standing, file: Path, merger: Merger) -> Merged:
    guard = EditGuard(standing.project)
    if not (base := History(standing.project).read(DRAFT, guard.base_of_edit(DRAFT) or "")):
        raise KaojuError(
            "the draft that your edit began from is no longer stored",
            "compare the two by eye.",
            file,
        )
    ours, theirs = standing.draft, DRAFT.read(file)
    merged = merger.blocks(base.own_blocks(), ours.own_blocks(), theirs.own_blocks())
    draft = Draft([*merged, *theirs.blocks[len(theirs.own_blocks()) :]])
    content = draft.also_signed(ours.generated()).render().encode()
    guard.replace(DRAFT, content, hashlib.sha256(content).hexdigest())
    return Merged(None, True, len(hunks(ours.own_blocks(), merged)), merger.conflicts, 0, [], None)
