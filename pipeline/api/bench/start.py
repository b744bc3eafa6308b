"""Projects, models, settings, and the files that a person brings."""

import json
import sys
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Literal

from pydantic import PositiveInt

from pipeline.api import Project, Workspace, cite
from pipeline.api.bench import Upload, call, writer
from pipeline.api.bench.saving import Held, held, save
from pipeline.api.doctor import Finding
from pipeline.api.models import PROVIDERS
from pipeline.contracts.base import Model, validate
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import MAX_SETTINGS_BYTES, read_text, write_bytes
from pipeline.contracts.yaml_edit import MappingFile
from pipeline.corpus.documents.folder import is_litter
from pipeline.literature.reader import read_references
from pipeline.llm.settings import Price, Role, SettingsFile
from pipeline.manuscript.figures import FIGURES
from pipeline.manuscript.settings import Form
from pipeline.paper.files import SCHOLARSHIP_FOLDER
from pipeline.project.project import PAPER_ROLES, ProjectFolder
from pipeline.project.settings import ProjectFile, ReportTheme
from pipeline.scans.files import SCAN_PAGES
from pipeline.screening.settings import Theme
from pipeline.text.script import Script

Shelf = Literal["sources", "scholarship", "references", "figures"]

REMOVED = "_removed"
"""A name that begins with _ is not read."""


@dataclass(frozen=True)
class ProjectCard:
    name: str
    kind: Literal["paper", "decision"]
    idea: str
    """Blank if its settings cannot be read."""
    is_finished: bool
    has_scans: bool


@dataclass(frozen=True)
class Player:
    role: Role
    model: str | None
    is_relayed: bool


@dataclass(frozen=True)
class Connected:
    provider: str
    """Blank for a server of one's own."""
    model: str
    price: Price | None


@dataclass(frozen=True)
class Models:
    default: Connected | None
    players: list[Player]
    providers: list[str]
    budget: int


@call
def projects(workspace: Workspace) -> list[ProjectCard]:
    return [*map(project_card, workspace.projects())]


@call
def project_card(project: Project) -> ProjectCard:
    idea = ""
    with suppress(KaojuError):
        idea = project._folder.settings.idea
    has_scans = project._folder.path(SCAN_PAGES).exists()
    return ProjectCard(project.name, project.kind, idea, project.product.exists(), has_scans)


@writer
def new_project(
    workspace: Workspace, name: str, idea: str, domain: Literal["history", "education", "policy"]
) -> ProjectCard:
    return project_card(workspace.new_project(name.strip(), idea, domain=domain))


@call
def models(workspace: Workspace) -> Models:
    """No key, and no address, which may hold one."""
    cast = workspace._folder.role_models()
    players = [
        Player(role, None if cast[role].offline else cast[role].model, cast[role].is_relayed)
        for role in PAPER_ROLES
    ]
    settings, connected = workspace._folder.settings(), None
    if (default := settings.models.get("default")) and not default.offline:
        provider = "" if default.base_url else str(default.provider)
        connected = Connected(provider, default.model or "", default.price)
    return Models(connected, players, PROVIDERS, settings.budget)


@writer
def connect(
    workspace: Workspace, server: str, model: str, key: str, roles: list[Role], price: Price | None
) -> None:
    """With no server, the default's address is kept."""
    default = workspace._folder.settings().models.get("default")
    server = server.strip() or (default and default.base_url) or ""
    workspace.connect(server, model.strip(), roles=roles, key=key.strip() or None)
    if price:
        for role in [*map(str, roles)] or ["default"]:
            _set(workspace, ["models", role, "price"], price.model_dump(exclude_unset=True))


@call
def assistant_settings(workspace: Workspace) -> str:
    """What an MCP client needs. A desktop program starts elsewhere and with another PATH, so both paths are whole."""
    workspace._folder.check()
    arguments = ["-P", "-m", "pipeline.cli", "mcp", "--workspace", str(workspace.path.absolute())]
    server = {"command": sys.executable, "args": arguments}
    return json.dumps({"mcpServers": {"kaoju": server}}, ensure_ascii=False, indent=2)


