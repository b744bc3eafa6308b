"""Stage 5: the polished text becomes a docx, which is read back before it is let out."""

from collections.abc import Mapping
from pathlib import Path

from pipeline.contracts.artifacts import DRAFT, POLISHED
from pipeline.contracts.draft import Draft
from pipeline.contracts.evidence import Evidence
from pipeline.contracts.manuscript import Polished
from pipeline.contracts.project import Style
from pipeline.errors import KaojuError
from pipeline.manuscript.audit import audit_quotations
from pipeline.manuscript.composing import compose, method_statement
from pipeline.manuscript.converting import to_docx
from pipeline.manuscript.places import cited_places
from pipeline.manuscript.readback import PrintedDocument
from pipeline.manuscript.references import csl_items
from pipeline.manuscript.typography import dress


def typeset(
    polished: Polished, evidence: Evidence, *, style: Style, model_names: Mapping[str, str | None]
) -> bytes:
    body = Draft.parse(polished.body, Path(POLISHED.name))
    places = cited_places(body, evidence)
    markdown = compose(
        polished.abstracts, method_statement(model_names, places), body, evidence, style
    )
    manuscript = dress(to_docx(markdown, csl_items(places), style), polished.abstracts.title)
    if faults := audit_quotations(PrintedDocument.read(manuscript), places, evidence).faults:
        raise KaojuError(
            f"this quotation did not reach the docx unchanged and with its footnote: {faults[0]}",
            "remove any Markdown around it, such as a list, emphasis or indentation.",
            DRAFT.name,
        )
    return manuscript
