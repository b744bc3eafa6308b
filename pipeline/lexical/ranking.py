"""BM25 over characters and words, which in literary Chinese needs no segmenter."""

import math
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from pipeline.text.folding import fold

K1, B = 1.2, 0.75

Query = Mapping[str, float]
"""The weight of each folded term."""


def standard_scores(
    texts: Callable[[], Iterable[str]], queries: Sequence[Query]
) -> list[Sequence[float]]:
    """Score every text for each query, in standard deviations from the mean. Reads them twice."""
    terms = set().union(*queries)
    texts_with: Counter[str] = Counter()
    count = characters = 0
    for text in map(fold, texts()):
        texts_with.update([term for term in terms if term in text])
        count, characters = count + 1, characters + len(text)
    rarity = {term: math.log(1 + (count - n + 0.5) / (n + 0.5)) for term, n in texts_with.items()}

    rankings = [array("d") for _ in queries]
    for text in map(fold, texts()):
        damping = K1 * (1 - B + B * len(text) * count / characters)
        for query, scores in zip(queries, rankings, strict=True):
            found = (
                (term, weight, text.count(term)) for term, weight in query.items() if term in text
            )
            scores.append(math.fsum(w * rarity[term] * n / (n + damping) for term, w, n in found))
    return [_standardised(scores) for scores in rankings]


def _standardised(scores: Sequence[float]) -> Sequence[float]:
    mean = math.fsum(scores) / max(1, len(scores))
    deviation = math.sqrt(math.fsum((score - mean) ** 2 for score in scores) / max(1, len(scores)))
    return array("d", ((score - mean) / (deviation or 1) for score in scores))
