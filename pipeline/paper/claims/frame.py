"""Frame each argument as a claim, and extract what its anchors say for or against it."""

from pipeline.appraisal.domain import meanings
from pipeline.llm.models import Models, ask_grouped
from pipeline.llm.question import InvalidReplyError, Question, Reply, check_choice, portions
from pipeline.manuscript.cards import Card, card_of, check_quotations
from pipeline.paper.claims.exhibits import Extract, check_numbers, check_span, exhibit
from pipeline.paper.claims.models import Frame, Framed
from pipeline.paper.files import DomainFile
from pipeline.paper.outline import Outline, SubSection, check_anchors
from pipeline.screening.evidence import Evidence, Witness, runs

LONGEST_SCOPE = 20
"""Of a period, region or group. The auditor sees them, so they must have no room for the claim."""


class Framing(Frame, Reply):
    extracts: list[Extract]


class FrameClaim(Question[Framing]):
    prompt = "claim_frame"
    reply_type = Framing

    title: str
    argument: str
    kinds: dict[str, str]
    cards: list[Card]

    def check(self, reply: Framing) -> None:
        check_choice("kind", reply.kind, self.kinds)
        if not -3000 <= reply.first_year <= reply.last_year <= 2100:
            raise InvalidReplyError("first_year and last_year must be years, in that order")
        if max(map(len, (reply.period, reply.region, reply.group))) > LONGEST_SCOPE:
            raise InvalidReplyError(
                f"period, region and group have {LONGEST_SCOPE} characters each"
            )
        check_numbers("extracts", [extract.n for extract in reply.extracts], len(self.cards))
        for extract, card in zip(reply.extracts, self.cards, strict=True):
            if extract.span or extract.stance != "neutral":
                check_span(extract.n, extract.span, card)
        check_quotations([reply.claim, *(e.reason for e in reply.extracts)], self.cards)

    def stand_in(self) -> Framing:
        said = dict.fromkeys(("claim", "period", "region", "group"), self.argument[:LONGEST_SCOPE])
        extracts = [
            Extract(n=n, stance="supports", directness="direct", span=card.text, reason=self.title)
            for n, card in enumerate(self.cards, start=1)
        ]
        kind = next(iter(self.kinds))
        return Framing(**said, kind=kind, first_year=-3000, last_year=2100, extracts=extracts)


async def frame_claims(
    outline: Outline, evidence: Evidence, *, domain: DomainFile, models: Models
) -> list[Framed]:
    check_anchors(outline, evidence)
    kinds, subsections = meanings(domain.read().kinds), dict(outline.numbered())

    def questions(sub: SubSection) -> list[FrameClaim]:
        def about(some: list[list[Witness]]) -> FrameClaim:
            title, argument = sub.sub_section_title, sub.sub_section_argument
            return FrameClaim(
                title=title, argument=argument, kinds=kinds, cards=[*map(card_of, some)]
            )

        anchors = runs(evidence.select(sub.evidence_anchors))
        return [*map(about, portions(anchors, lambda some: models.fits("planner", about(some))))]

    framed = []
    heard = await ask_grouped(models, "planner", [*map(questions, subsections.values())])
    for (number, sub), replies in zip(subsections.items(), heard, strict=True):
        anchors = runs(evidence.select(sub.evidence_anchors))
        if isinstance(replies, list):
            frame = Frame(**replies[0].model_dump(exclude={"extracts"}))
            exhibits = [*map(exhibit, anchors, (e for reply in replies for e in reply.extracts))]
        else:
            exhibits = [exhibit(run, None) for run in anchors]
        framed.append(
            Framed(
                number=number,
                sub_section_title=sub.sub_section_title,
                sub_section_argument=sub.sub_section_argument,
                frame=frame if isinstance(replies, list) else replies,
                exhibits=exhibits,
            )
        )
    return framed
