"""Rebuild a package from its replies alone, and compare the result with its outputs."""

import shutil
from contextlib import chdir, suppress
from dataclasses import dataclass
from pathlib import Path

from pipeline.build.guard import WRITTEN
from pipeline.build.logic import tool_versions
from pipeline.build.packages.unpacking import PACKAGED, unpack
from pipeline.build.project import Project
from pipeline.build.running import run_build
from pipeline.contracts.artifacts import PROVENANCE
from pipeline.contracts.files import sha256_of
from pipeline.errors import KaojuError
from pipeline.llm.policy import Policy


@dataclass(frozen=True)
class Replay:
    project: str
    note: str
    folder: Path
    reproduced: bool
    """Whether every output came out the same, apart from the versions in the provenance."""
    identical: list[str]
    different: list[str]
    not_rebuilt: list[str]
    tools: dict[str, dict[str, str | None]]
    """Each tool whose version differs: `then` and `now`."""


def replay(archive: Path, folder: Path | None) -> Replay:
    folder = folder or _default_folder(archive)
    if _contents(folder, archive):
        raise KaojuError("the folder is not empty", "name a new one with --into DIR.", folder)
    try:
        manifest = unpack(archive, folder)
    except (KaojuError, OSError):
        for entry in _contents(folder, archive):  # all of it is ours: the folder was empty
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        raise
    project = Project(manifest.project)
    with chdir(folder):
        finished = run_build(project.name, policy=Policy(frozen=True)) == 0
        outputs = {
            n: h for n, h in manifest.files.items() if Path(n).is_relative_to(project.outputs)
        }
        rebuilt = {name: sha256_of(Path(name)) for name in outputs if Path(name).is_file()}
        different = [name for name, digest in rebuilt.items() if digest != outputs[name]]
        tools, only_tools = _compare_provenance(project)
        if rebuilt == outputs:
            shutil.rmtree(PACKAGED, ignore_errors=True)
    name_the_tools = {project.path(PROVENANCE).as_posix(), (project.outputs / WRITTEN).as_posix()}
    excused = name_the_tools if only_tools else set()
    return Replay(
        project=project.name,
        note=manifest.note,
        folder=folder,
        reproduced=finished
        and bool(outputs)
        and rebuilt.keys() == outputs.keys()
        and set(different) <= excused,
        identical=[name for name in rebuilt if name not in different],
        different=different,
        not_rebuilt=[name for name in outputs if name not in rebuilt],
        tools=tools,
    )


def _default_folder(archive: Path) -> Path:
    return Path(archive.stem) if _contents(Path(), archive) else Path()


def _contents(folder: Path, archive: Path) -> list[Path]:
    entries = folder.iterdir() if folder.exists() else ()
    return [entry for entry in entries if entry.resolve() != archive.resolve()]


def _compare_provenance(project: Project) -> tuple[dict[str, dict[str, str | None]], bool]:
    """Return the tools that differ, and whether nothing else in the provenance does."""
    now, path = tool_versions(), project.path(PROVENANCE)
    tools: dict[str, dict[str, str | None]] = {}
    with suppress(KaojuError, OSError):
        packaged = PROVENANCE.read(PACKAGED / path)
        for tool in sorted({*packaged.tools, *now}):
            if packaged.tools.get(tool) != now.get(tool):
                tools[tool] = {"then": packaged.tools.get(tool), "now": now.get(tool)}
        return tools, packaged.model_copy(update={"tools": now}) == PROVENANCE.read(path)
    return tools, False
