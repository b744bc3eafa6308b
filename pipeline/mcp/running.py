"""Run a call of the API in a thread, pass on its progress and warnings, and stop it when the client cancels."""

import asyncio
import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from pipeline.api import KaojuError, Progress, assistant
from pipeline.build.progress import Watcher
from pipeline.contracts.base import describe
from pipeline.contracts.errors import explaining

Result = dict[str, Any]

MOST_WARNINGS = 5


class _Warnings(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.thread: int | None = None
        self.heard = dict[str, None]()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self.thread:
            self.heard[record.getMessage()] = None


async def run(context: Context[Any, Any], work: Callable[[Watcher], Result]) -> Result:
    """A cancelled build sends no more requests, and starts no more tasks. Every reply is kept."""
    loop, cancelled, steps, warnings = (
        asyncio.get_running_loop(),
        threading.Event(),
        count(1),
        _Warnings(),
    )

    def watch(progress: Progress) -> None:
        if cancelled.is_set() and progress.state == "started":
            raise KeyboardInterrupt
        if progress.state in ("started", "working") and not cancelled.is_set():
            words = (
                f"{progress.task} {progress.done}/{progress.total}"
                if progress.total
                else progress.task
            )
            asyncio.run_coroutine_threadsafe(
                context.report_progress(next(steps), None, words), loop
            )

    def attempt() -> Result:
        assistant.cancel_by(cancelled)
        warnings.thread = threading.get_ident()
        logging.getLogger("pipeline").addHandler(warnings)
        try:
            with suppress(KeyboardInterrupt), explaining():
                return work(watch)
            return {}
        except KaojuError as error:
            if assistant.is_waiting(error):
                error.remedy = (
                    "call next_request and answer_request until none waits, and then this again."
                )
            raise ToolError(str(error)) from None
        except ValidationError as error:
            raise ToolError(describe(error)) from None
        finally:
            logging.getLogger("pipeline").removeHandler(warnings)

    try:
        result = await asyncio.to_thread(attempt)
    finally:
        cancelled.set()
    heard = {"warnings": [*warnings.heard][:MOST_WARNINGS]} if warnings.heard else {}
    return dict(to_jsonable_python(result | heard))
