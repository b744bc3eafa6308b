"""What was found of a page, or of a claim that has not changed, is not asked for again."""

from collections.abc import Iterable, Iterator
from typing import Any

from pipeline.appraisal.skeptic import CounterSearch, run_searches
from pipeline.contracts.artifact import Last
from pipeline.corpus.pieces import Book, Fragment, Locator
from pipeline.llm.failures import Failure
from pipeline.llm.models import Models
from pipeline.paper.claims.audit import audit_sources
from pipeline.paper.claims.challenge import challenge_claims, searched_again, withdrawn_from
from pipeline.paper.claims.frame import frame_claims
from pipeline.paper.claims.models import Audited, Challenge, Challenged, Claims, Frame, Framed
from pipeline.paper.claims.verdict import rule_on_claims
from pipeline.paper.documents import mark_documents
from pipeline.paper.files import AUDITS, CHALLENGES, CLAIMS, FRAMED
from pipeline.paper.outline import Outline, check_anchors
from pipeline.screening.documents import Attribution
from pipeline.screening.evidence import Evidence, runs
from pipeline.screening.files import CORPUS_YAML, DOCUMENTS, EVIDENCE, REVIEW, UNMARKED
from pipeline.screening.review import Review
from pipeline.screening.verdicts import Record


async def mark_new_pages(
    last: Last,
    corpus: list[Record],
    review: Review,
    fragments: Iterable[Fragment],
    locators: Iterable[Locator],
    books: Iterable[Book],
    *,
    models: Models,
) -> tuple[list[Attribution], list[Failure]]:
    if last[UNMARKED]:  # it does not say which pages they were
        return await mark_documents(corpus, review, fragments, locators, books, models=models)
    seen = {(r.piece_id, r.original_text) for r in last[REVIEW].applied_to(last[CORPUS_YAML])}
    corpus = review.applied_to(corpus)
    new = [record for record in corpus if (record.piece_id, record.original_text) not in seen]
    old = {record.piece_id for record in corpus} - {record.piece_id for record in new}
    marked, failures = await mark_documents(
        new, Review(), fragments, locators, books, models=models
    )
    return [*(e for e in last[DOCUMENTS] if not old.isdisjoint(e.piece_ids)), *marked], failures


def _sources(piece_ids: Iterable[str], evidence: Evidence) -> list[object]:
    """What a judgement of these pages rests on."""
    pages = (evidence.by_id.get(piece_id) for piece_id in piece_ids)
    return [page and (page.text, page.book, page.documents) for page in pages]


async def frame_changes(
    last: Last, outline: Outline, evidence: Evidence, **settings: Any
) -> list[Framed]:
    """An argument keeps its frame, and only a new anchor is read against it."""
    check_anchors(outline, evidence)
    before = last[EVIDENCE]
    earlier = {c.sub_section_argument: c for c in last[FRAMED] if isinstance(c.frame, Frame)}
    kept = {
        (argument, *exhibit.piece_ids): exhibit
        for argument, claim in earlier.items()
        for exhibit in claim.exhibits
        if _sources(exhibit.piece_ids, before) == _sources(exhibit.piece_ids, evidence)
    }

    def keys(argument: str, anchors: list[str]) -> list[tuple[str, ...]]:
        return [(argument, *(w.piece_id for w in run)) for run in runs(evidence.select(anchors))]

    unread = outline.model_copy(deep=True)
    for _, sub in unread.numbered():
        due = (
            key for key in keys(sub.sub_section_argument, sub.evidence_anchors) if key not in kept
        )
        sub.evidence_anchors[:] = [piece_id for _, *piece_ids in due for piece_id in piece_ids]

    def joined(new: Framed, anchors: list[str]) -> Framed:
        argument = new.sub_section_argument
        known = kept | {(argument, *exhibit.piece_ids): exhibit for exhibit in new.exhibits}
        stands = argument in earlier and not isinstance(new.frame, Failure)
        exhibits = [known[key] for key in keys(argument, anchors)]
        frame = earlier[argument].frame if stands else new.frame
        return new.model_copy(update={"frame": frame, "exhibits": exhibits})

    framed = await frame_claims(unread, evidence, **settings)
    return [*map(joined, framed, (sub.evidence_anchors for _, sub in outline.numbered()))]


