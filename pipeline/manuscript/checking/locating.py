"""Find where in the library some words stand, even if they were copied with mistakes or elisions."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, product
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from pipeline.corpus.index.matching import Match
from pipeline.corpus.index.shelf import Shelf
from pipeline.text.folding import fold_variants, fold_widely, simplified
from pipeline.text.quotations import blank_notes
from pipeline.text.terms import Clause, Query, Term, is_searched

LONGEST_ELISION = 3000
MOST_WRONG = 0.25
"""Of a quotation's characters. With more, it is some other passage."""

_PROBE, _SHORT_PROBE, _MOST_PROBES = 7, 4, 8
_MOST_TRIED = 40
_MOST_READ = 3000
_SLACK = 4
_UNKNOWN = "〓□"
_SIMPLIFIED_IN_SOME_WORDS = {"覆复", "著着", "着著", "藉借", "瞭了", "夥伙", "沈沉"}
_MISCONVERTED = """後后 雲云 裏里 裡里 幹干 乾干 幹乾 餘余 穀谷 鬥斗 醜丑 範范
    薑姜 鬆松 鹹咸 製制 徵征 幾几 隻只 麵面 錶表 髮發 發髮""".split()  # noqa: SIM905
"""As quoted and as printed: two words that simplify alike, and that a converter confuses on the way back."""


class Difference(NamedTuple):
    quoted: slice
    """Among the characters of the quotation."""
    printed: str


@dataclass(frozen=True)
class Location:
    match: Match
    """From its first character to its last, with all that is elided."""
    parts: list[str]
    """The source's text for each part of the quotation."""
    differences: list[Difference]
    has_variants: bool

    @property
    def distance(self) -> int:
        return sum(max(q.stop - q.start, len(printed)) for q, printed in self.differences)


class _Reading(NamedTuple):
    """The searched characters of some pages, with their notes or without."""

    folded: str
    offsets: list[int]


def is_compared(character: str) -> bool:
    """A figure is the mark of a note, or a modern editor's, and no part of an old text."""
    return is_searched(character) and not character.isdigit()


