"""Whose words a source's are, and how far from the period claimed they were written."""

from dataclasses import dataclass
from typing import Self

from pipeline.contracts.claims import Distance, Frame, Layer
from pipeline.contracts.sources import Book, Person
from pipeline.templating import Phrasebook
from pipeline.text.dynasties import Years, years_of

say = Phrasebook("trial")


@dataclass(frozen=True)
class Hand:
    """The author of a book's text, its commentators, or its editors."""

    name: str
    """The same for all that counts as one witness."""
    dynasty: str
    years: Years | None
    is_later: bool

    @classmethod
    def of(cls, book: Book, layer: Layer) -> Self:
        if layer in ("text", "mixed"):
            lived_in = book.authors[0].lived_in if book.authors else None
            name = say("author", book=book)
            return cls(name, book.dynasty, years_of(book.dynasty, lived_in), is_later=False)
        people = {
            "note": book.commentators,
            "paratext": [],
        }.get(layer, [Person(name="", dynasty=say("dynasty_of_siku"))])
        # The text does not tell which commentator speaks, so it may be the last of them.
        dates = [years_of(person.dynasty, person.lived_in) for person in people]
        years = max(filter(None, dates)) if dates and all(dates) else None
        dynasty = "、".join(dict.fromkeys(filter(None, (person.dynasty for person in people))))
        return cls(say("later_hand", book=book, layer=layer), dynasty, years, is_later=True)

    @property
    def rank(self) -> tuple[bool, Years | None]:
        """Earliest first, and the undated last."""
        return self.years is None, self.years

    def distance(self, frame: Frame | None, near_years: int) -> Distance:
        if not (frame and self.years):
            return "undated"
        if self.years.last <= frame.first_year:
            return "earlier"
        if self.years.first < frame.last_year:
            return "contemporary"
        return "near" if self.years.first - frame.last_year <= near_years else "remote"
