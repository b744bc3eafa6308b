"""Stage 2.4: the final corpus, joined to its sources. It is all that later steps know of the books."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from operator import not_
from typing import Literal

from pydantic import Field

from pipeline.contracts.attachments import OptionalFile
from pipeline.contracts.base import Model
from pipeline.contracts.errors import KaojuError
from pipeline.corpus.pieces import Book, Fragment, Locator
from pipeline.screening.documents import Attribution, Document, Page, documents_on
from pipeline.screening.files import CORPUS_YAML, UNRESOLVED
from pipeline.screening.plan import ReadingPlan
from pipeline.screening.review import Review
from pipeline.screening.settings import Theme
from pipeline.screening.verdicts import Record, Unresolved
from pipeline.text.quotations import difference

log = logging.getLogger(__name__)


class Witness(Model):
    """A piece that the paper may quote."""

    text: str
    locator: Locator
    book: Book
    previous: str | None
    """The id of the piece that this one runs on from."""
    records: list[Record]
    documents: list[Document] = Field(default_factory=list, exclude_if=not_)

    @property
    def piece_id(self) -> str:
        return self.locator.piece_id


class Reading(Model):
    """How much of a book was screened."""

    book: Book
    edition: str
    fragments: int
    """Those screened on at least one theme."""
    unread: int


class Evidence(Model):
    version: Literal[1] = 1
    themes: list[Theme]
    readings: list[Reading]
    witnesses: list[Witness]
    """In reading order."""
    review: Review = Review()
    counter: list[Witness] = []
    """Counter-evidence from outside the final corpus, which the paper may quote too."""
    scholarship: list[Witness] = Field(default=[], exclude_if=not_)
    """So may it the texts of the library's works."""

    @cached_property
    def by_id(self) -> dict[str, Witness]:
        return {w.piece_id: w for w in (*self.witnesses, *self.counter, *self.scholarship)}

    @cached_property
    def books(self) -> dict[str, Book]:
        return {reading.book.id: reading.book for reading in self.readings}

    def why_missing(self, piece_id: str) -> str:
        missing = f"{piece_id} is not in the final corpus"
        is_rejected = any(i == piece_id for i, _ in self.review.rulings)
        return f"{missing}: you rejected it in review.yaml" if is_rejected else missing

    def select(self, piece_ids: Iterable[str]) -> list[Witness]:
        return [self.by_id[piece_id] for piece_id in dict.fromkeys(piece_ids)]


def runs(witnesses: Iterable[Witness]) -> list[list[Witness]]:
    """Group pieces that follow each other in the book, since pages break mid-sentence."""
    grouped: list[list[Witness]] = []
    for witness in witnesses:
        if grouped and witness.previous == grouped[-1][-1].piece_id:
            grouped[-1].append(witness)
        else:
            grouped.append([witness])
    return grouped


def joined_text(witnesses: Iterable[Witness]) -> str:
    return "".join(witness.text for witness in witnesses)


def merge(
    consensus: list[Record],
    verified: list[Record],
    unresolved: list[Unresolved],
    plan: ReadingPlan,
    review: Review,
    *,
    max_unresolved: float,
) -> list[Record]:
    undecided = (e for e in unresolved if (e.piece_id, e.matched_theme) not in review.rulings)
    if pages := len({entry.piece_id for entry in undecided}):
        problem = f"{pages:,} of {plan.pages_read:,} pages could not be judged"
        if 100 * pages > max_unresolved * plan.pages_read:
            raise KaojuError(
                f"{problem}, more than {max_unresolved:g}%",
                "read why in this file. Then run 'kaoju build --retry', or change the model. To go "
                "on without these pages, raise 'max_unresolved' in project.yaml.",
                UNRESOLVED.name,
            )
        log.warning(
            "%s. %s lists them, and 'kaoju build --retry' asks again.", problem, UNRESOLVED.name
        )
    corpus = review.applied_to(consensus + verified)
    if not corpus and (consensus or verified):
        raise KaojuError(
            "no evidence is left: all of it is rejected in review.yaml",
            "take back a rejection there, or in 'kaoju review'.",
        )
    if not corpus:
        unjudged = f", and {pages:,} could not be judged" if pages else ""
        raise KaojuError(
            f"no relevant evidence: none of the {plan.pages_read:,} pages read was found to bear on "
            f"any theme{unjudged}",
            "widen 'scope' in project.yaml, or reword the themes in terms that the books use.",
        )
    return corpus


