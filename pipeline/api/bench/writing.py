"""The proposal, the outline, the claims, the text and the abstracts; and their revisions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from pipeline.api import Project, Workspace
from pipeline.api.additions import accept_pages
from pipeline.api.bench import Download, T, Upload, call, job, writer
from pipeline.api.bench.reading import Selection, shelves
from pipeline.api.bench.saving import Held, held, save
from pipeline.api.estimate import Estimate
from pipeline.api.merging import Merged
from pipeline.api.printings import PaperChanges, PaperVersion
from pipeline.api.revising import Change
from pipeline.api.standing import OPENING, Standing
from pipeline.build.progress import Watcher
from pipeline.contracts.artifact import Artifact
from pipeline.contracts.base import Model
from pipeline.contracts.errors import KaojuError
from pipeline.literature.files import LIBRARY
from pipeline.manuscript.draft import Cited, Draft, Quotation
from pipeline.manuscript.files import ABSTRACTS, DRAFT
from pipeline.manuscript.paper import Abstracts
from pipeline.manuscript.places import Place
from pipeline.manuscript.quotations import QuotationChecker
from pipeline.manuscript.word.merging import Merger
from pipeline.paper.claims.brief import doubts
from pipeline.paper.claims.models import Stance
from pipeline.paper.claims.overrulings import overrulings_in
from pipeline.paper.files import CHECKLIST, CLAIMS, OUTLINE, PROPOSAL, QUOTABLE, DomainFile
from pipeline.paper.outline import Outline
from pipeline.paper.proposal import Proposal
from pipeline.paper.revision.journal import Comment, Outcome
from pipeline.project.built import Built
from pipeline.project.edits import EditGuard
from pipeline.screening.files import EVIDENCE
from pipeline.screening.settings import Theme
from pipeline.text.quotations import without_marks


def _save(
    project: Project,
    artifact: Artifact[Any],
    read: Callable[[Project], Held[T]],
    write: Callable[[Standing, T], None],
    value: T,
    replaces: str,
) -> Held[T]:
    def written(new: T) -> None:
        write(Standing(project._folder), new)

    return save(
        project._folder, artifact.name, lambda: read(project).value, written, value, replaces
    )


class Plan(Model):
    themes: list[Theme]
    body: str


@call
def proposal(project: Project) -> Held[Plan]:
    read = Standing(project._folder).read(PROPOSAL)
    return held(Plan(themes=read.themes(project._folder.rules), body=read.body))


@writer
def save_proposal(project: Project, value: Plan, replaces: str) -> Held[Plan]:
    def write(standing: Standing, plan: Plan) -> None:
        old = standing.read(PROPOSAL)
        new = (
            old
            if old.themes(standing.project.rules) == plan.themes
            else Proposal.of(plan.themes, "")
        )
        standing.write(PROPOSAL, new.model_copy(update={"body": plan.body.strip()}))

    return _save(project, PROPOSAL, proposal, write, value, replaces)


@call
def outline(project: Project) -> Held[Outline]:
    return held(Standing(project._folder).read(OUTLINE))


@writer
def save_outline(project: Project, value: Outline, replaces: str) -> Held[Outline]:
    return _save(project, OUTLINE, outline, lambda s, new: s.write(OUTLINE, new), value, replaces)


@call
def abstracts(project: Project) -> Held[Abstracts]:
    return held(Standing(project._folder).read(ABSTRACTS))


@writer
def save_abstracts(project: Project, value: Abstracts, replaces: str) -> Held[Abstracts]:
    return _save(
        project, ABSTRACTS, abstracts, lambda s, new: s.write(ABSTRACTS, new), value, replaces
    )


@call
def text(project: Project) -> Held[str]:
    """As it is printed, in the format of the draft."""
    return held(Draft(Standing(project._folder).blocks).render())


@writer
def save_text(project: Project, value: str, replaces: str, base: str) -> Held[str]:
    """`base` is what the page last knew. What was changed elsewhere since then is merged in."""
    standing, current = Standing(project._folder), text(project)
    if not (blocks := Draft.parse(value, Path(DRAFT.name)).blocks):
        raise KaojuError("the draft is empty", "put its text back.")
    if is_merged := current.hash != replaces:
        blocks = Merger().blocks(
            Draft.parse(base, Path(DRAFT.name)).blocks, standing.blocks, blocks
        )
    if blocks != standing.blocks:
        standing.write(DRAFT, standing.rewritten(blocks))
    return replace(text(project), is_merged=is_merged)


@dataclass(frozen=True)
class Source:
    label: str
    opening: str


@dataclass(frozen=True)
class Apparatus:
    sources: dict[str, Source]
    """Each page and work that may be cited, by its id or key."""
    faulty: dict[str, str]
    """Each block whose quotations do not hold, with its first fault."""
    has_newer: bool
    """Whether a newer generated draft lies beside the author's."""
    comments: list[Comment]


@call
def apparatus(project: Project) -> Apparatus:
    folder = project._folder
    standing, built, settings = Standing(folder), Built(folder), folder.settings
    evidence = built.read(QUOTABLE if built.has(QUOTABLE) else EVIDENCE)
    works = built.read(LIBRARY)
    sources = {key: Source(f"《{work.title}》", "") for key, work in works.by_key.items()}
    for piece_id, witness in evidence.by_id.items():
        place = Place([witness])
        sources[piece_id] = Source(
            f"《{place.title}》{place.position} {place.pages}", witness.text[:OPENING]
        )
    checker = QuotationChecker(
        evidence, works, settings.quotation, settings.punctuate, settings.omissions
    )
    awaited = {
        d.piece_id for d in folder.review.read() if d.decision == "accept"
    } - evidence.by_id.keys()
    blocks = standing.blocks if built.has(DRAFT) else []
    checked = (block for block in blocks if awaited.isdisjoint(Draft([block]).piece_ids))
    faulty = {b.render(): fault for b in checked for _, fault in islice(checker.faults(b), 1)}
    return Apparatus(
        sources, faulty, EditGuard(folder).beside(DRAFT).exists(), standing.journal.waiting
    )


