"""A step of `dodo.py`, and what it depends on in one project."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from pydantic_core import to_jsonable_python

from pipeline.build import workspace
from pipeline.build.guard import Guard
from pipeline.build.logic import logic_digest, module_of, tool_versions
from pipeline.build.project import Project, Setting
from pipeline.build.tree import Tree, TreeKind
from pipeline.contracts.artifacts import DRAFT, receipt_of
from pipeline.contracts.formats import Artifact, Joined
from pipeline.contracts.provenance import Receipt
from pipeline.contracts.settings import Role
from pipeline.errors import KaojuError

Input = Artifact[Any] | Joined[Any]


@runtime_checkable
class FileSet(Protocol):
    """A setting that stands for files, which count by their content."""

    @property
    def files(self) -> dict[str, Path]: ...


@dataclass(frozen=True)
class Step:
    stage: str
    """A function, by name, so that it is imported only when it must run."""
    targets: Sequence[Artifact[Any]]
    inputs: Sequence[Input] = ()
    settings: Sequence[Setting] = ()
    roles: Sequence[Role] = ()
    prompts: Sequence[str] = ()
    optional: Sequence[Input] = ()
    """Read after the inputs if they are there and current, but never built for this step's sake."""
    only_if: Setting | None = None
    """The setting that turns it off."""
    tree: TreeKind | None = None
    """What its first target unfolds into. The stage is given it too."""

    @cached_property
    def receipt(self) -> Artifact[Iterable[Receipt]]:
        return receipt_of(self.stage)

    @property
    def leaves_receipt(self) -> bool:
        """The step that gathers the receipts needs none."""
        return "tools" not in self.settings

    @property
    def outputs(self) -> list[Artifact[Any]]:
        return [*self.targets, self.receipt] if self.leaves_receipt else [*self.targets]

    @property
    def artifacts_read(self) -> list[Artifact[Any]]:
        return _artifacts(self.inputs)

    @property
    def optional_artifacts(self) -> list[Artifact[Any]]:
        return _artifacts(self.optional)


def _artifacts(inputs: Sequence[Input]) -> list[Artifact[Any]]:
    return [a for i in inputs for a in (i.parts if isinstance(i, Joined) else [i])]


@dataclass(frozen=True)
class Job:
    step: Step
    project: Project
    guard: Guard
    absent: frozenset[str] = frozenset()
    """The outputs of earlier steps that are turned off. The stage is given None for them."""

    @property
    def is_off(self) -> bool:
        try:
            return bool(self.step.only_if and not self.project.setting(self.step.only_if))
        except (KaojuError, OSError):  # the tasks report it
            return False

    @cached_property
    def settings(self) -> dict[str, Any]:
        return {
            name: self._carried() if name == "carried" else self.project.setting(name)
            for name in self.step.settings
        }

    @property
    def plain_settings(self) -> dict[str, Any]:
        plain = {n: value for n, value in self.settings.items() if not isinstance(value, FileSet)}
        return dict(to_jsonable_python(plain, exclude_none=True))

    @cached_property
    def inputs(self) -> dict[str, Path]:
        """The outputs and sources that the job reads, by names that hold in any folder."""
        inputs = self._paths(self.step.artifacts_read)
        for value in self.settings.values():
            inputs |= value.files if isinstance(value, FileSet) else {}
        return inputs

    @cached_property
    def optional_files(self) -> dict[str, Path]:
        return self._paths(self.step.optional_artifacts)

    @cached_property
    def prompts(self) -> list[Path]:
        return workspace.prompts_used(self.step.prompts)

    @cached_property
    def file_dep(self) -> list[str]:
        return [file.as_posix() for file in (*self.inputs.values(), *self.prompts)]

    @property
    def signature(self) -> dict[str, str]:
        """All else that its targets depend on, under names that a user would know."""
        optional = {
            name: str(self.guard.digest(path)) for name, path in self.optional_files.items()
        }
        return self._lasting_signature | optional

    @cached_property
    def _lasting_signature(self) -> dict[str, str]:
        values = {f"the setting {name}": value for name, value in self.plain_settings.items()}
        code = [module_of(self.step.stage), "contracts.artifacts"]
        if self.step.roles:
            code.append("llm.door")
        values["Kaoju's code for this step"] = [logic_digest(name) for name in code]
        values["the version of a tool"] = tool_versions()
        for role in self.step.roles:
            settings = self.project.approved_cast[role]
            values[f"the model of {role}"] = [settings.identity, settings.context]
        return {name: json.dumps(value, sort_keys=True) for name, value in values.items()}

    @property
    def has_unresolved(self) -> bool:
        try:
            return any(
                target.has_failures(target.read(self.project.path(target)))
                for target in self.step.targets
                if target.has_failures
            )
        except (KaojuError, OSError):  # missing or damaged, and so to be made anew in any case
            return True

    @property
    def disturbances(self) -> list[str]:
        found = [*map(self.guard.disturbance, self.step.outputs)]
        return [*filter(None, (*found, self.tree.disturbance() if self.tree else None))]

    @property
    def tree(self) -> Tree | None:
        kind, project = self.step.tree, self.project
        return kind(project.outputs, project.edits, self.guard.aside) if kind else None

    def _carried(self) -> list[str]:
        """So that a new trial does not take from an edited draft the counter-evidence it quotes."""
        try:
            edit = self.guard.persons_version(DRAFT)
            return DRAFT.read(edit).counter_evidence() if edit else []
        except KaojuError:  # the draft's own step reports it
            return []

    def _paths(self, artifacts: Iterable[Artifact[Any]]) -> dict[str, Path]:
        return {a.name: self.project.path(a) for a in artifacts if a.name not in self.absent}
