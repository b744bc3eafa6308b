"""All that a stage sees of the models."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

from pipeline.contracts.proposal import Theme
from pipeline.contracts.screening import Failure, Fragment, Verdict
from pipeline.contracts.settings import Role
from pipeline.llm.questions.base import Question, ReplyT
from pipeline.llm.questions.screening import Passage

Judged = tuple[Fragment, dict[str, Verdict | Failure]]
"""A fragment with the outcome for each theme that it was to be judged on."""


class Assignment(NamedTuple):
    fragment: Fragment
    passage: Passage
    """The fragment as a judge is shown it."""
    themes: Sequence[Theme]
    """Empty for a page that is left unread."""


class Pool(Protocol):
    """Every fragment in reading order. It can be read more than once."""

    @property
    def themes(self) -> Sequence[Theme]: ...

    @property
    def size(self) -> int:
        """How many fragments are to be judged."""

    def __iter__(self) -> Iterator[Assignment]: ...


class Screener(Protocol):
    async def screen(self, pool: Pool) -> Iterator[Judged]:
        """Judge the whole pool, then give the outcomes in the pool's order."""


class Work(NamedTuple):
    """What a model on this computer is to do."""

    determinants: tuple[object, ...]
    do: Callable[[], str]


class Models(Protocol):
    async def ask(self, role: Role, question: Question[ReplyT]) -> ReplyT: ...

    async def ask_each(self, role: Role, questions: Sequence[Question[ReplyT]]) -> list[ReplyT]:
        """Ask independent questions at once, and give the replies in their order."""

    async def try_each(
        self, role: Role, questions: Sequence[Question[ReplyT]]
    ) -> list[ReplyT | Failure]:
        """As `ask_each`, but a refusal or a hopeless reply is an outcome, kept until a retry."""

    async def work_out(self, model: str, works: Sequence[Work]) -> list[str]:
        """Store each result like a reply: it is slow, and another processor may give another."""

    def has_model(self, role: Role) -> bool:
        """False where the role is played offline."""

    def fits(self, role: Role, question: Question[ReplyT]) -> bool:
        """Whether the role's model can read the question and still has room to answer."""

    def screener(self, role: Role) -> Screener: ...
