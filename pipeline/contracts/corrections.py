"""`corrections.yaml`: lines of scans as a person reads them, which override every model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from pipeline.contracts.base import Line, Text, Typed, validate
from pipeline.contracts.files import read_text
from pipeline.contracts.review import MAX_REVIEW_BYTES
from pipeline.contracts.scans import Point
from pipeline.contracts.yaml_text import parse_yaml, retyped

MAX_LINE = 500


def _line(typed: object) -> object:
    if isinstance(typed, str) and len(typed) > MAX_LINE:
        raise ValueError(f"one line has at most {MAX_LINE} characters")
    return "" if typed is None else typed


class Correction(Typed):
    """It names a place in an image, and so outlasts a new file name or a new recogniser."""

    image: Annotated[Text, AfterValidator(str.lower)]
    at: Point
    text: Annotated[Line, BeforeValidator(_line)]
    """Empty for a line that is no part of the text."""
    file: Line = ""
    was: Line = ""


@dataclass(frozen=True)
class CorrectionsFile:
    """It need not exist. Of two entries on one line, the later holds."""

    path: Path

    @property
    def files(self) -> dict[str, Path]:
        return {self.path.name: self.path} if self.path.is_file() else {}

    def text(self) -> str:
        return read_text(self.path, MAX_REVIEW_BYTES) if self.files else ""

    def read(self) -> list[Correction]:
        typed = parse_yaml(retyped(self.text()), self.path, as_text=True)
        return validate(list[Correction], [] if typed is None else typed, self.path)
