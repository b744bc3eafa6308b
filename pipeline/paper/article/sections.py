"""What the writer is asked for, and held to: a section, or the introduction and the conclusion."""

import re

from pipeline.contracts.base import Line, Model, Some, Text
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.llm.question import InvalidReplyError, Question, Reply
from pipeline.manuscript.draft import Paragraph
from pipeline.paper.article.notation import Source
from pipeline.paper.article.text import Duty, Manner, check_section, length_of
from pipeline.paper.claims.brief import Brief
from pipeline.paper.scholarship import Listing
from pipeline.paper.subsections import excerpt_on
from pipeline.paper.survey import Survey, by_date
from pipeline.screening.settings import Theme

say, say_offline = Phrasebook("paper/article"), Phrasebook("paper/offline")

SHORTEST, LONGEST = 0.75, 1.3
"""Of a text, against the length that was asked of it."""
FEWEST_ROWS, MOST_ROWS = 3, 12

SUBHEADING, TABLE, FIGURE = (re.compile(f"〔{n}〕") for n in ("小[标標][题題]", "表", "[图圖]"))
"""A paragraph that is only this says where code is to put one."""


class Table(Reply):
    caption: Text
    rows: list[Text]


class SectionText(Reply):
    section_text: Some[Text]
    table: Table | None = None
    short_because: Line = ""


class Step(Model):
    """One claim, as the section is to make it."""

    subheading: str
    """Blank unless one opens with it."""
    argument: str
    sources: list[int]
    duty: Duty | None
    counter: list[int]


class WriteArticleSection(Question[SectionText]):
    prompt = "article_section"
    reply_type = SectionText

    thesis: str
    sections: list[tuple[str, str]]
    """The title of each, and what it adds to the argument."""
    number: int
    steps: list[Step]
    objections: list[str]
    before: list[str]
    sources: list[Source]
    themes: list[Theme]
    table_number: int
    length: int
    is_binding: bool
    """Whether the length was asked for."""
    manner: Manner
    works: list[Listing] = []

    @property
    def reply_allowance(self) -> int:
        return 4000 + 2 * self.length

    def check(self, reply: SectionText) -> None:
        notation, texts = self.manner.notation(self.sources), reply.section_text
        _check_count(SUBHEADING, texts, sum(bool(step.subheading) for step in self.steps))
        _check_count(TABLE, texts, bool(reply.table))
        blocks = notation.read([t for t in texts if not is_placeholder(t)])
        rows = [*map(notation.quotation, reply.table.rows)] if reply.table else []
        if reply.table and not FEWEST_ROWS <= len(rows) <= MOST_ROWS:
            raise InvalidReplyError(f"a table has {FEWEST_ROWS} to {MOST_ROWS} rows")
        if reply.table and re.search("[「」]", reply.table.caption):
            raise InvalidReplyError("do not quote in a caption")
        tabled = Paragraph.of(["|", *rows])
        check_section([*blocks, tabled], (step.duty for step in self.steps if step.duty))
        if self.is_binding:
            _check_length(length_of(blocks), self.length, reply.short_because)

    def offline(self) -> SectionText:
        """It only sets the sources out."""
        texts = [self.sections[self.number - 1][1]]
        for step in self.steps:
            texts += [say("subheading")] * bool(step.subheading)
            for source in (self.sources[n - 1] for n in step.sources):
                themes = [theme for theme in self.themes if theme.theme in source.card.levels]
                words = excerpt_on(source.card.text, themes)
                texts += [say("offline_lead", card=source.card), f"> {words}[{source.n}]"]
        return SectionText(section_text=texts)


class Ends(Reply):
    introduction: Some[Text]
    conclusion: Some[Text]


class WriteEnds(Question[Ends]):
    prompt = "article_ends"
    reply_type = Ends

    thesis: str
    body: list[str]
    briefs: list[Brief]
    survey: Survey
    extents: list[str]
    sources: list[Source]
    """Only modern scholars'."""
    counts: dict[str, int]
    """Those of the chart, if it is worth showing."""
    lengths: tuple[int, int]
    is_binding: bool
    manner: Manner
    works: list[Listing] = []

    def check(self, reply: Ends) -> None:
        if sum(map(is_placeholder, reply.introduction)) > bool(self.counts):
            raise InvalidReplyError(
                f"the introduction has room for {int(bool(self.counts))} 〔图〕"
            )
        notation = self.manner.notation(self.sources)
        texts = [t for t in reply.introduction if not FIGURE.fullmatch(t)] + reply.conclusion
        if any(map(is_placeholder, texts)):
            raise InvalidReplyError(
                "give only paragraphs of text, and 〔图〕 only in the introduction"
            )
        blocks = notation.read(texts)
        if self.is_binding:
            _check_length(length_of(blocks), sum(self.lengths), excuse=None)

    def offline(self) -> Ends:
        survey = by_date(self.survey)
        opening = say_offline("introduction", survey=survey, excerpts=True).splitlines()
        closing = (say_offline(part, survey=survey) for part in ("conclusion", "limitations"))
        return Ends(
            introduction=opening + [say("figure")] * bool(self.counts),
            conclusion="\n".join(closing).splitlines(),
        )


def is_placeholder(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in (SUBHEADING, TABLE, FIGURE))


def _check_count(placeholder: re.Pattern[str], texts: list[str], count: int) -> None:
    if sum(bool(placeholder.fullmatch(text)) for text in texts) != count:
        name = say("subheading") if placeholder is SUBHEADING else placeholder.pattern
        raise InvalidReplyError(f"exactly {count:d} paragraphs must be just {name}")


def _check_length(characters: int, wanted: int, excuse: str | None) -> None:
    if characters > LONGEST * wanted or (characters < SHORTEST * wanted and not excuse):
        otherwise = ", or say in short_because what is lacking" * (excuse == "")
        raise InvalidReplyError(
            f"this has {characters} characters; write about {wanted}{otherwise}"
        )
