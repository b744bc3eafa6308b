"""Move a project to the newest edition, after rehearsing the move on a copy to learn its cost."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import Field

from pipeline.api.errata import Erratum, changed_citations, reread
from pipeline.api.workload import Item, Workload, cost_of, item_of
from pipeline.build.progress import BuildResult, Progress, Watcher
from pipeline.build.state import TaskRecords
from pipeline.contracts.artifact import INTERMEDIATE
from pipeline.contracts.base import Model
from pipeline.contracts.editions import NEWEST, NEWEST_RULES, gains_between
from pipeline.contracts.errors import unlogged
from pipeline.contracts.files import read_text
from pipeline.corpus.files import BOOKS
from pipeline.llm.failures import PendingError
from pipeline.llm.policy import Policy
from pipeline.llm.relay.outbox import Outbox
from pipeline.llm.tokens import estimate_tokens
from pipeline.manuscript.files import MANUSCRIPT
from pipeline.project.builds import build, task_statuses
from pipeline.project.built import Built
from pipeline.project.files import PROVENANCE
from pipeline.project.history import History
from pipeline.project.jobs import Job
from pipeline.project.project import ProjectFolder
from pipeline.project.provenance import tool_versions
from pipeline.project.rehearsal import rehearsal
from pipeline.project.renames import check_taken_over
from pipeline.screening.files import EVIDENCE, LLM1_RAW
from pipeline.screening.review import Decision

TYPICAL_REPLY = 1000
"""Tokens, for a step that has no earlier replies to go by."""


class Upgrade(Model):
    """What moving a project to the newest edition does."""

    project: str
    from_edition: int = Field(serialization_alias="from")
    to_edition: int = Field(serialization_alias="to")
    changes: list[str] = []
    """What will be better."""
    requests: int = 0
    """At most about so many. Those of the items that are `counted` are certain."""
    tokens: int = 0
    cost: float | None = None
    """None unless every model to be asked has a price."""
    items: list[Item] = []
    files: list[str] = []
    """The outputs that come out different, as far as that is known without asking a model."""
    edits: dict[str, str] = {}
    """Each hand-edited file that is touched, and how. None is overwritten."""
    decisions: list[Decision] = []
    """Those of the review whose page will read differently."""
    quotations: list[Erratum] = []
    later_files: list[str] = []
    """The outputs that depend on a new reply, and so may be made anew."""
    overridden: list[str] = []
    """The workspace's own prompts and domain files that keep the new wording from it."""
    obstacle: str | None = None
    """The error at which the build will stop, until a person has mended it."""
    has_unbuilt_changes: bool = False
    """Whether the cost includes changes of the user's own."""

    @property
    def is_needed(self) -> bool:
        return self.from_edition != self.to_edition or bool(self.files)


def plan_upgrade(project: ProjectFolder) -> Upgrade:
    """Nothing is written in the workspace, and nothing is sent."""
    check_taken_over(project)
    built, old = Built(project), project.edition
    gains = [gain.words for gain in gains_between(old, NEWEST)]
    plan = Upgrade(project=project.name, from_edition=old, to_edition=NEWEST, changes=gains)
    steps = _built_steps(built)
    is_stale = any(t.reasons for t in task_statuses(built.jobs.values()) if t.task in steps)
    if not steps or (old == NEWEST and (is_stale or not _is_from_other_tools(built))):
        return plan

    with rehearsal(project) as copy, unlogged():
        copy.write_lock(NEWEST)
        TaskRecords(copy.workspace.state).remove_all()
        policy, states = Policy(relay_all=True), dict[str, str]()

        def note(progress: Progress) -> None:
            states[progress.task] = progress.state

        outcome = build(copy.workspace, [copy.name], steps, policy, note)
        if outcome.interrupted:
            raise KeyboardInterrupt
        failure = outcome.failures.get(copy.name)
        rehearsed = Built(copy)
        unsettled = [built.jobs[step] for step in steps if states.get(step) != "done"]
        items = [*_requests(rehearsed, built, unsettled, states, policy)]
        changed = _changed_outputs(built, rehearsed)
    misread = _misread_pieces(built)
    stops = failure and not isinstance(failure, PendingError)
    return plan.model_copy(
        update={
            "changes": gains or ["The paper and its reports are laid out by this version."],
            "requests": sum(item.requests for item in items),
            "tokens": sum(item.prompt_tokens + item.completion_tokens for item in items),
            "cost": cost_of(items),
            "items": items,
            "files": changed,
            "later_files": [
                target.name
                for job in unsettled
                for target in job.step.targets
                if built.has(target) and not target.name.startswith(INTERMEDIATE)
            ],
            "edits": dict(_touched_edits(built, changed, unsettled, misread)),
            "decisions": [d for d in project.review.read() if d.piece_id in misread],
            "quotations": changed_citations(built, NEWEST_RULES),
            "overridden": _overridden(project),
            "obstacle": _in_the_workspace(str(failure), copy) if stops else None,
            "has_unbuilt_changes": is_stale,
        }
    )


