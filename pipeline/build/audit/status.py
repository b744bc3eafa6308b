"""What is stale and why. It takes no lock, so it answers while a build runs."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Literal

from pipeline.build import ledger, workspace
from pipeline.build.fingerprints import Fingerprints
from pipeline.build.running import jobs_of
from pipeline.build.state import TaskRecords
from pipeline.build.step import Job
from pipeline.errors import KaojuError

MOST_FILES_NAMED = 3


@dataclass(frozen=True)
class TaskStatus:
    task: str
    state: Literal["up to date", "stale", "waiting"]
    """A waiting task will run if what it waits for comes out different."""
    reasons: list[str]
    targets: list[str]


@dataclass(frozen=True)
class ProjectStatus:
    project: str
    up_to_date: bool
    build_running: bool
    tasks: list[TaskStatus]
    edits: dict[str, str | None]
    """Each edited output, with the newer generated version if one lies beside it."""
    spent: dict[str, dict[str, int]]
    """Requests and tokens by model, over all builds."""


def status_of(name: str) -> ProjectStatus:
    jobs = jobs_of(name)
    records, fingerprints = TaskRecords(str(workspace.STATE)), Fingerprints(workspace.FINGERPRINTS)
    tasks: list[TaskStatus] = []
    unsettled: dict[str, str] = {}
    for task, job in jobs.items():
        reasons = _reasons(job, f"{task}:{job.project.name}", records, fingerprints)
        read = (*job.step.artifacts_read, *job.step.optional_artifacts)
        upstream = (unsettled[a.name] for a in read if a.name in unsettled)
        waits = ", ".join(dict.fromkeys(upstream))
        targets = [job.project.path(target).as_posix() for target in job.step.targets]
        if reasons or waits:
            unsettled |= {output.name: task for output in job.step.outputs}
            because = reasons or [f"it depends on {waits}"]
            tasks.append(TaskStatus(task, "stale" if reasons else "waiting", because, targets))
        else:
            tasks.append(TaskStatus(task, "up to date", [], targets))
    edits = {
        target.name: beside.as_posix() if (beside := job.guard.beside(target)).exists() else None
        for job in jobs.values()
        for target in job.step.targets
        if target.editable and job.guard.edit_of(target).is_file()
    }
    return ProjectStatus(name, not unsettled, workspace.is_locked(), tasks, edits, _spent(name))


def _reasons(job: Job, task_id: str, records: TaskRecords, fingerprints: Fingerprints) -> list[str]:
    try:
        signature, files = job.signature, job.file_dep
    except KaojuError as error:
        return [str(error)]
    if not records.in_(task_id):
        return ["it has not run to its end"]
    recorded, before = records.get(task_id, "_values_:"), set(records.get(task_id, "deps:"))
    modified = [f for f in files if f in before and fingerprints.of(f) != records.get(task_id, f)]
    return [
        *job.disturbances,
        *(f"{name} changed" for name, value in signature.items() if recorded.get(name) != value),
        *_listing(modified, "changed"),
        *_listing([file for file in files if file not in before], "added"),
        *_listing(sorted(before.difference(files)), "no longer read"),
    ]


def _listing(files: list[str], what: str) -> list[str]:
    more = f" and {len(files) - MOST_FILES_NAMED} more" if len(files) > MOST_FILES_NAMED else ""
    return [f"{what}: {', '.join(files[:MOST_FILES_NAMED])}{more}"] if files else []


def _spent(name: str) -> dict[str, dict[str, int]]:
    spent: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for entry in ledger.entries():
        if entry.project == name:
            tokens = entry.model_dump(include={"prompt_tokens", "completion_tokens"})
            spent[entry.model].update(requests=1, **tokens)
    return {model: dict(counts) for model, counts in sorted(spent.items())}
