"""All that a decision project found, in one file."""

from collections import Counter
from collections.abc import Iterable
from operator import not_
from typing import Literal, get_args

from pydantic import Field

from pipeline.contracts.base import Model
from pipeline.decision.flow import Flow
from pipeline.decision.hinges import Hinges
from pipeline.decision.models import (
    Applicability,
    DecisionFrame,
    Direction,
    Evaluation,
    Extraction,
    FinalVerdict,
    GateReport,
    Intervention,
    Methodology,
    RawVerdict,
    Skeptic,
    Study,
)
from pipeline.decision.synthesis import Synthesis
from pipeline.decision.weights import counted_studies


class DecisionResult(Model):
    """`result.json`, from which the report takes every number."""

    version: Literal[1] = 1
    frame: DecisionFrame
    counts: dict[str, int]
    sources: list[Study]
    extractions: list[Extraction]
    skeptic: Skeptic
    methodology: Methodology
    raw_verdict: RawVerdict
    gate_report: GateReport
    final_verdict: FinalVerdict
    applicability: Applicability
    intervention: Intervention
    evaluation: Evaluation
    flow: Flow | None = Field(default=None, exclude_if=not_)
    synthesis: Synthesis | None = Field(default=None, exclude_if=not_)
    hinges: Hinges | None = Field(default=None, exclude_if=not_)
    tally: dict[str, dict[Direction, int]] | None = Field(
        default=None, exclude_if=lambda tally: tally is None
    )
    """By category and direction, the studies with a finding that counts."""


def gather_result(
    frame: DecisionFrame,
    studies: Iterable[Study],
    extractions: list[Extraction],
    skeptic: Skeptic,
    methodology: Methodology,
    raw: RawVerdict,
    gate: GateReport,
    final: FinalVerdict,
    applicability: Applicability,
    intervention: Intervention,
    evaluation: Evaluation,
    flow: Flow | None,
    synthesis: Synthesis | None,
    hinges: Hinges | None,
) -> DecisionResult:
    statuses = Counter(study.status for study in studies)
    return DecisionResult(
        frame=frame,
        counts={
            "files": statuses.total(),
            "studies": len(counted_studies(extractions)),
            "findings": len(final.findings),
            "supporting": len(final.supporting_studies),
            "contrary": len(final.contrary_studies),
            "unresolved": statuses["unresolved"],
        },
        sources=list(studies),
        extractions=extractions,
        skeptic=skeptic,
        methodology=methodology,
        raw_verdict=raw,
        gate_report=gate,
        final_verdict=final,
        applicability=applicability,
        intervention=intervention,
        evaluation=evaluation,
        flow=flow,
        synthesis=synthesis,
        hinges=hinges,
        tally=_tally(final) if synthesis else None,
    )


def _tally(final: FinalVerdict) -> dict[str, dict[Direction, int]]:
    once = {(f.counts_as, f.direction, f.study) for f in final.findings if f.quality}
    counts = Counter(one[:2] for one in once)
    return {
        kind: {way: counts[kind, way] for way in get_args(Direction)} for kind, _ in sorted(counts)
    }
