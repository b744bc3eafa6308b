"""Screen with a model: many passages to a request, one stored verdict to a passage and theme."""

from collections.abc import Iterator, Sequence

from pipeline.contracts.proposal import Theme
from pipeline.contracts.screening import Verdict
from pipeline.contracts.settings import ModelSettings, Role
from pipeline.llm.cache import ReplyCache, key_of
from pipeline.llm.concurrency import for_each
from pipeline.llm.prompts import Prompts
from pipeline.llm.protocols import Judged, Pool
from pipeline.llm.questions.screening import Passage, Screen
from pipeline.llm.servers import ATTEMPTS, NoValidReplyError, Servers
from pipeline.llm.usage import Observer

# Models lose track of more.
BATCH_PASSAGES = 40
BATCH_CHARACTERS = 4000


class ModelScreener:
    def __init__(
        self,
        role: Role,
        settings: ModelSettings,
        prompts: Prompts,
        cache: ReplyCache,
        servers: Servers,
        observer: Observer,
    ) -> None:
        self._role = role
        self._settings = settings
        self._prompts = prompts
        self._judge = key_of("judge", settings.identity, prompts.digest(Screen.prompt))
        self._cache = cache
        self._servers = servers
        self._observer = observer

    async def screen(self, pool: Pool, themes: Sequence[Theme]) -> Iterator[Judged]:
        self._observer.expect(self._role, sum(1 for _ in pool))
        await for_each(self._batches(pool, themes), self._ask, self._settings.concurrency)
        return (
            (fragment, [self._stored(passage, theme) for theme in themes])
            for fragment, passage in pool
        )

    def _key(self, passage: Passage, theme: Theme) -> str:
        """The batch is no part of the key, so batching never costs a cache hit."""
        shown = (passage.book, passage.before, passage.text, passage.after)
        return key_of("verdict", self._judge, theme.theme, theme.description, *shown)

    def _stored(self, passage: Passage, theme: Theme) -> Verdict:
        return Verdict.model_validate(self._cache.get(self._key(passage, theme))["verdict"])

    def _batches(self, pool: Pool, themes: Sequence[Theme]) -> Iterator[Screen]:
        """Gather passages that lack verdicts on the same themes."""
        waiting: dict[tuple[Theme, ...], list[Passage]] = {}
        for _, passage in pool:
            open_themes = tuple(t for t in themes if self._key(passage, t) not in self._cache)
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
        if self._servers.fits(self._role, self._prompts.messages(batch)):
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
        exchange = key_of("batch", answer.record)
        verdicts = {
            key: {"verdict": screened.on(theme).verdict.model_dump(), "exchange": exchange}
            for passage, screened in zip(batch.passages, answer.reply.passages, strict=True)
            for theme in batch.themes
            if (key := self._key(passage, theme)) not in self._cache
        }
        self._cache.put({exchange: answer.record, **verdicts})
        self._observer.advance(self._role, len(batch.passages))
