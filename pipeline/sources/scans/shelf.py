"""Sort the images of `sources/` into books and pages, by their names."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from pipeline.contracts.files import sha256_of
from pipeline.contracts.scans import ScanPage, Sheet
from pipeline.sources.documents.folder import SourceFolder
from pipeline.sources.documents.pdf import is_scan, page_labels
from pipeline.sources.documents.series import place_in_series
from pipeline.sources.scans.images import count_frames


def unread_pages(sources: SourceFolder) -> list[ScanPage]:
    """In reading order, in which page 10 comes after page 9."""
    pages = [page for path in sources.pictures for page in _pages(path, sources.name_of(path))]
    by_book = groupby(sorted(pages, key=_book), key=_book)
    return [page for _, book in by_book for page in _in_order(list(book))]


def _book(page: ScanPage) -> str:
    return page.book.casefold()


def _in_order(pages: list[ScanPage]) -> Iterator[ScanPage]:
    def place(page: ScanPage) -> tuple[int, str]:
        return page.sheet.frame if is_bound(page) else int(page.page.rstrip("ab")), page.page

    return (page.model_copy(update={"book": pages[0].book}) for page in sorted(pages, key=place))


def is_bound(page: ScanPage) -> bool:
    """Whether its book is one file."""
    return page.book == page.sheet.file


def _pages(path: Path, name: str) -> Iterator[ScanPage]:
    if path.suffix.lower() == ".pdf":
        pagination, labels = page_labels(path) if is_scan(path) else ("pdf", [])
    else:
        pagination, labels = "image", [str(n + 1) for n in range(count_frames(path))]
    book, in_series = name, place_in_series(name)
    if in_series and pagination == "image" and len(labels) == 1:
        book, labels = in_series.book, [in_series.page]
    digest = sha256_of(path) if labels else ""
    for frame, label in enumerate(labels):
        sheet = Sheet(file=name, sha256=digest, frame=frame)
        yield ScanPage(sheet=sheet, book=book, pagination=pagination, page=label)
