"""The shape of a question. Each feature defines its own, with their checks and offline answers."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from pipeline.contracts.base import Model, Some, Text

if TYPE_CHECKING:
    from pipeline.llm.cache import ReplyCache

T = TypeVar("T")

ReplyT = TypeVar("ReplyT", bound=BaseModel)

_PLAIN_QUOTES = str.maketrans("「」", "『』")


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

    def offline(self) -> ReplyT:
        """Answer with no model. A step leaves out the questions that have no such answer."""
        raise NotImplementedError(f"{type(self).__name__} needs a model")

    def answered_offline(self) -> ReplyT:
        # A theme or a title may hold 「」, which in the paper are kept for a source's words.
        if "「" in (fields := self.model_dump_json()) or "」" in fields:
            return self.model_validate_json(fields.translate(_PLAIN_QUOTES)).offline()
        return self.offline()

    def stand_in(self) -> ReplyT | None:
        """A likely reply, with which an estimate goes on to the next question. It is not checked."""
        return None

    @property
    def reach(self) -> float:
        """The share of the paper that its reply may have done again, beyond what the stand-in does."""
        return 0

    def store(
        self, reply: ReplyT, exchange: Mapping[str, object], home: str, cache: "ReplyCache"
    ) -> None:
        """Keep an answer that came through the relay where the next build will look for it."""
        if "failure" in (cache.get(home) or {"failure": None}):  # a stored reply stands
            cache.put({home: exchange})

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if QUESTIONS.setdefault(cls.__name__, cls).__module__ != cls.__module__:
            raise TypeError(f"there are two questions named {cls.__name__}")


QUESTIONS: dict[str, type[Question[Any]]] = {}
"""Those of the modules imported so far. A request that waits for the relay keeps its question
under this name, so a question's class is never renamed."""


class Prose(Reply):
    paragraphs: Some[Text]


def check_choice(field: str, chosen: str, choices: Collection[str]) -> None:
    if chosen not in choices:
        raise InvalidReplyError(f"{field} must be one of {', '.join(choices)}")


def portions(items: Sequence[T], fits: Callable[[list[T]], bool]) -> Iterator[list[T]]:
    """Halve the items until each part fits or is a single item. None is left out."""
    if not items:
        return
    if len(items) == 1 or fits(list(items)):
        yield list(items)
    else:
        yield from portions(items[: len(items) // 2], fits)
        yield from portions(items[len(items) // 2 :], fits)
