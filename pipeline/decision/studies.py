"""Step 2: two screeners read each full text, and a third settles their disputes."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations
from typing import Literal

from pipeline.contracts.bilingual import Bilingual
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.corpus.pieces import Fragment, Locator
from pipeline.decision.files import DECISION_FRAME, DecisionDomainFile, SnapshotFolder
from pipeline.decision.models import (
    DecisionFrame,
    Ground,
    Opinion,
    Study,
)
from pipeline.decision.snapshots import known_studies
from pipeline.decision.texts import FullText, Part, check_figures, full_texts
from pipeline.literature.files import SearchFolder
from pipeline.literature.search.audit import Audit
from pipeline.literature.search.questions import Subject
from pipeline.llm.concurrency import both
from pipeline.llm.failures import Failure
from pipeline.llm.models import Models, ask_grouped
from pipeline.llm.question import InvalidReplyError, Question, Reply
from pipeline.screening.vocabulary import terms
from pipeline.text.folding import fold
from pipeline.text.han import count_han
from pipeline.text.reuse import reused

log = logging.getLogger(__name__)
say = Phrasebook("decision/wording")

STEM = 5
OPENING = 3000
"""Characters that hold the title and the abstract."""
RECURRING = 3

_PLAIN = frozenset(
    """a adopt all an and are as at be by can could do does for from have how if improve in into is it
    its more of on or our should that the their them there these this to use using we what whether
    which will with would 是否 应该 应当 我们 采用 要不 不要 能否 提高""".split()  # noqa: SIM905
)

COPY, OVERLAP = 0.5, 0.2
"""The share of a file's text that another must hold for it to be a copy, or to be suspect."""
_LEAST_TOKENS = 12

Reader = Literal["llm1", "llm2", "llm3"]
Opinions = dict[str, Opinion | Failure]


class Screened(Opinion, Reply):
    pass


