"""What a manuscript cites, as CSL items, and each citation as pandoc reads it."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pipeline.contracts.phrasebook import Phrasebook
from pipeline.literature.library import CslItem, Library, Work
from pipeline.manuscript.csl import OTHER
from pipeline.manuscript.draft import Reference
from pipeline.manuscript.places import Place
from pipeline.manuscript.settings import OWN_STYLES
from pipeline.text.han import NUMERAL, value_of
from pipeline.text.markdown import escape

say = Phrasebook("manuscript/citation")

_PAGES = re.compile(r"(?:第|页|頁|pp?\.?)? *(\d+(?: *[-–—~～,，、] *\d+)*) *[页頁]?", re.IGNORECASE)
_JUAN = re.compile(f"(?<=[卷之]){NUMERAL}")


class Pinpoint(NamedTuple):
    """The words by which a style names a place."""

    locator: str
    """What the style itself sets."""
    suffix: str
    """What follows the style's own words, so that no style can drop it."""


class SourceCite(NamedTuple):
    key: str
    locator: str
    suffix: str
    unsigned: bool


def pinpoint(place: Place, style: str) -> Pinpoint:
    if style == OTHER:
        return Pinpoint("", f"（{'，'.join(filter(None, [place.position, place.pages]))}）")
    if style != "lishi-yanjiu":
        return Pinpoint(place.position, say("before_leaf", style=style, pages=place.pages))
    locator = place.locator
    division = _JUAN.sub(lambda number: str(value_of(number[0])), locator.division or "")
    chapters = [nested(title) for _, title in place.chapters if title != locator.division]
    ends = [re.sub(r"^0*(\d+)(.*)", r"\1页\2", page) for page in place.page_range]
    return Pinpoint(
        say("journal_position", part=locator.part, division=division, chapters=chapters),
        say("journal_pages", pagination=locator.pagination, ends=ends, pages=place.pages),
    )


def pinpoints(place: Place) -> list[Pinpoint]:
    """The ways in which a finished footnote may name the place."""
    return [pinpoint(place, style) for style in (*OWN_STYLES, OTHER)]


def nested(title: str) -> str:
    return title.translate(str.maketrans("《》", "〈〉"))


def pandoc_citation(
    places: Sequence[Place], references: Iterable[Reference], library: Library, style: str
) -> str:
    """参见 leads the places that are only paraphrased."""

    def cite(place: Place) -> str:
        if key := place.book.work:
            return _work(library.by_key[key], page_in_work(place), style)
        return _source(place, style)

    quoted = [cite(place) for place in places if not place.is_paraphrased]
    seen = dict.fromkeys(cite(place) for place in places if place.is_paraphrased)
    cites = [
        *quoted,
        *(one if number else f"{say('see')} {one}" for number, one in enumerate(seen)),
        *(_work(library.by_key[key], typed, style) for key, typed in references),
    ]
    return f"[{'; '.join(cites)}]"


def page_in_work(place: Place) -> str:
    """As a person would type it. Where no page is printed, it says what is counted."""
    is_printed = place.locator.pagination == "page"
    return "-".join(dict.fromkeys(place.page_range)) if is_printed else place.pages


def source_cite(place: Place, style: str) -> SourceCite:
    """A preface or a note is not the author's, so the author's name does not lead its footnote."""
    locator, suffix = pinpoint(place, style)
    unsigned = not place.by_the_author and style != OTHER and "author" in _item([place])
    return SourceCite(
        reference_key(place), locator, suffix + say("remarks", remarks=place.remarks), unsigned
    )


def _source(place: Place, style: str) -> str:
    key, locator, suffix, unsigned = source_cite(place, style)
    return f"{'-' if unsigned else ''}@{key}{_pinned(locator, suffix)}"


def _work(work: Work, typed: str, style: str) -> str:
    if pages := _PAGES.fullmatch(typed):
        numbers = re.sub(" *[,，、] *", ",", re.sub(" *[-–—~～] *", "-", pages[1]))
        kind = work.csl["type"]
        typed = say("work_pages", style=style, numbers=numbers, foreign=work.is_foreign, kind=kind)
    if style == OTHER and typed:
        return f"@{work.key}{_pinned('', f' ({typed})' if work.is_foreign else f'（{typed}）')}"
    return f"@{work.key}{_pinned(typed, '') if typed else ''}"


def _pinned(locator: str, suffix: str) -> str:
    def literal(text: str) -> str:
        return escape(text).replace(";", r"\;")

    return "{" + literal(locator.translate(str.maketrans("{}", "()"))) + "}" + literal(suffix)


def reference_key(place: Place) -> str:
    """Each edition of each work is a reference of its own."""
    name = f"{place.book.id} {place.locator.edition}"
    digest = hashlib.sha256(f"{name} {place.title}".encode()).hexdigest()[:8]
    return "-".join([*re.findall("[A-Za-z0-9]+", name), digest])


def csl_items(places: Iterable[Place], works: Iterable[Work]) -> list[CslItem]:
    by_key: dict[str, list[Place]] = {}
    for place in (place for place in places if not place.book.work):
        by_key.setdefault(reference_key(place), []).append(place)
    return [*map(_item, by_key.values()), *({"id": work.key, **work.csl} for work in works)]


def _item(places: list[Place]) -> CslItem:
    book = places[0].book
    translators = [person for person in book.authors if {"譯", "译"} & set(person.role)]
    # The catalogue lists the commentators of its own edition, which these files may lack.
    annotated = any(witness.locator.notes for place in places for witness in place.run)
    item: CslItem = {
        "id": reference_key(places[0]),
        "type": "classic",
        "language": "zh",
        "title": places[0].title,
        "author": [{"literal": p.name} for p in book.authors if p not in translators],
        "translator": [{"literal": person.name} for person in translators],
        "contributor": [
            {"literal": say("contributor", person=person)}
            for person in (book.commentators if annotated else ())
        ],
        "edition": places[0].edition,
        "publisher-place": book.place,
        "publisher": book.publisher,
        "issued": {"date-parts": [[int(book.year)]]}
        if book.year.isdecimal()
        else book.year and {"literal": book.year},
    }
    return {field: value for field, value in item.items() if value}
