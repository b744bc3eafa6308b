"""`review.yaml`: a person's decisions on the evidence, which override the models'."""

import logging
from collections.abc import Iterable
from functools import cached_property
from operator import not_
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from pipeline.contracts.attachments import OptionalFile
from pipeline.contracts.base import Line, Model, Text, Typed, keyword, validate
from pipeline.contracts.editions import ReadingRule, ReadingRules
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.contracts.yaml_text import parse_yaml, retyped
from pipeline.corpus.pieces import Fragment
from pipeline.screening.settings import Theme
from pipeline.screening.verdicts import Record, Verdict
from pipeline.text.folding import fold

log = logging.getLogger(__name__)
say = Phrasebook("screening/reasons")

Pair = tuple[str, str]
"""A piece id and a theme."""

_SAID = {"接受": "accept", "收入": "accept", "拒绝": "reject", "剔除": "reject"}


def _ruling(typed: object) -> object:
    word = keyword(typed)
    return _SAID.get(str(word), word)


def typed_piece_id(typed: str) -> str:
    """As it is copied from a draft, a source file or `kaoju search`."""
    bare = typed.strip("<>[]@ ")
    return f"pb:{bare}" if bare.startswith("KR") else bare


class Decision(Typed):
    piece_id: Annotated[Text, AfterValidator(typed_piece_id)]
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


def decisions_in(file: OptionalFile) -> list[Decision]:
    typed = parse_yaml(retyped(file.text()), file.path, as_text=True)
    try:
        return validate(list[Decision], [] if typed is None else typed, file.path)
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
    private_notes: bool = Field(default=False, exclude_if=not_)
    """If false, the note on an accepted page is its reason."""

    @cached_property
    def rulings(self) -> dict[Pair, Decision]:
        return {decision.pair: decision for decision in self.decisions if decision.decision}

    def applied_to(self, corpus: Iterable[Record]) -> list[Record]:
        """An accepted record keeps its place, and a new one goes last. Twice is as once."""
        accepted = {
            pair: Record.of(
                self.accepted[ruling.piece_id],
                ruling.theme,
                Verdict(is_relevant=True, relevance_level="HIGH", reason=self._reason(ruling)),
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

    def _reason(self, ruling: Decision) -> str:
        return ruling.note if ruling.note and not self.private_notes else say("accepted")


def read_review(
    fragments: Iterable[Fragment], themes: list[Theme], *, review: OptionalFile, rules: ReadingRules
) -> Review:
    """A decision outlives its theme or its book, and holds again when that comes back."""
    typed = decisions_in(review)
    names = {fold(t.theme).casefold(): t.theme for t in themes} | {t.theme: t.theme for t in themes}
    wanted = {decision.piece_id.casefold() for decision in typed}
    found: dict[str, Fragment] = {}
    books = set()
    for fragment in fragments if typed else ():
        books.add(_book(fragment.piece_id))
        if fragment.piece_id.casefold() in wanted:
            found[fragment.piece_id.casefold()] = fragment

    by_piece: dict[str, dict[str, Decision]] = {
        fragment.piece_id: {} for fragment in found.values()
    }
    idle = []
    for decision in typed:
        piece = found.get(decision.piece_id.casefold())
        theme = names.get(decision.theme) or names.get(fold(decision.theme).casefold())
        if piece and theme:  # of two on one pair, the later holds
            matched = decision.model_copy(update={"piece_id": piece.piece_id, "theme": theme})
            by_piece[piece.piece_id][theme] = matched
        elif (
            not piece and decision.piece_id.startswith("pb:") and _book(decision.piece_id) in books
        ):
            raise KaojuError(
                f"{decision.piece_id} is not a piece of its book",
                "correct the id, which 'kaoju search' gives, or delete the entry.",
                review.path,
            )
        else:
            idle.append(decision)
    if idle:
        log.warning(
            "%s: %d of the decisions have no effect, such as %s on '%s'. They are kept.\n"
            "The project lacks their book or theme, or a text of your own was changed or renamed, "
            "which changes its ids. The themes are: %s.",
            *(review.path, len(idle), *idle[0].pair, ", ".join(theme.theme for theme in themes)),
        )
    decisions = [decision for on_piece in by_piece.values() for decision in on_piece.values()]
    accepted = {
        d.piece_id: found[d.piece_id.casefold()] for d in decisions if d.decision == "accept"
    }
    private = bool(decisions) and ReadingRule.PRIVATE_NOTES in rules
    return Review(decisions=decisions, accepted=accepted, idle=idle, private_notes=private)


def _book(piece_id: str) -> str:
    return piece_id.partition("_")[0].casefold()
