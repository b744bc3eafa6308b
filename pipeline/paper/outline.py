"""Stage 3: the planner reads the proposal and all the evidence, and binds an outline to it."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby, pairwise
from typing import Self

from pipeline.contracts.base import Line, Model, Some, Text
from pipeline.contracts.editions import ReadingRules
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.literature.library import Library
from pipeline.llm.concurrency import settle
from pipeline.llm.models import Models
from pipeline.llm.question import InvalidReplyError, Question, Reply, ReplyT, portions
from pipeline.manuscript.cards import Card, card_of, check_quotations
from pipeline.manuscript.draft import fingerprint
from pipeline.manuscript.mentions import Known
from pipeline.manuscript.settings import Form
from pipeline.paper.files import OUTLINE
from pipeline.paper.proposal import Proposal
from pipeline.screening.evidence import Evidence
from pipeline.screening.settings import Theme
from pipeline.screening.vocabulary import vocabulary_of
from pipeline.text.dynasties import era_rank
from pipeline.text.folding import fold
from pipeline.text.han import NUMERAL, numeral

say_offline = Phrasebook("paper/offline")

NUMBERED = re.compile(
    rf"第(?:{NUMERAL}|\d+)[章节節编部]|[（(]?(?:{NUMERAL}|[壹贰貳叁參肆伍陆陸柒捌玖拾](?=[、）)])|[\d.]+)[、．.）) 　]"
)


def unnumbered(title: str) -> str:
    return (title[number.end() :].strip() if (number := NUMBERED.match(title)) else "") or title


class SubSection(Model):
    sub_section_title: Text
    sub_section_argument: Text
    evidence_anchors: Some[Text]


class Section(Model):
    section_title: Text
    section_transition: Line
    sub_sections: Some[SubSection]
    counter_arguments_rebuttals: Line

    @property
    def anchors(self) -> list[str]:
        return [anchor for sub in self.sub_sections for anchor in sub.evidence_anchors]


class Chapter(Model):
    chapter_title: Text
    chapter_argument: Text
    sections: Some[Section]

    @property
    def anchors(self) -> list[str]:
        return [anchor for section in self.sections for anchor in section.anchors]


class Outline(Model):
    thesis_statement: Text
    chapters: Some[Chapter]

    @property
    def anchors(self) -> list[str]:
        return [anchor for chapter in self.chapters for anchor in chapter.anchors]

    def walk(self) -> Iterator[tuple[Chapter, Section, SubSection]]:
        for chapter in self.chapters:
            for section in chapter.sections:
                for sub_section in section.sub_sections:
                    yield chapter, section, sub_section

    def numbered(self) -> Iterator[tuple[str, SubSection]]:
        """By chapter, section and subsection, as 2.1.3."""
        for c, chapter in enumerate(self.chapters, start=1):
            for s, section in enumerate(chapter.sections, start=1):
                for u, sub in enumerate(section.sub_sections, start=1):
                    yield f"{c}.{s}.{u}", sub

    def subsection(self, typed: str) -> SubSection:
        """By its number or its title."""
        wanted = fold(unicodedata.normalize("NFKC", typed).strip())
        for number, sub in self.numbered():
            if wanted in (number, fold(unicodedata.normalize("NFKC", sub.sub_section_title))):
                return sub
        known = "; ".join(f"{number} {sub.sub_section_title}" for number, sub in self.numbered())
        raise KaojuError(f"the outline has no subsection '{typed}'", f"choose from {known}.")

    def reworded(self, reword: Callable[[str], str]) -> Self:
        """Pass every title and every piece of prose through a function."""

        def visit(value: object) -> object:
            if isinstance(value, dict):
                return {n: v if n == "evidence_anchors" else visit(v) for n, v in value.items()}
            return [*map(visit, value)] if isinstance(value, list) else reword(str(value))

        return self.model_validate(visit(self.model_dump()))

    def texts(self) -> Iterator[str]:
        """Yield every title and every piece of prose."""
        yield self.thesis_statement
        for chapter in self.chapters:
            yield from (chapter.chapter_title, chapter.chapter_argument)
            for section in chapter.sections:
                yield from (section.section_title, section.section_transition)
                for sub in section.sub_sections:
                    yield from (sub.sub_section_title, sub.sub_section_argument)
                yield section.counter_arguments_rebuttals


class Finding(Reply):
    """What some of the evidence shows: a reading note that later rounds build on."""

    claim: Text
    evidence_anchors: Some[Text]


class Findings(Reply):
    findings: list[Finding]


class ThemeFindings(Model):
    theme: str
    findings: list[Finding]


class ReadEvidence(Question[Findings]):
    prompt = "outline_read"
    reply_type = Findings

    proposal: str
    theme: Theme
    cards: list[Card]

    def check(self, reply: Findings) -> None:
        _check_anchors(_anchors(reply.findings), _piece_ids(self.cards))


class MergeFindings(Question[Findings]):
    prompt = "outline_merge"
    reply_type = Findings

    proposal: str
    theme: Theme
    findings: list[Finding]
    most: int

    def check(self, reply: Findings) -> None:
        if not 0 < len(reply.findings) <= self.most:
            raise InvalidReplyError(f"give between 1 and {self.most} findings")
        _check_anchors(_anchors(reply.findings), _anchors(self.findings))


class DrawOutline(Question[Outline]):
    """Shows the evidence itself or, where that does not fit, the findings from reading it."""

    prompt = "outline"
    reply_type = Outline

    proposal: str
    themes: list[Theme]
    cards: list[Card] = []
    notes: list[ThemeFindings] = []
    length: int | None = None
    """Of the whole paper, in characters."""

    def check(self, reply: Outline) -> None:
        check_shown(reply.anchors, self.cards, self.notes)
        check_quotations(reply.texts(), cards=[])

    def offline(self) -> Outline:
        """A chapter for each theme, a section for each book by date, a subsection for each 卷."""
        cards = in_order_of_date(self.cards)
        by_theme = {t: [card for card in cards if t.theme in card.levels] for t in self.themes}
        found = {theme: some for theme, some in by_theme.items() if some}
        return Outline(
            thesis_statement=say_offline("thesis", themes=list(found), cards=cards),
            chapters=[_chapter(n, *pair) for n, pair in enumerate(found.items(), start=1)],
        )


def _piece_ids(cards: Iterable[Card]) -> Iterator[str]:
    return (piece_id for card in cards for piece_id in card.piece_ids)


def _anchors(findings: Iterable[Finding]) -> Iterator[str]:
    return (anchor for finding in findings for anchor in finding.evidence_anchors)


def _check_anchors(anchors: Iterable[str], shown: Iterable[str]) -> None:
    if unknown := sorted(set(anchors) - set(shown)):
        raise InvalidReplyError(
            f"these evidence_anchors are not ids of the final corpus as shown: {', '.join(unknown)}"
        )


def check_shown(anchors: list[str], cards: list[Card], notes: list[ThemeFindings]) -> None:
    noted = _anchors(finding for note in notes for finding in note.findings)
    _check_anchors(anchors, [*_piece_ids(cards), *noted])


def in_order_of_date(cards: list[Card]) -> list[Card]:
    """Without tables of contents, if there is anything else."""
    kept = [card for card in cards if not _is_contents(card)] or cards
    return sorted(kept, key=lambda card: era_rank(card.dynasty))


def _is_contents(card: Card) -> bool:
    return any(word in fold(card.division) for word in ("目录", "目次"))


def _chapter(number: int, theme: Theme, cards: list[Card]) -> Chapter:
    books = [list(group) for _, group in groupby(cards, key=lambda card: card.book_id)]
    return Chapter(
        chapter_title=say_offline("chapter_title", number=numeral(number), theme=theme),
        chapter_argument=say_offline("chapter_argument", theme=theme, books=books),
        sections=[_section(n, theme, book) for n, book in enumerate(books, start=1)],
    )


def _section(number: int, theme: Theme, cards: list[Card]) -> Section:
    def group_of(card: Card) -> str:
        return card.division or "".join(_chapters_on(theme, [card])[:1])

    groups = [list(group) for _, group in groupby(cards, key=group_of)]
    return Section(
        section_title=say_offline("section_title", number=numeral(number), card=cards[0]),
        section_transition=say_offline("section_transition", cards=cards, theme=theme),
        sub_sections=[
            SubSection(
                sub_section_title=say_offline(
                    "sub_section_title",
                    number=numeral(n),
                    card=group[0],
                    chapters=_chapters_on(theme, group),
                ),
                sub_section_argument=say_offline("sub_section_argument", theme=theme, cards=group),
                evidence_anchors=[piece_id for card in group for piece_id in card.piece_ids],
            )
            for n, group in enumerate(groups, start=1)
        ],
        counter_arguments_rebuttals=say_offline("cautions", cards=cards, theme=theme),
    )


def _chapters_on(theme: Theme, cards: Sequence[Card]) -> list[str]:
    """Of two 篇 that share a page, name the one in which the theme's words stand."""
    titles = []
    for card in cards:
        matching = [t for t, text in _by_chapter(card) if vocabulary_of(theme).core_words(text)]
        titles += matching or [title for _, title in card.chapters]
    return list(dict.fromkeys(titles))


