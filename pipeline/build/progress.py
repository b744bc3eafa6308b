"""A progress bar for each role at work, and the ledger of what it spends."""

from dataclasses import dataclass
from typing import Self

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    TaskID,
    TextColumn,
    TimeRemainingColumn,
)

from pipeline.build import ledger
from pipeline.llm.usage import LOCAL, Usage, Worker


@dataclass
class _Work:
    bar: TaskID
    expected: int = 0
    hits: int = 0
    tokens: int = 0
    cost: float | None = None

    def __format__(self, _: str) -> str:
        hits = f"{self.hits:,} hits, " if self.hits else ""
        cost = "" if self.cost is None else f", cost {self.cost:,.2f}"
        return f"{hits}{self.tokens:,} tokens{cost}"


class ProgressBars:
    def __init__(self, project: str, spent: list[Usage]) -> None:
        self._project = project
        self._spent = spent
        self._work: dict[Worker, _Work] = {}
        console = Console(stderr=True)
        self._progress = Progress(
            TextColumn("   {task.description}"),
            BarColumn(bar_width=16),
            TextColumn("{task.completed:,.0f}/{task.total:,.0f} {task.fields[unit]}"),
            TextColumn("{task.fields[work]}"),
            TimeRemainingColumn(),
            console=console,
            transient=True,
            disable=not console.is_terminal,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._work and not self._progress.disable:
            self._progress.stop()

    def expect(self, role: Worker, items: int) -> None:
        if role not in self._work:
            unit = "pages" if role in ("llm1", "llm2", LOCAL) else "replies"
            self._work[role] = _Work(self._progress.add_task(role, unit=unit, work=""))
            self._progress.start()
        work = self._work[role]
        work.expected += items
        self._progress.update(work.bar, total=work.expected, work=work)

    def advance(self, role: Worker, items: int, hits: int = 0) -> None:
        self._work[role].hits += hits
        self._progress.advance(self._work[role].bar, items)

    def spend(self, usage: Usage) -> None:
        self._spent.append(usage)
        ledger.record(self._project, usage)
        if work := self._work.get(usage.role):
            work.tokens += usage.prompt_tokens + usage.completion_tokens
            work.cost = None if usage.cost is None else (work.cost or 0) + usage.cost
