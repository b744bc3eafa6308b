"""The books that a manuscript cites, as CSL items."""

import hashlib
from collections.abc import Iterable

from pipeline.contracts.project import Style
from pipeline.contracts.sources import Person
from pipeline.manuscript.places import Place, say
from pipeline.text.markdown import escape

CslItem = dict[str, object]

_BEFORE_LEAF: dict[Style, str] = {"gb7714-2015": ": ", "gb7714-2025": "："}


def reference_key(place: Place) -> str:
    """Each edition of each work is a reference of its own."""
    name = f"{place.book.id} {place.locator.edition} {place.title}"
    return f"ref{hashlib.sha256(name.encode()).hexdigest()[:16]}"


def pandoc_citation(places: Iterable[Place], style: Style) -> str:
    """Cite with the 卷 and 篇 as locator and the leaf as suffix; a preface drops the author."""
    cites = (
        f"{'' if place.by_the_author else '-'}@{reference_key(place)}"
        f"{{{escape(place.position)}}}{_BEFORE_LEAF[style]}{escape(place.pages)}"
        for place in places
    )
    return f"[{'; '.join(cites)}]"


def csl_items(places: Iterable[Place]) -> list[CslItem]:
    by_key: dict[str, list[Place]] = {}
    for place in places:
        by_key.setdefault(reference_key(place), []).append(place)
    return [_item(key, cited) for key, cited in by_key.items()]


def _item(key: str, places: list[Place]) -> CslItem:
    book = places[0].book
    translators = [person for person in book.authors if {"譯", "译"} & set(person.role)]
    # The catalogue lists the commentators of its own edition, which these files may lack.
    commentators = book.commentators if any(place.notes for place in places) else []
    item: CslItem = {
        "id": key,
        "type": "classic",
        "language": "zh",
        "title": places[0].title,
        "author": [{"literal": p.name} for p in book.authors if p not in translators],
        "contributor": [_contributor(person) for person in translators + commentators],
        "edition": places[0].edition,
        "publisher-place": book.place,
        "publisher": book.publisher,
        "issued": book.year and {"literal": book.year},
    }
    return {field: value for field, value in item.items() if value}


def _contributor(person: Person) -> dict[str, str]:
    return {"literal": say("contributor", person=person)}
