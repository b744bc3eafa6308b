"""The text layer of a PDF."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import pairwise
from pathlib import Path

import pypdfium2

from pipeline.contracts.editions import ReadingRule, ReadingRules
from pipeline.contracts.errors import KaojuError
from pipeline.corpus.documents.headings import may_be_heading
from pipeline.corpus.documents.paragraphs import (
    SENTENCE_END,
    Document,
    Paragraph,
    join,
    tidy,
    unwrap,
    without_kangxi_radicals,
)
from pipeline.corpus.documents.pdf_lines import Line, read_page, running_heads
from pipeline.corpus.pieces import Pagination

log = logging.getLogger(__name__)

_SAMPLED = 20
_WATERMARK = 40
"""So few characters over a picture are not the text of its page."""

_PAGE_NUMBER = re.compile(r"\A\s*[-—·]? *\d{1,4} *[-—·]?\s*\n|\n\s*[-—·]? *\d{1,4} *[-—·]?\s*\Z")
_HYPHEN = re.compile("[\x02\ufffe]")


def is_scan(path: Path) -> bool:
    """Whether most pages have no text. A cover sheet may have, and a watermark is none."""
    with _opened(path) as pdf:
        pages = [_legible(pdf[index]) for index in range(0, len(pdf), 1 + len(pdf) // _SAMPLED)]
        return 2 * sum(map(_is_picture, pages)) > len(pages)


def page_labels(path: Path) -> tuple[Pagination, list[str]]:
    with _opened(path) as pdf:
        labels = [pdf.get_page_label(index) for index in range(len(pdf))]
    # Many programs label the pages 1, 2, 3 whatever is printed on them.
    positions = [str(number) for number in range(1, len(labels) + 1)]
    is_labelled = labels != positions and all(label.isalnum() for label in labels)
    return ("page", labels) if is_labelled else ("pdf", positions)


def first_printed_number(path: Path) -> int | None:
    """That of the first page, if most pages count on from it in their top or bottom lines."""
    with _opened(path) as pdf:
        texts = [_legible(page).get_textpage().get_text_bounded() for page in pdf]
    votes: Counter[int] = Counter()
    for index, text in enumerate(texts):
        lines = unicodedata.normalize("NFKC", text).strip().splitlines()
        numbers = re.findall(r"(?<!\d)\d{1,4}(?!\d)", " ".join(lines[:2] + lines[-2:]))
        votes.update(sorted({int(number) - index for number in numbers}))
    agreed = [first for first, count in votes.items() if count > max(1, len(texts) / 2)]
    return agreed[0] if len(agreed) == 1 else None


def scanned_frames(path: Path) -> list[int]:
    """In a PDF that is mostly text, the pages that show something but have none."""
    with _opened(path) as pdf:
        pages = enumerate(map(_legible, pdf))
        return [n for n, page in pages if _lacks_text(page) and any(page.get_objects())]


def read_pdf(path: Path, rules: ReadingRules) -> Document:
    pagination, labels = page_labels(path)
    as_seen = ReadingRule.OWN_TEXTS_AS_SEEN in rules
    with _opened(path) as pdf:
        texts, gaps, pages = [], [], []
        for sheet in map(_legible, pdf):
            texts.append(sheet.get_textpage().get_text_bounded())
            gaps.append(_lacks_text(sheet))
            pages += [read_page(sheet)] if as_seen else []
    unread = [label for label, is_gap in zip(labels, gaps, strict=True) if is_gap]
    document = Document([], pagination=pagination, pages_without_text=unread)
    if not as_seen:
        document.paragraphs += (
            p for page in zip(labels, texts, strict=True) for p in _paragraphs(*page)
        )
        return document
    heads, follows_a_gap = running_heads(pages), False
    for label, text, page, is_gap in zip(labels, texts, pages, gaps, strict=True):
        kept = [line for line in (*page.beside, *page.lines) if line not in heads]
        lines = _without_page_number(kept)
        for paragraph in _by_their_places(lines) if page.is_chinese else _by_their_lengths(lines):
            is_apart, follows_a_gap = follows_a_gap or is_gap, False
            document.paragraphs.append(paragraph._replace(page=label, follows_a_gap=is_apart))
        follows_a_gap |= is_gap
        left_out = {*page.beside, *page.lines}.difference(lines)
        document.checks.omitted += [*page.guides, *(line.text for line in left_out)]
        document.checks.counted += text.splitlines() if page.lines else []
    return document


@contextmanager
def _opened(path: Path) -> Iterator[pypdfium2.PdfDocument]:
    try:
        with path.open("rb") as file, closing(pypdfium2.PdfDocument(file)) as pdf:
            yield pdf
    except pypdfium2.PdfiumError as error:
        remedy = "open it to check that it is whole, and save a copy without a password."
        raise KaojuError(f"the file cannot be read as a PDF: {error}", remedy, path) from None


def _legible(page: pypdfium2.PdfPage) -> pypdfium2.PdfPage:
    """pdfium skips text of no width, as Chinese is where neither file nor machine has a font.

    An outline gives it some.
    """
    for text in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_TEXT]):
        left, _, right, _ = text.get_bounds()
        if left == right:
            pypdfium2.raw.FPDFTextObj_SetTextRenderMode(
                text, pypdfium2.raw.FPDF_TEXTRENDERMODE_STROKE
            )
            text.transform(pypdfium2.PdfMatrix())
    return page


def _is_picture(page: pypdfium2.PdfPage) -> bool:
    text = "".join(page.get_textpage().get_text_bounded().split())
    images = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
    return not text or (len(text) < _WATERMARK and any(images))


def _lacks_text(page: pypdfium2.PdfPage) -> bool:
    """It has none that names its characters, or only a few words on a picture that fills it."""
    text = page.get_textpage()
    sample = range(min(text.count_chars(), _WATERMARK))
    if (
        2 * sum(pypdfium2.raw.FPDFText_HasUnicodeMapError(text, at) == 1 for at in sample)
        > _WATERMARK
    ):
        return not read_page(page).lines
    if len(words := "".join(text.get_text_bounded().split())) >= _WATERMARK:
        return False
    boxes = (image.get_bounds() for image in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return not words or 2 * covered > page.get_width() * page.get_height()


def _without_page_number(lines: list[Line]) -> list[Line]:
    ends = lines[:1] + lines[-1:] if len(lines) > 1 else []
    return [
        line for line in lines if not (line in ends and _PAGE_NUMBER.fullmatch(f"{line.text}\n"))
    ]


def _by_their_lengths(lines: Sequence[Line]) -> Iterator[Paragraph]:
    return unwrap((0, _HYPHEN.sub("", line.text)) for line in lines)


def _by_their_places(lines: Sequence[Line]) -> Iterator[Paragraph]:
    lengths = sorted(line.end - line.start for line in lines)
    paragraphs = [tidy(line.text) for line in lines[:1]]
    for line, following in pairwise(lines):
        if _runs_on(line, following, full=lengths[len(lengths) * 3 // 4]):
            paragraphs[-1] = join(paragraphs[-1], tidy(following.text))
        else:
            paragraphs.append(tidy(following.text))
    return map(Paragraph, paragraphs)


def _runs_on(line: Line, following: Line, full: float) -> bool:
    """Chinese lines are full, but for the last of a paragraph; and the first may be indented."""
    is_indented = (
        following.text[0].isspace() or 0.75 < (following.start - line.start) / line.size < 5
    )
    if is_indented or any(may_be_heading(tidy(one.text)) for one in (line, following)):
        return False
    if SENTENCE_END.search(line.text):
        return line.end - line.start > full - 0.75 * line.size
    # A heading has no commas, so a short line that has is cut by a picture or a frame.
    return line.end - line.start >= 0.7 * full or "，" in line.text


def _paragraphs(page: str, text: str) -> Iterator[Paragraph]:
    text = without_kangxi_radicals(text)
    text = _PAGE_NUMBER.sub("", _HYPHEN.sub("", text.replace("\r", "")))
    for paragraph in unwrap((0, line) for line in text.split("\n")):
        yield paragraph._replace(page=page)
