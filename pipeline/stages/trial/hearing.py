"""Put the questions on each claim or study to a model, where one may have none, or more than one."""

import logging
from collections.abc import Mapping, Sequence
from itertools import islice

from pipeline.contracts.domain import Described
from pipeline.contracts.screening import Failure
from pipeline.contracts.settings import Role
from pipeline.llm.protocols import Models
from pipeline.llm.questions.base import Question, ReplyT

log = logging.getLogger(__name__)

WORST_FIRST = ("failed", "caution", "passed")


async def hear(
    models: Models,
    role: Role,
    grouped: Sequence[Sequence[Question[ReplyT]]],
    *,
    offline_too: bool = False,
) -> list[list[ReplyT] | Failure | None]:
    """Give each one's replies, or its first failure, or None if nothing was asked."""
    if not (offline_too or models.has_model(role)):
        return [None] * len(grouped)
    asked = await models.try_each(role, [q for some in grouped for q in some])
    outcomes = iter(asked)
    heard: list[list[ReplyT] | Failure | None] = []
    for questions in grouped:
        some = list(islice(outcomes, len(questions)))
        failure = next((outcome for outcome in some if isinstance(outcome, Failure)), None)
        heard.append(failure or [r for r in some if not isinstance(r, Failure)] or None)
    if failures := [outcome for outcome in heard if isinstance(outcome, Failure)]:
        log.warning(
            "The %s gave no usable reply in %d cases: %s\n"
            "That is recorded, and 'kaoju build --retry' asks again.",
            *(role, len(failures), failures[0].detail),
        )
    return heard


def warn_of_self_review() -> None:
    log.warning(
        "The skeptic is of the writer's model family, so its work is labelled self-review. "
        "For a second opinion, give 'skeptic' another model in kaoju.yaml."
    )


def meanings(choices: Mapping[str, Described]) -> dict[str, str]:
    return {name: choice.means for name, choice in choices.items()}
