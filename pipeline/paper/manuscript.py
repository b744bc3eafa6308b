"""Stage 5: the polished text and a statement of method become a docx, which is read back first."""

import hashlib
import logging
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from pipeline.contracts.attachments import Attachment
from pipeline.contracts.editions import ReadingRule, ReadingRules
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.contracts.receipts import Receipt
from pipeline.literature.library import CslItem, Library
from pipeline.manuscript.audit import audit_quotations, letters
from pipeline.manuscript.csl import OTHER, Style
from pipeline.manuscript.figures import Figures
from pipeline.manuscript.files import ABSTRACTS, DRAFT
from pipeline.manuscript.house_style import for_style
from pipeline.manuscript.layout import Template, finish
from pipeline.manuscript.markdown import Composer, to_docx
from pipeline.manuscript.paper import Abstracts, Method, Paper, Polished
from pipeline.manuscript.quotations import QuotationChecker, refuse
from pipeline.manuscript.readback import PrintedDocument
from pipeline.manuscript.references import csl_items
from pipeline.paper.article.cases import chart_of
from pipeline.paper.claims.models import Claims
from pipeline.screening.evidence import Evidence
from pipeline.text.han import HAN_RUN
from pipeline.text.script import in_script

log = logging.getLogger(__name__)
say = Phrasebook("manuscript/wording")


def describe_method(
    receipts: Iterable[Receipt], evidence: Evidence, claims: Claims | None, *, rules: ReadingRules
) -> Method:
    models: dict[str, str | None] = {}
    for recipe in (receipt.recipe for receipt in receipts):
        asked = {*recipe.verdicts, *(reply.role for reply in recipe.replies)}
        for role, identity in recipe.models.items():
            name = identity.get("model")
            if role in asked or recipe.base or not (name or role == "corrector"):
                models[role] = str(name) if name else None
    rulings = Counter(ruling.decision for ruling in evidence.review.rulings.values())
    reviews = Counter(claim.review for claim in (claims.claims if claims else ()))
    return Method(
        models=models,
        books=len({reading.book.id for reading in evidence.readings if reading.fragments}),
        pages=sum(reading.fragments for reading in evidence.readings),
        unread=sum(reading.unread for reading in evidence.readings),
        found=len(evidence.witnesses),
        accepted=rulings["accept"],
        rejected=rulings["reject"],
        challenged=reviews["independent"] + reviews["self-review"],
        self_review="self-review" in reviews,
        overruled=sum(bool(claim.overruled) for claim in (claims.claims if claims else ())),
        partial=[
            b for b in evidence.books.values() if b.is_partial and ReadingRule.STRUCTURE in rules
        ],
    )


def typeset(
    polished: Polished,
    abstracts: Abstracts,
    evidence: Evidence,
    library: Library,
    method: Method,
    *,
    style: str | Attachment,
    reference_docx: Attachment | None,
    author: str,
    affiliation: str,
    toc: bool,
    punctuate: bool,
    omissions: bool,
    figures: Figures,
    rules: ReadingRules,
) -> tuple[bytes, str, list[CslItem]]:
    """Return the docx, and the Markdown and the bibliography that it was made from."""
    paper = Paper.of(polished, abstracts, evidence, library)
    checker = QuotationChecker(evidence, library, punctuate=punctuate, omissions=omissions)
    faults = (
        (name, fault) for name, text in paper.front.items() for _, fault in checker.faults(text)
    )
    refuse(faults, ABSTRACTS.name)

    if conflicts := (polished.body + abstracts.model_dump_json()).count(say("conflict_end")):
        log.warning(
            "The paper has both sides of %d conflicts, marked 【冲突. Keep one of each.", conflicts
        )

    csl = Style.of(style, rules)
    template = Template.read(reference_docx.path) if reference_docx else None
    items = csl_items(paper.places, paper.works)
    markdown = Composer(paper, csl.name, rules).compose(method, author, affiliation)
    # A short note gives only the title, so no two works may share one.
    csl = replace(csl, shortens=bool(paper.article) and _have_own_titles(items))
    path, title = template.path if template else None, paper.front["title"].plain()
    plain = to_docx(markdown, items, csl, path, rules, figures, _notes_in_script(paper))
    chart = partial(chart_of, evidence, paper.article.script if paper.article else "simplified")
    stamp = hashlib.sha256(markdown.encode()).hexdigest()[:16]
    manuscript = finish(plain, title, author, template, toc, rules, chart, stamp)
    _read_back(manuscript, paper)
    return manuscript, markdown, [for_style(item, OTHER) for item in items]


def _have_own_titles(items: list[CslItem]) -> bool:
    return len({letters(item["title"]) for item in items}) == len(items)


def _notes_in_script(paper: Paper) -> Callable[[str], str]:
    """A modern work keeps the characters that it was published in."""
    if not paper.article:
        return str
    kept = [words for work in paper.works for words in HAN_RUN.findall(str(work.csl))]
    return partial(in_script, paper.article.script, keep=[w for w in kept if len(w) > 1])


def _read_back(manuscript: bytes, paper: Paper) -> None:
    audit = audit_quotations(PrintedDocument.read(manuscript), paper)
    if audit.faults or audit.missing:
        which = (
            f"this quotation did not: {audit.faults[0]}"
            if audit.faults
            else f"{audit.missing} did not"
        )
        raise KaojuError(
            f"every quotation must reach the docx unchanged and with its footnote, and {which}",
            "give it a citation, and remove any Markdown around it, such as a list or emphasis.",
            DRAFT.name,
        )
