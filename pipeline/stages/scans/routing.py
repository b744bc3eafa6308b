"""The router: which lines are likely to hold a wrong character, and where."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from statistics import fmean

from pipeline.contracts.scans import SURE, Glyph, Routing, ScanLine, ScanPage
from pipeline.text.han import HAN_RUN
from pipeline.text.ngrams import Bigrams, Surprise

HARD = 0.45
"""The risk from which a line is hard."""
MOST_LEARNT = 8_000_000
"""Characters of the corpus. More would cost memory and time, and change little."""


def route(pages: Sequence[ScanPage], corpus: Iterable[str]) -> list[ScanPage]:
    """A page is held against the corpus and the other pages, never against itself."""
    bigrams = Bigrams(chain(*map(_runs, pages), _first(corpus)))
    return [_routed(page, bigrams) for page in pages]


def _runs(page: ScanPage) -> list[str]:
    return [run for line in page.lines for run in HAN_RUN.findall(line.text)]


def _first(corpus: Iterable[str]) -> Iterator[str]:
    size = 0
    for text in corpus:
        yield from HAN_RUN.findall(text)
        if (size := size + len(text)) > MOST_LEARNT:
            return


def _routed(page: ScanPage, bigrams: Bigrams) -> ScanPage:
    own = Bigrams(_runs(page))
    body = [line for line in page.lines if line.kind != "margin"]
    surprises = [_surprises(line.text, bigrams, own) for line in body]
    usual = fmean([surprise.misfit for line in surprises for surprise in line.values()] or [0])
    routed = [
        line.model_copy(update={"routing": _routing(line, of_line, usual)})
        for line, of_line in zip(body, surprises, strict=True)
    ]
    return page.model_copy(update={"lines": [*routed, *page.lines[len(body) :]]})


def _surprises(text: str, bigrams: Bigrams, own: Bigrams) -> dict[int, Surprise]:
    """By offset, for Han characters."""
    return {
        offset: surprise
        for run in HAN_RUN.finditer(text)
        for offset, surprise in enumerate(bigrams.surprises(run[0], own), run.start())
    }


def _routing(line: ScanLine, surprises: dict[int, Surprise], usual: float) -> Routing:
    risks = [
        _risk(glyph, surprises[offset].misfit - usual if offset in surprises else 0)
        for offset, glyph in enumerate(line.glyphs)
    ]
    risk = round(math.fsum(risks), 4)
    doubts = [
        offset
        for offset in sorted(range(len(risks)), key=lambda offset: -risks[offset])
        if risks[offset] >= 1 - SURE or line.glyphs[offset].confidence < SURE
    ]
    surprisals = [surprise.surprisal for surprise in surprises.values()]
    return Routing(
        entropy=max(glyph.entropy for glyph in line.glyphs),
        perplexity=round(math.exp(fmean(surprisals)), 1) if surprisals else None,
        risk=risk,
        is_hard=risk >= HARD,
        doubts=list(dict.fromkeys([line.suspicious_index, *doubts])),
    )


def _risk(glyph: Glyph, misfit: float) -> float:
    """The odds of an error to the eye, moved by how well the character suits its neighbours."""
    if not glyph.confidence:
        return 1
    odds = max(1 / glyph.confidence - 1, glyph.entropy / 8) * math.exp(misfit / 2)
    return odds / (1 + odds)
