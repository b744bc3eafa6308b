"""Stage 2.4: a third model settles the disputes, and sees nothing else."""

from collections.abc import Iterable

from pipeline.contracts.proposal import Theme
from pipeline.contracts.screening import Dispute, Failure, Fragment, Record, Unresolved
from pipeline.llm.protocols import Models
from pipeline.llm.questions.screening import Arbitrate
from pipeline.stages.pool import Passages


async def arbitrate(
    disputes: list[Dispute], fragments: Iterable[Fragment], themes: list[Theme], *, models: Models
) -> tuple[list[Record], list[Unresolved]]:
    disputed = {dispute.piece_id for dispute in disputes}
    passages = {f.piece_id: passage for f, passage in Passages(fragments) if f.piece_id in disputed}
    by_name = {theme.theme: theme for theme in themes}
    questions = [
        Arbitrate(
            theme=by_name[dispute.matched_theme],
            passage=passages[dispute.piece_id],
            opinions=[dispute.llm1_result, dispute.llm2_result],
        )
        for dispute in disputes
    ]
    verified, unsettled = [], []
    for dispute, ruling in zip(disputes, await models.try_each("llm3", questions), strict=True):
        if isinstance(ruling, Failure):
            outcomes = {"llm1": dispute.llm1_result, "llm2": dispute.llm2_result}
            unsettled.append(
                Unresolved.of(dispute, dispute.matched_theme, {**outcomes, "llm3": ruling})
            )
        elif ruling.is_relevant:
            verified.append(Record.of(dispute, dispute.matched_theme, ruling.verdict))
    return verified, unsettled
