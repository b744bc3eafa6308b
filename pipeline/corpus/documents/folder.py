"""The files in `sources/`, and the series of images among them."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Self

from pipeline.contracts.editions import NEWEST_RULES, ReadingRule, ReadingRules
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import check_size

FORMATS = {
    ".txt": "text",
    ".md": "markdown",
    ".markdown": "markdown",
    ".docx": "docx",
    ".epub": "epub",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".xml": "jats",
    ".nxml": "jats",
    ".pdf": "pdf",
}
IMAGES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp", ".jp2")
MAX_DOCUMENT_BYTES = 256 * 2**20
METADATA = ("metadata.yaml", "metadata.yml")
_NEVER_OF_A_PAGE = (".txt", ".md", ".docx", ".epub", ".pdf")

_NUMBERED = re.compile(
    r"(?P<series>.*?)(?:(?:^|[\s_.-]+)(?:p|page))?[\s_.(第-]*"
    r"(?P<number>[0-9]{1,18})(?P<side>[ab]?)[)页頁叶葉]?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class SourceFolder:
    folder: Path
    documents: list[Path]
    images: list[Path]
    metadata: Path | None
    rules: ReadingRules
    passed_over: dict[Path, str]
    """Each with why it is not read, and what to do."""

    @classmethod
    def scan(cls, folder: Path, rules: ReadingRules = NEWEST_RULES) -> Self:
        found = dict(_walk(folder, rules, set())) if folder.is_dir() else {}
        files = sorted((file for file in found if not found[file]), key=Path.as_posix)
        metadata = next(
            (f for f in files if f.parent == folder and f.name.lower() in METADATA), None
        )
        images = [file for file in files if file.suffix.lower() in IMAGES]
        documents = [f for f in files if f != metadata and f.suffix.lower() not in IMAGES]
        for file in documents:
            if file.suffix.lower() not in FORMATS:
                raise KaojuError(
                    "this kind of file cannot be read as a source",
                    "save it as txt, md, docx, epub, HTML, JATS XML, PDF, JPEG or PNG, or move it away.",
                    file,
                )
            check_size(file, MAX_DOCUMENT_BYTES)  # now, before the build reads it for its hash
        passed_over = {path: why for path, why in found.items() if why}
        return cls(folder, documents, images, metadata, rules, passed_over)

    def with_fetched(self, fetched: Self) -> Self:
        """Those keep their folder's name before their own. Of two with one name, the person's is read."""
        own = {*map(self.name_of, self.documents)}
        more = [file for file in fetched.documents if self.name_of(file) not in own]
        return replace(self, documents=[*self.documents, *more])

    @property
    def is_empty(self) -> bool:
        return not (self.documents or self.images)

    @property
    def pictures(self) -> list[Path]:
        """The files that may be scans. Of a PDF, only opening it can tell."""
        return [*self.images, *(f for f in self.documents if f.suffix.lower() == ".pdf")]

    @property
    def files(self) -> dict[str, Path]:
        files = [*self.documents, *self.images, *filter(None, [self.metadata])]
        return {f"sources/{self.name_of(file)}": file for file in files}

    def name_of(self, document: Path) -> str:
        is_inside = document.is_relative_to(self.folder)
        return document.relative_to(self.folder if is_inside else self.folder.parent).as_posix()


def is_litter(path: Path) -> bool:
    """What Word, Windows and macOS leave beside a file."""
    name = path.name.lower()
    return name.startswith((".", "~$", "__macosx")) or name in ("thumbs.db", "desktop.ini")


def _walk(folder: Path, rules: ReadingRules, seen: set[Path]) -> Iterator[tuple[Path, str | None]]:
    """Yield each file that is read with None, and whatever is not with the reason."""
    seen.add(folder.resolve())
    # Links last, so that a folder which is there under two names is read under its own.
    for path in sorted(folder.iterdir(), key=lambda path: (path.is_symlink(), path.name)):
        if is_litter(path):
            continue
        if path.is_file():
            yield path, None
        elif not path.is_dir():
            yield path, "it is a link to nothing, or no ordinary file. Put the file itself there"
        elif _is_of_a_web_page(path):
            texts = (f for f in sorted(path.rglob("*")) if f.suffix.lower() in _NEVER_OF_A_PAGE)
            yield from ((f, "its folder belongs to a saved web page. Move it out") for f in texts)
        elif path.resolve() in seen or path.resolve() in folder.resolve().parents:
            yield (
                path,
                "it leads to a folder that is read already, or to one above. Delete the link",
            )
        elif ReadingRule.EVERY_FOLDER in rules or not _was_passed_over(path):
            yield from _walk(path, rules, seen)
        else:
            yield path, "this project's edition passes over such a folder. Run 'kaoju upgrade'"


def _is_of_a_web_page(folder: Path) -> bool:
    """A browser saves the pictures and scripts of `page.html` in `page_files`."""
    pages = (f.stem for f in folder.parent.iterdir() if FORMATS.get(f.suffix.lower()) == "html")
    return folder.name.endswith("_files") and folder.name.removesuffix("_files") in pages


def _was_passed_over(folder: Path) -> bool:
    return folder.is_symlink() or folder.name.endswith("_files")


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
