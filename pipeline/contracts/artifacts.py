"""Every file under `outputs/NAME/`: its name, its model and its format."""

import json
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from pipeline.contracts import decisions
from pipeline.contracts.base import Model, describe, validate
from pipeline.contracts.claims import Audited, Challenged, Claims, Framed, Parallel
from pipeline.contracts.coverage import ReadingPlan, Tally
from pipeline.contracts.dossier import Dossier, Page
from pipeline.contracts.draft import Draft
from pipeline.contracts.evidence import Evidence
from pipeline.contracts.files import read_text
from pipeline.contracts.library import CslItem, Library
from pipeline.contracts.manuscript import Abstracts, Attention, Method, Polished, Unpunctuated
from pipeline.contracts.outline import Outline
from pipeline.contracts.proposal import Proposal, Theme
from pipeline.contracts.provenance import Provenance, Receipt
from pipeline.contracts.records.extracted import Chart, Filing, Found
from pipeline.contracts.review import Review
from pipeline.contracts.scans import ScanPage
from pipeline.contracts.screening import Dispute, Failure, Fragment, Record, Unresolved
from pipeline.contracts.sources import Book, Locator
from pipeline.contracts.yaml_text import dump_yaml, parse_typed_yaml, parse_yaml
from pipeline.errors import KaojuError

T = TypeVar("T")
M = TypeVar("M", bound=Model)

MAX_ARTIFACT_BYTES = 512 * 2**20

_REBUILD = "run 'kaoju build', which makes the file anew."


@dataclass(frozen=True)
class Artifact(Generic[T]):
    name: str
    read: Callable[[Path], T]
    encode: Callable[[T], Iterable[bytes]]
    editable: bool = False
    """Whether a person's edit of the file is an input of the build."""
    bulky: bool = False
    """Whether the store of versions keeps only its hash."""
    disposable: bool = False
    """Whether `doit clean` drops it, and a package leaves it out."""
    has_failures: Callable[[T], bool] | None = None
    """Tells whether it records a question that `--retry` would ask again."""
    shape: Any = None
    """The type of its content, or of one of its lines, if it is YAML or JSON."""


@dataclass(frozen=True)
class Lines(Generic[M]):
    """The records of a JSONL file, read anew on each pass so that memory stays flat."""

    path: Path
    shape: type[M]

    def __iter__(self) -> Iterator[M]:
        with self.path.open("rb") as file:
            for number, line in enumerate(file, start=1):
                try:
                    yield self.shape.model_validate_json(line)
                except ValidationError as error:
                    raise KaojuError(describe(error), _REBUILD, self.path, number) from None


@dataclass(frozen=True)
class Joined(Generic[M]):
    """JSONL files of one kind, which a stage reads as one."""

    parts: Sequence[Artifact[Iterable[M]]]


@dataclass(frozen=True)
class Chained(Generic[M]):
    streams: Sequence[Iterable[M]]

    def __iter__(self) -> Iterator[M]:
        return chain.from_iterable(self.streams)


def _jsonl(name: str, shape: type[M], **traits: Any) -> Artifact[Iterable[M]]:
    def encode(records: Iterable[M | None]) -> Iterator[bytes]:
        """None writes nothing, and lets streams of unequal length be written in step."""
        serializer = shape.__pydantic_serializer__
        return (b"" if record is None else serializer.to_json(record) + b"\n" for record in records)

    return Artifact(name, lambda path: Lines(path, shape), encode, shape=shape, **traits)


def _text(
    name: str, parse: Callable[[str, Path], T], render: Callable[[T], str], editable: bool = False
) -> Artifact[T]:
    return Artifact(
        name,
        lambda path: parse(read_text(path, MAX_ARTIFACT_BYTES), path),
        lambda value: [render(value).encode()],
        editable,
    )


def _yaml(name: str, shape: type[T], editable: bool = False) -> Artifact[T]:
    def parse(text: str, path: Path) -> T:
        try:
            return validate(shape, parse_yaml(text, path), path)
        except KaojuError:
            # Only now, so that a line of a source's text is never taken for a mistyped name.
            return validate(shape, parse_typed_yaml(text, path), path)

    text = _text(name, parse, lambda value: dump_yaml(to_jsonable_python(value)), editable)
    return replace(text, shape=shape)


