"""The scanned pages of a project, each line beside its picture."""

from dataclasses import dataclass

from pipeline.api import Project
from pipeline.api.bench import call, writer
from pipeline.api.collation import ShownSheet, record_correction, show_sheet
from pipeline.project.built import Built
from pipeline.scans.corrections import Correction
from pipeline.scans.files import SCAN_PAGES
from pipeline.scans.pages import Point


@dataclass(frozen=True)
class Scanned:
    image: str
    file: str


@call
def sheets(project: Project) -> list[Scanned]:
    return [Scanned(p.sheet.id, p.sheet.file) for p in Built(project._folder).read(SCAN_PAGES)]


@writer  # since pdfium must not be used by two at once
def sheet(project: Project, image: str) -> ShownSheet:
    return show_sheet(project._folder, image)


@writer
def correct_line(project: Project, image: str, at: Point, text: str) -> None:
    record_correction(project._folder, Correction(image=image, at=at, text=text))
