"""Find pages for a writer that asks for new evidence."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from pipeline.api.library import library, shelves_of
from pipeline.build.progress import Watcher
from pipeline.contracts.errors import unlogged
from pipeline.corpus.index.shelf import Shelf
from pipeline.project.project import ProjectFolder
from pipeline.screening.evidence import Witness
from pipeline.text.folding import fold
from pipeline.text.terms import Query

MOST_HITS = 3
"""For one search. Each comes with the pages that hold so many characters around it."""
AROUND = 120
_TITLE = re.compile("《([^《》]*)》")


def pages_for(
    project: ProjectFolder, rejected: set[str], watch: Watcher, typed: str
) -> list[Witness]:
    """The first places in the project's own books, and then in the rest of the library.

    A title in 《》 confines it to the books or 篇 that have those words in theirs.
    """
    titles = [*map(fold, _TITLE.findall(typed))]
    try:
        query = Query.parse(_TITLE.sub(" ", typed))
    except ValueError:
        return []
    with unlogged(), shelves_of(project, (), watch) as shelves:
        found = dict(islice(_passages(shelves, query, titles), MOST_HITS))
    if len(found) < MOST_HITS and project.settings.scope:
        with unlogged(), library(project.workspace, project.corpus, (), watch) as shelf:
            others = (pair for pair in _passages([shelf], query, titles) if pair[0] not in found)
            found |= dict([*islice(others, MOST_HITS - len(found))])
    return [page for pages in found.values() for page in pages if page.piece_id not in rejected]


def _passages(
    shelves: Sequence[Shelf], query: Query, titles: list[str]
) -> Iterator[tuple[str, list[Witness]]]:
    """The pages around each match that no earlier one took in, after the id of its own."""
    for shelf in shelves:
        index, taken = shelf.index, set[int]()
        for match in (match for match in shelf.find(query) if match.page not in taken):
            chapters = (title or "" for _, title in index.locator(match.page).chapters)
            place = fold(" ".join([shelf.book_at(match.page).title, *chapters]))
            if not all(title in place for title in titles):
                continue
            pages, _ = shelf.run(match.page, AROUND - match.start, match.end + AROUND)
            taken.update(pages)
            yield index.locator(match.page).piece_id, [witness_at(shelf, n) for n in pages]


def witness_at(shelf: Shelf, number: int) -> Witness:
    index = shelf.index
    previous = index.locator(number - 1).piece_id if index.runs_on(number) else None
    text, locator = index.text(number), index.locator(number)
    return Witness(
        text=text, locator=locator, book=shelf.book_at(number), previous=previous, records=[]
    )
