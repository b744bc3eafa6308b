"""Stage 4: code quotes each subsection's sources, and the writer supplies the words around them."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pipeline.contracts.base import Line, Text
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.llm.models import Models
from pipeline.llm.question import InvalidReplyError, Question, Reply, portions
from pipeline.manuscript.cards import Card, card_of, check_quotations
from pipeline.manuscript.draft import Block, Paragraph, Quotation
from pipeline.manuscript.places import Place
from pipeline.manuscript.quotations import Run, cut
from pipeline.paper.claims.brief import Brief, brief
from pipeline.paper.claims.domain import PaperDomain
from pipeline.paper.claims.exhibits import Shown, shown_source
from pipeline.paper.claims.models import Claim
from pipeline.paper.outline import Chapter, Outline, Section, SubSection
from pipeline.paper.punctuation import departure
from pipeline.screening.evidence import Evidence, runs
from pipeline.screening.settings import Theme
from pipeline.screening.vocabulary import vocabulary_of
from pipeline.text.folding import fold
from pipeline.text.han import HAN, count_han
from pipeline.text.quotations import (
    blank_notes,
    inline_quotations,
    locate,
    without_notes,
)

say_offline = Phrasebook("paper/offline")

EXCERPT_MARGIN = 20
"""Characters of unpunctuated text that an excerpt takes in on each side."""
SHORT_PAGE = 140
CONTEXT = 5
"""Characters quoted on each side of a matching word, to lead the eye to it on a long page."""

MOST_QUOTATIONS = 6
"""In one question: the reply has a paragraph for each, and replies are limited in length."""


class Commentary(Reply):
    """The words around one quotation."""

    n: int
    excerpt: str = ""
    topic_sentence: Text
    analysis: Text
    summary: Text


class Commentaries(Reply):
    paragraphs: list[Commentary]
    answers: list[Text] = []
    """A paragraph on each piece of counter-evidence."""
    closing: Line = ""


class WriteSubsection(Question[Commentaries]):
    """Shows nothing of other subsections, so that editing one does not rewrite the rest."""

    prompt = "draft_subsection"
    reply_type = Commentaries

    thesis: str
    chapter_title: str
    chapter_argument: str
    section_title: str
    transition: str
    rebuttal: str
    title: str
    argument: str
    themes: list[Theme]
    cards: list[Card]
    excerpts: bool = False
    punctuate: bool = False
    brief: Brief | None = None
    counter: list[Shown] = []
    read_elsewhere: list[str] = []
    """The pieces of the counter-evidence that another subsection anchors."""
    closes: bool = False
    """Whether a closing paragraph is wanted."""

    def check(self, reply: Commentaries) -> None:
        self._check_paragraphs(reply)
        self._check_answers(reply)

    def _check_answers(self, reply: Commentaries) -> None:
        cards = [*(shown.card for shown in self.counter), *self.cards]
        check_quotations([*reply.answers, reply.closing], cards)
        if len(reply.answers) != len(self.counter):
            raise InvalidReplyError(f"give exactly {len(self.counter)} answers")
        for number, (answer, shown) in enumerate(zip(reply.answers, self.counter, strict=True), 1):
            share = 0 if shown.card.piece_ids[0] in self.read_elsewhere else 0.5
            if not _quotes(answer, shown, share):
                raise InvalidReplyError(f"answer {number} must quote, in 「」: {shown.span}")
        words = self.brief.words if self.brief and self.closes else []
        if words and not any(word in reply.closing for word in words):
            raise InvalidReplyError(
                f"closing must state the verdict with one of {'、'.join(words)}"
            )

    def _check_paragraphs(self, reply: Commentaries) -> None:
        if [p.n for p in reply.paragraphs] != list(range(1, len(self.cards) + 1)):
            raise InvalidReplyError(f"give paragraphs 1 to {len(self.cards)}, each once, in order")
        for p, card in zip(reply.paragraphs, self.cards, strict=True):
            check_quotations([p.topic_sentence, p.analysis, p.summary], self.cards)
            if self.excerpts and not locate(p.excerpt, card.text):
                raise InvalidReplyError(
                    f"excerpt {p.n} must be an unbroken stretch of source {p.n}, and take in the whole "
                    f"of any note that it enters or leaves\n{departure(p.excerpt, card.text, whole=False)}"
                )

    def stand_in(self) -> Commentaries:
        return self.offline()

    def offline(self) -> Commentaries:
        commentaries = []
        for number, card in enumerate(self.cards, start=1):
            themes = [theme for theme in self.themes if theme.theme in card.levels]
            text = excerpt_on(card.text, themes) if self.excerpts else card.text
            quoted = card.model_copy(update={"text": text})
            commentaries.append(
                Commentary(
                    n=number,
                    excerpt=text,
                    topic_sentence=say_offline("topic_sentence", card=card, cut=text != card.text),
                    analysis=_analysis(quoted, themes),
                    summary=say_offline(
                        "summary", card=card, characters=count_han(text), cut=text != card.text
                    ),
                )
            )
        return Commentaries(
            paragraphs=commentaries,
            answers=[say_offline("answer", counter=counter) for counter in self.counter],
            closing=say_offline("closing", brief=self.brief) if self.closes else "",
        )


def _quotes(prose: str, shown: Shown, share: float) -> bool:
    """Whether words in 「」 take in some of the span, and at least that share of it."""

    def offsets(words: str) -> set[int]:
        span = locate(words, shown.card.text)
        return set(range(span.start, span.stop)) if span else set()

    wanted, quoted = offsets(shown.span), map(offsets, inline_quotations(prose)[1::2])
    return len(wanted & set().union(*quoted)) >= max(1, share * len(wanted))


def excerpt_on(text: str, themes: list[Theme]) -> str:
    """From before the first matching word to after the last, in whole sentences and whole notes."""
    signs = [vocabulary_of(theme).signs(fold(text)) for theme in themes]
    words = [word for seen in signs for word in seen.core or seen.supporting]
    hits = [match.span() for word in words for match in re.finditer(re.escape(word), fold(text))]
    if not hits:
        return text
    start, end = min(hits)[0], max(end for _, end in hits)
    if "。" in text:
        start, end = text.rfind("。", 0, start) + 1, text.find("。", end) + 1 or len(text)
    else:
        start, end = max(0, start - EXCERPT_MARGIN), end + EXCERPT_MARGIN
    for note in re.finditer("(?:（[^（）]*）)+", text):
        start = note.start() if note.start() < start < note.end() else start
        end = note.end() if note.start() < end < note.end() else end
    return text[start:end] if locate(text[start:end], text) else text


def _analysis(card: Card, themes: list[Theme]) -> str:
    text, base_text = fold(card.text), fold(without_notes(card.text))
    signs = [(theme, vocabulary_of(theme).signs(text)) for theme in themes]
    words = [word for _, seen in signs for word in seen.core]
    in_base_text = [word for word in words if word in base_text]
    return say_offline(
        "analysis",
        card=card,
        signs=signs,
        example=_in_context(card.text, in_base_text or words, bool(in_base_text)),
        in_notes_only=[w for w in dict.fromkeys(words) if card.has_notes and w not in base_text],
    )


def _in_context(text: str, words: list[str], skip_notes: bool) -> str | None:
    if not words or len(text) < SHORT_PAGE:
        return None
    near = f"[{HAN}]{{0,{CONTEXT}}}"
    searched = fold(blank_notes(text) if skip_notes else text)
    match = re.search(f"{near}{re.escape(words[0])}{near}", searched)
    return text[match.start() : match.end()] if match else None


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
    rules: PaperDomain
    prose: Callable[[str, Sequence[Run]], Paragraph]
    """Binds a model's words to the sources that they may quote."""
    excerpts: bool
    punctuate: bool
    models: Models

    async def write(self, kept: Mapping[int, list[Block]]) -> list[Written]:
        paths = dict(enumerate(self.outline.walk()))
        rounds = [
            one for n, path in paths.items() if n not in kept for one in self._rounds(n, *path)
        ]
        replies = await self.models.ask_each("writer", [one.question for one in rounds])
        subsections = [Written(kept.get(number, [])) for number in paths]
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
        counter = [shown_source(s, self.evidence) for s in claim.counter_evidence] if claim else []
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
                cards=[card_of(run) for run in some],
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
