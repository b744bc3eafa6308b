"""Write a project's package. The same project always gives the same bytes."""

import hashlib
import io
import json
import shutil
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from pipeline.contracts.editions import Lock
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import replacing, sha256_of, zip_entry
from pipeline.contracts.yaml_text import dump_settings
from pipeline.corpus.files import DEFAULT_CORPUS
from pipeline.corpus.kanripo.scope import SOURCE_RECORD, source_record
from pipeline.llm.cache import ReplyCache
from pipeline.paper.files import REVISIONS
from pipeline.project.builds import task_statuses
from pipeline.project.built import Built
from pipeline.project.edits import EDITS, FIRST_RELEASE_TREE, WRITTEN
from pipeline.project.files import PROVENANCE
from pipeline.project.packages.manifest import (
    CRATE,
    MANIFEST,
    REPLIES,
    Manifest,
    PackagedModel,
    crate,
    is_corpus_folder,
    is_plain,
)
from pipeline.project.project import ProjectFolder
from pipeline.project.wording import DOMAINS, PROMPTS

Entries = dict[str, Path | bytes]


@dataclass(frozen=True)
class Package:
    path: Path
    files: int
    has_own_sources: bool


def pack(project: ProjectFolder, archive: Path, published: str, note: str) -> Package:
    built = Built(project)
    with project.workspace.locked(), TemporaryDirectory() as scratch:
        _check_finished(built)
        replies = Path(scratch, REPLIES)
        with built.cache() as cache, replies.open("wb") as file:
            for key in _keys(built, cache):
                line = json.dumps({"key": key, "entry": cache.get(key)}, ensure_ascii=False)
                file.write(line.encode() + b"\n")
        entries = dict(sorted({**_inputs(built), **_outputs(built), REPLIES: replies}.items()))
        if odd := next((entry for entry in entries if not is_plain(entry)), None):
            raise KaojuError(
                "this name cannot be unpacked on every system", "rename it.", Path(odd)
            )
        manifest = Manifest(
            project=project.name,
            note=note,
            cast={role: PackagedModel.of(model) for role, model in project.role_models.items()},
            files={entry: _digest(content) for entry, content in entries.items()},
        )
        built_by = built.read(PROVENANCE).tools["kaoju"]
        description = crate(manifest, project.settings.idea, published, built_by)
        entries[MANIFEST] = manifest.model_dump_json(indent=2).encode()
        entries[CRATE] = json.dumps(description, ensure_ascii=False, indent=2).encode()
        _write_zip(archive, entries)
    has_own = bool(project.sources.files or project.scholarship.files)
    return Package(archive, len(manifest.files), has_own_sources=has_own)


def _check_finished(built: Built) -> None:
    """What `doit clean` dropped is not packed, and so is not missed."""
    built.read(PROVENANCE)
    dropped = [
        t.name
        for job in built.jobs.values()
        for t in job.step.targets
        if t.disposable and not built.has(t)
    ]
    for task in task_statuses(built.jobs.values()):
        reasons = [r for r in task.reasons if not any(name in r for name in dropped)]
        if task.state == "stale" and reasons:
            raise KaojuError(
                f"the project is not up to date, so its package would not replay: {task.task}: {reasons[0]}",
                f"run 'kaoju build {built.project.name}' first.",
            )


def _name(project: ProjectFolder, file: Path) -> str:
    return file.relative_to(project.workspace.root).as_posix()


