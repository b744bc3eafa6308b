"""A study of one's own: its design, and its data as evidence."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from pipeline.api.studies import revision_of, save_snapshot, text_of_file
from pipeline.contracts.base import lower_names, validate
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import write_bytes
from pipeline.contracts.yaml_edit import MappingFile
from pipeline.contracts.yaml_text import parse_typed_yaml
from pipeline.decision import pilot
from pipeline.decision.analysis import Analysis, analyse
from pipeline.decision.design import Design, SampleSize, sample_size, ungrounded
from pipeline.decision.files import APPLICABILITY, DecisionDomainFile
from pipeline.decision.models import Origin
from pipeline.decision.snapshots import Snapshot, known_studies
from pipeline.project.built import Built
from pipeline.project.project import ProjectFolder
from pipeline.project.workspace import check_name


@dataclass(frozen=True)
class Designed:
    design: Design
    size: SampleSize
    file: Path


def design_study(project: ProjectFolder, changes: Mapping[str, object]) -> Designed:
    """Set these in `design.yaml`, unless the design would then be refused."""
    project.check_is_decision("design")
    file, known = project.design, Built(project).read(APPLICABILITY)
    old = lower_names(parse_typed_yaml(file.text(), file.path) or {})
    typed = validate(dict[str, object], old, file.path) | dict(changes)
    if "gap" in changes:
        typed.pop("grounded_in", None)
    if not typed.get("gap"):
        raise ungrounded(known, file.path)
    rules = DecisionDomainFile(project.domain.path).read()
    checked = validate(Design, typed, file.path)
    design = checked.grounded(known, revision_of(project), rules, file.path)
    if changes or design != checked:
        document = MappingFile(file.text(), file.path)
        for name, value in design.model_dump(include={"version", *changes, "grounded_in"}).items():
            document.set([name], value)
        document.save()
    return Designed(design, sample_size(design), file.path)


@dataclass(frozen=True)
class Analysed:
    analysis: Analysis
    study: Path
    """The text by which it enters the next build."""


def analyse_pilot(project: ProjectFolder, data: Path, name: str, *, simulated: bool) -> Analysed:
    """The data stay where they are. A study of this name is replaced, so that one pilot counts once."""
    project.check_is_decision("analyse")
    if not project.design.files:
        raise KaojuError(
            "there is no design to hold the data against",
            f"run 'kaoju design {project.name}' first.",
        )
    analysis = analyse(design_study(project, {}).design, data, simulated=simulated)
    study, content = (
        project.sources_folder / f"{check_name(name)}.txt",
        pilot.text_of(analysis).encode(),
    )
    with TemporaryDirectory() as scratch:
        (copy := Path(scratch, study.name)).write_bytes(content)
        digest = (text := text_of_file(copy, project.rules)) and text.sha256
    known = known_studies(project.snapshots)
    for file in sorted(project.sources_folder.glob("*.txt")):
        is_pilot = (old := text_of_file(file, project.rules)) and old.sha256 in known
        if file == study and not is_pilot:
            raise KaojuError(
                "a file of yours has this name", "give the pilot another with --as.", study
            )
        if file != study and old and is_pilot and analysis.data_sha256 in old.text:
            raise KaojuError(
                "these data are a study already", "analyse them under its name, with --as.", file
            )
    as_study = pilot.as_study(analysis, str(digest), DecisionDomainFile(project.domain.path).read())
    with project.workspace.locked():
        save_snapshot(
            project,
            name,
            Snapshot(origin=Origin(kind="simulated" if simulated else "pilot"), studies=[as_study]),
        )
        write_bytes(study, content)
    return Analysed(analysis, study)


def origin_of_pilot(project: ProjectFolder, name: str) -> Origin | None:
    file = project.sources_folder / f"{name}.txt"
    text = text_of_file(file, project.rules) if file.is_file() else None
    known = text and known_studies(project.snapshots).get(text.sha256)
    return known[0] if known else None
