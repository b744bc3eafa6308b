"""Agent B: a vision model reads the hard lines again, and may change only what is in doubt."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from pipeline.contracts.scans import MISSING, Amendment, ScanLine, ScanPage
from pipeline.contracts.screening import Failure
from pipeline.llm.protocols import Models
from pipeline.llm.questions.base import Picture
from pipeline.llm.questions.scans import CorrectLine, Reread
from pipeline.sources.scans.images import jpeg_of

log = logging.getLogger(__name__)


async def correct(pages: Sequence[ScanPage], folder: Path, models: Models) -> list[ScanPage]:
    if not models.has_model("corrector"):
        return list(pages)
    questions = {
        (number, index): _question(page, line, line.routing.doubts, folder)
        for number, page in enumerate(pages)
        for index, line in enumerate(page.lines)
        if line.routing and line.routing.is_hard
    }
    outcomes = await models.try_each("corrector", list(questions.values()))
    if failures := [outcome for outcome in outcomes if isinstance(outcome, Failure)]:
        log.warning(
            "The corrector gave no usable reply on %d lines, which stay marked as uncertain: %s\n"
            "It must be a model that takes images. Set one with 'kaoju connect --role corrector', "
            "or ask this one again with --retry.",
            *(len(failures), failures[0].detail),
        )
    amendments = dict(zip(questions, map(amend, questions.values(), outcomes), strict=True))

    def amended(number: int, page: ScanPage) -> ScanPage:
        lines = [
            line.model_copy(update={"amendment": amendments.get((number, index))})
            for index, line in enumerate(page.lines)
        ]
        return page.model_copy(update={"lines": lines})

    return [amended(*pair) for pair in enumerate(pages)]


def amend(question: CorrectLine, outcome: Reread | Failure) -> Amendment:
    """A reply that goes too far is not sent back: a model that is pressed agrees, and is paid again."""
    if isinstance(outcome, Failure):
        return Amendment(outcome="failed")
    if not is_warranted(question.text, outcome.text, question.doubts):
        return Amendment(outcome="refused", reading=outcome.text)
    if not outcome.sure:
        return Amendment(outcome="unsure", reading=outcome.text)
    is_same = outcome.text == question.text
    return Amendment(outcome="confirmed" if is_same else "corrected", reading=outcome.text)


def is_warranted(text: str, reading: str, doubts: Sequence[int]) -> bool:
    """One edit for each doubt, at it or next to it. Ink that was seen cannot just be dropped."""
    edits = Levenshtein.editops(text, reading)

    def is_near(kind: str, offset: int) -> bool:
        return any(-1 <= offset - doubt <= 1 for doubt in doubts) and not (
            kind == "delete" and text[offset] == MISSING
        )

    return len(edits) <= len(doubts) and all(is_near(edit.tag, edit.src_pos) for edit in edits)


def _question(page: ScanPage, line: ScanLine, doubts: list[int], folder: Path) -> CorrectLine:
    sheet = page.sheet
    return CorrectLine(
        text=line.text,
        doubts=doubts,
        vertical=page.vertical,
        picture=Picture(
            name=f"{sheet.sha256} {sheet.frame} {line.corners}",
            jpeg=partial(jpeg_of, folder / sheet.file, sheet, line.corners),
        ),
    )
