"""The shape of a question, and the evidence that questions show."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import ClassVar, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from pipeline.contracts.base import Model, Some, Text
from pipeline.contracts.proposal import Theme
from pipeline.contracts.screening import Level
from pipeline.contracts.sources import Part
from pipeline.text.quoting import inline_quotations, locate

ReplyT = TypeVar("ReplyT", bound=BaseModel)


class InvalidReplyError(Exception):
    """Why a reply cannot be used. The model is told, and asked again."""


class Reply(Model):
    model_config = ConfigDict(extra="ignore")


class Picture(Model):
    name: str
    """What determines it. It stands for the bytes in a key, since image libraries differ."""
    jpeg: Callable[[], bytes]


class Question(Model, Generic[ReplyT]):
    """Its fields are the variables of its prompt."""

    prompt: ClassVar[str]
    reply_type: ClassVar[type[BaseModel]]

    picture: Picture | None = Field(default=None, exclude=True)

    @property
    def template(self) -> str:
        return self.prompt

    @property
    def reply_allowance(self) -> int:
        """More tokens than a reply is likely to have. A budget holds them back until it comes."""
        return 6000

    def check(self, reply: ReplyT) -> None:
        """Raise InvalidReplyError if a well-formed reply does not answer this question."""


class Prose(Reply):
    paragraphs: Some[Text]


class Card(Model):
    """A piece, or a run of pieces, with what a historian needs to weigh it."""

    piece_ids: list[str]
    book_id: str
    book: str
    dynasty: str
    authors: str
    commentators: str
    part: Part
    division: str
    chapters: list[tuple[int, str]]
    """Each 篇 with the offset in the text where it starts."""
    pages: str
    text: str
    has_notes: bool
    only_notes: bool = False
    follows: str | None = None
    """The id of the piece that its text runs on from."""
    levels: dict[str, Level | None]
    """By theme."""


class BookTally(Model):
    title: str
    dynasty: str
    authors: str
    edition: str
    read: int
    hits: dict[str, int]
    """By theme."""


class Survey(Model):
    """What was read and what was found, counted by code."""

    themes: list[Theme]
    books: list[BookTally]
    unread: int
    found: int
    quoted: int


def check_choice(field: str, chosen: str, choices: Collection[str]) -> None:
    if chosen not in choices:
        raise InvalidReplyError(f"{field} must be one of {', '.join(choices)}")


def check_quotations(prose: Iterable[str], cards: Sequence[Card]) -> None:
    """Words in 「」 claim to be a source's, so they must be in one that the model was shown."""
    for text in prose:
        quotations = inline_quotations(text)
        if re.search("[「」]", "".join(quotations[::2])):
            raise InvalidReplyError(f"the marks 「 and 」 do not pair up in: {text[:60]}")
        for words in quotations[1::2]:
            if not cards:
                raise InvalidReplyError(f"do not quote sources here; rephrase 「{words}」")
            if not any(locate(words, card.text) for card in cards):
                raise InvalidReplyError(
                    f"「{words}」 is not an unbroken stretch of any source shown, or ends halfway "
                    "between text and note; "
                    "copy it exactly, or paraphrase it without 「」"
                )
