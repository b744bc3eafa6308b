"""The questions of a decision project that weigh all its studies, and plan what follows."""

from collections.abc import Collection, Iterable
from typing import Literal, get_args

from pipeline.contracts.base import Model, Some
from pipeline.contracts.claims import Directness, Query
from pipeline.contracts.decisions import (
    Applicability,
    Boundaries,
    DecisionFrame,
    Direction,
    Moment,
    Pilot,
    Profile,
    Proposed,
    Trial,
    Wanted,
)
from pipeline.contracts.said import Said
from pipeline.llm.questions.base import InvalidReplyError, Question, Reply, check_choice
from pipeline.llm.questions.claims import Queries
from pipeline.llm.questions.studies import (
    Extracted,
    Numbered,
    check_figures,
    check_finding,
    prose_of,
)
from pipeline.text.figures import dois
from pipeline.text.quoting import only_words


class Framed(Reply):
    fields: dict[str, Said]
    essence: Said
    outcomes: Some[Wanted]
    include: Some[Said]
    exclude: list[Said]


class FrameDecision(Question[Framed]):
    """Shows no study, so that adding one never moves the criteria."""

    prompt = "decision_frame"
    reply_type = Framed

    question: str
    fields: dict[str, str]
    categories: dict[str, str]
    primary: list[str]

    def check(self, reply: Framed) -> None:
        if reply.fields.keys() != self.fields.keys():
            raise InvalidReplyError(f"give exactly these fields: {', '.join(self.fields)}")
        for wanted in reply.outcomes:
            check_choice("category", wanted.category, self.categories)
        if not any(wanted.category in self.primary for wanted in reply.outcomes):
            raise InvalidReplyError(f"name an outcome of {' or '.join(self.primary)}")


class Digest(Model):
    """A finding as later questions show it."""

    id: str
    design: str
    sample_size: str | None
    category: str
    direction: Direction
    directness: Directness
    in_scope: bool
    counts: bool
    span: str
    summary: str


class Case(Model):
    """All that is known so far. Every number that a reply gives must be in it."""

    frame: DecisionFrame
    studies: dict[str, Profile]
    findings: list[Digest]
    doubts: list[str] = []

    def check_ids(self, cited: Iterable[str], also: Collection[str] = ()) -> None:
        if odd := sorted(set(cited) - {finding.id for finding in self.findings} - set(also)):
            raise InvalidReplyError(f"these are not ids that were shown: {', '.join(odd)}")


class PlanDecisionChallenge(Question[Queries]):
    prompt = "decision_queries"
    reply_type = Queries

    frame: DecisionFrame
    languages: list[str]
    most: int

    def check(self, reply: Queries) -> None:
        reply.check(self.most, longest=40)


class Against(Extracted):
    check: str


class Doubt(Reply):
    outcome: Literal["passed", "caution", "failed"]
    note: Said
    findings: list[str] = []


class Doubts(Reply):
    counter_evidence: list[Against]
    checks: dict[str, Doubt]


class Hit(Numbered):
    study: str


class ChallengeDecision(Question[Doubts]):
    prompt = "decision_challenge"
    reply_type = Doubts

    case: Case
    queries: list[Query]
    hits: list[Hit]
    categories: dict[str, str]
    checks: dict[str, str]
    most: int

    def check(self, reply: Doubts) -> None:
        if reply.checks.keys() != self.checks.keys():
            raise InvalidReplyError(f"answer exactly these checks: {', '.join(self.checks)}")
        if len(reply.counter_evidence) > self.most:
            raise InvalidReplyError(f"give at most {self.most} pieces of counter-evidence")
        shown = self.case.model_dump_json()
        for counter in reply.counter_evidence:
            check_choice("check", counter.check, self.checks)
            if counter.direction == "positive":
                raise InvalidReplyError("counter-evidence is neutral or negative")
            passage = "".join(hit.text for hit in self.hits if hit.n == counter.n)
            check_finding(counter, self.hits, self.categories, passage)
        self.case.check_ids(i for doubt in reply.checks.values() for i in doubt.findings)
        check_figures(reply, " ".join([shown, *(hit.text for hit in self.hits)]))


class Drafted(Proposed, Reply):
    pass


class DraftVerdict(Question[Drafted]):
    prompt = "decision_verdict"
    reply_type = Drafted

    case: Case
    categories: dict[str, str]
    primary: list[str]

    def check(self, reply: Drafted) -> None:
        for claim in reply.may_claim:
            check_choice("category", claim.category, self.categories)
            self.case.check_ids(claim.findings)
        check_figures(reply, self.case.model_dump_json())


class Ruled(Model):
    verdict: str
    duty: str
    refuted_by: list[str]
    shortfalls: list[str]


class Applied(Boundaries, Reply):
    gaps: Some[Said]


class Apply(Question[Applied]):
    prompt = "decision_applicability"
    reply_type = Applied

    case: Case
    ruled: Ruled

    def check(self, reply: Applied) -> None:
        check_figures(reply, self.case.model_dump_json())


class Planned(Pilot, Reply):
    pass


class PlanPilot(Question[Planned]):
    prompt = "decision_intervention"
    reply_type = Planned

    case: Case
    ruled: Ruled
    applicability: Applicability

    def check(self, reply: Planned) -> None:
        rules = (*reply.phases, *reply.guardrails, *reply.stop_conditions)
        self.case.check_ids((i for rule in rules for i in rule.basis), self.applicability.gaps)
        _check_no_doi(reply)


class Designed(Trial, Reply):
    pass


class PlanEvaluation(Question[Designed]):
    prompt = "decision_evaluation"
    reply_type = Designed

    frame: DecisionFrame
    applicability: Applicability
    pilot: Pilot
    categories: dict[str, str]
    primary: list[str]
    unaided: list[str]
    """The categories that must be measured without the intervention's help."""

    def check(self, reply: Designed) -> None:
        if len(reply.measures) != len(get_args(Moment)):
            raise InvalidReplyError(f"give the measures {', '.join(get_args(Moment))}")
        for measure in (*reply.measures.values(), *reply.indicators):
            check_choice("category", measure.category, self.categories)
            if measure.assisted and measure.category in self.unaided:
                raise InvalidReplyError(f"{measure.category} must be measured with no assistance")
            if not any(c.isdigit() for c in only_words(measure.success.en + measure.stop.en)):
                raise InvalidReplyError(f"give thresholds in figures for: {measure.instrument.en}")
        for measure in reply.measures.values():
            check_choice(
                "the category of each of the four measures", measure.category, self.primary
            )
        weeks = [reply.measures[moment].week for moment in ("baseline", "post", "retention")]
        if weeks != sorted(set(weeks)):
            raise InvalidReplyError("baseline, post and retention must follow each other in time")
        _check_no_doi(reply)


def _check_no_doi(plan: Reply) -> None:
    """A plan's numbers are choices, and need no source. It has no reason to name a paper."""
    if found := dois(" ".join(prose_of(plan))):
        raise InvalidReplyError(f"cite findings by id in 'basis', and no DOI such as {found[0]}")
