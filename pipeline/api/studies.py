"""A decision's studies: correcting a finding, importing from another project, and comparing two."""

import hashlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from pipeline.contracts.base import validate
from pipeline.contracts.editions import ReadingRules
from pipeline.contracts.errors import KaojuError, unlogged
from pipeline.contracts.files import write_bytes
from pipeline.corpus.documents.folder import SourceFolder
from pipeline.corpus.documents.reader import read_documents
from pipeline.decision.corrections import Reclassing, reclassings_in
from pipeline.decision.files import (
    EXTRACTIONS,
    FINAL_VERDICT,
    FINDINGS,
    METHODOLOGY,
    SKEPTIC,
    SOURCES,
    DecisionDomainFile,
)
from pipeline.decision.graph import evidence_graph
from pipeline.decision.models import FinalVerdict, Finding, Observed, Origin, Weighed
from pipeline.decision.snapshots import SNAPSHOT, KnownStudy, Snapshot, known_studies
from pipeline.decision.texts import FullText
from pipeline.decision.weights import counted_studies
from pipeline.project.builds import task_statuses
from pipeline.project.built import Built
from pipeline.project.project import ProjectFolder
from pipeline.text.quotations import only_words


def text_of_file(file: Path, rules: ReadingRules) -> FullText | None:
    """As a build would read it. None for a scan."""
    with unlogged():
        read = [*read_documents(SourceFolder(file.parent, [file], [], None, rules, {}))]
    return FullText(file.name, read[0][1]) if read else None


def revision_of(project: ProjectFolder) -> str:
    """Of the last verdict, even under an edition that does not write its graph."""
    built = Built(project)
    parts = (
        built.read(FINAL_VERDICT),
        built.read(SOURCES),
        built.read(EXTRACTIONS),
        built.read(METHODOLOGY),
    )
    return evidence_graph(*parts).revision


def correct_finding(
    project: ProjectFolder, name: str, reason: str, changes: Mapping[str, object]
) -> Reclassing:
    from pipeline.contracts.yaml_edit import ListFile

    project.check_is_decision("correct")
    file, rules = project.reclassings, DecisionDomainFile(project.domain.path).read()
    findings = {one.id.casefold(): one for one in Built(project).read(FINAL_VERDICT).findings}
    if not (finding := findings.get(name.strip().casefold())):
        raise KaojuError(f"there is no finding '{name}'", "copy its id from the report.")
    if not changes:
        raise KaojuError("there is nothing to correct", "say how the finding is to be classed.")
    entry = validate(
        Reclassing,
        {"study": finding.study, "span": finding.span, "reason": reason, **changes},
        file.path,
    )
    rules.check_category(entry.category, file.path)
    reclassings_in(file, rules)  # a file with a fault is reported, and left alone
    document = ListFile(file.text(), file.path)
    document.append(entry)
    document.save()
    return entry


@dataclass(frozen=True)
class Imported:
    revision: str
    studies: list[str]
    findings: int
    is_same_question: bool
    """If not, each finding counts as indirect and out of scope, until it is corrected."""


def import_studies(
    project: ProjectFolder, other: ProjectFolder, names: Collection[str]
) -> Imported:
    """Their files, findings and audits. What the other project made of them stays behind."""
    for one in (project, other):
        one.check_is_decision("import")
    if project.name == other.name or project.settings.domain != other.settings.domain:
        raise KaojuError(
            f"{other.name} is not another project of the same domain", "name one that is."
        )
    built = Built(other)
    if (
        next(
            t.state
            for t in task_statuses(built.jobs.values())
            if t.task.startswith("decide_verdict")
        )
        != "up to date"
    ):
        raise KaojuError(
            f"the verdict of {other.name} is not up to date",
            f"run 'kaoju build {other.name}' first.",
        )
    counted, audits = counted_studies(built.read(EXTRACTIONS)), built.read(METHODOLOGY).studies
    sources = {study.id: study for study in built.read(SOURCES)}
    files = {other.sources.name_of(file): file for file in other.sources.documents}
    texts = {n: t for n in counted if n in files and (t := text_of_file(files[n], project.rules))}
    able = [
        n
        for n, text in texts.items()
        if text.sha256 == sources[n].text_sha256 and n not in built.read(FINAL_VERDICT).simulated
    ]
    if (odd := sorted(set(names) - set(able))) or not able:
        cause = (
            f"{odd[0] if odd else 'no study'} of {other.name} can{'not' * bool(odd)} be imported"
        )
        raise KaojuError(cause, "only counted studies can, and neither scans nor simulated data.")
    chosen = [name for name in able if name in names or not names]
    for name in chosen:
        if (there := project.sources_folder / name).exists() and there.read_bytes() != files[
            name
        ].read_bytes():
            raise KaojuError("another file has this name", "rename it, and import again.", there)

    is_same, revision = (
        only_words(project.settings.idea) == only_words(other.settings.idea),
        revision_of(other),
    )
    findings = [
        f
        for f in (*built.read(FINDINGS), *built.read(SKEPTIC).counter_evidence)
        if f.study in chosen
    ]
    studies = [
        KnownStudy(
            text_sha256=texts[name].sha256,
            details=counted[name],
            findings=[
                _as_fact(one, is_same_question=is_same) for one in findings if one.study == name
            ],
            audit=audit if isinstance(audit := audits.get(name), dict) else None,
        )
        for name in chosen
    ]
    snapshot = Snapshot(
        origin=Origin(kind="import", project=other.name, revision=revision), studies=studies
    )
    with project.workspace.locked():
        save_snapshot(project, other.name, snapshot)
        for name in chosen:
            write_bytes(project.sources_folder / name, files[name].read_bytes())
    return Imported(revision, chosen, len(findings), is_same)


