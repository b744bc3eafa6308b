"""Screen with a model: many passages to a request, one stored verdict to a passage and theme."""

import asyncio
from collections.abc import Iterator
from itertools import islice

from pipeline.contracts.proposal import Theme
from pipeline.contracts.settings import Role
from pipeline.errors import KaojuError
from pipeline.llm.batching import batches
from pipeline.llm.concurrency import for_each
from pipeline.llm.failures import PendingError, TooLongError, UnansweredError
from pipeline.llm.protocols import Assignment, Judged, Pool
from pipeline.llm.questions.screening import Passage, Screen
from pipeline.llm.servers import ATTEMPTS, Servers
from pipeline.llm.usage import Observer
from pipeline.llm.verdicts import Verdicts

HOPELESS = 30
"""After so many passages in a row that get no verdict, the fault is the model's, not theirs."""


class ModelScreener:
    def __init__(
        self,
        role: Role,
        verdicts: Verdicts,
        servers: Servers,
        observer: Observer,
        turn: asyncio.Lock,
    ) -> None:
        self._role = role
        self._verdicts = verdicts
        self._servers = servers
        self._observer = observer
        self._turn = turn
        self._pending: PendingError | None = None
        self._failed_in_a_row = 0

    async def screen(self, pool: Pool) -> Iterator[Judged]:
        if self._servers.may_ask(self._role):
            settings = self._servers.cast[self._role]
            self._observer.expect(self._role, pool.size)
            # Twice the slots, so that the next batch is ready the moment a reply frees one.
            workers = 2 * settings.concurrency
            async with self._turn:  # two screeners that are one model must not both pay
                await for_each(batches(self._open(pool), settings), self._ask, workers)
            if self._pending:
                raise self._pending
        else:
            self._check_all_stored(pool)
        return self._verdicts.each(self._judged, pool)

    def _judged(self, assignment: Assignment) -> Judged:
        fragment, passage, themes = assignment
        return fragment, {theme.theme: self._verdicts.use(passage, theme) for theme in themes}

    def _open(self, pool: Pool) -> Iterator[tuple[Passage, tuple[Theme, ...]]]:
        return (wanted for wanted in self._verdicts.each(self._lacking, pool) if wanted[1])

    def _lacking(self, assignment: Assignment) -> tuple[Passage, tuple[Theme, ...]]:
        _, passage, themes = assignment
        entries = [self._verdicts.entry(passage, theme) for theme in themes]
        lacking = tuple(
            theme
            for theme, entry in zip(themes, entries, strict=True)
            if not entry or (self._servers.policy.retry and "failure" in entry)
        )
        if themes and not lacking:
            hit = any(entry.get("verdict", {}).get("is_relevant") for entry in entries)
            self._observer.advance(self._role, 1, hit)
        return passage, lacking

    def _check_all_stored(self, pool: Pool) -> None:
        missing = (
            f"{fragment.piece_id} on {theme.theme}"
            for fragment, passage, themes in pool
            for theme in themes
            if not self._verdicts.entry(passage, theme)
        )
        if first := list(islice(missing, 3)):
            count = len(first) + sum(1 for _ in missing)
            raise self._servers.not_stored(
                self._role, f"{count:,} verdicts, such as {', '.join(first)}"
            )

    async def _ask(self, batch: Screen) -> None:
        """Halve a batch that is too long, refused or badly answered, to isolate the cause."""
        alone = len(batch.passages) == 1
        try:
            answer = await self._servers.obtain(
                self._role, batch, self._verdicts.judge, ATTEMPTS if alone else 1
            )
        except PendingError as pending:
            self._pending = pending
        except (UnansweredError, TooLongError) as error:
            if alone:
                return self._give_up(batch, error)
            middle = len(batch.passages) // 2
            for half in (batch.passages[:middle], batch.passages[middle:]):
                await self._ask(Screen(themes=batch.themes, passages=half))
        else:
            self._verdicts.store(batch, answer.reply, answer.record)
            self._failed_in_a_row = 0
            hits = sum(any(match.is_relevant for match in p.matches) for p in answer.reply.passages)
            self._observer.advance(self._role, len(batch.passages), hits)
        return None

    def _give_up(self, batch: Screen, error: UnansweredError | TooLongError) -> None:
        if isinstance(error, TooLongError):
            raise self._servers.stop(error)
        self._verdicts.store_failure(batch, error.failure, error.record)
        self._observer.advance(self._role, 1)
        self._failed_in_a_row += 1
        if self._failed_in_a_row >= HOPELESS:
            raise self._servers.stop(
                KaojuError(
                    f"{HOPELESS} passages in a row are unresolved. The last: {error.cause}",
                    f"try {self._role} with 'kaoju doctor', or give it another model. Then run "
                    "'kaoju build --retry'. Every valid reply so far is kept.",
                )
            )
