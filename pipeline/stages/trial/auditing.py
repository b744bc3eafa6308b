"""Source criticism, by an auditor that knows the period but not the claim."""

from collections.abc import Iterator

from pipeline.contracts.claims import Audited, Challenged, Criticism, Exhibit, Frame, Framed
from pipeline.contracts.domain import DomainFile
from pipeline.contracts.evidence import Evidence
from pipeline.llm.protocols import Models
from pipeline.llm.questions.claims import Appraisals, AuditSources
from pipeline.stages.cards import portions
from pipeline.stages.trial.exhibits import shown
from pipeline.stages.trial.hearing import hear, meanings


async def audit_sources(
    framed: list[Framed],
    challenges: list[Challenged],
    evidence: Evidence,
    *,
    domain: DomainFile,
    models: Models,
) -> list[Audited]:
    """Each claim's criticisms are in the order of its exhibits."""
    rules = domain.read()

    def questions(claim: Framed, exhibits: list[Exhibit]) -> Iterator[AuditSources]:
        if not isinstance(frame := claim.frame, Frame):
            return

        def about(some: list[Exhibit]) -> AuditSources:
            return AuditSources(
                **frame.model_dump(include={"period", "first_year", "last_year"}),
                near_years=rules.near_years,
                modes=meanings(rules.modes),
                genres={name: genre.zh for name, genre in rules.genres.items()},
                sources=[shown(exhibit, evidence) for exhibit in some],
            )

        rounds = portions(_unordered(exhibits), lambda some: models.fits("auditor", about(some)))
        yield from map(about, rounds)

    by_claim = [*map(Framed.exhibits_with, framed, challenges)]
    heard = await hear(models, "auditor", [*map(list, map(questions, framed, by_claim))])
    return [
        _criticisms(exhibits, replies) if isinstance(replies, list) else replies
        for exhibits, replies in zip(by_claim, heard, strict=True)
    ]


def _unordered(exhibits: list[Exhibit]) -> list[Exhibit]:
    """By id, since their own order would tell which are the skeptic's."""
    return sorted(exhibits, key=lambda exhibit: exhibit.piece_ids)


def _criticisms(exhibits: list[Exhibit], replies: list[Appraisals]) -> list[Criticism]:
    appraisals = (appraisal for reply in replies for appraisal in reply.sources)
    by_piece = {
        exhibit.piece_ids[0]: Criticism(**appraisal.model_dump(exclude={"n"}))
        for exhibit, appraisal in zip(_unordered(exhibits), appraisals, strict=True)
    }
    return [by_piece[exhibit.piece_ids[0]] for exhibit in exhibits]
