"""Follow a book's 卷 from file to file: which are there, which are missing, and which come twice."""

import logging
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from pipeline.contracts.errors import KaojuError
from pipeline.corpus.kanripo.divisions import Division
from pipeline.corpus.kanripo.scope import Portion
from pipeline.corpus.kanripo.textfile import Stretch
from pipeline.corpus.pieces import Book, Extent, Piece, Ranges, juan_number
from pipeline.text.folding import fold
from pipeline.text.han import NUMERAL, numeral

log = logging.getLogger(__name__)

# An electronic text of these books numbers each 篇 within its kind (5.69), and a 篇 is a 卷.
# 史記 has 12 本紀, 10 表, 8 書, 30 世家 and 70 列傳.
_PIAN_OF_EACH_KIND = {"史记": (12, 10, 8, 30, 70)}
_NUMBERED_PIAN = re.compile(r"^[*\d ]*?([1-9])\.(\d+)[ 　]*《", re.MULTILINE)

_PLAIN = re.compile(f"卷{NUMERAL}(?:[上中下](?:之(?:[上中下]|{NUMERAL}))?)?")
_IN_CONTENTS = re.compile(rf"^　*(\w{{0,12}}[卷巻]第?{NUMERAL}[之上中下]*)$", re.MULTILINE)
_REMEMBERED = 4
"""A file that was put together wrongly repeats one of the last few 卷."""
_LONG_LINE = 15
_MOST_UNPLACED = 0.1


class JuanSequence:
    def __init__(self, book: Book) -> None:
        self._book = book
        self._kinds = _PIAN_OF_EACH_KIND.get(fold(book.title))
        self._recent: deque[tuple[str, str]] = deque(maxlen=_REMEMBERED)
        self._pages: Counter[tuple[str | None, str | None]] = Counter()
        self._repeated: set[int] = set()
        self._in_contents: set[str] = set()
        self._last_name = ""
        self.last = 0

    def settled(
        self, file: Path, stretches: Sequence[Stretch], divisions: Sequence[Division]
    ) -> list[Division]:
        """Take one file's divisions, and correct them by what came before it."""
        if self._kinds and not any(division.name for division in divisions):
            divisions = list(_by_pian(stretches, self._kinds))
        settled: list[Division] = []
        for division, pairs in groupby(zip(divisions, stretches, strict=True), key=itemgetter(0)):
            layouts = [stretch.layout for _, stretch in pairs]
            if division.rivals:
                settled += self._unspliced(file, division, division.rivals, layouts)
            else:
                settled += [self._entered(division, layouts)] * len(layouts)
        return settled

    def _entered(self, division: Division, layouts: list[str]) -> Division:
        name = division.name or ""
        if division.part == "kaozheng" and name.startswith("卷"):
            # Their titles are often miscut or spelled otherwise. Each follows its own 卷.
            own = _PLAIN.match(name)
            is_whole = own and len(name) == own.end() + 2 and fold(name).endswith("考证")
            name = own[0] if own and is_whole else self._last_name or name
            is_repeat = juan_number(name) in self._repeated
            return division._replace(
                name=f"{name}考證", is_misfiled=division.is_misfiled or is_repeat
            )
        if division.part != "text":
            if not self._pages:
                self._in_contents.update(_IN_CONTENTS.findall("\n".join(layouts)))
            return division
        self._last_name, self.last = name, division.number or self.last
        if division.number and self._repeats(name, layouts):
            self._repeated.add(division.number)
            return division._replace(is_misfiled=True)
        self._pages[division.work, division.name] += len(layouts)
        self._recent.append((name, "".join(layouts)))
        return division

    def _repeats(self, name: str, layouts: Iterable[str]) -> bool:
        """Whether most of these columns stood in that 卷 already. A few may be typed otherwise."""
        earlier = "".join(layout for known, layout in self._recent if known == name)
        if not earlier:
            return False
        lines = [
            line for layout in layouts for line in layout.split("\n") if len(line) > _LONG_LINE
        ]
        return 3 * sum(line in earlier for line in lines) > len(lines)

    def _unspliced(
        self, file: Path, division: Division, rivals: tuple[str, str], layouts: list[str]
    ) -> list[Division]:
        opens, closes = (division._replace(name=name, rivals=None) for name in rivals)
        repeats = (n for n, layout in enumerate(layouts) if self._repeats(rivals[1], [layout]))
        if (first := next(repeats, None)) is None:
            log.warning(
                "%s opens as %s and closes as %s, so no 卷 is cited for the %d pages between.",
                *(file, *rivals, len(layouts)),
            )
            return [division] * len(layouts)
        return [opens] * first + [closes._replace(is_misfiled=True)] * (len(layouts) - first)

    def extent(self, listed: int | None, portion: Portion | None) -> Extent | None:
        """Nothing can be said of a book that names few of its 卷."""
        names = [name for _, name in self._pages if name and "卷" in name]
        numbers = set(filter(None, map(juan_number, names)))
        unplaced = sum(count for (_, name), count in self._pages.items() if not name)
        check_ranges(self._book, numbers, portion.ranges if portion else [])
        is_known = names and unplaced <= _MOST_UNPLACED * self._pages.total()
        extent = self._counted(names, numbers, listed) if is_known else Extent(present=len(numbers))
        if portion:
            in_scope = {"in_scope": sorted(portion.ranges), "pages_only": not portion.ranges}
            return extent.model_copy(update=in_scope)
        return extent if extent.is_incomplete or extent.repeated else None

    def _counted(self, names: list[str], numbers: set[int], listed: int | None) -> Extent:
        """A catalogue may count 卷一上 and 卷一下 as one or as two, as the book's contents do."""
        promised = [
            juan_number(line.replace("巻", "卷").replace("第", "")) for line in self._in_contents
        ]
        is_as_promised = len(promised) == listed and set(promised) <= numbers
        is_whole = len(names) >= (listed or 0) or (
            is_as_promised and len(names) > 0.9 * len(promised)
        )
        is_one_series = all(map(_PLAIN.fullmatch, names))
        last = max(numbers, default=0) if is_whole else listed or 0
        missing = _runs(set(range(1, last + 1)) - numbers) if is_one_series else []
        present = len(numbers if is_one_series and numbers else names)
        return Extent(
            listed=listed,
            present=(listed or present) if is_whole and not missing else present,
            missing=missing if numbers else [],
            repeated=_runs(self._repeated),
        )


