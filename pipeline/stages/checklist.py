"""Stage 5: the self-check, with every figure taken from the finished docx."""

import logging

from pipeline.contracts.artifacts import CHECKLIST, MANUSCRIPT
from pipeline.contracts.attachments import Attachment
from pipeline.contracts.claims import Claims
from pipeline.contracts.coverage import ReadingPlan, Tally
from pipeline.contracts.domain import DomainFile
from pipeline.contracts.evidence import Evidence
from pipeline.contracts.library import Library
from pipeline.contracts.manuscript import Abstracts, Attention, Method, Polished
from pipeline.contracts.screening import Record, Unresolved
from pipeline.manuscript.audit import audit_quotations
from pipeline.manuscript.blind_spots import blind_spots
from pipeline.manuscript.composing import method_statement
from pipeline.manuscript.form import check_text, check_typography, length_of
from pipeline.manuscript.paper import Paper
from pipeline.manuscript.readback import PrintedDocument
from pipeline.stages.coverage import funnels
from pipeline.stages.trial.compliance import unmet_duties
from pipeline.templating import Phrasebook

log = logging.getLogger(__name__)
say, say_of_claims = Phrasebook("checklist"), Phrasebook("claims")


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
    unmet = list(unmet_duties(claims, paper.body, rules)) if claims else []
    checks = check_text(document, paper, gb_style=isinstance(style, str) and style.startswith("gb"))
    typography, characters = check_typography(document), length_of(document)
    first, second = (method.models.get(role) for role in ("llm1", "llm2"))

    text = say(
        "checklist",
        method=method_statement(method, paper),
        editing=say(
            "editing", polished=polished, editor=method.models.get("editor"), journal=journal
        ),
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
        ),
    )
    tried = [claim.verdict for claim in (claims.claims if claims else ()) if claim.was_tried]
    undecided = (
        u for u in unresolved if (u.piece_id, u.matched_theme) not in evidence.review.rulings
    )
    return text + "\n", Attention(
        characters=characters,
        quotations=audit.blocks + audit.inline,
        false_quotations=len(audit.faults),
        unverified=len(audit.unverified) + len(audit.unchecked) + audit.missing,
        is_sample=any(place.locator.edition == "DEMO" for place in paper.places),
        has_writer=bool(method.models.get("writer")),
        unread=method.unread,
        unresolved=len({entry.piece_id for entry in undecided}),
        verdicts={d.en.lower(): tried.count(v) for v, d in rules.verdicts.items() if v in tried},
        self_review=method.self_review,
        unmet_duties=len(unmet),
        unconfirmed=len(blind.unconfirmed),
        punctuated=blind.punctuated,
        rare_glyphs=len(blind.rare_glyphs),
        scanned=len(blind.scanned),
        failed_checks=[*checks.values(), *(() if reference_docx else typography.values())].count(
            False
        ),
    )
