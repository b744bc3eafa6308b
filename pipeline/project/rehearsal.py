"""A copy of all that a build writes, on which one can be tried."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from pipeline.contracts.errors import unlogged
from pipeline.llm.cache import mend
from pipeline.project.history import Store
from pipeline.project.project import ProjectFolder
from pipeline.project.workspace import WorkspaceFolder

log = logging.getLogger(__name__)


@contextmanager
def rehearsal(project: ProjectFolder) -> Iterator[ProjectFolder]:
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        workspace = WorkspaceFolder(project.workspace.root, Path(scratch))
        copy = ProjectFolder(workspace, project.name)
        for folder, destination in (
            (project.outputs, copy.outputs),
            (project.edits, copy.edits),
            (project.workspace.replies, workspace.replies),
            (project.workspace.state, workspace.state),
            (project.history.parent, copy.history.parent),
            (Store(project.workspace).folder, Store(workspace).folder),
        ):
            if folder.is_dir():
                # Without Word's marks of an open file, which would stop the build.
                open_marks = shutil.ignore_patterns("~$*", ".~lock.*")
                shutil.copytree(
                    folder, destination, ignore=open_marks, copy_function=shutil.copyfile
                )
        with unlogged():
            was_ruined = mend(workspace.replies)
        if was_ruined:
            log.warning(
                "%s is damaged. This counts on what a build will salvage of it.",
                project.workspace.replies,
            )
        copy.write_lock(project.edition)
        yield copy
