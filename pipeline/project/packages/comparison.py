"""Compare the outputs that a package came with, and those rebuilt from it."""

import json
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pipeline.build.shipped import shipped_graph
from pipeline.contracts.artifact import INTERMEDIATE, MAX_ARTIFACT_BYTES, Lines
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import read_text, sha256_of
from pipeline.contracts.receipts import Origin
from pipeline.contracts.yaml_text import parse_yaml
from pipeline.manuscript.files import ANONYMOUS, BIBLIOGRAPHY, MANUSCRIPT, MANUSCRIPT_TEXT
from pipeline.manuscript.readback import PrintedDocument
from pipeline.paper.files import CARDS, CHECKLIST, RESPONSE
from pipeline.project.files import PROVENANCE
from pipeline.project.provenance import Provenance
from pipeline.report.files import REPORT

_REPORTS = {REPORT.name, CARDS.name, CHECKLIST.name, RESPONSE.name}
"""Made from the rest for a person to read, and so free to differ under another version."""

_TYPESETTING = {MANUSCRIPT_TEXT.name, BIBLIOGRAPHY.name}
"""What the docx was made from. Its own words are compared instead."""

_MARGINAL_PART = re.compile(r"word/(header|footer|endnotes|comments)\d*\.xml")


def faults_of_origins(then: Provenance, now: Provenance) -> Iterator[str]:
    """The same sources, prompts, models and replies must have made each output."""
    for name, old in then.outputs.items():
        if new := now.outputs.get(name):
            yield from _faults_of_origin(old, new, {*then.outputs, *now.outputs})
            if old.edited != new.edited:
                yield f"{PROVENANCE.name} does not say truly whether a person edited {name}"
    if any(now.models.get(role) != model for role, model in then.models.items()):
        yield f"{PROVENANCE.name} names other models than those that were used"
    if then.reviewed_by_person != now.reviewed_by_person:
        yield f"{PROVENANCE.name} does not list the decisions that a person took"


def _faults_of_origin(old: Origin, new: Origin, outputs: set[str]) -> Iterator[str]:
    for name in sorted({*old.inputs, *new.inputs} - outputs):
        is_source = not name.startswith(INTERMEDIATE)
        if is_source and old.inputs.get(name) != new.inputs.get(name):
            yield f"the source {name} is not the one that the outputs were made from"
    for name, digest in old.prompts.items():
        if new.prompts.get(name) != digest:
            yield f"the prompt {name} is not the one that the outputs were made from"
    for reply in sorted(set(old.replies) - set(new.replies), key=lambda reply: reply.key):
        yield f"the reply {reply.key} ({reply.role}) is missing or changed"
    if len(new.replies) > len(old.replies) or old.models != new.models:
        yield f"the step {new.stage} did not use the same models and replies"
    if old.base != new.base:
        yield f"the version that the step {new.stage} patched is missing or changed"
    for role in sorted({*old.verdicts, *new.verdicts}):
        if old.verdicts.get(role) != new.verdicts.get(role):
            yield f"the verdicts of {role} are not those that were used"


def fault_of_file(name: str, packaged: Path, rebuilt: Path, then: Provenance) -> str | None:
    """For a file that is not the same bit for bit: say how its substance differs, if it does."""
    plain = name.replace(".generated.", ".")
    origin = then.outputs.get(plain)
    is_as_made = bool(origin and sha256_of(packaged) in (origin.sha256, origin.generated_sha256))
    is_intermediate = name.startswith(INTERMEDIATE)
    is_derived = is_intermediate or name in _REPORTS
    if name == PROVENANCE.name or (is_derived and not origin):
        return None
    if is_derived or name in _TYPESETTING:
        return None if is_as_made else f"{name} was changed after it was built"
    if not rebuilt.is_file():
        return f"{name} was not rebuilt"
    if plain in (MANUSCRIPT.name, ANONYMOUS.name):
        return _fault_of_docx(name, packaged, rebuilt)
    if (is_as_made or not origin) and _has_only_new_fields(plain, packaged, rebuilt):
        return None
    old, new = (read_text(file, MAX_ARTIFACT_BYTES) for file in (packaged, rebuilt))
    return f"{name} differs: {_first_difference(old, new)}"


def _fault_of_docx(name: str, packaged: Path, rebuilt: Path) -> str | None:
    try:
        old, new = _words(packaged), _words(rebuilt)
        added = _marginal_words(packaged) - _marginal_words(rebuilt)
        has_other_pictures = _pictures(packaged) - _pictures(rebuilt)
    except (KaojuError, KeyError, ValueError, SyntaxError):
        return f"{name} cannot be read"
    if has_other_pictures:
        return f"{name} has a picture that the rebuild has not"
    if old != new:
        return f"a word or a note of {name} differs: {_first_difference(old, new)}"
    return f"{name} has other words in its margins: {min(added)}" if added else None


def _words(docx: Path) -> str:
    """Each paragraph on a line, with its notes where they are called."""
    document = PrintedDocument.read(MANUSCRIPT.read(docx))
    return "\n".join(line for p in document.paragraphs if (line := p.with_citations().strip()))


def _pictures(docx: Path) -> set[bytes]:
    with zipfile.ZipFile(docx) as package:
        return {package.read(name) for name in package.namelist() if name.startswith("word/media/")}


def _marginal_words(docx: Path) -> set[str]:
    with zipfile.ZipFile(docx) as package:
        parts = (
            package.read(name) for name in filter(_MARGINAL_PART.fullmatch, package.namelist())
        )
        texts = (re.findall(r"<w:t(?: [^>]*)?>([^<]*)", part.decode()) for part in parts)
        return {text for some in texts for text in some if any(map(str.isalpha, text))}


def _has_only_new_fields(name: str, packaged: Path, rebuilt: Path) -> bool:
    """A field that came later is optional, so the packaged file must still be valid without it."""
    targets = (target for step in shipped_graph().steps.values() for target in step.targets)
    try:
        for content in (target.read(packaged) for target in targets if target.name == name):
            _ = isinstance(content, Lines) and list(content)
        old, new = _data(packaged), _data(rebuilt)
    except (KaojuError, ValueError):
        return False
    return old is not None and old == _restricted(new, old)


def _data(file: Path) -> Any:
    text = read_text(file, MAX_ARTIFACT_BYTES)
    match file.suffix:
        case ".jsonl":
            return [json.loads(line) for line in text.split("\n") if line]
        case ".json":
            return json.loads(text)
        case ".yaml" | ".yml":
            return parse_yaml(text, file)
    return None


def _restricted(new: Any, old: Any) -> Any:
    """The new data, without the fields that the old has not."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {name: _restricted(value, old[name]) for name, value in new.items() if name in old}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return [*map(_restricted, new, old)]
    return new


def _first_difference(old: str, new: str, context: int = 12) -> str:
    pairs = enumerate(zip(old, new, strict=False))
    at = next((i for i, (a, b) in pairs if a != b), min(len(old), len(new)))
    was, now = (" ".join(text[max(0, at - context) : at + context].split()) for text in (old, new))
    return f"the package has …{was}…, and the rebuild …{now}…"