def attest(
    corpus: list[Record],
    fragments: Iterable[Fragment],
    locators: Iterable[Locator],
    book_records: Iterable[Book],
    themes: list[Theme],
    plan: ReadingPlan,
    review: Review,
    marked: list[Attribution] | None,
    *,
    attributions: OptionalFile,
) -> tuple[list[Record], Evidence]:
    """Tie each record to its page. The corpus may have been edited, so nothing in it is trusted."""
    corpus = review.applied_to(corpus)  # again, for it comes after any edit
    _check_entries(corpus, themes)
    _warn_of_half_rejected(corpus, review)
    records = defaultdict(list)
    for record in corpus:
        records[record.piece_id].append(record)
    books = {book.id: book for book in book_records}

    witnesses, previous = [], None
    read: defaultdict[tuple[str, str], Counter[bool]] = defaultdict(Counter)
    for fragment, locator in zip(fragments, locators, strict=True):
        screened = any(plan.covers(fragment.piece_id, theme.theme) for theme in themes)
        read[locator.book, locator.edition][screened] += 1
        if found := records.pop(fragment.piece_id, None):
            _check_text(found, fragment)
            witnesses.append(
                Witness(
                    text=fragment.original_text,
                    locator=locator,
                    book=books[locator.book],
                    previous=previous if locator.continues else None,
                    records=found,
                )
            )
        previous = fragment.piece_id
    if records:
        raise _fault(
            f"{next(iter(records))} is not a piece of the books in scope",
            "correct the id, delete the entry, or add its book to 'scope'.",
        )
    pages = {witness.piece_id: Page(witness.text, witness.book) for witness in witnesses}
    documents = documents_on(pages, marked or (), attributions)
    witnesses = [
        w.model_copy(update={"documents": documents.get(w.piece_id, [])}) for w in witnesses
    ]
    readings = [
        Reading(book=books[book], edition=edition, fragments=count[True], unread=count[False])
        for (book, edition), count in read.items()
    ]
    return corpus, Evidence(themes=themes, readings=readings, witnesses=witnesses, review=review)


def _warn_of_half_rejected(corpus: list[Record], review: Review) -> None:
    rejected = {d.piece_id for d in review.rulings.values() if d.decision == "reject"}
    pairs = ((record.piece_id, record.matched_theme) for record in corpus)
    if kept := [pair for pair in pairs if pair[0] in rejected and pair not in review.rulings]:
        log.warning(
            "%s is rejected under one theme, but can still be quoted under '%s' (%d such in all). "
            "A decision holds for one theme: accept or reject it there too, in 'kaoju review'.",
            *(*kept[0], len(kept)),
        )


def _check_entries(corpus: list[Record], themes: list[Theme]) -> None:
    if not corpus:
        raise _fault("no relevant evidence is left", "put back at least one entry.")
    names = [theme.theme for theme in themes]
    copies = Counter((record.piece_id, record.matched_theme) for record in corpus)
    for record in corpus:
        if record.matched_theme not in names:
            raise _fault(
                f"{record.piece_id} has the theme '{record.matched_theme}', which the proposal lacks",
                f"use one of {', '.join(names)}, or delete the entry.",
            )
        if not record.is_relevant:
            raise _fault(
                f"{record.piece_id} is marked not relevant", "delete the entry to leave it out."
            )
        if copies[record.piece_id, record.matched_theme] > 1:
            raise _fault(
                f"{record.piece_id} is listed twice under '{record.matched_theme}'", "delete one."
            )


def _check_text(records: list[Record], fragment: Fragment) -> None:
    for record in records:
        if record.original_text != fragment.original_text:
            raise _fault(
                f"the original_text of {record.piece_id} is not what the book says\n"
                + difference(record.original_text, fragment.original_text, whole=True),
                "restore the book's text. If the book is wrong, correct its file as well.",
            )


def _fault(cause: str, remedy: str) -> KaojuError:
    return KaojuError(cause, remedy, CORPUS_YAML.name)
