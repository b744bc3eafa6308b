"""Pool the findings on like outcomes. Models copy the statistics and say what is alike; code does the rest."""

import json
import math
import re
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from statistics import NormalDist
from typing import Literal

from pipeline.contracts.base import Model
from pipeline.contracts.bilingual import Bilingual
from pipeline.corpus.pieces import Fragment, Locator
from pipeline.decision.effects import (
    Basis,
    Converted,
    Scale,
    Statistics,
    from_interval,
    from_statistics,
)
from pipeline.decision.files import DecisionDomainFile
from pipeline.decision.models import Details, Extraction, FinalVerdict, Weighed
from pipeline.decision.pooling import Estimate, Interval, Pooled, pool
from pipeline.decision.texts import FullText, Numbered, check_signed, full_texts
from pipeline.decision.weights import counted_studies
from pipeline.llm.failures import Failure
from pipeline.llm.models import Models, ask_grouped
from pipeline.llm.question import InvalidReplyError, Question, Reply

MOST_PASSAGES = 12
_PLACES = 6
"""Figures are rounded, so that another processor gives the same bytes."""
_OF_STATISTICS = re.compile(r"\b(?:S\.?D|S\.?E|[MNn] ?=|t ?[(=])|[Ss]tandard dev|标准差|±|[Mm]ean")

Missing = Literal["review", "made_up", "no_statistics", "clustered", "unjudged", "sign", "alone"]


class Comparable(Model):
    finding: str
    study: str
    scale: Scale
    basis: Basis
    yi: float
    """Once it is pooled, above 0 is for adopting."""
    vi: float
    ci: Interval
    statistics: Statistics | None = None


class Pool(Model):
    outcome: Bilingual
    category: str
    scale: Scale
    members: list[Comparable]
    pooled: Pooled


class Synthesis(Model):
    version: Literal[1] = 1
    pools: list[Pool]
    not_pooled: dict[str, Missing]
    """Each finding that has an effect or is of a primary outcome, and why it is in no pool."""


class Copied(Statistics, Reply):
    n: int


class CopiedAll(Reply):
    statistics: list[Copied]


class CopyStatistics(Question[CopiedAll]):
    """It shows no frame, so another project that has the study pays nothing for it."""

    prompt = "study_statistics"
    reply_type = CopiedAll

    passages: list[Numbered]
    spans: list[str]

    def check(self, reply: CopiedAll) -> None:
        if [one.n for one in reply.statistics] != [*range(1, len(self.spans) + 1)]:
            raise InvalidReplyError(f"answer each finding from 1 to {len(self.spans)}, in order")
        text = " ".join(passage.text for passage in self.passages)
        check_signed([figure for one in reply.statistics for figure in one.figures], text)


class Result(Model):
    study: str
    outcome: str
    population: str


class Member(Reply):
    n: int
    higher_is_better: bool


class Alike(Reply):
    outcome: Bilingual
    members: list[Member]


class Likenesses(Reply):
    alike: list[Alike]


class FindAlike(Question[Likenesses]):
    """It shows no size or direction, which must not decide what is pooled."""

    prompt = "decision_alike"
    reply_type = Likenesses

    results: list[Result]

    def check(self, reply: Likenesses) -> None:
        numbers = [member.n for group in reply.alike for member in group.members]
        if len(numbers) != len(set(numbers) & set(range(1, len(self.results) + 1))):
            raise InvalidReplyError(f"use each number from 1 to {len(self.results)} at most once")
        for group in reply.alike:
            studies = [self.results[member.n - 1].study for member in group.members]
            if len(studies) < 2 or len(set(studies)) < len(studies):
                raise InvalidReplyError("a group has two or more results, each of another study")


async def synthesise(
    final: FinalVerdict,
    extractions: list[Extraction],
    fragments: Iterable[Fragment],
    locators: Iterable[Locator],
    *,
    domain: DecisionDomainFile,
    models: Models,
) -> Synthesis:
    studies, primary = counted_studies(extractions), domain.read().primary
    ready = {f.id: one for f in final.findings if (one := from_interval(f.effect, f.span))}
    findings = {
        f.id: f
        for f in final.findings
        if f.quality and f.compared and (f.id in ready or f.counts_as in primary)
    }

    def unpooled(finding: Weighed) -> Missing:
        """A review would count its trials twice."""
        if studies[finding.study].design == "review":
            return "review"
        return "made_up" if finding.study in final.simulated else "alone"

    missing = {i: unpooled(finding) for i, finding in findings.items()}
    own = [findings[i] for i, why in missing.items() if why == "alone"]
    effects = [_comparable(f, ready[f.id], None) for f in own if f.id in ready]
    if len({finding.study for finding in own}) > 1:
        unread = [finding for finding in own if finding.id not in ready]
        async for finding, said in _statistics(unread, full_texts(fragments, locators), models):
            if said and (converted := from_statistics(said)):
                effects.append(_comparable(finding, converted, said))
            else:
                missing[finding.id] = (
                    "unjudged" if not said else "clustered" if said.clustered else "no_statistics"
                )

    pools = []
    async for kind, group, members in _alike(effects, findings, studies, models):
        if group is None:
            missing |= dict.fromkeys((one.finding for one in members), "unjudged")
            continue
        sound = [one for one in members if _agrees(one, findings[one.finding])]
        missing |= {one.finding: "sign" for one in members if one not in sound}
        if len(sound) > 1:
            pooled = _rounded(pool([Estimate(one.yi, one.vi) for one in sound]))
            pools.append(
                Pool(
                    outcome=group.outcome,
                    category=kind[0],
                    scale=kind[1],
                    members=sound,
                    pooled=pooled,
                )
            )
    pooled_ids = {member.finding for one in pools for member in one.members}
    return Synthesis(
        pools=pools, not_pooled={i: why for i, why in missing.items() if i not in pooled_ids}
    )


