"""A progress bar for each role at work, and the ledger of what it spends."""

from collections import Counter
from typing import Self

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TaskID,
    TextColumn,
    TimeRemainingColumn,
)

from pipeline.build import ledger
from pipeline.contracts.settings import Role
from pipeline.llm.usage import Usage


class ProgressBars:
    def __init__(self, project: str, spent: list[Usage]) -> None:
        self._project = project
        self._spent = spent
        self._bars: dict[Role, TaskID] = {}
        self._expected: Counter[Role] = Counter()
        self._tokens: Counter[Role] = Counter()
        console = Console(stderr=True)
        self._progress = Progress(
            TextColumn("   {task.description}"),
            BarColumn(),
            MofNCompleteColumn(),
            TextColumn("{task.fields[tokens]:,} tokens"),
            TimeRemainingColumn(),
            console=console,
            transient=True,
            disable=not console.is_terminal,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bars and not self._progress.disable:
            self._progress.stop()

    def expect(self, role: Role, items: int) -> None:
        if role not in self._bars:
            self._bars[role] = self._progress.add_task(role, tokens=0)
            self._progress.start()
        self._expected[role] += items
        self._progress.update(self._bars[role], total=self._expected[role])

    def advance(self, role: Role, items: int) -> None:
        self._progress.advance(self._bars[role], items)

    def spend(self, usage: Usage) -> None:
        self._spent.append(usage)
        self._tokens[usage.role] += usage.prompt_tokens + usage.completion_tokens
        self._progress.update(self._bars[usage.role], tokens=self._tokens[usage.role])
        ledger.record(self._project, usage)
