"""Each section is written whole, after those before it. The introduction and conclusion come last."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import not_
from typing import Any, Literal, Self

from pydantic import Field

from pipeline.contracts.base import Model
from pipeline.contracts.editions import ReadingRules
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.literature.library import Library
from pipeline.llm.models import Models
from pipeline.manuscript.draft import Block, Draft, Heading, Paragraph, Quotation
from pipeline.manuscript.paper import Paraphrase, Point
from pipeline.manuscript.quotations import cut
from pipeline.paper.article.cases import chart_of, figure, is_table, is_worth_showing, table_of
from pipeline.paper.article.notation import Source, number_of, numbered
from pipeline.paper.article.sections import (
    LONGEST,
    SHORTEST,
    SUBHEADING,
    TABLE,
    Step,
    WriteArticleSection,
    WriteEnds,
    is_placeholder,
)
from pipeline.paper.article.text import Duty, Finisher, Manner, length_of, plain
from pipeline.paper.claims.domain import PaperDomain
from pipeline.paper.claims.models import Claims
from pipeline.paper.files import DomainFile
from pipeline.paper.fulltexts import pages_on
from pipeline.paper.outline import Chapter, Outline, check_anchors, unnumbered
from pipeline.paper.scholarship import with_works
from pipeline.paper.survey import extents, survey
from pipeline.screening.evidence import Evidence
from pipeline.text.han import numeral
from pipeline.text.markdown import escape
from pipeline.text.script import Script, in_script, wholly_in

say = Phrasebook("paper/article")

USUAL_LENGTH = 10_000
IN_INTRODUCTION, IN_CONCLUSION = 0.11, 0.07
"""Shares of the length."""


class Reading(Model):
    points: list[Point] | None
    paraphrases: list[Paraphrase]


class Written(Model):
    version: Literal[1] = 1
    body: str
    """In the format of the draft."""
    shortfalls: list[str]
    """The writer's reasons for each section that it left short."""
    refereed: Reading | None = Field(default=None, exclude_if=not_)
    """If it is a patch of a text that a referee has read, what came of that."""

    @property
    def draft(self) -> Draft:
        return Draft.of(self.body)


async def write_article(outline: Outline, *inputs: Any, **settings: Any) -> Written:
    writer = Writer.of(outline, *inputs, **settings)
    for number, chapter in enumerate(outline.chapters, start=1):
        await writer.add_section(number, chapter)
    await writer.add_ends()
    return Written(body=writer.finisher.draft(writer.blocks).render(), shortfalls=writer.shortfalls)


def duties_of(claims: Claims | None, rules: PaperDomain) -> dict[str, Duty]:
    """By the number of the claim, as 2.1.3."""
    return {c.number: Duty.of(c, rules) for c in (claims.claims if claims else ()) if c.was_tried}