def _by_chapter(card: Card) -> Iterable[tuple[str, str]]:
    bounds = pairwise([*card.chapters, (len(card.text), "")])
    return ((title, fold(card.text[start:end])) for (start, title), (end, _) in bounds)


async def draw_outline(
    proposal: Proposal,
    evidence: Evidence,
    library: Library,
    *,
    form: Form,
    length: int | None,
    rules: ReadingRules,
    models: Models,
) -> tuple[Outline, list[str]]:
    """Return with it the fingerprint of each text, by which a person's changes can be told.

    `form` chose this function. It is a setting of the step so that a change of it is noticed.
    """
    themes = proposal.themes(rules)
    question = partial(DrawOutline, proposal=proposal.body, themes=themes, length=length)
    drawn = await ask_of_all_evidence(question, proposal, themes, evidence, models)
    outline = drawn.reworded(Known.of(library, evidence, rules=rules).mark)
    return outline, [fingerprint(text) for text in outline.texts()]


async def ask_of_all_evidence(
    outline_from: Callable[..., Question[ReplyT]],
    proposal: Proposal,
    themes: list[Theme],
    evidence: Evidence,
    models: Models,
) -> ReplyT:
    """The question is given `cards` or, where those do not fit, `notes`."""
    cards = [card_of([witness]) for witness in evidence.witnesses]
    if models.fits("planner", outline_from(cards=cards)):
        return await models.ask("planner", outline_from(cards=cards))

    # Too much for one reading: take notes theme by theme, and condense them until they fit.
    reader = _Reader(proposal.body, models)
    notes = await settle(*(reader.read(theme, cards) for theme in themes))
    if not any(note.findings for note in notes):
        raise KaojuError(
            "the planner found nothing in the evidence to build an outline on",
            "check 2_final_corpus.yaml against the proposal, and change the themes or the scope.",
        )
    while not models.fits("planner", outline_from(notes=notes)):
        shorter = await settle(*map(reader.condense, themes, notes))
        if shorter == notes:
            break  # asking will report that the context is too small
        notes = shorter
    return await models.ask("planner", outline_from(notes=notes))


