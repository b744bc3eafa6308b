"""`3_claims.yaml`: each argument of the outline as it was tried, and the records that lead to it.

Where a step gives a record, a failure or None, None means that no model was there to take it.
"""

from collections.abc import Mapping
from typing import Literal

from pipeline.contracts.base import Line, Model, Text
from pipeline.contracts.screening import Failure

Ruling = Literal["ADOPT", "PILOT", "REJECT", "INSUFFICIENT_EVIDENCE"]
Grade = Literal["insufficient", "low", "moderate", "high"]
Component = Literal["quality", "consistency", "directness", "witnesses"]
GateItem = Literal[
    "framed", "challenged", "audited", "decisive", "corroborated", "uncontested", "withstood"
]
State = Literal["passed", "failed", "not_run"]
Stance = Literal["supports", "contradicts", "neutral"]
Directness = Literal["direct", "indirect"]
Layer = Literal["text", "mixed", "note", "paratext", "tiyao", "kaozheng"]
"""Whose words they are. Only a whole page, from which nothing was extracted, is mixed."""
Distance = Literal["contemporary", "near", "undated", "remote", "earlier"]
Basis = Literal["evidence", "reasoning"]
Scrutiny = Literal["independent", "self-review", "not_run"]


class Frame(Model):
    claim: Text
    kind: Text
    period: Text
    first_year: int
    last_year: int
    region: Text
    group: Text


class Exhibit(Model):
    """What one piece, or one run of pieces, says on a claim."""

    piece_ids: list[str]
    origin: Literal["anchor", "skeptic"]
    stance: Stance | None
    directness: Directness | None
    span: str
    """The source's own characters. Blank where the whole of the pieces is meant."""
    start: int
    """Where the span begins in the joined text of the pieces."""
    layer: Layer
    reason: Line


class Query(Model):
    terms: list[str]
    pages: int
    """How many pages in scope hold all the terms."""


class Check(Model):
    check: str
    outcome: Literal["passed", "caution", "failed"]
    basis: Basis
    note: Line
    piece_ids: list[str]


class Search(Model):
    queries: list[Query]
    pages_searched: int
    pages_read: list[str]
    checks: list[Check]
    finding: str


class Challenge(Model):
    search: Search
    exhibits: list[Exhibit]


class Criticism(Model):
    """The auditor's opinion of one exhibit."""

    later_hand: bool
    distance: Distance
    mode: Text
    genre: Text
    remark: Line


Challenged = Challenge | Failure | None
Audited = list[Criticism] | Failure | None


class Framed(Model):
    number: str
    """Chapter, section and subsection, as 2.1.3."""
    sub_section_title: str
    sub_section_argument: str
    frame: Frame | Failure | None
    exhibits: list[Exhibit]

    def exhibits_with(self, challenge: Challenged) -> list[Exhibit]:
        return self.exhibits + (challenge.exhibits if isinstance(challenge, Challenge) else [])


class Copy(Model):
    piece_ids: list[str]
    book: str
    dynasty: str
    layer: Layer
    start: int
    length: int
    opening: str


class Parallel(Model):
    """One passage in several books, the earliest first."""

    copies: list[Copy]


class Source(Exhibit):
    """An exhibit as it was weighed."""

    book: str
    dynasty: str
    """Of these words: for a note, the commentator's."""
    distance: Distance
    audit: Criticism | None
    quality: float
    copy_of: str | None = None
    """The piece that is counted in its place."""
    witness: str | None = None
    """Whom it counts for; None if it does not count."""


class Witnesses(Model):
    independent: int
    """Whatever they say."""
    supporting: int
    contrary: int
    needed: int | None


class Confidence(Model):
    """Points by a formula. It is not a probability."""

    level: Grade
    capped_by: list[str]
    """Items of the gate, or "refuted"."""
    points: float
    out_of: float
    breakdown: dict[Component, float]
    """Each from 0 to 1, before it is multiplied by its points."""


class Bounds(Model):
    may_claim: Text
    may_not_claim: Text
    applies_to: Text
    would_change: list[Text]


class Claim(Model):
    number: str
    sub_section_title: str
    sub_section_argument: str
    verdict: Ruling
    label: str
    review: Scrutiny
    frame: Frame | None
    bounds: Bounds
    confidence: Confidence
    witnesses: Witnesses
    gate: dict[str, State]
    sources: list[Source]
    challenge: Search | None
    failures: dict[str, Failure]
    """By step."""

    @property
    def was_tried(self) -> bool:
        return self.gate["framed"] != "not_run"

    @property
    def shortfalls(self) -> list[str]:
        return shortfalls(self.gate)

    @property
    def counter_evidence(self) -> list[Source]:
        return [source for source in self.sources if source.origin == "skeptic"]


class Claims(Model):
    version: Literal[1] = 1
    domain: str
    formula: str
    claims: list[Claim]
    parallels: list[Parallel]


def shortfalls(gate: Mapping[str, State]) -> list[str]:
    """What failed, and the steps that did not run; not the items that waited on those."""
    steps = ("framed", "challenged", "audited")
    return [
        i for i, state in gate.items() if state == "failed" or (state == "not_run" and i in steps)
    ]
