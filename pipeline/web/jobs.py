"""A long piece of work runs in a process of its own, which tells of its progress in JSON lines.

It stops as at Ctrl-C when its input is closed: on a cancel, and also if the server is killed.
"""

import _thread
import json
import logging
import os
import signal
import subprocess
import sys
import threading
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import JsonValue, TypeAdapter, ValidationError

from pipeline.api import KaojuError, Progress, Workspace
from pipeline.web.chinese import Trouble, sentence, trouble_of
from pipeline.web.routes import routes

PATIENCE = 10
"""Seconds after a cancel, before the process is killed. A build loses nothing by that either."""


@dataclass
class JobState:
    number: int
    name: str
    asked: dict[str, JsonValue]
    state: Literal["running", "done", "cancelled", "failed"] = "running"
    done: list[str] = field(default_factory=list)
    """The tasks that have run."""
    working: list[Progress] = field(default_factory=list)
    warnings: list[Trouble] = field(default_factory=list)
    trouble: Trouble | None = None
    result: JsonValue = None


class Job:
    def __init__(self, state: JobState, workspace: Workspace, uploads: Path) -> None:
        self.state = state
        command = [
            sys.executable,
            "-P",
            "-m",
            __name__,
            state.name,
            str(workspace.path),
            str(uploads),
        ]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )
        self._is_cancelled = False
        threading.Thread(target=self._follow, daemon=True).start()

    def cancel(self) -> None:
        if self._process.stdin and self.state.state == "running":
            self._is_cancelled = True
            self._process.stdin.close()
            (timer := threading.Timer(PATIENCE, self._process.kill)).daemon = True
            timer.start()

    def _follow(self) -> None:
        state, has_result = self.state, False
        with self._process as process:
            if process.stdin and process.stdout:
                process.stdin.write(json.dumps(state.asked).encode() + b"\n")
                for line in process.stdout:
                    ((kind, value),) = json.loads(line).items()
                    has_result |= kind == "result"
                    self._hear(kind, value)
        if not (has_result or state.trouble or self._is_cancelled):
            state.trouble = trouble_of(RuntimeError(f"the process ended with {process.returncode}"))
        state.working = []
        state.state = "done" if has_result else "cancelled" if self._is_cancelled else "failed"

    def _hear(self, kind: str, value: JsonValue) -> None:
        state = self.state
        if kind == "progress":
            progress = TypeAdapter(Progress).validate_python(value)
            others = [
                p
                for p in state.working
                if p.task == progress.task and p.role not in ("", progress.role)
            ]
            state.working = [*others, progress] if progress.state in ("started", "working") else []
            state.done += [progress.task] * (progress.state == "done")
        elif kind == "result":
            state.result = value
        elif kind == "warning":
            state.warnings.append(TypeAdapter(Trouble).validate_python(value))
        else:
            state.trouble = TypeAdapter(Trouble).validate_python(value)


def _tell(kind: str, value: object) -> None:
    sys.stdout.write(json.dumps({kind: value}) + "\n")
    sys.stdout.flush()


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _tell("warning", asdict(sentence(record.getMessage())))


def _stop_at_the_end_of_input() -> None:
    while os.read(0, 1):
        pass
    if os.name == "nt":
        _thread.interrupt_main()
    else:
        os.kill(os.getpid(), signal.SIGINT)


def _interrupt(*_: object) -> None:
    raise KeyboardInterrupt


def main(name: str, workspace: str, uploads: str) -> None:
    route, body = routes()[1][name], sys.stdin.buffer.readline()
    signal.signal(signal.SIGINT, _interrupt)  # asyncio's own would wait for the next `await`
    logging.getLogger("pipeline").addHandler(_Warnings(logging.WARNING))
    threading.Thread(target=_stop_at_the_end_of_input, daemon=True).start()
    try:
        result = route.run(
            Workspace(workspace), body, Path(uploads), lambda p: _tell("progress", asdict(p))
        )
        _tell("result", json.loads(route.encoded(result)))
    except (KaojuError, OSError, ValidationError) as error:
        _tell("trouble", asdict(trouble_of(error)))
    except KeyboardInterrupt:
        return


if __name__ == "__main__":
    main(*sys.argv[1:])
