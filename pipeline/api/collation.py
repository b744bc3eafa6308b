"""Show a scanned page line by line, and keep what a person makes of a line."""

from dataclasses import dataclass
from typing import Literal

from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import sha256_of
from pipeline.llm.dialects import data_url
from pipeline.project.project import ProjectFolder
from pipeline.scans.corrections import Correction, read_corrections
from pipeline.scans.files import SCAN_PAGES
from pipeline.scans.images import jpeg_of
from pipeline.scans.pages import Point, ScanPage
from pipeline.scans.reader import Reading, readings_of


@dataclass(frozen=True)
class ShownLine:
    at: Point
    picture: str
    text: str
    recognised: str
    state: Literal["collated", "margin", "uncertain", "amended", "read"]
    doubts: list[str]
    suggestion: str | None
    """The corrector's reading, where that was not taken."""


@dataclass(frozen=True)
class ShownSheet:
    file: str
    vertical: bool
    lines: list[ShownLine]


def show_sheet(project: ProjectFolder, image: str) -> ShownSheet:
    page = _page(project, image)
    path = project.sources_folder / page.sheet.file
    if sha256_of(path) != page.sheet.sha256:
        raise KaojuError("it has changed since the build", "build, and load the page again.", path)
    lines = [
        _shown(reading, data_url(jpeg_of(path, page.sheet, reading.line.corners)))
        for reading in readings_of(page, read_corrections(project.corrections))
    ]
    return ShownSheet(page.sheet.file, page.vertical, lines)


def record_correction(project: ProjectFolder, typed: Correction) -> None:
    """It is added to the end, and what the file holds stays as it was typed."""
    from pipeline.contracts.yaml_edit import ListFile

    page, file = _page(project, typed.image), project.corrections
    if not (line := next((line for line in page.lines if line.centre == typed.at), None)):
        raise KaojuError("the image has no such line", "load the page again.")
    correction = typed.model_copy(update={"file": page.sheet.file, "was": line.final_text})
    read_corrections(file)  # a file with a fault is reported, and left alone
    document = ListFile(file.text(), file.path)
    document.append(correction)
    document.save()


def _page(project: ProjectFolder, image: str) -> ScanPage:
    pages = SCAN_PAGES.read(project.path(SCAN_PAGES))
    if page := next((page for page in pages if page.sheet.id == image), None):
        return page
    raise KaojuError("the project has no such image", "load the page again.")


def _shown(reading: Reading, picture: str) -> ShownLine:
    line = reading.line
    doubts = line.routing.doubts if line.routing and line.routing.is_hard else []
    return ShownLine(
        at=line.centre,
        picture=picture,
        text=reading.text,
        recognised=line.text,
        state=_state(reading),
        doubts=[line.text[offset] for offset in sorted(doubts)],
        suggestion=line.amendment.reading if line.amendment and not line.is_settled else None,
    )


def _state(reading: Reading) -> Literal["collated", "margin", "uncertain", "amended", "read"]:
    if reading.by_person:
        return "collated"
    if reading.line.kind == "margin":
        return "margin"
    if reading.is_uncertain:
        return "uncertain"
    return "read" if reading.text == reading.line.text else "amended"
