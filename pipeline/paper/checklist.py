"""Stage 5: the self-check, with every figure taken from the finished docx."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from operator import not_
from typing import Literal

from pydantic import Field

from pipeline.contracts.attachments import Attachment
from pipeline.contracts.base import Model
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.corpus.pieces import Book
from pipeline.literature.library import Library
from pipeline.manuscript.audit import audit_quotations
from pipeline.manuscript.draft import Draft, Heading, Paragraph, Quotation
from pipeline.manuscript.files import MANUSCRIPT
from pipeline.manuscript.form import check_text, check_typography, length_of
from pipeline.manuscript.markdown import method_statement
from pipeline.manuscript.mentions import UNCONFIRMED
from pipeline.manuscript.paper import Abstracts, Method, Paper, Polished
from pipeline.manuscript.places import Place
from pipeline.manuscript.readback import CALL, PrintedDocument
from pipeline.paper.claims.brief import unmet_duties
from pipeline.paper.claims.models import Claims
from pipeline.paper.files import CHECKLIST, DomainFile
from pipeline.screening.coverage import funnels
from pipeline.screening.disputes import Tally
from pipeline.screening.evidence import Evidence
from pipeline.screening.plan import ReadingPlan
from pipeline.screening.verdicts import Record, Unresolved
from pipeline.text.markdown import unescape
from pipeline.text.omissions import left_out

log = logging.getLogger(__name__)
say, say_of_claims = Phrasebook("paper/checklist"), Phrasebook("paper/claims")
say_of_article = Phrasebook("paper/article_checklist")

LENGTH_TOLERANCE = 0.15

_RARE = re.compile("[〓□■\ufffd\u3400-\u4dbf\ue000-\ufaff\U00020000-\U0010ffff]")
"""Missing, private-use and compatibility characters, and those that common fonts may lack."""
_SPEAKS_OF_A_NOTE = re.compile("[注註疏笺箋案按]|集解|索[隐隱]|正[义義]|小字")
_LEADS_IN = re.compile("[曰云载載称稱][^，。；]*[：:]$")


class Attention(Model):
    """The checklist in figures, for the end of a build."""

    version: Literal[1] = 1
    characters: int
    missed_length: int = Field(default=0, exclude_if=not_)
    """The length that was asked for, if the text is not near it."""
    quotations: int
    false_quotations: int
    unverified: int
    is_sample: bool
    has_writer: bool
    unread: int
    unresolved: int
    verdicts: dict[str, int]
    """By label."""
    self_review: bool
    unmet_duties: int
    unconfirmed: int
    punctuated: int
    rare_glyphs: int
    abridged: int = Field(default=0, exclude_if=not_)
    scanned: int = 0
    losses: int = 0
    incomplete: list[Book] = Field(default=[], exclude_if=not_)
    failed_checks: int
    open_points: int = Field(default=0, exclude_if=not_)
    """The referee's, that the patches did not meet."""
    unsupported: int = Field(default=0, exclude_if=not_)
    """Paraphrases that were not found supported, or not judged."""
    shortfalls: list[str] = Field(default=[], exclude_if=not_)


@dataclass(frozen=True)
class Scanned:
    """A quotation of text that was read by OCR."""

    place: Place
    uncertain: list[str]
    """What it holds of the lines that are in doubt."""


@dataclass(frozen=True)
class BlindSpots:
    themes_without_evidence: list[str]
    books_without_evidence: list[str]
    unused: list[str]
    single_source: list[tuple[str, str]]
    """The heading of each section that rests on one book, and that book."""
    unconfirmed: list[str]
    notes_as_text: list[str]
    """Words of a note, quoted in a paragraph that speaks of no note."""
    rare_glyphs: dict[str, list[str]]
    """The pieces in which each is quoted."""
    scanned: list[Scanned]
    incomplete: list[Book]
    """The researcher's files of which something was not read."""
    partial: list[Book]
    """Kanripo's books that are incomplete, repeat themselves, or are in scope only in part."""
    abridged: list[tuple[str, Place]]
    """Each quotation that leaves out words or notes, with its place."""
    punctuated: int
    unpunctuated: list[str]
    """The first piece of each block that stands without punctuation."""
    attributed: int
    """The quotations whose notes name a document."""
    dangling: list[str]
    """The last sentence of each paragraph that leads in a quotation which does not follow."""


