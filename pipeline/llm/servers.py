"""Get a valid reply from a role's server, or leave the question with the relay."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, NamedTuple

from pipeline.contracts.errors import KaojuError
from pipeline.llm.answers import UnfinishedError
from pipeline.llm.cache import digest_of
from pipeline.llm.dialects import Completion, picture_of
from pipeline.llm.failures import Failure, PendingError, TooLongError, UnansweredError
from pipeline.llm.policy import Observer, Policy, Rehearsed, Usage
from pipeline.llm.prompts import Message, Prompts
from pipeline.llm.question import InvalidReplyError, Question, ReplyT
from pipeline.llm.relay.outbox import Outbox, Request
from pipeline.llm.replies import exchange_record, read_completion
from pipeline.llm.settings import RECORDED, ModelSettings, Role, RoleModels
from pipeline.llm.tokens import estimate_tokens, likely, prompt_budget
from pipeline.llm.truncation import WIDEN, is_confirmed_whole, tokens_read

if TYPE_CHECKING:
    from pipeline.llm.endpoint import Endpoint

ATTEMPTS = 3


class Answer(NamedTuple, Generic[ReplyT]):
    reply: ReplyT
    record: Mapping[str, Any]
    """The exchange as it is stored: the model, every message sent, and the reply's text."""


def key_for(role: Role, settings: ModelSettings, keys: Mapping[str, str]) -> str | None:
    variable = settings.key_variable
    key = keys.get(variable or "", "").strip() or None
    if variable and not key:
        raise KaojuError(
            f"the key for {role} is missing: {variable} is not set",
            f"add a line {variable}=your-key to the file .env in this folder, or run 'kaoju connect'.",
        )
    if key and not (key.isascii() and key.isprintable()):
        raise KaojuError(
            f"the key in {variable} holds characters that no key has",
            "copy it again, without quotation marks or line breaks.",
        )
    return key


def _rehearsed(
    role: Role, question: Question[ReplyT], messages: list[Message], counted: dict[str, Rehearsed]
) -> Answer[ReplyT]:
    if (reply := question.stand_in()) is None:
        raise PendingError("the rehearsal goes no further", "reckon the rest.")
    text = reply.model_dump_json()
    received = likely(estimate_tokens([{"role": "assistant", "content": text}]))
    request = Rehearsed(role, estimate_tokens(messages), received, question.reach)
    counted[digest_of(role, messages)] = request
    return Answer(reply, exchange_record({}, messages, Completion(text)))


