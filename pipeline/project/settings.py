"""The settings that a person types: `project.yaml`, and a workspace's `kaoju.yaml` and `.env`."""

import io
import os
import re
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, model_validator

from pipeline.contracts.as_typed import read_as_typed
from pipeline.contracts.base import Line, Text, Typed, lower_names, validate
from pipeline.contracts.errors import NOT_A_FILE, KaojuError
from pipeline.contracts.files import MAX_SETTINGS_BYTES, read_text
from pipeline.corpus.files import DEFAULT_CORPUS
from pipeline.corpus.pieces import BookDetails
from pipeline.llm.settings import ROLES, ModelSettings, RoleModels, SettingsFile
from pipeline.manuscript.settings import OWN_STYLES, Extent, Form, style_name
from pipeline.screening.settings import Prefilter, Themes
from pipeline.text.folding import fold
from pipeline.text.han import NUMERAL, value_of
from pipeline.text.script import Script

Extract = Literal["rules", "cases"]

Ids = str | Sequence[str]
"""Of books, classes or divisions."""


_IN_CHINESE = {
    "是": True,
    "否": False,
    "历史": "history",
    "教育": "education",
    "政策": "policy",
    "简体": "simplified",
    "繁体": "traditional",
}
_OF_AN_ARTICLE = {"quotation": "excerpt", "punctuate": True, "omissions": True}

_JUAN = rf"[卷巻]?\s*([0-9]+|{NUMERAL})"
_TYPED_RANGE = re.compile(
    rf"(?<=[0-9a-zA-Z])\s*(?::|(?=[卷巻]))\s*{_JUAN}(?:\s*[-–—~至到]+\s*{_JUAN})?"
)


def _range(typed: re.Match[str]) -> str:
    numbers = (int(n) if n.isdecimal() else value_of(n) for n in typed.groups() if n)
    return ":" + "-".join(map(str, numbers))


def scope_ids(typed: str) -> list[str]:
    """Read ids typed in any case, and with any usual separator."""
    plain = _TYPED_RANGE.sub(_range, unicodedata.normalize("NFKC", typed))
    words = re.findall(r"[^\s,;、\[\]【】“”]+", plain)
    ids = ("KR" + word[2:].lower() if word[:2].upper() == "KR" else word for word in words)
    return list(dict.fromkeys(ids))


def typed_ids(typed: Ids) -> list[str]:
    return scope_ids(typed if isinstance(typed, str) else " ".join(typed))


def _scope(typed: object) -> object:
    entries = typed if isinstance(typed, list) else [typed or ""]
    # With a space after its colon, a range is a mapping to YAML.
    pairs = (
        ":".join(map(str, *e.items())) if isinstance(e, dict) and len(e) == 1 else e
        for e in entries
    )
    return scope_ids(" ".join(map(str, pairs)))


def _by_book_id(typed: object) -> object:
    if isinstance(typed, dict):
        return {"".join(scope_ids(str(book))): details for book, details in typed.items()}
    return typed or {}


def _switch(typed: object) -> object:
    return ({} if typed else None) if isinstance(typed, bool) else typed


def _word(typed: object) -> object:
    if not isinstance(typed, str):
        return typed
    word = unicodedata.normalize("NFKC", typed).lower()
    return _IN_CHINESE.get(fold(word), word)


def _kinds(typed: object) -> object:
    entries = typed if isinstance(typed, list) else [typed or ""]
    words = re.findall(r"\w+", unicodedata.normalize("NFKC", " ".join(map(str, entries))).lower())
    return sorted(set(words))


def _joined(typed: object) -> object:
    return "\u3000".join(map(str, typed)) if isinstance(typed, list) else typed or ""


def _characters(typed: object) -> object:
    """Read 12,000, 12000字 and 1.2万."""
    bare = re.sub(r"[,\s字]", "", unicodedata.normalize("NFKC", str(typed)))
    number = re.fullmatch(r"(\d+(?:\.\d+)?)(万?)", bare)
    if typed is not None and not number:
        raise ValueError("should be one number of characters, such as 12000")
    return number and round(float(number[1]) * (10_000 if number[2] else 1))


ReportTheme = Literal["claude", "academic", "datalab", "datalab-dark", "presentation"]


