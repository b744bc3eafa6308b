"""Stage 1: six serial questions make the proposal."""

from pipeline.contracts.proposal import Proposal, Theme
from pipeline.llm.protocols import Models
from pipeline.llm.questions.proposal import PlanSearch, SectionName, WriteSection, WrittenSection
from pipeline.templating import Phrasebook
from pipeline.text.markdown import escape

say = Phrasebook("paper")

LENGTHS: dict[SectionName, int] = {
    "problem": 500,
    "questions": 500,
    "review": 2000,
    "method": 1000,
    "significance": 500,
}


async def write_proposal(*, idea: str, themes: list[Theme] | None, models: Models) -> Proposal:
    sections: list[WrittenSection] = []
    for name, length in LENGTHS.items():
        question = WriteSection(idea=idea, section=name, length=length, earlier=sections)
        prose = await models.ask("planner", question)
        sections.append(_section(name, prose.paragraphs))

    # Only the first two sections: the review may change without moving the themes.
    strategy = await models.ask(
        "planner", PlanSearch(idea=idea, earlier=sections[:2], themes=themes)
    )
    sections.append(_section("strategy", strategy.paragraphs))

    blocks = [f"# {say('proposal_title')}"]
    for section in sections:
        blocks += [f"## {section.title}", *map(escape, section.paragraphs)]
    return Proposal(target_themes=themes or strategy.target_themes, body="\n\n".join(blocks))


def extract_themes(proposal: Proposal) -> list[Theme]:
    """Give screening a file of its own to depend on, which the proposal's prose cannot change."""
    return proposal.target_themes


def _section(name: str, paragraphs: list[str]) -> WrittenSection:
    return WrittenSection(title=say("proposal_section", name=name), paragraphs=paragraphs)