def check_ranges(book: Book, numbers: set[int], in_scope: Ranges) -> None:
    for first, last in in_scope:
        if not any(first <= number <= last for number in numbers):
            has = f"it has 卷 {_spelled(_runs(numbers))}" if numbers else "it numbers no 卷"
            raise KaojuError(
                f"the scope asks for 卷 {_spelled([(first, last)])} of {book.title} "
                f"({book.id}), but {has}",
                f"correct the range, or write {book.id} for the whole book.",
            )


def warn_of_extent(book: Book) -> None:
    name, extent = f"{book.title} ({book.id})", book.extent
    if extent and extent.is_incomplete:
        log.warning(
            "%s is incomplete: this electronic text has %d of %s 卷%s. What is not found in it "
            "may still be in the book.",
            *(name, extent.present),
            f"the catalogue's {extent.listed}" if extent.listed else "its",
            f", and lacks 卷 {_spelled(extent.missing)}" if extent.missing else "",
        )
    if extent and extent.repeated:
        log.warning("%s repeats 卷 %s in whole or in part.", name, _spelled(extent.repeated))


def within(portion: Portion, pieces: Iterable[Piece]) -> Iterator[Piece]:
    wanted, follows = set(portion.pages), False
    for fragment, locator in pieces:
        if is_in_scope := portion.holds(locator):
            wanted.discard(locator.piece_id)
            yield Piece(
                fragment, locator if follows else locator.model_copy(update={"continues": False})
            )
        follows = is_in_scope
    if wanted:
        raise KaojuError(
            f"{min(wanted)} is not a piece of its book", "copy its id from 'kaoju search'."
        )


def _by_pian(stretches: Sequence[Stretch], kinds: Sequence[int]) -> Iterator[Division]:
    division = Division()
    for stretch in stretches:
        if heading := "《" in stretch.layout and _NUMBERED_PIAN.search(stretch.layout):
            kind, number = int(heading[1]) - 1, int(heading[2])
            is_known = kind < len(kinds) and 0 < number <= kinds[kind]
            division = Division(f"卷{numeral(sum(kinds[:kind]) + number)}" if is_known else None)
        yield division


def _runs(numbers: Iterable[int]) -> Ranges:
    steps = groupby(enumerate(sorted(numbers)), key=lambda pair: pair[1] - pair[0])
    runs = ([number for _, number in run] for _, run in steps)
    return [(run[0], run[-1]) for run in runs]


def _spelled(ranges: Ranges) -> str:
    return ", ".join(f"{first}-{last}" if last > first else str(first) for first, last in ranges)
