"""Check contract files, rules and cases wherever they lie, and export their schemas."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from pipeline.contracts import artifacts
from pipeline.contracts.artifacts import CORPUS_YAML, MAX_ARTIFACT_BYTES, OUTLINE, Artifact
from pipeline.contracts.faults import Entry, Fault, entries_of
from pipeline.contracts.files import MAX_SETTINGS_BYTES, read_text, write_bytes
from pipeline.contracts.outline import Outline
from pipeline.contracts.proposal import FrontMatter
from pipeline.contracts.records.schema import Case, Rule
from pipeline.contracts.records.tree import record_files
from pipeline.errors import KaojuError
from pipeline.stages.records.checking import FOLDERS, check_tree

_CONTRACTS: dict[str, Artifact[Any]] = {
    Path(artifact.name).name: artifact
    for artifact in (*vars(artifacts).values(), *artifacts.FRAGMENTS.parts)
    if isinstance(artifact, Artifact)
    and re.fullmatch(r"[^_].*\.(jsonl?|yaml|md|docx)|.*_fragments\.jsonl", artifact.name)
}
_RECORD = re.compile(r"R\d+.*\.ya?ml|C\d+.*\.jsonl", re.IGNORECASE)
_NOT_ENTERED = ("cache", "node_modules", "kanripo_repos", "edits")


@dataclass(frozen=True)
class Validation:
    files: int
    errors: int
    warnings: int
    faults: list[Fault]


def validate_paths(paths: Iterable[Path]) -> Validation:
    files = list(dict.fromkeys(file for path in paths for file in _files_at(path)))
    faults, trees = [], defaultdict(list)
    for file in files:
        if artifact := _contract_of(file):
            faults += _of_a_contract(file, artifact)
        else:
            trees[_root_of(file)].append(file)
    for root, members in trees.items():
        faults += _of_records(root, members)
    errors = sum(fault.severity == "error" for fault in faults)
    return Validation(len(files), errors, len(faults) - errors, faults)


def export_schemas(folder: Path) -> int:
    """For a JSONL file, the schema is that of one line."""
    shapes = {Path(name).stem: a.shape for name, a in _CONTRACTS.items() if a.shape}
    shapes |= {"1_research_proposal": FrontMatter, "rule": Rule, "case": Case}
    for name, shape in shapes.items():
        schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
        text = json.dumps(schema | TypeAdapter(shape).json_schema(), ensure_ascii=False, indent=2)
        write_bytes(folder / f"{name}.schema.json", f"{text}\n".encode())
    return len(shapes)


def _files_at(path: Path) -> list[Path]:
    if not path.exists():
        raise KaojuError("there is no such file or folder", "check the path.", path)
    if files := [*filter(_is_known, _walk(path) if path.is_dir() else [path])]:
        return files
    remedy = "name a contract file such as 3_outline_matrix.yaml, R0001.yml, C0001.jsonl, or their folder."
    raise KaojuError("there is nothing here that can be checked", remedy, path)


def _walk(folder: Path) -> Iterator[Path]:
    for entry in sorted(folder.iterdir()):
        if entry.name[0] in ".~":
            continue
        if entry.is_file():
            yield entry
        elif entry.is_dir() and not entry.is_symlink() and entry.name not in _NOT_ENTERED:
            yield from _walk(entry)


def _is_known(file: Path) -> bool:
    in_a_tree = _root_of(file) != file.resolve().parent and file.suffix.lower() in (
        ".yml",
        ".yaml",
        ".jsonl",
    )
    return bool(_contract_of(file) or _RECORD.fullmatch(file.name) or in_a_tree)


def _contract_of(file: Path) -> Artifact[Any] | None:
    name = file.name.lower().replace(".generated.", ".")
    return _CONTRACTS.get(re.sub(r".*(?=_fragments\.jsonl$)", "kanripo", name))


def _root_of(file: Path) -> Path:
    """The folder that holds `rules/` and `cases/`; outside such a tree, the file's own."""
    folder = file.resolve().parent
    top = folder.parent if folder.parent.name in ("rules", "cases") else folder
    return top.parent if top.name in ("rules", "cases") or top.name in FOLDERS else folder


def _of_records(root: Path, files: list[Path]) -> list[Fault]:
    """The rest of the tree is read too, since ids are unique in it and links lead into it."""
    beside = (
        f
        for folder in ("", *FOLDERS)
        for f in (root / folder).glob("*")
        if _RECORD.fullmatch(f.name)
    )
    given = {file.resolve().as_posix(): file.as_posix() for file in files}
    texts, faults = {}, []
    for file in dict.fromkeys(
        [*(f.resolve() for f in files), *record_files(root).values(), *beside]
    ):
        try:
            texts[file.as_posix()] = read_text(file, MAX_SETTINGS_BYTES)
        except KaojuError as error:
            faults.append(Fault.of(error, file.as_posix()))
    faults += check_tree(texts).faults
    return [replace(fault, file=given[fault.file]) for fault in faults if fault.file in given]


def _of_a_contract(file: Path, artifact: Artifact[Any]) -> list[Fault]:
    name, faults = file.as_posix(), []
    try:
        if not artifact.shape:
            artifact.read(file)
            return []
        for entry in entries_of(name, read_text(file, MAX_ARTIFACT_BYTES)):
            value, found = (
                entry.checked(artifact.shape) if isinstance(entry, Entry) else (None, [entry])
            )
            faults += found
            if artifact is OUTLINE and isinstance(entry, Entry) and value:
                faults += _of_anchors(entry, value, file.with_name(CORPUS_YAML.name))
    except KaojuError as error:
        faults.append(Fault.of(error, name if error.file == file else str(error.file)))
    return faults


def _of_anchors(entry: Entry, outline: Outline, corpus: Path) -> Iterator[Fault]:
    if not corpus.is_file():
        cause = f"its anchors were not checked, since {corpus.name} is not beside it"
        yield entry.fault([], cause, "check it in its project's outputs", "warning")
        return
    known = {record.piece_id for record in CORPUS_YAML.read(corpus)}
    for c, chapter in enumerate(outline.chapters):
        for s, section in enumerate(chapter.sections):
            for u, sub in enumerate(section.sub_sections):
                place = ("chapters", c, "sections", s, "sub_sections", u, "evidence_anchors")
                yield from (
                    entry.fault(
                        [*place, a], f"{anchor} is not in the final corpus", "use one of its ids"
                    )
                    for a, anchor in enumerate(sub.evidence_anchors)
                    if anchor not in known
                )