def check_anchors(outline: Outline, evidence: Evidence) -> None:
    if unknown := [anchor for anchor in outline.anchors if anchor not in evidence.by_id]:
        raise KaojuError(
            "\n".join(
                [
                    "some evidence_anchors cannot be quoted",
                    *map(evidence.why_missing, dict.fromkeys(unknown)),
                ]
            ),
            "replace them with piece_ids from 2_final_corpus.yaml, or delete them. "
            "'kaoju review' can take back a rejection.",
            OUTLINE.name,
        )


class _Reader:
    def __init__(self, proposal: str, models: Models) -> None:
        self._proposal = proposal
        self._models = models

    async def read(self, theme: Theme, cards: list[Card]) -> ThemeFindings:
        def question(some: list[Card]) -> ReadEvidence:
            return ReadEvidence(proposal=self._proposal, theme=theme, cards=some)

        relevant = [card for card in cards if theme.theme in card.levels]
        rounds = portions(relevant, lambda some: self._models.fits("planner", question(some)))
        replies = await self._models.ask_each("planner", [question(some) for some in rounds])
        return ThemeFindings(theme=theme.theme, findings=[f for r in replies for f in r.findings])

    async def condense(self, theme: Theme, note: ThemeFindings) -> ThemeFindings:
        def question(some: list[Finding]) -> MergeFindings:
            most = max(1, len(some) // 2)
            return MergeFindings(proposal=self._proposal, theme=theme, findings=some, most=most)

        rounds = list(portions(note.findings, lambda s: self._models.fits("planner", question(s))))
        if len(rounds) == len(note.findings):  # no two of them can be merged
            return note
        replies = await self._models.ask_each("planner", [question(some) for some in rounds])
        return ThemeFindings(theme=theme.theme, findings=[f for r in replies for f in r.findings])
