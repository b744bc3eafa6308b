"""One model on an OpenAI-compatible server, within its limits."""

import asyncio
import json
import logging
import random
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import openai
from aiolimiter import AsyncLimiter

from pipeline.contracts.errors import KaojuError
from pipeline.llm.dialects import (
    DISPENSABLE,
    Completion,
    ServerError,
    Trouble,
    dispensable,
    is_from_ollama,
    read_response,
    refuses_pictures,
    request_body,
    with_picture,
    without,
)
from pipeline.llm.failures import TooLongError
from pipeline.llm.network import client_options
from pipeline.llm.prompts import Message
from pipeline.llm.settings import ModelSettings
from pipeline.llm.tokens import estimate_tokens
from pipeline.llm.truncation import Gauge

log = logging.getLogger(__name__)

ATTEMPTS = 10
ATTEMPTS_IF_NEVER_REACHED = 4
FIRST_PAUSE = 0.25
LONGEST_PAUSE = 30
LONGEST_RETRY_AFTER = 120


class Endpoint:
    def __init__(self, settings: ModelSettings, key: str | None) -> None:
        self._key = key
        self._client = openai.AsyncOpenAI(
            base_url=settings.url,
            api_key=key or "none",  # or the client would send OPENAI_API_KEY to any server
            max_retries=0,
            timeout=settings.timeout,
            http_client=openai.DefaultAioHttpClient(**client_options(settings.url)),
        )
        self.slots = asyncio.Semaphore(settings.concurrency)
        self._requests = AsyncLimiter(settings.rpm) if settings.rpm else None
        self._tokens = AsyncLimiter(settings.tpm) if settings.tpm else None
        self._quiet_until = 0.0
        self._reached = False
        self._refused: set[Trouble] = set()
        self._window: int | None = None
        self.gauge = Gauge(is_ollama=settings.provider == "ollama")

    async def close(self) -> None:
        await self._client.close()

    async def complete(
        self, messages: Sequence[Message], settings: ModelSettings, picture: str | None = None
    ) -> Completion:
        """Send the messages, trying again while a failure may pass."""
        attempt = 1
        while True:
            await self._wait_for_limits(messages)
            body = with_picture(request_body(settings, messages), picture)
            for trouble in self._refused:
                body = without(body, dispensable(trouble, body, settings.identity))
            try:
                completion = await self._send(body, settings)
            except ServerError as error:
                if dispensable(error.trouble, body, settings.identity):
                    self._do_without(error.trouble, settings)
                    continue
                if picture and refuses_pictures(error):
                    return Completion("", refusal=self._safe(str(error)))
                await self._pause_or_fail(error, attempt, settings)
                attempt += 1
            else:
                return completion._replace(
                    refusal=completion.refusal and self._safe(completion.refusal)
                )

    async def window(self, settings: ModelSettings) -> int:
        """The context that Ollama has loaded the model with, or 0 where that is not to be known."""
        if self._window is None and self.gauge.is_ollama:
            url = f"{settings.url.rstrip('/').removesuffix('/v1')}/api/ps"
            names = {name.lower() for name in (f"{settings.model}", f"{settings.model}:latest")}
            try:
                for loaded in json.loads(await self._client.get(url, cast_to=str))["models"]:
                    if loaded["name"].lower() in names:
                        self._window = int(loaded["context_length"])
            except (openai.APIError, ValueError, LookupError, TypeError):
                self._window = 0  # an older Ollama, or a gateway before it
        return self._window or 0

    async def _pause_or_fail(
        self, error: ServerError, attempt: int, settings: ModelSettings
    ) -> None:
        may_pass = error.trouble in (Trouble.PASSING, Trouble.RATE_LIMIT)
        if not may_pass or attempt >= (ATTEMPTS if self._reached else ATTEMPTS_IF_NEVER_REACHED):
            kind = TooLongError if error.trouble is Trouble.TOO_LONG else KaojuError
            server = self._client.base_url.netloc.decode()
            raise kind(
                f"the model {settings.model} at {server} failed: {self._safe(str(error))}",
                f"{error.remedy} Every reply so far is kept.",
            ) from None
        pause = min(FIRST_PAUSE * 2**attempt, LONGEST_PAUSE) * random.uniform(0.5, 1)
        if error.retry_after is not None:
            pause = min(error.retry_after, LONGEST_RETRY_AFTER)
        if error.trouble is Trouble.RATE_LIMIT:  # it is meant for the other requests too
            self._quiet_until = max(self._quiet_until, time.monotonic() + pause)
        await asyncio.sleep(pause)

    async def _wait_for_limits(self, messages: Sequence[Message]) -> None:
        while (left := self._quiet_until - time.monotonic()) > 0:
            await asyncio.sleep(left)
        if self._requests:
            await self._requests.acquire()
        if self._tokens:
            await self._tokens.acquire(min(estimate_tokens(messages), self._tokens.max_rate))

    async def _send(self, body: dict[str, Any], settings: ModelSettings) -> Completion:
        try:
            # A total deadline, since a busy server can keep a connection alive with blank lines.
            async with asyncio.timeout(settings.timeout):
                text = await self._client.post("/chat/completions", cast_to=str, body=body)
            status, wait = 200, None
        except TimeoutError:  # not the client's, which it also raises for a dropped connection
            raise ServerError(Trouble.PASSING, f"no reply in {settings.timeout:g} s") from None
        except openai.APIConnectionError as error:
            raise ServerError(
                Trouble.PASSING, f"cannot connect: {error.__cause__ or error}"
            ) from None
        except openai.APIStatusError as error:
            status, text = error.status_code, error.response.text
            wait = _retry_after(error.response.headers)
        self._reached = True
        with suppress(ValueError):
            text = json.loads(text)
        self.gauge.is_ollama |= is_from_ollama(text)
        return read_response(status, text, settings, wait)

    def _do_without(self, trouble: Trouble, settings: ModelSettings) -> None:
        if trouble not in self._refused:
            log.warning(DISPENSABLE[trouble], settings.model)
        self._refused.add(trouble)

    def _safe(self, words: str) -> str:
        """Some servers echo the key."""
        return words.replace(self._key, "[key]") if self._key else words


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """Read milliseconds, seconds or a date."""
    with suppress(ValueError):
        return float(headers.get("retry-after-ms", "")) / 1000
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return float(value)
    with suppress(ValueError):
        return max(0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
