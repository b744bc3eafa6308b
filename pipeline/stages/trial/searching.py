"""Run a skeptic's queries over every fragment in scope."""

import heapq
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from pipeline.contracts.claims import Query
from pipeline.contracts.screening import Fragment
from pipeline.lexical.ranking import Ranker
from pipeline.text.folding import fold
from pipeline.text.quoting import notes_last

_PUNCTUATION = re.compile(r"[^\w〓□（）]+")


@dataclass
class _Hits:
    typed: list[str]
    with_all_terms: int = 0
    best: list[tuple[int, float, int, str]] = field(default_factory=list)
    """A heap: pages with all the terms first, then by BM25, then in reading order."""


class Hunt:
    """One claim's queries, and the best pages that each has found."""

    def __init__(self, queries: Sequence[list[str]], most: int, aside: Collection[str]) -> None:
        self.hits = [_Hits(typed) for typed in queries]
        self.most = most
        self.aside = aside

    @property
    def queries(self) -> list[Query]:
        return [Query(terms=hits.typed, pages=hits.with_all_terms) for hits in self.hits]

    @property
    def piece_ids(self) -> list[str]:
        """Take from the queries in turn, so that a broad one cannot crowd out the rest."""
        rounds = zip_longest(*(sorted(hits.best, reverse=True) for hits in self.hits))
        found = sorted((hit for hits in rounds for hit in hits if hit), key=lambda hit: -hit[0])
        return list(dict.fromkeys(piece_id for *_, piece_id in found))[: self.most]


def search(hunts: Sequence[Hunt], fragments: Iterable[Fragment]) -> None:
    """All hunts share two passes over the pool, and none bears on another's result."""
    wanted = [(hunt, hits) for hunt in hunts for hits in hunt.hits]
    queries = [dict.fromkeys(map(_searchable, hits.typed), 1.0) for _, hits in wanted]
    ranker = Ranker((_searchable(f.original_text) for f in fragments), queries)
    for number, fragment in enumerate(fragments):
        text = _searchable(fragment.original_text)
        for (hunt, hits), terms, score in zip(wanted, queries, ranker.scores(text), strict=True):
            if score:
                is_whole = all(term in text for term in terms)
                hits.with_all_terms += is_whole
                if fragment.piece_id not in hunt.aside:
                    keep = heapq.heappush if len(hits.best) < hunt.most else heapq.heappushpop
                    keep(hits.best, (is_whole, score, -number, fragment.piece_id))


def _searchable(text: str) -> str:
    return fold(notes_last(_PUNCTUATION.sub("", text))).casefold()
