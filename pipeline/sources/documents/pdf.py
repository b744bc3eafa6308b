"""The text layer of a PDF."""

import logging
import re
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pypdfium2

from pipeline.errors import KaojuError
from pipeline.sources.documents.paragraphs import Document, Paragraph, unwrap

log = logging.getLogger(__name__)

_PAGE_NUMBER = re.compile(r"\A\s*[-—·]? *\d{1,4} *[-—·]?\s*\n|\n\s*[-—·]? *\d{1,4} *[-—·]?\s*\Z")
# Many PDF writers map a glyph such as 雨 to the radical that looks like it.
_RADICAL = re.compile("[\u2f00-\u2fd5]")


def read_pdf(path: Path) -> Document:
    try:
        with closing(pypdfium2.PdfDocument(path.read_bytes())) as pdf:
            texts = [page.get_textpage().get_text_bounded() for page in pdf]
            labels = [pdf.get_page_label(index) for index in range(len(pdf))]
    except pypdfium2.PdfiumError as error:
        remedy = "open it to check that it is whole, and save a copy without a password."
        raise KaojuError(f"the file cannot be read as a PDF: {error}", remedy, path) from None

    blank = [number for number, text in enumerate(texts, start=1) if not text.strip()]
    if len(blank) == len(texts):
        remedy = "run it through OCR software, or type out the pages that you need."
        raise KaojuError("the PDF has no text layer: its pages are pictures", remedy, path)
    if blank:
        log.warning(
            "%s: %d pages have no text and are not read, from page %d.", path, len(blank), blank[0]
        )

    # Many programs label the pages 1, 2, 3 whatever is printed on them.
    positions = [str(number) for number in range(1, len(texts) + 1)]
    is_labelled = labels != positions and all(label.isalnum() for label in labels)
    pages = zip(labels if is_labelled else positions, texts, strict=True)
    paragraphs = [paragraph for page in pages for paragraph in _paragraphs(*page)]
    return Document(paragraphs, pagination="page" if is_labelled else "pdf")


def _paragraphs(page: str, text: str) -> Iterator[Paragraph]:
    text = _RADICAL.sub(lambda radical: unicodedata.normalize("NFKC", radical[0]), text)
    text = _PAGE_NUMBER.sub("", text.replace("\r", "").replace("\x02", "").replace("\ufffe", ""))
    for paragraph in unwrap((0, line) for line in text.split("\n")):
        yield paragraph._replace(page=page)
