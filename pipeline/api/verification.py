"""Hash everything again, and compare each quotation of the docx with the source files."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.api.errata import Erratum, errata_of
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import sha256_of
from pipeline.decision.files import FINAL_VERDICT
from pipeline.llm.cache import ReplyCache, digest_of
from pipeline.manuscript.audit import audit_quotations
from pipeline.manuscript.files import MANUSCRIPT
from pipeline.manuscript.readback import PrintedDocument
from pipeline.paper.files import QUOTABLE
from pipeline.project.built import Built
from pipeline.project.files import PROVENANCE
from pipeline.project.history import History
from pipeline.project.project import ProjectFolder
from pipeline.project.recall import is_intact
from pipeline.records.files import FOUND
from pipeline.screening.evidence import Evidence

Check = tuple[int, str | None]
"""How many things were checked, and the fault if there is one."""


@dataclass
class Verification:
    project: str
    checked: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)
    errata: list[Erratum] = field(default_factory=list)
    """What a later edition's reading shows to be false. Each is among the faults too."""


def verify_project(project: ProjectFolder) -> Verification:
    built = Built(project)
    provenance = built.read(PROVENANCE)
    result = Verification(built.project.name)
    if provenance.outputs != built.origins:
        result.faults.append(f"{PROVENANCE.name} does not agree with the steps' receipts")
    with built.cache() as cache:
        parts = {
            "outputs": _outputs(built),
            "sources and prompts": _inputs(built),
            "stored versions": _versions(built),
            "replies": _replies(built, cache),
            "verdicts": _verdicts(built, cache),
            "quotations": _quotations(built) if built.project.kind == "paper" else _spans(built),
            "rules and cases": _records(built),
        }
        for kind, checks in parts.items():
            try:
                for count, fault in checks:
                    result.checked[kind] += count
                    if fault and fault not in result.faults:
                        result.faults.append(fault)
            except KaojuError as error:
                result.faults.append(f"the {kind} were not checked: {error.file}: {error.cause}")
    with suppress(KaojuError):  # then the quotations were not checked, which is said
        result.errata = errata_of(built)
    result.faults += map(str, result.errata)
    return result


def _against(built: Built, path: Path | None, name: str, recorded: str) -> Check:
    if not (path and path.is_file()):
        return 1, f"{name} is missing"
    is_same = recorded in (sha256_of(path), built.project.wording.released.get(path))
    return 1, None if is_same else f"{name} has changed since the build"


def _outputs(built: Built) -> Iterator[Check]:
    for job in built.jobs.values():
        if job.step.tree:
            yield 0, job.guard.tree_disturbance(job.step.tree)
        for target in job.step.targets:
            if (origin := built.origins.get(target.name)) and (
                built.has(target) or not target.disposable
            ):
                yield _against(built, built.project.path(target), target.name, origin.sha256)


def _inputs(built: Built) -> Iterator[Check]:
    for job in built.jobs.values():
        if not (origin := built.origins.get(job.step.targets[0].name)):
            continue
        paths = job.inputs | {a.name: built.project.stored(a) for a in job.step.optional_artifacts}
        for name, recorded in origin.inputs.items():
            if name not in built.origins:
                yield _against(built, paths.get(name), name, recorded)
            elif built.origins[name].sha256 != recorded:
                yield 0, f"{job.step.targets[0].name} was made from another version of {name}"
        for name in sorted(job.inputs.keys() - origin.inputs.keys()):
            yield 0, f"{name} is new since the build"
        prompts = built.project.wording.prompts
        for name, recorded in origin.prompts.items():
            yield _against(built, prompts.get(name), f"the prompt {name}", recorded)


def _versions(built: Built) -> Iterator[Check]:
    history = History(built.project)
    versions = {v.sha256: v.file for v in history.versions()}
    for digest, name in versions.items():
        if history.store.path(digest).exists():
            intact = history.store.load(digest) is not None
            yield 1, None if intact else f"the stored version {digest[:12]} of {name} is damaged"


def _replies(built: Built, cache: ReplyCache) -> Iterator[Check]:
    for reply in dict.fromkeys(r for origin in built.origins.values() for r in origin.replies):
        stored = cache.get(reply.key)
        intact = stored and digest_of(stored["reply"]) == reply.sha256
        yield 1, None if intact else f"the reply {reply.key} ({reply.role}) is missing or changed"
    for stage, base in {o.stage: o.base for o in built.origins.values() if o.base}.items():
        fault = f"the version that the step {stage} patched is missing or changed"
        yield 1, None if is_intact(base, cache) else fault


def _verdicts(built: Built, cache: ReplyCache) -> Iterator[Check]:
    if not (by_role := built.verdicts(cache)):
        return
    for _, passage, themes in built.assignments():
        for verdicts in by_role.values():
            for theme in themes:
                if verdicts.entry(passage, theme):
                    verdicts.use(passage, theme)
    for role, verdicts in by_role.items():
        recorded = built.origins[f"2_{role}_raw.jsonl"].verdicts[role]
        fault = f"the stored verdicts of {role} on these sources are not those that were used"
        yield recorded.count, None if verdicts.used == recorded else fault


def _quotations(built: Built) -> Iterator[Check]:
    evidence = built.read(QUOTABLE)
    fresh = {
        p.fragment.piece_id: p
        for p in built.sources.quotable()
        if p.fragment.piece_id in evidence.by_id
    }
    witnesses = [
        witness.model_copy(update={"text": piece.fragment.original_text, "locator": piece.locator})
        if (piece := fresh.get(witness.piece_id))
        else witness.model_copy(update={"text": ""})
        for witness in evidence.by_id.values()
    ]
    paper = built.paper(Evidence(themes=[], readings=[], witnesses=witnesses))
    if not paper.is_current:
        raise KaojuError("it is older than what it cites", "build.", MANUSCRIPT.name)
    audit = audit_quotations(PrintedDocument.read(built.read(MANUSCRIPT)), paper)
    yield audit.blocks + audit.inline, None
    for words in audit.faults:
        yield 0, f"this quotation is not what its source file says: {words[:60]}"


def _records(built: Built) -> Iterator[Check]:
    if FOUND.name not in built.origins:
        return
    texts = {fragment.piece_id: fragment.original_text for fragment in built.sources}
    for passage in built.read(FOUND).passages:
        fault = f"this is not what its source file says: {passage.words[:60]}"
        yield 1, None if passage.stands_in(texts) else fault


def _spans(built: Built) -> Iterator[Check]:
    texts = {fragment.piece_id: fragment.original_text for fragment in built.sources}
    for finding in built.read(FINAL_VERDICT).findings:
        is_there = finding.span in texts.get(finding.location.piece_id, "")
        yield 1, None if is_there else f"the span of {finding.id} is not what its file says"
