"""The documents that a book copies, such as edicts and memorials, and where each stands in it.

A model marks them in `2_documents.yaml`. The project's `documents.yaml` has a person's corrections
in the same form, which hold over any model's.
"""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, BeforeValidator

from pipeline.contracts.attachments import OptionalFile
from pipeline.contracts.base import Line, Model, Some, Text, Typed, keyword, validate
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.yaml_text import parse_yaml, retyped
from pipeline.corpus.eras import read_date
from pipeline.corpus.pieces import Book
from pipeline.screening.review import typed_piece_id
from pipeline.text.dynasties import Years
from pipeline.text.folding import fold
from pipeline.text.han import numeral
from pipeline.text.quotations import locate

log = logging.getLogger(__name__)

Kind = Literal["edict", "memorial", "letter", "inscription", "regulation", "essay", "comment"]

_KINDS = {
    **dict.fromkeys(["诏令", "诏", "敕"], "edict"),
    **dict.fromkeys(["奏议", "奏", "奏疏"], "memorial"),
    **dict.fromkeys(["书信", "书"], "letter"),
    **dict.fromkeys(["碑记", "碑", "记"], "inscription"),
    **dict.fromkeys(["条令", "公文"], "regulation"),
    "论著": "essay",
    "按语": "comment",
    **dict.fromkeys(["无", "正文"], "none"),
}
_WESTERN = re.compile(r"(前 ?|-)?([1-9]\d{0,3})(?: ?年? ?(B\.?C))?")
_ORDINAL = re.compile(r"(?<=[^\W\da-zA-Z前约約])(?<![公西]元)\d\d?(?=年)|(?<!\d)\d\d?(?=[月日])")
"""The year of an era, a month or a day, typed in figures."""


def _kind(typed: object) -> object:
    word = keyword(typed)
    return _KINDS.get(fold(str(word)), word)


def _ids(typed: object) -> object:
    return re.split("[,，、;； ]+", typed.strip()) if isinstance(typed, str) else typed


class Attribution(Typed):
    """An entry of either file. What a correction leaves out stays as the model marked it."""

    piece_ids: Annotated[
        Some[Annotated[Text, AfterValidator(typed_piece_id)]], BeforeValidator(_ids)
    ]
    opens: Line = ""
    closes: Line = ""
    """Its first and last words on those pages. Without them, it is all of the pages."""
    kind: Annotated[Kind | Literal["none"] | None, BeforeValidator(_kind)] = None
    author: Line | None = None
    date: Line | None = None


class Document(Model):
    """As much of a document as stands on one page."""

    start: int
    end: int
    kind: Kind
    author: str
    date: str
    """As the source writes it."""
    years: list[Years]
    """Each reading of the date. Several mean that it is ambiguous."""

    @property
    def identity(self) -> tuple[Kind, str, str]:
        return self.kind, self.author, self.date


class Page(NamedTuple):
    text: str
    book: Book


class _Span(NamedTuple):
    piece_id: str
    start: int
    end: int


class _Marked(NamedTuple):
    entry: Attribution
    spans: list[_Span]


def corrections_in(file: OptionalFile) -> list[Attribution]:
    typed = parse_yaml(retyped(file.text()), file.path, as_text=True)
    return validate(list[Attribution], [] if typed is None else typed, file.path)


def documents_on(
    pages: Mapping[str, Page], marked: Iterable[Attribution], corrections: OptionalFile
) -> dict[str, list[Document]]:
    """By piece id. An entry outlives its pages, and holds again when they are back in the corpus."""
    entries = [_Marked(e, spans) for e in marked if (spans := _spans(e, pages)) is not None]
    for correction in corrections_in(corrections):
        if absent := [piece_id for piece_id in correction.piece_ids if piece_id not in pages]:
            log.warning(
                "%s: %s is not in the final corpus, so the entry has no effect there.",
                *(corrections.path, absent[0]),
            )
        if len(absent) < len(correction.piece_ids):
            entries.append(_corrected(correction, entries, pages, corrections))
    documents: dict[str, list[Document]] = {}
    for entry, spans in entries:
        for piece_id, start, end in spans:
            kept = [
                part for old in documents.get(piece_id, ()) for part in _outside(old, start, end)
            ]
            if entry.kind and entry.kind != "none":
                date = entry.date or ""
                years = years_of(date, pages[piece_id].book)
                author = entry.author or ""
                kept.append(
                    Document(
                        start=start, end=end, kind=entry.kind, author=author, date=date, years=years
                    )
                )
            documents[piece_id] = sorted(kept, key=lambda document: document.start)
    return documents


