"""The question that the corrector is asked about one line of a scan."""

from pipeline.contracts.base import Text
from pipeline.llm.questions.base import Question, Reply


class Reread(Reply):
    text: Text
    sure: bool = True


class CorrectLine(Question[Reread]):
    prompt = "correct_line"
    reply_type = Reread

    text: str
    doubts: list[int]
    """From 0. The prompt counts from 1."""
    vertical: bool

    @property
    def reply_allowance(self) -> int:
        """The picture's tokens too, which no count of the prompt includes."""
        return 1000
