"""All that a stage sees of the models."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from pipeline.contracts.proposal import Theme
from pipeline.contracts.screening import Fragment, Verdict
from pipeline.contracts.settings import Role
from pipeline.llm.questions.base import Question, ReplyT
from pipeline.llm.questions.screening import Passage

Judged = tuple[Fragment, list[Verdict]]
"""A fragment with one verdict for each theme."""

Pool = Iterable[tuple[Fragment, Passage]]
"""Fragments in reading order, each as a judge is shown it. It can be read more than once."""


class Screener(Protocol):
    async def screen(self, pool: Pool, themes: Sequence[Theme]) -> Iterator[Judged]:
        """Judge the whole pool, then give the verdicts in the pool's order."""


class Models(Protocol):
    async def ask(self, role: Role, question: Question[ReplyT]) -> ReplyT: ...

    async def ask_each(self, role: Role, questions: Sequence[Question[ReplyT]]) -> list[ReplyT]:
        """Ask independent questions at once, and give the replies in their order."""

    def fits(self, role: Role, question: Question[ReplyT]) -> bool:
        """Whether the role's model can read the question and still has room to answer."""

    def screener(self, role: Role) -> Screener: ...
