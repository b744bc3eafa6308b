"""What the next build, or a revision, will ask and cost. Nothing is sent.

After a change to a paper, the build is rehearsed on a copy with stand-ins for the replies, and its
requests are counted. What that cannot reach is reckoned from the `costs` in `dodo.py`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from math import ceil

from pipeline.api.workload import Item, Workload, cost_of, item_of
from pipeline.build.progress import Progress
from pipeline.contracts.errors import unlogged
from pipeline.llm.policy import Policy, Rehearsed
from pipeline.llm.settings import Role
from pipeline.llm.tokens import likely
from pipeline.paper.files import OUTLINE
from pipeline.project.builds import build, task_statuses
from pipeline.project.built import Built
from pipeline.project.project import ProjectFolder
from pipeline.project.rehearsal import rehearsal

__all__ = ["Estimate", "Item", "estimate_of", "estimate_project", "rehearsed_items"]

MOST_REHEARSED_BATCHES = 8
"""With more to screen, the evidence will be too different for a rehearsal to tell much."""


@dataclass(frozen=True)
class Estimate:
    project: str
    items: list[Item]
    requests: int
    tokens: int
    cost: float | None
    """None unless every model to be asked has a price."""
    budget: int
    most_requests: int = 0
    most_tokens: int = 0
    """If a patch that is yet to be asked for should change all that it may."""


def estimate_of(project: ProjectFolder, items: list[Item], more: Iterable[Item] = ()) -> Estimate:
    def tokens(some: Iterable[Item]) -> int:
        return sum(item.prompt_tokens + item.completion_tokens for item in some)

    most = [*items, *more]
    return Estimate(
        project=project.name,
        items=items,
        requests=sum(item.requests for item in items),
        tokens=tokens(items),
        cost=cost_of(items),
        budget=project.workspace.settings().budget,
        most_requests=sum(item.requests for item in most),
        most_tokens=tokens(most),
    )


def estimate_project(project: ProjectFolder) -> Estimate:
    built = Built(project)
    workload, jobs = Workload(built), built.jobs.values()
    statuses = task_statuses(jobs)
    stale = [status.task for status in statuses if status.reasons]
    typical = workload.items(stale)
    if (
        not (typical and OUTLINE.name in workload.once_built)
        or workload.batches > MOST_REHEARSED_BATCHES
    ):
        return estimate_of(project, typical)

    paid = [job.step.id for job in jobs if job.step.roles]
    asked, reached = _rehearse(project, paid)
    items = [item for task in reached for item in rehearsed_items(project, task, asked[task])]
    items += workload.items([task for task in paid if task not in reached])
    return estimate_of(project, items, _beyond(workload, asked, reached))


def _rehearse(
    project: ProjectFolder, steps: list[str]
) -> tuple[Mapping[str, list[Rehearsed]], list[str]]:
    """The requests of each step, and the steps that ran to their end."""
    rehearsed: dict[str, Rehearsed] = {}
    asked, reached = defaultdict[str, list[Rehearsed]](list), list[str]()

    def note(progress: Progress) -> None:
        if progress.state in ("done", "up to date") and progress.task in steps:
            counted = sum(map(len, asked.values()))
            asked[progress.task] += [*rehearsed.values()][counted:]
            reached.append(progress.task)

    with rehearsal(project) as copy, unlogged():
        if build(copy.workspace, [copy.name], steps, Policy(rehearsal=rehearsed), note).interrupted:
            raise KeyboardInterrupt
    return asked, reached


def rehearsed_items(
    project: ProjectFolder, task: str, asked: Iterable[Rehearsed]
) -> Iterator[Item]:
    by_role = defaultdict[Role, list[Rehearsed]](list)
    for request in asked:
        by_role[request.role].append(request)
    for role, some in by_role.items():
        sizes = len(some), likely(sum(r.sent for r in some)), sum(r.received for r in some)
        yield item_of(task, role, project.role_models, *sizes, counted=True)


def _beyond(
    workload: Workload, asked: Mapping[str, list[Rehearsed]], reached: list[str]
) -> Iterator[Item]:
    """The first reply whose stand-in may understate it can set that share of the later steps going."""
    for number, task in enumerate(reached):
        if share := max((request.reach for request in asked[task]), default=0):
            for item in workload.items(reached[number + 1 :], only_runs=True):
                sizes = ("requests", "prompt_tokens", "completion_tokens")
                yield replace(item, **{size: ceil(getattr(item, size) * share) for size in sizes})
            return
