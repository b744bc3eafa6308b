"""Have changes proposed to a paper, and keep those that its author accepts."""

import logging
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path

from pydantic import ValidationError

from pipeline.api.additions import accept_pages
from pipeline.api.estimate import Estimate, estimate_of, rehearsed_items
from pipeline.api.finding import pages_for
from pipeline.api.standing import Standing
from pipeline.build.progress import Watcher, unwatched
from pipeline.contracts.base import Model
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import write_bytes
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.literature.files import LIBRARY
from pipeline.llm.concurrency import run_to_end
from pipeline.llm.failures import PendingError
from pipeline.llm.policy import Policy, Rehearsed, Usage
from pipeline.llm.settings import Role
from pipeline.manuscript.checking.papers import read_paper
from pipeline.manuscript.draft import CITED, Block, Draft, Paragraph, fingerprint
from pipeline.manuscript.files import DRAFT
from pipeline.paper.article.text import Finisher, Manner
from pipeline.paper.article.writing import duties_of
from pipeline.paper.files import CLAIMS, OUTLINE, QUOTABLE, DomainFile
from pipeline.paper.outline import Outline
from pipeline.paper.revision.instructions import Proposed, propose, rewordings_of
from pipeline.paper.revision.journal import Entry, Kind, Outcome
from pipeline.paper.revision.outline import changed, new_texts
from pipeline.paper.revision.text import Patcher, applied
from pipeline.project.built import Built
from pipeline.project.models import Meter, open_models
from pipeline.project.project import ProjectFolder
from pipeline.text.changes import Stretch, hunks, part, stretches
from pipeline.text.folding import fold
from pipeline.text.markdown import unescape
from pipeline.text.quotations import only_words

log = logging.getLogger(__name__)
say = Phrasebook("paper/revision")

ROLES: tuple[Role, ...] = ("planner", "writer")
MAX_ASKED = 30_000
"""Characters of an instruction or a report."""


class Asked(Model):
    kind: Kind
    text: str


@dataclass(frozen=True)
class Difference:
    section: str
    stretches: list[Stretch]


@dataclass(frozen=True)
class Change:
    number: int
    requests: list[str]
    responses: list[str]
    is_met: list[bool]
    """For each request, whether the writer holds that all of it is done."""
    text: list[Difference]
    outline: list[Difference]
    new_pages: list[str]
    """Those that it would add to the evidence."""
    is_to_your_words: bool
    """Whether it changes a paragraph that the author wrote."""


@dataclass(frozen=True)
class Revision:
    """Nothing is changed until it is accepted."""

    changes: list[Change]
    declined: list[Outcome]
    """The points for which no change is proposed, each with the reason."""
    spent: list[Usage]
    _asked: Asked = field(repr=False)
    _proposed: list[Proposed] = field(repr=False)
    _replies: list[str] = field(repr=False)
    _of: tuple[Draft, Outline] = field(repr=False)

    @property
    def without_your_words(self) -> list[int]:
        return [change.number for change in self.changes if not change.is_to_your_words]


def asked_of(project: ProjectFolder, instruction: str | None, report: Path | None) -> Asked:
    """With neither, it is the comments that a merge left."""
    project.check_is_paper("revise")
    if instruction and report:
        raise KaojuError("there is both an instruction and a report", "give one at a time.")
    if report:
        text = "\n".join(paragraph.text for paragraph in read_paper(report).paragraphs)
        asked = Asked(kind="report", text=text.strip())
    elif instruction is None:
        comments = (say("comment", comment=one) for one in Standing(project).journal.waiting)
        asked = Asked(kind="comments", text="\n".join(comments))
    else:
        asked = Asked(kind="instruction", text=instruction.strip())
    if not asked.text:
        remedy = "give an instruction in quotation marks, or a referee's report with --report. With --accept, repeat it."
        raise KaojuError("there is nothing to revise by", remedy, report)
    if len(asked.text) > MAX_ASKED:
        raise KaojuError(f"this has over {MAX_ASKED:,} characters", "give it in parts.", report)
    return asked


def _waiting_file(project: ProjectFolder) -> Path:
    return project.workspace.cache / "revising" / f"{project.name}.json"


