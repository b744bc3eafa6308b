"""Get a valid reply from a role's server."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Generic, NamedTuple

from pipeline.contracts.settings import RECORDED, Cast, Role
from pipeline.errors import KaojuError
from pipeline.llm.cache import digest_of
from pipeline.llm.prompts import Message, Prompts
from pipeline.llm.questions.base import InvalidReplyError, Question, ReplyT
from pipeline.llm.replies import parse_reply
from pipeline.llm.tokens import estimate_tokens, prompt_budget
from pipeline.llm.usage import Observer, Usage

if TYPE_CHECKING:
    from pipeline.llm.endpoint import Completion, Endpoint

ATTEMPTS = 3


class Answer(NamedTuple, Generic[ReplyT]):
    reply: ReplyT
    record: Mapping[str, object]
    """The exchange as it is stored: the model, every message sent, and the reply's text."""


class NoValidReplyError(KaojuError):
    """The server answers, but not with anything that can be used."""


class Servers:
    def __init__(
        self,
        cast: Cast,
        keys: Mapping[str, str],
        prompts: Prompts,
        observer: Observer,
        frozen: bool,
    ) -> None:
        self.cast = cast
        self._frozen = frozen
        self._keys = keys
        self._prompts = prompts
        self._observer = observer
        self._endpoints: dict[tuple[str | None, ...], Endpoint] = {}
        self._failure: KaojuError | None = None

    async def close(self) -> None:
        for endpoint in self._endpoints.values():
            await endpoint.close()

    def fits(self, role: Role, question: Question[ReplyT]) -> bool:
        return estimate_tokens(self._prompts.messages(question)) <= prompt_budget(self.cast[role])

    def may_ask(self, role: Role) -> bool:
        return not (self._frozen or self.cast[role].provider == RECORDED)

    def not_stored(self, role: Role, what: str) -> KaojuError:
        if self.cast[role].provider == RECORDED:
            remedy = (
                f"undo the change, or give {role} a provider in kaoju.yaml so that it can be asked."
            )
        else:
            remedy = "undo the change, or build without --frozen to ask the model."
        return KaojuError(f"the cache lacks, from {self.cast[role].model} ({role}), {what}", remedy)

    async def obtain(
        self, role: Role, question: Question[ReplyT], attempts: int = ATTEMPTS
    ) -> Answer[ReplyT]:
        """Ask, and send a faulty reply back with its fault."""
        settings = self.cast[role]
        opening = messages = self._prompts.messages(question)
        if not self.fits(role, question):
            raise KaojuError(
                f"the prompt '{question.template}' needs about {estimate_tokens(opening):,} tokens, "
                f"too many for the context of {settings.context:,} set for {role}",
                f"raise 'context' for {role} in kaoju.yaml, if its model has a larger one.",
            )
        for _ in range(attempts):
            completion = await self._complete(role, messages)
            try:
                if completion.finish_reason == "length":
                    raise InvalidReplyError("the reply was cut off by the limit on its length")
                reply = parse_reply(question, completion.text)
            except InvalidReplyError as error:
                problem, faulty = str(error), completion.text
                messages = [
                    *opening,
                    {"role": "assistant", "content": faulty or "{}"},
                    self._prompts.correction(problem),
                ]
            else:
                record = {
                    "model": settings.identity,
                    "messages": messages,
                    "reply": completion.text,
                }
                return Answer(reply, record)
        raise NoValidReplyError(
            f"{settings.model} ({role}) gave no usable reply to the prompt '{question.template}' "
            f"in {attempts} tries: {problem}",
            f"run again to ask once more, or give {role} a stronger model or a larger "
            "'max_tokens' in kaoju.yaml. Every valid reply so far is kept.",
        )

    async def _complete(self, role: Role, messages: Sequence[Message]) -> "Completion":
        settings = self.cast[role]
        try:
            endpoint = self._endpoint(role)
            async with endpoint.slots:
                if self._failure:  # the step is lost, so spend no more on it
                    raise self._failure
                completion = await endpoint.complete(messages, settings.parameters)
        except KaojuError as error:
            self._failure = self._failure or error
            raise
        tokens = completion.prompt_tokens, completion.completion_tokens
        self._observer.spend(Usage(role, settings.model or "", digest_of(messages), *tokens))
        return completion

    def _endpoint(self, role: Role) -> "Endpoint":
        """Roles that use one model on one server share its limits."""
        settings = self.cast[role]
        variable = settings.key_variable
        place = (settings.url, settings.model, variable)
        if place not in self._endpoints:
            key = self._keys.get(variable or "", "").strip() or None
            if variable and not key:
                raise KaojuError(
                    f"the key for {role} is missing: {variable} is not set",
                    f"add a line {variable}=your-key to the file .env in this folder.",
                )
            if key and not (key.isascii() and key.isprintable()):
                raise KaojuError(
                    f"the key in {variable} holds characters that no key has",
                    "copy it again, without quotation marks or line breaks.",
                )
            from pipeline.llm.endpoint import Endpoint

            self._endpoints[place] = Endpoint(settings, key)
        return self._endpoints[place]
