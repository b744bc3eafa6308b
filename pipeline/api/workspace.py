"""A workspace: its projects, its books and its models."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pipeline.api import builds
from pipeline.api.project import Project
from pipeline.build.progress import BuildResult, Watcher, unwatched
from pipeline.contracts.errors import explaining
from pipeline.corpus.files import DEFAULT_CORPUS
from pipeline.llm.policy import Policy
from pipeline.project.project import ProjectFolder
from pipeline.project.settings import Ids, typed_ids
from pipeline.project.workspace import WorkspaceFolder

if TYPE_CHECKING:
    from pipeline.api.catalog import BookClass, Listing
    from pipeline.api.checks import Check
    from pipeline.api.doctor import Finding
    from pipeline.api.library import Indexed
    from pipeline.api.models import Connection, KeySource
    from pipeline.api.ocr import OcrRun
    from pipeline.api.search import Hit
    from pipeline.api.versions import Freed
    from pipeline.corpus.kanripo.downloads import Fetched
    from pipeline.llm.relay.intake import Intake


class Workspace:
    """A folder of projects. It keeps no state of its own, so it sees each change to the files."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).absolute()
        self._folder.check()

    @classmethod
    @explaining()
    def create(cls, path: str | Path) -> Self:
        """Make a workspace with the demo project. A file that exists is never touched."""
        from pipeline.project.scaffold import make_workspace

        make_workspace(Path(path))
        return cls(path)

    def __repr__(self) -> str:
        return f"Workspace({str(self.path)!r})"

    @property
    def _folder(self) -> WorkspaceFolder:
        return WorkspaceFolder(self.path)

    # Projects

    @explaining()
    def projects(self) -> list[Project]:
        return [Project(self.path, name) for name in self._folder.project_names()]

    @explaining()
    def project(self, name: str) -> Project:
        return Project(self.path, self._folder.find_project(name))

    @explaining()
    def new_project(
        self, name: str, idea: str, scope: Ids = (), domain: str = "history"
    ) -> Project:
        from pipeline.project.scaffold import make_project

        return Project(
            self.path, make_project(self._folder, name, idea, typed_ids(scope), domain).name
        )

    @explaining()
    def build(
        self,
        until: str | None = None,
        *,
        frozen: bool = False,
        retry: bool = False,
        budget: int | None = None,
        progress: Watcher = unwatched,
    ) -> BuildResult:
        """As `Project.build`, for every project. When one fails, the others are still built."""
        policy = Policy(frozen=frozen, retry=retry, budget=budget)
        return builds.build(self._folder, self._folder.chosen(None), until, policy, progress)

    @explaining()
    def collect_garbage(self, *, superseded: bool = False) -> "Freed":
        """Free stored versions that nothing refers to. Replies and edits are always kept."""
        from pipeline.api.versions import collect_garbage

        return collect_garbage(self._folder, superseded)

    # Books

    @explaining()
    def index(
        self, *, corpus: str | Path = DEFAULT_CORPUS, progress: Watcher = unwatched
    ) -> "Indexed":
        """Bring the index of the books up to date. Whatever uses it does so by itself."""
        from pipeline.api.library import bring_up_to_date

        return bring_up_to_date(self._folder, self.path / corpus, progress)

    @explaining()
    def search(
        self,
        query: str,
        scope: Ids = (),
        *,
        context: int = 15,
        corpus: str | Path = DEFAULT_CORPUS,
        dynasty: str | None = None,
        voice: str | None = None,
        years: tuple[int, int] | None = None,
        progress: Watcher = unwatched,
    ) -> "list[Hit]":
        """Each hit of a query, in order of date: in the scope, or else in every book on disk."""
        from pipeline.api.library import library
        from pipeline.api.search import Filters, parsed, search

        wanted = parsed(query)
        with library(self._folder, self.path / corpus, typed_ids(scope), progress) as shelf:
            return search([shelf], wanted, context, Filters(dynasty, voice, years))

    @explaining()
    def nearest(
        self, query: str, scope: Ids = (), *, context: int = 15, corpus: str | Path = DEFAULT_CORPUS
    ) -> "list[Hit]":
        """The five passages most like a query, for when it finds nothing."""
        from pipeline.api.library import library
        from pipeline.api.search import nearest, parsed

        with library(self._folder, self.path / corpus, typed_ids(scope)) as shelf:
            return nearest([shelf], parsed(query), context)

    @explaining()
    def check(
        self,
        file: str | Path,
        scope: Ids = (),
        *,
        corpus: str | Path = DEFAULT_CORPUS,
        copy: str | Path | None = None,
        progress: Watcher = unwatched,
    ) -> "Check":
        """Hold any paper's quotations against the books. Of a docx, write a copy with comments."""
        from pipeline.api.checks import check_paper
        from pipeline.api.library import library
        from pipeline.manuscript.checking.papers import read_paper

        paper = read_paper(Path(file))
        with library(self._folder, self.path / corpus, typed_ids(scope), progress) as shelf:
            return check_paper(
                paper, Path(file), shelf, self.path / corpus, Path(copy) if copy else None
            )

    @explaining()
    def catalog(self, query: str, *, corpus: str | Path = DEFAULT_CORPUS) -> "list[Listing]":
        """The books in whose id, title, dynasty or authors every word of the query stands."""
        from pipeline.api.catalog import find_books

        return find_books(query, self.path / corpus)

    @explaining()
    def fetch(
        self,
        ids: Ids,
        *,
        mirror: str | None = None,
        corpus: str | Path = DEFAULT_CORPUS,
        progress: Watcher = unwatched,
    ) -> "list[Fetched]":
        """Download books from Kanripo, with the catalogue and the gaiji table."""
        from pipeline.api.catalog import fetch_books, mirror_of

        return fetch_books(
            typed_ids(ids), self.path / corpus, mirror_of(self._folder, mirror), progress
        )

    # Models

    @explaining()
    def connect(
        self, server: str, model: str, *, roles: Sequence[str] = (), key: "KeySource" = None
    ) -> "Connection":
        """Set a model in `kaoju.yaml`, for these roles or by default, and its key in `.env`."""
        from pipeline.api.models import connect

        return connect(self._folder, server, model, roles, key)

    @explaining()
    def doctor(self) -> "list[Finding]":
        """Try pandoc and each role's model. Each model is sent one short request."""
        from pipeline.api.doctor import examine

        return examine(self._folder)

    @explaining()
    def import_answers(self, file: str | Path) -> "Intake":
        """Check the answers that came back through the relay, and store the valid ones."""
        from pipeline.api.relay import import_answers

        return import_answers(self._folder, Path(file))

    @explaining()
    def run_ocr(
        self,
        dataset: str | Path,
        output: str | Path,
        *,
        split: str | None = None,
        corpus: str | Path = DEFAULT_CORPUS,
        progress: Watcher = unwatched,
    ) -> "OcrRun":
        """Read each image of a dataset, and write a nested record for it."""
        from pipeline.api.ocr import run

        return run(self._folder, Path(dataset), split, self.path / corpus, Path(output), progress)


class CurrentFolder(Workspace):
    """For the commands. Its paths stay relative, and searching or fetching needs no workspace."""

    def __init__(self) -> None:
        self.path = Path()

    def chosen(self, name: str | None) -> list[Project]:
        """The project that is named, or else all."""
        return [Project(self.path, found) for found in self._folder.chosen(name)]

    def project_of(self, output: Path) -> Project:
        return Project(self.path, self._folder.owner_of(output))

    def check_new(self, name: str) -> None:
        from pipeline.project.scaffold import check_new

        check_new(self._folder, name)

    def book_classes(self) -> "list[BookClass]":
        from pipeline.api.catalog import book_classes

        return book_classes(self.path / DEFAULT_CORPUS)

    def summary(self, name: str, result: BuildResult) -> builds.Summary:
        return builds.summary_of(ProjectFolder(self._folder, name), result)