@writer
def quote(project: Project, selection: Selection, as_block: bool) -> str:
    """The words with their citation, as the draft has them. Their pages join the evidence."""
    folder = project._folder
    with shelves(Workspace(folder.workspace.root), folder) as some:
        place = selection.place(some)
    standing, known = Standing(folder), Built(folder).read(QUOTABLE)
    if new := [i for i in place.piece_ids if i not in known.by_id]:
        accept_pages(folder, new, standing.read(OUTLINE))
        quoted = sorted({*standing.journal.quoted, *new})
        standing.record(standing.journal.model_copy(update={"quoted": quoted}))
    if as_block:
        return Quotation(place.text.strip(), place.piece_ids).render()
    return Cited(without_marks(place.text).strip(), place.piece_ids).render()


@dataclass(frozen=True)
class PlainBlock:
    kind: Literal["heading", "item", "paragraph", "table"]
    rows: list[list[str]]
    """Only a table has more than one text."""


@call
def checklist(project: Project) -> list[PlainBlock]:
    """Without its title and its markup."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    return [*_plain(SyntaxTreeNode(parser.parse(Built(project._folder).read(CHECKLIST))))]


def _plain(parent: SyntaxTreeNode) -> Iterator[PlainBlock]:
    def words(node: SyntaxTreeNode) -> str:
        return "".join(part.content for part in node.walk() if part.type in ("text", "code_inline"))

    for node in parent.children:
        if node.type == "table":
            rows = (row for row in node.walk() if row.type == "tr")
            yield PlainBlock("table", [[*map(words, row.children)] for row in rows])
        elif node.type == "paragraph":
            yield PlainBlock("item" if parent.type == "list_item" else "paragraph", [[words(node)]])
        elif node.type == "heading":
            yield from [PlainBlock("heading", [[words(node)]])] * (node.tag != "h1")
        else:
            yield from _plain(node)


@dataclass(frozen=True)
class Testimony:
    piece_id: str
    book: str
    words: str
    stance: Stance | None
    counts: bool


@dataclass(frozen=True)
class ShownClaim:
    number: str
    title: str
    argument: str
    verdict: str
    may_claim: str
    may_not_claim: str
    lacks: list[str]
    doubts: list[str]
    supporting: int
    contrary: int
    """Both count independent witnesses, and not pages."""
    sources: list[Testimony]
    own: tuple[str, str] | None
    """The author's verdict and reason, built in or not."""


@dataclass(frozen=True)
class Trial:
    claims: list[ShownClaim]
    verdicts: list[str]


@call
def claims(project: Project) -> Trial:
    folder = project._folder
    rules, built = DomainFile(folder.domain.path).read(), Built(folder)
    own = {one.subsection: (one.verdict, one.reason) for one in overrulings_in(folder.overrulings)}
    shown = [
        ShownClaim(
            number=claim.number,
            title=claim.sub_section_title,
            argument=claim.sub_section_argument,
            verdict=claim.label,
            may_claim=claim.bounds.may_claim,
            may_not_claim=claim.bounds.may_not_claim,
            lacks=[rules.gate[item].zh for item in claim.shortfalls],
            doubts=doubts(claim, rules),
            supporting=claim.witnesses.supporting,
            contrary=claim.witnesses.contrary,
            sources=[
                Testimony(s.piece_ids[0], s.book, s.span, s.stance, bool(s.witness))
                for s in claim.sources
            ],
            own=own.get(claim.sub_section_title),
        )
        for claim in (built.read(CLAIMS).claims if built.has(CLAIMS) else ())
    ]
    return Trial(shown, [verdict.zh for verdict in rules.verdicts.values()])


@writer
def overrule(project: Project, title: str, verdict: str | None, reason: str) -> None:
    project.overrule(title, verdict, reason)


# Revisions. What was proposed is in the cache, so that accepting it asks nothing again.


@dataclass(frozen=True)
class Proposed:
    changes: list[Change]
    declined: list[Outcome]
    of: str
    """The hash of the text."""


@call
def estimate_revision(project: Project, instruction: str | None, report: Upload | None) -> Estimate:
    return project.estimate_revision(instruction, report=report)


@job
def revise(
    project: Project, instruction: str | None, report: Upload | None, *, progress: Watcher
) -> Proposed:
    of, revision = text(project).hash, project.revise(instruction, report=report, progress=progress)
    return Proposed(revision.changes, revision.declined, of)


@writer
def accept(
    project: Project, instruction: str | None, report: Upload | None, of: str, numbers: list[int]
) -> None:
    if of != text(project).hash:
        raise KaojuError("the paper has changed since this was proposed", "propose it again.")
    project.accept(project.revise(instruction, report=report), numbers)


@writer
def merge(project: Project, file: Upload | None) -> Merged:
    """With no file, it is the newer generated draft."""
    return project.merge(file or EditGuard(project._folder).beside(DRAFT))


@call
def versions(project: Project) -> list[PaperVersion]:
    return project.paper_versions()


@call
def compare(project: Project, old: int, new: int) -> PaperChanges:
    return project.compare(old, new)


@call
def tracked_changes(project: Project, old: int, new: int) -> Download:
    with TemporaryDirectory() as folder:
        project.compare(old, new, docx=(file := Path(folder, f"{project.name} {old}-{new}.docx")))
        return Download(file.name, file.read_bytes())


@writer
def restore(project: Project, version: int) -> None:
    project.restore_paper(version)
