"""One project: where its files are, and the settings that steps may use."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from pipeline.build.graph import Kind
from pipeline.contracts.artifact import INTERMEDIATE, Artifact
from pipeline.contracts.as_typed import read_as_typed
from pipeline.contracts.attachments import Attachment, DomainPath, OptionalFile
from pipeline.contracts.editions import FIRST, NEWEST, Lock, ReadingRule, ReadingRules, rules_of
from pipeline.contracts.errors import KaojuError, check_unicode, unlogged
from pipeline.contracts.files import MAX_SETTINGS_BYTES, read_text, write_bytes
from pipeline.contracts.receipts import Receipt, Recipe, first_release_receipt, receipt_of
from pipeline.contracts.yaml_text import read_settings
from pipeline.corpus.documents.folder import SourceFolder, is_litter
from pipeline.corpus.index.sieve import Sieve
from pipeline.corpus.kanripo.scope import Selection, select
from pipeline.decision.files import DecisionDomainFile, SnapshotFolder
from pipeline.literature.files import LibraryFiles, SearchFolder
from pipeline.llm.settings import Role, RoleModels, are_kin
from pipeline.manuscript.figures import FIGURES, Figures
from pipeline.manuscript.files import MANUSCRIPT
from pipeline.paper.files import REVISIONS, SCHOLARSHIP_FOLDER, DomainFile, ScholarshipFolder
from pipeline.project.settings import ProjectFile
from pipeline.project.wording import Wording
from pipeline.project.workspace import OUTPUTS, PACKAGED, PROJECTS, WorkspaceFolder
from pipeline.report.files import REPORT
from pipeline.screening.files import THEMES, ReviewFile
from pipeline.screening.settings import MAX_THEMES, check_number

PAPER_ROLES: tuple[Role, ...] = (
    "planner",
    "llm1",
    "llm2",
    "llm3",
    "skeptic",
    "auditor",
    "writer",
    "editor",
)


@dataclass(frozen=True)
class ProjectFolder:
    workspace: WorkspaceFolder
    name: str
    later_rules: ReadingRules = frozenset()
    """To read by as well, in order to see what they would change."""

    @property
    def folder(self) -> Path:
        return self.workspace.projects / self.name

    @property
    def file(self) -> Path:
        return self.folder / "project.yaml"

    @property
    def sources_folder(self) -> Path:
        return self.folder / "sources"

    @cached_property
    def edits(self) -> Path:
        return self.workspace.written_root / PROJECTS / self.name / "edits"

    @property
    def lock(self) -> Path:
        return self.edits.with_name("kaoju.lock")

    @cached_property
    def outputs(self) -> Path:
        return self.workspace.outputs / self.name

    @property
    def history(self) -> Path:
        return self.workspace.cache / "history" / f"{self.name}.jsonl"

    @property
    def corpus(self) -> Path:
        return self.workspace.root / self.settings.corpus

    def path(self, artifact: Artifact[Any]) -> Path:
        return self.output(artifact.name)

    @cached_property
    def output(self) -> Callable[[str], Path]:
        """By its name. A build asks for each of them dozens of times."""
        return cache(self.outputs.joinpath)

    def stored(self, artifact: Artifact[Any]) -> Path:
        """Where to read it. A receipt stays under its first release's name until its step runs."""
        path, old = self.path(artifact), first_release_receipt(artifact.name)
        return self.path(old) if old and not path.exists() and self.path(old).exists() else path

    def receipt(self, artifact: Artifact[Any]) -> Receipt | None:
        """None if its step has not run, or must run again because the receipt is damaged."""
        try:
            return _parse_receipt(self.stored(artifact).read_bytes())
        except (FileNotFoundError, ValueError):
            return None

    @cached_property
    def edition(self) -> int:
        if self.lock.exists():
            return Lock.read(self.lock).edition
        packaged = self.workspace.root / PACKAGED / OUTPUTS / self.name
        folders = (self.outputs, self.edits, packaged)
        was_built = self.history.exists() or any(any(folder.glob("*")) for folder in folders)
        was_renamed = any(former.built_edition == FIRST for former in self.forerunners)
        return FIRST if was_built or was_renamed else NEWEST

    @property
    def orphans(self) -> list["ProjectFolder"]:
        """The projects that were built here, and have since been renamed or deleted."""
        names = {
            folder.name
            for folder in self.workspace.outputs.glob("*")
            if (folder / INTERMEDIATE).is_dir()
        }
        names |= {file.stem for file in self.history.parent.glob("*.jsonl")}
        projects = (ProjectFolder(self.workspace, name) for name in sorted(names))
        return [project for project in projects if not project.folder.exists()]

    @property
    def forerunners(self) -> list["ProjectFolder"]:
        """If it was never built under this name, the orphans that were built from its idea."""
        if self.outputs.exists() or self.history.exists():
            return []
        return [orphan for orphan in self.orphans if orphan._was_built_from(self.file)]

    @property
    def built_edition(self) -> int | None:
        return self._first_recipe.edition if self._first_recipe else None

    @cached_property
    def _first_recipe(self) -> Recipe | None:
        receipts = (self.receipt(receipt_of(step)) for step in ("proposal", "decide_frame"))
        return next((receipt.recipe for receipt in receipts if receipt), None)

    def _was_built_from(self, file: Path) -> bool:
        with suppress(KaojuError, OSError), unlogged():
            if recipe := self._first_recipe:
                settings = read_as_typed(ProjectFile, file, rules_of(min(recipe.edition, NEWEST)))
                return settings.idea == recipe.settings.get("idea")
        return False

    def pin(self) -> None:
        if not self.lock.exists():
            self.write_lock(self.edition)

    def write_lock(self, edition: int) -> None:
        write_bytes(self.lock, Lock(edition=edition).render())

    @property
    def rules(self) -> ReadingRules:
        return rules_of(self.edition) | self.later_rules

    @cached_property
    def wording(self) -> Wording:
        return Wording(self.workspace.root, self.edition)

    @cached_property
    def settings(self) -> ProjectFile:
        if not self.file.exists():
            remedy = f"run 'kaoju new {self.name}' to write it."
            raise KaojuError("the file is missing", remedy, self.file)
        settings = read_as_typed(ProjectFile, self.file, self.rules)
        check_number(settings.themes or (), self.theme_limit, self.file)
        return settings

    def add_to_scope(self, ids: Sequence[str]) -> list[str]:
        self.set("scope", scope := [*dict.fromkeys([*self.settings.scope, *ids])])
        return scope

    def set(self, name: str, value: object) -> None:
        """The rest of `project.yaml` stays as it was typed."""
        from pipeline.contracts.yaml_edit import MappingFile

        typed = MappingFile(read_text(self.file, MAX_SETTINGS_BYTES), self.file)
        typed.set([name], value)
        typed.save()

    @cached_property
    def theme_limit(self) -> int | None:
        """None for a project from before the limit, unless its last build kept within it."""
        if ReadingRule.SETTINGS_AS_TYPED in self.rules:
            return MAX_THEMES
        with suppress(KaojuError, OSError):
            if len(THEMES.read(self.path(THEMES))) <= MAX_THEMES:
                return MAX_THEMES
        return None

    @cached_property
    def role_models(self) -> RoleModels:
        return self.workspace.role_models()

    @property
    def approval(self) -> Path:
        return self.folder / "approval.yaml"

    @cached_property
    def approved_models(self) -> RoleModels:
        """The models, unless the project is pinned to another."""
        if self.approval.exists():
            from pipeline.project.approval import Approval

            remedy = f"put the models back, or accept them with 'kaoju approve {self.name}'."
            pinned, now = read_settings(Approval, self.approval), Approval.of(self.role_models)
            if pinned.sha256 != now.sha256:
                lines = ["these are not the models that were approved", *pinned.changes_in(now)]
                raise KaojuError("\n  ".join(lines), remedy, self.approval)
        return self.role_models

    @property
    def self_review(self) -> bool:
        """Where the writer is offline, the claims are the planner's alone."""
        author = self.role_models["planner" if self.role_models["writer"].offline else "writer"]
        return not self.role_models["skeptic"].offline and are_kin(
            self.role_models["skeptic"], author
        )

    @cached_property
    def kind(self) -> Kind:
        try:
            return "paper" if self.settings.domain == "history" else "decision"
        except (KaojuError, OSError):  # the first task reports it
            return "paper"

    @cached_property
    def is_article(self) -> bool:
        try:
            return self.settings.form == "article"
        except (KaojuError, OSError):  # the first task reports it
            return False

    @property
    def product(self) -> Path:
        """The file that it is all for."""
        return self.path(MANUSCRIPT if self.kind == "paper" else REPORT)

    @property
    def domain(self) -> DomainPath:
        path = self.wording.domain(self.settings.domain)
        return DomainFile(path) if self.kind == "paper" else DecisionDomainFile(path)

    def check_is_paper(self, command: str) -> None:
        if self.kind != "paper":
            cause = f"'kaoju {command}' is for papers, and {self.name} is a decision project"
            raise KaojuError(cause, f"see each study and finding in {self.product}.")

    def check_is_decision(self, command: str) -> None:
        if self.kind != "decision":
            cause = f"'kaoju {command}' is for decision projects, and {self.name} is a paper"
            raise KaojuError(cause, "make one with 'kaoju new NAME --domain education'.")

    @cached_property
    def selection(self) -> Selection:
        if not self.settings.scope and self.sources.is_empty:
            raise KaojuError(
                "the project has nothing to read",
                f"list books under 'scope', or put your own texts in {self.sources.folder}.",
                self.file,
            )
        return select(self.corpus, self.settings.scope, self.file, self.rules)

    @property
    def sieve(self) -> Sieve:
        return Sieve(self.workspace.index, self.workspace.root, self.selection)

    @cached_property
    def sources(self) -> SourceFolder:
        sources = SourceFolder.scan(self.sources_folder, self.rules)
        if self.kind == "decision":
            sources = sources.with_fetched(SourceFolder.scan(self.fetch_folder, self.rules))
        for file in sources.files.values():
            check_unicode(file.relative_to(self.workspace.root))
        if self.kind == "decision" and self.settings.scope:
            cause = "a decision project reads studies, and has no 'scope' of books"
            raise KaojuError(cause, "delete that setting.", self.file)
        if self.kind == "decision" and sources.is_empty:
            remedy = f"run 'kaoju literature {self.name}', or put their full texts there, as PDF, docx, HTML, XML, md or txt."
            raise KaojuError("there are no studies", remedy, sources.folder)
        return sources

    @property
    def has_pictures(self) -> bool:
        return bool(self.sources.pictures)

    @property
    def figures(self) -> Figures:
        return Figures(self.folder / FIGURES)

    @cached_property
    def scholarship(self) -> ScholarshipFolder:
        return ScholarshipFolder.scan(self.folder / SCHOLARSHIP_FOLDER)

    @property
    def has_scholarship(self) -> bool:
        """Told without reading the folder, whose faults are for its step to report."""
        return any(not is_litter(file) for file in (self.folder / SCHOLARSHIP_FOLDER).glob("*"))

    @property
    def corrections(self) -> OptionalFile:
        return OptionalFile(self.folder / "corrections.yaml")

    @cached_property
    def references(self) -> LibraryFiles:
        return LibraryFiles.scan(self.folder, self.rules)

    @property
    def review(self) -> ReviewFile:
        return ReviewFile(self.folder / "review.yaml")

    @property
    def feedback(self) -> ReviewFile | None:
        """The decisions, where the prefilter learns from them."""
        learns = self.settings.prefilter and ReadingRule.LEARNED_WORDING in self.rules
        return self.review if learns else None

    @property
    def documents(self) -> bool:
        """Whether a model marks them. That costs, so an older edition must ask for it."""
        asked = self.settings.documents
        return ReadingRule.STRUCTURE in self.rules if asked is None else asked

    @property
    def attributions(self) -> OptionalFile:
        return OptionalFile(self.folder / "documents.yaml")

    @property
    def has_chronology(self) -> bool:
        is_asked_for = self.settings.documents is not None or bool(self.attributions.files)
        return ReadingRule.STRUCTURE in self.rules or is_asked_for

    @property
    def overrulings(self) -> OptionalFile:
        return OptionalFile(self.folder / "verdicts.yaml")

    @property
    def revisions(self) -> OptionalFile:
        return OptionalFile(self.folder / REVISIONS.name)

    @property
    def has_reports(self) -> bool:
        entries = REVISIONS.read(self.revisions.path).revisions if self.revisions.files else ()
        return any(entry.kind == "report" for entry in entries)

    @property
    def fetch_folder(self) -> Path:
        return self.folder / "fetch"

    @property
    def search(self) -> SearchFolder:
        return SearchFolder(self.folder / "search")

    @property
    def has_search(self) -> bool:
        return bool(self.search.files)

    @property
    def snapshots(self) -> SnapshotFolder:
        return SnapshotFolder(self.folder / "snapshots")

    @property
    def reclassings(self) -> OptionalFile:
        return OptionalFile(self.folder / "findings.yaml")

    @property
    def design(self) -> OptionalFile:
        return OptionalFile(self.folder / "design.yaml")

    @property
    def synthesis(self) -> bool:
        """Whether findings are pooled and checked again. That costs, so an older edition must ask for it."""
        asked = self.settings.synthesis
        return ReadingRule.SYNTHESIS in self.rules if asked is None else asked

    @property
    def second_opinion(self) -> bool:
        return not are_kin(self.role_models["auditor"], self.role_models["planner"])

    @property
    def lists(self) -> list[Path]:
        """Where a person keeps their decisions and corrections."""
        kept = (self.review, self.corrections, self.attributions, self.overrulings, self.revisions)
        return [file.path for file in (*kept, self.reclassings, self.design)]

    @cached_property
    def attachments(self) -> dict[str, Attachment]:
        """By the setting that names each."""
        return {
            name: Attachment.find(typed, self.workspace.root, self.file)
            for name, typed in self.settings.named_files.items()
        }

    @property
    def journal(self) -> str | None:
        file = self.attachments.get("journal")
        text = read_text(file.path, MAX_SETTINGS_BYTES) if file else self.settings.journal
        return (text or "").strip() or None

    @cached_property
    def source_commits(self) -> dict[str, str | None]:
        return self.selection.commits

    def setting(self, name: str) -> object:
        """One that names a file stands for that file."""
        if name in self.attachments and name != "journal":
            return self.attachments[name]
        return getattr(self if hasattr(ProjectFolder, name) else self.settings, name)


@lru_cache(maxsize=128)  # the report and the provenance read all of them again
def _parse_receipt(content: bytes) -> Receipt:
    return Receipt.model_validate_json(content)
