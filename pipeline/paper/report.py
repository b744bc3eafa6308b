"""The report and the spreadsheet of source cards (史料卡片), of as much as has been built."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pipeline.contracts.attachments import Attachment
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.contracts.receipts import Receipt
from pipeline.literature.library import Library
from pipeline.manuscript.draft import Draft
from pipeline.manuscript.paper import Abstracts, Paper, Polished
from pipeline.paper.claims.counter_evidence import admit_counter_evidence
from pipeline.paper.claims.models import Claims
from pipeline.paper.files import DomainFile
from pipeline.paper.outline import Outline
from pipeline.paper.spreadsheet import Cell, spreadsheet
from pipeline.paper.view import View, view_of
from pipeline.report.annex import Annex
from pipeline.report.page import render_page, scripts_in
from pipeline.screening.dossier import Case, Dossier, Page
from pipeline.screening.evidence import Evidence, Witness
from pipeline.text.folding import fold

say = Phrasebook("paper/cards")

_ASSETS = Path(__file__).parent / "assets"
_PAPER = (
    "model",
    "searching",
    "overview",
    "passages",
    "browser",
    "timeline",
    "outline",
    "claims",
    "annex",
    "paper",
)
_COMMON_HAN = "".join(map(chr, (*range(0x3400, 0xA000), *range(0xF900, 0xFB00))))


def render(view: View) -> bytes:
    data = {**dict(view), "folding": _folding(view)}
    return render_page(view.title or view.idea, scripts_in(_ASSETS, *_PAPER), data)


def _folding(view: View) -> list[str]:
    """Each character that may be typed or shown and folds to another, and what they fold to."""
    texts = (text for leaf in view.leaves for text in (leaf.text, leaf.title, leaf.position))
    shown = {character for text in texts for character in text}
    wanted = set(fold("".join(shown)))
    characters = "".join(sorted(shown.union(_COMMON_HAN)))
    pairs = [
        (a, b) for a, b in zip(characters, fold(characters), strict=True) if a != b and b in wanted
    ]
    return ["".join(a for a, _ in pairs), "".join(b for _, b in pairs)]


def gather_view(
    dossier: Dossier,
    evidence: Evidence,
    library: Library,
    receipts: Iterable[Receipt],
    outline: Outline | None,
    counter: list[Page] | None,
    claims: Claims | None,
    draft: Draft | None,
    polished: Polished | None,
    abstracts: Abstracts | None,
    manuscript: bytes | None,
    annex: Annex | None,
    scholarship: list[Witness] | None,
    *,
    idea: str,
    style: str | Attachment,
    domain: DomainFile,
) -> View:
    evidence = admit_counter_evidence(evidence, counter, scholarship)
    paper = Paper.of(polished, abstracts, evidence, library) if polished and abstracts else None
    dossier = _with_counter_evidence(dossier, counter or [])
    view = view_of(idea, style, dossier, evidence, receipts, outline, draft, paper, manuscript)
    rules = domain.read() if claims else None
    return view.model_copy(update={"claims": claims, "domain": rules, "annex": annex})


def write_report(
    dossier: Dossier, evidence: Evidence, *others: Any, **settings: Any
) -> tuple[bytes, bytes]:
    view = gather_view(dossier, evidence, *others, **settings)
    return render(view), source_cards(view, evidence)


def _with_counter_evidence(dossier: Dossier, pages: list[Page]) -> Dossier:
    """So that the person can read it, and reject it."""
    new = {p.locator.piece_id: p for p in pages if p.locator.piece_id not in dossier.pages}
    cases = [Case.unselected(piece_id, dossier.funnels[0].theme) for piece_id in new]
    return dossier.model_copy(update={"pages": dossier.pages | new, "cases": dossier.cases + cases})


def source_cards(view: View, evidence: Evidence) -> bytes:
    return spreadsheet(say("sheet"), say("columns"), _rows(view, evidence))


def _rows(view: View, evidence: Evidence) -> Iterator[list[Cell]]:
    leaves, books = {leaf.id: leaf for leaf in view.leaves}, {book.id: book for book in view.books}
    decisions, quoted = {d.pair: d for d in view.decisions}, set(view.quoted or ())
    order = {name: rank for rank, name in enumerate([*(t.theme for t in view.themes), *books])}
    final = (case for case in view.cases if case.final)
    for case in sorted(final, key=lambda c: (order[c.theme], order[leaves[c.piece_id].book])):
        leaf, decision = leaves[case.piece_id], decisions.get((case.piece_id, case.theme))
        (record,) = (r for r in evidence.by_id[leaf.id].records if r.matched_theme == case.theme)
        before = (
            *(case.theme, leaf.title, books[leaf.book].dynasty, books[leaf.book].authors),
            *(leaf.position, leaf.edition, leaf.pages),
        )
        after = (
            case.level or "",
            say(
                "origin", outcome=case.outcome, accepted=decision and decision.decision == "accept"
            ),
            *(record.reason or "", decision.note if decision else ""),
            say("yes_or_no", answer=None if view.quoted is None else leaf.id in quoted),
            *(leaf.citation, leaf.id, leaf.url or ""),
        )
        yield [*map(Cell, before), Cell(leaf.text, leaf.notes), *map(Cell, after)]
