"""Stage 5: the receipts of the steps so far say how the paper was made."""

from collections import Counter
from collections.abc import Iterable

from pipeline.contracts.claims import Claims
from pipeline.contracts.evidence import Evidence
from pipeline.contracts.manuscript import Method
from pipeline.contracts.provenance import Receipt


def describe_method(
    receipts: Iterable[Receipt], evidence: Evidence, claims: Claims | None
) -> Method:
    models: dict[str, str | None] = {}
    for recipe in (receipt.recipe for receipt in receipts):
        asked = {*recipe.verdicts, *(reply.role for reply in recipe.replies)}
        for role, identity in recipe.models.items():
            name = identity.get("model")
            if role in asked or not (name or role == "corrector"):
                models[role] = str(name) if name else None
    rulings = Counter(ruling.decision for ruling in evidence.review.rulings.values())
    reviews = Counter(claim.review for claim in (claims.claims if claims else ()))
    return Method(
        models=models,
        books=len({reading.book.id for reading in evidence.readings if reading.fragments}),
        pages=sum(reading.fragments for reading in evidence.readings),
        unread=sum(reading.unread for reading in evidence.readings),
        found=len(evidence.witnesses),
        accepted=rulings["accept"],
        rejected=rulings["reject"],
        challenged=reviews["independent"] + reviews["self-review"],
        self_review="self-review" in reviews,
    )
