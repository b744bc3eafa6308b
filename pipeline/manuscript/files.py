"""The files of stages 4 and 5, from the draft to the docx."""

import zipfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.contracts.artifact import (
    MAX_ARTIFACT_BYTES,
    Artifact,
    LazyModule,
    binary_file,
    document_file,
    json_file,
    plain_file,
    yaml_file,
)
from pipeline.contracts.errors import KaojuError

if TYPE_CHECKING:
    from pipeline.literature import library
    from pipeline.manuscript import draft, paper
else:
    draft = LazyModule("manuscript.draft")
    paper = LazyModule("manuscript.paper")
    library = LazyModule("literature.library")


def _read_docx(path: Path) -> bytes:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as package:
        size = sum(entry.file_size for entry in package.infolist())
        if "word/document.xml" in package.namelist() and size <= MAX_ARTIFACT_BYTES:
            return path.read_bytes()
    raise KaojuError("this is not a whole Word document", "save it again as .docx.", path)


DRAFT = document_file("4_first_draft.md", lambda: draft.Draft)
POLISHED = json_file(
    "_processed_data/polished.json",
    lambda: paper.Polished,
    has_failures=lambda polished: polished.has_failures,
)
ABSTRACTS = yaml_file("5_abstracts.yaml", lambda: paper.Abstracts, editable=True)
METHOD = json_file("_processed_data/method.json", lambda: paper.Method)
MANUSCRIPT = Artifact[bytes](
    "5_final_manuscript.docx", _read_docx, lambda data: [data], editable=True
)
ANONYMOUS = binary_file("5_anonymous_manuscript.docx")
MANUSCRIPT_TEXT = plain_file("5_final_manuscript.md")
BIBLIOGRAPHY = json_file("5_bibliography.json", lambda: list[library.CslItem])
