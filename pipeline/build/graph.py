"""Turn the steps of `dodo.py` into doit tasks, one for each project."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Literal

from doit import Globals, get_var
from doit.exceptions import InvalidCommand, TaskFailed

from pipeline.build import workspace
from pipeline.build.fingerprints import Fingerprints
from pipeline.build.guard import Guard
from pipeline.build.project import Kind, Project, Setting
from pipeline.build.reporter import Reporter
from pipeline.build.state import ContentChecker
from pipeline.build.step import Input, Job, Step
from pipeline.build.terminal import INTERRUPTED
from pipeline.build.tree import TreeKind
from pipeline.contracts.formats import Artifact, Joined
from pipeline.contracts.provenance import Receipt
from pipeline.contracts.settings import Role
from pipeline.errors import KaojuError, from_os_error
from pipeline.llm.failures import PendingError
from pipeline.llm.policy import Policy

Tasks = Iterator[dict[str, Any]]


class Graph:
    def __init__(self) -> None:
        self.only: str | None = get_var("project")
        self.policy = Policy()
        self.fingerprints = Fingerprints(workspace.FINGERPRINTS)
        self._checker = ContentChecker(self.fingerprints.of)
        self._reporter = Reporter(on_finish=self.fingerprints.save)
        self._steps: dict[str, Step] = {}
        self._absent: dict[Project, frozenset[str]] = {}

    def doit_config(self) -> dict[str, Any]:
        return {
            "backend": "kaoju",
            "dep_file": str(workspace.STATE),
            "check_file_uptodate": lambda: self._checker,
            "reporter": self._reporter,
            "continue": True,  # with the other projects, when one fails
            "verbosity": 2,
        }

    def step(
        self,
        stage: str,
        *,
        targets: Sequence[Artifact[Any]],
        inputs: Sequence[Input] = (),
        settings: Sequence[Setting] = (),
        roles: Sequence[Role] = (),
        prompts: Sequence[str] = (),
        optional: Sequence[Input] = (),
        then: Sequence[str] = (),
        only_if: Setting | None = None,
        tree: TreeKind | None = None,
        kind: Kind | Literal["any"] = "paper",
    ) -> Tasks:
        """`then` names the tasks that make the optional inputs, to run after the other inputs."""
        step = Step(stage, targets, inputs, settings, roles, prompts, optional, only_if, tree)
        self._steps[stage] = step
        for project, guard in self._projects:
            job = Job(step, project, guard, self._absent.get(project, frozenset()))
            is_of_its_kind = kind in ("any", project.kind)
            if job.is_off or not is_of_its_kind:
                self._absent[project] = job.absent.union(output.name for output in step.outputs)
            if is_of_its_kind:
                setup = [f"{task}:{project.name}" for task in then if job.optional_files]
                yield _withdrawal(job) if job.is_off else self._task(job) | {"setup": setup}

    def receipts_so_far(self) -> Joined[Receipt]:
        """The receipts of the steps above this one in `dodo.py`, but for those that can run early."""
        steps = (step for step in self._steps.values() if step.leaves_receipt and not step.optional)
        return Joined([step.receipt for step in steps])

    def receipt_of(self, stage: str) -> Joined[Receipt]:
        return Joined([self._steps[stage].receipt])

    @cached_property
    def _projects(self) -> list[tuple[Project, Guard]]:
        try:
            projects = map(Project, workspace.project_names(self.only))
        except KaojuError as error:
            raise InvalidCommand(str(error)) from None
        return [(project, Guard(project, self.fingerprints)) for project in projects]

    def _task(self, job: Job) -> dict[str, Any]:
        task = {
            "name": job.project.name,
            "targets": [job.project.path(output).as_posix() for output in job.step.outputs],
            "clean": [(_clean, [job])],
            "io": {"capture": False},
            "meta": {"job": job},
        }
        try:
            file_dep, _ = job.file_dep, job.signature
        except (KaojuError, OSError) as error:
            # Bad settings fail the project's tasks, not the listing or the other projects.
            failure = _failure(error)
            return task | {"actions": [lambda: failure], "uptodate": [False]}

        def unchanged(task: object, values: dict[str, str]) -> bool:
            retrying = self.policy.retry and job.has_unresolved
            return values == job.signature and not (job.disturbances or retrying)

        return task | {
            "actions": [(self._run, [job])],
            "file_dep": file_dep,
            "uptodate": [unchanged],
        }

    def _run(self, job: Job, task: object) -> object:
        """Return what doit should remember of the job, or its failure."""
        # A step with optional inputs makes what it can of a build that stopped half way.
        if self._reporter.interrupted or (
            self._reporter.has_stopped(job.project.name) and not job.step.optional
        ):
            return TaskFailed("an earlier task failed", report=False)
        try:
            from pipeline.build.performing import Performance

            # Were the job killed half done, its last record would vouch for the wrong targets.
            Globals.dep_manager.remove_success(task)
            self._checker.task_starts(job.file_dep)
            with self._reporter.watching(job.project.name) as observer:
                Performance(job, self.fingerprints, observer, self.policy).run()
        except PendingError as error:
            self._reporter.waits(
                job.project.name, len(self.policy.waiting), error, self.policy.relay_all
            )
            return TaskFailed(str(error), report=False)
        except (KaojuError, OSError) as error:
            return _failure(error)
        except KeyboardInterrupt:
            self._reporter.interrupted = True
            return TaskFailed(INTERRUPTED)
        return job.signature


def _withdrawal(job: Job) -> dict[str, Any]:
    """A step that is turned off takes away what it made, which would pass for current."""
    left = [output for output in job.step.outputs if job.project.path(output).exists()]

    def withdraw() -> object:
        try:
            for output in left:
                job.guard.withdraw(output)
            if job.tree:
                job.tree.withdraw()
        except (KaojuError, OSError) as error:
            return _failure(error)
        return {"the step": "turned off"}

    return {
        "name": job.project.name,
        "actions": [withdraw],
        "uptodate": [not left],
        "io": {"capture": False},
        "meta": {"job": job},
    }


def _failure(error: KaojuError | OSError) -> object:
    return TaskFailed(str(from_os_error(error) if isinstance(error, OSError) else error))


def _clean(job: Job, dryrun: bool) -> None:
    for target in job.step.targets:
        if target.disposable and not dryrun:
            job.project.path(target).unlink(missing_ok=True)
