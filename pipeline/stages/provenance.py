"""The receipts of all steps become the project's provenance."""

from collections.abc import Iterable

from pipeline.contracts.provenance import Provenance, Receipt, origins
from pipeline.contracts.review import Review


def gather(
    receipts: Iterable[Receipt],
    review: Review | None,
    reported: list[Receipt],
    *,
    source_commits: dict[str, str | None],
    tools: dict[str, str],
) -> Provenance:
    outputs = {
        name: origin
        for receipt in (*receipts, *reported)
        for name, origin in origins(receipt).items()
    }
    return Provenance(
        tools=tools,
        source_commits=source_commits,
        models={
            role: model for origin in outputs.values() for role, model in origin.models.items()
        },
        outputs=outputs,
        reviewed_by_person=review.decisions if review else [],
    )
