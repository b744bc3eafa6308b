"""Hash the code behind a stage, so that an upgrade rebuilds what it could change."""

import hashlib
import os
import re
from functools import cache
from importlib.metadata import version
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_TOOLS = (
    "kaoju",
    "pypandoc-binary",
    "python-docx",
    "lxml",
    "PyYAML",
    "Jinja2",
    "OpenCC",
    "pypdfium2",
    "bibtexparser",
    "pylatexenc",
    "XlsxWriter",
    "lunar-python",
)
_IMPORT = re.compile(r"^ *from pipeline\.?([\w.]*) import ([\w, ]*)", re.MULTILINE)
_DATA = re.compile(r"""Phrasebook\("(\w+)"\)|"([\w.]+\.txt|styles|assets)\"""")


@cache
def tool_versions() -> dict[str, str]:
    """The distributions that shape the bytes of an output."""
    versions = {name: version(name) for name in _TOOLS}
    if override := os.environ.get("PYPANDOC_PANDOC"):
        versions["pandoc of PYPANDOC_PANDOC"] = _version_of(override)
    return versions


def _version_of(program: str) -> str:
    import subprocess

    return (
        subprocess.run([program, "--version"], capture_output=True, check=False)
        .stdout.decode()
        .partition("\n")[0]
        .strip()
    )


def module_of(stage: str) -> str:
    """A stage is in `pipeline.stages`, or in a subpackage beside that."""
    module = stage.rpartition(".")[0]
    return f"stages.{module}" if _module_file(f"stages.{module}").is_file() else module


@cache
def logic_digest(module: str) -> str:
    """Cover the module, all that it imports from Kaoju, and the data files that those name."""
    files: set[Path] = set()
    new = {_module_file(module)}
    while new:
        files |= new
        new = {used for file in new for used in _uses(file)} - files
    return hashlib.sha256(b"\0".join(_content(file) for file in sorted(files))).hexdigest()


def _module_file(module: str) -> Path:
    path = _PACKAGE.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


@cache
def _content(file: Path) -> bytes:
    return file.read_bytes()


@cache
def _uses(file: Path) -> list[Path]:
    if file.suffix != ".py":
        return []
    source = _content(file).decode()
    used = []
    for module, names in _IMPORT.findall(source):
        used.append(path := _module_file(module))
        if path.name == "__init__.py":
            used += [_module_file(f"{module}.{name.strip()}") for name in names.split(",")]
    for phrasebook, data in _DATA.findall(source):
        path = _PACKAGE / "templates" / f"{phrasebook}.j2" if phrasebook else file.parent / data
        used += path.iterdir() if path.is_dir() else [path]
    return [path for path in dict.fromkeys(used) if path.is_file()]
