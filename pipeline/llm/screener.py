"""Screen with a model: many passages to a request, one stored verdict to a passage and theme."""

from collections.abc import Iterator, Sequence
from itertools import islice

from pipeline.contracts.proposal import Theme
from pipeline.contracts.settings import Role
from pipeline.llm.concurrency import for_each
from pipeline.llm.protocols import Judged, Pool
from pipeline.llm.questions.screening import Passage, Screen
from pipeline.llm.servers import ATTEMPTS, NoValidReplyError, Servers
from pipeline.llm.usage import Observer
from pipeline.llm.verdicts import Verdicts

# Models lose track of more.
BATCH_PASSAGES = 40
BATCH_CHARACTERS = 4000


class ModelScreener:
    def __init__(
        self, role: Role, verdicts: Verdicts, servers: Servers, observer: Observer
    ) -> None:
        self._role = role
        self._verdicts = verdicts
        self._servers = servers
        self._observer = observer

    async def screen(self, pool: Pool, themes: Sequence[Theme]) -> Iterator[Judged]:
        if self._servers.may_ask(self._role):
            self._observer.expect(self._role, sum(1 for _ in pool))
            workers = self._servers.cast[self._role].concurrency
            await for_each(self._batches(pool, themes), self._ask, workers)
        else:
            self._check_all_stored(pool, themes)
        return (
            (fragment, [self._verdicts.use(passage, theme) for theme in themes])
            for fragment, passage in pool
        )

    def _open_themes(self, passage: Passage, themes: Sequence[Theme]) -> tuple[Theme, ...]:
        return tuple(theme for theme in themes if not self._verdicts.entry(passage, theme))

    def _check_all_stored(self, pool: Pool, themes: Sequence[Theme]) -> None:
        missing = (
            f"{fragment.piece_id} on {theme.theme}"
            for fragment, passage in pool
            for theme in self._open_themes(passage, themes)
        )
        if first := list(islice(missing, 3)):
            count = len(first) + sum(1 for _ in missing)
            raise self._servers.not_stored(
                self._role, f"{count:,} verdicts, such as {', '.join(first)}"
            )

    def _batches(self, pool: Pool, themes: Sequence[Theme]) -> Iterator[Screen]:
        """Gather passages that lack verdicts on the same themes."""
        waiting: dict[tuple[Theme, ...], list[Passage]] = {}
        for _, passage in pool:
            open_themes = self._open_themes(passage, themes)
            if not open_themes:
                self._observer.advance(self._role, 1)
                continue
            batch = waiting.setdefault(open_themes, [])
            size = sum(len(other.text) for other in batch) + len(passage.text)
            if batch and (len(batch) == BATCH_PASSAGES or size > BATCH_CHARACTERS):
                yield Screen(themes=list(open_themes), passages=batch)
                batch = waiting[open_themes] = []
            batch.append(passage)
        for open_themes, batch in waiting.items():
            yield Screen(themes=list(open_themes), passages=batch)

    async def _ask(self, batch: Screen) -> None:
        """Halve a batch that is too long or gets a faulty reply, to isolate the cause."""
        if len(batch.passages) == 1:
            return await self._store(batch, ATTEMPTS)
        if self._servers.fits(self._role, batch):
            try:
                return await self._store(batch, attempts=1)
            except NoValidReplyError:
                pass
        middle = len(batch.passages) // 2
        for half in (batch.passages[:middle], batch.passages[middle:]):
            await self._ask(Screen(themes=batch.themes, passages=half))
        return None

    async def _store(self, batch: Screen, attempts: int) -> None:
        answer = await self._servers.obtain(self._role, batch, attempts)
        self._verdicts.store(batch, answer.reply, answer.record)
        self._observer.advance(self._role, len(batch.passages))