def go_on(project: ProjectFolder, policy: Policy) -> None:
    """Put the next requests of a revision that waits for the relay, if one does."""
    file = _waiting_file(project)
    try:
        with suppress(FileNotFoundError, ValidationError, PendingError):
            propose_revision(project, Asked.model_validate_json(file.read_bytes()), policy)
    except KaojuError as error:
        file.unlink()
        log.warning("The revision that waited for the relay is given up: %s", error)


def propose_revision(
    project: ProjectFolder, asked: Asked, policy: Policy, watch: Watcher = unwatched
) -> Revision:
    standing = Standing(project)
    if offline := [role for role in ROLES if project.approved_models[role].offline]:
        raise KaojuError(
            f"revising needs a model, and the {offline[0]} has none",
            f"run 'kaoju connect', or edit {DRAFT.name} yourself.",
        )
    of = standing.draft, standing.read(OUTLINE)
    try:
        proposed, replies = run_to_end(_propose(standing, asked, policy, watch))
    except PendingError as error:
        write_bytes(_waiting_file(project), asked.model_dump_json().encode())
        error.remedy = (
            f"run 'kaoju relay export {project.name} -o FILE' and 'kaoju relay import FILE' until "
            "no requests are written. Then run this command again."
        )
        raise
    if policy.rehearsal is None:
        _waiting_file(project).unlink(missing_ok=True)
    changes = [_change(n, one, standing) for n, one in enumerate(_changing(proposed), start=1)]
    declined = [o for one in proposed for o in one.outcomes if o.state == "unchanged"]
    return Revision(changes, declined, policy.sent, asked, proposed, replies, of)


def estimate_revision(project: ProjectFolder, asked: Asked) -> Estimate:
    counted: dict[str, Rehearsed] = {}
    propose_revision(project, asked, Policy(rehearsal=counted))
    return estimate_of(project, [*rehearsed_items(project, "revise", counted.values())])


def _changing(proposed: Sequence[Proposed]) -> list[Proposed]:
    return [one for one in proposed if one.replacements or one.outline_changes]


async def _propose(
    standing: Standing, asked: Asked, policy: Policy, watch: Watcher
) -> tuple[list[Proposed], list[str]]:
    project, built = standing.project, Built(standing.project)
    workspace, settings, evidence = project.workspace, project.settings, built.read(QUOTABLE)
    claims = built.read(CLAIMS) if built.has(CLAIMS) else None
    duties = [*duties_of(claims, DomainFile(project.domain.path).read()).values()]
    finisher = Finisher(evidence, built.read(LIBRARY), settings.script, project.rules)
    manner = Manner(
        **settings.model_dump(include={"script", "punctuate", "omissions"}), journal=project.journal
    )
    rejected = {d.piece_id for d in project.review.read() if d.decision == "reject"}
    find = partial(pages_for, project, rejected - evidence.by_id.keys(), watch)
    policy.project, policy.budget = project.name, policy.budget or workspace.settings().budget
    meter = Meter(workspace, project.name, "revise", watch)
    role_models = {role: project.role_models[role] for role in ROLES}
    async with open_models(workspace, project.wording, role_models, meter, policy) as models:
        patcher = Patcher(
            standing.blocks, finisher, manner, settings.form, settings.quotation, models
        )
        proposed = await propose(
            asked.kind, asked.text, patcher, standing.read(OUTLINE), duties, find
        )
        return proposed, [reply.key for reply in models.replies_used]


