"""The questions by which a claim is tried. None shows anything of another subsection."""

from collections.abc import Sequence
from typing import ClassVar, Literal, Self

from pipeline.contracts.base import Line, Model, Some, Text
from pipeline.contracts.claims import Criticism, Directness, Frame, Query, Stance
from pipeline.llm.questions.base import (
    Card,
    InvalidReplyError,
    Question,
    Reply,
    check_choice,
    check_quotations,
)
from pipeline.text.quoting import blank_notes, locate, only_words

SHORTEST_SPAN = 4
LONGEST_TERM = 6
LONGEST_SCOPE = 20
"""Of a period, region or group. The auditor sees them, so they must have no room for the claim."""


class Extract(Reply):
    n: int
    stance: Stance
    directness: Directness = "indirect"
    span: Line = ""
    reason: Text


class Framing(Frame, Reply):
    extracts: list[Extract]


class FrameClaim(Question[Framing]):
    prompt = "claim_frame"
    reply_type = Framing

    title: str
    argument: str
    kinds: dict[str, str]
    cards: list[Card]

    def check(self, reply: Framing) -> None:
        check_choice("kind", reply.kind, self.kinds)
        if not -3000 <= reply.first_year <= reply.last_year <= 2100:
            raise InvalidReplyError("first_year and last_year must be years, in that order")
        if max(map(len, (reply.period, reply.region, reply.group))) > LONGEST_SCOPE:
            raise InvalidReplyError(
                f"period, region and group have {LONGEST_SCOPE} characters each"
            )
        _check_numbers("extracts", [extract.n for extract in reply.extracts], len(self.cards))
        for extract, card in zip(reply.extracts, self.cards, strict=True):
            if extract.span or extract.stance != "neutral":
                _check_span(extract.n, extract.span, card)
        check_quotations([reply.claim, *(e.reason for e in reply.extracts)], self.cards)


class Shown(Model):
    """A source, with the words in it that bear on the claim."""

    card: Card
    span: str

    def brief(self) -> Self:
        """For a model with no room for the rest of the page."""
        return self.model_copy(update={"card": self.card.model_copy(update={"text": self.span})})


class Queries(Reply):
    queries: Some[Some[Text]]

    def check(self, most: int, longest: int) -> None:
        if len(self.queries) > most or max(map(len, self.queries)) > 3:
            raise InvalidReplyError(f"give at most {most} queries, of at most 3 terms each")
        for term in (term for query in self.queries for term in query):
            if not 0 < len(only_words(term)) <= longest:
                raise InvalidReplyError(f"a term has 1 to {longest} characters, unlike {term}")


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


class Candidate(Model):
    card: Card
    before: str
    after: str


class Counter(Reply):
    stance: ClassVar[Stance] = "contradicts"

    n: int
    check: str
    directness: Directness
    span: Text
    reason: Text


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
            _check_span(counter.n, counter.span, self.candidates[counter.n - 1].card)
            if reply.checks[counter.check].outcome == "passed":
                raise InvalidReplyError(f"{counter.check} has counter-evidence, so it cannot pass")
        notes = [
            *(counter.reason for counter in reply.counter_evidence),
            *(answer.note for answer in reply.checks.values()),
        ]
        cards = [*(shown.card for shown in self.anchors), *(c.card for c in self.candidates)]
        check_quotations(notes, cards)


class Appraisal(Criticism, Reply):
    n: int


class Appraisals(Reply):
    sources: list[Appraisal]


class AuditSources(Question[Appraisals]):
    """It has no field for the claim, or for the side that a source is on."""

    prompt = "claim_audit"
    reply_type = Appraisals

    period: str
    first_year: int
    last_year: int
    near_years: int
    modes: dict[str, str]
    genres: dict[str, str]
    sources: list[Shown]

    def check(self, reply: Appraisals) -> None:
        _check_numbers("sources", [source.n for source in reply.sources], len(self.sources))
        for source in reply.sources:
            check_choice("mode", source.mode, self.modes)
            check_choice("genre", source.genre, self.genres)
        check_quotations((s.remark for s in reply.sources), [shown.card for shown in self.sources])


class Limits(Reply):
    may_claim: Text
    may_not_claim: Text
    applies_to: Text
    would_change: Text


class SetBounds(Question[Limits]):
    prompt = "claim_bounds"
    reply_type = Limits

    frame: Frame
    verdict: str
    duty: str
    shortfalls: list[str]
    sources: list[str]
    doubts: list[str]

    @property
    def reply_allowance(self) -> int:
        return 1000

    def check(self, reply: Limits) -> None:
        check_quotations(dict(reply).values(), cards=[])


def _check_numbers(field: str, numbers: Sequence[int], count: int) -> None:
    if list(numbers) != list(range(1, count + 1)):
        raise InvalidReplyError(f"give {field} 1 to {count}, each once, in order")


def _check_span(number: int, words: str, card: Card) -> None:
    if not (span := locate(words, card.text)):
        raise InvalidReplyError(f"span {number} is not an unbroken stretch of its source: {words}")
    if len(only_words(words)) < min(SHORTEST_SPAN, len(only_words(card.text))):
        raise InvalidReplyError(f"span {number} needs at least {SHORTEST_SPAN} characters")
    base_text = blank_notes(card.text)
    if card.has_notes and only_words(base_text[span]) and not locate(words, base_text):
        raise InvalidReplyError(
            f"span {number} runs text and note together; copy the text without its notes, "
            "or words of one note alone"
        )
