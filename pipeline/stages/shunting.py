"""Stage 2.3: code alone sorts the two screeners' verdicts into consensus and disputes."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from pipeline.contracts.coverage import Agreement, Tally
from pipeline.contracts.screening import Dispute, Record

_OUTCOMES = {
    (True, True): "both",
    (True, False): "first_only",
    (False, True): "second_only",
    (False, False): "neither",
}


def shunt(
    first: Iterable[Record], second: Iterable[Record]
) -> tuple[list[Record], list[Dispute], Tally]:
    """Only `is_relevant` counts: levels and reasons may differ within a consensus."""
    consensus, disputes = [], []
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for one, other in zip(first, second, strict=True):
        if (one.piece_id, one.matched_theme) != (other.piece_id, other.matched_theme):
            raise ValueError(f"the screeners' records are out of step at {one.piece_id}")
        counts[one.matched_theme][_OUTCOMES[one.is_relevant, other.is_relevant]] += 1
        if one.is_relevant and other.is_relevant:
            consensus.append(one)
        elif one.is_relevant or other.is_relevant:
            disputes.append(
                Dispute(
                    piece_id=one.piece_id,
                    source_file=one.source_file,
                    original_text=one.original_text,
                    matched_theme=one.matched_theme,
                    llm1_result=one.verdict,
                    llm2_result=other.verdict,
                )
            )
    return consensus, disputes, Tally(themes={t: Agreement(**c) for t, c in counts.items()})
