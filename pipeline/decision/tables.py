"""Read some columns of a person's CSV or xlsx. An error names a row, and never says what is in it."""

import csv
import io
import math
import re
import unicodedata
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import check_size, read_text
from pipeline.text.folding import fold

MAX_BYTES, MAX_ROWS = 20 * 2**20, 200_000
_HEADER_WITHIN = 20
_SEPARATORS = ",;\t，；|"
_MISSING = ("", "na", "n/a", "nan", "null", "-", "—", ".", "缺", "缺考", "缺失")

_SUMMARY = re.compile(
    r"(?i)(?:(?:grand |sub)?totals?|sum|mean|average|overall|pooled|[合总總小共][计計]|平均值?|均值|总体|合并)(?: effect|效应)?:?"
)
_IN_CHINESE = {"组别": "group", "分组": "group", "前测": "pre", "后测": "post", "班级": "cluster"}

Cells = Sequence[str]


def _bare(cell: object) -> str:
    whole = int(cell) if isinstance(cell, float) and cell.is_integer() else cell
    return "" if cell is None else unicodedata.normalize("NFKC", str(whole)).strip()


@dataclass(frozen=True)
class Row:
    file: Path
    line: int
    cells: dict[str, str]
    summary: str | None
    """Its first words, if they call it a total or a mean of the others."""

    def text(self, column: str) -> str | None:
        cell = self.cells.get(_bare(column).casefold(), "")
        return None if cell.casefold() in _MISSING else cell

    def number(self, column: str) -> float | None:
        """A comma can only be a decimal one, unless three digits follow it, when it could be either."""
        if (cell := self.text(column)) is None:
            return None
        whole, comma, fraction = cell.replace("−", "-").partition(",")
        is_doubtful = len(fraction) == 3 and whole.lstrip("-") != "0"
        with suppress(ValueError):
            if (
                math.isfinite(value := float(f"{whole}{'.' * len(comma)}{fraction}"))
                and not is_doubtful
            ):
                return value
        raise self.fault(
            f"'{column}' is not a number", "give a plain one, or leave the cell empty."
        )

    def fault(self, cause: str, remedy: str) -> KaojuError:
        return KaojuError(cause, remedy, self.file, self.line)


def read_table(file: Path, needed: Sequence[str], also: Sequence[str] = ()) -> list[Row]:
    """The header is the first row that names the needed columns, on any sheet."""
    check_size(file, MAX_BYTES)
    names, wanted = (
        {_bare(name).casefold() for name in some} for some in (needed, (*needed, *also))
    )
    for reading in _sheets(file) if zipfile.is_zipfile(file) else _separated(file):
        rows = enumerate(reading, start=1)
        headers = (_header(cells, wanted) for _, cells in islice(rows, _HEADER_WITHIN))
        if not (header := next((cells for cells in headers if names <= set(cells)), None)):
            continue
        if twice := sorted(name for name in wanted if header.count(name) > 1):
            raise KaojuError(f"two columns are named '{twice[0]}'", "rename one.", file)
        table = [
            Row(
                file,
                line,
                {n: cell for n, cell in zip(header, cells, strict=False) if n in wanted},
                first if _SUMMARY.fullmatch(first) else None,
            )
            for line, cells in islice(rows, MAX_ROWS + 1)
            if (first := next(filter(None, cells), None))
        ]
        if next(rows, None) or len(table) > MAX_ROWS:
            raise KaojuError(f"the table has over {MAX_ROWS:,} rows", "give fewer.", file)
        return table
    remedy = "name them in a row above the data, and save the table as CSV or xlsx."
    raise KaojuError(f"the table lacks some of the columns {', '.join(needed)}", remedy, file)


def _header(cells: Cells, wanted: set[str]) -> list[str]:
    """A Chinese name stands for a column that the table lacks under its own."""
    typed = [cell.casefold() for cell in cells]
    others = {zh: en for zh, en in _IN_CHINESE.items() if zh not in wanted and en not in typed}
    return [others.get(fold(cell), cell) for cell in typed]


def _separated(file: Path) -> Iterator[Iterator[Cells]]:
    def rows(separator: str) -> Iterator[Cells]:
        try:
            yield from (
                [*map(_bare, row)] for row in csv.reader(io.StringIO(text), delimiter=separator)
            )
        except csv.Error as error:
            raise KaojuError(f"this is not valid CSV: {error}", "save it again.", file) from None

    text = read_text(file, MAX_BYTES)
    return map(rows, _SEPARATORS)


def _sheets(file: Path) -> Iterator[Iterator[Cells]]:
    import openpyxl

    try:
        book = openpyxl.load_workbook(io.BytesIO(file.read_bytes()), read_only=True, data_only=True)
    except (KeyError, ValueError, OSError, SyntaxError, zipfile.BadZipFile):
        raise KaojuError(
            "the file cannot be read as xlsx", "save it again as xlsx or CSV.", file
        ) from None
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs state them wrongly
        yield ([*map(_bare, row)] for row in sheet.iter_rows(values_only=True))
