"""Bring an index up to date, book by book, on all cores.

Each worker is a program of its own. `multiprocessing` would run a user's script again in
each of its processes, unless the script guarded against that.
"""

import hashlib
import logging
import os
import pickle
import sqlite3
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import NamedTuple

from pipeline.contracts.errors import KaojuError, as_kaoju_error
from pipeline.corpus.index.store import Entry, Index
from pipeline.corpus.kanripo.catalog import catalog_file
from pipeline.corpus.kanripo.reader import read_books, read_in_full
from pipeline.corpus.kanripo.scope import GAIJI_TABLE, select

log = logging.getLogger(__name__)

FORMAT = 1
_BATCH_BYTES = 6 * 2**20
"""Less than this is read here and now, sooner than a worker could start."""
_MOST_WORKERS = 3
"""Each takes about 100 MB, and indexing is to stay under 500."""


class Source(NamedTuple):
    stamp: str
    """It changes when any of the files does."""
    size: int


class _Read(NamedTuple):
    book: str
    entry: Entry | None
    fault: tuple[str, str, Path | str | None] | None
    warnings: list[str]


@cache
def _rules() -> str:
    """All of ours on which the contents of an index depend."""
    tables = (
        files("pipeline.text").joinpath(n).read_bytes()
        for n in ("variants.txt", "unihan.txt", "lookalikes.txt")
    )
    versions = " ".join(map(version, ("kaoju", "opencc", "sanmiao")))
    return hashlib.sha256(b"".join(tables) + f"{FORMAT} {versions}".encode()).hexdigest()[:8]


def file_of(folder: Path, name: str) -> Path:
    return folder / f"{hashlib.sha256(os.fsencode(name)).hexdigest()[:12]}-{_rules()}.sqlite"


def open_index(folder: Path, name: str) -> Index:
    """One that is damaged, or was made under other rules, is begun again."""
    file = file_of(folder, name)
    try:
        if not file.exists():
            folder.mkdir(parents=True, exist_ok=True)
            for outdated in folder.glob(f"{file.name.partition('-')[0]}-*"):
                with suppress(OSError):  # on Windows, another program may have it open
                    outdated.unlink()
        return Index(file)
    except (OSError, sqlite3.OperationalError) as error:
        log.warning(
            "%s cannot be written (%s), so the books are read anew for each search.", folder, error
        )
        return Index(":memory:")
    except sqlite3.DatabaseError:
        file.unlink()
        return Index(file)


def name_of(corpus: Path, workspace: Path) -> str:
    """That of the index of these books. It holds when the workspace is moved with them."""
    where, root = corpus.resolve(), workspace.resolve()
    return (where.relative_to(root) if where.is_relative_to(root) else where).as_posix()


def stamp_of(paths: Iterable[Path | os.DirEntry[str]], more: str = "") -> Source:
    """It is taken of every file at every search, and so adds up what it could compare."""
    states = [path.stat() for path in paths]
    size = sum([state.st_size for state in states])
    times = sum([state.st_mtime_ns + state.st_ctime_ns for state in states])
    return Source(f"{len(states)} {size} {times} {more}", size)


@contextmanager
def _opened(folder: Path) -> Iterator[int | str]:
    """Its files are looked at much sooner through a descriptor. Windows has none, nor needs one."""
    if os.scandir not in os.supports_fd:
        yield str(folder)
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def sources_of(corpus: Path, books: Iterable[str]) -> dict[str, Source]:
    @cache
    def tables(class_id: str) -> str:
        read = corpus / GAIJI_TABLE, catalog_file(corpus, class_id)
        return stamp_of(file for file in read if file.exists()).stamp

    def source(book: str) -> Source:
        with _opened(folder := corpus / book) as opened, os.scandir(opened) as entries:
            texts = [entry for entry in entries if entry.name.endswith((".txt", ".TXT", ".Txt"))]
            return stamp_of([folder, *texts], tables(book[:4]))

    return {book: source(book) for book in books}


def update(
    index: Index, corpus: Path, sources: dict[str, Source], advance: Callable[[int, int], None]
) -> dict[str, KaojuError]:
    """Index those that have changed. Return the faults of those that cannot be read."""
    known = {book: shelved.stamp for book, shelved in index.books.items()}
    stale = {book: source for book, source in sources.items() if known.get(book) != source.stamp}
    faults = {}
    for done, read in enumerate(_read_all(corpus, stale), start=1):
        for warning in read.warnings:
            log.warning("%s", warning)
        if read.entry:
            index.put(read.entry, stale[read.book].stamp)
        elif read.fault:
            index.remove(read.book)
            faults[read.book] = KaojuError(*read.fault)
        advance(done, len(stale))
    return faults


def _read_all(corpus: Path, stale: dict[str, Source]) -> Iterator[_Read]:
    if sum(source.size for source in stale.values()) < _BATCH_BYTES:
        yield from (_read(corpus, book) for book in stale)
        return
    workers = min(os.cpu_count() or 1, _MOST_WORKERS)
    with ThreadPoolExecutor(workers) as threads:
        # No more are begun than can soon be stored, so that memory stays flat.
        begun: deque[Future[bytes]] = deque()
        for batch in _batches(stale):
            begun.append(threads.submit(_in_a_worker, corpus, batch))
            if len(begun) > workers:
                yield from pickle.loads(begun.popleft().result())
        while begun:
            yield from pickle.loads(begun.popleft().result())


def _batches(stale: dict[str, Source]) -> Iterator[list[str]]:
    """The largest books first, so that no core is left alone with one at the end."""
    batch, size = list[str](), 0
    for book in sorted(stale, key=lambda book: -stale[book].size):
        batch.append(book)
        if (size := size + stale[book].size) >= _BATCH_BYTES or len(batch) == 500:
            yield sorted(batch)
            batch, size = [], 0
    yield from [sorted(batch)] if batch else []


def _in_a_worker(corpus: Path, books: Sequence[str]) -> bytes:
    code = f"import sys; sys.path[:] = {sys.path!a}; from {__name__} import work; work()"
    command = [sys.executable, "-P", "-c", code, os.fspath(corpus), *books]
    done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, check=False)
    if done.returncode:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        remedy = "run the command again. The books that are done are kept."
        raise KaojuError(f"indexing stopped at {books[0]}: {last_words or 'it was killed'}", remedy)
    return done.stdout


def work() -> None:
    corpus, *books = sys.argv[1:]
    sys.stdout.buffer.write(pickle.dumps([_read(Path(corpus), book) for book in books]))


def _read(corpus: Path, book: str) -> _Read:
    logger, heard = logging.getLogger("pipeline.corpus.kanripo"), BufferingHandler(sys.maxsize)
    logger.addHandler(heard)
    logger.propagate = False
    try:
        selection = select(corpus, [book])
        selection = replace(selection, books={book: selection.books[book]})  # not KR1a0001b too
        entry, fault = Entry.of(read_in_full(selection, read_books(selection, {}))), None
    except (KaojuError, OSError) as raised:
        error = as_kaoju_error(raised)
        entry, fault = None, (error.cause, error.remedy, error.file)
    finally:
        logger.removeHandler(heard)
        logger.propagate = True
    return _Read(book, entry, fault, [record.getMessage() for record in heard.buffer])
