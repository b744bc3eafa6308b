"""After a change of the outline, the evidence or a verdict, only the sections that it touches are patched."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

from pipeline.contracts.artifact import Last
from pipeline.contracts.editions import ReadingRules
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.literature.files import LIBRARY
from pipeline.literature.library import Library
from pipeline.llm.models import Models
from pipeline.manuscript.draft import Block, Draft, Heading, fingerprint
from pipeline.manuscript.files import DRAFT
from pipeline.manuscript.settings import Extent
from pipeline.paper.article.cases import refilled
from pipeline.paper.article.referee import Refereed, referee_article
from pipeline.paper.article.text import Duty, Finisher, Manner
from pipeline.paper.article.writing import Writer, Written, duties_of, heading, write_article
from pipeline.paper.claims.models import Claims
from pipeline.paper.draft import Drafter, for_the_author, write_draft
from pipeline.paper.files import CLAIMS, OUTLINE, REFEREED, REVISIONS, WRITTEN, DomainFile
from pipeline.paper.outline import Chapter, Outline, unnumbered
from pipeline.paper.proposal import Proposal
from pipeline.paper.punctuation import Unpunctuated
from pipeline.paper.revision.text import Order, Patcher, applied, is_patchable
from pipeline.screening.evidence import Evidence

say = Phrasebook("paper/revision")

_SUBSECTION = 3
"""The level of its heading."""

_Term = tuple[str, str]
"""The name of what a text is, and the text."""


class _Unit(NamedTuple):
    """What the outline and the trial ask of an article's section, or of a subsection of chapters."""

    title: str
    terms: list[_Term]
    anchors: list[str]
    duties: list[Duty]

    @property
    def arguments(self) -> set[str]:
        return {text for name, text in self.terms if name == "argument"}

    @property
    def verdicts(self) -> list[_Term]:
        counter = (("counter", one.span) for duty in self.duties for one in duty.counter)
        return [*(("verdict", duty.brief.verdict) for duty in self.duties), *counter]

    def likeness(self, other: "_Unit") -> float:
        ours, theirs = set(self.anchors), set(other.anchors)
        shared = len(ours & theirs) / len(ours | theirs)
        return (self.title == other.title) / 2 + bool(self.arguments & other.arguments) + shared


def _subsections(outline: Outline, duties: dict[str, Duty]) -> list[_Unit]:
    return [
        _Unit(
            unnumbered(sub.sub_section_title),
            [("argument", sub.sub_section_argument)],
            sub.evidence_anchors,
            [duties[number]] if number in duties else [],
        )
        for number, sub in outline.numbered()
    ]


def _sections(outline: Outline, duties: dict[str, Duty]) -> list[_Unit]:
    def terms(chapter: Chapter) -> Iterator[_Term]:
        yield "step", chapter.chapter_argument
        for section in chapter.sections:
            yield "subheading", section.section_title * (len(chapter.sections) > 1)
            yield "transition", section.section_transition
            yield from (("argument", sub.sub_section_argument) for sub in section.sub_sections)
            yield "objection", section.counter_arguments_rebuttals

    return [
        _Unit(
            unnumbered(chapter.chapter_title),
            [term for term in terms(chapter) if term[1]],
            chapter.anchors,
            [duty for at, duty in duties.items() if at.startswith(f"{number}.")],
        )
        for number, chapter in enumerate(outline.chapters, start=1)
    ]


