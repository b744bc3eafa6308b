"""The screening question: many fragments to a request, and one stored verdict to a fragment and theme."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any, Self, TypeVar

from pipeline.contracts.base import Line
from pipeline.contracts.receipts import VerdictsUsed
from pipeline.llm.cache import KEY_VERSION, ReplyCache, key_of
from pipeline.llm.failures import Failure
from pipeline.llm.prompts import Prompts
from pipeline.llm.question import InvalidReplyError, Question, Reply
from pipeline.llm.settings import ModelSettings
from pipeline.screening.pool import ShownFragment
from pipeline.screening.settings import Theme
from pipeline.screening.verdicts import Level, Verdict
from pipeline.text.folding import fold

T = TypeVar("T")
U = TypeVar("U")

_STRETCH = 40


class Judgement(Reply):
    is_relevant: bool
    reason: Line | None = None
    relevance_level: Level | None = None

    def check(self) -> None:
        if self.is_relevant and not (self.reason and self.relevance_level):
            raise InvalidReplyError("a relevant passage needs a reason and a relevance_level")

    @property
    def verdict(self) -> Verdict:
        if not self.is_relevant:
            return Verdict(is_relevant=False)
        return Verdict(is_relevant=True, relevance_level=self.relevance_level, reason=self.reason)


class Match(Judgement):
    theme: Line


class Screened(Reply):
    n: int
    matches: list[Match]

    def on(self, theme: Theme) -> Match:
        """Find the one match for a theme, whose name may have been turned into traditional."""
        found = [match for match in self.matches if match.theme == theme.theme] or [
            match for match in self.matches if fold(match.theme) == fold(theme.theme)
        ]
        if len(found) != 1:
            raise InvalidReplyError(f"passage {self.n} needs exactly one match for {theme.theme}")
        return found[0]


class Screening(Reply):
    passages: list[Screened]


_REACH_OF_A_PAGE = 0.02
"""One in six is relevant, and touches one claim in eight."""


class Screen(Question[Screening]):
    prompt = "screen"
    reply_type = Screening

    themes: list[Theme]
    passages: list[ShownFragment]

    @property
    def reply_allowance(self) -> int:
        return len(self.passages) * (30 + 100 * len(self.themes))

    def check(self, reply: Screening) -> None:
        if [passage.n for passage in reply.passages] != list(range(1, len(self.passages) + 1)):
            raise InvalidReplyError(f"give passages 1 to {len(self.passages)}, each once, in order")
        for passage in reply.passages:
            if len(passage.matches) != len(self.themes):
                raise InvalidReplyError(f"passage {passage.n} needs one match for each theme")
            for theme in self.themes:
                passage.on(theme).check()

    def stand_in(self) -> Screening:
        matches = [{"theme": theme.theme, "is_relevant": False} for theme in self.themes]
        numbers = range(1, len(self.passages) + 1)
        return Screening.model_validate(
            {"passages": [{"n": n, "matches": matches} for n in numbers]}
        )

    @property
    def reach(self) -> float:
        return min(1, len(self.passages) * _REACH_OF_A_PAGE)

    def store(
        self, reply: Screening, exchange: Mapping[str, object], home: str, cache: ReplyCache
    ) -> None:
        Verdicts(home, cache).store(self, reply, exchange)


def batches(
    wanted: Iterable[tuple[ShownFragment, tuple[Theme, ...]]], settings: ModelSettings
) -> Iterator[Screen]:
    """Keep reading order, and put together the passages that want verdicts on the same themes."""
    waiting: dict[tuple[Theme, ...], list[ShownFragment]] = {}
    for passage, themes in wanted:
        batch = waiting.setdefault(themes, [])
        size = sum(len(other.text) for other in batch) + len(passage.text)
        if batch and (len(batch) == settings.batch_passages or size > settings.batch_characters):
            yield Screen(themes=list(themes), passages=batch)
            batch = waiting[themes] = []
        batch.append(passage)
    for themes, batch in waiting.items():
        yield Screen(themes=list(themes), passages=batch)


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

    def key(self, passage: ShownFragment, theme: Theme) -> str:
        """The batch is no part of the key, so batching never costs a cache hit."""
        shown = (passage.book, passage.before, passage.text, passage.after)
        # Not `key_of`, whose JSON is slow for so many keys. No text holds a NUL.
        joined = "\0".join((self.judge, theme.theme, theme.description, *shown))
        return f"verdict/{KEY_VERSION}/{hashlib.sha256(joined.encode()).hexdigest()}"

    def entry(self, passage: ShownFragment, theme: Theme) -> Any:
        """Return the `verdict` or `failure`, with the key of its `exchange`; or None."""
        return self._cache.get(self.key(passage, theme))

    def each(self, read: Callable[[T], U], items: Iterable[T]) -> Iterator[U]:
        """Map a function that reads verdicts, a stretch of items to a transaction."""
        remaining = iter(items)
        while stretch := list(islice(remaining, _STRETCH)):
            with self._cache.transaction():
                results = list(map(read, stretch))
            yield from results

    def use(self, passage: ShownFragment, theme: Theme) -> Verdict | Failure:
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
