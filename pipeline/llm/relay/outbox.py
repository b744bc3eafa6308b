"""Requests that wait for the relay, kept until their answers come."""

import logging
from collections.abc import Iterable, Sequence
from typing import Any, Literal, Self

from pydantic import JsonValue

from pipeline.contracts.base import Model
from pipeline.llm.cache import ReplyCache, digest_of
from pipeline.llm.dialects import (
    DISPENSABLE,
    Completion,
    ServerError,
    Trouble,
    dispensable,
    picture_of,
    request_body,
    without,
)
from pipeline.llm.failures import PendingError, TooLongError
from pipeline.llm.policy import Policy
from pipeline.llm.prompts import Message
from pipeline.llm.question import QUESTIONS, Question
from pipeline.llm.settings import BATCH_ROUTE, ModelSettings, Role

log = logging.getLogger(__name__)

WAITING = "requests are waiting for answers through the relay"


class Request(Model):
    """All that is needed to send a request, and to check and store its answer."""

    version: Literal[1] = 1
    role: Role
    model: dict[str, JsonValue]
    body: dict[str, Any]
    kind: str
    fields: dict[str, Any]
    home: str
    """The key of the reply; for screening, the judge."""
    project: str = ""
    picture: str | None = None
    """A data URL, apart from the body since it is not stored with the reply."""
    route: str = BATCH_ROUTE

    @classmethod
    def of(
        cls,
        role: Role,
        settings: ModelSettings,
        question: Question[Any],
        messages: Sequence[Message],
        home: str,
    ) -> Self:
        return cls(
            role=role,
            model=settings.identity,
            body=request_body(settings, messages),
            kind=type(question).__name__,
            fields=question.model_dump(mode="json"),
            home=home,
            picture=picture_of(question),
            route=settings.batch_route,
        )

    @property
    def id(self) -> str:
        return f"kaoju-{digest_of(self.home, self.body['messages'])[:32]}"

    def question(self) -> Question[Any]:
        return QUESTIONS[self.kind].model_validate(self.fields)


class Outbox:
    def __init__(self, cache: ReplyCache) -> None:
        self._cache = cache

    def get(self, request_id: str) -> Request | None:
        stored = self._cache.get(f"request/1/{request_id}")
        return Request.model_validate(stored) if stored else None

    def fault_or_wait(self, request: Request, policy: Policy) -> Completion:
        """Return the faulty answer that came, for the asker to go on from as with a live server."""
        if fault := self._cache.get(f"fault/1/{request.id}"):
            return Completion(**fault)
        waiting = request.model_dump() | {"project": policy.project, "body": self._body(request)}
        self._cache.put({f"request/1/{request.id}": waiting})
        policy.waiting[request.id] = None
        raise PendingError(
            WAITING,
            "run 'kaoju relay export NAME -o requests.jsonl' and 'kaoju relay import', or "
            "'kaoju relay submit NAME'. Then build again.",
        )

    def check_length(self, request: Request, forget: bool) -> None:
        """Raise what a live server would have. Forget it if no shorter request is to follow."""
        if words := self._cache.get(key := f"too_long/1/{request.id}"):
            if forget:
                self._cache.put({key: None})
            error = ServerError(Trouble.TOO_LONG, words)
            raise TooLongError(f"the model {request.body['model']} failed: {error}", error.remedy)

    def note_trouble(self, request: Request, error: ServerError) -> bool:
        """Return whether the next export will ask in a way that avoids it."""
        if error.trouble is Trouble.TOO_LONG:
            self._cache.put({f"too_long/1/{request.id}": str(error)})
            return True
        if not dispensable(error.trouble, request.body, request.model):
            return False
        if (key := _refusal_key(request, error.trouble)) not in self._cache:
            log.warning(DISPENSABLE[error.trouble], request.body["model"])
            self._cache.put({key: True})
        return True

    def is_new(self, request: Request, completion: Completion) -> bool:
        """Whether this answer comes for the first time, and so is not yet in the ledger."""
        key = f"seen/1/{digest_of(request.id, completion)}"
        seen = key in self._cache
        self._cache.put({key: True})
        return not seen

    def note_fault(self, request: Request, completion: Completion) -> None:
        self._cache.put({f"fault/1/{request.id}": completion._asdict()})

    def forget_faults(self, requests: Iterable[Request]) -> None:
        for request in requests:
            self._cache.put({f"fault/1/{request.id}": None})

    def _body(self, request: Request) -> dict[str, Any]:
        body = request.body
        for trouble in DISPENSABLE:
            if _refusal_key(request, trouble) in self._cache:
                body = without(body, dispensable(trouble, body, request.model))
        return body


def _refusal_key(request: Request, trouble: Trouble) -> str:
    fields = dispensable(trouble, request.body, request.model)
    return f"refused/1/{digest_of(request.model, fields)}"