@dataclass(frozen=True)
class _Changes:
    """Between the last outline and verdicts, and those of now."""

    last: Last
    old: list[_Unit]
    new: list[_Unit]
    thesis: str
    library: Library

    @classmethod
    def of(
        cls,
        last: Last,
        units: Callable[[Outline, dict[str, Duty]], list[_Unit]],
        outline: Outline,
        claims: Claims | None,
        library: Library,
        domain: DomainFile,
    ) -> "_Changes":
        old = units(last[OUTLINE], duties_of(last.get(CLAIMS), domain.read()))
        new = units(outline, duties_of(claims, domain.read()))
        return cls(last, old, new, outline.thesis_statement, library)

    def pairs(self) -> dict[int, int]:
        """Which old unit each new one is, if any: the likest first, and then the nearest."""
        scored = sorted(
            (-new.likeness(old), abs(n - o), n, o)
            for n, new in enumerate(self.new)
            for o, old in enumerate(self.old)
        )
        pairs: dict[int, int] = {}
        for score, _, n, o in scored:
            if -score >= 1 / 2 and n not in pairs and o not in pairs.values():
                pairs[n] = o
        return pairs

    def orders(self, patcher: Patcher, spans: Sequence[range], ends: list[int]) -> list[Order]:
        """`spans` has the numbers of each unit's blocks, and `ends` those of the rest that may change."""
        pairs, settled = self.pairs(), self.last[REVISIONS].settled
        was = self.last[OUTLINE].thesis_statement
        is_turned = was != self.thesis and fingerprint(self.thesis) not in settled
        orders, news = [], [say("thesis", before=was, after=self.thesis)] * is_turned
        for n, o in sorted(pairs.items()):
            order, is_news = self._order(self.old[o], self.new[n], patcher, spans[n], settled)
            if order.ask or is_turned:
                orders.append(order if order.ask else _at_need(order, say("by_the_thesis")))
            news += [say("unit_changed", title=self.new[n].title)] * is_news
        news += (say("unit_added", title=u.title) for n, u in enumerate(self.new) if n not in pairs)
        gone = (unit for o, unit in enumerate(self.old) if o not in pairs.values())
        news += (say("unit_removed", title=unit.title) for unit in gone)
        if keys := [k for k in self.library.by_key if k not in self.last[LIBRARY].by_key]:
            news.append(say("works_added", keys=keys))
        ends = [n for n in ends if _is_prose(patcher.blocks[n - 1])]
        is_broken = not all(patcher.holds(patcher.blocks[n - 1]) for n in ends)
        if news or is_broken:
            ask = say("ends", news=news, is_broken=is_broken)
            orders.append(Order(paragraphs=ends, ask=ask, is_optional=not (is_turned or is_broken)))
        return orders

    def _order(
        self, old: _Unit, new: _Unit, patcher: Patcher, span: range, settled: set[str]
    ) -> tuple[Order, bool]:
        """It asks nothing if the unit may stand. With it, whether what the unit argues has changed."""
        blocks = [patcher.blocks[n - 1] for n in span]
        elsewhere = Draft([b for n, b in enumerate(patcher.blocks, 1) if n not in span]).piece_ids
        cited, is_article = Draft(blocks).piece_ids, patcher.form == "article"

        before, after = _differences(old, new, settled)
        added = [i for i in new.anchors if i not in (*old.anchors, *settled)]
        known = patcher.finisher.evidence.by_id
        dropped = [i for i in cited if i in old.anchors and i in known]
        dropped = [i for i in dropped if i not in (*new.anchors, *settled)]
        is_broken = not all(map(patcher.holds, blocks))
        duties = [d.owing(set(elsewhere).isdisjoint) if is_article else d for d in new.duties]
        counter = (i for duty in duties for one in duty.counter for i in one.piece_ids)
        numbers = [n for n in span if is_patchable(patcher.blocks[n - 1])]
        tabled = set(Draft([b for b in blocks if not is_patchable(b)]).piece_ids)
        openings = [known[piece_id].text[:12] for piece_id in dropped]
        order = Order(
            paragraphs=numbers,
            ask=say("unit", before=before, after=after, dropped=openings, is_broken=is_broken)
            if before or after or added or dropped or is_broken
            else "",
            piece_ids=[*new.anchors, *counter, *cited],
            duties=[duty.owing(tabled.isdisjoint) for duty in duties],
            anchors=added if is_article else [i for i in new.anchors if i not in settled],
        )
        return order, bool(before or after)


def _differences(old: _Unit, new: _Unit, settled: set[str]) -> tuple[list[_Term], list[_Term]]:
    """What each has and the other lacks. A revision has seen to what it changed, and to what follows."""
    before, after = ([t for t in a.terms if t not in b.terms] for a, b in ((old, new), (new, old)))
    marks = {*(fingerprint(text) for _, text in before + after), *{*old.anchors} ^ {*new.anchors}}
    before, after = (
        [t for t in some if fingerprint(t[1]) not in settled] for some in (before, after)
    )
    if old.verdicts == new.verdicts or (marks and marks <= settled):
        return before, after
    return before + old.verdicts, after + new.verdicts


def _at_need(order: Order, ask: str) -> Order:
    return Order(paragraphs=order.paragraphs, ask=ask, is_optional=True)


def _is_prose(block: Block) -> bool:
    return is_patchable(block) and not isinstance(block, Heading)


def _retitled(blocks: Sequence[Block], old: Chapter, new: Chapter) -> list[Block]:
    """A subheading that was reworded in the outline is not left to the writer."""
    before, after = ([unnumbered(s.section_title) for s in one.sections] for one in (old, new))
    reworded = {
        heading(2, n, was): heading(2, n, now)
        for n, (was, now) in enumerate(zip(before, after, strict=False), start=1)
        if len(before) == len(after) and was not in after and now not in before
    }
    return [reworded.get(b, b) if isinstance(b, Heading) else b for b in blocks]


