"""Step 2: two screeners read each full text, and a third settles their disputes."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations
from typing import Literal

from pipeline.contracts.artifacts import DECISION_FRAME
from pipeline.contracts.decision_domain import DecisionDomain, DecisionDomainFile
from pipeline.contracts.decisions import DecisionFrame, Opinion, Study
from pipeline.contracts.said import Said
from pipeline.contracts.screening import Failure, Fragment
from pipeline.contracts.sources import Locator
from pipeline.errors import KaojuError
from pipeline.llm.concurrency import both
from pipeline.llm.protocols import Models
from pipeline.llm.questions.studies import Part, ScreenStudy
from pipeline.stages.decision.texts import FullText, full_texts
from pipeline.stages.trial.hearing import hear
from pipeline.templating import Phrasebook
from pipeline.text.reuse import reused

log = logging.getLogger(__name__)
say = Phrasebook("decision")

COPY, OVERLAP = 0.5, 0.2
"""The share of a file's text that another must hold for it to be a copy, or to be suspect."""
_LEAST_TOKENS = 12

Reader = Literal["llm1", "llm2", "llm3"]
Opinions = dict[str, Opinion | Failure]


async def retrieve(
    frame: DecisionFrame,
    fragments: Iterable[Fragment],
    locators: Iterable[Locator],
    *,
    domain: DecisionDomainFile,
    models: Models,
) -> list[Study]:
    rules, texts = domain.read(), full_texts(fragments, locators)
    _check_categories(frame, rules)
    shares = _shared_text(list(texts.values()))
    originals = _originals(texts, shares)
    screened = [t for t in texts.values() if t.words >= rules.least_words and t.id not in originals]
    opinions = await _screen(frame, screened, models)

    def study(text: FullText) -> Study:
        status, ground, reason = _outcome(opinions.get(text.id), originals.get(text.id))
        others = (other for other in opinions if text.id in opinions)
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
        )

    studies = [*map(study, texts.values())]
    if unresolved := [study.id for study in studies if study.status == "unresolved"]:
        log.warning("These could not be judged, and are left out: %s.", ", ".join(unresolved))
    return studies


def _check_categories(frame: DecisionFrame, rules: DecisionDomain) -> None:
    """The frame may have been edited."""
    for wanted in frame.outcomes:
        if wanted.category not in rules.outcomes:
            cause = f"'{wanted.category}' is not an outcome category of {rules.name}"
            raise KaojuError(cause, f"use one of {', '.join(rules.outcomes)}.", DECISION_FRAME.name)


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
        heard = await hear(models, reader, [*map(questions, some)], offline_too=True)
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
        reason = Said.by(say, "parts_differ", opening=replies[0].reason, later=chosen.reason)
        chosen = Opinion(decision="unclear", full_text=is_full, reason=reason)
    return Opinion(**dict(chosen) | {"full_text": is_full})


def _vote(opinion: Opinion) -> str:
    return opinion.decision if opinion.full_text else "exclude"


def _outcome(
    opinions: Opinions | None, original: str | None
) -> tuple[
    Literal["included", "excluded", "unresolved"],
    Literal["criteria", "abstract", "duplicate", "unjudged"],
    Said,
]:
    if original:
        return "excluded", "duplicate", Said.by(say, "duplicate", of=original)
    if opinions is None:
        return "excluded", "abstract", Said.by(say, "abstract")
    last = opinions.get("llm3") or opinions["llm1"]
    if isinstance(last, Failure) or isinstance(opinions["llm2"], Failure):
        return "unresolved", "unjudged", Said.by(say, "unjudged")
    if _vote(last) == "unclear":
        return "unresolved", "unjudged", last.reason
    if last.decision != "exclude" and not last.full_text:
        return "excluded", "abstract", Said.by(say, "abstract")
    return "included" if last.decision == "include" else "excluded", "criteria", last.reason
