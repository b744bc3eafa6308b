"""Give the Western year after a date in the prose: 淳熙八年（1181）. Only code supplies it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from pipeline.contracts.phrasebook import Phrasebook
from pipeline.corpus.eras import YEAR, era_ending, read_date
from pipeline.paper.chronology import chronology
from pipeline.screening.evidence import Evidence
from pipeline.text.dynasties import Years
from pipeline.text.folding import fold

cite = Phrasebook("manuscript/citation")

_DATE = re.compile(
    rf"(?P<year>(?:{YEAR})[年载載])(?P<given>[（(](?:公元|西元)?前?\d{{1,4}}年?[）)])?"
)
_DYNASTY = re.compile("^.(?=.[帝后王公])")
"""Prose says 文帝二年 for 漢文帝二年."""
_NEAR = 60
"""A name that is an era only far from all the dated evidence is taken for plain words."""


@dataclass(frozen=True)
class Calendar:
    evidence: Evidence

    def with_years(self, prose: str, seen: set[str]) -> str:
        """Each date gets it where it first stands. A year that a model gave is dropped."""

        def dated(match: re.Match[str]) -> str:
            before, year = fold(prose[: match.start()][-8:]), fold(match["year"])
            date, readings = next(self._readings(before, year), ("", set[Years]()))
            if len(readings) != 1 or date in seen:
                return match["year"]
            seen.add(date)
            return f"{match['year']}（{cite('years', readings=readings)}）"

        return _DATE.sub(dated, prose)

    def _readings(self, before: str, year: str) -> Iterator[tuple[str, set[Years]]]:
        """As annals in the evidence file the date, or else as all of its books can mean it."""
        filed = [date for date in self._filed if (before + year).endswith(date)]
        yield from ((date, self._filed[date]) for date in sorted(filed, key=len, reverse=True))
        if era := era_ending(before):
            books = {witness.book.id: witness.book for witness in self.evidence.witnesses}
            by_book = [some for book in books.values() if (some := {*read_date(era + year, book)})]
            readings = set.intersection(*by_book) if by_book else set[Years]()
            first, last = min(self._years, default=-9999), max(self._years, default=9999)
            yield era + year, {y for y in readings if first - _NEAR <= y.first <= last + _NEAR}

    @cached_property
    def _filed(self) -> dict[str, set[Years]]:
        filed = dict[str, set[Years]]()
        for witness in self.evidence.witnesses:
            for _, era, year, _ in witness.locator.dates:
                if era and year is not None and not re.fullmatch(f"(?:{YEAR})年", era):
                    filed.setdefault(_DYNASTY.sub("", fold(era)), set()).add(Years(year, year))
        return filed

    @cached_property
    def _years(self) -> list[int]:
        return [e.years[0].first for e in chronology(self.evidence) if len(e.years) == 1]