def _corrected(
    correction: Attribution,
    earlier: Sequence[_Marked],
    pages: Mapping[str, Page],
    file: OptionalFile,
) -> _Marked:
    where = correction.piece_ids[0]
    if (spans := _spans(correction, pages)) is None:
        raise KaojuError(
            f"the words under 'opens' or 'closes' are not on {where} and the pages listed with it",
            "copy them from the page, with 'closes' after 'opens'.",
            file.path,
        )
    first = spans[0]
    same = [
        old
        for old in earlier
        for span in old.spans
        if span.piece_id == first.piece_id
        and (not correction.opens or span.start <= first.start < span.end)
    ]
    if same and (correction.opens or len(same) == 1):
        old = same[-1]
        given = correction.model_dump(include={"kind", "author", "date"}, exclude_none=True)
        has_own_extent = correction.closes or len(correction.piece_ids) > len(old.entry.piece_ids)
        return _Marked(old.entry.model_copy(update=given), spans if has_own_extent else old.spans)
    if not correction.kind:
        raise KaojuError(
            f"the entry for {where} has no 'kind', and no one document is marked there",
            "add a kind, such as memorial, or the first words of the one you mean under 'opens'.",
            file.path,
        )
    return _Marked(correction, spans)


def _spans(entry: Attribution, pages: Mapping[str, Page]) -> list[_Span] | None:
    """None if its words are not on its pages."""
    ids = [piece_id for piece_id in entry.piece_ids if piece_id in pages]
    text = "".join(pages[piece_id].text for piece_id in ids)
    opens = entry.opens if ids[:1] == entry.piece_ids[:1] else ""
    closes = entry.closes if ids[-1:] == entry.piece_ids[-1:] else ""
    if not (whole := between(text, opens, closes)):
        return None
    starts = accumulate((len(pages[piece_id].text) for piece_id in ids), initial=0)
    spans = (
        _Span(i, max(0, whole.start - at), min(len(pages[i].text), whole.stop - at))
        for i, at in zip(ids, starts, strict=False)
    )
    return [span for span in spans if span.start < span.end] or None


def between(text: str, opens: str, closes: str, after: int = 0) -> slice | None:
    """From these first words to these last ones. Blank words stand for that end of the text."""
    first = _find(opens, text, after) if opens else slice(after, after)
    last = first and (_find(closes, text, first.start) if closes else slice(0, len(text)))
    return slice(first.start, last.stop) if first and last else None


def _find(words: str, text: str, start: int) -> slice | None:
    if (at := text.find(words, start)) >= 0:
        return slice(at, at + len(words))
    found = locate(words, text[start:])
    return found and slice(start + found.start, start + found.stop)


def _outside(document: Document, start: int, end: int) -> list[Document]:
    parts = (document.start, min(document.end, start)), (max(document.start, end), document.end)
    return [document.model_copy(update={"start": a, "end": b}) for a, b in parts if a < b]


def years_of(date: str, book: Book) -> list[Years]:
    """A person may settle a date by adding its Western year: 貞觀二年 628."""
    date = re.sub("[０-９]+", lambda figures: str(int(figures[0])), date)
    date = _ORDINAL.sub(lambda figures: numeral(int(figures[0])), date)
    if typed := _WESTERN.search(date):
        year = -int(typed[2]) if typed[1] or typed[3] else int(typed[2])
        return [Years(year, year)]
    return read_date(date, book)
