"""One project: where its files are, and the settings that steps may use."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from pipeline.build.casting import read_cast, read_environment
from pipeline.build.workspace import OUTPUTS, PROJECTS
from pipeline.contracts.artifacts import Artifact
from pipeline.contracts.base import validate
from pipeline.contracts.files import read_text
from pipeline.contracts.project import ProjectFile
from pipeline.contracts.settings import Cast, Role
from pipeline.contracts.yaml_text import parse_yaml
from pipeline.errors import KaojuError
from pipeline.sources.kanripo.scope import Selection, select

Setting = Literal["idea", "themes", "style", "books", "model_names"]

_PAPER_ROLES: tuple[Role, ...] = ("planner", "llm1", "llm2", "llm3", "writer", "editor")


@dataclass(frozen=True)
class Project:
    name: str

    @property
    def folder(self) -> Path:
        return PROJECTS / self.name

    @property
    def file(self) -> Path:
        return self.folder / "project.yaml"

    @property
    def edits(self) -> Path:
        return self.folder / "edits"

    @property
    def outputs(self) -> Path:
        return OUTPUTS / self.name

    def path(self, artifact: Artifact[Any]) -> Path:
        return self.outputs / artifact.name

    @cached_property
    def settings(self) -> ProjectFile:
        if not self.file.is_file():
            remedy = f"run 'kaoju new {self.name}' to write it."
            raise KaojuError("the file is missing", remedy, self.file)
        return validate(ProjectFile, parse_yaml(read_text(self.file), self.file), self.file)

    @cached_property
    def cast(self) -> Cast:
        return read_cast(read_environment())

    @cached_property
    def books(self) -> Selection:
        return select(Path(self.settings.corpus), self.settings.scope, self.file)

    @property
    def model_names(self) -> dict[str, str | None]:
        """The model in each role; None for the offline provider."""
        return {r: None if self.cast[r].offline else self.cast[r].model for r in _PAPER_ROLES}

    def setting(self, name: Setting) -> object:
        return getattr(self.settings if name in ProjectFile.model_fields else self, name)
