"""Pick the quotations out of a paper, each with what its author says of its source."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pipeline.manuscript.checking.papers import Paragraph
from pipeline.text.folding import fold
from pipeline.text.han import NUMERAL, count_han, value_of

SHORTEST = 4

_CLOSERS = {"“": "”", "「": "」", "『": "』", "‘": "’", '"': '"', "＂": "＂"}
_MARKS = re.compile('[“”「」『』‘’"＂]')
_CITATION_IN_BRACKETS = re.compile(r"\s*[（(]([^（）()]*《[^（）()]*)[）)]")
# These are matched in folded text.
_MODERN = re.compile("[的们这吗呢]|可以说|认为|但是|因此|研究|社会|问题|制度化")
_AS_BEFORE = re.compile(r"\s*(?:同上|同前|前引(?!.*《)|ibid)", re.IGNORECASE)
_TITLE = re.compile(
    r"《([^《》·•・]+)[^《》]*》|(?<![\w《·])(\w{2,12})(?=\s*[:：\[［]\s*(?:卷|第|[MO]))"
)
_JUAN = re.compile(rf"卷\s*第?\s*(\d+|{NUMERAL})|第\s*(\d+|{NUMERAL})\s*卷")
_MORE_JUAN = re.compile(rf"\s*([、至到~～—–-])\s*卷?(\d{{1,4}}|{NUMERAL})")
_CHAPTER = re.compile(
    r"《[^《》]+[·•・]([^《》·•・]+)》(?!\s*卷\w+\s*[，,]?\s*《)|《[^《》]+》\s*第?卷?[\w〇○]+\s*[，,]?\s*《(?:[^《》]*[·•・])?([^《》·•・]+)》"
)
PART = re.compile("卷之?([上中下])")


@dataclass(frozen=True)
class Named:
    """A book that a note names, with the 卷 that it gives."""

    title: str
    juan: list[int]
    parts: Sequence[str] = ()
    """Such as 卷上, in a book whose 卷 have no numbers."""
    chapter: str | None = None


@dataclass(frozen=True)
class Quoted:
    paragraph: Paragraph
    span: slice
    note: str
    named: list[Named]
    is_claimed: bool
    """Whether the paper surely offers it as an old book's words. If not, it counts only if found."""
    is_introduced: bool = False
    """Whether it is a paragraph that may be only the author's 某曰 and the words in its marks."""

    @property
    def words(self) -> str:
        return self.paragraph.text[self.span]


class Candidates(NamedTuple):
    """A paragraph is one quotation, or else it may hold several."""

    whole: Quoted | None
    inline: list[Quoted]


def quotations_in(paragraphs: Sequence[Paragraph]) -> Iterator[Candidates]:
    earlier: list[Named] = []
    lead_in = ""
    for paragraph in paragraphs:
        named_by: list[list[Named]] = []
        for call in paragraph.calls:
            named_by.append(named_in(call.note, earlier))
            earlier = named_by[-1] or earlier
        inline = [*_inline(paragraph, named_by)]
        yield Candidates(_as_a_block(paragraph, lead_in, inline, named_by), inline)
        lead_in = lead_in if paragraph.is_note else paragraph.text.strip()


def _inline(paragraph: Paragraph, named_by: Sequence[list[Named]]) -> Iterator[Quoted]:
    """Short words in quotation marks are as often a term, unless a book is named for them."""
    text, spans = paragraph.text, [*_in_marks(paragraph.text)]
    for span, limit in zip(spans, [*(s.start for s in spans[1:]), None], strict=False):
        note, noted = (
            (text, named_in(text, []))
            if paragraph.is_note
            else _note_on(paragraph, span, limit, named_by)
        )
        before = re.split("[。！？”」]", text[: span.start])[-1]
        own = named_in(before, [])
        named = own if paragraph.is_note and own else noted or own
        if (length := count_han(text[span])) >= SHORTEST:
            is_claimed = _is_classical(text[span]) and (length >= 2 * SHORTEST or bool(named))
            yield Quoted(paragraph, span, note, named, is_claimed)


