"""One model on an OpenAI-compatible server, within its limits."""

import asyncio
import random
from collections.abc import Sequence
from typing import Any, NamedTuple

import openai
from aiolimiter import AsyncLimiter

from pipeline.contracts.settings import ModelSettings
from pipeline.errors import KaojuError
from pipeline.llm.prompts import Message
from pipeline.llm.tokens import estimate_tokens

ATTEMPTS = 6
FIRST_PAUSE = 0.25
LONGEST_PAUSE = 120

_TRANSIENT = {408, 409, 429}
_REMEDIES = {
    401: "check the key in .env; a key is often bound to one region of a provider.",
    402: "top up the account, then run again.",
    403: "check the account's balance and that the key may use this model.",
    404: "check the model's name and the base_url, which usually ends in /v1.",
}


class Completion(NamedTuple):
    text: str
    finish_reason: str | None
    prompt_tokens: int
    completion_tokens: int


class _TransientError(Exception):
    def __init__(self, cause: str, pause: float | None = None) -> None:
        super().__init__(cause)
        self.pause = pause


class Endpoint:
    def __init__(self, settings: ModelSettings, key: str | None) -> None:
        self._settings = settings
        self._key = key
        self._client = openai.AsyncOpenAI(
            base_url=settings.url,
            api_key=key or "none",  # or the client would send OPENAI_API_KEY to any server
            max_retries=0,
            timeout=settings.timeout,
            http_client=openai.DefaultAioHttpClient(),
        )
        self.slots = asyncio.Semaphore(settings.concurrency)
        self._requests = AsyncLimiter(settings.rpm) if settings.rpm else None
        self._tokens = AsyncLimiter(settings.tpm) if settings.tpm else None

    async def close(self) -> None:
        await self._client.close()

    async def complete(self, messages: Sequence[Message], parameters: dict[str, Any]) -> Completion:
        """Send the messages, trying again while a failure may pass."""
        attempt = 1
        while True:
            await self._wait_for_limits(messages)
            try:
                return await self._send(messages, parameters)
            except _TransientError as error:
                if attempt == ATTEMPTS:
                    remedy = "check the network and that the server is running, then run again."
                    raise self._failure(f"{error} ({ATTEMPTS} tries)", remedy) from None
                pause = error.pause or FIRST_PAUSE * 2**attempt * random.uniform(0.5, 1)
                await asyncio.sleep(min(pause, LONGEST_PAUSE))
                attempt += 1

    async def _wait_for_limits(self, messages: Sequence[Message]) -> None:
        if self._requests:
            await self._requests.acquire()
        if self._tokens:
            await self._tokens.acquire(min(estimate_tokens(messages), self._tokens.max_rate))

    async def _send(self, messages: Any, parameters: dict[str, Any]) -> Completion:
        try:
            # A total deadline, since a busy server can keep a connection alive with blank lines.
            async with asyncio.timeout(self._settings.timeout):
                response = await self._client.chat.completions.create(
                    model=self._settings.model or "",
                    messages=messages,
                    response_format={"type": "json_object"},
                    **parameters,
                )
        except TimeoutError:
            raise _TransientError(f"no reply in {self._settings.timeout:g} s") from None
        except openai.APIConnectionError as error:
            raise _TransientError(f"cannot connect: {error.__cause__ or error}") from None
        except openai.APIStatusError as error:
            raise self._classify(error) from None
        except ValueError:
            raise _TransientError("the reply is not JSON") from None
        if not getattr(response, "choices", None):
            raise _TransientError(f"the reply holds no completion: {response}")
        choice, usage = response.choices[0], response.usage
        return Completion(
            getattr(choice.message, "content", None) or "",
            choice.finish_reason,
            getattr(usage, "prompt_tokens", None) or 0,
            getattr(usage, "completion_tokens", None) or 0,
        )

    def _classify(self, error: openai.APIStatusError) -> Exception:
        cause = f"HTTP {error.status_code}: {error.body or error.message}"
        if error.status_code in _TRANSIENT or error.status_code >= 500:
            wait = error.response.headers.get("retry-after", "")
            return _TransientError(cause, float(wait) if wait.isdecimal() else None)
        remedy = _REMEDIES.get(error.status_code, "check this model's settings in kaoju.yaml.")
        return self._failure(cause, remedy)

    def _failure(self, cause: str, remedy: str) -> KaojuError:
        if self._key:
            cause = cause.replace(self._key, "[key]")  # some servers echo it
        server = self._client.base_url.netloc.decode()
        return KaojuError(
            f"the model {self._settings.model} at {server} failed: {cause[:600]}",
            f"{remedy} Every reply so far is kept.",
        )
