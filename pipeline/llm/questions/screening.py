"""The questions of stage 2."""

from pipeline.contracts.base import Line, Model, Some, Text
from pipeline.contracts.proposal import Theme
from pipeline.contracts.screening import Level, Verdict
from pipeline.llm.questions.base import InvalidReplyError, Question, Reply
from pipeline.text.folding import fold


class Passage(Model):
    """A fragment as a judge sees it: with the ends of its neighbours, and without its id."""

    book: str
    before: str
    text: str
    after: str


class Judgement(Reply):
    is_relevant: bool
    reason: Line | None = None
    relevance_level: Level | None = None

    def check(self) -> None:
        if self.is_relevant and not (self.reason and self.relevance_level):
            raise InvalidReplyError("a relevant passage needs a reason and a relevance_level")

    @property
    def verdict(self) -> Verdict:
        if not self.is_relevant:
            return Verdict(is_relevant=False)
        return Verdict(is_relevant=True, relevance_level=self.relevance_level, reason=self.reason)


class Match(Judgement):
    theme: Line


class Screened(Reply):
    n: int
    matches: list[Match]

    def on(self, theme: Theme) -> Match:
        """Find the one match for a theme, whose name may have been turned into traditional."""
        found = [match for match in self.matches if match.theme == theme.theme] or [
            match for match in self.matches if fold(match.theme) == fold(theme.theme)
        ]
        if len(found) != 1:
            raise InvalidReplyError(f"passage {self.n} needs exactly one match for {theme.theme}")
        return found[0]


class Screening(Reply):
    passages: list[Screened]


class Screen(Question[Screening]):
    prompt = "screen"
    reply_type = Screening

    themes: list[Theme]
    passages: list[Passage]

    @property
    def reply_allowance(self) -> int:
        return len(self.passages) * (30 + 100 * len(self.themes))

    def check(self, reply: Screening) -> None:
        if [passage.n for passage in reply.passages] != list(range(1, len(self.passages) + 1)):
            raise InvalidReplyError(f"give passages 1 to {len(self.passages)}, each once, in order")
        for passage in reply.passages:
            if len(passage.matches) != len(self.themes):
                raise InvalidReplyError(f"passage {passage.n} needs one match for each theme")
            for theme in self.themes:
                passage.on(theme).check()


class Arbitrate(Question[Judgement]):
    prompt = "arbitrate"
    reply_type = Judgement

    theme: Theme
    passage: Passage
    opinions: list[Verdict]

    @property
    def reply_allowance(self) -> int:
        return 300

    def check(self, reply: Judgement) -> None:
        reply.check()


class Wording(Reply):
    wording: Some[Text]


class ExpandTheme(Question[Wording]):
    prompt = "wording"
    reply_type = Wording

    theme: Theme
