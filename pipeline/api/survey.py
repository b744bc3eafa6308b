"""Where in the whole library a project's themes stand, and what it would cost to read there."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pipeline.api.library import library
from pipeline.api.workload import cost_of, item_of
from pipeline.build.progress import Watcher
from pipeline.contracts.errors import KaojuError
from pipeline.corpus.index.matching import Match
from pipeline.corpus.index.shelf import Shelf
from pipeline.corpus.index.store import Shelved
from pipeline.corpus.kanripo.catalog import Catalog
from pipeline.corpus.kanripo.scope import books_in, portions_of
from pipeline.corpus.pieces import juan_number
from pipeline.llm.concurrency import run_to_end
from pipeline.llm.policy import Policy
from pipeline.manuscript.places import place_on
from pipeline.paper.proposal import themes_of
from pipeline.project.built import SCREENERS, Built
from pipeline.project.models import Meter, open_models
from pipeline.project.project import ProjectFolder
from pipeline.screening.files import THEMES
from pipeline.screening.learning import LIKELY, ranked_on, seed_of
from pipeline.screening.plan import ExpandTheme
from pipeline.screening.settings import Theme
from pipeline.text.feedback import Scorer
from pipeline.text.folding import fold_widely
from pipeline.text.terms import Clause, Query, Term, is_searched

_SAMPLES, _CLUSTERS, _SUGGESTIONS, _WORDS = 2, 5, 10, 12
_SHOWN = 30
# For each screener: tokens for each character of the source, and for each page and theme.
_SENT, _RECEIVED = 1.3, 25


@dataclass(frozen=True)
class Sample:
    piece_id: str
    theme: str
    position: str
    text: str


@dataclass(frozen=True)
class Cluster:
    scope: str
    """As `scope` takes it: KR2a0032:178."""
    position: str
    pages: int


@dataclass(frozen=True)
class SurveyedBook:
    id: str
    title: str
    dynasty: str
    pages: int
    """Those that seem to bear on a theme."""
    in_scope: bool
    """Whether any of it is."""
    all_pages: int
    tokens: int
    cost: float | None
    """Of screening all of it. None where a screener has no price."""
    clusters: list[Cluster]
    samples: list[Sample]


@dataclass(frozen=True)
class Suggestion:
    id: str
    title: str
    dynasty: str


@dataclass(frozen=True)
class Survey:
    wording: dict[str, list[str]]
    """By theme, in simplified characters."""
    searched: int
    books: list[SurveyedBook]
    not_fetched: list[Suggestion]


class _Found(NamedTuple):
    score: float
    page: int
    theme: str


def survey(project: ProjectFolder, watch: Watcher, *, ask_model: bool) -> Survey:
    project.check_is_paper("survey")
    themes = _themes(project)
    with library(project.workspace, project.corpus, watch=watch) as shelf:
        wordings = (
            run_to_end(_wordings(project, themes, watch)) if ask_model else [[]] * len(themes)
        )
        scorers: dict[str, Scorer] = {}
        by_book: defaultdict[str, dict[int, _Found]] = defaultdict(dict)
        for theme, wording in zip(themes, wordings, strict=True):
            scorers[theme.theme], scores = ranked_on([shelf], seed_of(theme, wording), LIKELY)
            named = {(0, match.page): LIKELY for match in _naming(shelf, theme, wording)}
            for (_, page), score in (named | scores).items():
                pages, found = (
                    by_book[shelf.index.book_of(page).id],
                    _Found(score, page, theme.theme),
                )
                pages[page] = max(found, pages.get(page, found))
        # A strong page counts for more than one that only just passes.
        worth = {book: sum(f.score**2 for f in pages.values()) for book, pages in by_book.items()}
        books = [
            _surveyed(project, shelf, shelf.index.books[book], [*by_book[book].values()], scorers)
            for book in sorted(worth, key=lambda book: (-worth[book], book))
        ]
        return Survey(
            wording={theme: scorer.terms(_WORDS) for theme, scorer in scorers.items()},
            searched=len(shelf.books),
            books=books,
            not_fetched=[*_not_fetched(project, shelf, books, [*scorers.values()])],
        )


def _naming(shelf: Shelf, theme: Theme, wording: Sequence[str]) -> Iterator[Match]:
    """A page counts if it has the theme's name, or a word that the model gave for it."""
    words = [word for word in (theme.theme, *wording) if sum(map(is_searched, word)) > 1]
    return shelf.find(Query([Clause([*map(Term, words)])], []))


def _themes(project: ProjectFolder) -> list[Theme]:
    built = Built(project)
    if built.has(THEMES):
        return project.settings.themes or built.read(THEMES)
    return project.settings.themes or themes_of(project.settings.idea, subjects_only=True)


