"""Step 1: turn the question into a frame, with criteria that a study can be held to."""

from pipeline.contracts.decision_domain import DecisionDomainFile
from pipeline.contracts.decisions import DecisionFrame
from pipeline.llm.protocols import Models
from pipeline.llm.questions.decisions import FrameDecision
from pipeline.stages.trial.hearing import meanings


async def frame_decision(*, idea: str, domain: DecisionDomainFile, models: Models) -> DecisionFrame:
    rules = domain.read()
    if not models.has_model("planner"):
        return DecisionFrame(domain=rules.name, question=idea)
    question = FrameDecision(
        question=idea,
        fields=meanings(rules.frame),
        categories=meanings(rules.outcomes),
        primary=rules.primary,
    )
    reply = await models.ask("planner", question)
    return DecisionFrame(domain=rules.name, question=idea, **dict(reply))
