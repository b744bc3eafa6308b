"""The planner is shown its last outline and what has changed, and returns a patch, which may be empty."""

import re
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import partial
from typing import Any

from pydantic import JsonValue, ValidationError

from pipeline.contracts.artifact import Last
from pipeline.contracts.base import Model, Text, describe
from pipeline.literature.library import Library
from pipeline.llm.models import Models
from pipeline.llm.question import InvalidReplyError, Question, Reply
from pipeline.manuscript.cards import Card, card_of, check_quotations
from pipeline.manuscript.draft import fingerprint
from pipeline.manuscript.mentions import Known
from pipeline.manuscript.settings import Form
from pipeline.paper.article.plan import Remark, plan_article, remarks_on
from pipeline.paper.files import OUTLINE, PROPOSAL, REFEREED, REVISIONS
from pipeline.paper.outline import (
    NUMBERED,
    Outline,
    ThemeFindings,
    ask_of_all_evidence,
    draw_outline,
)
from pipeline.paper.proposal import Proposal
from pipeline.screening.evidence import Evidence, Witness
from pipeline.screening.files import EVIDENCE
from pipeline.text.han import NUMERAL, numeral
from pipeline.text.script import in_script

MOST_SPARE = 8
"""Pages that no claim rests on, shown in case one can take the place of a page that is gone."""

LEVELS = ("chapters", "sections", "sub_sections")


class OutlineChange(Reply):
    at: Text
    """A number such as 2, 2.1 or 2.1.3; or 0, for the thesis."""
    becomes: list[dict[str, JsonValue]]
    """Nothing, to delete it. The first keeps each field that it does not give; the rest are new."""


def changed(outline: Outline, changes: Sequence[OutlineChange]) -> Outline:
    """Raise InvalidReplyError unless each has a place, and what comes of them is an outline."""
    pending = {change.at: change.becomes for change in changes}
    if len(pending) < len(changes):
        raise InvalidReplyError("give at most one change for each number")

    def visit(node: dict[str, Any], path: tuple[int, ...]) -> list[dict[str, Any]]:
        for level in LEVELS[len(path) :][:1]:
            old = node[level]
            new = [one for n, child in enumerate(old, 1) for one in visit(child, (*path, n))]
            node = node | {level: new if len(new) == len(old) else _renumbered(new)}
        is_emptied = path and any(node.get(level) == [] for level in LEVELS)
        becomes = pending.pop(".".join(map(str, path)) or "0", [] if is_emptied else [{}])
        return [node | first for first in becomes[:1]] + becomes[1:]

    roots = visit(outline.model_dump(), ())
    if pending or len(roots) != 1:
        raise InvalidReplyError(f"the outline cannot be changed so at {next(iter(pending), 0)}")
    try:
        return Outline.model_validate(roots[0])
    except ValidationError as error:
        raise InvalidReplyError(f"the outline would be at fault: {describe(error)}") from None


def _renumbered(siblings: list[dict[str, Any]]) -> list[dict[str, Any]]:
    def numbered(name: str, value: object, number: int) -> object:
        if name.endswith("_title") and (prefix := NUMBERED.match(str(value))):
            return re.sub(NUMERAL, numeral(number), prefix[0]) + str(value)[prefix.end() :]
        return value

    return [
        {name: numbered(name, value, number) for name, value in node.items()}
        for number, node in enumerate(siblings, start=1)
    ]


def new_texts(old: Outline, new: Outline) -> list[str]:
    known = set(old.texts())
    return [text for text in new.texts() if text not in known]


def finished(old: Outline, new: Outline, reword: Callable[[str], str]) -> Outline:
    fresh = set(new_texts(old, new))
    return new.reworded(lambda text: reword(text) if text in fresh else text)


class Replaced(Model):
    before: str
    after: str


def replaced(old: Sequence[str], new: Sequence[str]) -> list[Replaced]:
    return [
        Replaced(before="\n".join(old[a:b]), after="\n".join(new[c:d]))
        for tag, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        if tag != "equal"
    ]


class OutlinePatch(Reply):
    outline_changes: list[OutlineChange]
    afresh: bool = False
    """Whether the proposal is now for another paper."""


