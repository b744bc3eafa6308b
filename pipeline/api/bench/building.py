"""Where a project stands, what the next build costs, and running it."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from pipeline.api import Project, Workspace
from pipeline.api.bench import Download, Upload, call, job, writer
from pipeline.api.estimate import Estimate
from pipeline.build.progress import Watcher
from pipeline.contracts.artifact import INTERMEDIATE, Artifact
from pipeline.contracts.errors import KaojuError
from pipeline.llm.relay.intake import Intake
from pipeline.manuscript.files import DRAFT
from pipeline.paper.files import ATTENTION, PROPOSAL
from pipeline.project.built import Built
from pipeline.screening.files import DOSSIER

Until = Literal["proposal", "corpus", "outline"]


@dataclass(frozen=True)
class Stale:
    task: str
    reasons: list[str]


@dataclass(frozen=True)
class Overview:
    has_sources: bool
    has_model: bool
    is_relayed: bool
    has_proposal: bool
    has_evidence: bool
    has_text: bool
    is_up_to_date: bool
    stale: list[Stale]
    """Without the tasks that only wait for these."""
    outputs: list[str]
    held_back: list[str]
    """The edited outputs beside which a newer generated version waits."""
    attention: dict[str, int]
    """What the last finished paper leaves its author to look at, by count."""
    requests: int
    tokens: int
    """Both over all builds."""
    can_upgrade: bool


@call
def overview(project: Project) -> Overview:
    folder, status = project._folder, project.status()
    built, cast = Built(folder), folder.role_models.values()
    has_sources, attention = False, dict[str, int]()
    with suppress(KaojuError):
        has_sources = bool(folder.settings.scope) or not folder.sources.is_empty
    with suppress(KaojuError):
        counts = built.read(ATTENTION).model_dump().items()
        attention = {name: int(value) for name, value in counts if isinstance(value, int)}
    return Overview(
        has_sources=has_sources,
        has_model=any(not model.offline for model in cast),
        is_relayed=any(model.is_relayed for model in cast),
        has_proposal=built.has(PROPOSAL),
        has_evidence=built.has(DOSSIER),
        has_text=built.has(DRAFT),
        is_up_to_date=status.up_to_date,
        stale=[Stale(task.task, task.reasons) for task in status.tasks if task.state == "stale"],
        outputs=[target.name for target in _outputs(built)],
        held_back=[Path(name).name for name, newer in status.edits.items() if newer],
        attention=attention,
        requests=sum(spent["requests"] for spent in status.spent.values()),
        tokens=sum(s["prompt_tokens"] + s["completion_tokens"] for s in status.spent.values()),
        can_upgrade=status.edition < status.newest_edition,
    )


def _outputs(built: Built) -> list[Artifact[object]]:
    targets = (target for one in built.jobs.values() for target in one.step.targets)
    return [t for t in targets if not t.name.startswith(INTERMEDIATE) and built.has(t)]


@call
def output(project: Project, name: str) -> Download:
    built = Built(project._folder)
    _, target = built.target(Path(name))
    return Download(target.name, built.project.path(target).read_bytes())


@call
def estimate(project: Project) -> Estimate:
    return project.estimate()


@job
def build(project: Project, until: Until | None, retry: bool, *, progress: Watcher) -> None:
    project.build(until, retry=retry, progress=progress)


@writer
def take_generated(project: Project, name: str) -> None:
    """In the place of the person's edit, which is kept."""
    project.restore(name, "generated")


@writer
def start_afresh(project: Project) -> None:
    project.start_afresh()


@dataclass(frozen=True)
class Upgrading:
    requests: int
    tokens: int
    files: list[str]
    quotations: int
    """Those whose footnote or words will be corrected."""


@call
def plan_upgrade(project: Project) -> Upgrading:
    plan = project.plan_upgrade()
    return Upgrading(
        plan.requests, plan.tokens, [*plan.files, *plan.later_files], len(plan.quotations)
    )


@job
def upgrade(project: Project, *, progress: Watcher) -> None:
    project.upgrade(progress=progress)


@call
def export_requests(project: Project, for_chat: bool) -> Download:
    with TemporaryDirectory() as folder:
        file = Path(folder, f"{project.name}-requests.{'txt' if for_chat else 'jsonl'}")
        if not project.export_requests(file, chat=for_chat):
            raise KaojuError("no requests are waiting", "build.")
        return Download(file.name, file.read_bytes())


@writer
def import_answers(workspace: Workspace, file: Upload) -> Intake:
    return workspace.import_answers(file)


@call
def pack(project: Project, note: str) -> Download:
    with TemporaryDirectory() as folder:
        project.pack(file := Path(folder, f"{project.name}.zip"), note=note)
        return Download(file.name, file.read_bytes())


@call
def verify(project: Project) -> list[str]:
    return project.verify().faults
