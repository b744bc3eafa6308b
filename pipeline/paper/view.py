"""What the report shows, as the data that its script reads."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from urllib.parse import quote

from pipeline.contracts.attachments import Attachment
from pipeline.contracts.base import Model
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.contracts.receipts import Receipt
from pipeline.corpus.pieces import Book, Locator
from pipeline.manuscript.audit import Footnote, footnotes_of
from pipeline.manuscript.citeproc import citations_of
from pipeline.manuscript.draft import Draft
from pipeline.manuscript.paper import Paper
from pipeline.manuscript.places import Place
from pipeline.manuscript.readback import PrintedDocument
from pipeline.manuscript.settings import OWN_STYLES
from pipeline.paper.chronology import Entry, chronology
from pipeline.paper.claims.domain import PaperDomain
from pipeline.paper.claims.models import Claims
from pipeline.paper.outline import Outline
from pipeline.report.annex import Annex
from pipeline.report.page import Node, node_of
from pipeline.screening.coverage import Funnel
from pipeline.screening.dossier import Case, Dossier, Neighbour, Page
from pipeline.screening.evidence import Evidence
from pipeline.screening.review import Decision
from pipeline.screening.settings import Theme
from pipeline.text.dynasties import era_rank

say = Phrasebook("manuscript/citation")


class ShownBook(Model):
    id: str
    title: str
    dynasty: str
    authors: str


class ShownPage(Neighbour):
    """A page as it is shown."""

    id: str
    book: str
    title: str
    position: str
    edition: str
    pages: str
    citation: str
    url: str | None
    sheet: str | None
    uncertain: list[tuple[int, int]]
    before: Neighbour | None
    after: Neighbour | None


class View(Model):
    idea: str
    title: str | None
    pages_in_scope: int
    pages_read: int
    themes: list[Theme]
    funnels: list[Funnel]
    books: list[ShownBook]
    """In order of date."""
    leaves: list[ShownPage]
    cases: list[Case]
    decisions: list[Decision]
    timeline: list[Entry]
    outline: Outline | None
    claims: Claims | None = None
    domain: PaperDomain | None = None
    annex: Annex | None = None
    quoted: list[str] | None
    footnotes: list[Footnote] | None
    graph: list[Node]


def view_of(
    idea: str,
    style: str | Attachment,
    dossier: Dossier,
    evidence: Evidence,
    receipts: Iterable[Receipt],
    outline: Outline | None,
    draft: Draft | None,
    paper: Paper | None,
    manuscript: bytes | None,
) -> View:
    books = sorted(dossier.books.values(), key=lambda book: era_rank(book.dynasty))
    return View(
        idea=idea,
        title=paper.front["title"].plain() if paper else None,
        pages_in_scope=dossier.pages_in_scope,
        pages_read=dossier.pages_read,
        themes=evidence.themes,
        funnels=dossier.funnels,
        books=[
            ShownBook(
                id=b.id, title=b.title, dynasty=b.dynasty, authors=say("people", people=b.authors)
            )
            for b in books
        ],
        leaves=leaves_of(list(dossier.pages.values()), dossier.books, own_style(style), evidence),
        cases=dossier.cases,
        decisions=evidence.review.decisions,
        timeline=chronology(evidence),
        outline=outline,
        quoted=[i for i in draft.for_print().piece_ids if i in dossier.pages] if draft else None,
        footnotes=footnotes_of(PrintedDocument.read(manuscript), paper)
        if paper and manuscript
        else None,
        graph=list(map(node_of, receipts)),
    )


def own_style(style: str | Attachment) -> str:
    """Another's style may cite by a number, which is of no use to copy."""
    return str(style) if style in OWN_STYLES else OWN_STYLES[0]


def leaves_of(
    pages: Sequence[Page], books: Mapping[str, Book], style: str, evidence: Evidence | None = None
) -> list[ShownPage]:
    """Only the evidence knows the documents on its pages."""
    marked = evidence.by_id if evidence else {}
    places = [Place([marked.get(p.locator.piece_id) or p.witness(books)]) for p in pages]
    return [
        ShownPage(
            id=page.locator.piece_id,
            text=page.text,
            notes=page.locator.notes,
            book=place.book.id,
            title=place.title,
            position=place.position,
            edition=place.edition,
            pages=place.pages,
            citation=citation,
            url=_at_kanripo(page.locator),
            sheet=page.locator.sheet,
            uncertain=page.locator.uncertain,
            before=page.before,
            after=page.after,
        )
        for page, place, citation in zip(pages, places, citations_of(places, style), strict=True)
    ]


def _at_kanripo(locator: Locator) -> str | None:
    """The demo's texts and a person's own are not there."""
    if not locator.piece_id.startswith("pb:") or locator.edition == "DEMO":
        return None
    file = PurePosixPath(locator.file).stem.rpartition("_")[2]
    tag = locator.piece_id.partition("#")[0].rpartition("_")[2].rpartition("-")[2]
    return f"https://www.kanripo.org/text/{quote(locator.book, safe='')}/{quote(file, safe='')}#{quote(tag, safe='')}"
