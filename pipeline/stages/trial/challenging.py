"""The skeptic searches the whole scope for counter-evidence, and answers a fixed checklist."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pipeline.contracts.claims import Challenge, Challenged, Check, Frame, Framed, Search
from pipeline.contracts.domain import Domain, DomainFile
from pipeline.contracts.dossier import Page, pages_among
from pipeline.contracts.evidence import Evidence
from pipeline.contracts.screening import Failure, Fragment, Record
from pipeline.contracts.sources import Locator, Piece
from pipeline.llm.protocols import Models
from pipeline.llm.questions.claims import (
    Candidate,
    ChallengeClaim,
    Counter,
    Objections,
    PlanChallenge,
)
from pipeline.stages.cards import card, portions
from pipeline.stages.pool import MARGIN
from pipeline.stages.trial.exhibits import exhibit, shown
from pipeline.stages.trial.hearing import WORST_FIRST, hear, meanings, warn_of_self_review
from pipeline.stages.trial.searching import Hunt, search
from pipeline.templating import Phrasebook

say = Phrasebook("trial")

_MOST_TITLES = 60


async def challenge_claims(
    framed: list[Framed],
    evidence: Evidence,
    consensus: list[Record],
    verified: list[Record],
    fragments: Iterable[Fragment],
    locators: Iterable[Locator],
    *,
    domain: DomainFile,
    self_review: bool,
    models: Models,
) -> list[Challenged]:
    rules = domain.read()
    plans = await hear(models, "skeptic", [[*_plan(claim, evidence, rules)] for claim in framed])
    withdrawn = _withdrawn(evidence, [*consensus, *verified])
    hunts = {
        claim.number: Hunt(
            plan[0].queries,
            rules.search.pages,
            aside=withdrawn.union(*(anchor.piece_ids for anchor in claim.exhibits)),
        )
        for claim, plan in zip(framed, plans, strict=True)
        if isinstance(plan, list)
    }
    if not hunts:
        return [plan if isinstance(plan, Failure) else None for plan in plans]
    if self_review:
        warn_of_self_review()

    search(list(hunts.values()), fragments)
    wanted = {piece_id for hunt in hunts.values() for piece_id in hunt.piece_ids}
    pages = pages_among(map(Piece, fragments, locators), lambda p, _: p.locator.piece_id in wanted)
    skeptic = _Skeptic(rules, evidence, {p.locator.piece_id: p for p in pages}, hunts, models)
    heard = await hear(models, "skeptic", [skeptic.questions(claim) for claim in framed])
    return [
        skeptic.challenge(claim, replies)
        if isinstance(replies, list)
        else replies or (plan if isinstance(plan, Failure) else None)
        for claim, plan, replies in zip(framed, plans, heard, strict=True)
    ]


def _plan(claim: Framed, evidence: Evidence, rules: Domain) -> Iterator[PlanChallenge]:
    if isinstance(claim.frame, Frame):
        titles = list(dict.fromkeys(book.title for book in evidence.books.values()))
        yield PlanChallenge(
            frame=claim.frame,
            spans=[anchor.span for anchor in claim.exhibits if anchor.span],
            titles=titles if len(titles) <= _MOST_TITLES else [],
            most=rules.search.queries,
        )


def _withdrawn(evidence: Evidence, screened: list[Record]) -> set[str]:
    """What the person rejected or deleted must not come back into the paper this way."""
    rejected = (piece_id for piece_id, _ in evidence.review.rulings)
    return {*rejected, *(record.piece_id for record in screened)} - evidence.by_id.keys()


@dataclass(frozen=True)
class _Skeptic:
    rules: Domain
    evidence: Evidence
    pages: Mapping[str, Page]
    hunts: Mapping[str, Hunt]
    models: Models

    def questions(self, claim: Framed) -> list[ChallengeClaim]:
        hunt = self.hunts.get(claim.number)
        if not (hunt and isinstance(claim.frame, Frame)):
            return []
        question = ChallengeClaim(
            frame=claim.frame,
            anchors=[shown(anchor, self.evidence) for anchor in claim.exhibits],
            queries=hunt.queries,
            candidates=[],
            checks=meanings(self.rules.checks),
            most=self.rules.search.counter_evidence,
        )

        def about(some: list[Candidate]) -> ChallengeClaim:
            return question.model_copy(update={"candidates": some})

        candidates = [self._candidate(self.pages[piece_id]) for piece_id in hunt.piece_ids]
        if not all(self.models.fits("skeptic", about([one])) for one in candidates):
            question = question.model_copy(
                update={"anchors": [a.brief() for a in question.anchors]}
            )
        rounds = portions(candidates, lambda some: self.models.fits("skeptic", about(some)))
        return [*map(about, rounds)] or [question]

    def challenge(self, claim: Framed, replies: Sequence[Objections]) -> Challenge:
        """Of a claim that took several rounds, each check has its worst outcome."""
        hunt = self.hunts[claim.number]
        found = {
            question.candidates[counter.n - 1].card.piece_ids[0]: counter
            for question, reply in zip(self.questions(claim), replies, strict=True)
            for counter in reply.counter_evidence
        }
        searched = sum(reading.fragments + reading.unread for reading in self.evidence.readings)
        return Challenge(
            search=Search(
                queries=hunt.queries,
                pages_searched=searched,
                pages_read=hunt.piece_ids,
                checks=[_check(name, replies, found) for name in self.rules.checks],
                finding=say("finding", searched=searched, read=len(hunt.piece_ids), found=found),
            ),
            exhibits=[
                exhibit([self.pages[i].witness(self.evidence.books)], counter)
                for i, counter in found.items()
            ],
        )

    def _candidate(self, page: Page) -> Candidate:
        return Candidate(
            card=card([page.witness(self.evidence.books)]),
            before=page.before.text[-MARGIN:] if page.before else "",
            after=page.after.text[:MARGIN] if page.after else "",
        )


def _check(name: str, replies: Sequence[Objections], found: Mapping[str, Counter]) -> Check:
    answer = min((r.checks[name] for r in replies), key=lambda a: WORST_FIRST.index(a.outcome))
    piece_ids = [piece_id for piece_id, counter in found.items() if counter.check == name]
    return Check(
        check=name,
        outcome=answer.outcome,
        basis="evidence" if piece_ids else "reasoning",
        note=answer.note,
        piece_ids=piece_ids,
    )