@dataclass
class Writer:
    outline: Outline
    duties: dict[str, Duty]
    finisher: Finisher
    manner: Manner
    length: int | None
    models: Models
    blocks: list[Block] = field(default_factory=list)
    shortfalls: list[str] = field(default_factory=list)
    kept: list[Block] = field(default_factory=list)
    """Of an earlier version, wherever they stand."""

    @classmethod
    def of(
        cls,
        outline: Outline,
        evidence: Evidence,
        library: Library,
        claims: Claims | None,
        *,
        domain: DomainFile,
        length: int | None,
        script: Script,
        punctuate: bool,
        omissions: bool,
        journal: str | None,
        rules: ReadingRules,
        models: Models,
    ) -> Self:
        check_anchors(outline, evidence)
        manner = Manner(script=script, punctuate=punctuate, omissions=omissions, journal=journal)
        finisher = Finisher(evidence, library, script, rules)
        return cls(outline, duties_of(claims, domain.read()), finisher, manner, length, models)

    async def add_section(self, number: int, chapter: Chapter) -> None:
        question = await self._question(number, chapter)
        reply = await self.models.ask("writer", question)
        notation, evidence = self.manner.notation(question.sources), self.finisher.evidence
        read = iter(self._read(question.sources, reply.section_text))
        subheadings = enumerate(filter(None, (step.subheading for step in question.steps)), start=1)
        self.blocks.append(heading(1, number, chapter.chapter_title))
        for text in reply.section_text:
            if SUBHEADING.fullmatch(text):
                self.blocks.append(heading(2, *next(subheadings)))
            elif reply.table and TABLE.fullmatch(text):
                caption = self.finisher.words(re.sub(r"^表\d*\s*", "", reply.table.caption))
                rows = [*map(notation.quotation, reply.table.rows)]
                self.blocks += table_of(
                    question.table_number, caption, rows, evidence, self.manner.script
                )
            elif not is_placeholder(text):
                self.blocks.append(next(read))
        if reply.short_because:
            self.shortfalls.append(reply.short_because)

    async def add_ends(self) -> None:
        evidence, script, thesis = self.finisher.evidence, self.manner.script, self._thesis
        chart, whole = chart_of(evidence, script), self.length or USUAL_LENGTH
        scholars = {page.piece_id for page in pages_on(thesis, evidence.scholarship)}
        cited = set(Draft(self.blocks).piece_ids) - {page.piece_id for page in evidence.scholarship}
        question = WriteEnds(
            thesis=thesis,
            body=[*map(plain, self.blocks)],
            briefs=[duty.brief for duty in self.duties.values()],
            survey=survey(evidence, cited),
            extents=extents(evidence),
            sources=numbered(scholars, evidence),
            counts=chart.counts if is_worth_showing(chart) else {},
            lengths=(_rounded(whole * IN_INTRODUCTION), _rounded(whole * IN_CONCLUSION)),
            is_binding=bool(self.length),
            manner=self.manner,
        )
        question = await with_works(question, self.finisher.library, thesis, "writer", self.models)
        reply = await self.models.ask("writer", question)
        read = iter(self._read(question.sources, reply.introduction))
        self.blocks = [
            *(figure(script) if is_placeholder(t) else next(read) for t in reply.introduction),
            *self.blocks,
            Heading(1, wholly_in(script, say("conclusion"))),
            *self._read(question.sources, reply.conclusion),
        ]

    @property
    def _thesis(self) -> str:
        return self.outline.thesis_statement

    def _read(self, sources: Sequence[Source], texts: list[str]) -> list[Block]:
        texts = [text for text in texts if not is_placeholder(text)]
        if not self.models.has_model("writer"):
            books = [witness.book for witness in self.finisher.evidence.witnesses]
            names = {person.name for book in books for person in book.authors}
            return [_compiled(text, sources, self.manner.script, names) for text in texts]
        return self.finisher.prose(self.manner.notation(sources).read(texts))

    async def _question(self, number: int, chapter: Chapter) -> WriteArticleSection:
        later = (anchor for other in self.outline.chapters[number:] for anchor in other.anchors)
        elsewhere, evidence = {*Draft(self.blocks).piece_ids, *later}, self.finisher.evidence
        duties = {n: duty.owing(elsewhere.isdisjoint) for n, duty in self.duties.items()}
        # The verdicts speak of counter-evidence that another section answers, so it is shown too.
        against = (some for duty in duties_in(number, self.duties) for some in duty.counter)
        counter = [piece_id for some in against for piece_id in some.piece_ids]
        scholars = pages_on(chapter.chapter_argument, evidence.scholarship, most=4)
        sources = numbered({*chapter.anchors, *counter, *(p.piece_id for p in scholars)}, evidence)
        question = WriteArticleSection(
            thesis=self._thesis,
            sections=[(c.chapter_title, c.chapter_argument) for c in self.outline.chapters],
            number=number,
            steps=[*_steps(number, chapter, sources, duties)],
            objections=[*filter(None, (s.counter_arguments_rebuttals for s in chapter.sections))],
            before=[*map(plain, self.blocks)],
            sources=sources,
            themes=evidence.themes,
            table_number=sum(map(is_table, {*self.blocks, *self.kept})) + 1,
            length=self._share(number),
            is_binding=bool(self.length),
            manner=self.manner,
        )
        # A small context is shown less of what came before, rather than fewer of the sources.
        while question.before and not self.models.fits("writer", question):
            latest = question.before[len(question.before) // 2 + 1 :]
            question = question.model_copy(update={"before": latest})
        library = self.finisher.library
        return await with_works(question, library, self._thesis, "writer", self.models)

    def _share(self, number: int) -> int:
        """Of what is left to write, by weight."""
        body = (self.length or USUAL_LENGTH) * (1 - IN_INTRODUCTION - IN_CONCLUSION)
        weights = [*map(_weight, self.outline.chapters)]
        even = body * weights[number - 1] / sum(weights)
        left = (body - length_of(self.blocks)) * weights[number - 1] / sum(weights[number - 1 :])
        return _rounded(min(max(left, even * SHORTEST), even * LONGEST))


def _steps(
    number: int, chapter: Chapter, sources: list[Source], duties: dict[str, Duty]
) -> Iterator[Step]:
    def numbers(piece_ids: Iterable[str]) -> list[int]:
        return [*dict.fromkeys(number_of(piece_id, sources) for piece_id in piece_ids)]

    for s, section in enumerate(chapter.sections, start=1):
        for u, sub in enumerate(section.sub_sections, start=1):
            duty, is_first = duties.get(f"{number}.{s}.{u}"), u == 1
            yield Step(
                subheading=section.section_title * (is_first and len(chapter.sections) > 1),
                argument=section.section_transition * is_first + sub.sub_section_argument,
                sources=numbers(sub.evidence_anchors),
                duty=duty,
                counter=[
                    number_of(c.piece_ids[0], sources) for c in (duty.counter if duty else ())
                ],
            )


def _weight(chapter: Chapter) -> int:
    claims = sum(len(section.sub_sections) for section in chapter.sections)
    return 10 + 8 * claims + min(len(set(chapter.anchors)), 12)


def _compiled(text: str, sources: Sequence[Source], script: Script, names: set[str]) -> Block:
    """An offline answer holds titles and whole stretches of sources, which need not be notation."""
    if not (block := re.fullmatch(r"> (.*)\[(\d+)\]", text)):
        keep = {*names, *re.findall("《[^《》]*》", text)}
        return Paragraph(escape(in_script(script, wholly_in(script, text, keep))))
    place = cut(block[1], sources[int(block[2]) - 1].run)
    return Quotation(place.text, place.piece_ids)


def duties_in(section: int, duties: dict[str, Duty]) -> list[Duty]:
    return [duty for number, duty in duties.items() if number.startswith(f"{section}.")]


def _rounded(characters: float) -> int:
    return round(characters / 50) * 50


def heading(level: int, number: int, title: str) -> Heading:
    text = say("numbered", level=level, number=numeral(number), title=unnumbered(title))
    return Heading(level, escape(text))