def locations(
    shelf: Shelf, parts: Sequence[str], named: Collection[str] = ()
) -> Iterator[Location]:
    """`parts` are the characters between a quotation's elisions. The `named` books are tried first, and harder."""

    def is_named(page: int) -> bool:
        return shelf.index.book_of(page).id in named

    folded = [*map(fold_variants, parts)]
    longest = max(range(len(parts)), key=lambda number: len(parts[number]))
    anchors = _anchors(shelf, folded[longest], _PROBE)
    if named and not any(map(is_named, anchors)):
        finer = _anchors(shelf, folded[longest], _SHORT_PROBE)
        anchors.update({page: votes for page, votes in finer.items() if is_named(page)})
    most = max(anchors.values(), default=0)
    likeliest = sorted(anchors, key=lambda n: (not is_named(n), anchors[n] < most, -anchors[n]))
    length = sum(map(len, parts))
    reach = 6 * length + 400 + (LONGEST_ELISION if len(parts) > 1 else 0)
    for number in {
        *likeliest[:_MOST_TRIED],
        *(n for n, _ in anchors.most_common(_MOST_TRIED // 4)),
    }:
        pages, _ = shelf.run(number, reach, reach + len(shelf.index.text(number)))
        texts = [*map(shelf.index.text, pages)]
        starts = dict(zip(pages, accumulate(map(len, texts), initial=0), strict=False))
        text, near = "".join(texts), starts[number]
        for reading in dict.fromkeys([blank_notes(text), text]):
            found = _aligned(parts, folded, longest, text, _reading(reading), near)
            if found and found.distance <= max(1, MOST_WRONG * length):
                _, start, end = found.match
                page = max(n for n in pages if starts[n] <= start)
                match = Match(page, start - starts[page], end - starts[page])
                yield Location(match, found.parts, found.differences, found.has_variants)


def _anchors(shelf: Shelf, words: str, longest: int) -> Counter[int]:
    """The pages on which stretches of the words stand. One mistake spoils only some stretches."""
    size = min(longest, max(len(words) // 2, min(len(words), 3)))
    last = len(words) - size
    count = min(_MOST_PROBES, 2 + last // size)
    probes = {words[at : at + size] for at in (last * n // (count - 1) for n in range(count))}
    queries = (
        Query([Clause([Term(probe)])], []) for probe in sorted({*probes, words[: _PROBE + 1]})
    )
    return Counter(page for query in queries for page in {m.page for m in shelf.find(query)})


def _reading(text: str) -> _Reading:
    offsets = [at for at, character in enumerate(text) if is_compared(character)]
    return _Reading(fold_variants("".join([text[at] for at in offsets])), offsets)


def _aligned(
    parts: Sequence[str],
    folded: Sequence[str],
    longest: int,
    text: str,
    reading: _Reading,
    near: int,
) -> Location | None:
    """The longest part is placed first, and the others before and after it in their order."""
    here = sum(offset < near for offset in reading.offsets)
    margin = len(folded[longest]) + _SLACK
    spans = {
        longest: _best(folded[longest], reading.folded, max(0, here - margin), here + margin + 700)
    }
    for number in range(longest + 1, len(parts)):
        spans[number] = _best(
            folded[number], reading.folded, spans[number - 1].stop, len(reading.folded)
        )
    for number in reversed(range(longest)):
        spans[number] = _best(folded[number], reading.folded, 0, spans[number + 1].start, last=True)
    if any(span.start == span.stop for span in spans.values()):
        return None
    differences, shown, has_variants, passed = [], [], False, 0
    for number, part in enumerate(parts):
        offsets = reading.offsets[spans[number]]
        printed = "".join(text[at] for at in offsets)
        for tag, a, b, c, d in Levenshtein.opcodes(
            folded[number], reading.folded[spans[number]]
        ).as_list():
            if tag == "equal" or (tag == "replace" and all(map(_may_be, part[a:b], printed[c:d]))):
                has_variants |= part[a:b] != printed[c:d]
                differences += [
                    Difference(slice(passed + at, passed + at + 1), theirs)
                    for at, theirs in zip(range(a, b), printed[c:d], strict=False)
                    if part[at] + theirs in _MISCONVERTED
                ]
            else:
                differences.append(Difference(slice(passed + a, passed + b), printed[c:d]))
        shown.append(text[offsets[0] : offsets[-1] + 1])
        passed += len(part)
    first, last = reading.offsets[spans[0].start], reading.offsets[spans[len(parts) - 1].stop - 1]
    return Location(Match(0, first, last + 1), shown, differences, has_variants)


def _may_be(quoted: str, printed: str) -> bool:
    """A character that the electronic text lacks cannot show a quotation to be wrong."""
    is_simplified = fold_variants(printed + quoted) in _SIMPLIFIED_IN_SOME_WORDS
    return printed in _UNKNOWN or is_simplified or simplified(printed) == quoted


def _best(words: str, text: str, start: int, stop: int, *, last: bool = False) -> slice:
    """The stretch between two offsets that is fewest edits from the words."""
    if (at := (text.rfind if last else text.find)(words, start, stop)) >= 0:
        return slice(at, at + len(words))
    window = text[start:stop]
    rough = fuzz.partial_ratio_alignment(words, window)
    if not rough or not rough.score:
        return slice(start, start)
    shifts = range(-_SLACK, _SLACK + 1)
    ends = ((rough.dest_start + a, rough.dest_end + b) for a, b in product(shifts, shifts))
    first, end = min(
        ((a, b) for a, b in ends if 0 <= a < b <= len(window)),
        key=lambda e: (
            Levenshtein.distance(words, window[e[0] : e[1]]),
            abs(e[1] - e[0] - len(words)),
        ),
    )
    return slice(start + first, start + end)


def likest_passages(shelf: Shelf, words: Sequence[str]) -> Iterator[tuple[float, Match]]:
    """Pages with the rarest pairs of characters in these words, each scored by its likest stretch."""
    pairs = {word[at : at + 2] for word in words for at in range(max(1, len(word) - 1))}
    lists = sorted(filter(None, map(shelf.holding, sorted(pairs)[:40])), key=len)
    lists = lists or sorted(filter(None, map(shelf.holding, sorted(set("".join(words))))), key=len)
    votes: Counter[int] = Counter()
    for pages in lists:
        votes.update(dict.fromkeys(pages, 1 + _MOST_READ // len(pages)))
    for number, _ in votes.most_common(_MOST_READ):
        page = fold_widely(shelf.index.text(number))
        if found := [
            a for word in words if (a := fuzz.partial_ratio_alignment(word, page)) and a.score
        ]:
            best = max(found, key=lambda alignment: alignment.score)
            yield sum(a.score for a in found), Match(number, best.dest_start, best.dest_end)
