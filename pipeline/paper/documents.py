"""Have a model mark the documents in the final corpus, each bound to words of its book."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from pipeline.contracts.base import Line
from pipeline.corpus.eras import eras_named
from pipeline.corpus.pieces import Book, Fragment, Locator, Piece
from pipeline.llm.failures import Failure
from pipeline.llm.models import Models, ask_grouped
from pipeline.llm.question import InvalidReplyError, Question, Reply, portions
from pipeline.manuscript.cards import Card, card_of
from pipeline.screening.documents import Attribution, Kind, between
from pipeline.screening.evidence import Witness, joined_text
from pipeline.screening.review import Review
from pipeline.screening.verdicts import Record
from pipeline.text.folding import fold
from pipeline.text.quotations import only_words, without_notes

MOST_PAGES = 6
PAGES_BEFORE, MOST_BEFORE = 8, 1400
"""A long memorial names its author only where it opens. The second limit is in characters."""
_SHORTEST_WORDS = 8
_BARE_MONTH = re.compile("[春夏秋冬]|闰?[正一二三四五六七八九十]{1,2}月")


class Marking(Reply):
    opens: Line = ""
    closes: Line = ""
    kind: Kind
    author: Line = ""
    date: Line = ""
    era: Line = ""


class Markings(Reply):
    documents: list[Marking]


class MarkDocuments(Question[Markings]):
    prompt = "mark_documents"
    reply_type = Markings

    before: str
    card: Card

    @property
    def reply_allowance(self) -> int:
        return 1500

    def check(self, reply: Markings) -> None:
        for number, (marking, span) in enumerate(self.located(reply), start=1):
            headings = "".join(title for _, title in self.card.chapters)
            # A signature or a date may follow the last words.
            shown = f"{self.before}{self.card.text[: span.stop + 30]}"
            texts = [fold(only_words(t)) for t in (shown, without_notes(shown), headings)]
            is_the_compiler = marking.kind == "comment" and fold(marking.author) in fold(
                self.card.authors
            )
            # A life calls its subject and his kin by their given names alone.
            has_surname = len(marking.author) > 1 and fold(marking.author[0]) in "".join(texts)
            bound = {
                "author": "" if is_the_compiler else marking.author[int(has_surname) :],
                "date": marking.date,
                "era": marking.era,
            }
            for field, words in bound.items():
                if not any(fold(only_words(words)) in text for text in texts):
                    raise InvalidReplyError(
                        f"the {field} of document {number}, {words}, is not written in it or before "
                        "it; copy the source's own words, or leave it blank"
                    )
            if marking.era and not eras_named(marking.era):
                raise InvalidReplyError(f"{marking.era} is not the name of an era; leave era blank")

    def stand_in(self) -> Markings:
        return Markings(documents=[])

    def located(self, reply: Markings) -> Iterator[tuple[Marking, slice]]:
        passed = 0
        for number, marking in enumerate(reply.documents, start=1):
            if number > 1 and not marking.opens:
                raise InvalidReplyError(
                    f"document {number} needs 'opens'; only the first may lack it"
                )
            if not (span := between(self.card.text, marking.opens, marking.closes, passed)):
                raise InvalidReplyError(
                    f"'opens' or 'closes' of document {number} is not in 原文 after the document "
                    "before it; copy them exactly, and give the documents in order, with no overlap"
                )
            passed = span.stop
            yield marking, span


class _Passage(NamedTuple):
    before: str
    run: list[Witness]


async def mark_documents(
    corpus: list[Record],
    review: Review,
    fragments: Iterable[Fragment],
    locators: Iterable[Locator],
    books: Iterable[Book],
    *,
    models: Models,
) -> tuple[list[Attribution], list[Failure]]:
    if not models.has_model("planner"):
        return [], []
    wanted = {record.piece_id for record in review.applied_to(corpus)}
    pieces = map(Piece, fragments, locators)
    passages = [
        part
        for passage in _passages(pieces, wanted, {book.id: book for book in books})
        for part in _fitting(passage, models)
    ]
    questions = [*map(_question, passages)]
    heard = await ask_grouped(models, "planner", [[question] for question in questions])
    marked = [
        _attribution(marking, span, passage.run)
        for passage, question, replies in zip(passages, questions, heard, strict=True)
        if isinstance(replies, list)
        for marking, span in question.located(replies[0])
    ]
    return marked, [outcome for outcome in heard if isinstance(outcome, Failure)]


def _question(passage: _Passage) -> MarkDocuments:
    return MarkDocuments(before=passage.before[-MOST_BEFORE:], card=card_of(passage.run))


def _passages(
    pieces: Iterable[Piece], wanted: set[str], books: dict[str, Book]
) -> Iterator[_Passage]:
    """Runs of the corpus's pages, each with the text that leads up to it within its 篇."""
    recent: deque[str] = deque(maxlen=PAGES_BEFORE)
    passage = _Passage("", [])
    for fragment, locator in pieces:
        is_wanted, text = (
            locator.piece_id in wanted and locator.part == "text",
            fragment.original_text,
        )
        if passage.run and not (is_wanted and locator.continues and len(passage.run) < MOST_PAGES):
            yield passage
            passage = _Passage("", [])
        if not locator.continues:
            recent.clear()
        if is_wanted:
            passage = passage if passage.run else _Passage("".join(recent), [])
            book = books[locator.book]
            passage.run.append(
                Witness(text=text, locator=locator, book=book, previous=None, records=[])
            )
        heading = max((at for at, title in locator.chapters if title), default=0)
        if heading:
            recent.clear()
        recent.append(text[heading:])
    if passage.run:
        yield passage


def _fitting(passage: _Passage, models: Models) -> Iterator[_Passage]:
    def part(run: Sequence[Witness]) -> _Passage:
        earlier = passage.run[: passage.run.index(run[0])]
        return _Passage(passage.before + joined_text(earlier), list(run))

    return map(
        part, portions(passage.run, lambda run: models.fits("planner", _question(part(run))))
    )


def _attribution(marking: Marking, span: slice, run: Sequence[Witness]) -> Attribution:
    """Name it by its own pages, and by as few words as tell where it opens and closes on them."""
    starts = [0, *accumulate(len(witness.text) for witness in run)]
    own = [n for n in range(len(run)) if starts[n] < span.stop and span.start < starts[n + 1]]
    text = joined_text(run[own[0] : own[-1] + 1])
    start, stop = span.start - starts[own[0]], span.stop - starts[own[0]]
    lengths = range(_SHORTEST_WORDS, len(text) + _SHORTEST_WORDS + 1)
    ends = (
        (text[start : start + n].strip(), text[max(start, stop - n) : stop].strip())
        for n in lengths
    )
    opens, closes = next(
        (pair for pair in ends if between(text, *pair) == slice(start, stop)),
        (text[start:stop].strip(), text[start:stop].strip()),
    )
    has_era = not marking.era or fold(marking.era) in fold(marking.date)
    is_bare_month = _BARE_MONTH.match(fold(marking.date))  # it would pass for the whole era
    return Attribution(
        piece_ids=[run[n].piece_id for n in own],
        opens=opens,
        closes=closes,
        kind=marking.kind,
        author=marking.author,
        date=marking.date if has_era else "" if is_bare_month else marking.era + marking.date,
    )
