"""Bind what a model says of a source to the source's own characters."""

from collections.abc import Sequence

from pipeline.contracts.claims import Exhibit, Layer
from pipeline.contracts.evidence import Evidence, Witness, joined_text
from pipeline.llm.questions.claims import Counter, Extract, Shown
from pipeline.manuscript.places import Place
from pipeline.stages.cards import card
from pipeline.text.quoting import locate


def exhibit(run: Sequence[Witness], said: Extract | Counter | None) -> Exhibit:
    """Where nothing was said, it is the whole run, on neither side."""
    place = Place(run, locate(said.span, joined_text(run)) if said else None)
    layer = layer_of(place)
    return Exhibit(
        piece_ids=[witness.piece_id for witness in run],
        origin="skeptic" if isinstance(said, Counter) else "anchor",
        stance=said.stance if said else None,
        directness=said.directness if said and said.stance != "neutral" else None,
        span=place.text if place.span else "",
        start=place.span.start if place.span else 0,
        # A span is never of both: these are the text's words, with a note standing among them.
        layer="text" if layer == "mixed" and place.span else layer,
        reason=said.reason if said else "",
    )


def layer_of(place: Place) -> Layer:
    return place.voice if place.locator.part == "text" else place.locator.part


def place_of(exhibit: Exhibit, evidence: Evidence) -> Place:
    span = slice(exhibit.start, exhibit.start + len(exhibit.span)) if exhibit.span else None
    return Place(evidence.select(exhibit.piece_ids), span)


def shown(exhibit: Exhibit, evidence: Evidence) -> Shown:
    return Shown(card=card(evidence.select(exhibit.piece_ids)), span=exhibit.span)
