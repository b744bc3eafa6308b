"""What is done with a file alone, outside any workspace."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline.build.progress import Watcher, unwatched
from pipeline.contracts.errors import explaining

if TYPE_CHECKING:
    from pipeline.api.references import Entry
    from pipeline.api.validation import Validation
    from pipeline.decision.pooling import PooledTable
    from pipeline.project.packages.replay import Replay


@explaining()
def replay(archive: str | Path, into: str | Path, *, progress: Watcher = unwatched) -> "Replay":
    """Rebuild a package in an empty folder, with no network, and compare the outputs."""
    from pipeline.project.packages import replay as packages

    return packages.replay(Path(archive), Path(into), progress)


@explaining()
def cite(file: str | Path, style: str = "gb7714-2015") -> "list[Entry]":
    """The references of a reference manager's export, in the order of the file."""
    from pipeline.api.references import references_in

    return references_in(Path(file), style)


@explaining()
def validate(*paths: str | Path) -> "Validation":
    """Check contract files, rules and cases, and list every fault."""
    from pipeline.api.validation import validate_paths

    return validate_paths(map(Path, paths))


@explaining()
def write_schemas(folder: str | Path) -> int:
    """Write JSON Schemas of the contract files, rules and cases, and count them."""
    from pipeline.api.validation import export_schemas

    return export_schemas(Path(folder))


@explaining()
def score_ocr(results: str | Path, *, han_only: bool = False) -> dict[str, Any]:
    """Error rates, and how the router and the corrector did, as the OCR report's JSON has them."""
    from pipeline.api.ocr import evaluate

    return evaluate(Path(results), han_only)


@explaining()
def write_ocr_conversations(results: str | Path, output: str | Path) -> int:
    """Write conversations for fine-tuning a corrector, and count them."""
    from pipeline.api.ocr import write_conversations

    return write_conversations(Path(results), Path(output))


@explaining()
def pool(table: str | Path) -> "PooledTable":
    """A random-effects meta-analysis of the columns `yi` and `vi` of a CSV or xlsx."""
    from pipeline.decision.pooling import pool_table

    return pool_table(Path(table))
