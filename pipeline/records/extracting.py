"""Read each page of the final corpus for rules and for cases, each bound to its words."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from pipeline.contracts.evidence import Evidence, Witness, runs
from pipeline.contracts.project import Extract
from pipeline.contracts.screening import Failure
from pipeline.llm.concurrency import both
from pipeline.llm.protocols import Models
from pipeline.manuscript.places import Place
from pipeline.records.calendar import birth_in
from pipeline.records.extracted import Chart, Found, FoundRule, Lack, Passage
from pipeline.records.ganzhi import charts_in, pillars_in
from pipeline.records.questions import ExtractCases, ExtractRules, Page, ReadCase
from pipeline.records.schema import Bazi, Birth, Fact, Gender, Source
from pipeline.stages.cards import card
from pipeline.stages.trial.hearing import hear
from pipeline.text.folding import fold
from pipeline.text.quoting import locate

log = logging.getLogger(__name__)

BEFORE, AFTER = 200, 100
"""Characters of the neighbouring pages that are shown."""

_GENDERS: dict[Gender, str] = {"男": "男|乾[造命]", "女": "女|坤[造命]|妇|夫人|娼|妓|尼|妾"}
_A_DAY = re.compile(r"月.{1,4}[日号]|月[初廿卅]")


@dataclass(frozen=True)
class _Leaf:
    """A page, with those of its neighbours that are in the final corpus."""

    previous: Sequence[Witness]
    run: Sequence[Witness]

    @cached_property
    def page(self) -> Page:
        before, after = ("".join(w.text for w in side) for side in (self.previous, self.run[1:]))
        # The levels are left out, so that a new theme asks nothing again.
        shown = card(self.run[:1]).model_copy(update={"levels": {}})
        return Page(card=shown, before=before[-BEFORE:], after=after[:AFTER])

    def passage(self, span: slice) -> Passage:
        place = Place(self.run, span)
        authors = "、".join(person.name for person in place.book.authors)
        source = Source(
            book=place.title,
            page="，".join(filter(None, [place.position, place.edition, place.pages])),
            author=authors if authors and place.locator.part == "text" else None,
        )
        return Passage(
            words=place.text,
            piece_ids=list(place.piece_ids),
            start=span.start,
            source=source,
            remarks=place.remarks,
        )


async def extract_records(evidence: Evidence, *, extract: list[Extract], models: Models) -> Found:
    leaves = [
        _Leaf(run[max(0, n - 1) : n], run[n : n + 2])
        for run in runs(evidence.witnesses)
        for n in range(len(run))
    ]
    for_rules = leaves if "rules" in extract else []
    for_cases = [leaf for leaf in leaves if "cases" in extract and _may_hold_a_case(leaf.page)]
    rules_read, cases_read = await both(
        hear(models, "planner", [[ExtractRules(page=leaf.page)] for leaf in for_rules]),
        hear(models, "planner", [[ExtractCases(page=leaf.page)] for leaf in for_cases]),
    )
    rules = [
        FoundRule(
            **rule.model_dump(exclude={"span"}), passage=leaf.passage(leaf.page.span_of(rule.span))
        )
        for leaf, replies in zip(for_rules, rules_read, strict=True)
        if isinstance(replies, list)
        for rule in replies[0].rules
    ]
    charts = [
        chart
        for leaf, replies in zip(for_cases, cases_read, strict=True)
        for chart in _charts(leaf, replies[0].cases if isinstance(replies, list) else [])
    ]
    if not models.has_model("planner"):
        log.warning(
            "With no model, no rule is extracted, and only charts of four pillars are found."
        )
    return Found(
        rules=rules,
        charts=charts,
        not_run=[] if models.has_model("planner") else [*extract],
        failures=_failures("rules", for_rules, rules_read)
        | _failures("cases", for_cases, cases_read),
    )


def _failures(kind: str, asked: Sequence[_Leaf], heard: Sequence[object]) -> dict[str, Failure]:
    pairs = zip(asked, heard, strict=True)
    return {f"{kind} {leaf.run[0].piece_id}": o for leaf, o in pairs if isinstance(o, Failure)}


def _may_hold_a_case(page: Page) -> bool:
    text = fold(page.card.text + page.after)
    return len(pillars_in(text)) > 1 or bool(_A_DAY.search(text))


def _charts(leaf: _Leaf, cases: Sequence[ReadCase]) -> Iterator[Chart]:
    """Those that the model has read, and then those that it has missed."""
    yield from (_chart(leaf, case) for case in cases)
    for span, pillars in charts_in(leaf.page.card.text + leaf.page.after):
        bazi = Bazi(**dict(zip(Bazi.model_fields, pillars, strict=True)))
        if span.start < len(leaf.page.card.text) and all(case.bazi != bazi for case in cases):
            passage = leaf.passage(span)
            yield Chart(bazi=bazi, lacks=_lacks(None, None), passage=passage, found_by="code")


def _chart(leaf: _Leaf, case: ReadCase) -> Chart:
    passage = leaf.passage(leaf.page.span_of(case.span))

    def as_written(words: str) -> str:
        return passage.words[locate(words, passage.words) or slice(0)]

    birth = birth_in(as_written(case.birth_words))
    said = [g for g, signs in _GENDERS.items() if re.search(fold(signs), fold(case.gender_words))]
    gender = said[0] if len(said) == 1 else None
    return Chart(
        person=as_written(case.person),
        bazi=case.bazi,
        birth=birth,
        gender=gender,
        lacks=_lacks(birth, gender),
        known_facts=[
            Fact(category=fact.category, description=as_written(fact.words), confidence="uncertain")
            for fact in case.facts
        ],
        passage=passage,
        found_by="model",
    )


def _lacks(birth: Birth | None, gender: Gender | None) -> list[Lack]:
    given: dict[Lack, object] = {"birth": birth, "gender": gender}
    return [name for name, value in given.items() if not value]
