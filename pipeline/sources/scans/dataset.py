"""A folder of images with their true texts, in splits or in one `metadata.jsonl`."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from pipeline.contracts.files import sha256_of
from pipeline.contracts.ocr_records import Sample, read_records
from pipeline.errors import KaojuError
from pipeline.sources.documents.folder import IMAGES

log = logging.getLogger(__name__)

SPLITS = ("train", "val", "test")
ALL, UNSPLIT = "all", "metadata"


def read_dataset(folder: Path, split: str | None) -> list[Sample]:
    """With no split named, `metadata.jsonl` comes first. Otherwise a split's own file does."""
    lists = {
        file.stem.lower(): file for file in folder.iterdir() if file.suffix.lower() == ".jsonl"
    }
    wanted = SPLITS if split in (None, ALL) else (split,)
    names = [name for name in wanted if name in lists]
    if UNSPLIT in lists and not (split and names):
        samples = [
            s for s in _samples(lists[UNSPLIT]) if split in (None, ALL) or s.split in (split, None)
        ]
        if split in SPLITS and any(sample.split is None for sample in samples):
            log.warning(
                "%s has samples with no 'split', which are all taken as %s.", lists[UNSPLIT], split
            )
            samples = [sample.model_copy(update={"split": split}) for sample in samples]
    else:
        samples = [
            sample.model_copy(update={"split": name})
            for name in names
            for sample in _samples(lists[name])
        ]
    if not samples:
        files = ", ".join(f"{name}.jsonl" for name in wanted)
        remedy = f"list them in {files} or {UNSPLIT}.jsonl there, or name another --split."
        raise KaojuError("there are no samples", remedy, folder)
    return samples


def splits_by_image(folder: Path) -> dict[str, set[str]]:
    """By the hash of its content."""
    splits = defaultdict(set)
    for sample in read_dataset(folder, ALL):
        if sample.split and (path := find_image(folder, sample.image)):
            splits[sha256_of(path)].add(sample.split)
    return dict(splits)


def find_image(folder: Path, typed: str) -> Path | None:
    """The path is absolute or starts in the folder, and may lack its ending."""
    path = folder / typed.replace("\\", "/")
    endings = ("", *IMAGES, *map(str.upper, IMAGES))
    return next(filter(Path.is_file, (Path(f"{path}{ending}") for ending in endings)), None)


def _samples(path: Path) -> Iterator[Sample]:
    lines: dict[tuple[str, str | None], int] = {}
    for number, sample in read_records(path, Sample):
        if (first := lines.setdefault((sample.id, sample.split), number)) != number:
            cause = f"the id '{sample.id}' is already that of line {first}"
            raise KaojuError(cause, "give each sample an id of its own.", path, number)
        yield sample
