"""The evidence graph, from source to decision. A revision of it is named by its hash, and so cannot change."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Literal

from pydantic import JsonValue

from pipeline.contracts.base import Model
from pipeline.decision.files import EVIDENCE_GRAPH
from pipeline.decision.models import Extraction, FinalVerdict, Methodology, Study
from pipeline.decision.weights import counted_studies

Kind = Literal["source", "study", "finding", "link", "claim", "outcome", "decision"]

_OF_THIS_QUESTION = {"direction", "directness", "in_scope", "counts_as", "quality", "corrected"}
"""What a finding means for one project. The rest is a fact about its study."""


class Vertex(Model):
    id: str
    kind: Kind
    facts: dict[str, JsonValue]
    leads_to: list[str]


class EvidenceGraph(Model):
    version: Literal[1] = 1
    vertices: list[Vertex]

    @property
    def revision(self) -> str:
        return hashlib.sha256(b"".join(EVIDENCE_GRAPH.encode(self))).hexdigest()


def evidence_graph(
    final: FinalVerdict,
    studies: Iterable[Study],
    extractions: list[Extraction],
    methodology: Methodology,
) -> EvidenceGraph:
    counted, audits = counted_studies(extractions), methodology.model_dump(mode="json")["studies"]
    claims = {f"claim:{n}": claim for n, claim in enumerate(final.may_claim, start=1)}

    def vertex(
        kind: Kind, name: object, facts: dict[str, JsonValue], leads_to: Iterable[str]
    ) -> Vertex:
        return Vertex(id=f"{kind}:{name}", kind=kind, facts=facts, leads_to=[*leads_to])

    def vertices() -> Iterator[Vertex]:
        for study in studies:
            facts = study.model_dump(
                mode="json", include={"text_sha256", "status", "ground", "origin"}
            )
            yield vertex("source", study.id, facts, [f"study:{study.id}"] * (study.id in counted))
        for name, details in counted.items():
            findings = (f"finding:{one.id}" for one in final.findings if one.study == name)
            yield vertex(
                "study",
                name,
                details.model_dump(mode="json") | {"audit": audits.get(name)},
                findings,
            )
        for one in final.findings:
            yield vertex(
                "finding",
                one.id,
                one.model_dump(mode="json", exclude=_OF_THIS_QUESTION),
                [f"link:{one.id}"],
            )
            citing = [name for name, claim in claims.items() if one.id in claim.findings]
            link = one.model_dump(mode="json", include=_OF_THIS_QUESTION)
            yield vertex("link", one.id, link, citing or [f"outcome:{one.counts_as}"])
        for n, claim in enumerate(claims.values(), start=1):
            yield vertex("claim", n, claim.model_dump(mode="json"), [f"outcome:{claim.category}"])
        for category in sorted({one.counts_as for one in final.findings}):
            yield vertex("outcome", category, {}, ["decision:1"])
        ruling = {"question", "verdict", "confidence", "gate", "missing"}
        yield vertex("decision", 1, final.model_dump(mode="json", include=ruling), [])

    return EvidenceGraph(vertices=[*vertices()])
