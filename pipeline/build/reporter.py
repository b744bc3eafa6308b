"""What a build shows: its tasks, its failures without a traceback, and what it made."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from doit.exceptions import InvalidCommand, UnmetDependency
from doit.reporter import ConsoleReporter

from pipeline.build import workspace
from pipeline.build.project import Project
from pipeline.build.terminal import prepare_terminal
from pipeline.contracts.artifacts import PROVENANCE
from pipeline.errors import KaojuError, from_os_error

if TYPE_CHECKING:
    from pipeline.llm.usage import Observer, Usage

log = logging.getLogger(__name__)


class Reporter(ConsoleReporter):
    def __init__(self, on_finish: Callable[[], None]) -> None:
        prepare_terminal()
        super().__init__(sys.stdout, {})
        self.interrupted = False
        self._failed: set[str] = set()
        self._made: dict[str, list[str]] = {}
        self._finished: list[str] = []
        self._spent: list[Usage] = []
        self._held = ExitStack()
        self._on_finish = on_finish

    def has_stopped(self, project: str) -> bool:
        return self.interrupted or project in self._failed

    @contextmanager
    def watching(self, project: str) -> Iterator["Observer"]:
        from pipeline.build.progress import ProgressBars

        with ProgressBars(project, self._spent) as bars:
            yield bars

    def waits(self, project: str, requests: int, error: KaojuError, expected: bool) -> None:
        """A project that waits for the relay stops, but has not gone wrong."""
        self._failed.add(project)
        if not expected:
            log.info("Waiting: %d %s", requests, str(error).replace("NAME", project))

    def write(self, text: str) -> None:
        super().write(text)
        self.outstream.flush()

    def initialize(self, tasks: object, selected_tasks: object) -> None:
        """Take the workspace's lock. This is the one call that doit makes just before a run."""
        try:
            self._held.enter_context(workspace.locked())
        except OSError as error:
            raise InvalidCommand(str(from_os_error(error))) from None

    def execute_task(self, task: Any) -> None:
        if not self.has_stopped(_project(task)):
            super().execute_task(task)

    def add_success(self, task: Any) -> None:
        if task.targets:
            self._made.setdefault(_project(task), []).extend(task.targets)
        self._note_end(task)

    def skip_uptodate(self, task: Any) -> None:
        super().skip_uptodate(task)
        self._note_end(task)

    def add_failure(self, task: Any, fail: Any) -> None:
        if fail.report and not (
            isinstance(fail, UnmetDependency) or _project(task) in self._failed
        ):
            self._failed.add(_project(task))
            log.error("%s failed.\n%s", task.name, fail.get_msg().strip())

    def complete_run(self) -> None:
        for message in self.runtime_errors:
            log.error("%s", message)
        for paragraph in self._summary():
            self.write(f"{paragraph}\n")
        self._on_finish()
        self._held.close()

    def _note_end(self, task: Any) -> None:
        if any(target.endswith(PROVENANCE.name) for target in task.targets):
            self._finished.append(_project(task))

    def _summary(self) -> Iterator[str]:
        for name in self._finished:
            if name not in self._made:
                yield f"{name} is up to date: {Project(name).product.as_posix()}"
        if made := {
            name: files for name, files in self._made.items() if not self.has_stopped(name)
        }:
            from pipeline.build.summary import what_was_made

            for name, files in made.items():
                yield "\n" + what_was_made(Project(name), files, finished=name in self._finished)
        if made or self._spent:
            from pipeline.build.summary import what_it_cost

            yield what_it_cost(self._spent)


def _project(task: Any) -> str:
    return str(task.name).partition(":")[2]
