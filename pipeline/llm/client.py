"""The one way to the models: a question is answered offline, from the cache or by a server."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, Self, cast

from pipeline.contracts.receipts import ReplyUsed, VerdictsUsed
from pipeline.llm.cache import ReplyCache, digest_of, key_of
from pipeline.llm.concurrency import for_each
from pipeline.llm.dialects import Completion
from pipeline.llm.failures import Failure, PendingError, UnansweredError
from pipeline.llm.models import Work
from pipeline.llm.policy import LOCAL, Observer, Policy, Worker
from pipeline.llm.prompts import Prompts
from pipeline.llm.question import InvalidReplyError, Question, ReplyT
from pipeline.llm.relay.outbox import Outbox
from pipeline.llm.replies import exchange_record, parse_reply
from pipeline.llm.servers import Servers
from pipeline.llm.settings import Role, RoleModels

log = logging.getLogger(__name__)


class ModelClient:
    """The `Models` that steps are given."""

    def __init__(
        self,
        role_models: RoleModels,
        keys: Mapping[str, str],
        prompts: Prompts,
        cache_folder: Path,
        observer: Observer,
        policy: Policy,
    ) -> None:
        self._role_models = role_models
        self.prompts = prompts
        self.cache = ReplyCache(cache_folder)
        self.observer = observer
        self.servers = Servers(role_models, keys, prompts, observer, policy, Outbox(self.cache))
        self._replies: dict[tuple[Worker, str], ReplyUsed] = {}
        self.counted: dict[str, Callable[[], VerdictsUsed]] = {}
        """By role, for a step that stores its replies in parts too many to list."""
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.servers.close()
        self.cache.close()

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
        self.observer.expect(LOCAL, len(works))
        for work in works:
            key = key_of("reply", model, *work.determinants)
            record = self.cache.get(key)
            if not record or (record["reply"] == work.failed and self.servers.policy.retry):
                record = exchange_record({"model": model}, [], Completion(work.do()))
                self.cache.put({key: record})
                await asyncio.sleep(0)  # for Ctrl-C to be heard
            self._use(LOCAL, model, key, record)
            self.observer.advance(LOCAL, 1)
            results.append(record["reply"])
        return results

    def has_model(self, role: Role) -> bool:
        return not self._role_models[role].offline

    def fits(self, role: Role, question: Question[ReplyT]) -> bool:
        return self._role_models[role].offline or self.servers.fits(role, question)

    def turn(self, key: str) -> asyncio.Lock:
        """Held while something is asked, so that asking it twice at once is paid for once."""
        return self._turns[key]

    @property
    def replies_used(self) -> list[ReplyUsed]:
        """In the order of their keys, and not of their arrival."""
        return [reply for _, reply in sorted(self._replies.items())]

    @property
    def verdicts_used(self) -> dict[str, VerdictsUsed]:
        return {role: used() for role, used in self.counted.items()}

    async def _each(
        self, role: Role, questions: Sequence[Question[ReplyT]], may_fail: bool
    ) -> list[ReplyT | Failure]:
        if self._role_models[role].offline:
            return [question.answered_offline() for question in questions]
        outcomes: dict[int, ReplyT | Failure] = {}
        pending: list[PendingError] = []

        async def ask_one(number: int) -> None:
            try:
                outcomes[number] = await self._outcome(role, questions[number], may_fail)
            except PendingError as error:  # the others must reach the relay too
                pending.append(error)
            self.observer.advance(role, 1)

        self.observer.expect(role, len(questions))
        await for_each(range(len(questions)), ask_one, self._role_models[role].concurrency)
        if pending:
            raise pending[0]
        return [outcomes[number] for number in range(len(questions))]

    async def _outcome(
        self, role: Role, question: Question[ReplyT], may_fail: bool
    ) -> ReplyT | Failure:
        shown = [question.picture.name] if question.picture else []
        identity = self._role_models[role].identity
        keys = (
            key_of("reply", identity, prompts.messages(question), *shown)
            for prompts in (self.prompts, *self.prompts.earlier)
        )
        async with self.turn(newest := next(keys)):
            for key in chain([newest], keys):
                record = self.cache.get(key)
                if outcome := record and self._recall(record, question):
                    break
            else:
                outcome, record = await self._ask_anew(role, key := newest, question, may_fail)
                if self.servers.policy.rehearsal is None:
                    self.cache.put({key: record})
        self._use(role, question.template, key, record)
        return outcome

    def _use(self, role: Worker, prompt: str, key: str, record: Mapping[str, Any]) -> None:
        digest = digest_of(record["reply"])
        self._replies[role, key] = ReplyUsed(role=role, prompt=prompt, key=key, sha256=digest)

    def _recall(
        self, record: Mapping[str, Any], question: Question[ReplyT]
    ) -> ReplyT | Failure | None:
        if "failure" in record:
            return None if self.servers.policy.retry else Failure.model_validate(record["failure"])
        with suppress(InvalidReplyError):  # a later release may check more strictly
            return parse_reply(question, record["reply"])
        return None

    async def _ask_anew(
        self, role: Role, key: str, question: Question[ReplyT], may_fail: bool
    ) -> tuple[ReplyT | Failure, Mapping[str, Any]]:
        if not self.servers.may_ask(role):
            raise self.servers.not_stored(
                role, f"a reply to the prompt '{question.template}' ({key})"
            )
        try:
            return await self.servers.obtain(role, question, key)
        except UnansweredError as error:
            if not may_fail:
                raise
            return error.failure, {**error.record, "failure": error.failure.model_dump()}
