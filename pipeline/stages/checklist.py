"""Stage 5: the self-check, with every figure taken from the finished docx."""

import logging

from pipeline.contracts.artifacts import CHECKLIST, MANUSCRIPT
from pipeline.contracts.attachments import Attachment
from pipeline.contracts.claims import Claims
from pipeline.contracts.coverage import ReadingPlan, Tally
from pipeline.contracts.domain import Domain, DomainFile
from pipeline.contracts.evidence import Evidence
from pipeline.contracts.library import Library
from pipeline.contracts.manuscript import Abstracts, Method, Polished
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
from pipeline.text.markdown import escape

log = logging.getLogger(__name__)
say = Phrasebook("checklist")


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
) -> str:
    document = PrintedDocument.read(manuscript)
    paper = Paper.of(polished, abstracts, evidence, library)
    audit = audit_quotations(document, paper)
    if audit.faults:  # only a docx that a person edited gets this far
        log.warning(
            "In %s, %d quotations differ from their sources. %s lists them.",
            *(MANUSCRIPT.name, len(audit.faults), CHECKLIST.name),
        )
    screeners = [method.models.get(role) for role in ("llm1", "llm2")]
    text = say(
        "checklist",
        method=method_statement(method, paper),
        editing=say(
            "editing",
            polished=polished,
            editor=method.models.get("editor"),
            journal=journal,
            md=escape,
        ),
        screening=say(
            "screening",
            model_twice=screeners[0] is not None and screeners[0] == screeners[1],
            plan=plan,
            funnels=funnels(plan, tally, unresolved, verified, evidence),
            unresolved=unresolved,
            review=evidence.review,
            md=escape,
        ),
        claims=_trial(claims, paper, domain.read()) if claims else None,
        blind=blind_spots(document, paper),
        audit=audit,
        punctuate=punctuate,
        form=say(
            "form",
            checks=check_text(
                document, paper, gb_style=isinstance(style, str) and style.startswith("gb")
            ),
            typography=check_typography(document),
            own_template=reference_docx is not None,
            length=length_of(document),
            target=length,
        ),
        md=escape,
    )
    return text + "\n"


def _trial(claims: Claims, paper: Paper, rules: Domain) -> str:
    unmet = list(unmet_duties(claims, paper.body, rules))
    return Phrasebook("claims")("claims", claims=claims, rules=rules, unmet=unmet, md=escape)
