"""Markdown to docx through pandoc, which is let read no file or address that the text names."""

import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pypandoc

from pipeline.errors import KaojuError
from pipeline.manuscript.references import CslItem

# Start from the barest reader, so that quotes, dashes, raw blocks and metadata all stay text.
_READER = (
    "markdown_strict-raw_html-shortcut_reference_links-spaced_reference_links"
    "+citations+fenced_divs+bracketed_spans+all_symbols_escapable+pipe_tables"
    "+east_asian_line_breaks+space_in_atx_header"
)
_STYLES = Path(__file__).parent / "styles"


def to_docx(markdown: str, references: list[CslItem], style: str) -> bytes:
    with TemporaryDirectory() as folder:
        bibliography, docx = Path(folder, "references.json"), Path(folder, "manuscript.docx")
        bibliography.write_text(json.dumps(references), "utf-8")
        citing = [
            "--citeproc",
            f"--csl={_STYLES / style}.csl",
            f"--bibliography={bibliography}",
            "--metadata=notes-after-punctuation:false",
        ]
        tree = json.loads(_run(markdown, _READER, "json", citing), object_hook=_inert)
        tree["meta"] = {}  # it holds the paths above, and pandoc would copy them into the docx
        _run(json.dumps(tree), "json", "docx", ["--sandbox"], docx)
        return docx.read_bytes()


def _inert(node: dict[str, Any]) -> dict[str, Any]:
    """Keep only the words of an image or a link."""
    if node.get("t") in ("Image", "Link"):
        return {"t": "Span", "c": [["", [], []], node["c"][1]]}
    return node


def _run(source: str, reader: str, writer: str, options: list[str], to: Path | None = None) -> str:
    # Left alone, pypandoc takes the newest pandoc on the machine, and the bytes would vary.
    os.environ.setdefault("PYPANDOC_PANDOC", str(Path(pypandoc.__file__).parent / "files/pandoc"))
    options = [*options, "--fail-if-warnings", f"--data-dir={_STYLES}"]
    try:
        return str(
            pypandoc.convert_text(
                source, writer, reader, options, outputfile=to, verify_format=False
            )
        )
    except RuntimeError as error:
        raise KaojuError(
            f"pandoc could not typeset the manuscript: {error}",
            "look for a citation in 4_first_draft.md that is not of the form [@piece_id], "
            "and write any other @ as \\@.",
        ) from None
    except OSError as error:
        raise KaojuError(
            f"pandoc could not be started: {error}",
            "install pandoc from https://pandoc.org and set PYPANDOC_PANDOC to its path.",
        ) from None
