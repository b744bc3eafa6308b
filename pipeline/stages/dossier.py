"""Gather every opinion on each passage, with its neighbouring pages, for a person to read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from pipeline.contracts.coverage import ReadingPlan, Tally
from pipeline.contracts.dossier import Case, Dossier, Outcome, pages_among
from pipeline.contracts.evidence import Evidence
from pipeline.contracts.review import Pair
from pipeline.contracts.screening import Failure, Fragment, Record, Unresolved, Verdict
from pipeline.contracts.sources import Locator, Piece
from pipeline.stages.coverage import funnels

Opinions = dict[str, Verdict | Failure]


def compile_dossier(
    first: Iterable[Record],
    second: Iterable[Record],
    verified: list[Record],
    unresolved: list[Unresolved],
    evidence: Evidence,
    fragments: Iterable[Fragment],
    locators: Iterable[Locator],
    plan: ReadingPlan,
    tally: Tally,
) -> Dossier:
    final = {_pair(record): record for witness in evidence.witnesses for record in witness.records}
    by_person = [*final, *(decision.pair for decision in evidence.review.decisions)]
    heard: dict[Pair, tuple[Outcome, Opinions]] = {pair: ("unselected", {}) for pair in by_person}
    heard |= _screened(first, second, {_pair(record): record for record in verified}, set(heard))
    heard |= {
        _pair(entry): ("unresolved", {**entry.verdicts, **entry.failures}) for entry in unresolved
    }

    cases = defaultdict(list)
    for pair, (outcome, opinions) in heard.items():
        verdicts = [final.get(pair), *opinions.values()]
        levels = (v.relevance_level for v in verdicts if isinstance(v, Record | Verdict))
        cases[pair[0]].append(
            Case(
                piece_id=pair[0],
                theme=pair[1],
                outcome=outcome,
                opinions=dict(sorted(opinions.items())),
                final=pair in final,
                level=next(filter(None, levels), None),
            )
        )
    pieces = map(Piece, fragments, locators)
    pages = {
        p.locator.piece_id: p for p in pages_among(pieces, lambda p, _: p.locator.piece_id in cases)
    }
    order = [theme.theme for theme in evidence.themes]
    return Dossier(
        pages_in_scope=plan.fragments,
        pages_read=plan.pages_read,
        funnels=funnels(plan, tally, unresolved, verified, evidence),
        books=evidence.books,
        pages=pages,
        cases=[
            case
            for i in pages
            for case in sorted(cases[i], key=lambda case: order.index(case.theme))
        ],
    )


def _screened(
    first: Iterable[Record],
    second: Iterable[Record],
    verified: Mapping[Pair, Record],
    wanted: set[Pair],
) -> Iterator[tuple[Pair, tuple[Outcome, Opinions]]]:
    for one, other in zip(first, second, strict=True):
        if not (one.is_relevant or other.is_relevant or _pair(one) in wanted):
            continue
        opinions: Opinions = {"llm1": one.verdict, "llm2": other.verdict}
        if one.is_relevant == other.is_relevant:
            yield _pair(one), ("consensus" if one.is_relevant else "unselected", opinions)
        elif ruling := verified.get(_pair(one)):
            yield _pair(one), ("arbitrated", opinions | {"llm3": ruling.verdict})
        else:
            yield _pair(one), ("dismissed", opinions | {"llm3": Verdict(is_relevant=False)})


def _pair(record: Record | Unresolved) -> Pair:
    return record.piece_id, record.matched_theme