def _json(name: str, shape: type[T], editable: bool = False) -> Artifact[T]:
    def render(value: T) -> str:
        return TypeAdapter(shape).dump_json(value, indent=2).decode() + "\n"

    def parse(text: str, path: Path) -> T:
        try:
            return validate(shape, json.loads(text), path)
        except (ValueError, RecursionError) as error:
            remedy = (
                "correct it there, with plain quotation marks and commas." if editable else _REBUILD
            )
            raise KaojuError(f"this is not valid JSON: {error}", remedy, path) from None

    return replace(_text(name, parse, render, editable), shape=shape)


def _failures(name: str, shape: type[M]) -> Artifact[Iterable[M]]:
    return _jsonl(name, shape, has_failures=any)


def _outcomes(name: str, shape: type[list[T]]) -> Artifact[list[T]]:
    return replace(_json(name, shape), has_failures=_any_failed)


def _any_failed(outcomes: Iterable[object]) -> bool:
    return any(isinstance(outcome, Failure) for outcome in outcomes)


def _markdown(name: str) -> Artifact[str]:
    return _text(name, lambda text, _: text, str)


def _view(name: str) -> Artifact[bytes]:
    return Artifact(name, Path.read_bytes, lambda data: [data], bulky=True)


def _read_docx(path: Path) -> bytes:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as package:
        size = sum(entry.file_size for entry in package.infolist())
        if "word/document.xml" in package.namelist() and size <= MAX_ARTIFACT_BYTES:
            return path.read_bytes()
    raise KaojuError("this is not a whole Word document", "save it again as .docx.", path)


def receipt_of(stage: str) -> Artifact[Iterable[Receipt]]:
    return _jsonl(f"{RECEIPTS}/{stage}.json", Receipt)


RECEIPTS = "_processed_data/receipts"

LIBRARY = _json("_processed_data/library.json", Library)
PROPOSAL = _text("1_research_proposal.md", Proposal.parse, Proposal.render, editable=True)
THEMES = _json("_processed_data/themes.json", list[Theme])


def _pool(corpus: str) -> tuple[Artifact[Any], Artifact[Any], Artifact[Any]]:
    return (
        _jsonl(f"_processed_data/{corpus}_fragments.jsonl", Fragment, bulky=True, disposable=True),
        _jsonl(f"_processed_data/{corpus}_locators.jsonl", Locator, bulky=True, disposable=True),
        _jsonl(f"_processed_data/{corpus}_books.jsonl", Book),
    )


KANRIPO_POOL = _pool("kanripo")
DOCUMENTS_POOL = _pool("documents")
TYPED_FRAGMENTS = Joined([KANRIPO_POOL[0], DOCUMENTS_POOL[0]])
SCAN_PAGES = _jsonl(
    "_processed_data/scans_pages.jsonl",
    ScanPage,
    bulky=True,
    has_failures=lambda pages: any(page.has_failures for page in pages),
)
SCANS_POOL = _pool("scans")
FRAGMENTS, LOCATORS, BOOKS = map(Joined, zip(KANRIPO_POOL, DOCUMENTS_POOL, SCANS_POOL, strict=True))

PLAN = _json("_processed_data/reading_plan.json", ReadingPlan)
LLM1_RAW = _jsonl("2_llm1_raw.jsonl", Record, bulky=True)
LLM2_RAW = _jsonl("2_llm2_raw.jsonl", Record, bulky=True)
UNSCREENED = _failures("_processed_data/unscreened.jsonl", Unresolved)
TALLY = _json("_processed_data/tally.json", Tally)
CONSENSUS = _yaml("2_consensus_data.yaml", list[Record])
DISPUTED = _yaml("2_disputed_data.yaml", list[Dispute])
VERIFIED = _yaml("2_llm3_verified.yaml", list[Record])
UNSETTLED = _failures("_processed_data/unsettled.jsonl", Unresolved)
UNRESOLVED = _yaml("2_unresolved.yaml", list[Unresolved])
REVIEW = _json("_processed_data/review.json", Review)
CORPUS_YAML = _yaml("2_final_corpus.yaml", list[Record], editable=True)
CORPUS_JSON = _json("2_final_corpus.json", list[Record])
EVIDENCE = _json("_processed_data/evidence.json", Evidence)
DOSSIER = replace(_json("_processed_data/dossier.json", Dossier), bulky=True)

