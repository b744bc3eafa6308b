"""Stage 1: the research proposal and its themes, made by six questions in turn."""

import logging
import re
from pathlib import Path
from typing import Literal, Self

from pipeline.contracts.as_typed import parse_as_typed
from pipeline.contracts.base import Model, Typed
from pipeline.contracts.editions import NEWEST_RULES, ReadingRule, ReadingRules
from pipeline.contracts.errors import KaojuError, unlogged
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.contracts.yaml_text import dump_yaml
from pipeline.literature.library import Library
from pipeline.llm.models import Models
from pipeline.llm.question import InvalidReplyError, Prose, Question
from pipeline.manuscript.draft import CITED, Cited, Paragraph
from pipeline.manuscript.mentions import Known
from pipeline.manuscript.quotations import QuotationBinder
from pipeline.paper.files import PROPOSAL
from pipeline.paper.scholarship import Listing, listing, with_works
from pipeline.screening.settings import Theme, Themes, check_number
from pipeline.screening.vocabulary import is_telling, terms, vocabulary_of, words_of
from pipeline.text.dynasties import is_dynasty
from pipeline.text.folding import fold
from pipeline.text.han import count_han
from pipeline.text.markdown import escape

log = logging.getLogger(__name__)
say_offline = Phrasebook("paper/offline")
say = Phrasebook("paper/wording")

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)

SectionName = Literal["problem", "questions", "review", "method", "significance"]

_PERIOD = re.compile(
    "[至到]?[前后早中晚南北东西两]?[夏商周秦汉魏晋隋唐宋辽金元明清至到]+[代朝初末间际时]*"
)

_OF_INQUIRY = re.compile(
    "兴起|衰落|兴衰|盛衰|起源|形成|发展|演变|变迁|变化|看待|评价|解释|理解|认识|影响|作用|意义|原因|关系|过程|特点|当时|后来"
)
"""What a historian asks of a subject, and no source calls it."""

LENGTHS: dict[SectionName, int] = {
    "problem": 500,
    "questions": 500,
    "review": 2000,
    "method": 1000,
    "significance": 500,
}


class FrontMatter(Typed):
    target_themes: Themes


class Proposal(Model):
    front_matter: str
    """As it was typed, since how it is read depends on the project's rules."""
    body: str
    file: Path = Path(PROPOSAL.name)

    @classmethod
    def of(cls, themes: list[Theme], body: str) -> Self:
        front = FrontMatter(target_themes=themes)
        return cls(front_matter=dump_yaml(front.model_dump()), body=body)

    @classmethod
    def parse(cls, text: str, file: Path) -> Self:
        parts = _FRONT_MATTER.match(text)
        if not parts:
            raise KaojuError(
                "the front matter is missing or not closed",
                "begin the file with a line '---', then target_themes, then another line '---'.",
                file,
            )
        proposal = cls(front_matter=parts[1], body=parts[2].strip(), file=file)
        with unlogged():  # it is broken only if no edition can read it
            try:
                proposal.themes(frozenset())
            except KaojuError:
                proposal.themes(NEWEST_RULES)
        return proposal

    def themes(self, rules: ReadingRules) -> list[Theme]:
        return parse_as_typed(FrontMatter, self.front_matter, self.file, rules, 2).target_themes

    def render(self) -> str:
        return f"---\n{self.front_matter}---\n\n{self.body}\n"


class WrittenSection(Model):
    title: str
    paragraphs: list[str]


class WriteSection(Question[Prose]):
    reply_type = Prose

    idea: str
    section: SectionName
    length: int
    earlier: list[WrittenSection]
    works: list[Listing] = []
    """Shown only to the review."""

    @property
    def template(self) -> str:
        return f"proposal_{self.section}"

    def check(self, reply: Prose) -> None:
        written = count_han(CITED.sub("", "".join(reply.paragraphs)))
        least = self.length // (4 if self.works else 2)  # a small library makes a short review
        if not least <= written <= self.length * 2:
            raise InvalidReplyError(
                f"the section has {written} Chinese characters; about {self.length} are wanted, "
                f"and no fewer than {least}"
            )

    def offline(self) -> Prose:
        extra = {"works": self.works} if self.section == "review" else {}
        return Prose(paragraphs=say_offline(self.section, idea=self.idea, **extra).splitlines())


