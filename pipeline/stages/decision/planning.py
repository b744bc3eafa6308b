"""Steps 7 to 9: where the verdict applies, the smallest pilot, and how to judge that."""

from pipeline.contracts.decision_domain import DecisionDomain, DecisionDomainFile
from pipeline.contracts.decisions import (
    Applicability,
    DecisionFrame,
    Evaluation,
    Extraction,
    FinalVerdict,
    Intervention,
    Methodology,
    Skeptic,
)
from pipeline.errors import KaojuError
from pipeline.llm.protocols import Models
from pipeline.llm.questions.decisions import Apply, PlanEvaluation, PlanPilot, Ruled
from pipeline.stages.decision.weighing import case_of
from pipeline.stages.trial.hearing import meanings


async def apply(
    frame: DecisionFrame,
    final: FinalVerdict,
    extractions: list[Extraction],
    skeptic: Skeptic,
    methodology: Methodology,
    *,
    domain: DecisionDomainFile,
    models: Models,
) -> Applicability:
    if not models.has_model("writer"):
        remedy = "run 'kaoju connect --role writer'."
        raise KaojuError(
            "the verdict is given, but what follows needs a model or the relay", remedy
        )
    rules = domain.read()
    case = case_of(frame, final.findings, extractions, rules, skeptic, methodology)
    reply = await models.ask("writer", Apply(case=case, ruled=_ruled(final, rules)))
    gaps = {f"G{number}": gap for number, gap in enumerate(reply.gaps, start=1)}
    return Applicability(**dict(reply) | {"gaps": gaps})


async def intervene(
    frame: DecisionFrame,
    final: FinalVerdict,
    extractions: list[Extraction],
    applicability: Applicability,
    *,
    domain: DecisionDomainFile,
    models: Models,
) -> Intervention:
    if final.verdict == "REJECT":
        return Intervention(pilot=None)
    rules = domain.read()
    question = PlanPilot(
        case=case_of(frame, final.findings, extractions, rules),
        ruled=_ruled(final, rules),
        applicability=applicability,
    )
    return Intervention(pilot=await models.ask("planner", question))


async def evaluate(
    frame: DecisionFrame,
    applicability: Applicability,
    intervention: Intervention,
    *,
    domain: DecisionDomainFile,
    models: Models,
) -> Evaluation:
    if not intervention.pilot:
        return Evaluation(plan=None)
    rules = domain.read()
    question = PlanEvaluation(
        frame=frame,
        applicability=applicability,
        pilot=intervention.pilot,
        categories=meanings(rules.outcomes),
        primary=rules.primary,
        unaided=[name for name, category in rules.outcomes.items() if category.if_assisted],
    )
    return Evaluation(plan=await models.ask("planner", question))


def _ruled(final: FinalVerdict, rules: DecisionDomain) -> Ruled:
    verdict = rules.verdicts[final.verdict]
    shortfalls = [rules.gate[item].zh for item, state in final.gate.items() if state != "passed"]
    return Ruled(
        verdict=verdict.zh, duty=verdict.duty, refuted_by=final.refuted_by, shortfalls=shortfalls
    )