class ScreenStudy(Question[Screened]):
    prompt = "study_screen"
    reply_type = Screened

    frame: DecisionFrame
    part: Part
    reader: Literal["llm1", "llm2", "llm3"]
    """For the offline provider, which reads in another way for each."""
    opinions: list[Opinion] = []

    @property
    def reply_allowance(self) -> int:
        return 700

    def check(self, reply: Screened) -> None:
        if reply.decision != "unclear" and not reply.subject:
            raise InvalidReplyError("say in 'subject' what the study sets out to test")
        check_figures(reply, self.part.text + self.frame.model_dump_json())

    def offline(self) -> Screened:
        """One looks for most of the words, one for half of them recurring, one for a third up front."""
        text = fold(self.part.text).casefold()
        is_chinese = 4 * count_han(text) > len(text)
        if not (words := _words(self.frame.question, chinese=is_chinese)):
            return Screened(
                decision="unclear", full_text=True, reason=Bilingual.by(say, "other_language")
            )
        searched, times, share = {
            "llm1": (text, 1, 0.7),
            "llm2": (text, RECURRING, 0.5),
            "llm3": (text[:OPENING], 1, 0.34),
        }[self.reader]
        found = [w for w, pattern in words.items() if len(re.findall(pattern, searched)) >= times]
        return Screened(
            decision="include" if len(found) >= share * len(words) else "exclude",
            full_text=True,
            reason=Bilingual.by(
                say, "lexical", found=found, missing=[w for w in words if w not in found]
            ),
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


def subject_of(frame: DecisionFrame) -> Subject:
    """What a search of the literature is for."""
    is_chinese = 4 * count_han(frame.question) > len(frame.question)
    return Subject(
        question=frame.question,
        criteria=[line for line in say("criteria", frame=frame).split("\n") if line],
        keywords=[*_words(frame.question, chinese=is_chinese)],
        is_decision=True,
    )


async def retrieve(
    frame: DecisionFrame,
    fragments: Iterable[Fragment],
    locators: Iterable[Locator],
    *,
    domain: DecisionDomainFile,
    search: SearchFolder,
    snapshots: SnapshotFolder,
    models: Models,
) -> list[Study]:
    rules, texts = domain.read(), full_texts(fragments, locators)
    for wanted in frame.outcomes:  # the frame may have been edited
        rules.check_category(wanted.category, DECISION_FRAME.name)
    known, records = known_studies(snapshots), Audit.read(search).records if search.files else []
    origins = {t.id: known[t.sha256][0] for t in texts.values() if t.sha256 in known}
    withdrawn = [record.work for record in records if record.work.retracted]
    retracted = {t.id for t in texts.values() if any(work.is_text_of(t.text) for work in withdrawn)}
    # Two pilots' texts are alike, since code writes them.
    shares = _shared_text(
        [t for t in texts.values() if t.id not in origins or origins[t.id].kind == "import"]
    )
    originals = _originals(texts, shares)
    settled = {*originals, *retracted, *origins}
    screened = [t for t in texts.values() if t.words >= rules.least_words and t.id not in settled]
    opinions = await _screen(frame, screened, models)
    compared = [*opinions, *origins]

    def study(text: FullText) -> Study:
        status, ground, reason = _outcome(opinions.get(text.id), originals.get(text.id))
        if text.id in retracted:
            status, ground, reason = "excluded", "retracted", Bilingual.by(say, "retracted")
        elif text.id in origins and text.id not in originals:
            status, ground, reason = (
                "included",
                "snapshot",
                Bilingual.by(say, "snapshot", origin=origins[text.id]),
            )
        others = (other for other in compared if text.id in compared)
        return Study(
            id=text.id,
            text_sha256=text.sha256,
            words=text.words,
            status=status,
            ground=ground,
            reason=reason,
            duplicate_of=originals.get(text.id),
            overlaps=[other for other in others if shares[text.id, other] >= OVERLAP],
            opinions=opinions.get(text.id, {}),
            origin=origins.get(text.id),
        )

    studies = [*map(study, texts.values())]
    if unresolved := [study.id for study in studies if study.status == "unresolved"]:
        log.warning("These could not be judged, and are left out: %s.", ", ".join(unresolved))
    return studies


def _shared_text(texts: Sequence[FullText]) -> Mapping[tuple[str, str], float]:
    """For each pair of files, the share of the first that is in the second."""
    signs: dict[str, str] = {}  # one character for each word, which is what `reused` compares
    spelled = ["".join(signs.setdefault(t, chr(len(signs))) for t in text.tokens) for text in texts]
    shares: Counter[tuple[str, str]] = Counter()
    for group in reused(spelled, _LEAST_TOKENS):
        lengths: Counter[int] = Counter()
        for index, start, stop in group:
            lengths[index] += stop - start
        for one, other in permutations(lengths, 2):
            shares[texts[one].id, texts[other].id] += min(lengths[one], lengths[other])
    sizes = {text.id: max(1, len(text.tokens)) for text in texts}
    return Counter({pair: count / sizes[pair[0]] for pair, count in shares.items()})


def _originals(
    texts: Mapping[str, FullText], shares: Mapping[tuple[str, str], float]
) -> dict[str, str]:
    """Of the files that hold one study, the longest stands for the rest."""
    kept: list[str] = []
    originals = {}
    for name in sorted(texts, key=lambda name: -texts[name].words):
        if original := next((other for other in kept if shares[name, other] >= COPY), None):
            originals[name] = original
        else:
            kept.append(name)
    return originals


async def _screen(
    frame: DecisionFrame, texts: Sequence[FullText], models: Models
) -> dict[str, Opinions]:
    async def ask(reader: Reader, about: Mapping[str, list[Opinion]]) -> Opinions:
        def questions(text: FullText) -> list[ScreenStudy]:
            def on(part: Part) -> ScreenStudy:
                return ScreenStudy(frame=frame, part=part, reader=reader, opinions=about[text.id])

            return [*map(on, text.parts(lambda part: models.fits(reader, on(part))))]

        some = [text for text in texts if text.id in about]
        heard = await ask_grouped(models, reader, [*map(questions, some)], offline_too=True)
        return {
            text.id: _of_parts(replies) if isinstance(replies, list) else replies
            for text, replies in zip(some, heard, strict=True)
            if replies
        }

    blind: dict[str, list[Opinion]] = {text.id: [] for text in texts}
    first, second = await both(ask("llm1", blind), ask("llm2", blind))
    disputes = {
        name: [one, other]
        for name in blind
        if isinstance(one := first[name], Opinion)
        and isinstance(other := second[name], Opinion)
        and _vote(one) != _vote(other)
    }
    by_role = {"llm1": first, "llm2": second, "llm3": await ask("llm3", disputes)}
    return {name: {r: said[name] for r, said in by_role.items() if name in said} for name in blind}


def _of_parts(replies: Sequence[Opinion]) -> Opinion:
    """One part that shows the study to be eligible is enough, unless the opening, which says
    what the study tests, rules it out. Then neither can be trusted.
    """
    order = ("include", "exclude", "unclear")
    chosen = min(replies, key=lambda reply: order.index(reply.decision))
    is_full = any(reply.full_text for reply in replies)
    if (replies[0].decision, chosen.decision) == ("exclude", "include"):
        reason = Bilingual.by(say, "parts_differ", opening=replies[0].reason, later=chosen.reason)
        chosen = Opinion(decision="unclear", full_text=is_full, reason=reason)
    return Opinion(**dict(chosen) | {"full_text": is_full})


def _vote(opinion: Opinion) -> str:
    return opinion.decision if opinion.full_text else "exclude"


def _outcome(
    opinions: Opinions | None, original: str | None
) -> tuple[
    Literal["included", "excluded", "unresolved"],
    Ground,
    Bilingual,
]:
    if original:
        return "excluded", "duplicate", Bilingual.by(say, "duplicate", of=original)
    if opinions is None:
        return "excluded", "abstract", Bilingual.by(say, "abstract")
    last = opinions.get("llm3") or opinions["llm1"]
    if isinstance(last, Failure) or isinstance(opinions["llm2"], Failure):
        return "unresolved", "unjudged", Bilingual.by(say, "unjudged")
    if _vote(last) == "unclear":
        return "unresolved", "unjudged", last.reason
    if last.decision != "exclude" and not last.full_text:
        return "excluded", "abstract", Bilingual.by(say, "abstract")
    return "included" if last.decision == "include" else "excluded", "criteria", last.reason
