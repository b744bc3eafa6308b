"""The writer is shown the last text, and returns patches of the paragraphs that it was told to change."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pipeline.contracts.base import Model
from pipeline.llm.models import Models
from pipeline.llm.question import InvalidReplyError, Question, portions
from pipeline.manuscript.draft import OWN_NOTE, Block, Draft, Heading, Paragraph, Quotation
from pipeline.manuscript.places import Place
from pipeline.manuscript.quotations import QuotationChecker
from pipeline.manuscript.settings import Extent, Form
from pipeline.paper.article.notation import Source, numbered
from pipeline.paper.article.referee import Patch, Patches, Response, Shown, check_patches
from pipeline.paper.article.text import Duty, Finisher, Manner, is_running_text, plain, unmet
from pipeline.paper.revision.slots import Keeper, Slotted, slotted
from pipeline.paper.scholarship import Listing, listing
from pipeline.text.markdown import escape

_HEADING = re.compile(r"(#{1,6}) +(.+)")
_WHOLE = re.compile(r"[>＞].*[\[［] *(\d+) *[\]］]。?")


class Order(Model):
    """One thing to be done to some blocks, which are numbered from 1 through the whole text."""

    paragraphs: list[int]
    ask: str
    piece_ids: list[str] = []
    """The sources to show."""
    is_optional: bool = False
    duties: list[Duty] = []
    anchors: list[str] = []
    """Pieces that those blocks must then cite: in chapters, each in a block between paragraphs."""


class PatchText(Question[Patches]):
    prompt = "revise_text"
    reply_type = Patches

    paragraphs: list[Shown]
    orders: list[Order]
    lost: list[str]
    """The slots of the citations that no longer hold."""
    sources: list[Source]
    works: list[Listing]
    manner: Manner
    form: Form
    quotation: Extent
    old: dict[int, Slotted]

    @property
    def reply_allowance(self) -> int:
        return 4000 + sum(len(one.text) for one in self.old.values())

    def check(self, reply: Patches) -> None:
        check_patches(reply, self.paragraphs, len(self.orders))
        texts = {n: [one.text] for n, one in self.old.items()}
        texts |= {patch.paragraph: patch.becomes for patch in reply.patches}
        whole = "\n".join(text for some in texts.values() for text in some)
        slots = (slot for one in self.old.values() for slot in one.slots)
        own = [slot.token for slot in slots if OWN_NOTE.fullmatch(slot.markdown)]
        faults = [
            f"{token} must go, with what rests on it" for token in self.lost if token in whole
        ]
        faults += (f"keep {token}: it is the author's note" for token in own if token not in whole)
        blocks = {n: [*map(self.keeper.release, some)] for n, some in self.read(texts).items()}
        for order in self.orders:
            faults += self._faults(order, [b for n in order.paragraphs for b in blocks[n]])
        if faults:
            raise InvalidReplyError("\n".join(faults))

    def stand_in(self) -> Patches:
        """It rewrites what cites a lost source, and the last paragraph of each order."""
        due = {order.paragraphs[-1] for order in self.orders if not order.is_optional}
        patches = [
            Patch(paragraph=n, becomes=["改" * len(one.text)] * (not one.text.startswith(">")))
            for n, one in self.old.items()
            if n in due or any(token in one.text for token in self.lost)
        ]
        responses = [Response(n=n, met=True) for n in range(1, len(self.orders) + 1)]
        return Patches(patches=patches, responses=responses)

    @cached_property
    def keeper(self) -> Keeper:
        return Keeper([*self.old.values()])

    def read(self, texts: Mapping[int, list[str]]) -> dict[int, list[Block]]:
        """With the old text still held."""
        return {n: [*map(self._block, some)] for n, some in texts.items()}

    def _block(self, text: str) -> Block:
        if old := self.keeper.whole(text):
            return old
        notation = self.manner.notation(self.sources)
        if heading := _HEADING.fullmatch(text):
            return Heading(len(heading[1]), escape(self.keeper.hold(heading[2])))
        if self.quotation == "whole" and (block := _WHOLE.fullmatch(text)):
            place = Place(notation.source(block[1]).run)
            return Quotation(place.text, place.piece_ids)
        return notation.read([text if text[0] in ">＞" else self.keeper.hold(text)])[0]

    def _faults(self, order: Order, blocks: list[Block]) -> Iterator[str]:
        yield from unmet(order.duties, blocks)
        is_fixed = self.form == "chapters"
        cited = Draft([b for b in blocks if isinstance(b, Quotation) or not is_fixed]).piece_ids
        for source in self.sources:
            if set(order.anchors).intersection(source.card.piece_ids) - set(cited):
                yield f"cite source {source.n}{' in a block' * is_fixed}"
        shape = "".join(">" if isinstance(block, Quotation) else "p" for block in blocks)
        if is_fixed and order.anchors and re.search("^>|>>|>$", shape):
            yield "each block needs a paragraph before it and one after it"


class Patched(NamedTuple):
    replacements: dict[int, list[Block]]
    responses: list[Response]
    """One to each order."""


def applied(blocks: Sequence[Block], replacements: Mapping[int, list[Block]]) -> list[Block]:
    return [new for n, old in enumerate(blocks, start=1) for new in replacements.get(n, [old])]


def is_patchable(block: Block) -> bool:
    """Not a table or a figure, nor the text of an author's note."""
    is_note = isinstance(block, Paragraph) and block.is_note
    return isinstance(block, Heading) or (is_running_text(block) and not is_note)


