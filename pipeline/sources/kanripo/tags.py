"""Page tags such as `<pb:KR3l0118_WYG_104-1a>`."""

import re
from typing import NamedTuple, Self

from pipeline.contracts.sources import Pagination

_BOOK_ID = re.compile(r"[A-Z]{2}\d[a-z]\d{4}[a-z]?")
_POSITION = re.compile(r"(?P<volume>[^-]*?)(?P<separator>[-p])0*(?P<page>\d+[a-z]?)")
_REPRINT_MARK = re.compile(r"_([A-Z]+)_\1\d")

_ELECTRONIC = {"TLS", "CHANT", "DEMO"}
_CANONS = {"T", "X", "ZW"}


class PageTag(NamedTuple):
    id: str
    edition: str
    volume: str
    """Usually the number of the file, which need not be a 卷."""
    pagination: Pagination
    page: str | None

    @classmethod
    def parse(cls, content: str) -> Self:
        *names, position = content.removeprefix("pb:").split("_")
        edition = "_".join(name for name in names if not _BOOK_ID.fullmatch(name))
        match = _POSITION.fullmatch(position)
        volume, page = (match["volume"], match["page"]) if match else ("", None)
        if edition.upper() in _ELECTRONIC:
            return cls(content, edition, volume, "paragraph", page and page.removesuffix("a"))
        # Woodblock leaves are counted anew in each 卷; four digits mean a modern volume's pages.
        paged = edition in _CANONS or re.search(r"-\d{4}[a-z]?$", position)
        if page and not int(page.rstrip("abcdefghijklmnopqrstuvwxyz")):
            page = None
        return cls(content, edition, volume, "page" if paged else "leaf", page)

    def without_page(self) -> Self:
        """Stand for text that follows this tag but is not known to be on its page."""
        return self._replace(page=None)


def is_reprint_mark(content: str) -> bool:
    """Whether the tag marks a page of a modern reprint in the middle of a woodblock leaf."""
    return bool(_REPRINT_MARK.search(content))
