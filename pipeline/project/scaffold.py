"""Make workspaces and projects. A file that exists is never touched."""

import logging
from pathlib import Path

from pipeline.build.shipped import SHIPPED
from pipeline.contracts.base import validate
from pipeline.contracts.editions import NEWEST
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import write_bytes
from pipeline.contracts.yaml_text import dump_settings
from pipeline.corpus.kanripo.scope import NotOnDiskError, check_ids, select
from pipeline.project.project import ProjectFolder
from pipeline.project.settings import ProjectFile
from pipeline.project.workspace import PROJECTS, WorkspaceFolder, check_name

log = logging.getLogger(__name__)

_DODO = '''"""Lets plain `doit` build this workspace with the task graph of the installed Kaoju."""

from pipeline.build.shipped import load_dodo

globals().update(load_dodo())
'''
_GITIGNORE = ".env\ncache/\noutputs/\n__pycache__/\n"


def make_workspace(folder: Path, demo: bool = True) -> None:
    shipped = (
        [*(SHIPPED / "data/sample").rglob("*"), SHIPPED / PROJECTS / "demo/project.yaml"]
        if demo
        else []
    )
    files = {file.relative_to(SHIPPED): file.read_bytes() for file in shipped if file.is_file()}
    files |= {Path("dodo.py"): _DODO.encode(), Path(".gitignore"): _GITIGNORE.encode()}
    for name, content in files.items():
        if not (folder / name).exists():
            write_bytes(folder / name, content)


def check_new(workspace: WorkspaceFolder, name: str) -> ProjectFolder:
    project = ProjectFolder(workspace, check_name(name))
    workspace.check()
    # Letter case aside, so that the workspace can be moved to Windows or macOS.
    for file in workspace.projects.glob("*/project.yaml"):
        if file.parent.name.lower() == name.lower():
            raise KaojuError(
                "this project exists already", "edit it, or choose another name.", file
            )
    return project


def make_project(
    workspace: WorkspaceFolder, name: str, idea: str, scope: list[str], domain: str
) -> ProjectFolder:
    project = check_new(workspace, name)
    settings = validate(ProjectFile, {"idea": idea, "scope": scope, "domain": domain}, project.file)
    if settings.scope and settings.domain != "history":
        raise KaojuError("a decision project reads studies, not books", "leave out --scope.")
    check_ids(settings.scope)
    try:
        select(workspace.root / settings.corpus, settings.scope).warn_of_gaps()
    except NotOnDiskError as error:
        log.warning("%s", error)  # the books can be fetched later
    own = {"scope", "style", "form"} if settings.domain == "history" else {"domain"}
    fields = settings.model_copy(update={"form": "article"}).model_dump(
        include={"version", "idea", *own}
    )
    project.write_lock(NEWEST)
    write_bytes(project.file, dump_settings(fields).encode())
    project.sources_folder.mkdir(exist_ok=True)
    return project
