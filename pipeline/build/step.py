"""A step of `dodo.py`, and the job of running it for one project."""

import importlib
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from inspect import iscoroutinefunction
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from pydantic_core import to_jsonable_python

from pipeline.build import workspace
from pipeline.build.guard import Guard
from pipeline.build.logic import logic_digest
from pipeline.build.project import Project, Setting
from pipeline.build.settings import read_environment
from pipeline.contracts.artifacts import Artifact, Chained, Joined
from pipeline.contracts.files import replacing
from pipeline.contracts.settings import Role
from pipeline.errors import KaojuError

if TYPE_CHECKING:
    from pipeline.llm.usage import Observer


Input = Artifact[Any] | Joined[Any]


@runtime_checkable
class FileSet(Protocol):
    """A setting that stands for files, which count by their content."""

    @property
    def files(self) -> list[Path]: ...


@dataclass(frozen=True)
class Step:
    stage: str
    """A function of `pipeline.stages`, by name, so that it is imported only when it must run."""
    targets: Sequence[Artifact[Any]]
    inputs: Sequence[Input] = ()
    settings: Sequence[Setting] = ()
    roles: Sequence[Role] = ()
    prompts: Sequence[str] = ()


@dataclass(frozen=True)
class Job:
    step: Step
    project: Project
    guard: Guard

    @cached_property
    def settings(self) -> dict[str, object]:
        return {name: self.project.setting(name) for name in self.step.settings}

    @property
    def files(self) -> list[Path]:
        """Every file that the job reads."""
        inputs = (i.parts if isinstance(i, Joined) else [i] for i in self.step.inputs)
        file_sets = [value for value in self.settings.values() if isinstance(value, FileSet)]
        return [
            *(self.project.path(artifact) for parts in inputs for artifact in parts),
            *(file for file_set in file_sets for file in file_set.files),
            *workspace.prompts_used(self.step.prompts),
        ]

    @cached_property
    def signature(self) -> dict[str, str]:
        """All else that its targets depend on, under names that a user would know."""
        module, _, _ = self.step.stage.partition(".")
        values = {f"setting {n}": v for n, v in self.settings.items() if not isinstance(v, FileSet)}
        values["code"] = logic_digest(f"stages.{module}")
        for role in self.step.roles:
            settings = self.project.cast[role]
            values[f"model {role}"] = [settings.identity, settings.context]
            values["code of the providers"] = logic_digest("llm.door")
        return {name: json.dumps(to_jsonable_python(value)) for name, value in values.items()}

    def run(self, observer: "Observer") -> None:
        for target in self.step.targets:
            self.guard.keep_changes(target)
        module, _, name = self.step.stage.partition(".")
        stage = getattr(importlib.import_module(f"pipeline.stages.{module}"), name)
        inputs = [self._read(source) for source in self.step.inputs]
        with self._naming_files():
            if iscoroutinefunction(stage):
                import asyncio

                asyncio.run(self._run_with_models(stage, inputs, observer))
            else:
                self._write(stage(*inputs, **self.settings))

    async def _run_with_models(
        self, stage: Any, inputs: list[object], observer: "Observer"
    ) -> None:
        from pipeline.llm.door import Door
        from pipeline.llm.prompts import Prompts

        cast = {role: self.project.cast[role] for role in self.step.roles}
        prompts = Prompts(workspace.prompt_files())
        async with Door(cast, read_environment(), prompts, workspace.REPLIES, observer) as models:
            self._write(await stage(*inputs, **self.settings, models=models))

    def _read(self, source: Input) -> Any:
        if isinstance(source, Joined):
            return Chained([self._read(part) for part in source.parts])
        return source.read(self.project.path(source))

    def _write(self, result: Any) -> None:
        """Make every target in full before any is replaced."""
        targets = self.step.targets
        values = result if len(targets) > 1 else [result]
        made = [path.with_name(f".{path.name}.new") for path in map(self.project.path, targets)]
        try:
            _write_together(made, [t.encode(v) for t, v in zip(targets, values, strict=True)])
            for target, file in zip(targets, made, strict=True):
                self.guard.commit(target, file)
        finally:
            for file in made:
                file.unlink(missing_ok=True)

    @contextmanager
    def _naming_files(self) -> Iterator[None]:
        """A stage knows a file only by its contract name; give the user its path."""
        try:
            yield
        except KaojuError as error:
            if isinstance(error.file, str):
                error.file = self.project.outputs / error.file
            raise


def _write_together(paths: Sequence[Path], streams: Sequence[Iterable[bytes]]) -> None:
    """Take from the streams in turn, since they may be fed by one pass over the books."""
    with ExitStack() as stack:
        files = [stack.enter_context(replacing(path)) for path in paths]
        for chunks in zip_longest(*streams, fillvalue=b""):
            for file, chunk in zip(files, chunks, strict=True):
                file.write(chunk)
