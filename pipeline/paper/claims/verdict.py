"""Code gives each claim its verdict. Only then does a model say what may still be claimed."""

import re
from collections.abc import Iterator, Sequence

from pipeline.appraisal.formula import Testimony, count_witnesses, judge
from pipeline.appraisal.grades import State
from pipeline.contracts.attachments import OptionalFile
from pipeline.contracts.base import Text
from pipeline.contracts.editions import ReadingRule, ReadingRules
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.llm.failures import Failure
from pipeline.llm.models import Models, ask_grouped
from pipeline.llm.question import Question, Reply
from pipeline.manuscript.cards import check_quotations
from pipeline.paper.claims.brief import describe, doubts
from pipeline.paper.claims.domain import PaperDomain
from pipeline.paper.claims.models import (
    Audited,
    Bounds,
    Challenge,
    Challenged,
    Check,
    Claim,
    Claims,
    Frame,
    Framed,
    Parallel,
    Source,
    Stance,
    Witnesses,
    shortfalls,
)
from pipeline.paper.claims.overrulings import overrule
from pipeline.paper.claims.witnesses import Reuse, weigh
from pipeline.paper.files import DomainFile
from pipeline.screening.evidence import Evidence
from pipeline.text.folding import fold

say = Phrasebook("paper/trial")

_SILENCE = "silence"
_FROM_SILENCE = re.compile(
    "[不未]见|[不未失缺]载|阙如|只字|[没无]有?[^，。；]{0,10}(?:记载|记录|著录|提[到及])"
    "|[不未][曾尝]?(?:记载|记录|著录|提[到及]|言及|出现|立传)|(?:没有|不|未)为[^，。；]{1,8}立传|无传|仅见|只见"
)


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

    def stand_in(self) -> Limits:
        return Limits(**dict.fromkeys(Limits.model_fields, self.frame.claim))


async def rule_on_claims(
    framed: list[Framed],
    challenges: list[Challenged],
    audits: list[Audited],
    parallels: list[Parallel],
    evidence: Evidence,
    *,
    domain: DomainFile,
    self_review: bool,
    overrulings: OptionalFile,
    rules: ReadingRules,
    models: Models,
    earlier: Sequence[Claim] = (),
) -> Claims:
    """The bounds of an `earlier` claim stand while it has the same frame, verdict and doubts."""
    standards, reuse = domain.read(), Reuse(parallels, evidence)
    if ReadingRule.STRUCTURE in rules:
        challenges = [
            _with_silence(*pair, evidence, standards)
            for pair in zip(framed, challenges, strict=True)
        ]
    tried = [
        _adjudicate(*record, evidence, reuse, standards, self_review)
        for record in zip(framed, challenges, audits, strict=True)
    ]
    claims = overrule(tried, overrulings, standards)
    kept = [next(_kept(claim, earlier), None) for claim in claims]
    asked = [[] if old else [*_question(c, standards)] for c, old in zip(claims, kept, strict=True)]
    heard = await ask_grouped(models, "planner", asked)
    return Claims(
        domain=standards.name,
        formula=say("formula", formula=standards.confidence),
        claims=[
            *map(_with_limits, claims, (old or new for old, new in zip(kept, heard, strict=True)))
        ],
        parallels=parallels,
    )


def _with_silence(
    framed: Framed, challenge: Challenged, evidence: Evidence, rules: PaperDomain
) -> Challenged:
    """Nothing follows from the silence of a book that was not all read.

    The claim's own words show that it argues so, or the skeptic's objection does. A claim that
    names books is held to those, and any other to all in scope.
    """
    if not (isinstance(challenge, Challenge) and isinstance(framed.frame, Frame)):
        return challenge  # it cannot pass in any case
    claim, checks = fold(framed.frame.claim + framed.sub_section_argument), challenge.search.checks
    is_objected = any(check.check == _SILENCE and check.outcome == "failed" for check in checks)
    named = [book for book in evidence.books.values() if f"《{fold(book.title)}" in claim]
    partial = [book for book in named or evidence.books.values() if book.is_partial]
    if not (partial and (is_objected or _FROM_SILENCE.search(claim))):
        return challenge
    name = _SILENCE if _SILENCE in rules.checks else next(iter(rules.checks))
    note = say("silence", books=partial)
    failed = Check(check=name, outcome="failed", basis="reasoning", note=note, piece_ids=[])
    others = [check for check in checks if check.check != _SILENCE]
    search = challenge.search.model_copy(update={"checks": [*others, failed]})
    return challenge.model_copy(update={"search": search})


