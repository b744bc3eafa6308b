"""Stage 2.4: the final corpus, and its join to the sources."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable

from pipeline.contracts.artifacts import CORPUS_YAML, UNRESOLVED
from pipeline.contracts.coverage import ReadingPlan
from pipeline.contracts.evidence import Evidence, Reading, Witness
from pipeline.contracts.proposal import Theme
from pipeline.contracts.review import Review
from pipeline.contracts.screening import Fragment, Record, Unresolved
from pipeline.contracts.sources import Book, Locator
from pipeline.errors import KaojuError
from pipeline.text.quoting import difference

log = logging.getLogger(__name__)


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
    shelf: Iterable[Book],
    themes: list[Theme],
    plan: ReadingPlan,
    review: Review,
) -> tuple[list[Record], Evidence]:
    """Tie each record to its page. The corpus may have been edited, so nothing in it is trusted."""
    corpus = review.applied_to(corpus)  # again, for it comes after any edit
    _check_entries(corpus, themes)
    _warn_of_half_rejected(corpus, review)
    records = defaultdict(list)
    for record in corpus:
        records[record.piece_id].append(record)
    books = {book.id: book for book in shelf}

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
