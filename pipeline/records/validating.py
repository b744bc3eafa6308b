"""Know files of rules and cases wherever they lie, and check each against the tree around it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from pipeline.contracts.faults import Fault
from pipeline.contracts.files import MAX_SETTINGS_BYTES, read_text
from pipeline.errors import KaojuError
from pipeline.records.checking import FOLDERS, check_tree
from pipeline.records.tree import SUFFIXES, record_files

_RECORD = re.compile(r"R\d+.*\.ya?ml|C\d+.*\.jsonl", re.IGNORECASE)


def is_record(file: Path) -> bool:
    is_in_a_tree = _root_of(file) != file.resolve().parent and file.suffix.lower() in SUFFIXES
    return is_in_a_tree or bool(_RECORD.fullmatch(file.name))


def faults_of(files: Iterable[Path]) -> list[Fault]:
    trees = defaultdict(list)
    for file in files:
        trees[_root_of(file)].append(file)
    return [fault for root, members in trees.items() for fault in _in_one_tree(root, members)]


def _root_of(file: Path) -> Path:
    """The folder that holds `rules/` and `cases/`; outside such a tree, the file's own."""
    folder = file.resolve().parent
    top = folder.parent if folder.parent.name in ("rules", "cases") else folder
    return top.parent if top.name in ("rules", "cases") or top.name in FOLDERS else folder


def _in_one_tree(root: Path, files: list[Path]) -> list[Fault]:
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
