"""Judge the evidence page by page. A page is shown once, with all of its themes."""

import re
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from pipeline.api import Project, Workspace
from pipeline.api.bench import Download, Paged, call, paged, writer
from pipeline.api.bench.reading import Leaf, leaf_of, located, shelves
from pipeline.api.finding import witness_at
from pipeline.api.library import shelves_of
from pipeline.api.review import check_reviewable, likely_missed
from pipeline.contracts.base import Model, Some
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.contracts.yaml_edit import ListFile
from pipeline.corpus.index.shelf import Shelf
from pipeline.corpus.pieces import Book, Locator
from pipeline.manuscript.files import DRAFT
from pipeline.paper.chronology import Entry, chronology
from pipeline.paper.spreadsheet import Cell, spreadsheet
from pipeline.project.built import Built
from pipeline.project.project import ProjectFolder
from pipeline.screening.documents import Attribution, Kind, corrections_in, years_of
from pipeline.screening.dossier import Case, Outcome
from pipeline.screening.evidence import Witness
from pipeline.screening.files import DOSSIER, EVIDENCE, REVIEW, THEMES, ReviewFile
from pipeline.screening.review import Decision, Pair
from pipeline.screening.review_file import record
from pipeline.screening.verdicts import Level, Verdict
from pipeline.text.folding import fold
from pipeline.text.markdown import one_line
from pipeline.text.quotations import only_words

say = Phrasebook("paper/cards")

MAX_NOTE = 2000
_TELLING = 20
"""Characters that tell where a stretch opens or closes."""
_BETWEEN, _LONGEST_TERM = r"(?:（[^（）]+）|\W)*", 200
"""A search reads across punctuation and notes."""
Ruling = Literal["accept", "reject"]
State = Literal[
    "",
    "kept",
    "undecided",
    "accept",
    "reject",
    "dismissed",
    "unresolved",
    "quoted",
    "unquoted",
    "orphaned",
]


@dataclass(frozen=True)
class UnderTheme:
    theme: str
    outcome: Outcome
    level: Level | None
    reasons: list[str]
    """The models'."""
    is_found: bool
    """Whether it is in the final corpus unless a person says otherwise."""
    decision: Ruling | None

    @property
    def is_kept(self) -> bool:
        return self.decision == "accept" or (self.is_found and not self.decision)


@dataclass(frozen=True)
class Judged:
    leaf: Leaf
    themes: list[UnderTheme]
    note: str
    is_quoted: bool


class Wanted(Model):
    words: str = ""
    theme: str = ""
    book: str = ""
    state: State = ""
    also: list[str] = []
    """Pages that were just decided, and keep their places so that paging on skips none."""


@dataclass(frozen=True)
class Judging:
    pages: Paged[Judged]
    themes: list[str]
    books: list[tuple[str, str]]


class _Page(BaseModel):
    """Without its neighbours, which are most of the dossier's bulk."""

    text: str
    locator: Locator


class _Screened(BaseModel):
    """As much of the dossier as is shown."""

    books: dict[str, Book]
    pages: dict[str, _Page]
    cases: list[Case]

    @cached_property
    def by_page(self) -> dict[str, list[Case]]:
        """What could not be judged comes first."""
        by_page = defaultdict[str, list[Case]](list)
        for case in sorted(self.cases, key=lambda case: case.outcome != "unresolved"):
            by_page[case.piece_id].append(case)
        return by_page


_READING = threading.Lock()


@lru_cache(maxsize=2)
def _screened(file: Path, _stamp: object) -> _Screened:
    try:
        return _Screened.model_validate_json(file.read_bytes())
    except ValidationError:
        raise KaojuError("this is not built", "build again.", file) from None


@lru_cache(maxsize=2)
def _decisions(file: Path, _text: str) -> list[Decision]:
    return ReviewFile(file).read()


