"""Follow one piece from its source file to its footnotes, or one output back to its sources."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import tee
from pathlib import Path
from typing import Any

from pipeline.api.standing import Authorship, Standing
from pipeline.appraisal.grades import Ruling
from pipeline.contracts.artifact import Artifact
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import sha256_of
from pipeline.contracts.receipts import Origin
from pipeline.corpus.pieces import Locator, Piece
from pipeline.llm.cache import ReplyCache, digest_of
from pipeline.llm.prompts import escape
from pipeline.manuscript.audit import Footnote, footnotes_of
from pipeline.manuscript.files import ABSTRACTS, DRAFT, MANUSCRIPT
from pipeline.manuscript.readback import PrintedDocument
from pipeline.paper.claims.models import Source
from pipeline.paper.files import CLAIMS, OUTLINE, SCHOLARSHIP_PREFIX
from pipeline.project import journals as ledger
from pipeline.project.built import SCREENERS, Built
from pipeline.project.project import ProjectFolder
from pipeline.screening.files import (
    CORPUS_JSON,
    LLM1_RAW,
    LLM2_RAW,
    REVIEW,
    THEMES,
    UNRESOLVED,
    VERIFIED,
)
from pipeline.screening.pool import ShownFragment, ShownFragments
from pipeline.screening.review import Decision
from pipeline.screening.verdicts import Verdict


@dataclass
class ThemeTrace:
    theme: str
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    outcome: str = "not screened"
    final: Verdict | None = None
    """Its record in the final corpus."""
    decision: Decision | None = None
    """The person's, which overrides the outcome."""


@dataclass(frozen=True)
class Exchange:
    role: str
    prompt: str
    key: str
    model: dict[str, Any]
    messages: list[dict[str, str]]
    reply: str
    sent: ledger.Entry | None


@dataclass(frozen=True)
class OnTrial:
    number: str
    verdict: Ruling
    label: str
    source: Source


@dataclass(frozen=True)
class Trace:
    piece_id: str
    file: str
    line: int | None
    text: str
    locator: Locator
    themes: list[ThemeTrace]
    outline: list[str]
    claims: list[OnTrial]
    draft_lines: list[int]
    footnotes: dict[int, str]
    """By their number, counted through the whole docx."""
    exchanges: list[Exchange]
    paragraphs: list[Authorship] = field(default_factory=list)
    """Who wrote each one that cites it."""


def trace_piece(project: ProjectFolder, typed: str) -> Trace:
    built = Built(project)
    built.project.check_is_paper("trace")
    piece, passage = _find(built, _cited_in(built, int(typed)) if typed.isdecimal() else typed)
    piece_id, locator = piece.fragment.piece_id, piece.locator
    with built.cache() as cache:
        exchanges = list(_exchanges(built, cache, piece_id, passage))
    lines = _in_draft(built, piece_id)
    written = Standing(project).authorship() if lines else ()
    return Trace(
        piece_id=piece_id,
        file=(_folder_of(piece_id, project) / locator.file).as_posix(),
        line=locator.line or None,
        text=passage.text,
        locator=locator,
        themes=_screening(built, piece_id),
        outline=_in_outline(built, piece_id),
        claims=_in_claims(built, piece_id),
        draft_lines=lines,
        footnotes=_in_docx(built, piece_id),
        exchanges=exchanges,
        paragraphs=[paragraph for paragraph in written if paragraph.line in lines],
    )


def _folder_of(piece_id: str, project: ProjectFolder) -> Path:
    if not piece_id.startswith("doc:"):
        return project.selection.corpus
    is_modern = project.has_scholarship and piece_id.startswith(SCHOLARSHIP_PREFIX)
    return (project.scholarship if is_modern else project.sources).folder


def _find(built: Built, typed: str) -> tuple[Piece, ShownFragment]:
    wanted = typed.strip("<>[]@ ").lower()
    pieces, for_margins = tee(built.sources.quotable())
    passages = ShownFragments(piece.fragment for piece in for_margins)
    for piece, (fragment, passage) in zip(pieces, passages, strict=True):
        if fragment.piece_id.lower() in (wanted, f"pb:{wanted}"):
            return piece, passage
    raise KaojuError(
        f"the project {built.project.name} has no piece '{typed}'",
        f"find its id in the draft, or with 'kaoju search WORDS --project {built.project.name}'.",
    )


