"""Stage 2.2: two screeners, blind to each other, judge every fragment on every theme."""

from collections.abc import Iterable, Iterator
from itertools import tee

from pipeline.contracts.coverage import ReadingPlan
from pipeline.contracts.proposal import Theme
from pipeline.contracts.screening import Failure, Fragment, Record, Unresolved, Verdict
from pipeline.llm.concurrency import settle
from pipeline.llm.protocols import Judged, Models
from pipeline.stages.pool import Assignments

_Row = tuple[Record | None, Record | None, Unresolved | None]


async def screen(
    fragments: Iterable[Fragment], themes: list[Theme], plan: ReadingPlan, *, models: Models
) -> tuple[Iterator[Record | None], Iterator[Record | None], Iterator[Unresolved | None]]:
    """Give the three files in step, with None where one has nothing for a pair."""
    pool = Assignments(fragments, themes, plan)
    judged = await settle(
        models.screener("llm1").screen(pool), models.screener("llm2").screen(pool)
    )
    first, second, third = tee(_rows(*judged), 3)
    return (row[0] for row in first), (row[1] for row in second), (row[2] for row in third)


def _rows(first: Iterable[Judged], second: Iterable[Judged]) -> Iterator[_Row]:
    """A pair that either screener could not judge is in neither raw file: it is not irrelevant."""
    for (fragment, ones), (_, others) in zip(first, second, strict=True):
        for theme, one in ones.items():
            other = others[theme]
            if isinstance(one, Verdict) and isinstance(other, Verdict):
                yield Record.of(fragment, theme, one), Record.of(fragment, theme, other), None
            else:
                outcomes: dict[str, Verdict | Failure] = {"llm1": one, "llm2": other}
                yield None, None, Unresolved.of(fragment, theme, outcomes)