async def _wordings(
    project: ProjectFolder, themes: Sequence[Theme], watch: Watcher
) -> list[list[str]]:
    """The prefilter asks the same, so it is paid for once."""
    planner, workspace = project.approved_models["planner"], project.workspace
    if planner.offline or planner.is_relayed:
        return [[] for _ in themes]
    policy = Policy(budget=workspace.settings().budget)
    meter = Meter(workspace, project.name, "survey", watch)
    async with open_models(
        workspace, project.wording, {"planner": planner}, meter, policy
    ) as models:
        replies = await models.ask_each("planner", [ExpandTheme(theme=theme) for theme in themes])
    return [reply.wording for reply in replies]


def _surveyed(
    project: ProjectFolder,
    shelf: Shelf,
    shelved: Shelved,
    found: list[_Found],
    scorers: dict[str, Scorer],
) -> SurveyedBook:
    sent, received = (
        round(shelved.characters * _SENT),
        len(shelved.numbers) * len(scorers) * _RECEIVED,
    )
    models = project.role_models
    items = [item_of("screen", r, models, 0, sent, received, counted=False) for r in SCREENERS]
    paid = [item for item in items if not models[item.role].offline]
    scope = project.settings.scope
    return SurveyedBook(
        id=shelved.id,
        title=shelved.book.title,
        dynasty=shelved.book.dynasty,
        pages=len(found),
        in_scope=shelved.id.startswith(tuple(scope)) or shelved.id in portions_of(scope),
        all_pages=len(shelved.numbers),
        tokens=len(items) * (sent + received),
        cost=cost_of(paid) if paid else None,
        clusters=_clusters(shelf, shelved, found),
        samples=[
            _sample(shelf, one, scorers[one.theme]) for one in heapq.nlargest(_SAMPLES, found)
        ],
    )


def _clusters(shelf: Shelf, shelved: Shelved, found: list[_Found]) -> list[Cluster]:
    pages: defaultdict[int | None, list[_Found]] = defaultdict(list)
    for one in sorted(found, key=lambda one: one.page):
        pages[juan_number(shelf.index.locator(one.page).division)].append(one)
    pages.pop(None, None)
    return [
        Cluster(
            f"{shelved.id}:{juan}", place_on(shelf, Match(max(some).page, 0, 1)).position, len(some)
        )
        for juan, some in heapq.nlargest(_CLUSTERS, pages.items(), key=lambda pair: len(pair[1]))
    ]


def _sample(shelf: Shelf, found: _Found, scorer: Scorer) -> Sample:
    text = shelf.index.text(found.page)
    folded = fold_widely(text)
    at = folded.find("".join(scorer.terms(1, folded)))
    place = place_on(shelf, Match(found.page, at, at + 1))
    start = max(0, at - _SHOWN // 2)
    return Sample(place.piece_ids[0], found.theme, place.position, text[start : at + _SHOWN])


def _not_fetched(
    project: ProjectFolder, shelf: Shelf, books: Sequence[SurveyedBook], scorers: Sequence[Scorer]
) -> Iterator[Suggestion]:
    """Only a title and a class are known of these, so they are judged by the books that were found."""
    catalog = Catalog(project.corpus)
    density: defaultdict[str, float] = defaultdict(float)
    in_titles: defaultdict[str, float] = defaultdict(float)
    for found in books[:_SUGGESTIONS]:
        density[found.id[:4]] += (share := found.pages / found.all_pages)
        for pair in _pairs(fold_widely(found.title)):
            in_titles[pair] += share
    most = max(density.values(), default=1)

    def promise(book: str) -> float:
        title = fold_widely(catalog.title(book))
        by_wording = max(scorer(title) for scorer in scorers)
        by_likeness = sum(in_titles.get(pair, 0) for pair in _pairs(title)) / most
        return (0.05 + by_wording + by_likeness / 4) * (0.02 + density[book[:4]] / most)

    absent = (book for book in catalog if book not in shelf.index.books)
    for book in heapq.nlargest(_SUGGESTIONS, absent, key=promise) if books else ():
        yield Suggestion(book, catalog[book].title, catalog[book].dynasty)


def _pairs(title: str) -> set[str]:
    return {title[at : at + 2] for at in range(len(title) - 1)} - {"钦定", "御定"}


def widen_scope(project: ProjectFolder, ids: Sequence[str]) -> list[str]:
    project.check_is_paper("survey")
    if not ids:
        raise KaojuError("there is nothing to add", "give an id, such as KR2a0032:178.")
    books_in(project.corpus, ids)
    return project.add_to_scope(ids)