async def challenge_changes(
    last: Last,
    framed: list[Framed],
    evidence: Evidence,
    consensus: list[Record],
    verified: list[Record],
    fragments: Iterable[Fragment],
    locators: Iterable[Locator],
    **settings: Any,
) -> list[Challenged]:
    """A challenge stands until its counter-evidence goes, or a new scope has pages for it to read."""
    withdrawn = withdrawn_from(evidence, [*consensus, *verified])
    earlier = {
        claim.frame: challenge
        for claim, challenge in zip(last[FRAMED], last[CHALLENGES], strict=True)
        if isinstance(challenge, Challenge)
    }
    quoted = {e.piece_ids[0] for challenge in earlier.values() for e in challenge.exhibits}
    texts = {f.piece_id: f.original_text for f in fragments if f.piece_id in quoted}

    def aside(claim: Framed) -> set[str]:
        return withdrawn.union(*(anchor.piece_ids for anchor in claim.exhibits))

    kept = {
        claim.number: old
        for claim in framed
        if (old := earlier.get(claim.frame))
        and all(
            e.piece_ids[0] not in aside(claim)
            and texts.get(e.piece_ids[0], "").startswith(e.span, e.start)
            for e in old.exhibits
        )
    }
    if _extent(evidence) != _extent(last[EVIDENCE]):
        most = settings["domain"].read().search.pages
        searches = {
            claim.number: CounterSearch([q.terms for q in old.search.queries], most, aside(claim))
            for claim in framed
            if (old := kept.get(claim.number))
        }
        run_searches([*searches.values()], fragments, settings["sieve"])
        kept = {
            number: searched_again(kept[number], search, evidence)
            for number, search in searches.items()
            if set(search.piece_ids) <= set(kept[number].search.pages_read)
        }
    due = [claim for claim in framed if claim.number not in kept]
    pool = consensus, verified, fragments, locators
    new = iter(await challenge_claims(due, evidence, *pool, **settings))
    return [kept.get(claim.number) or next(new) for claim in framed]


def _extent(evidence: Evidence) -> list[tuple[str, int]]:
    return [(reading.book.id, reading.fragments + reading.unread) for reading in evidence.readings]


async def audit_changes(
    last: Last,
    framed: list[Framed],
    challenges: list[Challenged],
    evidence: Evidence,
    **settings: Any,
) -> list[Audited]:
    kept = {
        (claim.frame, exhibit.model_dump_json()): criticism
        for claim, challenge, audit in zip(
            last[FRAMED], last[CHALLENGES], last[AUDITS], strict=True
        )
        if isinstance(audit, list)
        for exhibit, criticism in zip(claim.exhibits_with(challenge), audit, strict=True)
    }
    exhibits = [*map(Framed.exhibits_with, framed, challenges)]
    known = [
        [kept.get((claim.frame, e.model_dump_json())) for e in some]
        for claim, some in zip(framed, exhibits, strict=True)
    ]
    due = [
        claim.model_copy(update={"exhibits": [e for e, c in zip(some, old, strict=True) if not c]})
        for claim, some, old in zip(framed, exhibits, known, strict=True)
    ]
    heard = await audit_sources(due, [None] * len(due), evidence, **settings)

    def joined() -> Iterator[Audited]:
        for old, new in zip(known, heard, strict=True):
            said = iter(new if isinstance(new, list) else ())
            is_whole = isinstance(new, list) or all(old)
            yield [criticism or next(said) for criticism in old] if is_whole else new

    return [*joined()]


async def rule_on_changes(last: Last, *inputs: Any, **settings: Any) -> Claims:
    return await rule_on_claims(*inputs, **settings, earlier=last[CLAIMS].claims)
