"""A card: the evidence as questions show it. A reply may quote only what its cards hold."""

import re
from collections.abc import Iterable, Iterator, Sequence

from pipeline.contracts.base import Model
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.corpus.pieces import Part
from pipeline.llm.question import InvalidReplyError
from pipeline.manuscript.places import Place
from pipeline.screening.evidence import Witness, joined_text
from pipeline.screening.verdicts import Level
from pipeline.text.quotations import inline_quotations, locate, only_words

cite = Phrasebook("manuscript/citation")


class Card(Model):
    """A piece, or a run of pieces, with what a historian needs to weigh it."""

    piece_ids: list[str]
    book_id: str
    book: str
    dynasty: str
    authors: str
    commentators: str
    part: Part
    division: str
    chapters: list[tuple[int, str]]
    """Each 篇 with the offset in the text where it starts."""
    pages: str
    text: str
    has_notes: bool
    only_notes: bool = False
    has_documents: bool = False
    speakers: list[str] = []
    """The dates, documents and judgements in it, each with the words at which it begins."""
    follows: str | None = None
    """The id of the piece that its text runs on from."""
    levels: dict[str, Level | None]
    """By theme."""
    is_modern: bool = False
    """Whether it is of a work in the library."""


def check_quotations(prose: Iterable[str], cards: Sequence[Card]) -> None:
    """Words in 「」 claim to be a source's, so they must be in one that the model was shown."""
    for text in prose:
        quotations = inline_quotations(text)
        if re.search("[「」]", "".join(quotations[::2])):
            raise InvalidReplyError(f"the marks 「 and 」 do not pair up in: {text[:60]}")
        for words in quotations[1::2]:
            if not cards:
                raise InvalidReplyError(f"do not quote sources here; rephrase 「{words}」")
            if not any(locate(words, card.text) for card in cards):
                raise InvalidReplyError(
                    f"「{words}」 is not an unbroken stretch of any source shown, or ends halfway "
                    "between text and note; "
                    "copy it exactly, or paraphrase it without 「」"
                )


def _speakers(place: Place) -> Iterator[str]:
    marks: dict[str, tuple[int, str]] = {}
    for at, witness in place.with_offsets():
        found = [
            *((d.offset, cite("filed", dated=d)) for d in witness.locator.dates if d.era),
            *((d.start, cite("document", document=d, book=place.book)) for d in witness.documents),
            *(
                (speech.start, cite("judgement", speaker=speech, with_formula=False))
                for speech in witness.locator.speeches
                if speech.kind == "judge"
                and not any(d.start <= speech.start < d.end for d in witness.documents)
            ),
        ]
        for start, label in found:
            marks.setdefault(label, (at + start, label))
    for start, label in sorted(marks.values()):
        yield cite("from_words", words=only_words(place.text[start : start + 12])[:6], label=label)


def card_of(run: Sequence[Witness]) -> Card:
    place = Place(run)
    return Card(
        piece_ids=[witness.piece_id for witness in run],
        book_id=place.book.id,
        book=place.title,
        dynasty=place.book.dynasty,
        authors=cite("people", people=place.book.authors) if place.locator.part == "text" else "",
        commentators=cite("commentators", people=place.book.commentators),
        part=place.locator.part,
        division=place.locator.division or "",
        chapters=place.chapters,
        pages=place.pages,
        text=joined_text(run),
        has_notes=place.voice != "text",
        only_notes=place.voice == "note",
        has_documents=any(witness.documents for witness in run),
        speakers=[*_speakers(place)],
        follows=run[0].previous,
        levels={r.matched_theme: r.relevance_level for witness in run for r in witness.records},
        is_modern=bool(place.book.work),
    )
