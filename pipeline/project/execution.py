"""Run a job: read its inputs, call its function, and commit what comes back with a receipt."""

import gc
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any

from pipeline.build.progress import Watcher
from pipeline.contracts.artifact import Artifact
from pipeline.contracts.errors import KaojuError, unlogged
from pipeline.contracts.files import replacing
from pipeline.contracts.receipts import Made, Receipt, Recipe
from pipeline.llm.concurrency import run_to_end
from pipeline.llm.policy import Policy
from pipeline.project.edits import undo_hint
from pipeline.project.jobs import Job

log = logging.getLogger(__name__)


def execute(job: Job, policy: Policy, watch: Watcher) -> None:
    for target in job.step.targets:
        job.guard.keep_changes(target)
    _warn_of_lost_models(job)
    optional = job.current_optional_files
    # Hashed before they are read, so that an edit made meanwhile is not missed.
    recipe = _recipe(job, job.inputs | optional)
    function, inputs = job.step.load(), job.arguments(optional)
    with _naming_files(job):
        if job.step.roles:
            run_to_end(_with_models(job, function, inputs, recipe, policy, watch))
        elif tree := job.step.tree:
            seen = job.guard.tree_edits(tree)
            made = _write_targets(job, result := function(*inputs, **job.settings, tree=seen))
            _write_receipt(job, made, recipe)
            job.guard.commit_tree(tree, result[0].unfolded(), seen)
        else:
            _write_receipt(job, _write_targets(job, function(*inputs, **job.settings)), recipe)


async def _with_models(
    job: Job,
    function: Callable[..., Any],
    inputs: list[object],
    recipe: Recipe,
    policy: Policy,
    watch: Watcher,
) -> None:
    from pipeline.project.models import Meter, open_models
    from pipeline.project.recall import Recall

    project, workspace = job.project, job.project.workspace
    role_models = {role: project.role_models[role] for role in job.step.roles}
    policy.project = project.name
    policy.budget = policy.budget or workspace.settings().budget
    meter = Meter(workspace, project.name, job.step.id, watch)
    opening = partial(open_models, workspace, project.wording, role_models)

    async def is_paid_for() -> bool:
        async with opening(Meter(workspace, project.name), Policy(frozen=True)) as frozen:
            with suppress(KaojuError), unlogged():
                await function(*inputs, **job.settings, models=frozen)
                return True
        return False

    async with opening(meter, policy) as models:
        recall = Recall(job, recipe, models.cache)
        if base := await recall.base(is_paid_for):
            with recall.opened(base) as last:
                patch = job.step.load(patch=True)
                result = await patch(last, *inputs, **job.settings, models=models)
        else:
            result = await function(*inputs, **job.settings, models=models)
        made = _write_targets(job, result)
        # Only now, since verdicts are read as they are written.
        replies = recall.replies(base, models.replies_used)
        used = {"replies": replies, "verdicts": models.verdicts_used, "base": base}
        _write_receipt(job, made, recipe.model_copy(update=used))


def _warn_of_lost_models(job: Job) -> None:
    """A variable that was set in another terminal must not quietly cost a paper its model."""
    receipt, role_models = job.project.receipt(job.step.receipt), job.project.role_models
    for role in job.step.roles if receipt else ():
        model = receipt and receipt.recipe.models.get(role, {}).get("model")
        if model and not (role_models[role].provider or role_models[role].base_url):
            log.warning(
                "%s was played by %s, but no model is set now, so it works offline. "
                "Set the model again to get its work back from the cache.",
                *(role, model),
            )


def _recipe(job: Job, files: Mapping[str, Path]) -> Recipe:
    role_models = {role: job.project.role_models[role] for role in job.step.roles}
    prompts = job.prompts if any(not model.offline for model in role_models.values()) else []
    job.project.wording.check_intact([*prompts, *files.values()])
    return Recipe(
        stage=job.step.id,
        inputs={name: str(job.guard.digest(file)) for name, file in files.items()},
        prompts={file.name: str(job.guard.digest(file)) for file in prompts},
        settings=job.plain_settings,
        models={role: model.identity for role, model in role_models.items()},
        replies=[],
        verdicts={},
        edition=job.project.edition,
        contexts={role: model.context for role, model in role_models.items()},
    )


def _write_targets(job: Job, result: Any) -> dict[str, Made]:
    targets = job.step.targets
    return _write(job, targets, result if len(targets) > 1 else [result])


def _write_receipt(job: Job, made: dict[str, Made], recipe: Recipe) -> None:
    job.guard.drop_first_release_receipt(job.step.receipt)
    _write(job, [job.step.receipt], [[Receipt(outputs=made, recipe=recipe)]])


def _write(job: Job, targets: Sequence[Artifact[Any]], values: Sequence[Any]) -> dict[str, Made]:
    """Make every target in full before any is replaced."""
    files = [path.with_name(f".{path.name}.new") for path in map(job.project.path, targets)]
    try:
        _write_together(files, [t.encode(v) for t, v in zip(targets, values, strict=True)])
        pairs = zip(targets, files, strict=True)
        return {target.name: job.guard.commit(target, file) for target, file in pairs}
    finally:
        for file in files:
            file.unlink(missing_ok=True)


def _write_together(paths: Sequence[Path], streams: Sequence[Iterable[bytes]]) -> None:
    """Take from the streams in turn, since they may be fed by one pass over the books."""
    with _collecting_seldom(), ExitStack() as stack:
        files = [stack.enter_context(replacing(path)) for path in paths]
        for chunks in zip_longest(*streams, fillvalue=b""):
            for file, chunk in zip(files, chunks, strict=True):
                file.write(chunk)


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """A stream makes millions of objects and no cycles, and looking for them takes a tenth longer."""
    thresholds = gc.get_threshold()
    gc.set_threshold(50_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@contextmanager
def _naming_files(job: Job) -> Iterator[None]:
    """A step's function knows a file only by its contract name; give the user its path."""
    try:
        yield
    except KaojuError as error:
        if isinstance(name := error.file, str):
            error.file = job.project.outputs / name
            if (job.project.edits / name).is_file():
                error.remedy += undo_hint(error.file)
        raise
