"""The layout of a workspace. Paths are relative to it, so that it can be moved."""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path

from pipeline.build.shipped import SHIPPED
from pipeline.contracts.files import MAX_SETTINGS_BYTES, read_text
from pipeline.errors import KaojuError

log = logging.getLogger(__name__)

SETTINGS = Path("kaoju.yaml")
DOTENV = Path(".env")
PROMPTS = Path("prompts")
DOMAINS = Path("data/domains")
PROJECTS = Path("data/projects")
OUTPUTS = Path("outputs")

CACHE = Path("cache")
REPLIES = CACHE / "replies"
LEDGER = CACHE / "ledger.jsonl"
STATE = CACHE / "state"
OBJECTS = CACHE / "objects"
HISTORY = CACHE / "history"
FINGERPRINTS = CACHE / "fingerprints.json"
LOCK = CACHE / "build.lock"

_NAME = re.compile(r"\w(?:[\w .·（）()-]{0,78}[\w）)])?")
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_INCLUDE = re.compile(r"""(?:include|import|from|extends) +["'](.+?)["']""")


def check_name(name: str) -> str:
    if not _NAME.fullmatch(name) or _RESERVED_ON_WINDOWS.fullmatch(name):
        raise KaojuError(
            f"'{name}' cannot be the name of a project",
            "use a plain name, not a path: letters, digits, Chinese characters, - and _.",
        )
    return name


def check_workspace() -> None:
    if not PROJECTS.is_dir():
        raise KaojuError(
            f"this folder is not a workspace: it has no {PROJECTS}",
            "go to your workspace, or run 'kaoju init' to make one here.",
        )


def project_names(only: str | None = None) -> list[str]:
    """List the projects, or find the one that is asked for."""
    check_workspace()
    names = sorted(f.name for f in PROJECTS.iterdir() if f.is_dir() and f.name[0] not in "._")
    if only is not None:
        check_name(only)
        found = [only] if only in names else [n for n in names if n.lower() == only.lower()]
        if len(found) != 1:
            raise KaojuError(
                f"there is no project '{only}' in {PROJECTS}",
                f"choose one of: {', '.join(names)}; or start it with 'kaoju new {only}'.",
            )
        return found
    if not names:
        raise KaojuError(f"there is no project in {PROJECTS}", "start one with 'kaoju new NAME'.")
    return [check_name(name) for name in names]


def prompt_files() -> dict[str, Path]:
    """Find each prompt by its file name. The workspace's own overrides the shipped one."""
    return {f.name: f for folder in (SHIPPED / PROMPTS, PROMPTS) for f in folder.glob("*.md")}


def domain_file(name: str) -> Path:
    """The workspace's own overrides the shipped one."""
    own = DOMAINS / f"{name}.yaml"
    return own if own.is_file() else SHIPPED / own


def prompts_used(patterns: Iterable[str]) -> list[Path]:
    """List the prompts that match, and those that they include."""
    files = prompt_files()
    names = [name for pattern in patterns for name in files if fnmatchcase(name, f"{pattern}.md")]
    if names:
        names.append("_retry.md")
    for name in names:
        included = _INCLUDE.findall(read_text(files[name], MAX_SETTINGS_BYTES))
        names += [other for other in included if other in files and other not in names]
    return [files[name] for name in sorted(set(names))]


@contextmanager
def locked() -> Iterator[None]:
    """Let one process at a time change the outputs."""
    from filelock import FileLock, Timeout

    CACHE.mkdir(exist_ok=True)
    lock = FileLock(LOCK)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        log.warning("Another build is running in this workspace; waiting for it to end.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def is_locked() -> bool:
    """Whether a build is running."""
    from filelock import FileLock, Timeout

    if not LOCK.exists():
        return False
    try:
        with FileLock(LOCK, timeout=0):
            return False
    except Timeout:
        return True
