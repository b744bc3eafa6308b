"""The files of a decision project."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline.contracts.artifact import Artifact, LazyModule, json_file, jsonl_file
from pipeline.contracts.attachments import DomainPath
from pipeline.contracts.yaml_text import read_settings
from pipeline.corpus.files import FRAGMENTS, LOCATORS
from pipeline.llm.failures import any_failed

if TYPE_CHECKING:
    from pipeline.decision import domain, flow, graph, hinges, models, result, synthesis
else:
    domain = LazyModule("decision.domain")
    flow = LazyModule("decision.flow")
    graph = LazyModule("decision.graph")
    hinges = LazyModule("decision.hinges")
    models = LazyModule("decision.models")
    result = LazyModule("decision.result")
    synthesis = LazyModule("decision.synthesis")

DECISION_FRAME = json_file("frame.json", lambda: models.DecisionFrame, editable=True)
SOURCES = jsonl_file(
    "sources.jsonl",
    lambda: models.Study,
    has_failures=lambda studies: any(any_failed(study.opinions.values()) for study in studies),
)
FINDINGS = jsonl_file("evidence.jsonl", lambda: models.Finding)
EXTRACTIONS = json_file(
    "_processed_data/extractions.json",
    lambda: list[models.Extraction],
    has_failures=lambda extractions: any(any_failed([e.details, e.unmerged]) for e in extractions),
)
SKEPTIC = json_file(
    "skeptic.json", lambda: models.Skeptic, has_failures=lambda skeptic: bool(skeptic.failure)
)
METHODOLOGY = json_file(
    "methodology.json",
    lambda: models.Methodology,
    has_failures=lambda methodology: any_failed(methodology.studies.values()),
)
RAW_VERDICT = json_file(
    "raw_verdict.json", lambda: models.RawVerdict, has_failures=lambda raw: any_failed([raw.draft])
)
GATE_REPORT = json_file("gate_report.json", lambda: models.GateReport)
FINAL_VERDICT = json_file("final_verdict.json", lambda: models.FinalVerdict)
APPLICABILITY = json_file("applicability.json", lambda: models.Applicability)
INTERVENTION = json_file("intervention.json", lambda: models.Intervention)
EVALUATION = json_file("evaluation.json", lambda: models.Evaluation)
FLOW = json_file("prisma.json", lambda: flow.Flow)
SYNTHESIS = json_file(
    "pooled.json",
    lambda: synthesis.Synthesis,
    has_failures=lambda it: "unjudged" in it.not_pooled.values(),
)
HINGES = json_file(
    "hinges.json",
    lambda: hinges.Hinges,
    has_failures=lambda it: any_failed(one.second for one in it.findings),
)
EVIDENCE_GRAPH = json_file("evidence_graph.json", lambda: graph.EvidenceGraph)
RESULT = json_file("result.json", lambda: result.DecisionResult)

STUDIES = (FRAGMENTS, LOCATORS)
"""Their full texts."""
FOUND: tuple[Artifact[Any], ...] = (DECISION_FRAME, FINDINGS, EXTRACTIONS)
"""The question, and what the studies say of it."""


@dataclass(frozen=True)
class SnapshotFolder:
    folder: Path

    @property
    def files(self) -> dict[str, Path]:
        return {f"snapshots/{file.name}": file for file in sorted(self.folder.glob("[!._]*.json"))}


class DecisionDomainFile(DomainPath):
    def read(self) -> "domain.DecisionDomain":
        return read_settings(domain.DecisionDomain, self.path)
