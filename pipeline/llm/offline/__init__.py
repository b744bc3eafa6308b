"""The provider that needs no model and no network. It reads the question, not the prompt."""

from collections.abc import Callable
from typing import Any, cast

from pipeline.contracts.settings import Role
from pipeline.llm.offline import compiler, planner, screeners, studies
from pipeline.llm.protocols import Screener
from pipeline.llm.questions import draft, manuscript, outline, proposal, screening
from pipeline.llm.questions.base import Question, ReplyT
from pipeline.llm.questions.studies import ScreenStudy

SCREENERS: dict[Role, Callable[[], Screener]] = {
    "llm1": screeners.WordingScreener,
    "llm2": screeners.CharacterScreener,
}

_ANSWERS: dict[type, Callable[[Any], Any]] = {
    proposal.WriteSection: planner.write_section,
    proposal.PlanSearch: planner.plan_search,
    screening.ExpandTheme: planner.expand_theme,
    screening.Arbitrate: screeners.arbitrate,
    outline.DrawOutline: planner.draw_outline,
    draft.WriteSubsection: compiler.write_subsection,
    draft.Punctuate: compiler.punctuate,
    draft.WriteIntroduction: compiler.write_introduction,
    draft.WriteConclusion: compiler.write_conclusion,
    ScreenStudy: studies.screen,
    manuscript.PolishSection: compiler.polish,
    manuscript.WriteAbstracts: compiler.write_abstracts,
}

# A theme or a title may hold 「」, which in the paper are kept for a source's words.
_PLAIN_QUOTES = str.maketrans("「」", "『』")


def answer(question: Question[ReplyT]) -> ReplyT:
    if "「" in (fields := question.model_dump_json()) or "」" in fields:
        question = question.model_validate_json(fields.translate(_PLAIN_QUOTES))
    return cast("ReplyT", _ANSWERS[type(question)](question))
