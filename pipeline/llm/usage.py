"""What the models are doing and what it costs. None of it reaches `outputs/`."""

from typing import NamedTuple, Protocol

from pipeline.contracts.settings import Role


class Usage(NamedTuple):
    role: Role
    model: str
    request: str
    """A hash of the messages."""
    prompt_tokens: int
    completion_tokens: int


class Observer(Protocol):
    def expect(self, role: Role, items: int) -> None: ...

    def advance(self, role: Role, items: int) -> None: ...

    def spend(self, usage: Usage) -> None: ...
