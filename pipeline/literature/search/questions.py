"""A model plans the searches, and reads each title and abstract."""

import re
from collections.abc import Sequence
from typing import Literal

from pipeline.contracts.base import Model, Some, Text
from pipeline.literature.search.audit import Ground, Screened, Search
from pipeline.literature.search.candidates import Candidate, bare_words
from pipeline.llm.failures import Failure
from pipeline.llm.models import Models
from pipeline.llm.question import InvalidReplyError, Question, Reply, portions

MOST_SEARCHES, MOST_WORDS = 4, 12
BATCH, LONGEST_ABSTRACT = 20, 5000
_AGAINST = ("no significant effect", "negative effects")


class Subject(Model):
    """What the works are wanted for."""

    question: str
    criteria: list[str]
    keywords: list[str]
    """For working with no model."""
    is_decision: bool


class Searches(Reply):
    main: Some[Text]
    contrary: Some[Text]


class PlanSearches(Question[Searches]):
    prompt = "literature_plan"
    reply_type = Searches

    subject: Subject

    @property
    def reply_allowance(self) -> int:
        return 600

    def check(self, reply: Searches) -> None:
        every = [*reply.main, *reply.contrary]
        if max(len(reply.main), len(reply.contrary)) > MOST_SEARCHES:
            raise InvalidReplyError(f"give at most {MOST_SEARCHES} of each kind")
        if any(not 0 < len(re.findall(r"\w+", words)) <= MOST_WORDS for words in every):
            raise InvalidReplyError(f"each has 1 to {MOST_WORDS} words")
        if len({bare_words(words) for words in every}) < len(every):
            raise InvalidReplyError("build each search anew; none may repeat another")

    def offline(self) -> Searches:
        words = " ".join(self.subject.keywords[:MOST_SEARCHES]) or self.subject.question
        against = _AGAINST if self.subject.is_decision else ["商榷"]
        return Searches(main=[words], contrary=[f"{words} {doubt}" for doubt in against])


async def plan_searches(subject: Subject, models: Models) -> list[Search]:
    reply = await models.ask("planner", PlanSearches(subject=subject))
    return [
        *(Search(words=words) for words in reply.main),
        *(Search(words=words, purpose="contrary") for words in reply.contrary),
    ]


class Shown(Model):
    title: str
    year: int | None
    abstract: str


class Sorted(Reply):
    n: int
    decision: Literal["include", "unsure", "exclude"]
    ground: Ground | None = None


class Sorting(Reply):
    records: list[Sorted]


class ScreenRecords(Question[Sorting]):
    prompt = "literature_screen"
    reply_type = Sorting

    subject: Subject
    records: list[Shown]

    @property
    def reply_allowance(self) -> int:
        return 40 * len(self.records) + 100

    def check(self, reply: Sorting) -> None:
        if [one.n for one in reply.records] != [*range(1, len(self.records) + 1)]:
            raise InvalidReplyError(f"answer each record from 1 to {len(self.records)}, in order")
        if bare := [one.n for one in reply.records if one.decision == "exclude" and not one.ground]:
            raise InvalidReplyError(f"record {bare[0]} is excluded, so it needs a ground")

    def offline(self) -> Sorting:
        """By wording: a third of the question's words is enough to look further."""
        stems = [bare_words(word)[:5] for word in self.subject.keywords]

        def sort(n: int, record: Shown) -> Sorted:
            text = bare_words(record.title + record.abstract)
            if 3 * sum(stem in text for stem in stems) >= len(stems):
                return Sorted(n=n, decision="unsure")
            return Sorted(n=n, decision="exclude", ground="topic")

        return Sorting(records=[sort(n, one) for n, one in enumerate(self.records, start=1)])


async def screen(subject: Subject, works: Sequence[Candidate], models: Models) -> list[Screened]:
    """What cannot be judged is not excluded."""

    def about(some: Sequence[Candidate]) -> ScreenRecords:
        def shown(work: Candidate) -> Shown:
            # One that is far too long is a table of contents or the like, and is judged by its title.
            abstract = work.abstract if len(work.abstract) <= LONGEST_ABSTRACT else ""
            return Shown(title=work.title, year=work.year, abstract=abstract)

        return ScreenRecords(subject=subject, records=[*map(shown, some)])

    batches = [
        some
        for at in range(0, len(works), BATCH)
        for some in portions(works[at : at + BATCH], lambda some: models.fits("llm1", about(some)))
    ]
    screened = []
    replies = await models.try_each("llm1", [about(some) for some in batches])
    for some, reply in zip(batches, replies, strict=True):
        for n, work in enumerate(some):
            said = (
                {"decision": "unjudged"}
                if isinstance(reply, Failure)
                else reply.records[n].model_dump(exclude={"n"})
            )
            screened.append(Screened(id=work.id, work=work, **said))
    return screened
