"""Answer a role's question from the offline provider, the cache or a server, in that order."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from pipeline.contracts.provenance import ReplyUsed, VerdictsUsed
from pipeline.contracts.settings import Cast, Role
from pipeline.llm import offline
from pipeline.llm.cache import ReplyCache, digest_of, key_of
from pipeline.llm.concurrency import for_each
from pipeline.llm.prompts import Prompts
from pipeline.llm.protocols import Screener
from pipeline.llm.questions.base import InvalidReplyError, Question, ReplyT
from pipeline.llm.replies import parse_reply
from pipeline.llm.screener import ModelScreener
from pipeline.llm.servers import Servers
from pipeline.llm.usage import Observer
from pipeline.llm.verdicts import Verdicts


class Door:
    """The `Models` that stages are given."""

    def __init__(
        self,
        cast: Cast,
        keys: Mapping[str, str],
        prompts: Prompts,
        cache_folder: Path,
        observer: Observer,
        frozen: bool = False,
    ) -> None:
        self._cast = cast
        self._prompts = prompts
        self._cache = ReplyCache(cache_folder)
        self._observer = observer
        self._servers = Servers(cast, keys, prompts, observer, frozen)
        self._replies: dict[tuple[Role, str], ReplyUsed] = {}
        self._verdicts: dict[Role, Verdicts] = {}
        self._asking: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._servers.close()
        self._cache.close()

    async def ask(self, role: Role, question: Question[ReplyT]) -> ReplyT:
        (reply,) = await self.ask_each(role, [question])
        return reply

    async def ask_each(self, role: Role, questions: Sequence[Question[ReplyT]]) -> list[ReplyT]:
        if self._cast[role].offline:
            return [offline.answer(question) for question in questions]
        replies: dict[int, ReplyT] = {}

        async def ask_one(number: int) -> None:
            replies[number] = await self._recall_or_ask(role, questions[number])
            self._observer.advance(role, 1)

        self._observer.expect(role, len(questions))
        await for_each(range(len(questions)), ask_one, self._cast[role].concurrency)
        return [replies[number] for number in range(len(questions))]

    def fits(self, role: Role, question: Question[ReplyT]) -> bool:
        return self._cast[role].offline or self._servers.fits(role, question)

    def screener(self, role: Role) -> Screener:
        settings = self._cast[role]
        if settings.offline:
            return offline.SCREENERS[role]()
        self._verdicts[role] = Verdicts(settings, self._prompts, self._cache)
        return ModelScreener(role, self._verdicts[role], self._servers, self._observer)

    @property
    def replies_used(self) -> list[ReplyUsed]:
        """In the order of their keys, and not of their arrival."""
        return [reply for _, reply in sorted(self._replies.items())]

    @property
    def verdicts_used(self) -> dict[str, VerdictsUsed]:
        return {role: verdicts.used for role, verdicts in self._verdicts.items()}

    async def _recall_or_ask(self, role: Role, question: Question[ReplyT]) -> ReplyT:
        key = key_of("reply", self._cast[role].identity, self._prompts.messages(question))
        async with self._asking[key]:  # the same question twice is paid for once
            reply, text = self._recall(key, question) or await self._ask_anew(role, key, question)
        self._replies[role, key] = ReplyUsed(
            role=role, prompt=question.template, key=key, sha256=digest_of(text)
        )
        return reply

    def _recall(self, key: str, question: Question[ReplyT]) -> tuple[ReplyT, str] | None:
        if stored := self._cache.get(key):
            with suppress(InvalidReplyError):  # a later release may check more strictly
                return parse_reply(question, stored["reply"]), stored["reply"]
        return None

    async def _ask_anew(
        self, role: Role, key: str, question: Question[ReplyT]
    ) -> tuple[ReplyT, str]:
        if not self._servers.may_ask(role):
            raise self._servers.not_stored(
                role, f"a reply to the prompt '{question.template}' ({key})"
            )
        answer = await self._servers.obtain(role, question)
        self._cache.put({key: answer.record})
        return answer.reply, str(answer.record["reply"])
