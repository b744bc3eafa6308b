"""The twelve items that a verdict must pass before it is final."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import get_args

from pipeline.appraisal.formula import Judgment, Testimony, judge, refutes
from pipeline.appraisal.grades import Grade, Ruling, State
from pipeline.decision.domain import DecisionDomain
from pipeline.decision.models import (
    Assertion,
    DecisionFrame,
    DecisionGate,
    Extraction,
    GateReport,
    Methodology,
    Missing,
    Proposed,
    RawVerdict,
    Skeptic,
    Study,
    Weighed,
)
from pipeline.decision.weights import counted_studies
from pipeline.llm.failures import Failure

_BOLDNESS = {"REJECT": 0, "INSUFFICIENT_EVIDENCE": 1, "PILOT": 2, "ADOPT": 3}

_Outcome = bool | list[str] | None
"""Whether an item passed; or the causes of its failure, if there are any; or None if it did not run."""


@dataclass(frozen=True)
class GateInputs:
    frame: DecisionFrame
    studies: Sequence[Study]
    extractions: Sequence[Extraction]
    findings: Sequence[Weighed]
    skeptic: Skeptic
    methodology: Methodology
    raw: RawVerdict
    rules: DecisionDomain
    missing: Missing | None = None

    @property
    def draft(self) -> Proposed | None:
        return self.raw.draft if isinstance(self.raw.draft, Proposed) else None

    @property
    def support(self) -> list[Testimony]:
        return [self._testimony(f, self._is_primary(f)) for f in self._counted("positive")]

    @property
    def contrary(self) -> list[Testimony]:
        """No effect on a primary outcome tells against it too, but cannot refute it."""
        return [
            *map(self._against, self._counted("negative")),
            *(self._testimony(f, False) for f in self._counted("neutral") if self._is_primary(f)),
        ]

    @property
    def refuted_by(self) -> list[str]:
        formula = self.rules.confidence
        return [f.id for f in self._counted("negative") if refutes(self._against(f), formula)]

    def is_aligned(self, claim: Assertion) -> bool:
        fitting = {f.id for f in self._counted(claim.direction) if f.counts_as == claim.category}
        return fitting.issuperset(claim.findings)

    def adjudicate(self) -> tuple[Judgment, GateReport]:
        """The last two items hold the model's draft against what the first ten allow."""
        outcomes = dict(self._outcomes())
        allowed = self._judge({**outcomes, "confidence": True, "action": True})
        grades: tuple[Grade, ...] = get_args(Grade)
        outcomes["confidence"] = outcomes["action"] = None
        if draft := self.draft:
            outcomes["confidence"] = grades.index(draft.confidence) <= grades.index(
                allowed.confidence.level
            )
            outcomes["action"] = _BOLDNESS[draft.verdict] <= _BOLDNESS[allowed.verdict]
        return self._judge(outcomes), GateReport(
            items={item: _state(outcome) for item, outcome in outcomes.items()},
            causes={item: o for item, o in outcomes.items() if isinstance(o, list) and o},
        )

    def verdict_if(self, finding: Weighed, traits: Mapping[str, object]) -> Ruling:
        """Were it classed so. Claims that fit their findings are taken to be reworded to fit again."""
        findings = [f.model_copy(update=traits) if f is finding else f for f in self.findings]
        raw = self.raw
        if self.draft and all(map(self.is_aligned, self.draft.may_claim)):
            raw = RawVerdict(draft=self.draft.model_copy(update={"may_claim": []}))
        return replace(self, findings=findings, raw=raw).adjudicate()[0].verdict

    def _outcomes(self) -> Iterator[tuple[DecisionGate, _Outcome]]:
        rules, counted = self.rules, counted_studies(self.extractions)
        wanted = {outcome.category for outcome in self.frame.outcomes}
        yield (
            "frame",
            self.frame.fields.keys() >= rules.frame.keys() and not wanted.isdisjoint(rules.primary),
        )

        unresolved = [study.id for study in self.studies if study.status == "unresolved"]
        unresolved += ["literature"] * bool(self.missing and self.missing.is_much)
        yield "sources", unresolved or bool(self.extractions)
        unread = [one.study for one in self.extractions if isinstance(one.details, Failure)]
        yield "evidence", unread or bool(self.findings)
        yield (
            "deduplication",
            [
                s.id
                for s in self.studies
                if s.id in counted and not counted.keys().isdisjoint(s.overlaps)
            ],
        )

        objections = [check.check for check in self.skeptic.checks if check.outcome == "failed"]
        unchallenged = False if self.skeptic.failure else None
        yield "counter_search", objections if self.skeptic.checks else unchallenged
        audits = self.methodology.studies
        unaudited = [name for name, audit in audits.items() if not isinstance(audit, dict)]
        yield "method_audit", unaudited if any(audits.values()) else None

        claims = self.draft.may_claim if self.draft else ()
        unfounded = [i for claim in claims if not self.is_aligned(claim) for i in claim.findings]
        yield "claim_alignment", unfounded if self.draft else None

        primary = [finding for finding in self._counted("positive") if self._is_primary(finding)]
        least = rules.confidence.decisive_quality
        decisive = [f for f in primary if f.directness == "direct" and f.quality >= least]
        yield "outcome_mapping", bool(decisive)
        yield "scope_boundary", any(finding.in_scope for finding in decisive)
        yield "independent_studies", len({f.study for f in primary}) >= rules.studies_needed

    def _judge(self, outcomes: dict[DecisionGate, _Outcome]) -> Judgment:
        gate = {str(item): _state(outcome) for item, outcome in outcomes.items()}
        return judge(self.support, self.contrary, self.rules.studies_needed, gate, self.rules)

    def _counted(self, direction: str) -> list[Weighed]:
        return [f for f in self.findings if f.quality > 0 and f.direction == direction]

    def _is_primary(self, finding: Weighed) -> bool:
        return self.rules.outcomes[finding.counts_as].primary

    def _against(self, finding: Weighed) -> Testimony:
        return self._testimony(finding, self.rules.outcomes[finding.counts_as].refutes)

    def _testimony(self, finding: Weighed, can_decide: bool) -> Testimony:
        directness = finding.directness if can_decide else "indirect"
        weight = self.rules.directness[directness].weight
        return Testimony(finding.study, finding.quality, weight, directness == "direct")


def _state(outcome: _Outcome) -> State:
    if outcome is None:
        return "not_run"
    return "passed" if outcome in (True, []) else "failed"
