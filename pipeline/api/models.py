"""Set a model in `kaoju.yaml` with its key in `.env`, and pin a project's models."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from dotenv import set_key

from pipeline.contracts.base import validate
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import MAX_SETTINGS_BYTES, read_text, write_bytes
from pipeline.contracts.yaml_text import dump_yaml
from pipeline.llm.servers import key_for
from pipeline.llm.settings import PRESETS, ROLES, ModelSettings, Role
from pipeline.project.approval import Approval
from pipeline.project.project import ProjectFolder
from pipeline.project.workspace import WorkspaceFolder

ENTRIES = ("default", *ROLES)
PROVIDERS = list(PRESETS)

KeySource = str | Callable[[str], str] | None
"""The key, or a function that is given the name of its variable and called if that is not set."""


@dataclass(frozen=True)
class Connection:
    missing_key: str | None
    """The variable that the model needs, if it is still not set."""
    backup: Path | None
    """Where the old `kaoju.yaml` is kept, if it had comments."""


@dataclass(frozen=True)
class Approved:
    models: dict[Role, str]
    sha256: str
    self_review: bool
    """Whether the skeptic is of the writer's model family."""
    file: Path


def connect(
    workspace: WorkspaceFolder, server: str, model: str, roles: Sequence[str], key: KeySource
) -> Connection:
    entries = [role.lower() for role in roles or ["default"]]
    settings = _described(workspace, server, model, entries)
    if callable(key):
        key = key(variable) if (variable := _missing_key(workspace, settings)) else None
    if key:
        if not settings.key_variable:  # a server of one's own
            settings = settings.model_copy(update={"api_key_env": _free_variable(workspace)})
        _save_key(workspace, settings, key)
    elif variable := _variable_of(workspace, settings):
        settings = settings.model_copy(update={"api_key_env": variable})
    backup = _save_model(workspace, settings, entries)
    return Connection(_missing_key(workspace, settings), backup)


def _variable_of(workspace: WorkspaceFolder, model: ModelSettings) -> str | None:
    """That of the same address, so that another of its models needs no key to be typed again."""
    known = workspace.settings().models.values()
    same = (one for one in known if model.base_url and one.base_url == model.base_url)
    return next(filter(None, (one.api_key_env for one in same)), None)


def _free_variable(workspace: WorkspaceFolder) -> str:
    """Not one that another server's key is in."""
    taken = workspace.environment()
    return next(name for number in count(1) if (name := f"SERVER_{number}_API_KEY") not in taken)


def _described(
    workspace: WorkspaceFolder, server: str, model: str, roles: list[str]
) -> ModelSettings:
    """`server` is a provider's name or an address."""
    workspace.check()
    if odd := [role for role in roles if role not in ENTRIES]:
        raise KaojuError(f"there is no role '{odd[0]}'", f"choose from {', '.join(ENTRIES)}.")
    fields = {"base_url" if "://" in server else "provider": server, "model": model}
    try:
        return validate(ModelSettings, fields, workspace.settings_file)
    except KaojuError as error:
        raise KaojuError(error.cause, "run the command again.") from None


def _missing_key(workspace: WorkspaceFolder, model: ModelSettings) -> str | None:
    """Name the variable that the model needs, unless it is set."""
    return None if model.key_variable in workspace.environment() else model.key_variable


def _save_model(workspace: WorkspaceFolder, model: ModelSettings, roles: list[str]) -> Path | None:
    """Return where the old file is kept, if it had comments."""
    from pipeline.contracts.yaml_edit import MappingFile

    settings, file = workspace.settings(), workspace.settings_file
    text = read_text(file, MAX_SETTINGS_BYTES) if file.is_file() else ""
    document = MappingFile(text, file)
    if "version" not in settings.model_fields_set:
        document.set(["version"], settings.version)
    for role in roles:
        document.set(["models", role], model.model_dump(exclude_unset=True))
    kept = None
    if "#" in text:
        names = (Path(f"{file}.{number}.bak") for number in count(1))
        kept = next(name for name in names if not name.exists())
        write_bytes(kept, file.read_bytes())
    document.save()
    return kept


def _save_key(workspace: WorkspaceFolder, model: ModelSettings, key: str) -> None:
    variable = str(model.key_variable)
    save_key(workspace, variable, str(key_for("planner", model, {variable: key})))


def save_key(workspace: WorkspaceFolder, variable: str, key: str) -> None:
    if workspace.dotenv.is_file():  # whatever Notepad saved it as
        write_bytes(workspace.dotenv, read_text(workspace.dotenv, MAX_SETTINGS_BYTES).encode())
    set_key(workspace.dotenv, variable, key)
    workspace.dotenv.chmod(0o600)


def approve(project: ProjectFolder) -> Approved:
    """Pin a project's models, so that none is exchanged unnoticed."""
    approval = Approval.of(project.role_models)
    write_bytes(project.approval, dump_yaml(approval.model_dump()).encode())
    return Approved(approval.names, approval.sha256, project.self_review, project.approval)
