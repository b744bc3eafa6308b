"""The report, which shows the result and cannot change it."""

from collections.abc import Iterable
from pathlib import Path

from pipeline.contracts.receipts import Receipt
from pipeline.decision.charts import charts_of
from pipeline.decision.files import DecisionDomainFile
from pipeline.decision.result import DecisionResult
from pipeline.report.page import node_of, render_page, scripts_in

_ASSETS = Path(__file__).parent / "assets"


def write_decision_report(
    result: DecisionResult,
    receipts: Iterable[Receipt],
    *,
    domain: DecisionDomainFile,
    report_theme: str | None,
) -> bytes:
    data = {
        "result": result,
        "charts": charts_of(result),
        "theme": report_theme or "claude",
        "domain": domain.read(),
        "graph": [*map(node_of, receipts)],
    }
    scripts = scripts_in(_ASSETS, "words", "charts", "decision")
    return render_page(result.frame.question, scripts, data, [_ASSETS / "decision.css"])
