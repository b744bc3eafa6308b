"""What the models are doing and what it costs. None of it reaches `outputs/`."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple, Protocol

from pipeline.contracts.settings import Role


class Usage(NamedTuple):
    role: Role
    model: str
    prompt_tokens: int
    completion_tokens: int


class Observer(Protocol):
    def expect(self, role: Role, items: int) -> None: ...

    def advance(self, role: Role, items: int) -> None: ...

    def spend(self, usage: Usage) -> None: ...


def append_to_ledger(ledger: Path, project: str, usage: Usage) -> None:
    time = datetime.now(UTC).isoformat(timespec="seconds")
    entry = {"version": 1, "time": time, "project": project, **usage._asdict()}
    with ledger.open("a", encoding="utf-8") as file:
        file.write(json.dumps(entry, ensure_ascii=False) + "\n")
