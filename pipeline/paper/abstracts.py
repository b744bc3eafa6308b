"""Stage 5: the editor gives the paper its title, abstracts and keywords."""

from pathlib import Path

from pipeline.contracts.editions import ReadingRules
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.literature.library import Library
from pipeline.llm.models import Models
from pipeline.llm.question import Question
from pipeline.manuscript.cards import check_quotations
from pipeline.manuscript.draft import Draft, Heading, Paragraph
from pipeline.manuscript.files import POLISHED
from pipeline.manuscript.mentions import Known
from pipeline.manuscript.paper import Abstracts, Polished
from pipeline.paper.article.text import plain
from pipeline.paper.survey import Survey, by_date, survey
from pipeline.screening.evidence import Evidence
from pipeline.text.markdown import unescape
from pipeline.text.script import Script, in_script

say_offline = Phrasebook("paper/offline")


class WriteAbstracts(Question[Abstracts]):
    prompt = "abstracts"
    reply_type = Abstracts

    headings: list[str]
    opening: list[str]
    closing: list[str]
    survey: Survey
    journal: str | None = None

    def check(self, reply: Abstracts) -> None:
        check_quotations([reply.model_dump_json()], cards=[])

    def offline(self) -> Abstracts:
        survey = by_date(self.survey)
        themes = [theme.theme for theme in survey.themes]
        return Abstracts(
            title=say_offline("title", themes=themes),
            abstract=say_offline("abstract", survey=survey),
            keywords=[*themes, say_offline("genre")],
            title_en=say_offline("title_en", themes=themes),
            abstract_en=say_offline("abstract_en", survey=survey, themes=themes),
            keywords_en=[*themes, say_offline("genre_en")],
        )


class SumUpArticle(WriteAbstracts):
    prompt = "article_abstracts"

    body: list[str]
    script: Script


async def write_abstracts(
    polished: Polished,
    evidence: Evidence,
    library: Library,
    *,
    journal: str | None,
    rules: ReadingRules,
    models: Models,
) -> Abstracts:
    body = Draft.parse(polished.body, Path(POLISHED.name))
    chapters: list[list[str]] = [[]]
    for block in body.blocks:
        if isinstance(block, Heading) and block.level == 1:
            chapters.append([])
        elif isinstance(block, Paragraph):
            chapters[-1].append(block.plain())
    written = [chapter for chapter in chapters if chapter] or [[]]
    question = WriteAbstracts(
        headings=[unescape(b.markdown) for b in body.blocks if isinstance(b, Heading)],
        opening=written[0],
        closing=written[-1],
        survey=survey(evidence, body.piece_ids),
        journal=journal,
    )
    if article := polished.article:
        whole = SumUpArticle(
            **dict(question), body=[*map(plain, body.blocks)], script=article.script
        )
        ends = whole.model_copy(update={"body": [*question.opening, *question.closing]})
        question = whole if models.fits("editor", whole) else ends
    return finished(await models.ask("editor", question), polished, evidence, library, rules)


def finished(
    reply: Abstracts, polished: Polished, evidence: Evidence, library: Library, rules: ReadingRules
) -> Abstracts:
    """In the paper's script, with 【待核】 after what is named from memory."""
    known = Known.of(library, evidence, rules=rules)
    if article := polished.article:
        reply = Abstracts.model_validate_json(in_script(article.script, reply.model_dump_json()))
    marked = {
        "title": known.mark(reply.title),
        "abstract": known.mark(reply.abstract),
        "abstract_en": known.mark(reply.abstract_en, english=True),
        "title_en": known.mark_numbers(reply.title_en),
        "keywords": [*map(known.mark_numbers, reply.keywords)],
        "keywords_en": [*map(known.mark_numbers, reply.keywords_en)],
    }
    return reply.model_copy(update=marked)
