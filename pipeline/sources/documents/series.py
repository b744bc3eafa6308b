"""Images whose names differ only in a final number are the pages of one book."""

import re
import unicodedata
from pathlib import PurePosixPath
from typing import NamedTuple

_NUMBERED = re.compile(
    r"(?P<series>.*?)(?:(?:^|[\s_.-]+)(?:p|page))?[\s_.(第-]*"
    r"(?P<number>[0-9]{1,18})(?P<side>[ab]?)[)页頁叶葉]?",
    re.IGNORECASE,
)


class InSeries(NamedTuple):
    book: str
    page: str


def place_in_series(name: str) -> InSeries | None:
    """`縣志_012b.jpg` and `縣志/12b.png` are both page 12b of 縣志."""
    file = PurePosixPath(name)
    if not (numbered := _NUMBERED.fullmatch(unicodedata.normalize("NFKC", file.stem))):
        return None
    book = (file.parent / numbered["series"]).as_posix()
    page = f"{int(numbered['number'])}{numbered['side'].lower()}"
    return InSeries("scans" if book == "." else book, page)
