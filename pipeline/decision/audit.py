"""Step 5: an auditor appraises each study's methods, knowing neither the question nor the findings."""

from collections.abc import Iterable, Sequence

from pipeline.appraisal.domain import meanings
from pipeline.corpus.pieces import Fragment, Locator
from pipeline.decision.files import DecisionDomainFile, SnapshotFolder
from pipeline.decision.models import (
    Appraised,
    Extraction,
    Methodology,
)
from pipeline.decision.snapshots import known_studies
from pipeline.decision.texts import Part, check_figures, full_texts
from pipeline.decision.weights import counted_studies
from pipeline.llm.models import Models, ask_grouped
from pipeline.llm.question import InvalidReplyError, Question, Reply

_MOST_TELLING = ("not_met", "met", "not_applicable", "unclear")


class Appraisal(Reply):
    checks: dict[str, Appraised]


class AuditStudy(Question[Appraisal]):
    """It has no field for the question, the findings or the verdict."""

    prompt = "study_audit"
    reply_type = Appraisal

    part: Part
    checks: dict[str, str]

    def check(self, reply: Appraisal) -> None:
        if reply.checks.keys() != self.checks.keys():
            raise InvalidReplyError(f"answer exactly these checks: {', '.join(self.checks)}")
        if bare := [n for n, a in reply.checks.items() if a.status == "not_met" and not a.note]:
            raise InvalidReplyError(f"{bare[0]} is not met, so it needs a note")
        check_figures(reply, self.part.text)


async def audit_studies(
    extractions: list[Extraction],
    fragments: Iterable[Fragment],
    locators: Iterable[Locator],
    *,
    domain: DecisionDomainFile,
    snapshots: SnapshotFolder,
    models: Models,
) -> Methodology:
    checks, texts = meanings(domain.read().methods), full_texts(fragments, locators)

    def on(part: Part) -> AuditStudy:
        return AuditStudy(part=part, checks=checks)

    def questions(name: str) -> list[AuditStudy]:
        return [*map(on, texts[name].parts(lambda part: models.fits("auditor", on(part))))]

    names = list(counted_studies(extractions))
    audits = {digest: study.audit for digest, (_, study) in known_studies(snapshots).items()}
    known = {
        n: a for n in names if (a := audits.get(texts[n].sha256)) and a.keys() == checks.keys()
    }
    heard = await ask_grouped(
        models, "auditor", [[] if n in known else questions(n) for n in names]
    )
    return Methodology(
        studies={
            name: {check: _of_parts(check, replies) for check in checks}
            if isinstance(replies, list)
            else known.get(name, replies)
            for name, replies in zip(names, heard, strict=True)
        }
    )


def _of_parts(check: str, replies: Sequence[Appraisal]) -> Appraised:
    answers = (reply.checks[check] for reply in replies)
    return min(answers, key=lambda answer: _MOST_TELLING.index(answer.status))
