"""Run a job: read its inputs, call its stage, and commit what comes back with a receipt."""

import asyncio
import importlib
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline.build import workspace
from pipeline.build.fingerprints import Fingerprints
from pipeline.build.guard import undo_hint
from pipeline.build.logic import module_of
from pipeline.build.reading import arguments_of
from pipeline.build.settings import read_environment, workspace_settings
from pipeline.build.step import Job
from pipeline.contracts.files import replacing
from pipeline.contracts.formats import Artifact
from pipeline.contracts.provenance import Made, Receipt, Recipe
from pipeline.errors import KaojuError
from pipeline.llm.policy import Policy

if TYPE_CHECKING:
    from pipeline.llm.door import Door
    from pipeline.llm.usage import Observer

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Performance:
    job: Job
    fingerprints: Fingerprints
    observer: "Observer"
    policy: Policy

    def run(self) -> None:
        job = self.job
        for target in job.step.targets:
            job.guard.keep_changes(target)
        self._warn_of_lost_models()
        module = importlib.import_module(f"pipeline.{module_of(job.step.stage)}")
        stage = getattr(module, job.step.stage.rpartition(".")[2])
        inputs, files = arguments_of(job)
        recipe = self._recipe(files)
        with self._naming_files():
            if job.step.roles:
                asyncio.run(self._run_with_models(stage, inputs, recipe))
            elif tree := job.tree:
                seen = tree.changes()
                self._finish(result := stage(*inputs, **job.settings, tree=tree), recipe)
                tree.unfold(result[0], seen)
            else:
                self._finish(stage(*inputs, **job.settings), recipe)

    async def _run_with_models(self, stage: Any, inputs: list[object], recipe: Recipe) -> None:
        from pipeline.llm.door import Door
        from pipeline.llm.prompts import Prompts

        cast = {role: self.job.project.cast[role] for role in self.job.step.roles}
        self.policy.project = self.job.project.name
        self.policy.budget = self.policy.budget or workspace_settings().budget
        prompts = Prompts(workspace.prompt_files())
        door = Door(
            cast, read_environment(), prompts, workspace.REPLIES, self.observer, self.policy
        )
        async with door:
            self._finish(await stage(*inputs, **self.job.settings, models=door), recipe, door)

    def _warn_of_lost_models(self) -> None:
        """A variable that was set in another terminal must not quietly cost a paper its model."""
        step, project = self.job.step, self.job.project
        unset = [
            role
            for role in step.roles
            if not (project.cast[role].provider or project.cast[role].base_url)
        ]
        with suppress(KaojuError, OSError):
            for receipt in step.receipt.read(project.path(step.receipt)) if unset else ():
                for role in unset:
                    if model := receipt.recipe.models.get(role, {}).get("model"):
                        log.warning(
                            "%s was played by %s, but no model is set now, so it works offline. "
                            "Set the model again to get its work back from the cache.",
                            *(role, model),
                        )

    def _recipe(self, files: dict[str, Path]) -> Recipe:
        job, cast = self.job, {role: self.job.project.cast[role] for role in self.job.step.roles}
        prompts = job.prompts if any(not model.offline for model in cast.values()) else []
        return Recipe(
            stage=job.step.stage,
            inputs={name: str(self.fingerprints.of(file)) for name, file in files.items()},
            prompts={file.name: str(self.fingerprints.of(file)) for file in prompts},
            settings=job.plain_settings,
            models={role: model.identity for role, model in cast.items()},
            replies=[],
            verdicts={},
        )

    def _finish(self, result: Any, recipe: Recipe, door: "Door | None" = None) -> None:
        step = self.job.step
        made = self._write(step.targets, result if len(step.targets) > 1 else [result])
        if door:  # only now, since verdicts are read as they are written
            used = {"replies": door.replies_used, "verdicts": door.verdicts_used}
            recipe = recipe.model_copy(update=used)
        if step.leaves_receipt:
            self._write([step.receipt], [[Receipt(outputs=made, recipe=recipe)]])

    def _write(self, targets: Sequence[Artifact[Any]], values: Sequence[Any]) -> dict[str, Made]:
        """Make every target in full before any is replaced."""
        files = [
            path.with_name(f".{path.name}.new") for path in map(self.job.project.path, targets)
        ]
        try:
            _write_together(files, [t.encode(v) for t, v in zip(targets, values, strict=True)])
            pairs = zip(targets, files, strict=True)
            return {target.name: self.job.guard.commit(target, file) for target, file in pairs}
        finally:
            for file in files:
                file.unlink(missing_ok=True)

    @contextmanager
    def _naming_files(self) -> Iterator[None]:
        """A stage knows a file only by its contract name; give the user its path."""
        try:
            yield
        except KaojuError as error:
            if isinstance(name := error.file, str):
                error.file = self.job.project.outputs / name
                if (self.job.project.edits / name).is_file():
                    error.remedy += undo_hint(error.file)
            raise


def _write_together(paths: Sequence[Path], streams: Sequence[Iterable[bytes]]) -> None:
    """Take from the streams in turn, since they may be fed by one pass over the books."""
    with ExitStack() as stack:
        files = [stack.enter_context(replacing(path)) for path in paths]
        for chunks in zip_longest(*streams, fillvalue=b""):
            for file, chunk in zip(files, chunks, strict=True):
                file.write(chunk)
