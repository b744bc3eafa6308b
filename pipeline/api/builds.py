"""Start a build, from Python or from plain `doit`, and sum up what it made."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline.build.graph import Graph
from pipeline.build.progress import BuildResult, Watcher
from pipeline.build.shipped import shipped_graph
from pipeline.build.tasks import Build
from pipeline.contracts.errors import KaojuError
from pipeline.decision.files import RESULT
from pipeline.llm.policy import Policy
from pipeline.paper.files import ATTENTION, CARDS
from pipeline.project import builds
from pipeline.project.jobs import Job, jobs_of
from pipeline.project.project import ProjectFolder
from pipeline.project.renames import take_over
from pipeline.project.workspace import WorkspaceFolder
from pipeline.report.files import ANNEX, REPORT

if TYPE_CHECKING:
    from pipeline.decision.result import DecisionResult
    from pipeline.paper.checklist import Attention


class BuildError(KaojuError):
    """The first failure of a build. `result` has the others, and what was made and spent."""

    def __init__(self, result: BuildResult) -> None:
        first = next(iter(result.failures.values()))
        super().__init__(first.cause, first.remedy, first.file, first.line)
        self.result = result


class BuildInterrupt(KeyboardInterrupt):
    def __init__(self, result: BuildResult) -> None:
        super().__init__()
        self.result = result


def build(
    workspace: WorkspaceFolder,
    names: Sequence[str],
    until: str | None,
    policy: Policy,
    watch: Watcher,
) -> BuildResult:
    milestones = shipped_graph().milestones
    if until and until.lower() not in milestones:
        remedy = f"choose one of {', '.join(milestones)}."
        raise KaojuError(f"a build cannot stop at '{until}'", remedy)
    steps = milestones[until.lower()] if until else ()
    return checked(builds.build(workspace, names, steps, policy, watch))


def checked(result: BuildResult) -> BuildResult:
    if result.interrupted:
        raise BuildInterrupt(result)
    if result.failures:
        raise BuildError(result)
    return result


def doit_namespace(
    graph: Graph,
    watch: Watcher,
    on_start: Callable[[], None],
    on_end: Callable[[BuildResult], None],
) -> tuple[Any, dict[str, Any]]:
    """The task creator and the configuration with which plain `doit` builds the current folder."""
    from doit import get_var
    from doit.exceptions import InvalidCommand

    workspace = WorkspaceFolder(Path())

    def jobs() -> list[Job]:
        on_start()
        try:
            names = workspace.chosen(get_var("project"))
            for name in names:
                take_over(ProjectFolder(workspace, name))
        except KaojuError as error:
            raise InvalidCommand(str(error)) from None
        return [job for name in names for job in jobs_of(ProjectFolder(workspace, name), graph)]

    run = Build(graph, workspace, jobs, Policy(), watch, on_end)
    return run.tasks, run.doit_config()


@dataclass(frozen=True)
class Summary:
    """What to tell a person of a project after a build."""

    name: str
    product: Path | None
    """The last thing that was made for them to read, or the file that it is all for."""
    report: Path | None = None
    annex: str = ""
    attention: "Attention | None" = None
    """Of a finished paper."""
    decision: "DecisionResult | None" = None


def summary_of(project: ProjectFolder, result: BuildResult) -> Summary:
    made, path = result.made[project.name], project.path
    annex = ANNEX.read(path(ANNEX)).summary if path(ANNEX) in made else ""
    if project.name not in result.finished:
        views = (path(REPORT), path(CARDS))
        readable = [file for file in made if file.parent == project.outputs and file not in views]
        report = path(REPORT) if path(REPORT) in made else None
        return Summary(project.name, readable[-1] if readable else None, report, annex)
    if project.kind == "decision":
        return Summary(project.name, project.product, decision=RESULT.read(path(RESULT)))
    attention = ATTENTION.read(path(ATTENTION))
    return Summary(project.name, project.product, path(REPORT), annex, attention)
