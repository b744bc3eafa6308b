"""Stage 1: the research proposal and its themes."""

import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from pipeline.contracts.base import Model, Some, Text, Typed, validate
from pipeline.contracts.yaml_text import dump_yaml, parse_typed_yaml
from pipeline.errors import KaojuError

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)


class Theme(Typed):
    theme: Text
    description: Text

    @model_validator(mode="before")
    @classmethod
    def _name_alone(cls, typed: object) -> object:
        return {"theme": typed, "description": typed} if isinstance(typed, str) else typed


def _distinct(themes: list[Theme]) -> list[Theme]:
    names = [theme.theme for theme in themes]
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"duplicate theme '{name}': keep one, or rename the other")
    return themes


Themes = Annotated[Some[Theme], AfterValidator(_distinct)]


class FrontMatter(Typed):
    target_themes: Themes


class Proposal(Model):
    target_themes: Themes
    body: str

    @classmethod
    def parse(cls, text: str, file: Path) -> Self:
        parts = _FRONT_MATTER.match(text)
        if not parts:
            raise KaojuError(
                "the front matter is missing or not closed",
                "begin the file with a line '---', then target_themes, then another line '---'.",
                file,
            )
        front = validate(FrontMatter, parse_typed_yaml(parts[1], file, first_line=2), file)
        return cls(target_themes=front.target_themes, body=parts[2].strip())

    def render(self) -> str:
        front = dump_yaml(self.model_dump(include={"target_themes"}))
        return f"---\n{front}---\n\n{self.body}\n"
