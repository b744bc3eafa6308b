"""The last words of a build: what it made, what it cost, and what deserves a look."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.build.project import Project
from pipeline.contracts.artifacts import ANNEX, ATTENTION, CARDS, REPORT, RESULT
from pipeline.templating import Phrasebook

if TYPE_CHECKING:
    from pipeline.llm.usage import Usage

say = Phrasebook("terminal")


def what_was_made(project: Project, made: Collection[str], *, finished: bool) -> str:
    """`made` has the targets of the tasks that ran, in their order."""
    annex = project.path(ANNEX)
    annexed = [ANNEX.read(annex).summary] if annex.as_posix() in made else []
    return "\n".join([*annexed, _product(project, made, finished=finished)])


def _product(project: Project, made: Collection[str], *, finished: bool) -> str:
    if finished and project.kind == "decision":
        return say("decided", project=project, result=RESULT.read(project.path(RESULT)))
    if finished:
        attention = ATTENTION.read(project.path(ATTENTION))
        return say("finished", project=project, folder=project.outputs.as_posix(), seen=attention)
    views = [project.path(view).as_posix() for view in (REPORT, CARDS)]
    readable = [file for file in made if Path(file).parent == project.outputs and file not in views]
    return say(
        "stopped",
        project=project,
        file=readable[-1] if readable else None,
        report=views[0] if views[0] in made else None,
    )


def what_it_cost(spent: Sequence["Usage"]) -> str:
    return say("cost", spent=spent)