def _as_a_block(
    paragraph: Paragraph,
    lead_in: str,
    inline: Sequence[Quoted],
    named_by: Sequence[list[Named]],
) -> Quoted | None:
    """Plain text and PDF do not show a block, so any paragraph in the old language is tried."""
    span = _without_citation(paragraph.text)
    words = paragraph.text[span]
    is_all_in_marks = any(count_han(quoted.words) == count_han(words) for quoted in inline)
    is_set_off = paragraph.is_block or lead_in.endswith(("：", ":"))
    if (
        paragraph.is_note
        or is_all_in_marks
        or count_han(words) < SHORTEST * (1 if paragraph.is_block else 2)
    ):
        return None
    if not (is_set_off or (_is_classical(words) and not _JUAN.search(words))):
        return None
    note, noted = _note_on(paragraph, slice(0, max(0, span.stop - 2)), None, named_by)
    named = noted or named_in(re.split("[。！？]", lead_in)[-1], [])
    is_claimed = is_set_off and _is_classical(words) and not inline
    in_marks = sum(count_han(quoted.words) for quoted in inline)
    is_introduced = not paragraph.is_block and 2 * in_marks > count_han(words)
    return Quoted(paragraph, span, note, named, is_claimed, is_introduced)


def _in_marks(text: str) -> Iterator[slice]:
    """The outermost. A mark that is never closed is passed over."""
    start, closers = 0, list[str]()
    for mark in _MARKS.finditer(text):
        if mark[0] in closers:
            del closers[len(closers) - 1 - closers[::-1].index(mark[0]) :]
            if not closers:
                yield slice(start, mark.start())
        elif mark[0] in _CLOSERS and _CLOSERS[mark[0]] in text[mark.end() :]:
            start = start if closers else mark.end()
            closers.append(_CLOSERS[mark[0]])


def _without_citation(text: str) -> slice:
    cited = next(
        (m for m in _CITATION_IN_BRACKETS.finditer(text) if not text[m.end() :].strip("。 ")), None
    )
    return slice(len(text) - len(text.lstrip()), cited.start() if cited else len(text.rstrip()))


def _note_on(
    paragraph: Paragraph, span: slice, limit: int | None, named_by: Sequence[list[Named]]
) -> tuple[str, list[Named]]:
    """The first that is called after the words, within their sentence, and the books that it names."""
    text = paragraph.text
    cited = _CITATION_IN_BRACKETS.search(text, span.stop, limit or len(text))
    if cited and not count_han(text[span.stop : cited.start()][2:]):
        return cited[1], named_in(cited[1], [])
    for (offset, note), named in zip(paragraph.calls, named_by, strict=True):
        if offset >= span.stop and not re.search(r"[。！？]\W*\w", text[span.stop + 1 : offset]):
            return note, named
    return "", []


def _is_classical(words: str) -> bool:
    return not _MODERN.search(fold(words)) and 2 * count_han(words) > len(words)


def named_in(note: str, earlier: Sequence[Named]) -> list[Named]:
    folded = fold(note)
    titles = list(_TITLE.finditer(folded))
    if _AS_BEFORE.match(folded) and earlier:
        return [Named(earlier[0].title, _juan_in(folded) or earlier[0].juan)]
    ends = [*(title.start() for title in titles[1:]), len(folded)]
    return [
        Named(
            note[slice(*title.span(1 if title[1] else 2))],
            _juan_in(place := folded[title.start() : end]),
            PART.findall(place),
            _chapter_at(note, folded, title.start()),
        )
        for title, end in zip(titles, ends, strict=False)
    ]


def _chapter_at(note: str, folded: str, start: int) -> str | None:
    """As in 《论语·卫灵公》 and 《史记》卷七《项羽本纪》."""
    found = _CHAPTER.match(folded, start)
    if not found or not (found[1] or _JUAN.search(found[0])):
        return None
    return note[slice(*found.span(1 if found[1] else 2))]


def _juan_in(words: str) -> list[int]:
    """卷一七三至一七五、一七八 is four of them."""
    words, numbers = words.replace("○", "〇"), list[int]()
    for match in _JUAN.finditer(words):
        numbers.append(_number(match[1] or match[2]))
        at = match.end()
        while more := _MORE_JUAN.match(words, at):
            last, at = _number(more[2]), more.end()
            numbers += [last] if more[1] == "、" else range(numbers[-1] + 1, min(last, 9999) + 1)
    return numbers


def _number(typed: str) -> int:
    return int(typed) if typed.isdecimal() else value_of(typed)
