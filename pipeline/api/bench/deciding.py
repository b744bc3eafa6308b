"""Searching the literature; and a decision's findings, its pilot, and the studies of other projects."""

from dataclasses import dataclass

from pydantic import JsonValue

from pipeline.api import Project, Workspace
from pipeline.api.bench import Upload, call, job, writer
from pipeline.api.literature import Searched, summary
from pipeline.api.models import save_key
from pipeline.api.pilots import Designed, origin_of_pilot
from pipeline.api.studies import Imported, Overlap
from pipeline.build.progress import Watcher
from pipeline.decision.analysis import Analysis
from pipeline.decision.corrections import corrected
from pipeline.decision.files import APPLICABILITY, FINAL_VERDICT, HINGES, DecisionDomainFile
from pipeline.decision.models import Origin, Weighed
from pipeline.literature.search.audit import Audit
from pipeline.literature.search.services import KEY_VARIABLE
from pipeline.project.built import Built


@dataclass(frozen=True)
class Literature:
    has_key: bool
    last: Searched | None


@call
def literature(project: Project) -> Literature:
    folder = project._folder
    audit = Audit.read(folder.search) if folder.has_search else None
    return Literature(
        KEY_VARIABLE in folder.workspace.environment(),
        summary(folder, audit, audit) if audit else None,
    )


@writer
def set_openalex_key(workspace: Workspace, key: str) -> None:
    save_key(workspace._folder, KEY_VARIABLE, key.strip())


@job
def search_literature(project: Project, export: Upload | None, *, progress: Watcher) -> Searched:
    """With an export, only that is screened."""
    return project.search_literature(
        exports=[export] if export else [], online=not export, progress=progress
    )


@writer
def add_works(project: Project, keys: list[str]) -> None:
    project.add_works(keys)


@dataclass(frozen=True)
class Findings:
    findings: list[Weighed]
    """With the corrections that are not built yet. Those that the verdict hangs on come first."""
    hinges: list[str]
    categories: dict[str, str]


@call
def findings(project: Project) -> Findings:
    folder, built = project._folder, Built(project._folder)
    rules = DecisionDomainFile(folder.domain.path).read()
    every = corrected(built.read(FINAL_VERDICT).findings, folder.reclassings, rules)
    hinges = [hinge.finding for hinge in built.read(HINGES).findings] if built.has(HINGES) else []
    names = {name: category.zh for name, category in rules.outcomes.items()}
    return Findings(sorted(every, key=lambda one: one.id not in hinges), hinges, names)


@writer
def correct_finding(
    project: Project, finding: str, reason: str, classing: dict[str, JsonValue]
) -> None:
    project.correct_finding(finding, reason, **classing)


@dataclass(frozen=True)
class Piloting:
    gaps: dict[str, str]
    designed: Designed | None
    analysed: Origin | None
    """Of the data that were given last."""


@writer
def pilot(project: Project) -> Piloting:
    gaps = Built(project._folder).read(APPLICABILITY).gaps
    return Piloting(
        {name: gap.zh for name, gap in gaps.items()},
        project.design() if project._folder.design.files else None,
        origin_of_pilot(project._folder, "pilot"),
    )


@writer
def design(project: Project, settings: dict[str, JsonValue]) -> None:
    project.design(**settings)


@writer
def analyse(project: Project, file: Upload, simulated: bool) -> Analysis:
    try:
        return project.analyse(file, simulated=simulated).analysis
    finally:
        file.unlink()  # it holds personal data


@writer
def import_studies(workspace: Workspace, project: Project, other: str) -> Imported:
    return project.import_studies(workspace.project(other))


@call
def shared_studies(workspace: Workspace, project: Project, other: str) -> Overlap:
    return project.shared_studies(workspace.project(other))
