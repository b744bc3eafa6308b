"""Put each claim's questions to a model, where a claim may have none, or more than one."""

import logging
from collections.abc import Mapping, Sequence
from itertools import islice

from pipeline.contracts.domain import Described
from pipeline.contracts.screening import Failure
from pipeline.contracts.settings import Role
from pipeline.llm.protocols import Models
from pipeline.llm.questions.base import Question, ReplyT

log = logging.getLogger(__name__)


async def hear(
    models: Models, role: Role, by_claim: Sequence[Sequence[Question[ReplyT]]]
) -> list[list[ReplyT] | Failure | None]:
    """Give each claim's replies, or its first failure, or None if nothing was asked."""
    if not models.has_model(role):
        return [None] * len(by_claim)
    asked = await models.try_each(role, [q for some in by_claim for q in some])
    outcomes = iter(asked)
    heard: list[list[ReplyT] | Failure | None] = []
    for questions in by_claim:
        some = list(islice(outcomes, len(questions)))
        failure = next((outcome for outcome in some if isinstance(outcome, Failure)), None)
        heard.append(failure or [r for r in some if not isinstance(r, Failure)] or None)
    if failures := [outcome for outcome in heard if isinstance(outcome, Failure)]:
        log.warning(
            "The %s gave no usable reply on %d of the claims: %s\n"
            "3_claims.yaml records that, and 'kaoju build --retry' asks again.",
            *(role, len(failures), failures[0].detail),
        )
    return heard


def meanings(choices: Mapping[str, Described]) -> dict[str, str]:
    return {name: choice.means for name, choice in choices.items()}