def _inputs(built: Built) -> Entries:
    project, settings = built.project, built.project.settings
    entries: Entries = {_name(project, project.lock): Lock(edition=project.edition).render()}
    entries[_name(project, project.file)] = project.file
    # A path of this computer gives way to a place in the package.
    moved = {
        n: a.path.name
        for n, a in project.attachments.items()
        if settings.named_files[n] != a.path.name
    }
    corpus = Path(settings.corpus).as_posix()
    if not is_corpus_folder(corpus):
        corpus = moved["corpus"] = DEFAULT_CORPUS
    if moved:
        fields = settings.model_dump(mode="json", exclude_unset=True)
        entries[_name(project, project.file)] = dump_settings(fields | moved).encode()
    for file in (*project.references.paths, *(a.path for a in project.attachments.values())):
        entries[_name(project, project.folder / file.name)] = file
    for name, file in project.selection.files.items():
        entries[f"{corpus}/{name.removeprefix('kanripo/')}"] = file
    for repository, commit in project.source_commits.items():
        if commit:
            entries[f"{corpus}/{repository}/{SOURCE_RECORD}"] = source_record(repository, commit)
    edits = [
        job.guard.edit_of(t) for job in built.jobs.values() for t in job.step.targets if t.editable
    ]
    own = [
        *project.sources.files.values(),
        *project.scholarship.files.values(),
        *project.figures.files.values(),
        *project.search.files.values(),
        *project.snapshots.files.values(),
        *edits,
        project.edits / EDITS,
        *project.lists,
        project.approval,
    ]
    entries |= {_name(project, file): file for file in own if file.is_file()}
    entries[f"{DOMAINS}/{project.domain.path.name}"] = project.domain.path
    prompts = [file for job in built.jobs.values() for file in job.prompts]
    project.wording.check_intact([*prompts, project.domain.path])
    return entries | {f"{PROMPTS}/{file.name}": file for file in prompts}


def _outputs(built: Built) -> Entries:
    made = [built.project.outputs / WRITTEN]
    for job in built.jobs.values():
        if tree := job.step.tree:
            outputs, edits = built.project.outputs, built.project.edits
            made += [*tree.files(outputs).values(), *tree.files(edits).values()]
            made += [edits / tree.register, outputs / FIRST_RELEASE_TREE]
        for output in job.step.outputs:
            made += (
                []
                if output.disposable
                else [built.project.stored(output), job.guard.beside(output)]
            )
    return {_name(built.project, file): file for file in made if file.is_file()}


def _keys(built: Built, cache: ReplyCache) -> list[str]:
    """List the replies that this project used. The cache may hold those of others too."""
    keys = {reply.key for origin in built.origins.values() for reply in origin.replies}
    keys |= {origin.base for origin in built.origins.values() if origin.base}
    revised = REVISIONS.read(built.project.revisions.path).revisions
    keys |= {key for revision in revised for key in revision.replies if key in cache}
    batches: Counter[str] = Counter()
    for key in _verdict_keys(built, cache):
        if key not in keys and (entry := cache.get(key)):
            batches[entry["exchange"]] += 1
        keys.add(key)
    if missing := sorted(key for key in keys if key not in cache):
        raise KaojuError(
            f"the cache lacks {len(missing):,} replies that the project used, such as {missing[0]}",
            f"run 'doit forget --all', then 'kaoju build {built.project.name}', which asks for them again.",
        )
    # A batch that also held another project's passages or themes is not this one's to publish.
    keys.update(
        key for key, count in batches.items() if (cache.get(key) or {}).get("verdicts") == count
    )
    return sorted(keys)


def _verdict_keys(built: Built, cache: ReplyCache) -> Iterator[str]:
    if by_role := built.verdicts(cache):
        for _, passage, themes in built.assignments():
            yield from (verdicts.key(passage, t) for verdicts in by_role.values() for t in themes)


def _open(content: Path | bytes) -> IO[bytes]:
    return content.open("rb") if isinstance(content, Path) else io.BytesIO(content)


def _digest(content: Path | bytes) -> str:
    return sha256_of(content) if isinstance(content, Path) else hashlib.sha256(content).hexdigest()


def _write_zip(archive: Path, entries: Entries) -> None:
    with replacing(archive) as file, zipfile.ZipFile(file, "w") as package:
        for name, content in sorted(entries.items()):
            entry = zip_entry(name)
            entry.file_size = content.stat().st_size if isinstance(content, Path) else len(content)
            with _open(content) as source, package.open(entry, "w") as destination:
                shutil.copyfileobj(source, destination)
