"""What one build may ask and spend, and what it has. None of it reaches `outputs/`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from threading import Event
from typing import TYPE_CHECKING, Final, Literal, NamedTuple, Protocol, Self

from pipeline.contracts.errors import INTERRUPTED, KaojuError
from pipeline.llm.settings import ModelSettings, Role

if TYPE_CHECKING:
    from pipeline.llm.dialects import Completion

LEDGER = "ledger.jsonl"
"""Of each `Usage`, beside the store of replies."""

LOCAL: Final = "ocr"
Worker = Role | Literal["ocr"]

CANCELLING: ContextVar[Event | None] = ContextVar("cancelling", default=None)
"""For a caller that works in a thread, where Ctrl-C cannot reach."""


class Usage(NamedTuple):
    role: Role
    model: str
    request: str
    """A hash of the messages."""
    prompt_tokens: int
    completion_tokens: int
    cost: float | None

    @classmethod
    def of(
        cls,
        role: Role,
        settings: ModelSettings,
        request: str,
        completion: "Completion",
        estimate: int,
    ) -> Self:
        """Where the server counts nothing, go by the estimate, so that the budget still holds."""
        sent = completion.prompt_tokens or estimate * (not completion.refusal)
        received = completion.completion_tokens or len(completion.text)
        price = settings.price
        cost = price.of(sent, received, completion.cached_tokens) if price else None
        return cls(role, settings.model or "", request, sent, received, cost)


class Rehearsed(NamedTuple):
    """A request that was counted, and answered by a stand-in."""

    role: Role
    sent: int
    received: int
    reach: float


class Observer(Protocol):
    def expect(self, role: Worker, items: int) -> None: ...

    def advance(self, role: Worker, items: int, hits: int = 0) -> None: ...

    def spend(self, usage: Usage) -> None: ...


@dataclass
class Policy:
    frozen: bool = False
    """Whether the cache alone may answer."""
    retry: bool = False
    """Whether to ask again what was refused, or never validly answered."""
    relay_all: bool = False
    """Whether every model is treated as one behind the relay, so that nothing is sent."""
    rehearsal: dict[str, Rehearsed] | None = None
    """If given, nothing is sent, and each request is entered here by a hash of it."""
    budget: int | None = None
    project: str = ""
    """The one being built."""
    spent: int = 0
    sent: list[Usage] = field(default_factory=list)
    waiting: dict[str, None] = field(default_factory=dict)
    """The ids of the requests left for the relay, in order."""
    hold: Callable[[], None] | None = None
    """Called before anything is paid for, and raises the reason not to."""
    cancelled: Event | None = field(default_factory=CANCELLING.get)
    """Once it is set, nothing more is sent. What is on its way is still stored."""
    _reserved: int = 0

    @contextmanager
    def reserving(self, tokens: int) -> Iterator[None]:
        """Hold back what a request may cost, so that those in flight cannot overrun the budget."""
        if self.hold:
            self.hold()
        if self.cancelled and self.cancelled.is_set():
            raise KaojuError(*INTERRUPTED)
        if self.budget is not None and self.spent + self._reserved + tokens > self.budget:
            raise KaojuError(
                f"the next request could take this build past its budget of {self.budget:,} tokens",
                "see what is left with 'kaoju estimate'. Then run again for as much again, or "
                "raise 'budget' in kaoju.yaml. Every reply so far is kept.",
            )
        self._reserved += tokens
        try:
            yield
        finally:
            self._reserved -= tokens
