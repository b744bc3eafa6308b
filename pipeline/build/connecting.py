"""Write a model into `kaoju.yaml` and its key into `.env`, for those who would rather not type YAML."""

from itertools import count
from pathlib import Path

from dotenv import set_key

from pipeline.build.settings import read_environment, workspace_settings
from pipeline.build.workspace import DOTENV, SETTINGS, check_workspace
from pipeline.contracts.base import validate
from pipeline.contracts.files import MAX_SETTINGS_BYTES, read_text, write_bytes
from pipeline.contracts.settings import ROLES, ModelSettings, SettingsFile
from pipeline.contracts.yaml_text import dump_yaml
from pipeline.errors import KaojuError
from pipeline.llm.servers import key_for

ENTRIES = ("default", *ROLES)


def describe_model(server: str, model: str, roles: list[str]) -> ModelSettings:
    """`server` is a provider's name or an address."""
    check_workspace()
    if odd := [role for role in roles if role not in ENTRIES]:
        raise KaojuError(f"there is no role '{odd[0]}'", f"choose from {', '.join(ENTRIES)}.")
    fields = {"base_url" if "://" in server else "provider": server, "model": model}
    try:
        return validate(ModelSettings, fields, SETTINGS)
    except KaojuError as error:
        raise KaojuError(error.cause, "run the command again.") from None


def missing_key(model: ModelSettings) -> str | None:
    """Name the variable that the model needs, unless it is set."""
    return None if model.key_variable in read_environment() else model.key_variable


def save_model(model: ModelSettings, roles: list[str]) -> Path | None:
    """Return where the old file is kept, if it had comments, which are not carried over."""
    fields = workspace_settings().model_dump(exclude_unset=True)
    entries = dict.fromkeys(roles, model.model_dump(exclude_unset=True))
    fields["models"] = fields.get("models", {}) | entries
    kept = None
    if SETTINGS.is_file() and "#" in read_text(SETTINGS, MAX_SETTINGS_BYTES):
        names = (Path(f"{SETTINGS}.{number}.bak") for number in count(1))
        kept = next(name for name in names if not name.exists())
        write_bytes(kept, SETTINGS.read_bytes())
    write_bytes(SETTINGS, dump_yaml({"version": SettingsFile().version} | fields).encode())
    return kept


def save_key(model: ModelSettings, key: str) -> None:
    variable = str(model.key_variable)
    checked = str(key_for("planner", model, {variable: key}))
    if DOTENV.is_file():  # whatever Notepad saved it as
        write_bytes(DOTENV, read_text(DOTENV, MAX_SETTINGS_BYTES).encode())
    set_key(DOTENV, variable, checked)
    DOTENV.chmod(0o600)
