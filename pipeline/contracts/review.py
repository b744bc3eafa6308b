"""`review.yaml`: a person's decisions on the evidence, which override the models'."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from pipeline.contracts.base import Line, Model, Text, Typed, keyword, validate
from pipeline.contracts.files import read_text
from pipeline.contracts.screening import Fragment, Record, Verdict
from pipeline.contracts.yaml_text import parse_yaml, retyped
from pipeline.errors import KaojuError
from pipeline.templating import Phrasebook

say = Phrasebook("paper")

MAX_REVIEW_BYTES = 16 * 2**20

Pair = tuple[str, str]
"""A piece id and a theme."""

_SAID = {"接受": "accept", "收入": "accept", "拒绝": "reject", "剔除": "reject"}


def _ruling(typed: object) -> object:
    word = keyword(typed)
    return _SAID.get(str(word), word)


def _piece_id(typed: str) -> str:
    """As it is copied from a draft, a source file or `kaoju search`."""
    bare = typed.strip("<>[]@ ")
    return f"pb:{bare}" if bare.startswith("KR") else bare


class Decision(Typed):
    piece_id: Annotated[Text, AfterValidator(_piece_id)]
    theme: Text
    decision: Annotated[Literal["accept", "reject"] | None, BeforeValidator(_ruling)] = None
    note: Annotated[Line, BeforeValidator(lambda note: "" if note is None else note)] = ""

    @property
    def pair(self) -> Pair:
        return self.piece_id, self.theme

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.decision or self.note):
            raise ValueError("needs a 'decision' (accept or reject) or a 'note'")
        return self


@dataclass(frozen=True)
class ReviewFile:
    """It need not exist."""

    path: Path

    @property
    def files(self) -> dict[str, Path]:
        return {self.path.name: self.path} if self.path.is_file() else {}

    def text(self) -> str:
        return read_text(self.path, MAX_REVIEW_BYTES) if self.files else ""

    def read(self) -> list[Decision]:
        typed = parse_yaml(retyped(self.text()), self.path, as_text=True)
        try:
            return validate(list[Decision], [] if typed is None else typed, self.path)
        except KaojuError as error:
            error.remedy += " Put a note that holds a comma in quotation marks."
            raise


class Review(Model):
    """The decisions, matched to the project's pieces and themes."""

    version: Literal[1] = 1
    decisions: list[Decision] = []
    """At most one for each pair, in reading order."""
    accepted: dict[str, Fragment] = {}
    idle: list[Decision] = []
    """Those on a theme or a book that the project does not have now."""

    @cached_property
    def rulings(self) -> dict[Pair, Decision]:
        return {decision.pair: decision for decision in self.decisions if decision.decision}

    def applied_to(self, corpus: Iterable[Record]) -> list[Record]:
        """An accepted record keeps its place, and a new one goes last. Twice is as once."""
        accepted = {
            pair: Record.of(
                self.accepted[ruling.piece_id],
                ruling.theme,
                Verdict(
                    is_relevant=True, relevance_level="HIGH", reason=ruling.note or say("accepted")
                ),
            )
            for pair, ruling in self.rulings.items()
            if ruling.decision == "accept"
        }
        kept = []
        for record in corpus:
            if (pair := (record.piece_id, record.matched_theme)) not in self.rulings:
                kept.append(record)
            elif pair in accepted:
                kept.append(accepted.pop(pair))
        return [*kept, *accepted.values()]
