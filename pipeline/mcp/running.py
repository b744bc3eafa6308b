"""Run a call of the API in a thread, pass on its progress and warnings, and stop it when the client cancels."""

import asyncio
import logging
import re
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

_COMMAND = re.compile(r"(run )?'kaoju (\w+)([^']*)'")
_TOOL_FOR = {
    "fetch": "find_books(fetch)",
    "catalog": "find_books(query)",
    "search": "search_library",
    "new": "new_project",
    "connect": "act_as_model",
    "literature": "search_literature",
    **{name: name for name in ("build", "status", "survey", "estimate", "revise")},
}


def _in_our_words(message: str) -> str:
    """A remedy names commands, and the assistant may have no shell."""

    def as_tool(command: re.Match[str]) -> str:
        run, name, arguments = command.groups()
        if name not in _TOOL_FOR:
            return command[0]
        return "call " * bool(run) + _TOOL_FOR[name] + " with" * bool(arguments) + arguments

    return _COMMAND.sub(as_tool, message)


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
            raise ToolError(_in_our_words(str(error))) from None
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