def _adjudicate(
    framed: Framed,
    challenge: Challenged,
    audit: Audited,
    evidence: Evidence,
    reuse: Reuse,
    rules: PaperDomain,
    self_review: bool,
) -> Claim:
    frame = framed.frame if isinstance(framed.frame, Frame) else None
    search = challenge.search if isinstance(challenge, Challenge) else None
    criticisms = audit if isinstance(audit, list) else None
    sources = weigh(frame, framed.exhibits_with(challenge), criticisms, evidence, reuse, rules)
    support, contrary = ([*_testimony(sources, s, rules)] for s in ("supports", "contradicts"))
    needed = rules.kinds[frame.kind].witnesses if frame else None

    steps: dict[str, State] = {
        "framed": _state(framed.frame),
        "challenged": _state(challenge),
        "audited": _state(audit),
        "withstood": "not_run",
    }
    if search:
        objected = any(check.outcome == "failed" for check in search.checks)
        steps["withstood"] = "failed" if objected else "passed"
    elif not contrary:  # there is none only because no one looked
        steps["uncontested"] = "not_run"
    if not frame:
        steps["decisive"] = steps["corroborated"] = "not_run"
    verdict, confidence, gate = judge(support, contrary, needed or 1, steps, rules)

    outcomes = {"frame": framed.frame, "challenge": challenge, "audit": audit}
    return Claim(
        number=framed.number,
        sub_section_title=framed.sub_section_title,
        sub_section_argument=framed.sub_section_argument,
        verdict=verdict,
        label=rules.verdicts[verdict].zh,
        review=("self-review" if self_review else "independent") if search else "not_run",
        frame=frame,
        bounds=Bounds(
            may_claim=rules.verdicts[verdict].duty if frame else say("may_claim"),
            may_not_claim=say("may_not_claim", frame=frame),
            applies_to=say("applies_to", frame=frame),
            would_change=[rules.gate[i].remedy for i in shortfalls(gate)],
        ),
        confidence=confidence,
        witnesses=Witnesses(
            independent=len({source.witness for source in sources} - {None}),
            supporting=count_witnesses(support),
            contrary=count_witnesses(contrary),
            needed=needed,
        ),
        gate=gate,
        sources=sources,
        challenge=search,
        failures={step: o for step, o in outcomes.items() if isinstance(o, Failure)},
    )


def _testimony(
    sources: Sequence[Source], stance: Stance, rules: PaperDomain
) -> Iterator[Testimony]:
    for source in sources:
        if source.witness and source.directness and source.stance == stance:
            weight = rules.directness[source.directness].weight
            yield Testimony(source.witness, source.quality, weight, source.directness == "direct")


def _state(outcome: object) -> State:
    return "not_run" if outcome is None else "failed" if isinstance(outcome, Failure) else "passed"


def _question(claim: Claim, rules: PaperDomain) -> Iterator[SetBounds]:
    if claim.frame:
        yield SetBounds(
            frame=claim.frame,
            verdict=claim.label,
            duty=rules.verdicts[claim.verdict].duty,
            shortfalls=[rules.gate[i].zh for i in claim.shortfalls],
            sources=[describe(source, rules) for source in claim.sources],
            doubts=doubts(claim, rules),
        )


def _kept(claim: Claim, earlier: Sequence[Claim]) -> Iterator[list[Limits]]:
    def footing(one: Claim) -> object:
        return one.frame, one.verdict, one.gate, one.challenge and one.challenge.checks

    for old in earlier:
        if claim.frame and footing(old) == footing(claim) and not old.failures:
            said = old.bounds.model_dump() | {"would_change": old.bounds.would_change[0]}
            yield [Limits(**said)]


def _with_limits(claim: Claim, heard: list[Limits] | Failure | None) -> Claim:
    """Without a reply, the bounds that code gave stand."""
    if isinstance(heard, Failure):
        return claim.model_copy(update={"failures": claim.failures | {"bounds": heard}})
    if not heard:
        return claim
    changes = [heard[0].would_change, *claim.bounds.would_change]
    bounds = Bounds(**heard[0].model_dump() | {"would_change": changes})
    return claim.model_copy(update={"bounds": bounds})
