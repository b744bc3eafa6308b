"""One screener's stored verdicts: one entry for each passage and theme."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any, Self, TypeVar

from pipeline.contracts.proposal import Theme
from pipeline.contracts.provenance import VerdictsUsed
from pipeline.contracts.screening import Failure, Verdict
from pipeline.contracts.settings import ModelSettings
from pipeline.llm.cache import KEY_VERSION, ReplyCache, key_of
from pipeline.llm.prompts import Prompts
from pipeline.llm.questions.screening import Passage, Screen, Screening

T = TypeVar("T")
U = TypeVar("U")

_STRETCH = 40


class Verdicts:
    def __init__(self, judge: str, cache: ReplyCache) -> None:
        self.judge = judge
        """Stands for the model, its parameters and the screening prompt."""
        self._cache = cache
        self._count = 0
        self._hash = hashlib.sha256()

    @classmethod
    def of(cls, settings: ModelSettings, prompts: Prompts, cache: ReplyCache) -> Self:
        return cls(key_of("judge", settings.identity, prompts.digest(Screen.prompt)), cache)

    def key(self, passage: Passage, theme: Theme) -> str:
        """The batch is no part of the key, so batching never costs a cache hit."""
        shown = (passage.book, passage.before, passage.text, passage.after)
        # Not `key_of`, whose JSON is slow for so many keys. No text holds a NUL.
        joined = "\0".join((self.judge, theme.theme, theme.description, *shown))
        return f"verdict/{KEY_VERSION}/{hashlib.sha256(joined.encode()).hexdigest()}"

    def entry(self, passage: Passage, theme: Theme) -> Any:
        """Return the `verdict` or `failure`, with the key of its `exchange`; or None."""
        return self._cache.get(self.key(passage, theme))

    def each(self, read: Callable[[T], U], items: Iterable[T]) -> Iterator[U]:
        """Map a function that reads verdicts, a stretch of items to a transaction."""
        remaining = iter(items)
        while stretch := list(islice(remaining, _STRETCH)):
            with self._cache.transaction():
                results = list(map(read, stretch))
            yield from results

    def use(self, passage: Passage, theme: Theme) -> Verdict | Failure:
        """Return an outcome that is known to be stored, and count it among those used."""
        key = self.key(passage, theme)
        entry = self._cache.get(key)
        outcome, text = _outcome(
            "failure" in entry, *entry.get("failure", entry.get("verdict")).items()
        )
        self._count += 1
        self._hash.update(f"{key} {text}\n".encode())
        return outcome

    @property
    def used(self) -> VerdictsUsed:
        return VerdictsUsed(count=self._count, sha256=self._hash.hexdigest())

    def store(self, batch: Screen, reply: Screening, exchange: Mapping[str, object]) -> None:
        outcomes = {
            self.key(passage, theme): {"verdict": screened.on(theme).verdict.model_dump()}
            for passage, screened in zip(batch.passages, reply.passages, strict=True)
            for theme in batch.themes
        }
        self._store(outcomes, exchange)

    def store_failure(
        self, batch: Screen, failure: Failure, exchange: Mapping[str, object]
    ) -> None:
        keys = (self.key(passage, theme) for passage in batch.passages for theme in batch.themes)
        self._store({key: {"failure": failure.model_dump()} for key in keys}, exchange)

    def _store(
        self, outcomes: Mapping[str, Mapping[str, object]], exchange: Mapping[str, object]
    ) -> None:
        """A verdict that is stored already stands, as when one passage occurs twice."""
        exchange_key = key_of("batch", exchange)
        with self._cache.transaction():
            entries = {
                key: {**outcome, "exchange": exchange_key}
                for key, outcome in outcomes.items()
                if "verdict" not in (self._cache.get(key) or ())
            }
            self._cache.put({exchange_key: {**exchange, "verdicts": len(entries)}, **entries})


@lru_cache(maxsize=16)  # nearly all are one and the same "not relevant"
def _outcome(failed: bool, *fields: tuple[str, object]) -> tuple[Verdict | Failure, str]:
    outcome = (Failure if failed else Verdict).model_validate(dict(fields))
    return outcome, outcome.model_dump_json()
