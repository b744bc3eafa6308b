"""Turn the steps of `dodo.py` into doit tasks, one for each project."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from doit import get_var
from doit.exceptions import InvalidCommand, TaskFailed

from pipeline.build import workspace
from pipeline.build.fingerprints import Fingerprints
from pipeline.build.guard import Guard
from pipeline.build.project import Project, Setting
from pipeline.build.reporter import Reporter
from pipeline.build.state import ContentChecker
from pipeline.build.step import Input, Job, Step
from pipeline.contracts.artifacts import Artifact
from pipeline.contracts.settings import Role
from pipeline.errors import KaojuError, from_os_error

Tasks = Iterator[dict[str, Any]]


class Graph:
    def __init__(self) -> None:
        self._fingerprints = Fingerprints(workspace.CACHE / "fingerprints.json")
        self._checker = ContentChecker(self._fingerprints.of)
        self._reporter = Reporter(on_finish=self._fingerprints.save)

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
    ) -> Tasks:
        step = Step(stage, targets, inputs, settings, roles, prompts)
        for project in self._projects:
            yield self._task(Job(step, project, Guard(project, self._fingerprints)))

    @cached_property
    def _projects(self) -> list[Project]:
        try:
            return [Project(name) for name in workspace.project_names(get_var("project"))]
        except KaojuError as error:
            raise InvalidCommand(str(error)) from None

    def _task(self, job: Job) -> dict[str, Any]:
        project = job.project
        task = {
            "name": project.name,
            "targets": [project.path(target).as_posix() for target in job.step.targets],
            "clean": [(_clean, [job])],
            "io": {"capture": False},
        }
        try:
            files, signature = [file.as_posix() for file in job.files], job.signature
        except (KaojuError, OSError) as error:
            # Bad settings fail the project's tasks, not the listing or the other projects.
            failure = _failure(error)
            return task | {"actions": [lambda: failure], "uptodate": [False]}

        def unchanged(task: object, values: dict[str, str]) -> bool:
            return values == signature and all(map(job.guard.is_intact, job.step.targets))

        return task | {
            "actions": [lambda: self._run(job, files)],
            "file_dep": files,
            "uptodate": [unchanged],
        }

    def _run(self, job: Job, files: list[str]) -> object:
        """Return what doit should remember of the job, or its failure."""
        if self._reporter.has_stopped(job.project.name):
            return TaskFailed("an earlier task failed", report=False)
        try:
            self._checker.task_starts(files)
            with self._reporter.watching(job.project.name) as observer:
                job.run(observer)
        except (KaojuError, OSError) as error:
            return _failure(error)
        except KeyboardInterrupt:
            self._reporter.interrupted = True
            return _failure(KaojuError("interrupted", "run again to go on. Finished work is kept."))
        return job.signature


def _failure(error: KaojuError | OSError) -> object:
    return TaskFailed(str(from_os_error(error) if isinstance(error, OSError) else error))


def _clean(job: Job, dryrun: bool) -> None:
    for target in job.step.targets:
        if target.disposable and not dryrun:
            job.project.path(target).unlink(missing_ok=True)
