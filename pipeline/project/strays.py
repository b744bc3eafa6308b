"""What is in a project's folder and is not read."""

from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from pipeline.contracts.errors import KaojuError
from pipeline.corpus.documents.folder import is_litter
from pipeline.paper.files import SCHOLARSHIP_FOLDER
from pipeline.project.project import ProjectFolder

_BACKUPS = (".bak", ".sav", ".swp", ".tmp", "~")
_NO_USE = (
    "a text belongs in sources/, and a style or a template must be named in project.yaml. To keep "
    "it here unread, begin its name with _"
)


def strays_of(project: ProjectFolder) -> list[str]:
    """A sentence for each. There are none while the project's first step has a fault to report."""
    with suppress(KaojuError, OSError):
        found = {**dict(_unknown(project)), **project.sources.passed_over}
        found |= project.figures.passed_over | project.scholarship.passed_over
        return [f"{path.as_posix()} is not read: {why}." for path, why in found.items()]
    return []


def _unknown(project: ProjectFolder) -> Iterator[tuple[Path, str]]:
    fixed = [
        *(project.file, project.lock, project.approval, project.sources_folder, project.edits),
        *(project.figures.folder, project.folder / SCHOLARSHIP_FOLDER),
        *(project.fetch_folder, project.search.folder, project.snapshots.folder),
        *project.lists,
    ]
    named = (attachment.path for attachment in project.attachments.values())
    read = [*fixed, *named, *project.references.paths, *project.references.passed_over]
    known = [file for file in read if file.exists()]
    for path in sorted(project.folder.iterdir()):
        if is_litter(path) or path.name.startswith("_") or path.name.endswith(_BACKUPS):
            continue
        if not path.exists():
            yield path, "it is a link to nothing. Put the file itself there"
        elif path == project.sources_folder and path.is_file():
            yield path, "it must be a folder, with your texts in it"
        elif any(path.samefile(file) or path in file.parents for file in known):
            continue
        elif meant := get_close_matches(path.name.lower(), [file.name for file in fixed], 1, 0.8):
            yield path, f"Kaoju looks for the name {meant[0]}"
        else:
            yield path, _NO_USE