def upgrade(project: ProjectFolder, watch: Watcher) -> BuildResult:
    """Change the lock, and build again as far as the project was built.

    The lock is all that an upgrade changes, so wherever it is cut short, a build goes on from there.
    """
    check_taken_over(project)
    workspace, built = project.workspace, Built(project)
    steps = _built_steps(built)
    with workspace.locked():
        for step in steps if project.edition == NEWEST else ():
            TaskRecords(workspace.state).forget(built.jobs[step].task)
        project.write_lock(NEWEST)
    return build(workspace, [project.name], steps, watch=watch) if steps else BuildResult()


def _built_steps(built: Built) -> list[str]:
    """An upgrade pays for no step that the user has not yet asked for."""
    history = {version.file for version in History(built.project).versions()}
    return [
        step
        for step, job in built.jobs.items()
        if any(built.has(target) or target.name in history for target in job.step.targets)
    ]


def _is_from_other_tools(built: Built) -> bool:
    return built.has(PROVENANCE) and built.read(PROVENANCE).tools != tool_versions()


def _in_the_workspace(message: str, copy: ProjectFolder) -> str:
    """Name the user's files, and not their copies."""
    scratch, root = (
        str(folder / "*")[:-1] for folder in (copy.workspace.written_root, copy.workspace.root)
    )
    return message.replace(scratch, root)


def _requests(
    rehearsed: Built, built: Built, unsettled: list[Job], states: dict[str, str], policy: Policy
) -> Iterator[Item]:
    """Count those at which the rehearsal stopped. What follows them may cost as much as before."""
    role_models = built.project.role_models
    with rehearsed.cache() as cache:
        waiting = [*filter(None, map(Outbox(cache).get, policy.waiting))]
        for job in unsettled:
            origin = built.origins.get(job.step.targets[0].name)
            if job.step.targets[0] is LLM1_RAW or (job.step.roles and not origin):
                items = Workload(rehearsed).items([job.step.id])
                yield from (item for item in items if item.task == job.step.id)
                continue
            earlier: defaultdict[str, list[Any]] = defaultdict(list)
            for reply in origin.replies if origin else ():
                earlier[reply.role] += filter(None, [cache.get(reply.key)])
            for role in job.step.roles:
                is_here = states.get(job.step.id) == "waiting"
                due = [r.body["messages"] for r in waiting if is_here and r.role == role]
                replies = [len(exchange["reply"]) for exchange in earlier[role]]
                length = sum(replies) // len(replies) if replies else TYPICAL_REPLY
                later = [exchange["messages"] for exchange in earlier[role][len(due) :]]
                for asked in filter(None, (due, later)):
                    sizes = len(asked), sum(map(estimate_tokens, asked)), length * len(asked)
                    yield item_of(job.step.id, role, role_models, *sizes, counted=asked is due)


def _changed_outputs(built: Built, rehearsed: Built) -> list[str]:
    return [
        name
        for name, origin in built.origins.items()
        if not name.startswith(INTERMEDIATE)
        and rehearsed.origins.get(name, origin).generated_sha256 != origin.generated_sha256
    ]


def _misread_pieces(built: Built) -> set[str]:
    """The pieces whose text will differ. One book is held at a time."""
    project = built.project
    if project.rules == NEWEST_RULES or not built.has(EVIDENCE):
        return set()
    books = {book.id for part in built.parts_of(BOOKS) for book in built.read(part)}
    misread = set()
    own_texts = books - project.selection.books.keys()
    for some in (*([book] for book in project.selection.books), own_texts):
        old, new = (
            {(p.locator.piece_id, p.fragment.original_text) for ps in reading.values() for p in ps}
            for reading in (reread(built, some, rules) for rules in (project.rules, NEWEST_RULES))
        )
        misread |= {piece_id for piece_id, _ in old - new}
    return misread


def _touched_edits(
    built: Built, changed: list[str], unsettled: Iterable[Job], misread: set[str]
) -> Iterator[tuple[str, str]]:
    pending = {target.name for job in unsettled for target in job.step.targets}
    for job in built.jobs.values():
        for target in job.step.targets:
            if not (edit := target.editable and job.guard.persons_version(target)):
                continue
            text = "" if target is MANUSCRIPT else read_text(edit)
            if pieces := sorted(piece_id for piece_id in misread if piece_id in text):
                yield target.name, f"it uses {', '.join(pieces)}, whose text will differ"
            elif target.name in changed:
                yield target.name, "a new generated version will be put beside it"
            elif target.name in pending:
                yield target.name, "a new generated version may be put beside it"


def _overridden(project: ProjectFolder) -> list[str]:
    old, new = project.wording.shipped, project.workspace.wording.shipped
    return sorted(name for name in project.wording.own if old.get(name) != new.get(name))
