"""Whether a task is stale, and why: its receipt, held against the files and settings of now."""

import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline.contracts.errors import KaojuError
from pipeline.contracts.receipts import RECEIPTS, Receipt, Recipe, origins
from pipeline.project.files import PROVENANCE

if TYPE_CHECKING:
    from pipeline.project.jobs import Job

MOST_FILES_NAMED = 3

_UNFINISHED = "it has not run to its end"


class Staleness:
    def __init__(self, job: "Job") -> None:
        self._job = job
        self._step, self._project, self._guard = job.step, job.project, job.guard

    def reasons(self, state: Mapping[str, Any], *, retry: bool = False) -> list[str]:
        """Only what a person did counts: neither Kaoju's code nor its version nor its folder."""
        if self._job.is_off:
            return ["it is turned off"] if self._job.leftovers() else []
        if not state.get("finished", True):
            return [_UNFINISHED]
        if not (receipt := self._project.receipt(self._step.receipt)):
            is_last = PROVENANCE in self._step.targets and not self._disturbances()
            return self._outdated_provenance() if is_last else [_UNFINISHED]
        return [
            *(self._disturbances() or self._unrecorded(receipt)),
            *self._changed_terms(receipt.recipe, state),
            *self._changed_files(receipt.recipe),
            *(["some questions are to be asked again"] if retry and self._has_failures() else []),
        ]

    def has_other_terms(self, recipe: Recipe) -> bool:
        """Whether a person asked for another paper, and did not only change what goes into it."""
        wording, domain = self._project.wording, self._project.domain.files
        files = [
            *((wording.prompts.get(name), digest) for name, digest in recipe.prompts.items()),
            *((domain[name], recipe.inputs[name]) for name in domain.keys() & recipe.inputs),
        ]
        return any(self._changed_terms(recipe, {})) or any(starmap(self._has_changed, files))

    def _has_changed(self, file: Path | None, recorded: str) -> bool:
        """A prompt or domain file of ours stands for what its edition was released with."""
        ours = self._project.wording.released
        return not file or recorded not in (self._guard.digest(file), ours.get(file))

    def _disturbances(self) -> list[str]:
        found = [*map(self._guard.disturbance, self._step.targets)]
        found += [self._guard.tree_disturbance(self._step.tree)] if self._step.tree else []
        return [*filter(None, found)]

    def _unrecorded(self, receipt: Receipt) -> list[str]:
        """A revision, or a build that is killed, leaves new targets beside the old receipt."""
        recorded = {name: made.sha256 for name, made in receipt.outputs.items()}
        for target in self._step.targets:
            if self._guard.digest(self._project.path(target)) != recorded.get(target.name):
                is_edited = self._guard.edit_of(target).is_file()
                return [f"the edit of {target.name} was changed" if is_edited else _UNFINISHED]
        return []

    def _changed_terms(self, recipe: Recipe, state: Mapping[str, Any]) -> Iterator[str]:
        if recipe.edition != self._project.edition:
            yield f"it was built under edition {recipe.edition}"
        for name, value in self._job.plain_settings.items():
            # A setting that is newer than the receipt counts only once a person sets it.
            is_set = name in recipe.settings or name in self._project.settings.model_fields_set
            if is_set and value != recipe.settings.get(name):
                yield f"the setting {name} changed"
        if "afresh" in recipe.settings.keys() - self._job.plain_settings.keys():
            yield "the setting afresh was removed"
        for role in self._step.roles:
            model = self._project.role_models[role]
            context = recipe.contexts.get(role) or _first_release_context(state, role)
            has_another_context = context not in (None, model.context)
            if has_another_context or recipe.models.get(role, model.identity) != model.identity:
                yield f"the model of {role} changed"

    def _changed_files(self, recipe: Recipe) -> list[str]:
        files, recorded = self._job.inputs | self._job.current_optional_files, recipe.inputs
        prompts = self._project.wording.prompts
        changed = [
            *(f for n, f in files.items() if n in recorded and self._has_changed(f, recorded[n])),
            *(
                prompts.get(name, name)
                for name, digest in recipe.prompts.items()
                if self._has_changed(prompts.get(name), digest)
            ),
        ]
        return [
            *_listing("changed", changed),
            *_listing("added", [file for name, file in files.items() if name not in recorded]),
            *_listing("no longer read", sorted(recorded.keys() - files.keys())),
        ]

    def _outdated_provenance(self) -> list[str]:
        """The first release left no receipt of it, but it holds all the others."""
        try:
            recorded = PROVENANCE.read(self._project.path(PROVENANCE))
        except KaojuError:
            return [_UNFINISHED]
        if recorded.source_commits != self._project.source_commits:
            return ["the commit of a book changed"]
        read = self._job.inputs | self._job.current_optional_files
        receipts = (
            self._project.receipt(artifact)
            for artifact in (*self._step.artifacts_read, *self._step.optional_artifacts)
            if artifact.name in read and artifact.name.startswith(RECEIPTS)
        )
        return [] if recorded.outputs == origins(filter(None, receipts)) else ["a step ran again"]

    def _has_failures(self) -> bool:
        try:
            return any(
                target.has_failures(target.read(self._project.path(target)))
                for target in self._step.targets
                if target.has_failures
            )
        except (KaojuError, OSError):  # missing or damaged, and so to be made anew in any case
            return True


def _first_release_context(state: Mapping[str, Any], role: str) -> int | None:
    """That release kept it in doit's state, after the model's identity."""
    recorded = state.get(f"the model of {role}")
    return int(json.loads(recorded)[1]) if recorded else None


def _listing(what: str, files: Iterable[Path | str]) -> list[str]:
    names = [Path(file).as_posix() for file in files]
    more = f" and {len(names) - MOST_FILES_NAMED} more" if len(names) > MOST_FILES_NAMED else ""
    return [f"{what}: {', '.join(names[:MOST_FILES_NAMED])}{more}"] if names else []
