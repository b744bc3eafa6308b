"""Check the answers that come back, and store the valid ones as a live server's would be."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pipeline.llm.cache import ReplyCache
from pipeline.llm.dialects import Completion, ServerError, is_from_ollama, read_response
from pipeline.llm.question import InvalidReplyError, Question
from pipeline.llm.relay.formats import Returned
from pipeline.llm.relay.outbox import Outbox, Request
from pipeline.llm.replies import exchange_record, read_completion
from pipeline.llm.settings import ModelSettings, RoleModels
from pipeline.llm.truncation import WIDEN, Peers, tokens_read


@dataclass
class Intake:
    answered: int = 0
    """By a model, well or badly."""
    stored: int = 0
    reworded: int = 0
    """Turned down by the server, for a cause that the next export avoids."""
    cut: int = 0
    """Answered from a part of the prompt."""
    faults: list[str] = field(default_factory=list)
    late: int = 0
    """Second answers to one request. The first stands, since outputs may rest on it."""


def take_in(
    answers: Sequence[Returned],
    cache: ReplyCache,
    role_models: RoleModels,
    on_answer: Callable[[Request, Completion], None],
) -> Intake:
    outbox, intake = Outbox(cache), Intake()
    peers = _peers(answers, outbox)
    for answer in answers:
        try:
            request = _request(answer, outbox)
            completion = read_response(answer.status, answer.body, ModelSettings())
            intake.answered += 1
            if outbox.is_new(request, completion):
                on_answer(request, completion)
                if "failure" not in (cache.get(request.home) or {"failure": None}):
                    intake.late += 1
                    continue
            read, similar = tokens_read(completion), peers[_sort(request)]
            settings, messages = role_models[request.role], request.body["messages"]
            is_ollama = settings.provider == "ollama" or is_from_ollama(answer.body)
            if settings.check_truncation and similar.looks_cut(messages, read, is_ollama):
                intake.cut += 1
                raise InvalidReplyError(
                    f"the server read only {read:,} tokens of a longer prompt; {WIDEN}"
                )
            _store(request, request.question(), completion, cache, outbox)
            intake.stored += 1
        except InvalidReplyError as error:
            intake.faults.append(f"line {answer.line}: {error}")
        except ServerError as error:
            is_avoidable = outbox.note_trouble(request, error)
            intake.reworded += is_avoidable
            remedy = "; the next export avoids this" if is_avoidable else ""
            intake.faults.append(f"line {answer.line}: {error}{remedy}")
    return intake


def _sort(request: Request) -> tuple[str, str]:
    """Requests of one sort have much the same tokens to a byte."""
    return request.body["model"], request.kind


def _peers(answers: Iterable[Returned], outbox: Outbox) -> dict[tuple[str, str], Peers]:
    peers = defaultdict[tuple[str, str], Peers](Peers)
    for answer in {answer.id: answer for answer in answers}.values():
        with suppress(InvalidReplyError, ServerError):
            request = _request(answer, outbox)
            read = tokens_read(read_response(answer.status, answer.body, ModelSettings()))
            peers[_sort(request)].add(request.body["messages"], read)
    return peers


def _request(answer: Returned, outbox: Outbox) -> Request:
    if answer.id is None:
        raise InvalidReplyError("not a line of Batch output, with custom_id and response")
    if not (request := outbox.get(answer.id)):
        raise InvalidReplyError(f"this workspace exported no request {answer.id[:60]}")
    return request


def _store(
    request: Request,
    question: Question[Any],
    completion: Completion,
    cache: ReplyCache,
    outbox: Outbox,
) -> None:
    try:
        if completion.refusal:
            raise InvalidReplyError(f"refused: {completion.refusal}")
        reply = read_completion(question, completion)
    except InvalidReplyError:
        outbox.note_fault(request, completion)
        raise
    record = exchange_record(request.model, request.body["messages"], completion)
    question.store(reply, record, request.home, cache)
