"""One screener's stored verdicts: one entry for each passage and theme."""

import hashlib
from collections.abc import Mapping
from typing import Any

from pipeline.contracts.proposal import Theme
from pipeline.contracts.provenance import VerdictsUsed
from pipeline.contracts.screening import Verdict
from pipeline.contracts.settings import ModelSettings
from pipeline.llm.cache import ReplyCache, key_of
from pipeline.llm.prompts import Prompts
from pipeline.llm.questions.screening import Passage, Screen, Screening


class Verdicts:
    def __init__(self, settings: ModelSettings, prompts: Prompts, cache: ReplyCache) -> None:
        self._judge = key_of("judge", settings.identity, prompts.digest(Screen.prompt))
        self._cache = cache
        self._count = 0
        self._hash = hashlib.sha256()

    def key(self, passage: Passage, theme: Theme) -> str:
        """The batch is no part of the key, so batching never costs a cache hit."""
        shown = (passage.book, passage.before, passage.text, passage.after)
        return key_of("verdict", self._judge, theme.theme, theme.description, *shown)

    def entry(self, passage: Passage, theme: Theme) -> Any:
        """Return the verdict with the key of the exchange that gave it, or None."""
        return self._cache.get(self.key(passage, theme))

    def use(self, passage: Passage, theme: Theme) -> Verdict:
        """Return a verdict that is known to be stored, and count it among those used."""
        key = self.key(passage, theme)
        verdict = Verdict.model_validate(self._cache.get(key)["verdict"])
        self._count += 1
        self._hash.update(f"{key} {verdict.model_dump_json()}\n".encode())
        return verdict

    @property
    def used(self) -> VerdictsUsed:
        return VerdictsUsed(count=self._count, sha256=self._hash.hexdigest())

    def store(self, batch: Screen, reply: Screening, exchange: Mapping[str, object]) -> None:
        """A verdict that is stored already stands, as when one passage occurs twice."""
        exchange_key = key_of("batch", exchange)
        entries = {
            key: {"verdict": screened.on(theme).verdict.model_dump(), "exchange": exchange_key}
            for passage, screened in zip(batch.passages, reply.passages, strict=True)
            for theme in batch.themes
            if (key := self.key(passage, theme)) not in self._cache
        }
        self._cache.put({exchange_key: {**exchange, "verdicts": len(entries)}, **entries})
