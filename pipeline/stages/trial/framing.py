"""Frame each argument as a claim, and extract what its anchors say for or against it."""

from collections.abc import Iterator

from pipeline.contracts.claims import Frame, Framed
from pipeline.contracts.domain import DomainFile
from pipeline.contracts.evidence import Evidence, Witness, runs
from pipeline.contracts.outline import Outline, SubSection
from pipeline.llm.protocols import Models
from pipeline.llm.questions.claims import FrameClaim
from pipeline.stages.cards import card, portions
from pipeline.stages.outline import check_anchors
from pipeline.stages.trial.exhibits import exhibit
from pipeline.stages.trial.hearing import hear, meanings


async def frame_claims(
    outline: Outline, evidence: Evidence, *, domain: DomainFile, models: Models
) -> list[Framed]:
    check_anchors(outline, evidence)
    kinds, subsections = meanings(domain.read().kinds), dict(_numbered(outline))

    def questions(sub: SubSection) -> list[FrameClaim]:
        def about(some: list[list[Witness]]) -> FrameClaim:
            title, argument = sub.sub_section_title, sub.sub_section_argument
            return FrameClaim(title=title, argument=argument, kinds=kinds, cards=[*map(card, some)])

        anchors = runs(evidence.select(sub.evidence_anchors))
        return [*map(about, portions(anchors, lambda some: models.fits("planner", about(some))))]

    framed = []
    heard = await hear(models, "planner", [*map(questions, subsections.values())])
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


def _numbered(outline: Outline) -> Iterator[tuple[str, SubSection]]:
    for c, chapter in enumerate(outline.chapters, start=1):
        for s, section in enumerate(chapter.sections, start=1):
            for u, sub in enumerate(section.sub_sections, start=1):
                yield f"{c}.{s}.{u}", sub