def blind_spots(document: PrintedDocument, paper: Paper) -> BlindSpots:
    evidence = paper.evidence
    quoted = {piece_id for place in paper.places for piece_id in place.piece_ids}
    records = [record for witness in evidence.witnesses for record in witness.records]
    themes = {record.matched_theme for record in records}
    books = {witness.book.id for witness in evidence.witnesses}
    strong = dict.fromkeys(r.piece_id for r in records if r.relevance_level == "HIGH")
    blocks = [p for c in paper.citations if isinstance(c.block, Quotation) for p in c.places]
    return BlindSpots(
        themes_without_evidence=[t.theme for t in evidence.themes if t.theme not in themes],
        books_without_evidence=[
            r.book.title for r in evidence.readings if r.fragments and r.book.id not in books
        ],
        unused=[piece_id for piece_id in strong if piece_id not in quoted],
        single_source=list(_on_one_book(paper)),
        unconfirmed=[
            sentence
            for paragraph in (*document.paragraphs, *document.notes)
            for sentence in re.split("(?<=[。！？])", paragraph.text.replace(CALL, ""))
            if UNCONFIRMED in sentence
        ],
        notes_as_text=[
            words
            for block, cited, places in paper.citations
            if (words := cited.words or cited.loose)
            and isinstance(block, Paragraph)
            and any(place.voice == "note" for place in places)
            and not _SPEAKS_OF_A_NOTE.search(re.sub("「[^「」]*」|“[^“”]*”", "", block.plain()))
        ],
        rare_glyphs=_rare_glyphs([p for c in paper.citations if c.cited.words for p in c.places]),
        scanned=[
            Scanned(p, [*_uncertain(p)]) for p in paper.places if p.quoted and p.locator.sheet
        ],
        incomplete=[book for book in evidence.books.values() if book.losses],
        partial=[book for book in evidence.books.values() if book.extent],
        abridged=[(c.cited.words or "", p) for c in paper.citations for p in c.places if p.omitted],
        punctuated=sum(place.punctuated for place in paper.places),
        unpunctuated=[p.piece_ids[0] for p in blocks if p.can_be_punctuated and not p.punctuated],
        attributed=sum(any(p.documents) and not p.is_paraphrased for p in paper.places),
        dangling=[*_dangling(paper.body)],
    )


def _dangling(body: Draft) -> Iterator[str]:
    for block, after in pairwise([*body.blocks, None]):
        follows = isinstance(after, Quotation) or (
            isinstance(after, Paragraph) and after.markdown.startswith(tuple("「“|!"))
        )
        if isinstance(block, Paragraph) and not follows and _LEADS_IN.search(block.plain()):
            yield re.split("[。！？]", block.plain())[-1]


def _on_one_book(paper: Paper) -> Iterator[tuple[str, str]]:
    for section in paper.body.sections():
        books = {w.book.id: w.book.title for w in paper.evidence.select(Draft(section).piece_ids)}
        if isinstance(section[0], Heading) and len(books) == 1:
            yield unescape(section[0].markdown), "".join(books.values())


def _uncertain(place: Place) -> Iterator[str]:
    first = place.span.start if place.span else 0
    for at, witness in place.with_offsets():
        for span in witness.locator.uncertain:
            start, end = (max(0, at + offset - first) for offset in span)
            yield from filter(None, [place.text[start:end]])


def _rare_glyphs(places: list[Place]) -> dict[str, list[str]]:
    """With these go the characters that stand in for a glyph which the file could not encode."""
    found: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for place in places:
        quoted = range(*(place.span or slice(None)).indices(sum(len(w.text) for w in place.run)))
        gone = left_out(place.omissions)
        for at, witness in place.with_offsets():
            rare = {match.start() for match in _RARE.finditer(witness.text)}
            for offset in rare | {offset for offset, _ in witness.locator.glyphs}:
                if at + offset in quoted and at + offset not in gone:
                    found[witness.text[offset]][witness.piece_id] = None
    return {glyph: list(found[glyph]) for glyph in sorted(found)}