class _Findings:
    """The last build's findings, under the decisions of now."""

    def __init__(self, project: Project) -> None:
        self.project = folder = project._folder
        check_reviewable(folder)
        file = folder.path(DOSSIER)
        with _READING:
            self.screened = _screened(file, (file.stat().st_mtime_ns, file.stat().st_size))
        self.themes = [theme.theme for theme in THEMES.read(folder.path(THEMES))]
        self.decisions = defaultdict[str, dict[str, Decision]](dict)
        for decision in _decisions(folder.review.path, folder.review.text()):
            if theme := next((t for t in self.themes if fold(t) == fold(decision.theme)), None):
                self.decisions[decision.piece_id][theme] = decision

    @cached_property
    def quoted(self) -> set[str]:
        try:
            return set(DRAFT.read(self.project.path(DRAFT)).for_print().piece_ids)
        except (KaojuError, OSError):  # the text's own screen says so
            return set()

    @cached_property
    def added(self) -> dict[str, Witness]:
        """The pages that were decided on since the last build, and that no screener found."""
        missing = [i for i in self.decisions if i not in self.screened.pages]
        with shelves_of(self.project) if missing else nullcontext(list[Shelf]()) as some:
            numbers = ((i, shelf, shelf.number_of(i)) for i in missing for shelf in some)
            return {i: witness_at(shelf, n) for i, shelf, n in numbers if n is not None}

    def under_themes(self, piece_id: str) -> list[UnderTheme]:
        decided, cases = self.decisions.get(piece_id, {}), self.screened.by_page.get(piece_id, [])
        known = {case.theme for case in cases}
        return [
            UnderTheme(
                theme=case.theme,
                outcome=case.outcome,
                level=case.level,
                reasons=[
                    *dict.fromkeys(
                        v.reason
                        for v in case.opinions.values()
                        if isinstance(v, Verdict) and v.reason
                    )
                ],
                is_found=case.outcome in ("consensus", "arbitrated")
                and (case.final or (piece_id, case.theme) in self._built_rulings),
                decision=decided[case.theme].decision if case.theme in decided else None,
            )
            for case in (*cases, *(Case.unselected(piece_id, t) for t in decided if t not in known))
        ]

    @cached_property
    def _built_rulings(self) -> set[Pair]:
        return set(REVIEW.read(self.project.path(REVIEW)).rulings)

    def witness(self, piece_id: str) -> Witness:
        if not (page := self.screened.pages.get(piece_id)):
            return self.added[piece_id]
        book = self.screened.books[page.locator.book]
        return Witness(text=page.text, locator=page.locator, book=book, previous=None, records=[])

    def judged(self, witness: Witness) -> Judged:
        notes = (decision.note for decision in self.decisions.get(witness.piece_id, {}).values())
        note, themes = "　".join(filter(None, notes)), self.under_themes(witness.piece_id)
        return Judged(leaf_of(witness), themes, note, witness.piece_id in self.quoted)

    def fitting(self, wanted: Wanted) -> list[str]:
        pages = self.screened.pages | self.added
        found = [*dict.fromkeys([*self.added, *self.screened.by_page])]
        if wanted.book:
            found = [i for i in found if pages[i].locator.book == wanted.book]
        for term in filter(None, (fold(only_words(word)) for word in wanted.words.split())):
            pattern = re.compile(_BETWEEN.join(map(re.escape, term[:_LONGEST_TERM])))
            found = [i for i in found if pattern.search(fold(pages[i].text))]
        if wanted.theme or wanted.state:
            found = [i for i in found if i in wanted.also or self._is_in_state(i, wanted)]
        return found

    def _is_in_state(self, piece_id: str, wanted: Wanted) -> bool:
        themes = self.under_themes(piece_id)
        tests: dict[State, Callable[[UnderTheme], bool]] = {
            "": lambda _: True,
            "kept": lambda one: one.is_kept,
            "undecided": lambda _: not any(one.decision for one in themes),
            "quoted": lambda _: piece_id in self.quoted,
            "orphaned": lambda one: (
                piece_id in self.quoted
                and one.decision == "reject"
                and not any(t.is_kept for t in themes)
            ),
            "unquoted": lambda one: one.is_kept and piece_id not in self.quoted,
        }
        test = tests.get(wanted.state, lambda one: wanted.state in (one.decision, one.outcome))
        return any(wanted.theme in ("", one.theme) and test(one) for one in themes)


def read_ahead(workspace: Workspace) -> None:
    """The evidence that was built last, since a large project's takes a second to read."""
    with suppress(KaojuError, OSError):
        dossiers = {project._folder.path(DOSSIER): project for project in workspace.projects()}
        if built := [*filter(Path.exists, dossiers)]:
            _Findings(dossiers[max(built, key=lambda file: file.stat().st_mtime)])


@call
def evidence(project: Project, wanted: Wanted, page: int) -> Judging:
    findings = _Findings(project)
    dossier = findings.screened
    found = {one.locator.book for one in dossier.pages.values()}
    books = [(book.id, book.title) for book in dossier.books.values() if book.id in found]
    shown = paged(
        findings.fitting(wanted), page, lambda piece_id: findings.judged(findings.witness(piece_id))
    )
    return Judging(shown, findings.themes, books)


