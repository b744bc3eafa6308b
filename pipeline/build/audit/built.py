"""A project as its last build left it."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pipeline.build import workspace
from pipeline.build.audit.pieces import FreshPool
from pipeline.build.project import Project
from pipeline.build.running import jobs_of
from pipeline.build.step import Job
from pipeline.contracts.artifacts import ABSTRACTS, LIBRARY, PLAN, POLISHED, QUOTABLE, THEMES
from pipeline.contracts.evidence import Evidence
from pipeline.contracts.formats import Artifact, Joined, M, T
from pipeline.contracts.provenance import Origin, origins
from pipeline.contracts.settings import ModelSettings, Role
from pipeline.errors import KaojuError
from pipeline.llm.cache import ReplyCache
from pipeline.llm.prompts import Prompts
from pipeline.llm.verdicts import Verdicts
from pipeline.manuscript.paper import Paper
from pipeline.stages.pool import Assignments

SCREENERS: tuple[Role, ...] = ("llm1", "llm2")


class Built:
    def __init__(self, name: str) -> None:
        self.jobs = jobs_of(name)
        self.project: Project = next(iter(self.jobs.values())).project

    @classmethod
    def holding(cls, file: Path) -> tuple[Self, Job, Artifact[Any]]:
        """Find the project, job and artifact of a file: by path, or by name if that is clear."""
        names = workspace.project_names()
        parts = Path(str(file).replace("\\", "/")).parts
        owners = names if len(names) == 1 else [p for p in reversed(parts[:-1]) if p in names]
        if owners:
            built = cls(owners[0])
            for job in built.jobs.values():
                for artifact in job.step.targets:
                    if Path(artifact.name).name.lower() == "".join(parts[-1:]).lower():
                        return built, job, artifact
        example = workspace.OUTPUTS / names[0] / "4_first_draft.md"
        raise KaojuError(
            "this is not an output of a project", f"give a path such as {example}.", file
        )

    @cached_property
    def origins(self) -> dict[str, Origin]:
        """From the receipts, so that a project built only in part has them too."""
        paths = {
            job.step.receipt: self.project.path(job.step.receipt) for job in self.jobs.values()
        }
        receipts = (
            r for artifact, path in paths.items() if path.is_file() for r in artifact.read(path)
        )
        return {name: origin for receipt in receipts for name, origin in origins(receipt).items()}

    def has(self, artifact: Artifact[Any]) -> bool:
        return self.project.path(artifact).is_file()

    def read(self, artifact: Artifact[T]) -> T:
        if not self.has(artifact):
            remedy = f"run 'kaoju build {self.project.name}'."
            raise KaojuError("this is not built", remedy, self.project.path(artifact))
        return artifact.read(self.project.path(artifact))

    def parts_of(self, joined: Joined[M]) -> list[Artifact[Iterable[M]]]:
        """Without those of steps that the project does not have."""
        made = {target.name for job in self.jobs.values() for target in job.step.targets}
        return [part for part in joined.parts if part.name in made]

    def paper(self, evidence: Evidence | None = None) -> Paper:
        return Paper.of(
            self.read(POLISHED),
            self.read(ABSTRACTS),
            evidence or self.read(QUOTABLE),
            self.read(LIBRARY),
        )

    def assignments(self) -> Assignments:
        """What the screeners were given, from the source files as they are now."""
        return Assignments(self.sources, self.read(THEMES), self.read(PLAN))

    @cached_property
    def sources(self) -> FreshPool:
        return FreshPool(self.project)

    @contextmanager
    def cache(self) -> Iterator[ReplyCache]:
        with closing(ReplyCache(workspace.REPLIES)) as cache:
            yield cache

    def verdicts(self, cache: ReplyCache) -> dict[Role, Verdicts]:
        """The stored verdicts of each model that screened, whatever the settings now say."""
        prompts = Prompts(workspace.prompt_files())
        return {
            role: Verdicts.of(ModelSettings.recorded(origin.models[role]), prompts, cache)
            for role in SCREENERS
            if (origin := self.origins.get(f"2_{role}_raw.jsonl")) and role in origin.verdicts
        }
