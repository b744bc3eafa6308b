"""The questions of stage 4."""

from pipeline.contracts.base import Some, Text
from pipeline.contracts.outline import Outline
from pipeline.contracts.proposal import Theme
from pipeline.llm.questions.base import (
    Card,
    InvalidReplyError,
    Prose,
    Question,
    Reply,
    Survey,
    check_quotations,
)


class Commentary(Reply):
    """The words around one quotation."""

    n: int
    topic_sentence: Text
    analysis: Text
    summary: Text


class Commentaries(Reply):
    paragraphs: list[Commentary]


class WriteSubsection(Question[Commentaries]):
    """Shows nothing of other subsections, so that editing one does not rewrite the rest."""

    prompt = "draft_subsection"
    reply_type = Commentaries

    thesis: str
    chapter_title: str
    chapter_argument: str
    section_title: str
    transition: str
    rebuttal: str
    title: str
    argument: str
    themes: list[Theme]
    cards: list[Card]

    def check(self, reply: Commentaries) -> None:
        if [p.n for p in reply.paragraphs] != list(range(1, len(self.cards) + 1)):
            raise InvalidReplyError(f"give paragraphs 1 to {len(self.cards)}, each once, in order")
        for p in reply.paragraphs:
            check_quotations([p.topic_sentence, p.analysis, p.summary], self.cards)


class WriteIntroduction(Question[Prose]):
    prompt = "draft_introduction"
    reply_type = Prose

    proposal: str
    outline: Outline
    survey: Survey

    def check(self, reply: Prose) -> None:
        check_quotations(reply.paragraphs, cards=[])


class Conclusion(Prose):
    limitations: Some[Text]


class WriteConclusion(Question[Conclusion]):
    prompt = "draft_conclusion"
    reply_type = Conclusion

    outline: Outline
    summaries: list[str]
    """The last words of each subsection, in order."""
    survey: Survey

    def check(self, reply: Conclusion) -> None:
        check_quotations([*reply.paragraphs, *reply.limitations], cards=[])