def _change(number: int, proposed: Proposed, standing: Standing) -> Change:
    def shown(markdown: str) -> str:
        marked = CITED.sub(lambda m: m[0][: m.start("keys") - m.start() - 1] + "†", markdown)
        return unescape(marked).replace("\n\n", "\n")

    rewordings = rewordings_of(standing.blocks, proposed.replacements)
    outline, lines = standing.read(OUTLINE), standing.draft.for_print().blocks
    before, after = (_lines(one) for one in (outline, changed(outline, proposed.outline_changes)))
    own = {one.line for one in standing.authorship() if one.writer == "author"}
    return Change(
        number=number,
        requests=[outcome.request for outcome in proposed.outcomes],
        responses=[outcome.response for outcome in proposed.outcomes],
        is_met=[outcome.is_met for outcome in proposed.outcomes],
        text=[
            Difference(r.section, stretches(shown(r.before), shown(r.after))) for r in rewordings
        ],
        outline=[
            Difference(
                OUTLINE.name,
                stretches("\n".join(part(before, h.old)), "\n".join(part(after, h.new))),
            )
            for h in hunks(before, after)
        ],
        new_pages=_new_pages(standing.project, chain(*proposed.replacements.values())),
        is_to_your_words=any(
            lines[n - 1].line in own and standing.blocks[n - 1] not in new
            for n, new in proposed.replacements.items()
        ),
    )


def _lines(outline: Outline) -> list[str]:
    return [*outline.texts(), *outline.anchors]


def _new_pages(project: ProjectFolder, blocks: Iterable[Block]) -> list[str]:
    known = Built(project).read(QUOTABLE).by_id
    return [piece_id for piece_id in Draft([*blocks]).piece_ids if piece_id not in known]


def accept(project: ProjectFolder, revision: Revision, numbers: Collection[int]) -> None:
    """The other changes are recorded as refused."""
    changing = dict(enumerate(_changing(revision._proposed), start=1))
    if unknown := sorted(set(numbers) - changing.keys()):
        raise KaojuError(f"there is no change {unknown[0]}", f"choose from 1 to {len(changing)}.")
    taken = [one for number, one in changing.items() if number in numbers]
    with project.workspace.locked():
        standing = Standing(project)
        if revision._of != (standing.draft, old := standing.read(OUTLINE)):
            raise KaojuError("the paper has changed since this was proposed", "propose it again.")
        replacements = {n: new for one in taken for n, new in one.replacements.items()}
        blocks = applied(standing.blocks, replacements)
        written = [b for new in replacements.values() for b in new if b not in standing.blocks]
        pages = _new_pages(project, written)
        outline = changed(old, [change for one in taken for change in one.outline_changes])
        _anchor(outline, pages, blocks)

        accept_pages(project, pages, outline)
        if outline != old:
            standing.write(OUTLINE, outline)
        if replacements:  # in chapters, what is signed would be polished
            standing.write(DRAFT, standing.rewritten(blocks, written * project.is_article))
        reworded = [*new_texts(old, outline), *new_texts(outline, old)]
        entry = Entry(
            kind=revision._asked.kind,
            asked=revision._asked.text,
            outcomes=[*_outcomes(revision, taken)],
            paragraphs=[fingerprint(b.markdown) for b in written if isinstance(b, Paragraph)],
            settled=[
                *map(fingerprint, reworded),
                *sorted({*pages} | ({*old.anchors} ^ {*outline.anchors})),
            ],
            replies=revision._replies,
        )
        standing.record(standing.journal.with_entry(entry))


def _outcomes(revision: Revision, taken: list[Proposed]) -> list[Outcome]:
    """In the order in which they were asked for."""
    refused = {"state": "refused", "is_met": False, "rewordings": []}
    outcomes = [
        outcome
        if one in taken or outcome.state == "unchanged"
        else outcome.model_copy(update=refused)
        for one in revision._proposed
        for outcome in one.outcomes
    ]
    asked = fold(only_words(revision._asked.text))
    return sorted(outcomes, key=lambda outcome: asked.find(fold(only_words(outcome.request))))


def _anchor(outline: Outline, pages: list[str], blocks: Sequence[Block]) -> None:
    """Each goes under the claim whose evidence is cited nearest to it in its section, to be tried."""
    claims = {anchor: sub for _, sub in outline.numbered() for anchor in sub.evidence_anchors}
    for section in Draft(blocks).sections(1):
        cited = Draft(section).piece_ids
        anchored = [n for n, piece_id in enumerate(cited) if piece_id in claims]
        for at, piece_id in enumerate(cited):
            if piece_id in pages and anchored and piece_id not in outline.anchors:
                nearest = min(anchored, key=lambda n: abs(n - at))
                claims[cited[nearest]].evidence_anchors.append(piece_id)
