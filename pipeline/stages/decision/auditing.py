"""Step 5: an auditor appraises each study's methods, knowing neither the question nor the findings."""

from collections.abc import Iterable, Sequence

from pipeline.contracts.decision_domain import DecisionDomainFile
from pipeline.contracts.decisions import Appraised, Extraction, Methodology
from pipeline.contracts.screening import Fragment
from pipeline.contracts.sources import Locator
from pipeline.llm.protocols import Models
from pipeline.llm.questions.studies import Appraisal, AuditStudy, Part
from pipeline.stages.decision.texts import full_texts
from pipeline.stages.decision.weighing import counted_studies
from pipeline.stages.trial.hearing import hear, meanings

_MOST_TELLING = ("not_met", "met", "not_applicable", "unclear")


async def audit_studies(
    extractions: list[Extraction],
    fragments: Iterable[Fragment],
    locators: Iterable[Locator],
    *,
    domain: DecisionDomainFile,
    models: Models,
) -> Methodology:
    checks, texts = meanings(domain.read().methods), full_texts(fragments, locators)

    def on(part: Part) -> AuditStudy:
        return AuditStudy(part=part, checks=checks)

    def questions(name: str) -> list[AuditStudy]:
        return [*map(on, texts[name].parts(lambda part: models.fits("auditor", on(part))))]

    names = list(counted_studies(extractions))
    heard = await hear(models, "auditor", [*map(questions, names)])
    return Methodology(
        studies={
            name: {check: _of_parts(check, replies) for check in checks}
            if isinstance(replies, list)
            else replies
            for name, replies in zip(names, heard, strict=True)
        }
    )


def _of_parts(check: str, replies: Sequence[Appraisal]) -> Appraised:
    answers = (reply.checks[check] for reply in replies)
    return min(answers, key=lambda answer: _MOST_TELLING.index(answer.status))