def together(groups: Sequence[Iterable[int]]) -> list[list[int]]:
    """The indices of the groups, joined wherever they share a member."""
    joined: list[tuple[list[int], set[int]]] = []
    for index, group in enumerate(groups):
        indices, members = [index], set(group)
        for other in [pair for pair in joined if pair[1] & members]:
            joined.remove(other)
            indices, members = other[0] + indices, other[1] | members
        joined.append((sorted(indices), members))
    return sorted(indices for indices, _ in joined)


@dataclass(frozen=True)
class Patcher:
    blocks: Sequence[Block]
    finisher: Finisher
    manner: Manner
    form: Form
    quotation: Extent
    models: Models

    async def patch(self, orders: Sequence[Order]) -> Patched:
        """In one question if it fits. Orders that share a paragraph are never parted."""

        def of(groups: list[list[int]]) -> list[int]:
            return sorted(index for group in groups for index in group)

        def question(groups: list[list[int]]) -> PatchText:
            return self._question([orders[index] for index in of(groups)])

        groups = together([order.paragraphs for order in orders])
        rounds = [*portions(groups, lambda some: self.models.fits("writer", question(some)))]
        questions = [*map(question, rounds)]
        replacements, responses = dict[int, list[Block]](), dict[int, Response]()
        for some, asked, reply in zip(
            rounds, questions, await self.models.ask_each("writer", questions), strict=True
        ):
            responses |= zip(of(some), reply.responses, strict=True)
            changed = {p.paragraph: p.becomes for p in reply.patches}
            for n, blocks in asked.read(changed).items():
                if changed[n] != [asked.old[n].text]:
                    replacements[n] = [*map(asked.keeper.release, self._finished(blocks, n))]
        return Patched(replacements, [responses[index] for index in range(len(orders))])

    def holds(self, block: Block) -> bool:
        """Whether each of its citations still agrees with the evidence and the library."""
        return not any(self._checker.faults(block))

    @cached_property
    def _checker(self) -> QuotationChecker:
        sources = self.finisher.evidence, self.finisher.library
        return QuotationChecker(*sources, "excerpt", punctuate=True, omissions=True)

    def _finished(self, blocks: list[Block], number: int) -> Sequence[Block]:
        blocks = self.finisher.prose(blocks)
        is_dated = self.form == "article"
        return self.finisher.draft(blocks, self.blocks[: number - 1]).blocks if is_dated else blocks

    def _question(self, orders: list[Order]) -> PatchText:
        numbers = sorted({n for order in orders for n in order.paragraphs})
        old = dict(zip(numbers, slotted([self.blocks[n - 1] for n in numbers]), strict=True))
        slots = [slot for one in old.values() for slot in one.slots]
        wanted = {piece_id for order in orders for piece_id in order.piece_ids}
        question = PatchText(
            paragraphs=[
                Shown(n=n, text=old[n].text) if n in old else Shown(n=None, text=plain(block))
                for n, block in enumerate(self.blocks, start=1)
            ],
            orders=orders,
            lost=[slot.token for slot in slots if not self.holds(slot.block)],
            sources=numbered(wanted, self.finisher.evidence),
            works=[*map(listing, self.finisher.library.works)],
            manner=self.manner,
            form=self.form,
            quotation=self.quotation,
            old=old,
        )
        # A small context is shown less of the rest of the paper and of the library.
        for name, less in {
            "paragraphs": [s for s in question.paragraphs if s.n],
            "works": [],
        }.items():
            if not self.models.fits("writer", question):
                question = question.model_copy(update={name: less})
        return question