@writer
def set_budget(workspace: Workspace, tokens: PositiveInt) -> None:
    _set(workspace, ["budget"], tokens)


@writer
def set_mirror(workspace: Workspace, address: str) -> None:
    validate(SettingsFile, {"mirror": address}, workspace._folder.settings_file)
    _set(workspace, ["mirror"], address)


def _set(workspace: Workspace, keys: list[str], value: object) -> None:
    file = workspace._folder.settings_file
    document = MappingFile(read_text(file, MAX_SETTINGS_BYTES) if file.exists() else "", file)
    document.set(keys, value)
    document.save()


@call
def try_models(workspace: Workspace) -> list[Finding]:
    return [finding for finding in workspace.doctor() if finding.subject != "screeners"]


class Settings(Model):
    """Those of `project.yaml` that the page has a field for."""

    idea: str
    scope: list[str]
    themes: list[Theme] | None
    form: Form
    script: Script
    style: str
    length: int | None
    journal: str | None
    author: str
    affiliation: str
    anonymous: bool
    toc: bool
    claims: bool
    limit: int | None
    report_theme: ReportTheme | None


def _settings(project: Project) -> Settings:
    return Settings(**project._folder.settings.model_dump(include=set(Settings.model_fields)))


@call
def settings(project: Project) -> Held[Settings]:
    return held(_settings(project))


@writer
def save_settings(project: Project, value: Settings, replaces: str) -> Held[Settings]:
    """Only what differs is written, so that the rest stays as it was typed."""
    folder = project._folder

    def write(new: Settings) -> None:
        old = _settings(project).model_dump()
        changes = {name: one for name, one in new.model_dump().items() if one != old[name]}
        typed = folder.settings.model_dump(exclude_unset=True)
        if changes.get("form") == "article" and typed.get("quotation") == "whole":
            changes["quotation"] = "excerpt"
        validate(ProjectFile, typed | changes, folder.file)
        document = MappingFile(read_text(folder.file, MAX_SETTINGS_BYTES), folder.file)
        for name, one in changes.items():
            document.set([name], one)
        document.save()

    return save(folder, "project.json", lambda: _settings(project), write, value, replaces)


@dataclass(frozen=True)
class Files:
    by_shelf: dict[Shelf, list[str]]
    works: int
    """In the library of references."""


def _place(project: ProjectFolder, shelf: Shelf) -> Path:
    places = {"scholarship": SCHOLARSHIP_FOLDER, "figures": FIGURES, "references": ""}
    return project.folder / places.get(shelf, project.sources_folder.name)


def _listed(project: ProjectFolder, shelf: Shelf) -> list[str]:
    if shelf == "references":
        return [path.name for path in project.references.paths]
    return sorted(path.name for path in _place(project, shelf).glob("*") if not is_litter(path))


@call
def files(project: Project) -> Files:
    folder, works = project._folder, 0
    with suppress(KaojuError):  # the build names the fault
        works = len(read_references(references=folder.references).works)
    shelves: tuple[Shelf, ...] = ("sources", "scholarship", "references", "figures")
    return Files({shelf: _listed(folder, shelf) for shelf in shelves}, works)


@writer
def add_file(project: Project, shelf: Shelf, file: Upload) -> None:
    """One that is there is never replaced."""
    place, content = _place(project._folder, shelf), file.read_bytes()
    if shelf == "references":
        cite(file)  # so that it is refused now, and not by the build
        names = (f"references{f'.{n}' * (n > 1)}{file.suffix}" for n in count(1))
    else:
        names = (f"{file.stem}{f' ({n})' * (n > 1)}{file.suffix}" for n in count(1))
    paths = (place / name for name in names)
    write_bytes(next(p for p in paths if not p.exists() or p.read_bytes() == content), content)


@writer
def remove_file(project: Project, shelf: Shelf, name: str) -> None:
    """It is only moved to where it is not read."""
    folder = project._folder
    if name in _listed(folder, shelf):
        (bin_ := folder.folder / REMOVED).mkdir(exist_ok=True)
        places = (bin_ / f"{f'{n} ' * (n > 1)}{name}" for n in count(1))
        (_place(folder, shelf) / name).rename(next(path for path in places if not path.exists()))
