"""An analysis as a study: a text that code writes, and its one finding."""

from pipeline.contracts.bilingual import Bilingual
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.decision.analysis import Analysis
from pipeline.decision.domain import DecisionDomain
from pipeline.decision.models import Details, Direction, Effect, Observed
from pipeline.decision.snapshots import KnownStudy

say = Phrasebook("decision/pilot")


def text_of(analysis: Analysis) -> str:
    return say("study", it=analysis, result=_result(analysis)) + "\n"


def as_study(analysis: Analysis, text_sha256: str, rules: DecisionDomain) -> KnownStudy:
    """It has no audit, so the auditor appraises it like any other."""
    design, (value, low, high) = analysis.design, _figures(analysis)
    people, direction = str(analysis.treated.people + analysis.control.people), _direction(analysis)
    finding = Observed(
        span=_result(analysis),
        outcome=Bilingual(zh=design.outcome, en=design.outcome),
        category=design.category or rules.primary[0],
        direction=direction,
        assisted=design.assisted,
        self_report=design.self_report,
        compared=True,
        directness="direct",
        in_scope=True,
        effect=Effect(measure="Hedges' g", value=value, low=low, high=high),
        sample_size=people,
        summary=Bilingual.by(say, "summary", it=analysis, direction=direction),
    )
    details = Details(
        population=Bilingual.by(say, "population", it=analysis),
        sample_size=people,
        design="randomised" if design.randomised else "quasi_experiment",
    )
    return KnownStudy(text_sha256=text_sha256, details=details, findings=[finding], audit=None)


def _direction(analysis: Analysis) -> Direction:
    if analysis.ci[0] <= 0 <= analysis.ci[1]:
        return "neutral"
    return "positive" if (analysis.estimate > 0) == analysis.design.higher_is_better else "negative"


def _figures(analysis: Analysis) -> list[str]:
    return [f"{figure:.3f}" for figure in (analysis.g, *analysis.g_ci)]


def _result(analysis: Analysis) -> str:
    return say("result", simulated=analysis.simulated, figures=_figures(analysis))
