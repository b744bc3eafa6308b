"""KR-Gaiji, the table of glyphs that had no code point when a book was typed."""

from pathlib import Path

from pipeline.contracts.files import read_text
from pipeline.text.han import HAN_RUN

UNRESOLVED = "〓"


def read_gaiji(table: Path) -> dict[str, str]:
    """Map entities such as `&KR0564;` to characters, where the table gives exactly one."""
    if not table.is_file():
        return {}
    glyphs = {}
    for row in read_text(table).split("\n"):
        name, *cells = (cell.strip() for cell in row.split("\t"))
        # The glyph's own code point comes before its normalised form.
        if forms := [cell for cell in cells[1:3] if len(cell) == 1 and HAN_RUN.match(cell)]:
            glyphs[f"&{name};"] = forms[0]
    return glyphs
