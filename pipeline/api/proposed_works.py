"""Real works for a paper's library, and for what its draft marks 【待核】."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from pipeline.api.standing import Standing
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import write_bytes
from pipeline.literature.reader import read_references
from pipeline.literature.search.audit import Audit, Screened, Search
from pipeline.literature.search.candidates import Candidate, bare_words
from pipeline.literature.search.questions import Subject
from pipeline.manuscript.draft import Block, Paragraph
from pipeline.manuscript.files import DRAFT
from pipeline.manuscript.mentions import UNCONFIRMED
from pipeline.project.built import Built
from pipeline.project.project import ProjectFolder
from pipeline.screening.files import THEMES
from pipeline.screening.vocabulary import terms

MOST_UNCONFIRMED = 20
_MENTION = re.compile(
    rf"(?P<lead>[^。；！？《》【】]{{0,30}})《(?P<title>[^《》]+)》(?P<tail>[^。；《》【】]{{0,40}}?){UNCONFIRMED}"
)


class Mention(NamedTuple):
    title: str
    words: str
    """With what stands around the title, where its author is named."""

    def is_of(self, work: Candidate) -> bool:
        """A title alone could be a review's or a namesake's."""
        names = (bare_words(name.split()[-1] if name.isascii() else name) for name in work.authors)
        is_named = any(name and name in bare_words(self.words) for name in names)
        return is_named and bare_words(self.title) == work.words and not work.retracted


@dataclass(frozen=True)
class Proposal:
    key: str
    title: str
    authors: list[str]
    year: int | None
    doi: str | None
    resolves: bool
    """Whether the draft names it and its author from memory."""


def subject_of_paper(project: ProjectFolder) -> Subject:
    built, settings = Built(project), project.settings
    themes = settings.themes or (built.read(THEMES) if built.has(THEMES) else [])
    criteria = [f"{one.theme} {one.description}".strip() for one in themes]
    keywords = [one.theme for one in themes] or [*terms(settings.idea)]
    return Subject(question=settings.idea, criteria=criteria, keywords=keywords, is_decision=False)


def _mentions(project: ProjectFolder) -> Iterator[Mention]:
    for block in Standing(project).blocks if Built(project).has(DRAFT) else ():
        yield from (
            Mention(match["title"], match[0]) for match in _MENTION.finditer(block.render())
        )


def unconfirmed_searches(project: ProjectFolder) -> list[Search]:
    titles = [*dict.fromkeys(mention.title for mention in _mentions(project))]
    return [Search(words=title, purpose="unconfirmed") for title in titles[:MOST_UNCONFIRMED]]


def _offered(project: ProjectFolder, audit: Audit) -> list[tuple[Screened, bool]]:
    mentions = [*_mentions(project)]
    held = [
        Candidate.exported(work, "")
        for work in read_references(references=project.references).works
    ]
    new = (one for one in audit.records if not any(map(one.work.is_same, held)))
    judged = ((one, any(mention.is_of(one.work) for mention in mentions)) for one in new)
    return sorted(
        ((one, named) for one, named in judged if named or one.is_sought), key=lambda p: not p[1]
    )


def proposals(project: ProjectFolder, audit: Audit) -> list[Proposal]:
    return [
        Proposal(one.id, one.work.title, one.work.authors, one.work.year, one.work.doi, resolves)
        for one, resolves in _offered(project, audit)
    ]


def add_works(project: ProjectFolder, keys: Collection[str]) -> list[Proposal]:
    """To the library. A 【待核】 on one of them becomes its citation, as the author's edit."""
    project.check_is_paper("literature --add")
    if not project.has_search:
        raise KaojuError(
            "nothing has been proposed", f"run 'kaoju literature {project.name}' first."
        )
    audit = Audit.read(project.search)
    offered = proposals(project, audit)
    if odd := sorted(set(keys) - {"all", "resolved", *(one.key for one in offered)}):
        raise KaojuError(f"'{odd[0]}' is not a proposed work", "give its key, 'resolved' or 'all'.")
    taken = [
        p for p in offered if p.key in keys or "all" in keys or (p.resolves and "resolved" in keys)
    ]
    if records := [one for one in audit.records if one.id in {p.key for p in taken}]:
        with project.workspace.locked():
            files = (project.folder / f"references.found{n}.json" for n in count(1))
            items = [one.work.reference() | {"id": one.id} for one in records]
            write_bytes(
                next(f for f in files if not f.exists()),
                json.dumps(items, ensure_ascii=False, indent=2).encode(),
            )
            if any(one.resolves for one in taken):
                standing = Standing(project)
                standing.write(
                    DRAFT, standing.rewritten([_cited(b, records) for b in standing.blocks])
                )
    return taken


def _cited(block: Block, records: Sequence[Screened]) -> Block:
    def resolved(match: re.Match[str]) -> str:
        key = next(
            (one.id for one in records if Mention(match["title"], match[0]).is_of(one.work)), None
        )
        return match[0].replace(UNCONFIRMED, f"[@{key}]") if key else match[0]

    return (
        Paragraph(_MENTION.sub(resolved, block.markdown)) if isinstance(block, Paragraph) else block
    )
