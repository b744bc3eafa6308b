"""Stage 5: the self-check, with every figure taken from the finished docx."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pipeline.contracts.artifacts import POLISHED
from pipeline.contracts.coverage import ReadingPlan, Tally
from pipeline.contracts.draft import Draft, Heading
from pipeline.contracts.evidence import Evidence
from pipeline.contracts.manuscript import Polished
from pipeline.contracts.screening import Record, Unresolved
from pipeline.llm.questions.manuscript import UNCONFIRMED
from pipeline.manuscript.audit import audit_format, audit_quotations
from pipeline.manuscript.composing import method_statement
from pipeline.manuscript.places import Place, cited_places
from pipeline.manuscript.readback import NOTE_MARK, PrintedDocument
from pipeline.sources.kanripo.gaiji import UNRESOLVED
from pipeline.stages.coverage import funnels
from pipeline.templating import Phrasebook
from pipeline.text.markdown import escape, unescape

say = Phrasebook("checklist")


@dataclass(frozen=True)
class BlindSpots:
    themes_without_evidence: list[str]
    books_without_evidence: list[str]
    unused: list[str]
    single_source: list[str]
    unconfirmed: list[str]
    missing_glyphs: list[str]


def write_checklist(
    manuscript: bytes,
    polished: Polished,
    evidence: Evidence,
    plan: ReadingPlan,
    tally: Tally,
    unresolved: list[Unresolved],
    verified: list[Record],
    *,
    model_names: Mapping[str, str | None],
) -> str:
    document = PrintedDocument.read(manuscript)
    body = Draft.parse(polished.body, Path(POLISHED.name))
    places = cited_places(body, evidence)
    text = say(
        "checklist",
        method=method_statement(model_names, places),
        model_twice=model_names["llm1"] is not None and model_names["llm1"] == model_names["llm2"],
        plan=plan,
        funnels=funnels(plan, tally, unresolved, verified, evidence),
        unresolved=unresolved,
        revisions=polished.revisions,
        blind=_blind_spots(document, body, places, evidence),
        audit=audit_quotations(document, places, evidence),
        checks=audit_format(document, places),
        md=escape,
    )
    return text + "\n"


def _blind_spots(
    document: PrintedDocument, body: Draft, places: list[Place], evidence: Evidence
) -> BlindSpots:
    quoted = {witness.piece_id: witness for place in places for witness in place.run}
    records = [record for witness in evidence.witnesses for record in witness.records]
    themes = {record.matched_theme for record in records}
    books = {witness.book.id for witness in evidence.witnesses}
    strong = dict.fromkeys(r.piece_id for r in records if r.relevance_level == "HIGH")
    return BlindSpots(
        themes_without_evidence=[t.theme for t in evidence.themes if t.theme not in themes],
        books_without_evidence=[
            r.book.title for r in evidence.readings if r.fragments and r.book.id not in books
        ],
        unused=[piece_id for piece_id in strong if piece_id not in quoted],
        single_source=[
            unescape(section[0].markdown)
            for section in body.sections()
            if isinstance(section[0], Heading)
            and len({place.book.id for place in cited_places(Draft(section), evidence)}) == 1
        ],
        unconfirmed=[
            sentence
            for paragraph in document.paragraphs
            for sentence in re.split("(?<=[。！？])", paragraph.text.replace(NOTE_MARK, ""))
            if UNCONFIRMED in sentence
        ],
        missing_glyphs=[i for i, witness in quoted.items() if UNRESOLVED in witness.text],
    )