@call
def missed(project: Project, theme: str) -> Judging:
    """Each is offered under the theme that it seems to bear on."""
    findings = _Findings(project)

    def offered(pair: tuple[str, Witness]) -> Judged:
        name, judged = pair[0], findings.judged(pair[1])
        themes = [one for one in judged.themes if one.theme == name]
        return replace(
            judged, themes=themes or [UnderTheme(name, "unselected", None, [], False, None)]
        )

    return Judging(
        paged(likely_missed(findings.project, theme or None), 1, offered), findings.themes, []
    )


@call
def export_evidence(project: Project, wanted: Wanted) -> Download:
    findings = _Findings(project)

    def rows() -> Iterator[list[Cell]]:
        for judged in map(findings.judged, map(findings.witness, findings.fitting(wanted))):
            leaf, kept = judged.leaf, "、".join(one.theme for one in judged.themes if one.is_kept)
            place = leaf.dynasty, leaf.title, leaf.position, leaf.pages
            yield [*map(Cell, (*place, leaf.text, kept, judged.note, leaf.id))]

    return Download(
        f"{project.name} {say('judged_sheet')}.xlsx",
        spreadsheet(say("judged_sheet"), say("judged_columns"), rows()),
    )


@call
def themes_of(project: Project, piece_id: str) -> dict[str, bool]:
    """Each theme, with whether the page is kept under it. There are none before the evidence is built."""
    if project.kind != "paper" or not project._folder.path(DOSSIER).exists():
        return {}
    findings = _Findings(project)
    return dict.fromkeys(findings.themes, False) | {
        t.theme: t.is_kept for t in findings.under_themes(piece_id)
    }


@writer
def decide(project: Project, piece_id: str, decisions: dict[str, Ruling | None]) -> None:
    """By theme. A page from outside the scope is listed there by itself."""
    findings = _Findings(project)
    if unknown := decisions.keys() - set(findings.themes):
        raise KaojuError(f"the project has no theme '{min(unknown)}'", "load the page again.")
    if piece_id not in findings.screened.pages and any(decisions.values()):
        bring_into_scope(findings.project, piece_id)
    for theme, decision in decisions.items():
        record(findings.project.review, (piece_id, theme), {"decision": decision})


def bring_into_scope(project: ProjectFolder, piece_id: str) -> None:
    with shelves_of(project) as some:
        if any(shelf.number_of(piece_id) is not None for shelf in some):
            return
    with shelves(Workspace(project.workspace.root), project) as some:
        located(some, piece_id)
    project.add_to_scope([piece_id])


@writer
def annotate(
    project: Project,
    piece_id: str,
    theme: str,
    was: str,
    now: Annotated[str, Field(max_length=MAX_NOTE)],
) -> str:
    """If the note has changed elsewhere since it `was` so, both stand. Return it as it is saved."""
    findings, was, now = _Findings(project), one_line(was), one_line(now)
    noted = {
        name: one.note for name, one in findings.decisions.get(piece_id, {}).items() if one.note
    }
    current = "　".join(noted.values())
    if was and was in current and not (was in now and now in current):
        note = current.replace(was, now, 1)
    else:
        note = current if now in current else f"{current}　{now}".strip()
    for name in {*noted, theme} if note != current else ():
        record(findings.project.review, (piece_id, name), {"note": note * (name == theme)})
    return note.strip()


@call
def timeline(project: Project, page: int) -> Paged[Entry]:
    return paged(chronology(Built(project._folder).read(EVIDENCE)), page, lambda entry: entry)


@writer
def correct_voice(
    project: Project,
    piece_ids: Some[str],
    words: str,
    kind: Kind | Literal["none"],
    author: str,
    date: str,
) -> list[tuple[int, int]]:
    """For the stretch that has these words, from the next build on. Gives each reading of the date."""
    folder, file = project._folder, project._folder.attributions
    with shelves(Workspace(folder.workspace.root), folder) as some:
        shelf, number = located(some, piece_ids[0])
        years = years_of(date, shelf.book_at(number))
    corrections_in(file)  # a file with a fault is reported, and left alone
    ends = {"opens": words[:_TELLING], "closes": words[-_TELLING:]}
    document = ListFile(file.text(), file.path)
    document.append(Attribution(piece_ids=piece_ids, **ends, kind=kind, author=author, date=date))
    document.save()
    return [*years]
