"""Markdown to docx through pandoc, which is let read no file or address that the text names."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pipeline.errors import KaojuError
from pipeline.manuscript.references import CslItem
from pipeline.manuscript.typography import OWN_NOTE
from pipeline.pandoc import PandocError, convert

# Start from the barest reader, so that quotes, dashes, raw blocks and metadata all stay text.
_READER = (
    "markdown_strict-raw_html-shortcut_reference_links-spaced_reference_links"
    "+citations+fenced_divs+bracketed_spans+all_symbols_escapable+pipe_tables"
    "+east_asian_line_breaks+space_in_atx_header+footnotes+inline_notes"
)
_STYLES = Path(__file__).parent / "styles"


def to_docx(markdown: str, references: list[CslItem], style: str) -> bytes:
    written = json.loads(_run(markdown, _READER, "json", ["--sandbox"]), object_hook=_inert)
    with TemporaryDirectory() as folder:
        bibliography = Path(folder, "references.json")
        bibliography.write_text(json.dumps(references), "utf-8")
        citing = [
            "--citeproc",
            f"--csl={_STYLES / style}.csl",
            f"--bibliography={bibliography}",
            "--metadata=notes-after-punctuation:false",
        ]
        tree = json.loads(_run(json.dumps(written), "json", "json", citing))
    tree["meta"] = {}  # it holds the paths above, and pandoc would copy them into the docx
    return _run(json.dumps(tree), "json", "docx", ["--sandbox"])


def _inert(node: dict[str, Any]) -> dict[str, Any]:
    """Keep only the words of an image or a link, and tell a person's notes from citations."""
    if node.get("t") == "Note":
        return {
            "t": "Note",
            "c": [{"t": "Div", "c": [["", [], [["custom-style", OWN_NOTE]]], node["c"]]}],
        }
    if node.get("t") in ("Image", "Link"):
        return {"t": "Span", "c": [["", [], []], node["c"][1]]}
    return node


def _run(source: str, reader: str, writer: str, options: list[str]) -> bytes:
    try:
        return convert(source.encode(), reader, writer, [*options, "--fail-if-warnings"])
    except PandocError as error:
        raise KaojuError(
            f"pandoc could not typeset the manuscript: {error}",
            "look for a citation in 4_first_draft.md that is not of the form [@piece_id], "
            "and write any other @ as \\@.",
        ) from None