async def patch_article(
    last: Last,
    outline: Outline,
    evidence: Evidence,
    library: Library,
    claims: Claims | None,
    *,
    models: Models,
    **settings: Any,
) -> Written:
    """It goes on from the text as the referee left it, which is then not refereed again."""
    changes = _Changes.of(last, _sections, outline, claims, library, settings["domain"])
    text, pairs = last.get(REFEREED) or last[WRITTEN], changes.pairs()
    if not pairs:
        return await write_article(outline, evidence, library, claims, **settings, models=models)
    opening, *sections, closing = text.draft.sections(1)
    writer = Writer.of(outline, evidence, library, claims, **settings, models=models)
    writer.kept = [block for o in pairs.values() for block in sections[o]]
    spans = []
    for n, chapter in enumerate(outline.chapters):
        start = len(opening) + len(writer.blocks) + 1
        if n in pairs:
            body = _retitled(sections[pairs[n]][1:], last[OUTLINE].chapters[pairs[n]], chapter)
            writer.blocks += [heading(1, n + 1, chapter.chapter_title), *body]
        else:
            await writer.add_section(n + 1, chapter)
            at = start - len(opening) - 1
            writer.blocks[at:] = writer.finisher.draft(
                writer.blocks[at:], writer.blocks[:at]
            ).blocks
        spans.append(range(start + 1, len(opening) + len(writer.blocks) + 1))

    blocks = [*opening, *writer.blocks, *closing]
    patcher = Patcher(blocks, writer.finisher, writer.manner, "article", "excerpt", models)
    ends = [*range(1, len(opening) + 1), *range(spans[-1].stop, len(blocks) + 1)]
    patched = await patcher.patch(changes.orders(patcher, spans, ends))
    blocks = refilled(
        applied(blocks, patched.replacements), patcher.holds, evidence, writer.manner.script
    )
    reading = text.reading if isinstance(text, Refereed) else text.refereed
    return Written(
        body=Draft(blocks).render(),
        shortfalls=[*text.shortfalls, *writer.shortfalls],
        refereed=reading,
    )


async def referee_once(last: Last, written: Written, *inputs: Any, **settings: Any) -> Refereed:
    if written.refereed:
        text = written.model_dump(include={"body", "shortfalls"})
        return Refereed(**text, **dict(written.refereed), failures=[])
    if written == last[WRITTEN] and not last[REFEREED].failures:
        return last[REFEREED]
    return await referee_article(written, *inputs, **settings)


async def patch_chapters(
    last: Last,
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
    changes = _Changes.of(last, _subsections, outline, claims, library, domain)
    if not (pairs := changes.pairs()):
        settings: dict[str, Any] = {
            "quotation": quotation,
            "punctuate": punctuate,
            "length": length,
        }
        inputs = proposal, outline, planned, evidence, library, claims
        return await write_draft(*inputs, **settings, domain=domain, rules=rules, models=models)
    old = last[DRAFT].for_print()
    opening, *_, closing = old.sections(1)
    texts = [[old.blocks[n - 1] for n in span] for span in _spans(old.blocks, last[OUTLINE])]
    drafter = Drafter(
        outline, evidence, library, claims, domain.read(), quotation, punctuate, rules, models
    )
    body = await drafter.body(planned, kept={n: texts[o] for n, o in pairs.items()})

    blocks = [*opening, *body.blocks, *closing]
    finisher = Finisher(evidence, library, "simplified", rules)
    manner = Manner(script="simplified", punctuate=punctuate, omissions=False, journal=None)
    patcher = Patcher(blocks, finisher, manner, "chapters", quotation, models)
    ends = [*range(1, len(opening) + 1), *range(len(blocks) - len(closing) + 1, len(blocks) + 1)]
    patched = await patcher.patch(changes.orders(patcher, _spans(blocks, outline), ends))
    blocks, unpunctuated = await drafter.punctuated(applied(blocks, patched.replacements))
    return for_the_author(blocks, Draft(blocks), evidence, body.typed), unpunctuated


def _spans(blocks: Sequence[Block], outline: Outline) -> list[range]:
    """The numbers of the blocks that the writer gave each subsection."""
    parts = Draft(blocks).sections()
    starts = accumulate(map(len, parts), initial=1)
    spans = [
        range(start + 1, start + len(part))
        for start, part in zip(starts, parts, strict=False)
        if isinstance(part[0], Heading) and part[0].level == _SUBSECTION
    ]
    return [
        span[:-1]
        if section.counter_arguments_rebuttals and sub is section.sub_sections[-1]
        else span
        for span, (_, section, sub) in zip(spans, outline.walk(), strict=True)
    ]
