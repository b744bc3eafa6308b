"""Stage 4: code quotes each subsection's sources, and the writer supplies the words around them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pipeline.contracts.claims import Claim
from pipeline.contracts.domain import Domain
from pipeline.contracts.draft import Block, Paragraph, Quotation
from pipeline.contracts.evidence import Evidence, runs
from pipeline.contracts.outline import Chapter, Outline, Section, SubSection
from pipeline.llm.protocols import Models
from pipeline.llm.questions.draft import Commentaries, Commentary, WriteSubsection
from pipeline.manuscript.places import Place
from pipeline.manuscript.quotations import Run, cut
from pipeline.stages.cards import card, portions
from pipeline.stages.trial.briefing import brief
from pipeline.stages.trial.exhibits import shown

MOST_QUOTATIONS = 6
"""In one question: the reply has a paragraph for each, and replies are limited in length."""


@dataclass
class Written:
    blocks: list[Block] = field(default_factory=list)
    last_words: str = ""


class _Round(NamedTuple):
    subsection: int
    sources: list[Run]
    question: WriteSubsection


@dataclass(frozen=True)
class SubsectionWriter:
    outline: Outline
    evidence: Evidence
    claims: Mapping[int, Claim]
    """Those that were tried, by the number of their subsection."""
    rules: Domain
    prose: Callable[[str, Sequence[Run]], Paragraph]
    """Binds a model's words to the sources that they may quote."""
    excerpts: bool
    punctuate: bool
    models: Models

    async def write(self) -> list[Written]:
        paths = list(self.outline.walk())
        rounds = [one for number, path in enumerate(paths) for one in self._rounds(number, *path)]
        replies = await self.models.ask_each("writer", [one.question for one in rounds])
        subsections = [Written() for _ in paths]
        for one, reply in zip(rounds, replies, strict=True):
            written = subsections[one.subsection]
            for run, commentary in zip(one.sources, reply.paragraphs, strict=True):
                written.blocks += self._argument(commentary, run, one.sources)
            written.blocks += self._ending(reply, one)
            written.last_words = reply.closing or reply.paragraphs[-1].summary
        return subsections

    def _argument(self, commentary: Commentary, run: Run, others: list[Run]) -> list[Block]:
        """Topic sentence, the source, then analysis and summary."""
        place = cut(commentary.excerpt, run) if self.excerpts else Place(run)
        sources = [place.pieces, run, *others]
        return [
            self.prose(commentary.topic_sentence, sources),
            Quotation(place.text, place.piece_ids),
            self.prose(commentary.analysis + commentary.summary, sources),
        ]

    def _ending(self, reply: Commentaries, one: _Round) -> Iterator[Paragraph]:
        """A paragraph on each piece of counter-evidence, then the reservation."""
        counter = [self.evidence.select(c.card.piece_ids) for c in one.question.counter]
        for answer, run in zip(reply.answers, counter, strict=True):
            yield self.prose(answer, [run, *one.sources, *counter])
        if reply.closing and one.question.closes:
            yield self.prose(reply.closing, [*one.sources, *counter])

    def _rounds(
        self, number: int, chapter: Chapter, section: Section, sub: SubSection
    ) -> Iterator[_Round]:
        claim = self.claims.get(number)
        counter = [shown(s, self.evidence) for s in claim.counter_evidence] if claim else []
        anchored = {i for *_, other in self.outline.walk() for i in other.evidence_anchors}
        needs_reservation = bool(claim and self.rules.verdicts[claim.verdict].words)

        def question(some: list[Run], *, last: bool) -> WriteSubsection:
            return WriteSubsection(
                thesis=self.outline.thesis_statement,
                chapter_title=chapter.chapter_title,
                chapter_argument=chapter.chapter_argument,
                section_title=section.section_title,
                transition=section.section_transition,
                rebuttal=section.counter_arguments_rebuttals,
                title=sub.sub_section_title,
                argument=sub.sub_section_argument,
                themes=self.evidence.themes,
                cards=[card(run) for run in some],
                excerpts=self.excerpts,
                punctuate=self.punctuate,
                brief=brief(claim, self.rules) if claim else None,
                counter=counter if last else [],
                read_elsewhere=[i for c in counter for i in c.card.piece_ids if i in anchored],
                closes=last and (bool(counter) or needs_reservation),
            )

        def fits(some: list[Run]) -> bool:
            is_few = len(some) <= MOST_QUOTATIONS
            return is_few and self.models.fits("writer", question(some, last=True))

        sources: list[Run] = [*runs(self.evidence.select(sub.evidence_anchors))]
        parts = list(portions(sources, fits))
        for some in parts:
            yield _Round(number, some, question(some, last=some is parts[-1]))