class Strategy(Prose):
    target_themes: Themes


class PlanSearch(Question[Strategy]):
    prompt = "proposal_strategy"
    reply_type = Strategy

    idea: str
    earlier: list[WrittenSection]
    themes: list[Theme] | None
    """Those that the researcher has fixed."""

    def offline(self) -> Strategy:
        themes = self.themes or themes_of(self.idea)
        wording = [(theme, vocabulary_of(theme).core) for theme in themes]
        return Strategy(
            paragraphs=say_offline("strategy", wording=wording).splitlines(), target_themes=themes
        )


def themes_of(idea: str, *, subjects_only: bool = False) -> list[Theme]:
    """Take the idea's own terms. In "X 中的 Y", X only says where to look."""
    found = (terms(words) for words in (re.split("[中里裡]的|所[见見]", idea)[-1], idea))
    subjects = [term for term in next(filter(None, found), []) if not _PERIOD.fullmatch(term)]
    names = [name for term in subjects for name in words_of(term) if is_telling(name)]
    if not names:
        raise KaojuError(
            "without a model, no theme can be drawn from this idea",
            "list 'themes' in project.yaml, in Chinese, or write the idea in Chinese.",
        )
    if subjects_only:
        bare = (_OF_INQUIRY.sub("", fold(name)) for name in names)
        names = [
            name for name in bare if name and is_telling(name) and not is_dynasty(name)
        ] or names
    names = list(dict.fromkeys(names))
    log.info(
        "Themes drawn from the idea: %s. To choose your own, list 'themes' in project.yaml.",
        "、".join(names),
    )
    return [Theme(theme=name, description=say_offline("description", name=name)) for name in names]


async def write_proposal(
    library: Library, *, idea: str, themes: list[Theme] | None, rules: ReadingRules, models: Models
) -> Proposal:
    sections: list[WrittenSection] = []
    for name, length in LENGTHS.items():
        question = WriteSection(idea=idea, section=name, length=length, earlier=sections)
        if name == "review":
            question = await with_works(question, library, idea, "planner", models)
        prose = await models.ask("planner", question)
        sections.append(_section(name, prose.paragraphs))

    if not (themes or models.has_model("planner")) and ReadingRule.LEARNED_WORDING in rules:
        themes = themes_of(idea, subjects_only=True)
    # Only the first two sections: the review may change without moving the themes.
    strategy = await models.ask(
        "planner", PlanSearch(idea=idea, earlier=sections[:2], themes=themes)
    )
    sections.append(_section("strategy", strategy.paragraphs))

    themes = themes or strategy.target_themes
    known = Known.of(
        library, given=[idea, *(f"{t.theme} {t.description}" for t in themes)], rules=rules
    )
    blocks = [f"# {say('proposal_title')}"]
    for section in sections:
        paragraphs = (
            Paragraph.of(QuotationBinder(library).cite(known.mark(p))) for p in section.paragraphs
        )
        blocks += [f"## {section.title}", *(paragraph.markdown for paragraph in paragraphs)]
    blocks += _works_cited("".join(blocks), library)
    return Proposal.of(themes, "\n\n".join(blocks))


def extract_themes(
    proposal: Proposal, *, rules: ReadingRules, theme_limit: int | None
) -> list[Theme]:
    """Give screening a file of its own to depend on, which the proposal's prose cannot change."""
    check_number(themes := proposal.themes(rules), theme_limit, PROPOSAL.name)
    return themes


def _section(name: str, paragraphs: list[str]) -> WrittenSection:
    return WrittenSection(title=say("proposal_section", name=name), paragraphs=paragraphs)


def _works_cited(text: str, library: Library) -> list[str]:
    """A key alone tells the reader little."""
    keys = dict.fromkeys(
        key for match in CITED.finditer(text) for key, _ in Cited.of(match).references
    )
    works = (listing(library.by_key[key]) for key in keys)
    lines = [f"- [@{work.key}] {escape(say('work_cited', work=work))}" for work in works]
    return [say("works_cited"), "\n".join(lines)] if lines else []
