"""A step of `dodo.py` in one project: what it reads, and how it is run."""

import logging
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from pipeline.build.graph import Graph, Input, Step
from pipeline.build.progress import Watcher
from pipeline.build.shipped import shipped_graph
from pipeline.contracts.artifact import Artifact, Chained, Joined
from pipeline.contracts.errors import KaojuError, check_unicode
from pipeline.contracts.receipts import RECEIPTS
from pipeline.llm.policy import Policy
from pipeline.manuscript.files import DRAFT
from pipeline.project.edits import EditGuard
from pipeline.project.project import ProjectFolder
from pipeline.project.renames import warn_of_leftovers
from pipeline.project.staleness import Staleness
from pipeline.project.strays import strays_of

log = logging.getLogger(__name__)

_OF_THE_EDITION = ("rules", "theme_limit")


def jobs_of(project: ProjectFolder, graph: Graph | None = None) -> list["Job"]:
    """In the order of `dodo.py`, with those that are turned off."""
    with suppress(KaojuError, OSError):  # the tasks report it
        warn_of_leftovers(project)
    jobs, guard, made = [], EditGuard(project), frozenset[str]()
    for step in (graph or shipped_graph()).steps_for(article=project.is_article):
        if step.kind in ("any", project.kind):
            jobs.append(job := Job(step, project, guard, made))
            made |= set() if job.is_off else {output.name for output in step.outputs}
    return jobs


@dataclass(frozen=True)
class Job:
    step: Step
    project: ProjectFolder
    guard: EditGuard
    available: frozenset[str]
    """What the project's earlier steps make. The function is given None for any other input."""

    @property
    def task(self) -> str:
        return f"{self.step.id}:{self.project.name}"

    @cached_property
    def is_off(self) -> bool:
        try:
            return bool(self.step.only_if and not self.project.setting(self.step.only_if))
        except (KaojuError, OSError):  # the tasks report it
            return False

    @property
    def targets(self) -> list[Path]:
        return [] if self.is_off else [*map(self.project.path, self.step.targets)]

    # What it reads

    @cached_property
    def settings(self) -> dict[str, Any]:
        return {
            name: self._carried() if name == "carried" else self.project.setting(name)
            for name in self.step.settings
        }

    @property
    def plain_settings(self) -> dict[str, Any]:
        """Without files, which count by their content, and rules, which the edition stands for."""
        plain = {
            n: v
            for n, v in self.settings.items()
            if n not in _OF_THE_EDITION and not hasattr(v, "files")
        }
        if self.step.patch and self.project.settings.afresh:
            plain["afresh"] = self.project.settings.afresh
        return dict(to_jsonable_python(plain, exclude_none=True))

    @property
    def inputs(self) -> dict[str, Path]:
        """The outputs and sources that it must have, by names that hold in any folder."""
        inputs = self._paths(self.step.artifacts_read)
        for value in self.settings.values():
            inputs |= getattr(value, "files", {})
        return inputs

    @property
    def current_optional_files(self) -> dict[str, Path]:
        """Those that are as their step made them, from files that are current in their turn."""
        wanted = self._paths(self.step.optional_artifacts)
        found = {
            artifact.name: receipt
            for artifact in self.step.optional_artifacts
            if artifact.name in wanted
            and artifact.name.startswith(RECEIPTS)
            and (receipt := self.project.receipt(artifact))
        }
        made = {
            n: (receipt, one) for receipt in found.values() for n, one in receipt.outputs.items()
        }

        @cache
        def is_current(name: str) -> bool:
            (receipt, output), on_disk = made[name], self.guard.digest(self.project.output(name))
            is_there = on_disk == output.sha256 or not (on_disk or name in wanted)
            sources = ((i, digest) for i, digest in receipt.recipe.inputs.items() if i in made)
            return is_there and all(made[i][1].sha256 == d and is_current(i) for i, d in sources)

        current = {
            name
            for own_name, receipt in found.items()
            if all(map(is_current, receipt.outputs))
            for name in (own_name, *receipt.outputs)
        }
        return {name: path for name, path in wanted.items() if name in current}

    @cached_property
    def prompts(self) -> list[Path]:
        return self.project.wording.prompts_used(self.step.prompts)

    def arguments(self, optional_files: Mapping[str, Path]) -> list[Any]:
        """Its inputs, read. An optional one that is not among these files is None, or left out."""
        files = self._paths(self.step.artifacts_read) | dict(optional_files)

        def read(source: Input) -> Any:
            if isinstance(source, Joined):
                return Chained([read(part) for part in source.parts if part.name in files])
            return source.read(files[source.name]) if source.name in files else None

        return [*map(read, (*self.step.inputs, *self.step.optional))]

    def dependencies(self) -> dict[str, list[str]]:
        _ = self.project.edition  # first, for a newer Kaoju's settings would pass for mistakes
        if self.is_off:
            return {}
        _ = self.step.roles and self.project.approved_models
        inputs = self.inputs
        for name in inputs:
            if not name.isprintable():
                check_unicode(inputs[name])
        receipts = [name for name in inputs if name.startswith(RECEIPTS)]
        after = self.step.after if self._paths(self.step.optional_artifacts) else ()
        return {
            "file_dep": [path.as_posix() for name, path in inputs.items() if name not in receipts],
            "task_dep": [f"{Path(name).stem}:{self.project.name}" for name in receipts],
            "setup": [f"{step}:{self.project.name}" for step in after],
        }

    def _carried(self) -> list[str]:
        """So that a new trial does not take from an edited draft the counter-evidence it quotes."""
        try:
            edit = self.guard.persons_version(DRAFT)
            return DRAFT.read(edit).counter_evidence() if edit else []
        except KaojuError:  # the draft's own step reports it
            return []

    def _paths(self, artifacts: Iterable[Artifact[Any]]) -> dict[str, Path]:
        return {a.name: self.project.stored(a) for a in artifacts if a.name in self.available}

    # What doit has it do

    def reasons(self, state: Mapping[str, Any], *, retry: bool = False) -> list[str]:
        return Staleness(self).reasons(state, retry=retry)

    def begin(self) -> None:
        self.project.pin()
        for stray in strays_of(self.project):
            log.warning("%s", stray)

    def run(self, policy: Policy, watch: Watcher) -> None:
        if not self.is_off:
            from pipeline.project.execution import execute

            return execute(self, policy, watch)
        for output in self.leftovers():  # it would pass for current
            self.guard.withdraw(output)
        self.guard.drop_first_release_receipt(self.step.receipt)
        return self.guard.withdraw_tree(self.step.tree) if self.step.tree else None

    def clean(self, dryrun: bool) -> None:
        for target in self.step.targets:
            if target.disposable and not (dryrun or self.is_off):
                self.project.path(target).unlink(missing_ok=True)

    def leftovers(self) -> list[Artifact[Any]]:
        return [output for output in self.step.outputs if self.project.stored(output).exists()]
