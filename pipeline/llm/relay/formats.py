"""Requests and answers as files: OpenAI Batch JSONL, or text for a chat window."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from pipeline.llm.dialects import with_picture
from pipeline.llm.relay.outbox import Request

_RULE = re.compile(r"^=+ (PROMPT|REPLY) (kaoju-[0-9a-f]{32})\b.*$", re.MULTILINE)
_SPEAKERS = {"assistant": "[Your earlier reply]\n"}


class Returned(NamedTuple):
    """One answer as a file gives it. Without an id, it could not be read."""

    line: int
    id: str | None
    status: int = 200
    body: Any = None


def batch_line(request: Request) -> bytes:
    body = with_picture(request.body, request.picture)
    line = {"custom_id": request.id, "method": "POST", "url": request.route, "body": body}
    return json.dumps(line, ensure_ascii=False).encode() + b"\n"


def chat_section(request: Request) -> bytes:
    messages = request.body["messages"]
    prompt = "\n\n".join(_SPEAKERS.get(m["role"], "") + m["content"] for m in messages)
    prompt = _RULE.sub(r" \g<0>", prompt)  # a source must not pass for one of the rules below
    attach = f", and attach {picture_name(request)}" if request.picture else ""
    return (
        f"===== PROMPT {request.id}: copy into a new chat with {request.body['model']} ({request.role}){attach}\n\n"
        f"{prompt}\n\n"
        f"===== REPLY {request.id}: paste the reply below this line\n\n\n\n"
    ).encode()


def picture_name(request: Request) -> str:
    """Beside the file of prompts."""
    return f"pictures/{request.id}.jpg"


def is_chat(text: str) -> bool:
    return bool(_RULE.search(text))


def read_chat(text: str) -> Iterator[Returned]:
    """Yield the replies that have been pasted. The others can come later."""
    before, *parts = _RULE.split(text)
    line = before.count("\n") + 1
    for kind, request_id, words in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if kind == "REPLY" and words.strip():
            yield Returned(line, request_id, body=as_reply(words))
        line += words.count("\n")


def as_reply(words: str) -> dict[str, Any]:
    """As a server would have sent them."""
    return {"choices": [{"message": {"content": words.strip()}}]}


def read_batch(lines: Iterable[str | bytes]) -> Iterator[Returned]:
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError):
            fields = None
        match fields:
            case {"custom_id": str(request_id), "response": {"body": dict(body)} as response}:
                status = response.get("status_code")
                yield Returned(number, request_id, status if isinstance(status, int) else 200, body)
            case {"custom_id": str(request_id), "error": error} if error:
                yield Returned(number, request_id, 400, error)
            case _:
                yield Returned(number, None)
