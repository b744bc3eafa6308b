"""Two lexical screeners that fail differently, and an arbiter between them."""

import math
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import fmean, pstdev

from pipeline.contracts.proposal import Theme
from pipeline.contracts.screening import Level, Verdict
from pipeline.llm.offline.vocabulary import Signs, Vocabulary, vocabulary_of
from pipeline.llm.protocols import Judged, Pool
from pipeline.llm.questions.screening import Arbitrate, Judgement, Passage
from pipeline.templating import Phrasebook
from pipeline.text.folding import fold

say = Phrasebook("offline")

NOT_RELEVANT = Verdict(is_relevant=False)

LONGEST_GAP = 2
SHORTEST_DISCUSSION = 4
"""A run of this many matching pages is one discussion, and takes in the short gaps between."""

CUTOFF = 2.5
"""Standard deviations above the mean score."""
K1, B = 1.2, 0.75

_OVERHANG = 2
"""Characters of each neighbour to read, so that a word cut by a page break is still found."""


class WordingScreener:
    """Looks for the words that the sources use for the theme. Precise, but only as wide as they."""

    async def screen(self, pool: Pool, themes: Sequence[Theme]) -> Iterator[Judged]:
        vocabularies = [vocabulary_of(theme) for theme in themes]
        found: list[dict[int, Verdict]] = [{} for _ in themes]
        for number, (_, passage) in enumerate(pool):
            for vocabulary, verdicts in zip(vocabularies, found, strict=True):
                if _names_theme(vocabulary, passage):
                    signs = _signs(vocabulary, passage)
                    verdicts[number] = _relevant(_level(signs), say("wording", signs=signs))
        for verdicts in found:
            verdicts.update(dict.fromkeys(_gaps(list(verdicts)), _relevant("LOW", say("between"))))
        return (
            (fragment, [verdicts.get(number, NOT_RELEVANT) for verdicts in found])
            for number, (fragment, _) in enumerate(pool)
        )


class CharacterScreener:
    """Ranks pages by BM25 over the theme's single characters. Wide, but fooled by a name."""

    async def screen(self, pool: Pool, themes: Sequence[Theme]) -> Iterator[Judged]:
        queries = [vocabulary_of(theme).weights for theme in themes]
        rankings = _standard_scores(pool, queries)

        def verdict(text: str, query: Counter[str], score: float) -> Verdict:
            if score < CUTOFF:
                return NOT_RELEVANT
            level: Level = "HIGH" if score >= 2 * CUTOFF else "MEDIUM" if score >= 4 else "LOW"
            folded = fold(text)
            return _relevant(level, say("characters", found=[c for c in query if c in folded]))

        return (
            (fragment, [verdict(passage.text, *pair) for pair in zip(queries, scores, strict=True)])
            for (fragment, passage), *scores in zip(pool, *rankings, strict=True)
        )


def arbitrate(question: Arbitrate) -> Judgement:
    """Accept a passage that shows two separate signs of the theme, or one that cannot mislead."""
    vocabulary = vocabulary_of(question.theme)
    signs = _signs(vocabulary, question.passage)
    in_discussion = any(opinion.reason == say("between") for opinion in question.opinions)
    if signs.core:
        accepted = signs.core.total() > 1 or max(map(len, signs.core)) > 1 or _backed(signs)
    else:
        clues = 2 * len(signs.of_name) + len(signs.of_description)
        accepted = bool(signs.of_name & vocabulary.keynotes or (signs.of_name and clues >= 4))
    if not (accepted or in_discussion):
        return Judgement(is_relevant=False)
    reason = say("between") if in_discussion else say("wording", signs=signs)
    return Judgement(is_relevant=True, relevance_level=_level(signs), reason=reason)


def _backed(signs: Signs) -> bool:
    return bool(signs.supporting or signs.of_name)


def _names_theme(vocabulary: Vocabulary, passage: Passage) -> bool:
    return bool(vocabulary.core_words(_reading(passage))) and bool(_signs(vocabulary, passage).core)


def _reading(passage: Passage) -> str:
    return fold(passage.before[-_OVERHANG:] + passage.text + passage.after[:_OVERHANG])


def _signs(vocabulary: Vocabulary, passage: Passage) -> Signs:
    """Count a word that straddles a page break, but not one that lies wholly beyond it."""
    beyond = fold(f"{passage.before[-_OVERHANG:]} {passage.after[:_OVERHANG]}")
    core = vocabulary.core_words(_reading(passage)) - vocabulary.core_words(beyond)
    return vocabulary.signs(fold(passage.text))._replace(core=core)


def _level(signs: Signs) -> Level:
    weight = 2 * signs.core.total() + min(len(signs.supporting), 3)
    return "HIGH" if signs.core and weight >= 5 else "MEDIUM" if weight >= 3 else "LOW"


def _relevant(level: Level, reason: str) -> Verdict:
    return Verdict(is_relevant=True, relevance_level=level, reason=reason)


def _gaps(hits: list[int]) -> Iterator[int]:
    discussions: list[list[int]] = []
    for hit in hits:
        if not discussions or hit - discussions[-1][-1] > LONGEST_GAP + 1:
            discussions.append([])
        discussions[-1].append(hit)
    for discussion in discussions:
        if len(discussion) >= SHORTEST_DISCUSSION:
            for one, following in pairwise(discussion):
                yield from range(one + 1, following)


def _standard_scores(pool: Pool, queries: list[Counter[str]]) -> list[Iterable[float]]:
    """Score every page for each query, in standard deviations from the mean."""
    wanted = set().union(*queries)
    pages_with: Counter[str] = Counter()
    pages = characters = 0
    for _, passage in pool:
        pages_with.update(wanted.intersection(fold(passage.text)))
        pages, characters = pages + 1, characters + len(passage.text)
    rarity = {c: math.log(1 + (pages - n + 0.5) / (n + 0.5)) for c, n in pages_with.items()}

    rankings = [array("d") for _ in queries]
    for _, passage in pool:
        text = fold(passage.text)
        damping = K1 * (1 - B + B * len(text) * pages / characters)
        for query, scores in zip(queries, rankings, strict=True):
            counts = ((c, weight, text.count(c)) for c, weight in query.items() if c in text)
            scores.append(math.fsum(w * rarity[c] * n / (n + damping) for c, w, n in counts))
    return [_standardised(scores) for scores in rankings]


def _standardised(scores: Sequence[float]) -> Iterator[float]:
    mean, deviation = (fmean(scores), pstdev(scores)) if scores else (0, 0)
    return ((score - mean) / deviation if deviation else 0 for score in scores)
