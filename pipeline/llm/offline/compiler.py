"""The words of a 史料长编: sources introduced, counted and dated, and never interpreted."""

import re

from pipeline.contracts.manuscript import Abstracts
from pipeline.contracts.proposal import Theme
from pipeline.lexical.vocabulary import vocabulary_of
from pipeline.llm.questions.base import Card, Prose, Survey
from pipeline.llm.questions.draft import (
    Commentaries,
    Commentary,
    Conclusion,
    WriteConclusion,
    WriteIntroduction,
    WriteSubsection,
)
from pipeline.llm.questions.manuscript import Polish, PolishSection, WriteAbstracts
from pipeline.templating import Phrasebook
from pipeline.text.dynasties import era_rank
from pipeline.text.folding import fold
from pipeline.text.han import HAN, count_han
from pipeline.text.quoting import blank_notes, without_notes

say = Phrasebook("offline")

SHORT_PAGE = 140
CONTEXT = 5
"""Characters quoted on each side of a matching word, to lead the eye to it on a long page."""


def write_subsection(question: WriteSubsection) -> Commentaries:
    return Commentaries(
        paragraphs=[
            Commentary(
                n=number,
                topic_sentence=say("topic_sentence", card=card),
                analysis=_analysis(card, [t for t in question.themes if t.theme in card.levels]),
                summary=say("summary", card=card, characters=count_han(card.text)),
            )
            for number, card in enumerate(question.cards, start=1)
        ]
    )


def _analysis(card: Card, themes: list[Theme]) -> str:
    text, base_text = fold(card.text), fold(without_notes(card.text))
    signs = [(theme, vocabulary_of(theme).signs(text)) for theme in themes]
    words = [word for _, seen in signs for word in seen.core]
    in_base_text = [word for word in words if word in base_text]
    return say(
        "analysis",
        card=card,
        signs=signs,
        example=_in_context(card.text, in_base_text or words, bool(in_base_text)),
        in_notes_only=card.has_notes and bool(words) and not in_base_text,
    )


def _in_context(text: str, words: list[str], skip_notes: bool) -> str | None:
    if not words or len(text) < SHORT_PAGE:
        return None
    near = f"[{HAN}]{{0,{CONTEXT}}}"
    searched = fold(blank_notes(text) if skip_notes else text)
    match = re.search(f"{near}{re.escape(words[0])}{near}", searched)
    return text[match.start() : match.end()] if match else None


def write_introduction(question: WriteIntroduction) -> Prose:
    return Prose(paragraphs=say("introduction", survey=_by_date(question.survey)).splitlines())


def write_conclusion(question: WriteConclusion) -> Conclusion:
    survey = _by_date(question.survey)
    return Conclusion(
        paragraphs=say("conclusion", survey=survey).splitlines(),
        limitations=say("limitations", survey=survey).splitlines(),
    )


def polish(question: PolishSection) -> Polish:
    """Without a model there is no editor, and the text stands."""
    return Polish(paragraphs=[paragraph.text for paragraph in question.paragraphs])


def write_abstracts(question: WriteAbstracts) -> Abstracts:
    survey = _by_date(question.survey)
    themes = [theme.theme for theme in survey.themes]
    return Abstracts(
        title=say("title", themes=themes),
        abstract=say("abstract", survey=survey),
        keywords=[*themes, say("genre")],
        title_en=say("title_en", themes=themes),
        abstract_en=say("abstract_en", survey=survey, themes=themes),
        keywords_en=[*themes, say("genre_en")],
    )


def _by_date(survey: Survey) -> Survey:
    books = sorted(survey.books, key=lambda book: era_rank(book.dynasty))
    return survey.model_copy(update={"books": books})
