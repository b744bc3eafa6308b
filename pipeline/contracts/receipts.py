"""The receipt that each step leaves: what its targets were made from, but not when or at what cost."""

from collections.abc import Iterable
from functools import cache
from operator import not_
from pathlib import PurePosixPath
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, JsonValue

from pipeline.contracts.artifact import Artifact, jsonl_file
from pipeline.contracts.base import Model

RECEIPTS = "_processed_data/receipts/"

# The first release knew a step by the path of its function. Its files are read as they are.
_FIRST_RELEASE_NAMES = {
    "fragments": "fragments.cut_fragments",
    "documents": "documents.cut_documents",
    "ocr": "scans.recognising.recognise_scans",
    "scans": "scans.cutting.cut_scans",
    "library": "library.read_references",
    "proposal": "proposal.write_proposal",
    "themes": "proposal.extract_themes",
    "plan": "planning.plan_reading",
    "screen": "screening.screen",
    "shunt": "shunting.shunt",
    "arbitrate": "arbitration.arbitrate",
    "unresolved": "coverage.list_unresolved",
    "review": "review.read_review",
    "merge": "corpus.merge",
    "corpus": "corpus.attest",
    "dossier": "dossier.compile_dossier",
    "extract_records": "records.extracting.extract_records",
    "file_records": "records.filing.file_records",
    "list_records": "records.listing.list_records",
    "outline": "outline.draw_outline",
    "frame": "trial.framing.frame_claims",
    "challenge": "trial.challenging.challenge_claims",
    "counter": "trial.filing.file_counter_evidence",
    "quotable": "trial.filing.admit_counter_evidence",
    "audit": "trial.auditing.audit_sources",
    "parallels": "trial.parallels.find_parallels",
    "claims": "trial.ruling.rule_on_claims",
    "draft": "draft.write_draft",
    "polish": "polish.polish",
    "abstracts": "abstracts.write_abstracts",
    "method": "method.describe_method",
    "manuscript": "typesetting.typeset",
    "checklist": "checklist.write_checklist",
    "report": "reporting.write_report",
    "decide_frame": "decision.framing.frame_decision",
    "decide_retrieve": "decision.retrieving.retrieve",
    "decide_extract": "decision.extracting.extract",
    "decide_challenge": "decision.challenging.challenge",
    "decide_audit": "decision.auditing.audit_studies",
    "decide_draft": "decision.adjudicating.draft_verdict",
    "decide_verdict": "decision.adjudicating.give_verdict",
    "decide_apply": "decision.planning.apply",
    "decide_intervene": "decision.planning.intervene",
    "decide_evaluate": "decision.planning.evaluate",
    "decide_result": "decision.presenting.gather_result",
    "decide_report": "decision.presenting.write_decision_report",
}
_IDS = {name: step for step, name in _FIRST_RELEASE_NAMES.items()}
_RECEIPTS = {f"{RECEIPTS}{name}.json": f"{RECEIPTS}{step}.json" for name, step in _IDS.items()}


def _step_id(stored: str) -> str:
    return _IDS.get(stored, stored)


def _by_present_names(inputs: dict[str, str]) -> dict[str, str]:
    return {_RECEIPTS.get(name, name): digest for name, digest in inputs.items()}


class Made(Model):
    sha256: str
    edited: bool
    """Whether the file is a person's edit."""
    generated_sha256: str
    """What the step made, which an edit displaces."""


class ReplyUsed(Model):
    role: str
    prompt: str
    key: str
    """Under which the cache holds the exchange."""
    sha256: str
    """Of the reply's text."""


class VerdictsUsed(Model):
    """Verdicts are too many to list. The hash covers each key and verdict, in the pool's order."""

    count: int
    sha256: str


class Recipe(Model):
    stage: Annotated[str, AfterValidator(_step_id)]
    """The id of the step."""
    inputs: Annotated[dict[str, str], AfterValidator(_by_present_names)]
    """Hashes of other outputs, and of source files as `kanripo/…` and `sources/…`."""
    prompts: dict[str, str]
    settings: dict[str, JsonValue]
    models: dict[str, dict[str, JsonValue]]
    replies: list[ReplyUsed]
    verdicts: dict[str, VerdictsUsed]
    edition: int = 1
    contexts: dict[str, int] = {}
    """Of each role's model, which settles how much one question holds."""
    base: str | None = Field(default=None, exclude_if=not_)
    """Under which the cache holds the version that the step patched, if it did."""


class Receipt(Model):
    """Written by each step beside its targets."""

    version: Literal[1] = 1
    outputs: dict[str, Made]
    recipe: Recipe


class Origin(Recipe, Made):
    """One output, and how it was made."""


def origins(receipts: Iterable[Receipt]) -> dict[str, Origin]:
    return {
        name: Origin(**dict(made), **dict(receipt.recipe))
        for receipt in receipts
        for name, made in receipt.outputs.items()
    }


def receipt_of(step: str) -> Artifact[Iterable[Receipt]]:
    return jsonl_file(f"{RECEIPTS}{step}.json", lambda: Receipt)


@cache
def first_release_receipt(name: str) -> Artifact[Iterable[Receipt]] | None:
    """The file in which that release kept the receipt of this name."""
    step = PurePosixPath(name).stem if name.startswith(RECEIPTS) else ""
    return receipt_of(_FIRST_RELEASE_NAMES[step]) if step in _FIRST_RELEASE_NAMES else None