def write_checklist(
    manuscript: bytes,
    polished: Polished,
    abstracts: Abstracts,
    evidence: Evidence,
    library: Library,
    method: Method,
    plan: ReadingPlan,
    tally: Tally,
    unresolved: list[Unresolved],
    verified: list[Record],
    claims: Claims | None,
    *,
    domain: DomainFile,
    style: str | Attachment,
    reference_docx: Attachment | None,
    punctuate: bool,
    journal: str | None,
    length: int | None,
) -> tuple[str, Attention]:
    document = PrintedDocument.read(manuscript)
    paper = Paper.of(polished, abstracts, evidence, library)
    audit = audit_quotations(document, paper)
    if audit.faults:  # only a docx that a person edited gets this far
        log.warning(
            "In %s, %d quotations differ from their sources. %s lists them.",
            *(MANUSCRIPT.name, len(audit.faults), CHECKLIST.name),
        )
    rules, blind = domain.read(), blind_spots(document, paper)
    unmet = list(unmet_duties(claims, paper, rules)) if claims else []
    checks = check_text(document, paper, gb_style=isinstance(style, str) and style.startswith("gb"))
    typography, characters = check_typography(document), length_of(document)
    is_near = not length or abs(characters - length) <= LENGTH_TOLERANCE * length
    first, second = (method.models.get(role) for role in ("llm1", "llm2"))

    article = paper.article
    tried = [claim for claim in (claims.claims if claims else ()) if claim.was_tried]
    verdicts = [claim.verdict for claim in tried]
    failed = [*checks.values(), *(() if reference_docx else typography.values())].count(False)
    missed = length if length and not is_near else 0
    to_do = article and say_of_article(
        "to_do",
        article=article,
        audit=audit,
        blind=blind,
        unmet=unmet,
        weak=[claim for claim in tried if claim.verdict in ("PILOT", "INSUFFICIENT_EVIDENCE")],
        characters=characters,
        missed=missed,
        failed=failed,
    )
    text = say(
        "checklist",
        to_do=to_do,
        paraphrases=article and say_of_article("paraphrases", article=article),
        method=method_statement(method, paper),
        editing=say_of_article("revision", article=article)
        if article
        else say("editing", polished=polished, editor=method.models.get("editor"), journal=journal),
        screening=say(
            "screening",
            model_twice=first is not None and first == second,
            plan=plan,
            funnels=funnels(plan, tally, unresolved, verified, evidence),
            unresolved=unresolved,
            review=evidence.review,
        ),
        claims=claims and say_of_claims("claims", claims=claims, rules=rules, unmet=unmet),
        blind=blind,
        audit=audit,
        punctuate=punctuate,
        form=say(
            "form",
            checks=checks,
            typography=typography,
            own_template=reference_docx is not None,
            length=characters,
            target=length,
            is_near=is_near,
        ),
    )
    undecided = (
        u for u in unresolved if (u.piece_id, u.matched_theme) not in evidence.review.rulings
    )
    return text + "\n", Attention(
        characters=characters,
        missed_length=missed,
        quotations=audit.blocks + audit.inline,
        false_quotations=len(audit.faults),
        unverified=len(audit.unverified) + len(audit.unchecked) + audit.missing,
        is_sample=any(place.locator.edition == "DEMO" for place in paper.places),
        has_writer=bool(method.models.get("writer")),
        unread=method.unread,
        unresolved=len({entry.piece_id for entry in undecided}),
        verdicts={
            d.en.lower(): verdicts.count(v) for v, d in rules.verdicts.items() if v in verdicts
        },
        self_review=method.self_review,
        unmet_duties=len(unmet),
        unconfirmed=len(blind.unconfirmed),
        punctuated=blind.punctuated,
        rare_glyphs=len(blind.rare_glyphs),
        abridged=len(blind.abridged),
        scanned=len(blind.scanned),
        losses=sum(len(book.losses) for book in blind.incomplete),
        incomplete=[book for book in blind.partial if book.extent and book.extent.is_incomplete],
        failed_checks=failed,
        open_points=sum(not point.is_met for point in (article and article.points) or ()),
        unsupported=sum(not pair.supported for pair in article.paraphrases) if article else 0,
        shortfalls=article.shortfalls if article else [],
    )