def save_snapshot(project: ProjectFolder, name: str, snapshot: Snapshot) -> None:
    """Under its content's hash, so that none is ever replaced."""
    known = known_studies(project.snapshots)
    if all(known.get(one.text_sha256) == (snapshot.origin, one) for one in snapshot.studies):
        return
    last = max((SNAPSHOT.read(file).number for file in project.snapshots.files.values()), default=0)
    content = b"".join(SNAPSHOT.encode(snapshot.model_copy(update={"number": last + 1})))
    write_bytes(
        project.snapshots.folder / f"{name}-{hashlib.sha256(content).hexdigest()[:8]}.json", content
    )


def _as_fact(finding: Finding, *, is_same_question: bool) -> Observed:
    fields = finding.model_dump(include=set(Observed.model_fields))
    fields["category"] = finding.reported_as or finding.category
    return Observed(
        **fields | ({} if is_same_question else {"directness": "indirect", "in_scope": False})
    )


@dataclass(frozen=True)
class SharedStudy:
    files: tuple[str, str]
    statuses: tuple[str, str]
    agreed: int
    """The findings that both have, and class alike."""
    differences: list[tuple[str, str | None, str | None]]
    """A finding's words, and how each project classes it. None where it has no such finding."""


@dataclass(frozen=True)
class Overlap:
    projects: tuple[str, str]
    verdicts: tuple[str, str]
    studies: list[SharedStudy]


def compare_projects(one: ProjectFolder, other: ProjectFolder) -> Overlap:
    """A study is shared if both have its text, or its DOI."""
    for project in (one, other):
        project.check_is_decision("compare")
    ours, theirs = (Built(project).read(FINAL_VERDICT) for project in (one, other))
    by_mark = {mark: name for name, mark in _marks(other)}
    pairs = dict.fromkeys((name, by_mark[mark]) for name, mark in _marks(one) if mark in by_mark)
    studies = [_shared(pair, ours, theirs) for pair in pairs]
    return Overlap((one.name, other.name), (ours.verdict, theirs.verdict), studies)


def _marks(project: ProjectFolder) -> Iterator[tuple[str, str]]:
    built = Built(project)
    yield from ((study.id, study.text_sha256) for study in built.read(SOURCES))
    counted = counted_studies(built.read(EXTRACTIONS))
    yield from ((name, details.doi.casefold()) for name, details in counted.items() if details.doi)


def _shared(names: tuple[str, str], one: FinalVerdict, other: FinalVerdict) -> SharedStudy:
    def classing(finding: Weighed | None) -> str | None:
        return (
            f"{finding.direction}, {finding.counts_as}, {finding.directness}" if finding else None
        )

    unpaired, rows = [f for f in other.findings if f.study == names[1]], []
    for finding in (f for f in one.findings if f.study == names[0]):
        twin = next((f for f in unpaired if f.has_words(finding.span)), None)
        unpaired = [f for f in unpaired if f is not twin]
        rows.append((finding.span, classing(finding), classing(twin)))
    rows += [(finding.span, None, classing(finding)) for finding in unpaired]
    differing = [row for row in rows if row[1] != row[2]]
    statuses = one.studies[names[0]], other.studies[names[1]]
    return SharedStudy(names, statuses, len(rows) - len(differing), differing)
