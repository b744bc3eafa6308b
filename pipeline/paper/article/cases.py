"""A table of cases and a chart of the evidence. A writer chooses the rows, and code fills them in."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from pipeline.contracts.phrasebook import Phrasebook
from pipeline.manuscript.chart import CHART, Chart
from pipeline.manuscript.draft import Block, Cited, Draft, Paragraph
from pipeline.manuscript.finding import places_of
from pipeline.paper.chronology import Entry, chronology, entry_of
from pipeline.screening.evidence import Evidence
from pipeline.text.dynasties import Years
from pipeline.text.folding import fold, usual_forms
from pipeline.text.markdown import escape, unescape
from pipeline.text.script import Script, in_script, wholly_in

say = Phrasebook("paper/article")

_RULE = "|:-----|:-----|:-------------|"
"""Its dashes give the widths of the columns."""
_BORDER = re.compile(r"(?<!\\)\|")
_PERIODS, _MOST_PERIODS = (5, 10, 20, 25, 50, 100, 200, 500, 1000), 7
_FEWEST_CHARTED = 10


def table_of(
    number: int, caption: str, rows: Sequence[Cited], evidence: Evidence, script: Script
) -> list[Block]:
    """In order of date, under its caption."""
    described = [(*_described(row, evidence), row) for row in rows]
    described.sort(key=lambda row: (len(row[0].years) != 1, row[0].years[:1]))
    lines = [
        [*(escape(in_script(script, cell)) for cell in cells), row.render()]
        for _, cells, row in described
    ]
    header, *body = (f"| {' | '.join(cells)} |" for cells in [_header(script), *lines])
    title = wholly_in(script, say("table_caption", number=number)).format(caption)
    return [Paragraph(escape(title)), Paragraph("\n".join([header, _RULE, *body]))]


def refilled(
    blocks: Sequence[Block], holds: Callable[[Block], bool], evidence: Evidence, script: Script
) -> list[Block]:
    """With each table as the evidence now gives it. One with no row left goes, with its caption."""
    done: list[Block] = []
    for block in blocks:
        if not is_table(block):
            done.append(block)
        elif rows := [c for _, c in Draft([block]).citations() if holds(Paragraph.of([c]))]:
            done.append(table_of(0, "", rows, evidence, script)[-1])
        else:
            done.pop()
    return done


def is_table(block: Block) -> bool:
    return isinstance(block, Paragraph) and block.markdown.startswith("|")


def false_cells(draft: Draft, evidence: Evidence) -> Iterator[tuple[str, str]]:
    """A table under our header must say of each quotation what the evidence does."""
    for block in (block for block in draft.blocks if isinstance(block, Paragraph)):
        lines = block.markdown.split("\n")
        if [*map(fold, _cells(lines[0]))] != _header("simplified"):
            continue
        for number, line in enumerate(lines[2:], start=block.line + 2):
            *typed, last = _cells(line)
            match [part for part in Paragraph(last).parts() if part]:
                case [Cited(words=str(), piece_ids=(_, *_)) as cited]:
                    _, cells = _described(cited, evidence)
                    if [fold(unescape(cell)) for cell in typed] != [*map(fold, cells)]:
                        yield (
                            f"line {number}",
                            f"the evidence gives {' | '.join(cells)} for this row",
                        )
                case _:
                    yield f"line {number}", "this row must end in one quotation with its citation"


def _header(script: Script) -> list[str]:
    return wholly_in(script, say("table_columns")).split()


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in _BORDER.split(line.strip().strip("|"))]


def _described(cited: Cited, evidence: Evidence) -> tuple[Entry, list[str]]:
    places = places_of(cited, evidence, inline=True)
    entry = entry_of(place := next((p for p in places if p.quoted), places[0]))
    date = say("table_date", entry=entry, date=usual_forms(entry.date))
    return entry, [date, say("table_speaker", place=place)]


def chart_of(evidence: Evidence, script: Script) -> Chart:
    """A page counts once, under the earliest sure date on it."""
    years: dict[str, int] = {}
    for entry in (entry for entry in chronology(evidence) if len(entry.years) == 1):
        years = dict.fromkeys(entry.piece_ids, entry.years[0].first) | years
    # There is no year 0, so that centuries run from 1 to 100, and back from 100 to 1.
    steps = sorted(year - (year > 0) for year in years.values())
    # A few strays, such as precedents from antiquity, do not set the scale.
    strays = len(steps) // 8
    first, last = (steps[strays], steps[-1 - strays]) if steps else (0, -1)
    length = next(n for n in _PERIODS if last // n - first // n < _MOST_PERIODS)
    indices = range(first // length - 1, last // length + 2)
    counts = Counter(min(max(step // length, indices[0]), indices[-1]) for step in steps)

    def period(index: int) -> str:
        start, is_end = index * length + (index >= 0), (index == indices[0], index == indices[-1])
        return wholly_in(
            script, say("period", years=Years(start, start + length - 1), is_end=is_end)
        )

    across, up = wholly_in(script, say("chart_axes")).split()
    return Chart(
        {period(i): counts[i] for i in indices if counts[i] or i in indices[1:-1]},
        (across, up),
        wholly_in(script, say("chart_note", undated=len(evidence.witnesses) - len(years))),
    )


def is_worth_showing(chart: Chart) -> bool:
    return sum(chart.counts.values()) >= _FEWEST_CHARTED and len(chart.counts) > 2


def figure(script: Script) -> Paragraph:
    return Paragraph(f"![{wholly_in(script, say('chart_caption'))}]({CHART})")
