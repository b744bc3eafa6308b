"""Answer a role's question from the offline provider, the cache or a server, in that order."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, cast

from pipeline.contracts.provenance import ReplyUsed, VerdictsUsed
from pipeline.contracts.screening import Failure
from pipeline.contracts.settings import Cast, Role
from pipeline.llm import offline
from pipeline.llm.cache import ReplyCache, digest_of, key_of
from pipeline.llm.concurrency import for_each
from pipeline.llm.dialects import Completion
from pipeline.llm.failures import PendingError, UnansweredError
from pipeline.llm.policy import Policy
from pipeline.llm.prompts import Prompts
from pipeline.llm.protocols import Screener, Work
from pipeline.llm.questions.base import InvalidReplyError, Question, ReplyT
from pipeline.llm.relay.outbox import Outbox
from pipeline.llm.replies import exchange_record, parse_reply
from pipeline.llm.screener import ModelScreener
from pipeline.llm.servers import Servers
from pipeline.llm.usage import LOCAL, Observer, Worker
from pipeline.llm.verdicts import Verdicts

log = logging.getLogger(__name__)


class Door:
    """The `Models` that stages are given."""

    def __init__(
        self,
        cast: Cast,
        keys: Mapping[str, str],
        prompts: Prompts,
        cache_folder: Path,
        observer: Observer,
        policy: Policy,
    ) -> None:
        self._cast = cast
        self._prompts = prompts
        self._cache = ReplyCache(cache_folder)
        self._observer = observer
        self._servers = Servers(cast, keys, prompts, observer, policy, Outbox(self._cache))
        self._replies: dict[tuple[Worker, str], ReplyUsed] = {}
        self._verdicts: dict[Role, Verdicts] = {}
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._servers.close()
        self._cache.close()

    async def ask(self, role: Role, question: Question[ReplyT]) -> ReplyT:
        (reply,) = await self.ask_each(role, [question])
        return reply

    async def ask_each(self, role: Role, questions: Sequence[Question[ReplyT]]) -> list[ReplyT]:
        return cast("list[ReplyT]", await self._each(role, questions, may_fail=False))

    async def try_each(
        self, role: Role, questions: Sequence[Question[ReplyT]]
    ) -> list[ReplyT | Failure]:
        return await self._each(role, questions, may_fail=True)

    async def work_out(self, model: str, works: Sequence[Work]) -> list[str]:
        results = []
        self._observer.expect(LOCAL, len(works))
        for work in works:
            key = key_of("reply", model, *work.determinants)
            if not (record := self._cache.get(key)):
                record = exchange_record({"model": model}, [], Completion(work.do()))
                self._cache.put({key: record})
                await asyncio.sleep(0)  # for Ctrl-C to be heard
            self._use(LOCAL, model, key, record)
            self._observer.advance(LOCAL, 1)
            results.append(record["reply"])
        return results

    def has_model(self, role: Role) -> bool:
        return not self._cast[role].offline

    def fits(self, role: Role, question: Question[ReplyT]) -> bool:
        return self._cast[role].offline or self._servers.fits(role, question)

    def screener(self, role: Role) -> Screener:
        settings = self._cast[role]
        if settings.offline:
            return offline.SCREENERS[role]()
        if any(self._cast[other].model == settings.model for other in self._verdicts):
            log.warning(
                "Both screeners are the same model, %s, so they will miss the same pages and "
                "their agreement proves nothing. Give llm2 another in kaoju.yaml.",
                settings.model,
            )
        verdicts = self._verdicts[role] = Verdicts.of(settings, self._prompts, self._cache)
        return ModelScreener(
            role, verdicts, self._servers, self._observer, self._turns[verdicts.judge]
        )

    @property
    def replies_used(self) -> list[ReplyUsed]:
        """In the order of their keys, and not of their arrival."""
        return [reply for _, reply in sorted(self._replies.items())]

    @property
    def verdicts_used(self) -> dict[str, VerdictsUsed]:
        return {role: verdicts.used for role, verdicts in self._verdicts.items()}

    async def _each(
        self, role: Role, questions: Sequence[Question[ReplyT]], may_fail: bool
    ) -> list[ReplyT | Failure]:
        if self._cast[role].offline:
            return [offline.answer(question) for question in questions]
        outcomes: dict[int, ReplyT | Failure] = {}
        pending: list[PendingError] = []

        async def ask_one(number: int) -> None:
            try:
                outcomes[number] = await self._outcome(role, questions[number], may_fail)
            except PendingError as error:  # the others must reach the relay too
                pending.append(error)
            self._observer.advance(role, 1)

        self._observer.expect(role, len(questions))
        await for_each(range(len(questions)), ask_one, self._cast[role].concurrency)
        if pending:
            raise pending[0]
        return [outcomes[number] for number in range(len(questions))]

    async def _outcome(
        self, role: Role, question: Question[ReplyT], may_fail: bool
    ) -> ReplyT | Failure:
        shown = [question.picture.name] if question.picture else []
        key = key_of("reply", self._cast[role].identity, self._prompts.messages(question), *shown)
        async with self._turns[key]:  # the same question twice is paid for once
            record = self._cache.get(key)
            outcome = record and self._recall(record, question)
            if not outcome:
                outcome, record = await self._ask_anew(role, key, question, may_fail)
                self._cache.put({key: record})
        self._use(role, question.template, key, record)
        return outcome

    def _use(self, role: Worker, prompt: str, key: str, record: Mapping[str, Any]) -> None:
        digest = digest_of(record["reply"])
        self._replies[role, key] = ReplyUsed(role=role, prompt=prompt, key=key, sha256=digest)

    def _recall(
        self, record: Mapping[str, Any], question: Question[ReplyT]
    ) -> ReplyT | Failure | None:
        if "failure" in record:
            return None if self._servers.policy.retry else Failure.model_validate(record["failure"])
        with suppress(InvalidReplyError):  # a later release may check more strictly
            return parse_reply(question, record["reply"])
        return None

    async def _ask_anew(
        self, role: Role, key: str, question: Question[ReplyT], may_fail: bool
    ) -> tuple[ReplyT | Failure, Mapping[str, Any]]:
        if not self._servers.may_ask(role):
            raise self._servers.not_stored(
                role, f"a reply to the prompt '{question.template}' ({key})"
            )
        try:
            return await self._servers.obtain(role, question, key)
        except UnansweredError as error:
            if not may_fail:
                raise
            return error.failure, {**error.record, "failure": error.failure.model_dump()}
