"""Check the quotations of any paper, with no project and no model."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path

from pipeline.contracts.files import write_bytes
from pipeline.corpus.index.shelf import Shelf
from pipeline.corpus.kanripo.catalog import Catalog
from pipeline.corpus.kanripo.scope import books_on_disk
from pipeline.manuscript.checking.findings import Finding, findings_of, plain_title, with_comments
from pipeline.manuscript.checking.papers import Paper


@dataclass(frozen=True)
class Check:
    findings: list[Finding]
    books: int
    """How many were searched."""
    copy: Path | None
    """Of a docx, with the findings as comments."""
    to_fetch: dict[str, str]
    """By id, the titles of books that the notes name and that only the catalogue has."""


def check_paper(paper: Paper, file: Path, shelf: Shelf, corpus: Path, copy: Path | None) -> Check:
    found = list(findings_of(paper, shelf))
    written = None
    if paper.docx and found:
        content = with_comments(paper.docx, found)
        written = _free(copy or file.with_name(f"{file.stem}.checked.docx"), content)
        write_bytes(written, content)
    findings = [finding for _, finding in found]
    titles = {
        plain_title(title) for one in findings if not one.has_gap for title in one.not_searched
    }
    here = books_on_disk(corpus)
    listed = Catalog(corpus).values() if titles else ()
    to_fetch = {
        b.id: b.title for b in listed if plain_title(b.title) in titles and b.id not in here
    }
    return Check(findings, len(shelf.books), written, to_fetch)


def _free(wanted: Path, content: bytes) -> Path:
    """A file that is there already may have been worked on."""
    names = (wanted.with_stem(f"{wanted.stem} ({n})") if n > 1 else wanted for n in count(1))
    return next(name for name in names if not name.exists() or name.read_bytes() == content)
