"""Stage 4: code joins anchors to texts and quotes them; the writer supplies the words around."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pipeline.contracts.artifacts import OUTLINE
from pipeline.contracts.claims import Claim, Claims
from pipeline.contracts.domain import Domain, DomainFile
from pipeline.contracts.draft import (
    CITATIONS_HEADING,
    Block,
    Draft,
    Heading,
    Paragraph,
    Quotation,
    fingerprint,
)
from pipeline.contracts.evidence import Evidence, runs
from pipeline.contracts.library import Library
from pipeline.contracts.manuscript import Unpunctuated
from pipeline.contracts.outline import Chapter, Outline, Section, SubSection
from pipeline.contracts.project import Extent
from pipeline.contracts.proposal import Proposal
from pipeline.errors import KaojuError
from pipeline.llm.concurrency import both
from pipeline.llm.protocols import Models
from pipeline.llm.questions.base import Survey
from pipeline.llm.questions.draft import (
    Brief,
    Commentaries,
    Commentary,
    WriteConclusion,
    WriteIntroduction,
    WriteSubsection,
)
from pipeline.manuscript.mentions import Known
from pipeline.manuscript.places import Place
from pipeline.manuscript.quotations import Binder, Run, UnsourcedError, cut
from pipeline.stages.cards import card, portions, survey
from pipeline.stages.outline import check_anchors
from pipeline.stages.punctuating import punctuate_blocks
from pipeline.stages.scholarship import with_works
from pipeline.stages.trial.briefing import brief
from pipeline.stages.trial.exhibits import shown
from pipeline.templating import Phrasebook
from pipeline.text.han import NUMERAL, numeral
from pipeline.text.markdown import escape

say = Phrasebook("paper")

MOST_QUOTATIONS = 6
"""In one question: the reply has a paragraph for each, and replies are limited in length."""

_NUMBERED = re.compile(rf"第(?:{NUMERAL}|\d+)[章节節编部]|[（(]?(?:{NUMERAL}|[\d.]+)[、．.）) 　]")


class _Task(NamedTuple):
    subsection: int
    sources: list[Run]
    question: WriteSubsection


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
    models: Models,
) -> tuple[Draft, list[Unpunctuated]]:
    check_anchors(outline, evidence)
    known, binder = Known.of(library, evidence), Binder(library, punctuate)
    tried = {n: claim for n, claim in enumerate(claims.claims if claims else ()) if claim.was_tried}
    writer = _Writer(
        outline, evidence, tried, domain.read(), known, binder, quotation, length, models
    )
    frame = list(writer.frame())
    subsections, summaries = await writer.subsections()
    body = [
        b for slot, _ in frame for b in (subsections[slot] if isinstance(slot, int) else [slot])
    ]
    counts = survey(evidence, Draft(body).piece_ids)

    async def finished_body() -> tuple[list[Block], list[Unpunctuated]]:
        return await punctuate_blocks(body, evidence, models) if punctuate else (body, [])

    (body, unpunctuated), (opening, closing) = await both(
        finished_body(),
        both(writer.introduction(proposal, library, counts), writer.conclusion(summaries, counts)),
    )
    draft = Draft([*opening, *body, *closing, *_citation_list(Draft(body), evidence)])
    typed = [
        b for b, text in frame if isinstance(b, Paragraph) and fingerprint(text) not in planned
    ]
    counter = [witness.piece_id for witness in evidence.counter]
    return draft.signed(typed, [i for i in draft.piece_ids if i in counter]), unpunctuated


@dataclass(frozen=True)
class _Writer:
    outline: Outline
    evidence: Evidence
    claims: Mapping[int, Claim]
    """Those that were tried, by the number of their subsection."""
    rules: Domain
    known: Known
    binder: Binder
    quotation: Extent
    length: int | None
    models: Models

    def frame(self) -> Iterator[tuple[Block | int, str]]:
        """Yield the outline's titles and prose, each with its text there, and each subsection's number."""
        count = 0
        for c, chapter in enumerate(self.outline.chapters, start=1):
            yield _heading(1, c, chapter.chapter_title)
            yield from self._outline_prose(chapter.chapter_argument, chapter.anchors)
            for s, section in enumerate(chapter.sections, start=1):
                yield _heading(2, s, section.section_title)
                yield from self._outline_prose(section.section_transition, section.anchors)
                for u, sub in enumerate(section.sub_sections, start=1):
                    claim = self.claims.get(count)
                    mark = self.rules.verdicts[claim.verdict].mark if claim else ""
                    yield _heading(3, u, sub.sub_section_title + mark)
                    yield count, ""
                    count += 1
                yield from self._outline_prose(section.counter_arguments_rebuttals, section.anchors)

    async def subsections(self) -> tuple[dict[int, list[Block]], list[str]]:
        """Return the blocks of each subsection, and the last words of each."""
        tasks = list(self._tasks())
        replies = await self.models.ask_each("writer", [task.question for task in tasks])
        blocks: defaultdict[int, list[Block]] = defaultdict(list)
        summaries = {}
        for task, reply in zip(tasks, replies, strict=True):
            for run, commentary in zip(task.sources, reply.paragraphs, strict=True):
                blocks[task.subsection] += self._argument(commentary, run, task.sources)
            blocks[task.subsection] += self._ending(reply, task)
            summaries[task.subsection] = reply.closing or reply.paragraphs[-1].summary
        return blocks, list(summaries.values())

    @property
    def briefs(self) -> list[Brief]:
        return [brief(claim, self.rules) for claim in self.claims.values()]

    async def introduction(
        self, proposal: Proposal, library: Library, counts: Survey
    ) -> list[Block]:
        question = WriteIntroduction(
            proposal=proposal.body,
            outline=self.outline,
            survey=counts,
            briefs=self.briefs,
            excerpts=self.quotation == "excerpt",
            length=self.length,
        )
        question = await with_works(
            question, library, self.outline.thesis_statement, "writer", self.models
        )
        reply = await self.models.ask("writer", question)
        return [Heading(1, say("introduction")), *map(self._prose, reply.paragraphs)]

    async def conclusion(self, summaries: list[str], counts: Survey) -> list[Block]:
        question = WriteConclusion(
            outline=self.outline,
            summaries=summaries,
            survey=counts,
            briefs=self.briefs,
            length=self.length,
        )
        reply = await self.models.ask("writer", question)
        return [
            Heading(1, say("conclusion")),
            *map(self._prose, reply.paragraphs),
            Heading(2, say("limitations")),
            *map(self._prose, reply.limitations),
        ]

    def _prose(self, text: str, sources: Sequence[Run] = ()) -> Paragraph:
        return self.binder.bind(self.known.mark(text), sources)

    def _outline_prose(self, text: str, anchors: list[str]) -> Iterator[tuple[Paragraph, str]]:
        try:
            if text:
                yield self.binder.bind(text, runs(self.evidence.select(anchors))), text
        except UnsourcedError as words:
            raise KaojuError(
                f"「{words}」 is not in the evidence anchored under it",
                "copy the source's words, or use “ ” for words that are not a source's.",
                OUTLINE.name,
            ) from None

    def _argument(self, commentary: Commentary, run: Run, others: list[Run]) -> list[Block]:
        """Topic sentence, the source, then analysis and summary."""
        place = cut(commentary.excerpt, run) if self.quotation == "excerpt" else Place(run)
        sources = [place.pieces, run, *others]
        return [
            self._prose(commentary.topic_sentence, sources),
            Quotation(place.text, place.piece_ids),
            self._prose(commentary.analysis + commentary.summary, sources),
        ]

    def _ending(self, reply: Commentaries, task: _Task) -> Iterator[Paragraph]:
        """A paragraph on each piece of counter-evidence, then the reservation."""
        counter = [self.evidence.select(c.card.piece_ids) for c in task.question.counter]
        for answer, run in zip(reply.answers, counter, strict=True):
            yield self._prose(answer, [run, *task.sources, *counter])
        if reply.closing and task.question.closes:
            yield self._prose(reply.closing, [*task.sources, *counter])

    def _tasks(self) -> Iterator[_Task]:
        for number, path in enumerate(self.outline.walk()):
            yield from self._tasks_of(number, *path)

    def _tasks_of(
        self, number: int, chapter: Chapter, section: Section, sub: SubSection
    ) -> Iterator[_Task]:
        def question(some: list[Run], *, last: bool) -> WriteSubsection:
            plain = self._question(chapter, section, sub, some)
            if not (claim := self.claims.get(number)):
                return plain
            counter = [shown(source, self.evidence) for source in claim.counter_evidence]
            closes = bool(counter or self.rules.verdicts[claim.verdict].words)
            ending = {"counter": counter, "closes": closes} if last else {}
            return plain.model_copy(update={"brief": brief(claim, self.rules), **ending})

        def fits(some: list[Run]) -> bool:
            is_few = len(some) <= MOST_QUOTATIONS
            return is_few and self.models.fits("writer", question(some, last=True))

        sources: list[Run] = [*runs(self.evidence.select(sub.evidence_anchors))]
        rounds = list(portions(sources, fits))
        for some in rounds:
            yield _Task(number, some, question(some, last=some is rounds[-1]))

    def _question(
        self, chapter: Chapter, section: Section, sub: SubSection, sources: list[Run]
    ) -> WriteSubsection:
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
            cards=[card(run) for run in sources],
            excerpts=self.quotation == "excerpt",
            punctuate=self.binder.punctuate,
        )


def _heading(level: int, number: int, title: str) -> tuple[Heading, str]:
    numbered = (
        title
        if _NUMBERED.match(title)
        else say("numbered", level=level, number=numeral(number), title=title)
    )
    return Heading(level, escape(numbered)), title


def _citation_list(body: Draft, evidence: Evidence) -> list[Block]:
    lines = []
    for witness in evidence.select(body.piece_ids):
        place = Place([witness])
        entry = say(
            "draft_citation", card=card([witness]), position=place.position, edition=place.edition
        )
        lines.append(f"- `{witness.piece_id}` {escape(entry)}")
    return [Heading(1, CITATIONS_HEADING), Paragraph("\n".join(lines))]
