"""A project as its last build left it, and its sources as they are now."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pipeline.contracts.artifact import Artifact, Joined, M, T
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.receipts import Origin, origins
from pipeline.corpus.files import FRAGMENTS, KANRIPO_POOL
from pipeline.corpus.kanripo.reader import read_books, read_pieces
from pipeline.corpus.pieces import Book, Fragment, Piece
from pipeline.literature.files import LIBRARY
from pipeline.llm.cache import ReplyCache
from pipeline.llm.prompts import Prompts
from pipeline.llm.settings import ModelSettings, Role
from pipeline.manuscript.files import ABSTRACTS, POLISHED
from pipeline.manuscript.paper import Paper
from pipeline.paper.files import QUOTABLE
from pipeline.paper.fulltexts import read_fulltexts
from pipeline.project.files import PROVENANCE
from pipeline.project.jobs import Job, jobs_of
from pipeline.project.project import ProjectFolder
from pipeline.project.workspace import not_an_output
from pipeline.screening.batches import Verdicts
from pipeline.screening.evidence import Evidence
from pipeline.screening.files import PLAN, THEMES
from pipeline.screening.pool import Assignments

SCREENERS: tuple[Role, ...] = ("llm1", "llm2")


class Built:
    def __init__(self, project: ProjectFolder) -> None:
        _ = project.edition  # nothing of a newer Kaoju's is to be read
        self.project = project
        self.jobs = {job.step.id: job for job in jobs_of(project) if not job.is_off}

    def target(self, file: Path) -> tuple[Job, Artifact[Any]]:
        """Find an output by its name, with the job that makes it."""
        name = Path(str(file).replace("\\", "/")).name.lower()
        for job in self.jobs.values():
            for artifact in job.step.targets:
                if Path(artifact.name).name.lower() == name:
                    return job, artifact
        raise not_an_output(file, self.project.name)

    @cached_property
    def origins(self) -> dict[str, Origin]:
        """From the receipts, so that a project built only in part has them too."""
        steps = (job.step for job in self.jobs.values() if PROVENANCE not in job.step.targets)
        receipts = (self.project.receipt(step.receipt) for step in steps)
        return origins(filter(None, receipts))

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
    def sources(self) -> "Sources":
        return Sources(self)

    @contextmanager
    def cache(self) -> Iterator[ReplyCache]:
        with closing(ReplyCache(self.project.workspace.replies)) as cache:
            yield cache

    def verdicts(self, cache: ReplyCache) -> dict[Role, Verdicts]:
        """The stored verdicts of each model that screened, whatever the settings now say."""
        prompts = Prompts(self.project.wording.prompts)
        return {
            role: Verdicts.of(ModelSettings.recorded(origin.models[role]), prompts, cache)
            for role in SCREENERS
            if (origin := self.origins.get(f"2_{role}_raw.jsonl")) and role in origin.verdicts
        }


@dataclass(frozen=True)
class Sources:
    """The pieces, read anew. Nothing that a build wrote is trusted, but its reading of scans.

    Its fragments can be read more than once, like those of a file.
    """

    built: Built

    @cached_property
    def _books(self) -> list[Book]:
        return read_books(self.built.project.selection, self.built.project.settings.books)

    @cached_property
    def own_texts(self) -> tuple[list[Piece], list[Book]]:
        """As the steps that cut them would give them now."""
        pieces: list[Piece] = []
        books: list[Book] = []
        pools = [pool for pool in FRAGMENTS.parts if pool is not KANRIPO_POOL[0]]
        for job in self.built.jobs.values():
            if job.step.targets[0] in pools and all(map(self.built.has, job.step.artifacts_read)):
                fragments, locators, records = job.step.load()(*job.arguments({}), **job.settings)
                pieces += map(Piece, fragments, locators)
                books += records
        return pieces, books

    def pieces(self) -> Iterator[Piece]:
        yield from read_pieces(self.built.project.selection, self._books)
        yield from self.own_texts[0]

    def quotable(self) -> Iterator[Piece]:
        """With the texts of the library's works, which are quoted but never screened."""
        yield from self.pieces()
        if self.built.project.has_scholarship and self.built.has(LIBRARY):
            folder = self.built.project.scholarship
            for page in read_fulltexts(self.built.read(LIBRARY), scholarship=folder):
                text = Fragment(
                    piece_id=page.piece_id, source_file=page.book.title, original_text=page.text
                )
                yield Piece(text, page.locator)

    def __iter__(self) -> Iterator[Fragment]:
        return (piece.fragment for piece in self.pieces())
