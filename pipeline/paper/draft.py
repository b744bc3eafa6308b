"""Stage 4: the subsections are set in the outline's frame, between a 绪论 and a 结论."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from pipeline.contracts.base import Some, Text
from pipeline.contracts.editions import ReadingRules
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.literature.library import Library
from pipeline.llm.concurrency import both
from pipeline.llm.models import Models
from pipeline.llm.question import Prose, Question
from pipeline.manuscript.cards import card_of, check_quotations
from pipeline.manuscript.draft import (
    CITATIONS_HEADING,
    Block,
    Draft,
    Heading,
    Paragraph,
    fingerprint,
)
from pipeline.manuscript.mentions import Known
from pipeline.manuscript.places import Place
from pipeline.manuscript.quotations import QuotationBinder, Run, UnsourcedError
from pipeline.manuscript.settings import Extent
from pipeline.paper.claims.brief import Brief, brief
from pipeline.paper.claims.domain import PaperDomain
from pipeline.paper.claims.models import Claim, Claims
from pipeline.paper.files import OUTLINE, DomainFile
from pipeline.paper.outline import NUMBERED, Outline, check_anchors
from pipeline.paper.proposal import Proposal
from pipeline.paper.punctuation import Unpunctuated, punctuate_blocks
from pipeline.paper.scholarship import Listing, with_works
from pipeline.paper.subsections import SubsectionWriter, Written
from pipeline.paper.survey import Survey, by_date, survey
from pipeline.screening.evidence import Evidence, runs
from pipeline.text.han import numeral
from pipeline.text.markdown import escape

say_offline = Phrasebook("paper/offline")
say = Phrasebook("paper/wording")


class WriteIntroduction(Question[Prose]):
    prompt = "draft_introduction"
    reply_type = Prose

    proposal: str
    outline: Outline
    survey: Survey
    briefs: list[Brief] = []
    excerpts: bool = False
    works: list[Listing] = []
    length: int | None = None

    def check(self, reply: Prose) -> None:
        check_quotations(reply.paragraphs, cards=[])

    def offline(self) -> Prose:
        return Prose(
            paragraphs=say_offline(
                "introduction", survey=by_date(self.survey), excerpts=self.excerpts
            ).splitlines()
        )


class Conclusion(Prose):
    limitations: Some[Text]


class WriteConclusion(Question[Conclusion]):
    prompt = "draft_conclusion"
    reply_type = Conclusion

    outline: Outline
    summaries: list[str]
    """The last words of each subsection, in order."""
    survey: Survey
    briefs: list[Brief] = []
    length: int | None = None

    def check(self, reply: Conclusion) -> None:
        check_quotations([*reply.paragraphs, *reply.limitations], cards=[])

    def offline(self) -> Conclusion:
        survey = by_date(self.survey)
        return Conclusion(
            paragraphs=say_offline("conclusion", survey=survey).splitlines(),
            limitations=say_offline("limitations", survey=survey).splitlines(),
        )


async def write_draft(
    proposal: Proposal,
    outline: Outline,
    planned: list[str],
    evidence: Evidence,
    library: Library,
    claims: Claims | None,
    *,
    domain: DomainFile,
    quotation: Extent,
    punctuate: bool,
    length: int | None,
    rules: ReadingRules,
    models: Models,
) -> tuple[Draft, list[Unpunctuated]]:
    drafter = Drafter(
        outline, evidence, library, claims, domain.read(), quotation, punctuate, rules, models
    )
    body = await drafter.body(planned, kept={})
    (blocks, unpunctuated), (opening, closing) = await both(
        drafter.punctuated(body.blocks),
        both(drafter.introduction(proposal, body, length), drafter.conclusion(body, length)),
    )
    draft = for_the_author([*opening, *blocks, *closing], Draft(blocks), evidence, body.typed)
    return draft, unpunctuated


class Body(NamedTuple):
    blocks: list[Block]
    subsections: list[Written]
    typed: list[Paragraph]
    """What a person wrote in the outline."""


@dataclass(frozen=True)
class Drafter:
    outline: Outline
    evidence: Evidence
    library: Library
    claims: Claims | None
    standards: PaperDomain
    quotation: Extent
    punctuate: bool
    rules: ReadingRules
    models: Models

    async def body(self, planned: list[str], kept: Mapping[int, list[Block]]) -> Body:
        """The subsections that are `kept`, by number from 0, are not written again."""
        check_anchors(self.outline, self.evidence)
        # The frame comes first, so that a fault in the outline's prose costs nothing.
        frame = _Frame(self.evidence, self._binder, planned)
        marks = {n: self.standards.verdicts[c.verdict].mark for n, c in self.tried.items()}
        slots = [*frame.slots(self.outline, marks)]
        written = await SubsectionWriter(
            *(self.outline, self.evidence, self.tried, self.standards, self._prose),
            *(self.quotation == "excerpt", self.punctuate, self.models),
        ).write(kept)
        blocks = [b for s in slots for b in (written[s].blocks if isinstance(s, int) else [s])]
        return Body(blocks, written, frame.typed)

    async def introduction(self, proposal: Proposal, body: Body, length: int | None) -> list[Block]:
        question = WriteIntroduction(
            proposal=proposal.body,
            outline=self.outline,
            survey=survey(self.evidence, Draft(body.blocks).piece_ids),
            briefs=self._briefs,
            excerpts=self.quotation == "excerpt",
            length=length,
        )
        thesis = self.outline.thesis_statement
        question = await with_works(question, self.library, thesis, "writer", self.models)
        reply = await self.models.ask("writer", question)
        return [Heading(1, say("introduction")), *map(self._prose, reply.paragraphs)]

    async def conclusion(self, body: Body, length: int | None) -> list[Block]:
        question = WriteConclusion(
            outline=self.outline,
            summaries=[subsection.last_words for subsection in body.subsections],
            survey=survey(self.evidence, Draft(body.blocks).piece_ids),
            briefs=self._briefs,
            length=length,
        )
        reply = await self.models.ask("writer", question)
        return [
            Heading(1, say("conclusion")),
            *map(self._prose, reply.paragraphs),
            Heading(2, say("limitations")),
            *map(self._prose, reply.limitations),
        ]

    async def punctuated(self, blocks: list[Block]) -> tuple[list[Block], list[Unpunctuated]]:
        if not self.punctuate:
            return blocks, []
        return await punctuate_blocks(blocks, self.evidence, self.models)

    @cached_property
    def tried(self) -> dict[int, Claim]:
        claims = self.claims.claims if self.claims else ()
        return {n: claim for n, claim in enumerate(claims) if claim.was_tried}

    @property
    def _briefs(self) -> list[Brief]:
        return [brief(claim, self.standards) for claim in self.tried.values()]

    @property
    def _binder(self) -> QuotationBinder:
        return QuotationBinder(self.library, self.punctuate)

    @cached_property
    def _known(self) -> Known:
        return Known.of(self.library, self.evidence, rules=self.rules)

    def _prose(self, text: str, sources: Sequence[Run] = ()) -> Paragraph:
        return self._binder.bind(self._known.mark(text), sources)


def for_the_author(
    blocks: Sequence[Block], body: Draft, evidence: Evidence, typed: Sequence[Block]
) -> Draft:
    """Add the list of what the body cites, and the signature of all that no person `typed`."""
    draft = Draft([*blocks, *_citation_list(body, evidence)])
    counter = {witness.piece_id for witness in evidence.counter}
    return draft.signed(typed, [i for i in draft.piece_ids if i in counter])


@dataclass
class _Frame:
    """What the draft takes from the outline as it stands."""

    evidence: Evidence
    binder: QuotationBinder
    planned: list[str]
    typed: list[Paragraph] = field(default_factory=list)
    """The paragraphs so far that a person wrote."""

    def slots(self, outline: Outline, marks: dict[int, str]) -> Iterator[Block | int]:
        """Yield headings and prose, and in each subsection's place its number."""
        count = 0
        for c, chapter in enumerate(outline.chapters, start=1):
            yield _heading(1, c, chapter.chapter_title)
            yield from self._prose(chapter.chapter_argument, chapter.anchors)
            for s, section in enumerate(chapter.sections, start=1):
                yield _heading(2, s, section.section_title)
                yield from self._prose(section.section_transition, section.anchors)
                for u, sub in enumerate(section.sub_sections, start=1):
                    yield _heading(3, u, sub.sub_section_title + marks.get(count, ""))
                    yield count
                    count += 1
                yield from self._prose(section.counter_arguments_rebuttals, section.anchors)

    def _prose(self, text: str, anchors: list[str]) -> list[Paragraph]:
        if not text:
            return []
        try:
            paragraph = self.binder.bind(text, runs(self.evidence.select(anchors)))
        except UnsourcedError as words:
            raise KaojuError(
                f"「{words}」 is not in the evidence anchored under it",
                "copy the source's words, or use “ ” for words that are not a source's.",
                OUTLINE.name,
            ) from None
        if fingerprint(text) not in self.planned:
            self.typed.append(paragraph)
        return [paragraph]


def _heading(level: int, number: int, title: str) -> Heading:
    if not NUMBERED.match(title):
        title = say("numbered", level=level, number=numeral(number), title=title)
    return Heading(level, escape(title))


def _citation_list(body: Draft, evidence: Evidence) -> list[Block]:
    lines = []
    for witness in evidence.select(body.piece_ids):
        place = Place([witness])
        entry = say(
            "draft_citation",
            card=card_of([witness]),
            position=place.position,
            edition=place.edition,
        )
        lines.append(f"- `{witness.piece_id}` {escape(entry)}")
    return [Heading(1, CITATIONS_HEADING), Paragraph("\n".join(lines))]
