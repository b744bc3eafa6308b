"""Screen a study by the words of the question, in English or Chinese."""

import re

from pipeline.contracts.said import Said
from pipeline.lexical.vocabulary import terms
from pipeline.llm.questions.studies import Screened, ScreenStudy
from pipeline.templating import Phrasebook
from pipeline.text.folding import fold
from pipeline.text.han import count_han

say = Phrasebook("decision")

STEM = 5
OPENING = 3000
"""Characters that hold the title and the abstract."""
RECURRING = 3

_PLAIN = frozenset(
    """a adopt all an and are as at be by can could do does for from have how if improve in into is it
    its more of on or our should that the their them there these this to use using we what whether
    which will with would 是否 应该 应当 我们 采用 要不 不要 能否 提高""".split()  # noqa: SIM905
)


def screen(question: ScreenStudy) -> Screened:
    """One looks for most of the words, one for half of them recurring, one for a third up front."""
    text = fold(question.part.text).casefold()
    is_chinese = 4 * count_han(text) > len(text)
    if not (words := _words(question.frame.question, chinese=is_chinese)):
        return Screened(decision="unclear", full_text=True, reason=Said.by(say, "other_language"))
    searched, times, share = {
        "llm1": (text, 1, 0.7),
        "llm2": (text, RECURRING, 0.5),
        "llm3": (text[:OPENING], 1, 0.34),
    }[question.reader]
    found = [w for w, pattern in words.items() if len(re.findall(pattern, searched)) >= times]
    return Screened(
        decision="include" if len(found) >= share * len(words) else "exclude",
        full_text=True,
        reason=Said.by(say, "lexical", found=found, missing=[w for w in words if w not in found]),
    )


def _words(question: str, *, chinese: bool) -> dict[str, str]:
    """Each with the pattern that finds it. Chinese is cut into pairs of characters."""
    if chinese:
        pairs = (term[at : at + 2] for term in terms(question) for at in range(0, len(term) - 1, 2))
        return {pair: pair for pair in pairs if pair not in _PLAIN}
    english = [w for w in re.findall("[a-z]{2,}", question.casefold()) if w not in _PLAIN]
    if count_han(question) > 2 * len(english):  # a stray "AI" is too little to judge by
        return {}
    return {w: rf"\b{w[:STEM]}" if len(w) > 3 else rf"\b{w}\b" for w in english}
