"""Polish, the verdicts on paraphrases and the abstracts stay with the text that they were given for."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any

from pipeline.contracts.artifact import Last
from pipeline.contracts.base import Line
from pipeline.literature.library import Library
from pipeline.llm.models import Models
from pipeline.llm.question import Question, Reply
from pipeline.manuscript.cards import check_quotations
from pipeline.manuscript.draft import Block, Draft, Paragraph
from pipeline.manuscript.files import ABSTRACTS, DRAFT, POLISHED
from pipeline.manuscript.paper import Abstracts, Polished
from pipeline.paper.abstracts import finished, write_abstracts
from pipeline.paper.article.paraphrases import check_article
from pipeline.paper.article.referee import Refereed
from pipeline.paper.polish import polish
from pipeline.paper.revision.outline import Replaced, replaced
from pipeline.screening.evidence import Evidence


def as_printed(blocks: Sequence[Block], draft: Draft, polished: Polished) -> list[Block | None]:
    """What each of the blocks became, if it was in that draft. Twins are told apart by their place."""
    old, printed = draft.for_print().blocks, Draft.of(polished.body).blocks
    if len(old) != len(printed):
        return [None] * len(blocks)
    found = [*map(dict(zip(old, printed, strict=True)).get, blocks)]
    for a, b, size in SequenceMatcher(None, old, blocks, autojunk=False).get_matching_blocks():
        found[b : b + size] = printed[a : a + size]
    return found


async def polish_changes(last: Last, draft: Draft, *inputs: Any, **settings: Any) -> Polished:
    old = last[POLISHED]
    printed = as_printed(draft.for_print().blocks, last[DRAFT], old)
    new = await polish(draft, *inputs, **settings, polished=printed)
    kept = [one for one in old.revisions if one.section in new.body and one not in new.revisions]
    return new.model_copy(update={"revisions": [*kept, *new.revisions]})


async def check_changes(
    last: Last,
    draft: Draft,
    evidence: Evidence,
    library: Library,
    refereed: Refereed,
    **settings: Any,
) -> Polished:
    judged = article.paraphrases if (article := last[POLISHED].article) else []
    known = refereed.model_copy(update={"paraphrases": [*refereed.paraphrases, *judged]})
    return await check_article(draft, evidence, library, known, **settings)


class AbstractsPatch(Reply):
    """What is blank stays."""

    title: Line = ""
    abstract: Line = ""
    keywords: list[Line] = []
    title_en: Line = ""
    abstract_en: Line = ""
    keywords_en: list[Line] = []


class PatchAbstracts(Question[AbstractsPatch]):
    prompt = "revise_abstracts"
    reply_type = AbstractsPatch

    abstracts: Abstracts
    changes: list[Replaced]
    journal: str | None

    def check(self, reply: AbstractsPatch) -> None:
        check_quotations([reply.model_dump_json()], cards=[])

    def stand_in(self) -> AbstractsPatch:
        return AbstractsPatch()


async def patch_abstracts(
    last: Last,
    polished: Polished,
    evidence: Evidence,
    library: Library,
    *,
    models: Models,
    **settings: Any,
) -> Abstracts:
    """They are looked at again only when the introduction or the conclusion has changed."""
    old, before, after = last[ABSTRACTS], _ends(last[POLISHED]), _ends(polished)
    if before == after:
        return old
    if set(before).isdisjoint(after):
        return await write_abstracts(polished, evidence, library, **settings, models=models)
    changes = replaced(before, after)
    question = PatchAbstracts(abstracts=old, changes=changes, journal=settings["journal"])
    given = {name: value for name, value in await models.ask("editor", question) if any(value)}
    new = finished(Abstracts(**dict(old) | given), polished, evidence, library, settings["rules"])
    return old.model_copy(update={name: getattr(new, name) for name in given})


def _ends(polished: Polished) -> list[str]:
    sections = Draft.of(polished.body).sections(1)
    return [b.plain() for b in (*sections[0], *sections[-1]) if isinstance(b, Paragraph)]