class ProjectFile(Typed):
    version: Literal[1] = 1
    idea: Text
    domain: Annotated[Literal["history", "education", "policy"], BeforeValidator(_word)] = "history"
    scope: Annotated[list[str], BeforeValidator(_scope)] = []
    themes: Themes | None = None
    books: Annotated[dict[str, BookDetails], BeforeValidator(_by_book_id)] = {}
    limit: PositiveInt | None = None
    prefilter: Annotated[Prefilter | None, BeforeValidator(_switch)] = None
    max_unresolved: Annotated[float, Field(ge=0, le=100)] = 1
    corpus: Text = DEFAULT_CORPUS
    style: Annotated[Text, AfterValidator(style_name)] = OWN_STYLES[0]
    form: Annotated[Form, BeforeValidator(_word)] = "chapters"
    script: Annotated[Script, BeforeValidator(_word)] = "simplified"
    quotation: Annotated[Extent, BeforeValidator(_word)] = "whole"
    punctuate: Annotated[bool, BeforeValidator(_word)] = False
    omissions: Annotated[bool, BeforeValidator(_word)] = False
    claims: Annotated[bool, BeforeValidator(_word)] = True
    documents: Annotated[bool | None, BeforeValidator(_word)] = None
    extract: Annotated[list[Extract], BeforeValidator(_kinds)] = []
    journal: str | None = None
    length: Annotated[
        Annotated[int, Field(ge=2000, le=200_000)] | None, BeforeValidator(_characters)
    ] = None
    author: Annotated[Line, BeforeValidator(_joined)] = ""
    affiliation: Annotated[Line, BeforeValidator(_joined)] = ""
    anonymous: Annotated[bool, BeforeValidator(_word)] = False
    toc: Annotated[bool, BeforeValidator(_word)] = False
    reference_docx: Text | None = None
    synthesis: Annotated[bool | None, BeforeValidator(_word)] = None
    report_theme: Annotated[ReportTheme | None, BeforeValidator(_word)] = None
    afresh: PositiveInt | None = None

    @model_validator(mode="before")
    @classmethod
    def _with_the_defaults_of_its_form(cls, typed: object) -> object:
        fields = lower_names(typed)
        is_article = isinstance(fields, dict) and _word(fields.get("form")) == "article"
        return _OF_AN_ARTICLE | fields if is_article and isinstance(fields, dict) else typed

    @model_validator(mode="after")
    def _fits_its_form(self) -> Self:
        if self.form == "article" and self.quotation == "whole":
            raise ValueError("an article quotes excerpts: delete 'quotation', or else 'form'")
        if self.form != "article" and self.script == "traditional":
            raise ValueError("'script: traditional' needs 'form: article'")
        return self

    @property
    def named_files(self) -> dict[str, str]:
        """The settings whose value is the name of a file."""
        is_file = {
            "style": self.style not in OWN_STYLES,
            "reference_docx": self.reference_docx,
            "journal": re.fullmatch(r"(?i)[^\n，。；]+\.(txt|md|docx?|pdf)", self.journal or ""),
        }
        return {name: getattr(self, name) for name, named in is_file.items() if named}


def read_environment(dotenv: Path) -> dict[str, str]:
    """Return the variables of `.env`, overridden by those of the process."""
    saved: dict[str, str | None] = {}
    if _is_there(dotenv):
        from dotenv import dotenv_values

        saved = dotenv_values(
            stream=io.StringIO(read_text(dotenv, MAX_SETTINGS_BYTES)), interpolate=False
        )
    pairs = [*saved.items(), *os.environ.items()]
    return {name: value for name, value in pairs if value}


def read_file(file: Path) -> SettingsFile:
    """It has no edition, and a model's name is in the key of its replies: YAML's reading stands."""
    if file.is_dir():
        raise KaojuError(*NOT_A_FILE, file)
    return read_as_typed(SettingsFile, file, frozenset()) if _is_there(file) else SettingsFile()


def read_role_models(file: Path, environment: Mapping[str, str]) -> RoleModels:
    models = read_file(file).models
    default = _with_environment(models.get("default", ModelSettings()), environment)
    role_models = {
        role: models[role].over(default) if role in models else default for role in ROLES
    }
    for role, settings in role_models.items():
        _check_complete(
            settings, role if role in models else "default", file if file.is_file() else None
        )
    return role_models


def _is_there(file: Path) -> bool:
    """Notepad and TextEdit add an ending, and hide it. That must not pass for having no settings."""
    if file.is_file():
        return True
    for name in (f"{file.name}.txt", f"{file.name}.rtf", file.name.replace(".yaml", ".yml")):
        if file.with_name(name).is_file():
            remedy = f"save it as plain text under the name {file.name}, or use 'kaoju connect'."
            raise KaojuError(
                "Kaoju does not read a file of this name", remedy, file.with_name(name)
            )
    return False


def _with_environment(default: ModelSettings, environment: Mapping[str, str]) -> ModelSettings:
    fields = default.model_dump(exclude_unset=True)
    if url := environment.get("KAOJU_BASE_URL"):
        # The file's key belongs to the file's server, and must not be sent to this one.
        fields |= {"base_url": url, "provider": None, "api_key_env": None}
    if "KAOJU_API_KEY" in environment:
        fields["api_key_env"] = "KAOJU_API_KEY"
    if model := environment.get("KAOJU_MODEL"):
        fields["model"] = model
    return validate(ModelSettings, fields, Path("KAOJU_BASE_URL or KAOJU_MODEL"))


def _check_complete(settings: ModelSettings, entry: str, file: Path | None) -> None:
    """Half a setting must not quietly fall back to the offline provider."""
    if settings.offline and not settings.provider and (settings.model or settings.api_key_env):
        raise KaojuError(
            f"the {entry} model has a name or a key, but no server",
            "give it a 'provider' or 'base_url' in kaoju.yaml, or set KAOJU_BASE_URL.",
            file,
        )
    if not settings.offline and not settings.model:
        raise KaojuError(
            f"the {entry} model has a server, but no name",
            "give it a 'model' in kaoju.yaml, or set KAOJU_MODEL.",
            file,
        )
