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
    Punctuate,
    Punctuated,
    WriteConclusion,
    WriteIntroduction,
    WriteSubsection,
)
from pipeline.llm.questions.manuscript import Polish, PolishSection, WriteAbstracts
from pipeline.templating import Phrasebook
from pipeline.text.dynasties import era_rank
from pipeline.text.folding import fold
from pipeline.text.han import HAN, count_han
from pipeline.text.quoting import blank_notes, locate, without_notes

say = Phrasebook("offline")

MARGIN = 20
"""Characters of unpunctuated text that an excerpt takes in on each side."""
SHORT_PAGE = 140
CONTEXT = 5
"""Characters quoted on each side of a matching word, to lead the eye to it on a long page."""


def write_subsection(question: WriteSubsection) -> Commentaries:
    commentaries = []
    for number, card in enumerate(question.cards, start=1):
        themes = [theme for theme in question.themes if theme.theme in card.levels]
        text = _excerpt(card.text, themes) if question.excerpts else card.text
        quoted = card.model_copy(update={"text": text})
        commentaries.append(
            Commentary(
                n=number,
                excerpt=text,
                topic_sentence=say("topic_sentence", card=card, cut=text != card.text),
                analysis=_analysis(quoted, themes),
                summary=say(
                    "summary", card=card, characters=count_han(text), cut=text != card.text
                ),
            )
        )
    return Commentaries(
        paragraphs=commentaries,
        answers=[say("answer", counter=counter) for counter in question.counter],
        closing=say("closing", brief=question.brief) if question.closes else "",
    )


def _excerpt(text: str, themes: list[Theme]) -> str:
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
        start, end = max(0, start - MARGIN), end + MARGIN
    for note in re.finditer("(?:（[^（）]*）)+", text):
        start = note.start() if note.start() < start < note.end() else start
        end = note.end() if note.start() < end < note.end() else end
    return text[start:end] if locate(text[start:end], text) else text


def punctuate(question: Punctuate) -> Punctuated:
    """Only a model can punctuate, so the text stands."""
    return Punctuated(punctuated=question.text)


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
        in_notes_only=[w for w in dict.fromkeys(words) if card.has_notes and w not in base_text],
    )


def _in_context(text: str, words: list[str], skip_notes: bool) -> str | None:
    if not words or len(text) < SHORT_PAGE:
        return None
    near = f"[{HAN}]{{0,{CONTEXT}}}"
    searched = fold(blank_notes(text) if skip_notes else text)
    match = re.search(f"{near}{re.escape(words[0])}{near}", searched)
    return text[match.start() : match.end()] if match else None


def write_introduction(question: WriteIntroduction) -> Prose:
    return Prose(
        paragraphs=say(
            "introduction", survey=_by_date(question.survey), excerpts=question.excerpts
        ).splitlines()
    )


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
