"""The ways in which a question goes unanswered."""

from collections.abc import Mapping

from pipeline.contracts.screening import Failure
from pipeline.errors import KaojuError


class UnansweredError(KaojuError):
    """The server works, but refuses this question or answers it with nothing usable."""

    def __init__(
        self, cause: str, remedy: str, failure: Failure, record: Mapping[str, object]
    ) -> None:
        super().__init__(cause, remedy)
        self.failure = failure
        self.record = record


class TooLongError(KaojuError):
    """The question does not fit the model's context."""


class PendingError(KaojuError):
    """The question waits for an answer through the relay."""
