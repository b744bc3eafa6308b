"""Source criticism, by an auditor that knows the period but not the claim."""

from collections.abc import Iterator

from pipeline.appraisal.domain import meanings
from pipeline.llm.models import Models, ask_grouped
from pipeline.llm.question import Question, Reply, check_choice, portions
from pipeline.manuscript.cards import check_quotations
from pipeline.paper.claims.exhibits import Shown, check_numbers, shown_source
from pipeline.paper.claims.models import (
    Audited,
    Challenged,
    Criticism,
    Exhibit,
    Frame,
    Framed,
)
from pipeline.paper.files import DomainFile
from pipeline.screening.evidence import Evidence


class Appraisal(Criticism, Reply):
    n: int


class Appraisals(Reply):
    sources: list[Appraisal]


class AuditSources(Question[Appraisals]):
    """It has no field for the claim, or for the side that a source is on."""

    prompt = "claim_audit"
    reply_type = Appraisals

    period: str
    first_year: int
    last_year: int
    near_years: int
    modes: dict[str, str]
    genres: dict[str, str]
    sources: list[Shown]

    def check(self, reply: Appraisals) -> None:
        check_numbers("sources", [source.n for source in reply.sources], len(self.sources))
        for source in reply.sources:
            check_choice("mode", source.mode, self.modes)
            check_choice("genre", source.genre, self.genres)
        check_quotations((s.remark for s in reply.sources), [shown.card for shown in self.sources])

    def stand_in(self) -> Appraisals:
        mode, genre = next(iter(self.modes)), next(iter(self.genres))
        usual = Appraisal(
            n=0, later_hand=False, distance="contemporary", mode=mode, genre=genre, remark=""
        )
        return Appraisals(sources=[usual] * len(self.sources))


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
                sources=[shown_source(exhibit, evidence) for exhibit in some],
            )

        rounds = portions(_unordered(exhibits), lambda some: models.fits("auditor", about(some)))
        yield from map(about, rounds)

    by_claim = [*map(Framed.exhibits_with, framed, challenges)]
    heard = await ask_grouped(models, "auditor", [*map(list, map(questions, framed, by_claim))])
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
