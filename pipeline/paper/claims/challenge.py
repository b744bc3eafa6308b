"""The skeptic searches the whole scope for counter-evidence, and answers a fixed checklist."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pipeline.appraisal.domain import meanings
from pipeline.appraisal.grades import WORST_FIRST, Query
from pipeline.appraisal.skeptic import CounterSearch, Queries, run_searches, warn_of_self_review
from pipeline.contracts.base import Model, Text
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.corpus.index.sieve import Sieve
from pipeline.corpus.pieces import Fragment, Locator, Piece
from pipeline.llm.failures import Failure
from pipeline.llm.models import Models, ask_grouped
from pipeline.llm.question import InvalidReplyError, Question, Reply, check_choice, portions
from pipeline.manuscript.cards import Card, card_of, check_quotations
from pipeline.paper.claims.domain import PaperDomain
from pipeline.paper.claims.exhibits import Counter, Shown, check_span, exhibit, shown_source
from pipeline.paper.claims.models import (
    Challenge,
    Challenged,
    Check,
    Frame,
    Framed,
    Search,
)
from pipeline.paper.files import DomainFile
from pipeline.screening.dossier import Page, pages_among
from pipeline.screening.evidence import Evidence
from pipeline.screening.pool import MARGIN
from pipeline.screening.verdicts import Record

say = Phrasebook("paper/trial")

LONGEST_TERM = 6

_MOST_TITLES = 60


class PlanChallenge(Question[Queries]):
    prompt = "claim_queries"
    reply_type = Queries

    frame: Frame
    spans: list[str]
    titles: list[str]
    """The books that will be searched, or none if they are too many to name."""
    most: int

    @property
    def reply_allowance(self) -> int:
        return 600

    def check(self, reply: Queries) -> None:
        reply.check(self.most, LONGEST_TERM)

    def stand_in(self) -> Queries:
        return Queries(queries=[[span[:2]] for span in self.spans or [self.frame.claim]])


class Candidate(Model):
    card: Card
    before: str
    after: str


class Answer(Reply):
    outcome: Literal["passed", "caution", "failed"]
    note: Text


class Objections(Reply):
    counter_evidence: list[Counter]
    checks: dict[str, Answer]


class ChallengeClaim(Question[Objections]):
    prompt = "claim_challenge"
    reply_type = Objections

    frame: Frame
    anchors: list[Shown]
    queries: list[Query]
    candidates: list[Candidate]
    checks: dict[str, str]
    most: int

    def check(self, reply: Objections) -> None:
        if reply.checks.keys() != self.checks.keys():
            raise InvalidReplyError(f"answer exactly these checks: {', '.join(self.checks)}")
        numbers = [counter.n for counter in reply.counter_evidence]
        if len(numbers) > min(self.most, len(set(numbers))):
            raise InvalidReplyError(
                f"give at most {self.most} pages as counter-evidence, each once"
            )
        for counter in reply.counter_evidence:
            if not 1 <= counter.n <= len(self.candidates):
                raise InvalidReplyError(f"no page {counter.n} was shown; do not cite from memory")
            check_choice("check", counter.check, self.checks)
            check_span(counter.n, counter.span, self.candidates[counter.n - 1].card)
            if reply.checks[counter.check].outcome == "passed":
                raise InvalidReplyError(f"{counter.check} has counter-evidence, so it cannot pass")
        notes = [
            *(counter.reason for counter in reply.counter_evidence),
            *(answer.note for answer in reply.checks.values()),
        ]
        cards = [*(shown.card for shown in self.anchors), *(c.card for c in self.candidates)]
        check_quotations(notes, cards)

    @property
    def reach(self) -> float:
        """A verdict may change, and with it one section."""
        return 1 / 8

    def stand_in(self) -> Objections:
        passed = Answer(outcome="passed", note=self.frame.claim)
        return Objections(counter_evidence=[], checks=dict.fromkeys(self.checks, passed))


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
    sieve: Sieve,
    models: Models,
) -> list[Challenged]:
    rules = domain.read()
    plans = await ask_grouped(
        models, "skeptic", [[*_plan(claim, evidence, rules)] for claim in framed]
    )
    withdrawn = withdrawn_from(evidence, [*consensus, *verified])
    searches = {
        claim.number: CounterSearch(
            plan[0].queries,
            rules.search.pages,
            aside=withdrawn.union(*(anchor.piece_ids for anchor in claim.exhibits)),
        )
        for claim, plan in zip(framed, plans, strict=True)
        if isinstance(plan, list)
    }
    if not searches:
        return [plan if isinstance(plan, Failure) else None for plan in plans]
    if self_review:
        warn_of_self_review()

    run_searches(list(searches.values()), fragments, sieve)
    wanted = {piece_id for search in searches.values() for piece_id in search.piece_ids}
    pages = pages_among(map(Piece, fragments, locators), lambda p, _: p.locator.piece_id in wanted)
    skeptic = _Skeptic(rules, evidence, {p.locator.piece_id: p for p in pages}, searches, models)
    heard = await ask_grouped(models, "skeptic", [skeptic.questions(claim) for claim in framed])
    return [
        skeptic.challenge(claim, replies)
        if isinstance(replies, list)
        else replies or (plan if isinstance(plan, Failure) else None)
        for claim, plan, replies in zip(framed, plans, heard, strict=True)
    ]


def _plan(claim: Framed, evidence: Evidence, rules: PaperDomain) -> Iterator[PlanChallenge]:
    if isinstance(claim.frame, Frame):
        titles = list(dict.fromkeys(book.title for book in evidence.books.values()))
        yield PlanChallenge(
            frame=claim.frame,
            spans=[anchor.span for anchor in claim.exhibits if anchor.span],
            titles=titles if len(titles) <= _MOST_TITLES else [],
            most=rules.search.queries,
        )


def _pages_in_scope(evidence: Evidence) -> int:
    return sum(reading.fragments + reading.unread for reading in evidence.readings)


def searched_again(old: Challenge, search: CounterSearch, evidence: Evidence) -> Challenge:
    """With the counts of a new scope, in which there was nothing more to read."""
    searched, found = _pages_in_scope(evidence), {e.piece_ids[0]: e for e in old.exhibits}
    finding = say("finding", searched=searched, read=len(old.search.pages_read), found=found)
    counts = {"queries": search.queries, "pages_searched": searched, "finding": finding}
    return old.model_copy(update={"search": old.search.model_copy(update=counts)})


def withdrawn_from(evidence: Evidence, screened: list[Record]) -> set[str]:
    """What the person rejected or deleted must not come back into the paper this way."""
    rejected = (piece_id for piece_id, _ in evidence.review.rulings)
    return {*rejected, *(record.piece_id for record in screened)} - evidence.by_id.keys()


@dataclass(frozen=True)
class _Skeptic:
    rules: PaperDomain
    evidence: Evidence
    pages: Mapping[str, Page]
    searches: Mapping[str, CounterSearch]
    models: Models

    def questions(self, claim: Framed) -> list[ChallengeClaim]:
        search = self.searches.get(claim.number)
        if not (search and isinstance(claim.frame, Frame)):
            return []
        question = ChallengeClaim(
            frame=claim.frame,
            anchors=[shown_source(anchor, self.evidence) for anchor in claim.exhibits],
            queries=search.queries,
            candidates=[],
            checks=meanings(self.rules.checks),
            most=self.rules.search.counter_evidence,
        )

        def about(some: list[Candidate]) -> ChallengeClaim:
            return question.model_copy(update={"candidates": some})

        candidates = [self._candidate(self.pages[piece_id]) for piece_id in search.piece_ids]
        if not all(self.models.fits("skeptic", about([one])) for one in candidates):
            question = question.model_copy(
                update={"anchors": [a.brief() for a in question.anchors]}
            )
        rounds = portions(candidates, lambda some: self.models.fits("skeptic", about(some)))
        return [*map(about, rounds)] or [question]

    def challenge(self, claim: Framed, replies: Sequence[Objections]) -> Challenge:
        """Of a claim that took several rounds, each check has its worst outcome."""
        search = self.searches[claim.number]
        found = {
            question.candidates[counter.n - 1].card.piece_ids[0]: counter
            for question, reply in zip(self.questions(claim), replies, strict=True)
            for counter in reply.counter_evidence
        }
        searched = _pages_in_scope(self.evidence)
        return Challenge(
            search=Search(
                queries=search.queries,
                pages_searched=searched,
                pages_read=search.piece_ids,
                checks=[_check(name, replies, found) for name in self.rules.checks],
                finding=say("finding", searched=searched, read=len(search.piece_ids), found=found),
            ),
            exhibits=[
                exhibit([self.pages[i].witness(self.evidence.books)], counter)
                for i, counter in found.items()
            ],
        )

    def _candidate(self, page: Page) -> Candidate:
        return Candidate(
            card=card_of(
                [
                    self.evidence.by_id.get(page.locator.piece_id)
                    or page.witness(self.evidence.books)
                ]
            ),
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
