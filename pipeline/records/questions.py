"""The questions that read one page of a manual for its rules, or for its cases."""

import re

from pipeline.contracts.base import Line, Model, Text
from pipeline.llm.questions.base import Card, InvalidReplyError, Question, Reply
from pipeline.records.extracted import Stated
from pipeline.records.ganzhi import STEMS, pillars_in
from pipeline.records.schema import Bazi, FactCategory
from pipeline.text.folding import fold
from pipeline.text.quoting import locate, only_words

SHORTEST_SPAN = 4

_SEATED = re.compile(f"([{STEMS}])[日干木火土金水]?自?坐(.)")
"""壬日坐辰 says 壬辰."""


class Page(Model):
    """With the text that it runs on from, and on to."""

    card: Card
    before: str
    after: str

    @property
    def text(self) -> str:
        return self.before + self.card.text + self.after

    def span_of(self, words: str) -> slice:
        """In the page and what follows it. Each passage belongs to the page on which it starts."""
        span = locate(words, self.card.text + self.after)
        if not span or span.start >= len(self.card.text) or len(only_words(words)) < SHORTEST_SPAN:
            raise InvalidReplyError(
                "copy an unbroken stretch that starts on the page; one that runs into or out of "
                f"a note, even to the next note, must hold that note whole: {words[:60]}"
            )
        return span


class ReadRule(Stated, Reply):
    span: Text


class ReadRules(Reply):
    rules: list[ReadRule]


class ExtractRules(Question[ReadRules]):
    prompt = "extract_rules"
    reply_type = ReadRules

    page: Page

    def check(self, reply: ReadRules) -> None:
        for rule in reply.rules:
            self.page.span_of(rule.span)
            conditions = " ".join(condition.value for condition in rule.conditions)
            _check_pillars(pillars_in(conditions), self.page)


class ReadFact(Reply):
    category: FactCategory
    words: Text


class ReadCase(Reply):
    span: Text
    person: Line = ""
    bazi: Bazi
    birth_words: Line = ""
    gender_words: Line = ""
    facts: list[ReadFact] = []


class ReadCases(Reply):
    cases: list[ReadCase]


class ExtractCases(Question[ReadCases]):
    """The model only points to words. Code makes a date or a gender of them, if they give one."""

    prompt = "extract_cases"
    reply_type = ReadCases

    page: Page

    def check(self, reply: ReadCases) -> None:
        for case in reply.cases:
            span = (self.page.card.text + self.page.after)[self.page.span_of(case.span)]
            _check_pillars(set(filter(None, case.bazi.pillars)), self.page)
            copied = (
                case.person,
                case.birth_words,
                case.gender_words,
                *(f.words for f in case.facts),
            )
            for words in filter(None, copied):
                if not locate(words, span):
                    raise InvalidReplyError(
                        f"'{words}' is not in the span of its case: {span[:60]}"
                    )
            if not (any(case.bazi.pillars) or case.birth_words):
                raise InvalidReplyError(
                    f"with neither pillars nor a date it is no case: {span[:60]}"
                )


def _check_pillars(pillars: set[str], page: Page) -> None:
    shown = fold("".join(title for _, title in page.card.chapters) + page.text)
    shown += "".join(f" {stem}{branch}" for stem, branch in _SEATED.findall(shown))
    if unseen := sorted(pillars - pillars_in(shown)):
        raise InvalidReplyError(f"{'、'.join(unseen)} is not in the text; do not work it out")
