"""The questions of stage 4."""

from pipeline.contracts.base import Line, Model, Some, Text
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
from pipeline.llm.questions.claims import Shown
from pipeline.llm.questions.library import Listing
from pipeline.text.folding import fold
from pipeline.text.punctuation import MARKS, with_marks_of
from pipeline.text.quoting import difference, inline_quotations, locate, only_words


class Commentary(Reply):
    """The words around one quotation."""

    n: int
    excerpt: str = ""
    topic_sentence: Text
    analysis: Text
    summary: Text


class Commentaries(Reply):
    paragraphs: list[Commentary]
    answers: list[Text] = []
    """A paragraph on each piece of counter-evidence."""
    closing: Line = ""


class Brief(Model):
    """What the trial of a subsection's claim lets the writer say."""

    title: str
    verdict: str
    duty: str
    words: list[str]
    """If there are any, the subsection must close with a paragraph that holds one."""
    may_claim: str
    may_not_claim: str
    applies_to: str
    sources: list[str]
    doubts: list[str]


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
    excerpts: bool = False
    punctuate: bool = False
    brief: Brief | None = None
    counter: list[Shown] = []
    read_elsewhere: list[str] = []
    """The pieces of the counter-evidence that another subsection anchors."""
    closes: bool = False
    """Whether a closing paragraph is wanted."""

    def check(self, reply: Commentaries) -> None:
        self._check_paragraphs(reply)
        self._check_answers(reply)

    def _check_answers(self, reply: Commentaries) -> None:
        cards = [*(shown.card for shown in self.counter), *self.cards]
        check_quotations([*reply.answers, reply.closing], cards)
        if len(reply.answers) != len(self.counter):
            raise InvalidReplyError(f"give exactly {len(self.counter)} answers")
        for number, (answer, shown) in enumerate(zip(reply.answers, self.counter, strict=True), 1):
            share = 0 if shown.card.piece_ids[0] in self.read_elsewhere else 0.5
            if not _quotes(answer, shown, share):
                raise InvalidReplyError(f"answer {number} must quote, in 「」: {shown.span}")
        words = self.brief.words if self.brief and self.closes else []
        if words and not any(word in reply.closing for word in words):
            raise InvalidReplyError(
                f"closing must state the verdict with one of {'、'.join(words)}"
            )

    def _check_paragraphs(self, reply: Commentaries) -> None:
        if [p.n for p in reply.paragraphs] != list(range(1, len(self.cards) + 1)):
            raise InvalidReplyError(f"give paragraphs 1 to {len(self.cards)}, each once, in order")
        for p, card in zip(reply.paragraphs, self.cards, strict=True):
            check_quotations([p.topic_sentence, p.analysis, p.summary], self.cards)
            if self.excerpts and not locate(p.excerpt, card.text):
                raise InvalidReplyError(
                    f"excerpt {p.n} must be an unbroken stretch of source {p.n}, and take in the whole "
                    f"of any note that it enters or leaves\n{_departure(p.excerpt, card.text, whole=False)}"
                )


def _quotes(prose: str, shown: Shown, share: float) -> bool:
    """Whether words in 「」 take in some of the span, and at least that share of it."""

    def offsets(words: str) -> set[int]:
        span = locate(words, shown.card.text)
        return set(range(span.start, span.stop)) if span else set()

    wanted, quoted = offsets(shown.span), map(offsets, inline_quotations(prose)[1::2])
    return len(wanted & set().union(*quoted)) >= max(1, share * len(wanted))


class Punctuated(Reply):
    punctuated: Text


class Punctuate(Question[Punctuated]):
    prompt = "draft_punctuation"
    reply_type = Punctuated

    book: str
    before: str
    text: str
    after: str

    def marked(self, reply: Punctuated) -> str:
        """Return the source's own characters with the reply's marks among them."""
        if marked := with_marks_of(reply.punctuated, self.text):
            return marked
        raise InvalidReplyError(
            f"add only the marks {MARKS} and keep every character\n"
            + _departure(reply.punctuated, self.text, whole=True)
        )

    def check(self, reply: Punctuated) -> None:
        self.marked(reply)


def _departure(copy: str, source: str, *, whole: bool) -> str:
    return difference(fold(only_words(copy)), fold(only_words(source)), whole=whole)


class WriteIntroduction(Question[Prose]):
    prompt = "draft_introduction"
    reply_type = Prose

    proposal: str
    outline: Outline
    survey: Survey
    briefs: list[Brief] = []
    excerpts: bool = False
    works: list[Listing] = []
    length: int | None = None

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
    briefs: list[Brief] = []
    length: int | None = None

    def check(self, reply: Conclusion) -> None:
        check_quotations([*reply.paragraphs, *reply.limitations], cards=[])
