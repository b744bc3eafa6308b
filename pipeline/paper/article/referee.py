"""A referee reads the whole article, and the writer answers with one round of patches."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from pipeline.contracts.base import Line, Model, Some, Text
from pipeline.contracts.editions import ReadingRules
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.literature.library import Library
from pipeline.llm.concurrency import both
from pipeline.llm.failures import Failure
from pipeline.llm.models import Models, ask_grouped
from pipeline.llm.question import InvalidReplyError, Question, Reply, ReplyT
from pipeline.llm.settings import Role
from pipeline.manuscript.draft import Block, Cited, Draft, Paragraph, Quotation
from pipeline.manuscript.paper import Paraphrase, Point
from pipeline.paper.article.notation import Source, numbered
from pipeline.paper.article.paraphrases import Judged, judge
from pipeline.paper.article.text import (
    Duty,
    Finisher,
    Manner,
    check_section,
    is_running_text,
    length_of,
    plain,
)
from pipeline.paper.article.writing import Reading, Written, duties_in, duties_of
from pipeline.paper.claims.brief import Brief
from pipeline.paper.claims.exhibits import check_numbers
from pipeline.paper.claims.models import Claims
from pipeline.paper.draft import for_the_author
from pipeline.paper.files import DomainFile
from pipeline.paper.outline import Outline
from pipeline.paper.scholarship import Listing, listing
from pipeline.screening.evidence import Evidence
from pipeline.text.script import Script

log = logging.getLogger(__name__)
say = Phrasebook("paper/article")

MOST_POINTS = 12
NEAR_ENOUGH = 0.1
"""Further than this from its length, the writer is asked to mend that too."""
OPENING = 14


class Refereed(Written):
    points: list[Point] | None
    """None if no referee read it."""
    paraphrases: list[Paraphrase]
    """As they were judged before the patches."""
    failures: list[Failure]

    @property
    def reading(self) -> Reading:
        return Reading(points=self.points, paraphrases=self.paraphrases)


class Shown(Model):
    n: int | None
    """None where it is not to be changed."""
    text: str


class Fault(Reply):
    paragraphs: Some[int]
    problem: Text
    remedy: Text


class Report(Reply):
    faults: list[Fault]


class ReadAsReferee(Question[Report]):
    prompt = "article_referee"
    reply_type = Report

    paragraphs: list[Shown]
    briefs: list[Brief]
    journal: str | None

    def check(self, reply: Report) -> None:
        if len(reply.faults) > MOST_POINTS:
            raise InvalidReplyError(f"give at most {MOST_POINTS} faults")
        check_shown_numbers(
            [n for fault in reply.faults for n in fault.paragraphs], self.paragraphs
        )


class Patch(Reply):
    paragraph: int
    becomes: list[Text]
    """Nothing, to delete it."""


class Response(Reply):
    n: int
    met: bool
    response: Line = ""


class Patches(Reply):
    patches: list[Patch]
    responses: list[Response]


class ShownSection(Model):
    paragraphs: list[Shown]
    duties: list[Duty]
    tabled: list[str]
    """The pieces that its table quotes."""


class PatchArticle(Question[Patches]):
    prompt = "article_patch"
    reply_type = Patches

    sections: list[ShownSection]
    faults: list[Fault]
    sources: list[Source]
    works: list[Listing]
    characters: int
    length: int | None
    manner: Manner

    @property
    def reply_allowance(self) -> int:
        return 4000 + self.characters

    def check(self, reply: Patches) -> None:
        shown = [shown for section in self.sections for shown in section.paragraphs]
        check_patches(reply, shown, len(self.faults))
        self.replacements(reply)

    def replacements(self, reply: Patches) -> dict[int, list[Block]]:
        """Each section is read and checked as it would stand."""
        patched, replacements = {patch.paragraph: patch.becomes for patch in reply.patches}, {}
        for section in self.sections:
            texts = {s.n: patched.get(s.n, [s.text]) for s in section.paragraphs if s.n}
            if texts.keys().isdisjoint(patched):
                continue
            if not (every := [text for some in texts.values() for text in some]):
                raise InvalidReplyError("do not delete a whole section")
            blocks = self.manner.notation(self.sources).read(every)
            table = Paragraph.of(["|", *(Cited(None, (i,)) for i in section.tabled)])
            check_section([*blocks, table], section.duties)
            for n, some in texts.items():
                replacements[n], blocks = blocks[: len(some)], blocks[len(some) :]
        return {n: replacements[n] for n in patched}


def check_patches(reply: Patches, shown: list[Shown], responses: int) -> None:
    check_numbers("responses", [response.n for response in reply.responses], responses)
    check_shown_numbers(numbers := [patch.paragraph for patch in reply.patches], shown)
    if len(numbers) != len(set(numbers)):
        raise InvalidReplyError("give at most one patch for a paragraph")


def check_shown_numbers(numbers: list[int], shown: list[Shown]) -> None:
    if unknown := sorted(set(numbers) - {paragraph.n for paragraph in shown}):
        raise InvalidReplyError(f"no paragraph shown has the number {unknown[0]}")


@dataclass(frozen=True)
class _Numbered:
    """The article by section, the introduction being section 0, with its paragraphs counted."""

    sections: list[list[tuple[int | None, Block]]]

    @classmethod
    def of(cls, draft: Draft) -> "_Numbered":
        numbers = count(1)
        return cls(
            [
                [(next(numbers) if is_running_text(block) else None, block) for block in blocks]
                for blocks in draft.sections(1)
            ]
        )

    def __iter__(self) -> Iterator[tuple[int | None, Block]]:
        return (pair for section in self.sections for pair in section)

    def number_of(self, block: Block) -> int:
        return next(n for n, other in self if n and other is block)


async def referee_article(
    written: Written,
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
) -> Refereed:
    draft, duties = written.draft, duties_of(claims, domain.read())
    article, finisher = _Numbered.of(draft), Finisher(evidence, library, script, rules)
    reading = ReadAsReferee(
        paragraphs=[Shown(n=n, text=_with_sources(block, evidence)) for n, block in article],
        briefs=[duty.brief for duty in duties.values()],
        journal=journal,
    )
    report, judged = await both(
        _try(reading, "skeptic", models),
        judge(draft, draft.blocks, evidence, library, (), models),
    )
    found = report.faults if isinstance(report, Report) else []
    faults = [*found, *_unsupported(judged, article), *_off_length(article, length)]

    manner = Manner(script=script, punctuate=punctuate, omissions=omissions, journal=journal)
    patcher = _Patcher(article, outline, duties, finisher, manner, length)
    question = patcher.question(faults, with_unused=True)
    if not models.fits("writer", question):
        question = patcher.question(faults, with_unused=False)
    reply = await _try(question, "writer", models) if faults else None
    patches = reply if isinstance(reply, Patches) else Patches(patches=[], responses=[])
    new = {n: finisher.prose(blocks) for n, blocks in question.replacements(patches).items()}

    return Refereed(
        body=finisher.draft(b for n, old in article for b in new.get(n or 0, [old])).render(),
        shortfalls=written.shortfalls,
        points=[*_points(found, patches, article)] if isinstance(report, Report) else None,
        paraphrases=[one.paraphrase for one in judged],
        failures=[outcome for outcome in (report, reply) if isinstance(outcome, Failure)],
    )


async def _try(question: Question[ReplyT], role: Role, models: Models) -> ReplyT | Failure | None:
    """The article stands without this reply, so neither a refusal nor a small context loses it."""
    if not models.fits(role, question):
        log.warning(
            "The %s's model cannot hold the whole article, so it is not revised. "
            "Give that role a model with a larger context in kaoju.yaml.",
            role,
        )
        return None
    (outcome,) = await ask_grouped(models, role, [[question]])
    return outcome[0] if isinstance(outcome, list) else outcome


def _with_sources(block: Block, evidence: Evidence) -> str:
    """A referee sees which book each note names."""

    def note(cited: Cited) -> str:
        books = dict.fromkeys(piece.book.title for piece in evidence.select(cited.all_piece_ids))
        return say("note_for_referee", books=list(books))

    if isinstance(block, Quotation):
        return plain(block) + note(block.cited)
    if not isinstance(block, Paragraph):
        return plain(block)
    parts = (p if isinstance(p, str) else p.render() + note(p) for p in block.parts())
    return Paragraph("".join(parts)).plain()


def _unsupported(judged: Sequence[Judged], article: _Numbered) -> Iterator[Fault]:
    for block, paraphrase in judged:
        if paraphrase.supported is False:
            yield Fault(
                paragraphs=[article.number_of(block)],
                problem=say("unsupported", paraphrase=paraphrase),
                remedy=say("mend_paraphrase"),
            )


def _off_length(article: _Numbered, length: int | None) -> Iterator[Fault]:
    characters = length_of(block for _, block in article)
    if length and abs(characters - length) > NEAR_ENOUGH * length:
        yield Fault(
            paragraphs=[next(n for n, _ in some if n) for some in article.sections[1:-1]],
            problem=say("off_length", characters=characters, length=length),
            remedy=say("mend_length", is_short=characters < length),
        )


def _points(faults: list[Fault], patches: Patches, article: _Numbered) -> Iterator[Point]:
    """A fault counts as met only if the writer says so, and did change one of its paragraphs."""
    changed, blocks = {patch.paragraph for patch in patches.patches}, dict(iter(article))
    responses = {response.n: response for response in patches.responses}
    for number, fault in enumerate(faults, start=1):
        response = responses.get(number, Response(n=number, met=False))
        yield Point(
            opening=plain(blocks[fault.paragraphs[0]]).removeprefix("> ")[:OPENING],
            problem=fault.problem,
            remedy=fault.remedy,
            is_met=response.met and not changed.isdisjoint(fault.paragraphs),
            response=response.response,
        )


@dataclass(frozen=True)
class _Patcher:
    article: _Numbered
    outline: Outline
    duties: dict[str, Duty]
    finisher: Finisher
    manner: Manner
    length: int | None

    def question(self, faults: list[Fault], *, with_unused: bool) -> PatchArticle:
        """Only the sections at fault may change, and only their sources are shown."""
        named = {n for fault in faults for n in fault.paragraphs}
        sections = dict(enumerate(self.article.sections))
        touched = [s for s, some in sections.items() if not named.isdisjoint(n for n, _ in some)]
        cited = Draft([block for s in touched for _, block in sections[s]])
        planned = (c.anchors for s, c in enumerate(self.outline.chapters, start=1) if s in touched)
        unused = [piece_id for anchors in planned for piece_id in anchors if with_unused]
        sources = numbered({*cited.piece_ids, *unused}, self.finisher.evidence)
        whole = Draft([block for _, block in self.article])
        keys = dict.fromkeys(r.key for _, one in whole.citations() for r in one.references)
        return PatchArticle(
            sections=[self._shown(s, sources if s in touched else None) for s in sections],
            faults=faults,
            sources=sources,
            works=[listing(self.finisher.library.by_key[key]) for key in keys],
            characters=length_of(whole.blocks),
            length=self.length,
            manner=self.manner,
        )

    def _shown(self, number: int, sources: list[Source] | None) -> ShownSection:
        section, notation = self.article.sections[number], self.manner.notation(sources or [])
        cited = set(Draft([block for _, block in section]).piece_ids)
        duties = duties_in(number, self.duties) if sources is not None else []
        return ShownSection(
            paragraphs=[
                Shown(n=n, text=notation.write(block))
                if n and sources is not None
                else Shown(n=None, text=plain(block))
                for n, block in section
            ],
            duties=[duty.owing(cited.issuperset) for duty in duties],
            tabled=Draft([block for n, block in section if not n]).piece_ids,
        )


def set_out(refereed: Refereed, evidence: Evidence) -> Draft:
    return for_the_author(refereed.draft.blocks, refereed.draft, evidence, typed=[])
