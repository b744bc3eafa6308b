"""Stage 2.2: two screeners, blind to each other, judge every fragment on every theme."""

from collections.abc import Iterable, Iterator

from pipeline.contracts.proposal import Theme
from pipeline.contracts.screening import Fragment, Record
from pipeline.llm.concurrency import settle
from pipeline.llm.protocols import Judged, Models
from pipeline.stages.pool import Passages


async def screen(
    fragments: Iterable[Fragment], themes: list[Theme], *, models: Models
) -> tuple[Iterator[Record], Iterator[Record]]:
    pool = Passages(fragments)
    first, second = await settle(
        models.screener("llm1").screen(pool, themes), models.screener("llm2").screen(pool, themes)
    )
    return _records(first, themes), _records(second, themes)


def _records(judged: Iterable[Judged], themes: list[Theme]) -> Iterator[Record]:
    for fragment, verdicts in judged:
        for theme, verdict in zip(themes, verdicts, strict=True):
            yield Record.of(fragment, theme.theme, verdict)