class Servers:
    def __init__(
        self,
        role_models: RoleModels,
        keys: Mapping[str, str],
        prompts: Prompts,
        observer: Observer,
        policy: Policy,
        outbox: Outbox,
    ) -> None:
        self.role_models = role_models
        self.policy = policy
        self._keys = keys
        self._prompts = prompts
        self._observer = observer
        self._outbox = outbox
        self._endpoints: dict[tuple[str | None, ...], Endpoint] = {}
        self._failure: KaojuError | None = None

    async def close(self) -> None:
        for endpoint in self._endpoints.values():
            await endpoint.close()

    def fits(self, role: Role, question: Question[ReplyT]) -> bool:
        return estimate_tokens(self._prompts.messages(question)) <= prompt_budget(
            self.role_models[role]
        )

    def may_ask(self, role: Role) -> bool:
        """A recorded model has no server, but its questions can be exported."""
        is_reachable = self.role_models[role].provider != RECORDED or self.policy.relay_all
        is_reachable = is_reachable or self.policy.rehearsal is not None
        return is_reachable and not self.policy.frozen

    def not_stored(self, role: Role, what: str) -> KaojuError:
        if self.role_models[role].provider == RECORDED:
            remedy = f"undo the change, give {role} a provider in kaoju.yaml, or use 'kaoju relay export'."
        else:
            remedy = "undo the change, or build without --frozen to ask the model."
        return KaojuError(
            f"the cache lacks, from {self.role_models[role].model} ({role}), {what}", remedy
        )

    def stop(self, error: KaojuError) -> KaojuError:
        """The step is lost, so send nothing more for it."""
        self._failure = self._failure or error
        return error

    async def obtain(
        self, role: Role, question: Question[ReplyT], home: str, attempts: int = ATTEMPTS
    ) -> Answer[ReplyT]:
        """Ask, and send a faulty reply back with its fault. `home` is where a late answer belongs."""
        settings = self.role_models[role]
        opening = messages = self._prompts.messages(question)
        if (size := estimate_tokens(opening)) > prompt_budget(settings):
            raise TooLongError(
                f"the prompt '{question.template}' needs about {size:,} tokens, "
                f"too many for the context of {settings.context:,} set for {role}",
                f"raise 'context' for {role} in kaoju.yaml, if its model has a larger one.",
            )
        if self.policy.rehearsal is not None:
            return _rehearsed(role, question, opening, self.policy.rehearsal)
        relayed = []
        for _ in range(attempts):
            change = "another model"
            if settings.is_relayed or self.policy.relay_all:
                relayed.append(Request.of(role, settings, question, messages, home))
                self._outbox.check_length(relayed[-1], forget=attempts > 1)
                completion = self._outbox.fault_or_wait(relayed[-1], self.policy)
            else:
                completion = await self._complete(role, messages, question)
            record = exchange_record(settings.identity, messages, completion)
            if completion.refusal:
                failure = Failure(cause="refused", detail=completion.refusal)
                break
            try:
                return Answer(read_completion(question, completion), record)
            except InvalidReplyError as error:
                failure = Failure(cause="invalid", detail=str(error))
                if isinstance(error, UnfinishedError):
                    change = "a larger 'max_tokens', or a model that reasons less,"
                faulty: Message = {"role": "assistant", "content": completion.text or "{}"}
                messages = [*opening, faulty, self._prompts.correction(failure.detail)]
        if attempts > 1:  # the question is given up, and may be put afresh
            self._outbox.forget_faults(relayed)
        what = "refused" if failure.cause == "refused" else "gave no usable reply to"
        raise UnansweredError(
            f"{settings.model} ({role}) {what} the prompt '{question.template}': {failure.detail}",
            f"run again to ask once more, or give {role} {change} in kaoju.yaml. "
            "Every valid reply so far is kept.",
            failure,
            record,
        )

    async def _complete(
        self, role: Role, messages: Sequence[Message], question: Question[ReplyT]
    ) -> Completion:
        settings = self.role_models[role]
        try:
            async with self._endpoint(role).slots:
                if self._failure:
                    raise self._failure
                completion = await self._send(role, settings, messages, question)
                if settings.check_truncation and not completion.refusal:
                    await self._check_all_was_read(role, messages, question, completion)
        except TooLongError:
            raise
        except KaojuError as error:
            raise self.stop(error) from None
        return completion

    async def _send(
        self,
        role: Role,
        settings: ModelSettings,
        messages: Sequence[Message],
        question: Question[ReplyT],
    ) -> Completion:
        size = estimate_tokens(messages)
        with self.policy.reserving(size + (settings.max_tokens or question.reply_allowance)):
            picture = picture_of(question)
            completion = await self._endpoint(role).complete(messages, settings, picture)
            usage = Usage.of(role, settings, digest_of(messages), completion, size)
            self.policy.spent += usage.prompt_tokens + usage.completion_tokens
            self.policy.sent.append(usage)
        self._observer.spend(usage)
        return completion

    async def _check_all_was_read(
        self,
        role: Role,
        messages: Sequence[Message],
        question: Question[ReplyT],
        completion: Completion,
    ) -> None:
        settings, endpoint = self.role_models[role], self._endpoint(role)
        read = tokens_read(completion)

        async def count(padded: Sequence[Message]) -> int:
            terse = settings.model_copy(update={"max_tokens": 1})
            return tokens_read(await self._send(role, terse, padded, question))

        is_in_doubt = endpoint.gauge.doubts(messages, read)
        if is_in_doubt and not await is_confirmed_whole(messages, read, count):
            raise KaojuError(
                f"{settings.model} ({role}) read only {read:,} tokens of a longer prompt: "
                "its server cut the rest, so the reply is not used",
                WIDEN,
            )
        endpoint.gauge.learn(messages, read)
        # Ollama makes room for a long reply by forgetting the prompt.
        if 0 < (window := await endpoint.window(settings)) < read + completion.completion_tokens:
            raise KaojuError(
                f"the prompt and the reply overran the {window:,} tokens that {settings.model} "
                f"({role}) can hold: its server cut the prompt, so the reply is not used",
                WIDEN,
            )

    def _endpoint(self, role: Role) -> "Endpoint":
        """Roles that use one model on one server share its limits."""
        settings = self.role_models[role]
        place = (settings.url, settings.model, settings.key_variable)
        if place not in self._endpoints:
            key = key_for(role, settings, self._keys)
            from pipeline.llm.endpoint import Endpoint

            self._endpoints[place] = Endpoint(settings, key)
        return self._endpoints[place]
