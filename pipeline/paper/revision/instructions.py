"""From an instruction, a referee's report or comments to changes that the author may take or refuse."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

from pipeline.contracts.base import Line, Some, Text
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.llm.question import InvalidReplyError, Question, Reply
from pipeline.manuscript.cards import check_quotations
from pipeline.manuscript.draft import Block, Draft, Heading
from pipeline.manuscript.settings import Form
from pipeline.paper.article.referee import Response, Shown, check_shown_numbers
from pipeline.paper.article.text import Duty, plain
from pipeline.paper.outline import Outline, unnumbered
from pipeline.paper.revision.journal import Kind, Outcome, Rewording
from pipeline.paper.revision.outline import LEVELS, OutlineChange, changed, new_texts
from pipeline.paper.revision.text import Order, Patcher, is_patchable, together
from pipeline.screening.evidence import Evidence, Witness
from pipeline.text.folding import fold
from pipeline.text.han import HAN
from pipeline.text.markdown import escape
from pipeline.text.quotations import only_words

say = Phrasebook("paper/revision")

MOST_QUERIES, MOST_TITLES = 3, 60
_USUAL_POINT = 200
"""Characters of a report."""


class Point(Reply):
    request: Text
    paragraphs: list[int] = []
    how: Text
    """Or, with nothing to change, why not."""
    searches: list[Line] = []
    outline_changes: list[OutlineChange] = []


class Points(Reply):
    points: Some[Point]


class PlanRevision(Question[Points]):
    prompt = "revise_plan"
    reply_type = Points

    kind: Kind
    asked: str
    paragraphs: list[Shown]
    outline: Outline
    form: Form
    duties: list[Duty]
    books: list[str]
    works: list[str]
    """The titles of those in scope, and of the library's."""
    most: int = MOST_QUERIES

    def check(self, reply: Points) -> None:
        check_shown_numbers(
            [n for point in reply.points for n in point.paragraphs], self.paragraphs
        )
        for number, point in enumerate(reply.points, start=1):
            if fold(only_words(point.request)) not in fold(only_words(self.asked)):
                raise InvalidReplyError(
                    f"the request of point {number} is not copied word for word"
                )
            if len(point.searches) > self.most:
                raise InvalidReplyError(f"a point has at most {self.most} searches")
        outline = changed(self.outline, [c for p in reply.points for c in p.outline_changes])
        if unknown := sorted(set(outline.anchors) - set(self.outline.anchors)):
            raise InvalidReplyError(f"these are not ids of the outline: {', '.join(unknown)}")
        check_quotations(new_texts(self.outline, outline), cards=[])

    def stand_in(self) -> Points:
        """Each point concerns two paragraphs, and searches for some words that they quote."""
        prose = {shown.n: shown.text for shown in self.paragraphs if shown.n and "「" in shown.text}
        numbers = [*prose] or [shown.n for shown in self.paragraphs if shown.n]
        points = [
            Point(
                request=self.asked[:80],
                paragraphs=numbers[at : at + 2],
                how=self.asked[:80],
                searches=re.findall(f"「([{HAN}]{{2}})", prose.get(numbers[at], ""))[:1],
            )
            for at in range(0, len(numbers), 2)
        ]
        return Points(points=points[: 1 + len(self.asked) // _USUAL_POINT])


@dataclass(frozen=True)
class Proposed:
    """What is taken or refused as one: the points that share a paragraph, with their patches."""

    outcomes: list[Outcome]
    replacements: dict[int, list[Block]]
    outline_changes: list[OutlineChange]


async def propose(
    kind: Kind,
    asked: str,
    patcher: Patcher,
    outline: Outline,
    duties: list[Duty],
    find: Callable[[str], list[Witness]],
) -> list[Proposed]:
    """One that changes nothing says why."""
    blocks = patcher.blocks
    shown = [
        Shown(
            n=n if is_patchable(b) else None,
            text=b.render() if isinstance(b, Heading) else plain(b),
        )
        for n, b in enumerate(blocks, start=1)
    ]
    books = [book.title for book in patcher.finisher.evidence.books.values()]
    question = PlanRevision(
        kind=kind,
        asked=asked,
        paragraphs=shown,
        outline=outline,
        form=patcher.form,
        duties=duties,
        books=books[:MOST_TITLES],
        works=[work.title for work in patcher.finisher.library.works][:MOST_TITLES],
    )
    points = (await patcher.models.ask("planner", question)).points
    found = [[w for query in p.searches if p.paragraphs for w in find(query)] for p in points]
    evidence = _with_pages(patcher.finisher.evidence, [w for some in found for w in some])
    patcher = replace(patcher, finisher=replace(patcher.finisher, evidence=evidence))

    orders = [
        _order(point, pages, blocks)
        for point, pages in zip(points, found, strict=True)
        if point.paragraphs
    ]
    replacements, responses = await patcher.patch(orders)
    answers = iter(responses)
    said = [next(answers) if point.paragraphs else Response(n=0, met=True) for point in points]
    touched = [sorted(replacements.keys() & point.paragraphs) for point in points]
    # The outline stays as it is where the text that it was to change with does.
    changes = [
        p.outline_changes * bool(t or not p.paragraphs)
        for p, t in zip(points, touched, strict=True)
    ]
    for numbers, some in zip(touched, changes, strict=True):
        headings = {n: new for n, new in _retitled(blocks, outline, some) if n not in replacements}
        replacements |= headings
        numbers.extend(headings)

    def outcome(index: int) -> Outcome:
        rewordings = [*rewordings_of(blocks, {n: replacements[n] for n in touched[index]})]
        is_changed = bool(rewordings or changes[index])
        return Outcome(
            request=points[index].request,
            state="changed" if is_changed else "unchanged",
            is_met=is_changed and said[index].met,
            response=said[index].response or points[index].how,
            rewordings=rewordings,
        )

    return [
        Proposed(
            [*map(outcome, group)],
            {n: replacements[n] for index in group for n in touched[index]},
            [change for index in group for change in changes[index]],
        )
        for group in together(touched)
    ]


def _retitled(
    blocks: Sequence[Block], outline: Outline, changes: list[OutlineChange]
) -> Iterator[tuple[int, list[Block]]]:
    """A heading follows its title in the outline, and keeps its number."""
    for change in (change for change in changes if change.becomes and change.at != "0"):
        node: Any = outline
        for level, number in zip(LEVELS, change.at.split("."), strict=False):
            node = getattr(node, level)[int(number) - 1]
        for name in (name for name in change.becomes[0] if name.endswith("_title")):
            old, new = (
                escape(unnumbered(str(t))) for t in (getattr(node, name), change.becomes[0][name])
            )
            for n, block in enumerate(blocks, start=1):
                if isinstance(block, Heading) and unnumbered(block.markdown) == old != new:
                    yield n, [Heading(block.level, block.markdown.removesuffix(old) + new)]


def _with_pages(evidence: Evidence, pages: list[Witness]) -> Evidence:
    """Pages that follow each other stay together, and each as the evidence has it, if it does."""
    known = evidence.by_id
    counter = [*(known.get(page.piece_id, page) for page in pages), *evidence.counter]
    found = {page.piece_id for page in pages}
    witnesses = [witness for witness in evidence.witnesses if witness.piece_id not in found]
    return Evidence(
        **{name: getattr(evidence, name) for name in Evidence.model_fields}
        | {"witnesses": witnesses, "counter": counter}
    )


def _order(point: Point, pages: list[Witness], blocks: Sequence[Block]) -> Order:
    numbers = sorted(set(point.paragraphs))
    cited = Draft([blocks[n - 1] for n in numbers]).piece_ids
    return Order(
        paragraphs=numbers,
        ask=say("point", point=point, is_empty=bool(point.searches and not pages)),
        piece_ids=[*cited, *(page.piece_id for page in pages)],
    )


def section_titles(blocks: Sequence[Block]) -> list[str]:
    """For each block, the heading that it stands under."""

    def under(title: str, block: Block) -> str:
        return plain(block) if isinstance(block, Heading) else title

    return [*accumulate(blocks, under, initial=say("front"))][1:]


def rewordings_of(
    blocks: Sequence[Block], replacements: dict[int, list[Block]]
) -> Iterator[Rewording]:
    titles = section_titles(blocks)
    for n, new in sorted(replacements.items()):
        before, after = (Draft(some).render().strip() for some in ([blocks[n - 1]], new))
        yield Rewording(section=titles[n - 1], before=before, after=after)
