"""doit's memory of what is built: saved after each task, and judged by content alone."""

import logging
import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from doit.dependency import FileChangedChecker

from pipeline.contracts.files import write_bytes
from pipeline.contracts.sealing import DamagedError, seal, unseal

log = logging.getLogger(__name__)


class TaskRecords:
    """A doit backend with one file for each task. doit's own lose the whole run on a kill."""

    desc = "one file for each task, written atomically"

    def __init__(self, name: str, **_: object) -> None:
        self.name = name
        self._records: dict[str, dict[str, Any]] = {}
        self._unsaved: set[str] = set()

    def get(self, task_id: str, key: str) -> Any:
        return self._record(task_id).get(key)

    def set(self, task_id: str, key: str, value: object) -> None:
        self._record(task_id)[key] = value
        self._unsaved.add(task_id)
        if key == "deps:":  # the last thing that doit records of a finished task
            self.dump()

    def in_(self, task_id: str) -> bool:
        return bool(self._record(task_id))

    def remove(self, task_id: str) -> None:
        self._records[task_id] = {}
        self._path(task_id).unlink(missing_ok=True)

    def remove_all(self) -> None:
        self._records.clear()
        shutil.rmtree(self.name, ignore_errors=True)

    def dump(self) -> None:
        while self._unsaved:
            task_id = self._unsaved.pop()
            record = self._record(task_id)
            if not (record.get("_values_:") or record.get("ignore:")):
                continue  # a group of tasks, with nothing to remember
            try:
                write_bytes(self._path(task_id), seal(record))
            except OSError as error:
                log.warning(
                    "%s could not be recorded as done (%s); it will run again.", task_id, error
                )

    def _path(self, task_id: str) -> Path:
        return Path(self.name, task_id.replace(":", quote(":")) + ".json")

    def _record(self, task_id: str) -> dict[str, Any]:
        if task_id not in self._records:
            self._records[task_id] = self._load(self._path(task_id))
        return self._records[task_id]

    @staticmethod
    def _load(path: Path) -> dict[str, Any]:
        try:
            record: dict[str, Any] = unseal(path.read_bytes())
        except FileNotFoundError:
            return {}
        except DamagedError:
            log.warning("%s is damaged; its task will run again from the stored replies.", path)
            return {}
        return record


class ContentChecker(FileChangedChecker):
    """Compares hashes, where doit's own checker trusts an unchanged modification time."""

    def __init__(self, fingerprint: Callable[[str], str | None]) -> None:
        self._fingerprint = fingerprint
        self._at_start: dict[str, str | None] = {}

    def task_starts(self, inputs: Iterable[str]) -> None:
        """Remember the inputs as the task saw them, so that an edit made meanwhile is not missed."""
        self._at_start = {path: self._fingerprint(path) for path in inputs}

    def check_modified(self, file_path: str, file_stat: os.stat_result, state: str) -> bool:
        return self._fingerprint(file_path) != state

    def get_state(self, dep: str, current_state: str | None) -> str | None:
        return self._at_start.get(dep) or self._fingerprint(dep)