OUTLINE = _yaml("3_outline_matrix.yaml", Outline, editable=True)
PLANNED = _json("_processed_data/planned.json", list[str])
FRAMED = replace(
    _json("_processed_data/framed.json", list[Framed]),
    has_failures=lambda framed: _any_failed(claim.frame for claim in framed),
)
CHALLENGES = _outcomes("_processed_data/challenges.json", list[Challenged])
COUNTER_EVIDENCE = _yaml("3_counter_evidence.yaml", list[Record])
COUNTER_PAGES = _json("_processed_data/counter_pages.json", list[Page])
QUOTABLE = replace(_json("_processed_data/quotable.json", Evidence), bulky=True)
AUDITS = _outcomes("_processed_data/audits.json", list[Audited])
PARALLELS = _json("_processed_data/parallels.json", list[Parallel])
CLAIMS = replace(
    _yaml("3_claims.yaml", Claims),
    has_failures=lambda claims: any(claim.failures for claim in claims.claims),
)
DRAFT = _text("4_first_draft.md", Draft.parse, Draft.render, editable=True)
UNPUNCTUATED = _failures("_processed_data/unpunctuated.jsonl", Unpunctuated)

POLISHED = _json("_processed_data/polished.json", Polished)
ABSTRACTS = _yaml("5_abstracts.yaml", Abstracts, editable=True)
PAPER: tuple[Artifact[Any], ...] = (POLISHED, ABSTRACTS, QUOTABLE, LIBRARY)
"""The finished text with all that it cites."""
METHOD = _json("_processed_data/method.json", Method)
MANUSCRIPT = Artifact[bytes](
    "5_final_manuscript.docx", _read_docx, lambda data: [data], editable=True
)
MANUSCRIPT_TEXT = _markdown("5_final_manuscript.md")
BIBLIOGRAPHY = _json("5_bibliography.json", list[CslItem])
CHECKLIST = _markdown("5_revision_checklist.md")
ATTENTION = _json("_processed_data/attention.json", Attention)
REPORT = _view("report.html")
CARDS = _view("2_source_cards.xlsx")

# Rules and cases
FOUND_RECORDS = replace(
    _json("_processed_data/found_records.json", Found),
    has_failures=lambda found: bool(found.failures),
)
FILING = _json("_processed_data/filing.json", Filing)
INCOMPLETE_CASES = _jsonl("cases/incomplete.jsonl", Chart)

# A decision project
DECISION_FRAME = _json("frame.json", decisions.DecisionFrame, editable=True)
SOURCES = _jsonl(
    "sources.jsonl",
    decisions.Study,
    has_failures=lambda studies: any(_any_failed(s.opinions.values()) for s in studies),
)
FINDINGS = _jsonl("evidence.jsonl", decisions.Finding)
EXTRACTIONS = replace(
    _json("_processed_data/extractions.json", list[decisions.Extraction]),
    has_failures=lambda extractions: _any_failed(one.details for one in extractions),
)
SKEPTIC = replace(
    _json("skeptic.json", decisions.Skeptic), has_failures=lambda skeptic: bool(skeptic.failure)
)
METHODOLOGY = replace(
    _json("methodology.json", decisions.Methodology),
    has_failures=lambda methodology: _any_failed(methodology.studies.values()),
)
RAW_VERDICT = replace(
    _json("raw_verdict.json", decisions.RawVerdict),
    has_failures=lambda raw: _any_failed([raw.draft]),
)
GATE_REPORT = _json("gate_report.json", decisions.GateReport)
FINAL_VERDICT = _json("final_verdict.json", decisions.FinalVerdict)
APPLICABILITY = _json("applicability.json", decisions.Applicability)
INTERVENTION = _json("intervention.json", decisions.Intervention)
EVALUATION = _json("evaluation.json", decisions.Evaluation)
RESULT = _json("result.json", decisions.DecisionResult)
STUDIES = (FRAGMENTS, LOCATORS)
FOUND: tuple[Artifact[Any], ...] = (DECISION_FRAME, FINDINGS, EXTRACTIONS)

PROVENANCE = _json("provenance.json", Provenance)
