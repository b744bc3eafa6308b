"""From an instruction, a referee's report or comments to changes that the author may take or refuse."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from pipeline.contracts.base import Line, Some, Text
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.llm.question import InvalidReplyError, Question, Reply
from pipeline.manuscript.cards import check_quotations
from pipeline.manuscript.draft import Block, Draft, Heading
from pipeline.manuscript.settings import Form
from pipeline.paper.article.referee import Shown, check_shown_numbers
from pipeline.paper.article.text import Duty, plain
from pipeline.paper.outline import Outline
from pipeline.paper.revision.journal import Kind, Outcome, Rewording
from pipeline.paper.revision.outline import OutlineChange, changed, new_texts
from pipeline.paper.revision.text import Order, Patcher, is_patchable, together
from pipeline.screening.evidence import Evidence, Witness
from pipeline.text.folding import fold
from pipeline.text.quotations import only_words

say = Phrasebook("paper/revision")

MOST_QUERIES = 3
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
        """Each point concerns two paragraphs."""
        numbers = [shown.n for shown in self.paragraphs if shown.n and len(shown.text) > 20]
        pairs = zip(
            numbers[len(numbers) // 4 :: 2], numbers[len(numbers) // 4 + 1 :: 2], strict=False
        )
        points = [
            Point(request=self.asked[:80], paragraphs=[*two], how=self.asked[:80]) for two in pairs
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
    question = PlanRevision(
        kind=kind, asked=asked, paragraphs=shown, outline=outline, form=patcher.form, duties=duties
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
    said = [
        next(answers).response or point.how if point.paragraphs else point.how for point in points
    ]
    touched = [sorted(replacements.keys() & point.paragraphs) for point in points]

    def outcome(index: int) -> Outcome:
        rewordings = [*_rewordings(blocks, {n: replacements[n] for n in touched[index]})]
        is_changed = rewordings or outline_changes(index)
        return Outcome(
            request=points[index].request,
            state="changed" if is_changed else "unchanged",
            response=said[index],
            rewordings=rewordings,
        )

    def outline_changes(index: int) -> list[OutlineChange]:
        """None if the text that they were to go with stays as it is."""
        return points[index].outline_changes * bool(touched[index] or not points[index].paragraphs)

    return [
        Proposed(
            [*map(outcome, group)],
            {n: replacements[n] for index in group for n in touched[index]},
            [change for index in group for change in outline_changes(index)],
        )
        for group in together(touched)
    ]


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


def _rewordings(
    blocks: Sequence[Block], replacements: dict[int, list[Block]]
) -> Iterator[Rewording]:
    titles = section_titles(blocks)
    for n, new in replacements.items():
        before, after = (Draft(some).render().strip() for some in ([blocks[n - 1]], new))
        yield Rewording(section=titles[n - 1], before=before, after=after)
