"""The words of a 史料长编: sources introduced, counted and dated, and never interpreted."""

from pipeline.contracts.manuscript import Abstracts
from pipeline.llm.offline.vocabulary import vocabulary_of
from pipeline.llm.questions.base import Prose, Survey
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
from pipeline.text.han import count_han
from pipeline.text.quoting import without_notes

say = Phrasebook("offline")


def write_subsection(question: WriteSubsection) -> Commentaries:
    paragraphs = []
    for number, card in enumerate(question.cards, start=1):
        themes = [theme for theme in question.themes if theme.theme in card.levels]
        signs = [(theme, vocabulary_of(theme).signs(fold(card.text))) for theme in themes]
        base_text = fold(without_notes(card.text))
        in_notes_only = (
            card.has_notes
            and any(seen.core for _, seen in signs)
            and not any(vocabulary_of(theme).core_words(base_text) for theme in themes)
        )
        paragraphs.append(
            Commentary(
                n=number,
                topic_sentence=say("topic_sentence", card=card),
                analysis=say("analysis", card=card, signs=signs, in_notes_only=in_notes_only),
                summary=say("summary", card=card, characters=count_han(card.text)),
            )
        )
    return Commentaries(paragraphs=paragraphs)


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
