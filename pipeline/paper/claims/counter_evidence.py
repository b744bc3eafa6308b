"""File the counter-evidence, and admit it beside the final corpus."""

from collections.abc import Iterable, Iterator

from pipeline.contracts.phrasebook import Phrasebook
from pipeline.corpus.pieces import Fragment, Locator, Piece
from pipeline.paper.claims.models import Challenge, Challenged, Framed
from pipeline.screening.dossier import Page, pages_among
from pipeline.screening.evidence import Evidence, Witness
from pipeline.screening.review import Pair
from pipeline.screening.verdicts import Record, Verdict

say = Phrasebook("paper/trial")


def file_counter_evidence(
    framed: list[Framed],
    challenges: list[Challenged],
    evidence: Evidence,
    fragments: Iterable[Fragment],
    locators: Iterable[Locator],
    *,
    carried: list[str],
) -> tuple[list[Record], list[Page]]:
    """`carried` is earlier counter-evidence that a draft, edited since, still quotes."""
    verdicts: dict[Pair, Verdict] = {}
    for pair, verdict in _found(framed, challenges, evidence):
        verdicts.setdefault(pair, verdict)
    rejected = (piece_id for piece_id, _ in evidence.review.rulings)
    settled = {*evidence.by_id, *rejected, *(piece_id for piece_id, _ in verdicts)}
    kept = Verdict(is_relevant=True, relevance_level="MEDIUM", reason=say("carried"))
    verdicts |= {(i, evidence.themes[0].theme): kept for i in carried if i not in settled}

    if not (wanted := {piece_id for piece_id, _ in verdicts}):
        return [], []
    texts = {fragment.piece_id: fragment for fragment in fragments if fragment.piece_id in wanted}
    pages = pages_among(map(Piece, fragments, locators), lambda p, _: p.locator.piece_id in wanted)
    records = [Record.of(texts[i], theme, v) for (i, theme), v in verdicts.items() if i in texts]
    return records, list(pages)


def admit_counter_evidence(
    evidence: Evidence, pages: list[Page] | None, scholarship: list[Witness] | None = None
) -> Evidence:
    outside = (page for page in pages or () if page.locator.piece_id not in evidence.by_id)
    return Evidence(
        themes=evidence.themes,
        readings=evidence.readings,
        witnesses=evidence.witnesses,
        review=evidence.review,
        counter=[page.witness(evidence.books) for page in outside],
        scholarship=scholarship or [],
    )


def _found(
    framed: list[Framed], challenges: list[Challenged], evidence: Evidence
) -> Iterator[tuple[Pair, Verdict]]:
    """Each goes under the theme of the first anchor of the claim that it tells against."""
    for claim, challenge in zip(framed, challenges, strict=True):
        theme = evidence.by_id[claim.exhibits[0].piece_ids[0]].records[0].matched_theme
        for counter in challenge.exhibits if isinstance(challenge, Challenge) else ():
            verdict = Verdict(
                is_relevant=True,
                relevance_level="HIGH" if counter.directness == "direct" else "MEDIUM",
                reason=counter.reason,
            )
            yield (counter.piece_ids[0], theme), verdict
