"""Decide which of a claim's sources are witnesses, and what each is worth."""

import math
from collections.abc import Iterator, Sequence

from pipeline.contracts.claims import Criticism, Distance, Exhibit, Frame, Source
from pipeline.contracts.domain import Domain
from pipeline.contracts.evidence import Evidence
from pipeline.stages.trial.dating import Hand
from pipeline.stages.trial.exhibits import place_of
from pipeline.stages.trial.parallels import Reuse


def weigh(
    frame: Frame | None,
    exhibits: Sequence[Exhibit],
    criticisms: Sequence[Criticism] | None,
    evidence: Evidence,
    reuse: Reuse,
    rules: Domain,
) -> list[Source]:
    """Of the copies of one passage on one side, the best counts; of equals, the earliest."""
    weighed = [
        _source(frame, exhibit, criticisms[at] if criticisms else None, evidence, rules)
        for at, exhibit in enumerate(exhibits)
    ]
    sources, passages = [source for source, _ in weighed], reuse.passages(exhibits)
    counted: dict[tuple[str | None, str], str] = {}
    for at in sorted(range(len(sources)), key=lambda n: (-sources[n].quality, weighed[n][1].rank)):
        source, hand = weighed[at]
        names = [(source.stance, passage) for passage in sorted(passages[at])]
        original = next((counted[name] for name in names if name in counted), None)
        counted = dict.fromkeys(names, original or source.piece_ids[0]) | counted
        counts = source.quality > 0 and source.stance != "neutral" and not original
        sources[at] = source.model_copy(
            update={"copy_of": original, "witness": hand.name if counts else None}
        )
    return sources


def _source(
    frame: Frame | None,
    exhibit: Exhibit,
    audit: Criticism | None,
    evidence: Evidence,
    rules: Domain,
) -> tuple[Source, Hand]:
    """The auditor can count against a source, but cannot overrule the catalogue in its favour."""
    place = place_of(exhibit, evidence)
    hand = Hand.of(place.book, exhibit.layer)
    distance = min(_datings(hand, frame, audit, rules), key=lambda d: rules.distances[d].weight)
    quality = rules.distances[distance].weight
    if distance != "contemporary" and (hand.is_later or (audit and audit.later_hand)):
        quality = 0  # a commentator is a witness of their own time alone
    if frame and audit:
        discounts = rules.kinds[frame.kind].discounts
        quality *= math.prod(discounts.get(name, 1) for name in (audit.mode, audit.genre))
    source = Source(
        **dict(exhibit),
        book=place.title,
        dynasty=hand.dynasty,
        distance=distance,
        audit=audit,
        quality=round(quality, 4),
    )
    return source, hand


def _datings(
    hand: Hand, frame: Frame | None, audit: Criticism | None, rules: Domain
) -> Iterator[Distance]:
    if hand.years or hand.is_later or not audit:
        yield hand.distance(frame, rules.near_years)
    if audit:
        yield audit.distance