def _screening(built: Built, piece_id: str) -> list[ThemeTrace]:
    def records(artifact: Artifact[Any]) -> dict[str, Any]:
        listed = built.read(artifact) if built.has(artifact) else []
        return {record.matched_theme: record for record in listed if record.piece_id == piece_id}

    raw = dict(zip(SCREENERS, map(records, (LLM1_RAW, LLM2_RAW)), strict=True))
    verified, final = records(VERIFIED), records(CORPUS_JSON)
    traces = []
    for theme in {**raw["llm1"], **final}:
        trace = ThemeTrace(
            theme, {r: found[theme].verdict for r, found in raw.items() if theme in found}
        )
        votes = [verdict.is_relevant for verdict in trace.verdicts.values()]
        if len(set(votes)) == 1:
            trace.outcome = "consensus" if votes[0] else "dropped by both screeners"
        elif theme in verified:
            trace.verdicts["llm3"] = verified[theme].verdict
            trace.outcome = "disputed, and accepted by the arbiter"
        elif votes:
            trace.outcome = (
                "disputed, and rejected by the arbiter" if built.has(VERIFIED) else "disputed"
            )
        traces.append(trace)
    by_theme = {trace.theme: trace for trace in traces}
    for theme, entry in records(UNRESOLVED).items():
        causes = ", ".join(f"{role} {failure.cause}" for role, failure in entry.failures.items())
        by_theme[theme] = ThemeTrace(theme, entry.verdicts, f"unresolved ({causes})")
    for decision in built.read(REVIEW).decisions if built.has(REVIEW) else ():
        if decision.piece_id == piece_id:
            by_theme.setdefault(decision.theme, ThemeTrace(decision.theme)).decision = decision
    for theme, record in final.items():
        by_theme[theme].final = record.verdict
    return list(by_theme.values())


def _in_outline(built: Built, piece_id: str) -> list[str]:
    return [
        f"{chapter.chapter_title} > {section.section_title} > {sub.sub_section_title}"
        for chapter, section, sub in (built.read(OUTLINE).walk() if built.has(OUTLINE) else ())
        if piece_id in sub.evidence_anchors
    ]


def _in_claims(built: Built, piece_id: str) -> list[OnTrial]:
    claims = built.read(CLAIMS).claims if built.has(CLAIMS) else []
    return [
        OnTrial(claim.number, claim.verdict, claim.label, source)
        for claim in claims
        for source in claim.sources
        if piece_id in source.piece_ids
    ]


def _in_draft(built: Built, piece_id: str) -> list[int]:
    citations = built.read(DRAFT).citations() if built.has(DRAFT) else ()
    return sorted({block.line for block, cited in citations if piece_id in cited.all_piece_ids})


def _in_docx(built: Built, piece_id: str) -> dict[int, str]:
    return {note.number: note.text for note in _footnotes(built) if piece_id in note.piece_ids}


def _cited_in(built: Built, number: int) -> str:
    for note in _footnotes(built):
        if note.number == number and note.piece_ids:
            return note.piece_ids[0]
    remedy = "count through the whole paper, as the outline in report.html does."
    raise KaojuError(f"there is no footnote {number} that cites a source", remedy)


def _footnotes(built: Built) -> list[Footnote]:
    if not (built.has(MANUSCRIPT) and built.has(ABSTRACTS)):
        return []
    paper = built.paper()
    document = PrintedDocument.read(built.read(MANUSCRIPT))
    return footnotes_of(document, paper) if paper.is_current else []


def _exchanges(
    built: Built, cache: ReplyCache, piece_id: str, passage: ShownFragment
) -> Iterator[Exchange]:
    sent = {
        (entry.model, entry.request): entry for entry in ledger.entries(built.project.workspace)
    }
    themes = built.read(THEMES) if built.has(THEMES) else []
    screened = [
        (str(role), "screen", entry["exchange"])
        for role, verdicts in built.verdicts(cache).items()
        for theme in themes
        if (entry := verdicts.entry(passage, theme))
    ]
    asked = [(r.role, r.prompt, r.key) for origin in built.origins.values() for r in origin.replies]
    signs = (piece_id + '"', piece_id + " ", escape(passage.text))
    for role, prompt, key in dict.fromkeys(screened + asked):
        stored = cache.get(key) or {"messages": []}
        if any(sign in shown["content"] for shown in stored["messages"][1:2] for sign in signs):
            model, messages = stored["model"], stored["messages"]
            request = sent.get((model["model"], digest_of(messages)))
            yield Exchange(role, prompt, key, model, messages, stored["reply"], request)


@dataclass(frozen=True)
class Lineage:
    file: str
    changed_since: bool
    """Whether the file on disk is no longer the one described."""
    outputs: dict[str, Origin]
    """The file, and every output that it was made from."""


def lineage_of(project: ProjectFolder, file: Path) -> Lineage:
    built = Built(project)
    _, artifact = built.target(file)
    if artifact.name not in built.origins:
        remedy = f"run 'kaoju build {built.project.name}', or ask about another output."
        raise KaojuError("no record says how this was made", remedy, file)
    names = [artifact.name]
    for name in names:
        names += [i for i in built.origins[name].inputs if i in built.origins and i not in names]
    recorded = built.origins[artifact.name].sha256
    changed = not built.has(artifact) or sha256_of(built.project.path(artifact)) != recorded
    return Lineage(artifact.name, changed, {name: built.origins[name] for name in names})