class PatchOutline(Question[OutlinePatch]):
    prompt = "revise_outline"
    reply_type = OutlinePatch

    outline: Outline
    form: Form
    proposal: list[Replaced]
    remarks: list[Remark]
    lost: list[Card]
    added: list[str]
    open: list[int]
    """The chapters that may change; none, if all may."""
    known: list[str]
    cards: list[Card] = []
    notes: list[ThemeFindings] = []

    def check(self, reply: OutlinePatch) -> None:
        if self.proposal and reply.afresh:
            return
        for change in reply.outline_changes if self.open else ():
            if change.at.partition(".")[0] not in map(str, self.open):
                raise InvalidReplyError(f"change only {', '.join(map(str, self.open))}")
        outline = self.outcome(reply)
        if unknown := sorted(set(outline.anchors) - set(self.known)):
            raise InvalidReplyError(f"these are not ids of the final corpus: {', '.join(unknown)}")
        check_quotations(new_texts(self.outline, outline), cards=[])

    def outcome(self, reply: OutlinePatch) -> Outline:
        outline = changed(self.outline, reply.outline_changes)
        lost = {piece_id for card in self.lost for piece_id in card.piece_ids}
        if emptied := next(_emptied(outline, lost), None):
            raise InvalidReplyError(f"{emptied} has no evidence left: give it some, or delete it")
        return _without(outline, lost)

    @property
    def reach(self) -> float:
        return len(self.open) / len(self.outline.chapters) or 1

    def stand_in(self) -> OutlinePatch:
        spare: list[JsonValue] = [self.known[0]]
        emptied = _emptied(self.outline, set(self.outline.anchors) - set(self.known))
        changes = [OutlineChange(at=at, becomes=[{"evidence_anchors": spare}]) for at in emptied]
        return OutlinePatch(outline_changes=changes)


def _emptied(outline: Outline, lost: set[str]) -> Iterator[str]:
    return (number for number, sub in outline.numbered() if lost.issuperset(sub.evidence_anchors))


def _without(outline: Outline, lost: set[str]) -> Outline:
    outline = outline.model_copy(deep=True)
    for _, sub in outline.numbered():
        sub.evidence_anchors[:] = [anchor for anchor in sub.evidence_anchors if anchor not in lost]
    return outline


async def patch_outline(
    last: Last,
    proposal: Proposal,
    evidence: Evidence,
    library: Library,
    *scholarship: list[Witness] | None,
    models: Models,
    **settings: Any,
) -> tuple[Outline, list[str]]:
    """The planner hears nothing of a page that is gone if the paper never cited it."""
    old, rules = last[OUTLINE], settings["rules"]
    lost = set(old.anchors) - evidence.by_id.keys()
    text = last.get(REFEREED)
    missed = lost.intersection(text.draft.piece_ids) if text else lost
    question, shown = _question(last, proposal, evidence, lost, settings["form"])
    is_asked = missed or not question.open or any(_emptied(old, lost))
    if not (is_asked and (lost or question.proposal or question.added or question.remarks)):
        outline = _without(old, lost)
        return outline, [fingerprint(text) for text in outline.texts()]

    if shown:
        showing = Evidence(themes=evidence.themes, readings=evidence.readings, witnesses=shown)
        asking = partial(PatchOutline, **dict(question))
        reply = await ask_of_all_evidence(asking, proposal, evidence.themes, showing, models)
    else:
        reply = await models.ask("planner", question)
    if question.proposal and reply.afresh:
        plan: Any = plan_article if settings["form"] == "article" else draw_outline
        return tuple(
            await plan(proposal, evidence, library, *scholarship, **settings, models=models)
        )

    known = Known.of(library, evidence, rules=rules)
    script = partial(in_script, settings["script"]) if "script" in settings else str
    outline = finished(old, question.outcome(reply), lambda text: known.mark(script(text)))
    return outline, [fingerprint(text) for text in outline.texts()]


def _question(
    last: Last, proposal: Proposal, evidence: Evidence, lost: set[str], form: Form
) -> tuple[PatchOutline, list[Witness]]:
    """With the evidence to show."""
    old, before = last[OUTLINE], last[EVIDENCE]
    seen = before.by_id.keys() | last[REVISIONS].settled
    added = [piece_id for piece_id in evidence.by_id if piece_id not in seen]
    noted = remarks_on(before)
    remarks = [r for r in remarks_on(evidence) if form == "article" and r not in noted]
    edits = replaced(last[PROPOSAL].render().split("\n"), proposal.render().split("\n"))
    touched = [sub for _, sub in old.numbered() if not lost.isdisjoint(sub.evidence_anchors)]
    spare = [i for i in evidence.by_id if touched and i not in old.anchors][:MOST_SPARE]
    wanted = {*added, *spare, *(r.piece_id for r in remarks)}
    wanted.update(anchor for sub in touched for anchor in sub.evidence_anchors)
    chapters = [n for n, c in enumerate(old.chapters, start=1) if not lost.isdisjoint(c.anchors)]
    question = PatchOutline(
        outline=old,
        form=form,
        proposal=edits,
        remarks=remarks,
        lost=[card_of([witness]) for witness in before.witnesses if witness.piece_id in lost],
        added=added,
        open=[] if edits or added or remarks else chapters,
        known=[*evidence.by_id],
    )
    return question, [witness for witness in evidence.witnesses if witness.piece_id in wanted]