async def _statistics(
    findings: Sequence[Weighed], texts: Mapping[str, FullText], models: Models
) -> AsyncIterator[tuple[Weighed, Statistics | None]]:
    by_study = defaultdict[str, list[Weighed]](list)
    for finding in findings:
        by_study[finding.study].append(finding)
    questions = [
        [CopyStatistics(passages=_with_figures(texts[study], some), spans=[f.span for f in some])]
        for study, some in by_study.items()
    ]
    for some, heard in zip(
        by_study.values(), await ask_grouped(models, "planner", questions), strict=True
    ):
        for n, finding in enumerate(some):
            said = heard[0].statistics[n] if isinstance(heard, list) else None
            yield finding, said and Statistics(**said.model_dump(exclude={"n"}))


def _with_figures(text: FullText, findings: Sequence[Weighed]) -> list[Numbered]:
    """The passages around the findings, those on the groups, and those that most look like tables of results."""
    near = [passage for finding in findings for passage in text.around(finding.location)]
    shown = [*near, *text.on_design, *text.richest_in(_OF_STATISTICS, MOST_PASSAGES)]
    return [passage for passage in text.passages if passage in shown]


async def _alike(
    effects: Sequence[Comparable],
    findings: Mapping[str, Weighed],
    studies: Mapping[str, Details],
    models: Models,
) -> AsyncIterator[tuple[tuple[str, Scale], Alike | None, list[Comparable]]]:
    """Only within one category and scale. The group is None where the model gave no usable reply."""
    by_kind = defaultdict[tuple[str, Scale], list[Comparable]](list)
    for effect in effects:
        by_kind[findings[effect.finding].counts_as, effect.scale].append(effect)
    kinds = {kind: some for kind, some in by_kind.items() if len({one.study for one in some}) > 1}

    def shown(one: Comparable) -> Result:
        outcome, population = findings[one.finding].outcome, studies[one.study].population
        return Result(study=one.study, outcome=outcome.zh, population=population.zh)

    questions = [[FindAlike(results=[*map(shown, some)])] for some in kinds.values()]
    for (kind, some), heard in zip(
        kinds.items(), await ask_grouped(models, "planner", questions), strict=True
    ):
        if heard is None or isinstance(heard, Failure):
            yield kind, None, some
            continue
        for group in heard[0].alike:
            yield (
                kind,
                group,
                [
                    some[m.n - 1] if m.higher_is_better else _turned(some[m.n - 1])
                    for m in group.members
                ],
            )


def _comparable(finding: Weighed, effect: Converted, statistics: Statistics | None) -> Comparable:
    yi, reach = round(effect.yi, _PLACES), NormalDist().inv_cdf(0.975) * math.sqrt(effect.vi)
    return Comparable(
        finding=finding.id,
        study=finding.study,
        scale=effect.scale,
        basis=effect.basis,
        yi=yi,
        vi=float(f"{effect.vi:.{_PLACES}g}"),
        ci=(round(yi - reach, _PLACES), round(yi + reach, _PLACES)),
        statistics=statistics,
    )


def _turned(effect: Comparable) -> Comparable:
    return effect.model_copy(update={"yi": -effect.yi, "ci": (-effect.ci[1], -effect.ci[0])})


def _agrees(effect: Comparable, finding: Weighed) -> bool:
    """If not, the groups or the sense of the measure were mistaken."""
    return {"positive": effect.yi > 0, "negative": effect.yi < 0, "neutral": True}[
        finding.direction
    ]


def _rounded(pooled: Pooled) -> Pooled:
    figures = json.loads(
        pooled.model_dump_json(), parse_float=lambda typed: round(float(typed), _PLACES)
    )
    return Pooled.model_validate(figures)
