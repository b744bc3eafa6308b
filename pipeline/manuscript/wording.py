"""The citation of each of many places, as plain text."""

from collections.abc import Sequence

from pipeline.manuscript.citeproc import Node, mention, plain, word
from pipeline.manuscript.csl import Style
from pipeline.manuscript.places import Place
from pipeline.manuscript.references import csl_items, source_cite

_LOCATOR, _SUFFIX = "\ufde0", "\ufde1"


def citations_of(places: Sequence[Place], style: str) -> list[str]:
    """pandoc words one pattern for each book, since thousands of citations would keep it long."""
    cites = [source_cite(place, style) for place in places]
    blanks = [cite._replace(locator=cite.locator and _LOCATOR, suffix=_SUFFIX) for cite in cites]
    distinct = list(dict.fromkeys(blanks))
    nodes: list[Node] = [
        {"t": "Cite", "c": [[mention(key, f"{{{locator}}}{suffix}", unsigned)], []]}
        for key, locator, suffix, unsigned in distinct
    ]
    worded = word(nodes, csl_items(places, []), Style.of(style)).citations if places else []
    patterns = dict(zip(distinct, map(plain, worded), strict=True))
    return [
        patterns[blank].replace(_SUFFIX, cite.suffix).replace(_LOCATOR, cite.locator, 1)
        for cite, blank in zip(cites, blanks, strict=True)
    ]
