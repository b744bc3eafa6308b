"""Step 6: a model drafts a verdict, and `appraisal.formula.judge` gives the one that holds."""

import hashlib
from collections.abc import Iterable
from typing import Any

from pipeline.appraisal.domain import meanings
from pipeline.contracts.artifact import Artifact
from pipeline.contracts.attachments import OptionalFile
from pipeline.decision.corrections import corrected
from pipeline.decision.files import FINDINGS, METHODOLOGY, SKEPTIC, SOURCES, DecisionDomainFile
from pipeline.decision.flow import Flow
from pipeline.decision.gate import GateInputs
from pipeline.decision.graph import evidence_graph
from pipeline.decision.models import (
    DecisionFrame,
    Extraction,
    FinalVerdict,
    Finding,
    GateReport,
    Methodology,
    Proposed,
    RawVerdict,
    Skeptic,
    Study,
)
from pipeline.decision.texts import check_figures
from pipeline.decision.weights import Case, case_of, weigh
from pipeline.llm.models import Models, ask_grouped
from pipeline.llm.question import Question, Reply, check_choice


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


async def draft_verdict(
    frame: DecisionFrame,
    findings: Iterable[Finding],
    extractions: list[Extraction],
    skeptic: Skeptic,
    methodology: Methodology,
    *,
    domain: DecisionDomainFile,
    reclassings: OptionalFile,
    models: Models,
) -> RawVerdict:
    rules = domain.read()
    weighed = weigh([*findings, *skeptic.counter_evidence], extractions, methodology, rules)
    weighed = corrected(weighed, reclassings, rules)
    question = DraftVerdict(
        case=case_of(frame, weighed, extractions, rules, skeptic, methodology),
        categories=meanings(rules.outcomes),
        primary=rules.primary,
    )
    (heard,) = await ask_grouped(models, "writer", [[question] if weighed else []])
    return RawVerdict(draft=heard[0] if isinstance(heard, list) else heard)


def give_verdict(
    frame: DecisionFrame,
    findings: Iterable[Finding],
    extractions: list[Extraction],
    skeptic: Skeptic,
    methodology: Methodology,
    studies: Iterable[Study],
    raw: RawVerdict,
    flow: Flow | None,
    *,
    domain: DecisionDomainFile,
    reclassings: OptionalFile,
    synthesis: bool,
) -> tuple[GateReport, FinalVerdict]:
    rules = domain.read()
    weighed = weigh([*findings, *skeptic.counter_evidence], extractions, methodology, rules)
    weighed = corrected(weighed, reclassings, rules)
    missing = flow.missing if flow else None
    record = GateInputs(
        frame, list(studies), extractions, weighed, skeptic, methodology, raw, rules, missing
    )
    (verdict, confidence, _), report = record.adjudicate()
    draft = record.draft
    bound: dict[Artifact[Any], object] = {
        SOURCES: studies,
        FINDINGS: findings,
        SKEPTIC: skeptic,
        METHODOLOGY: methodology,
    }
    hashes = {
        file.name: hashlib.sha256(b"".join(file.encode(value))).hexdigest()
        for file, value in bound.items()
    }
    final = FinalVerdict(
        question=frame.question,
        verdict=verdict,
        confidence=confidence,
        draft_verdict=draft.verdict if draft else None,
        review=skeptic.review,
        evidence_sha256=hashes[FINDINGS.name],
        bound_to=hashes,
        gate=report.items,
        may_claim=[*filter(record.is_aligned, draft.may_claim)] if draft else [],
        may_not_claim=draft.may_not_claim if draft else [],
        would_change=draft.would_change if draft else [],
        supporting_studies=sorted({said.witness for said in record.support}),
        contrary_studies=sorted({said.witness for said in record.contrary}),
        refuted_by=record.refuted_by,
        studies={study.id: study.status for study in studies},
        findings=weighed,
        missing=missing,
        simulated=[
            study.id for study in studies if study.origin and study.origin.kind == "simulated"
        ],
    )
    revision = (
        evidence_graph(final, studies, extractions, methodology).revision if synthesis else None
    )
    return report, final.model_copy(update={"revision": revision})
