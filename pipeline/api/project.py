"""A project: building it, reading what was built, and keeping it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pipeline.api import builds
from pipeline.build.progress import BuildResult, Watcher, unwatched
from pipeline.contracts.errors import explaining
from pipeline.llm.policy import Policy
from pipeline.project.project import ProjectFolder
from pipeline.project.settings import Ids, typed_ids
from pipeline.project.workspace import WorkspaceFolder

if TYPE_CHECKING:
    from pipeline.api.additions import Addition
    from pipeline.api.estimate import Estimate
    from pipeline.api.literature import Searched
    from pipeline.api.merging import Merged
    from pipeline.api.models import Approved
    from pipeline.api.pilots import Analysed, Designed
    from pipeline.api.printings import PaperChanges, PaperVersion
    from pipeline.api.proposed_works import Proposal
    from pipeline.api.revising import Revision
    from pipeline.api.search import Hit
    from pipeline.api.standing import Authorship
    from pipeline.api.status import Status
    from pipeline.api.studies import Imported, Overlap
    from pipeline.api.survey import Survey
    from pipeline.api.trace import Lineage, Trace
    from pipeline.api.upgrade import Upgrade
    from pipeline.api.verdicts import Comparison
    from pipeline.api.verification import Verification
    from pipeline.api.versions import Logged, Restored
    from pipeline.decision.corrections import Reclassing
    from pipeline.manuscript.word.merging import Chooser
    from pipeline.paper.claims.overrulings import Overruling
    from pipeline.project.packages.writer import Package
    from pipeline.screening.review import Decision
    from pipeline.screening.verdicts import Record


@dataclass(frozen=True)
class Project:
    """Get one from a `Workspace`. Each call reads the project's files anew."""

    _root: Path
    name: str

    def __repr__(self) -> str:
        return f"<Project {self.name!r} in {str(self._root)!r}>"

    @property
    def _folder(self) -> ProjectFolder:
        return ProjectFolder(WorkspaceFolder(self._root), self.name)

    @property
    def path(self) -> Path:
        """The folder of what a person writes: `project.yaml`, `sources/`, `edits/`."""
        return self._folder.folder

    @property
    def outputs(self) -> Path:
        return self._folder.outputs

    @property
    def product(self) -> Path:
        """The file that it is all for: a paper's docx, or a decision's report."""
        return self._folder.product

    @property
    def kind(self) -> Literal["paper", "decision"]:
        return self._folder.kind

    # Building

    @explaining()
    def status(self) -> "Status":
        """What is stale and why, and what has been spent. It answers while a build runs."""
        from pipeline.api.status import status_of

        return status_of(self._folder)

    @explaining()
    def estimate(self) -> "Estimate":
        """What the next build will ask and cost. Nothing is sent."""
        from pipeline.api.estimate import estimate_project

        return estimate_project(self._folder)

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
        """Build what is stale. Raise `BuildError` if a task fails, or waits for the relay."""
        policy = Policy(frozen=frozen, retry=retry, budget=budget)
        return builds.build(self._folder.workspace, [self.name], until, policy, progress)

    @explaining()
    def approve(self) -> "Approved":
        """Pin the models of all roles. The project then refuses any others."""
        from pipeline.api.models import approve

        return approve(self._folder)

    @explaining()
    def plan_upgrade(self) -> "Upgrade":
        """What `upgrade` would change and cost. Nothing is written or sent."""
        from pipeline.api.upgrade import plan_upgrade

        return plan_upgrade(self._folder)

    @explaining()
    def upgrade(self, *, progress: Watcher = unwatched) -> BuildResult:
        """Move to the newest edition, and build as far as the project was built."""
        from pipeline.api.upgrade import upgrade

        return builds.checked(upgrade(self._folder, progress))

    @explaining()
    def export_requests(
        self,
        file: str | Path,
        *,
        chat: bool = False,
        role: str | None = None,
        retry: bool = False,
        progress: Watcher = unwatched,
    ) -> int:
        """Build as far as the stored replies go, write the requests that are due, and count them."""
        from pipeline.api.relay import export

        return export(self._folder, Path(file), chat, role, retry, progress)

    @explaining()
    def submit(
        self, *, wait: bool = True, interval: float = 30, progress: Watcher = unwatched
    ) -> bool:
        """Run the relayed roles through their Batch API. Return whether the build is finished."""
        from pipeline.api.relay import submit

        return submit(self._folder, wait, interval, progress)

    # The evidence

    @explaining()
    def passages(self) -> "list[Record]":
        """The final corpus."""
        from pipeline.api.review import final_corpus

        return final_corpus(self._folder)

    @explaining()
    def decide(
        self,
        piece_id: str,
        theme: str,
        decision: Literal["accept", "reject"] | None,
        note: str | None = None,
    ) -> "Decision | None":
        """Overrule the models on a passage, from the next build on. None takes a decision back."""
        from pipeline.api.review import decide

        return decide(self._folder, (piece_id, theme), decision, note)

    @explaining()
    def add(self, piece_id: str, *, theme: str | None = None, to: str | None = None) -> "Addition":
        """Have the next build cite a page, in the subsection whose number or title is `to`."""
        from pipeline.api.additions import add_page

        return add_page(self._folder, piece_id, theme, to)

    @explaining()
    def overrule(
        self, subsection: str, verdict: str | None, reason: str = ""
    ) -> "Overruling | None":
        """Give a subsection's claim your own verdict, from the next build on. None takes it back."""
        from pipeline.api.review import overrule

        return overrule(self._folder, subsection, verdict, reason)

    @explaining()
    def search(
        self,
        query: str,
        scope: Ids = (),
        *,
        context: int = 15,
        dynasty: str | None = None,
        voice: str | None = None,
        years: tuple[int, int] | None = None,
        progress: Watcher = unwatched,
    ) -> "list[Hit]":
        """As `Workspace.search`, in the project's books and its own texts."""
        from pipeline.api.library import shelves_of
        from pipeline.api.search import Filters, parsed, search

        wanted = parsed(query)
        with shelves_of(self._folder, typed_ids(scope), progress) as shelves:
            return search(shelves, wanted, context, Filters(dynasty, voice, years))

    @explaining()
    def nearest(self, query: str, scope: Ids = (), *, context: int = 15) -> "list[Hit]":
        """As `Workspace.nearest`, in the project's books and its own texts."""
        from pipeline.api.library import shelves_of
        from pipeline.api.search import nearest, parsed

        with shelves_of(self._folder, typed_ids(scope)) as shelves:
            return nearest(shelves, parsed(query), context)

    @explaining()
    def survey(self, *, ask_model: bool = True, progress: Watcher = unwatched) -> "Survey":
        """Rank all books on disk by the evidence that they seem to hold on the themes."""
        from pipeline.api.survey import survey

        return survey(self._folder, progress, ask_model=ask_model)

    @explaining()
    def widen_scope(self, ids: Ids) -> list[str]:
        """Add books or 卷 to the scope, and return it."""
        from pipeline.api.survey import widen_scope

        return widen_scope(self._folder, typed_ids(ids))

    # The literature, and a decision's studies

    @explaining()
    def search_literature(
        self,
        *,
        exports: Sequence[str | Path] = (),
        online: bool = True,
        most: int = 40,
        progress: Watcher = unwatched,
    ) -> "Searched":
        """Search OpenAlex and Crossref, and screen what they and these exports hold."""
        from pipeline.api.literature import Asked, search_literature

        asked = Asked(exports=[Path(file).resolve() for file in exports], online=online, most=most)
        return search_literature(self._folder, asked, progress)

    @explaining()
    def add_works(self, keys: Sequence[str]) -> "list[Proposal]":
        """Put works that a search proposed in a paper's library: by key, "resolved" or "all"."""
        from pipeline.api.proposed_works import add_works

        return add_works(self._folder, keys)

    @explaining()
    def correct_finding(self, finding: str, reason: str, **classing: object) -> "Reclassing":
        """Class it yourself, by the fields of `findings.yaml`."""
        from pipeline.api.studies import correct_finding

        return correct_finding(self._folder, finding, reason, classing)

    @explaining()
    def design(self, **settings: object) -> "Designed":
        """Set fields of `design.yaml`, and give the sample size."""
        from pipeline.api.pilots import design_study

        return design_study(self._folder, settings)

    @explaining()
    def analyse(
        self, data: str | Path, *, name: str = "pilot", simulated: bool = False
    ) -> "Analysed":
        """Run the planned analysis on a CSV or xlsx. Its result is a study of the next build."""
        from pipeline.api.pilots import analyse_pilot

        return analyse_pilot(self._folder, Path(data), name, simulated=simulated)

    @explaining()
    def import_studies(self, other: "Project", studies: Sequence[str] = ()) -> "Imported":
        """Take over its studies with their findings and audits: these, or else all."""
        from pipeline.api.studies import import_studies

        return import_studies(self._folder, other._folder, studies)

    @explaining()
    def shared_studies(self, other: "Project") -> "Overlap":
        """Where two decision projects agree and differ on the studies that both have."""
        from pipeline.api.studies import compare_projects

        return compare_projects(self._folder, other._folder)

    # Tracing and checking

    @explaining()
    def trace(self, piece: str | int) -> "Trace":
        """Follow a piece, by its id or a footnote's number, from its source file to the docx."""
        from pipeline.api.trace import trace_piece

        return trace_piece(self._folder, str(piece))

    @explaining()
    def verify(self) -> "Verification":
        """Hash everything again, and check each quotation against the source files."""
        from pipeline.api.verification import verify_project

        return verify_project(self._folder)

    @explaining()
    def compare_verdicts(self, old: str | None = None, new: str | None = None) -> "Comparison":
        """What changed between two verdicts of a decision, by their hashes; by default the last two."""
        from pipeline.api.verdicts import compare_verdicts

        return compare_verdicts(self._folder, old, new)

    # Revising its paper

    @explaining()
    def revise(
        self,
        instruction: str | None = None,
        *,
        report: str | Path | None = None,
        progress: Watcher = unwatched,
    ) -> "Revision":
        """Propose changes for an instruction, a referee's report, or else the comments that wait."""
        from pipeline.api.revising import asked_of, propose_revision

        asked = asked_of(self._folder, instruction, Path(report) if report else None)
        return propose_revision(self._folder, asked, Policy(), progress)

    @explaining()
    def estimate_revision(
        self, instruction: str | None = None, *, report: str | Path | None = None
    ) -> "Estimate":
        """What `revise` will ask and cost. Nothing is sent."""
        from pipeline.api.revising import asked_of, estimate_revision

        asked = asked_of(self._folder, instruction, Path(report) if report else None)
        return estimate_revision(self._folder, asked)

    @explaining()
    def accept(self, revision: "Revision", numbers: Collection[int]) -> None:
        """Keep the changes with these numbers, from the next build on, and refuse the others."""
        from pipeline.api.revising import accept

        accept(self._folder, revision, numbers)

    @explaining()
    def merge(
        self, file: str | Path, *, base: str | int | None = None, choose: "Chooser | None" = None
    ) -> "Merged":
        """Take in what was changed in a docx. Without `choose`, a conflict keeps both sides."""
        from pipeline.api.merging import merge_file
        from pipeline.manuscript.word.merging import keep_both

        return merge_file(self._folder, Path(file), base, choose or keep_both)

    @explaining()
    def authorship(self) -> "list[Authorship]":
        """Who wrote each paragraph: the model, the author, or an instruction."""
        from pipeline.api.standing import Standing

        self._folder.check_is_paper("trace")
        return [*Standing(self._folder).authorship()]

    @explaining()
    def paper_versions(self) -> "list[PaperVersion]":
        """Those that were typeset, oldest first."""
        from pipeline.api.printings import paper_versions

        return paper_versions(self._folder)

    @explaining()
    def compare(
        self,
        old: str | int | None = None,
        new: str | int | None = None,
        *,
        docx: str | Path | None = None,
    ) -> "PaperChanges":
        """What changed between two of them; by default the last two. `docx` gets it as tracked changes."""
        from pipeline.api.printings import compare_papers

        return compare_papers(self._folder, old, new, Path(docx) if docx else None)

    @explaining()
    def restore_paper(self, version: str | int) -> int:
        """Bring back its text and abstracts, from the next build on. Return its number."""
        from pipeline.api.printings import restore_paper

        return restore_paper(self._folder, version)

    @explaining()
    def start_afresh(self) -> None:
        """Have the next build make the paper as a first build would. A person's edits stay."""
        self._folder.check_is_paper("build --afresh")
        self._folder.set("afresh", (self._folder.settings.afresh or 0) + 1)

    # Its files, each by a name such as `4_first_draft.md`

    @explaining()
    def lineage(self, output: str | Path) -> "Lineage":
        """What a file was made from, down to the sources."""
        from pipeline.api.trace import lineage_of

        return lineage_of(self._folder, Path(output))

    @explaining()
    def versions(self, output: str | Path) -> "list[Logged]":
        """Newest first."""
        from pipeline.api.versions import log_of

        return log_of(self._folder, Path(output))

    @explaining()
    def restore(self, output: str | Path, version: str) -> "Restored":
        """Bring back a version by the start of its hash. "generated" drops the edit."""
        from pipeline.api.versions import restore

        return restore(self._folder, Path(output), version)

    @explaining()
    def pack(
        self, archive: str | Path, *, published: date = date(1980, 1, 1), note: str = ""
    ) -> "Package":
        """Write a replication package: sources, prompts, replies, edits and outputs, and no keys."""
        from pipeline.project.packages.writer import pack

        return pack(self._folder, Path(archive), published.isoformat(), note)
