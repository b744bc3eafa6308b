"""What a project asks of its manuscript: its form, how much is quoted, and the citation style."""

import re
import unicodedata
from typing import Literal

Extent = Literal["whole", "excerpt"]
"""How much of its pieces a block quotation gives."""

Form = Literal["chapters", "article"]
"""The contract's chapters of fixed paragraphs, or a journal's article."""

OWN_STYLES = ("gb7714-2015", "gb7714-2025", "lishi-yanjiu")


def style_name(typed: str) -> str:
    """Return one of our styles by its usual spelling, or the name of a CSL file as it is."""
    if typed.lower().endswith(".csl"):
        return typed
    bare = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", typed).lower())
    bare = bare.replace("gbt", "gb").replace("历史研究", "lishiyanjiu")
    if name := next((name for name in OWN_STYLES if name.replace("-", "") == bare), None):
        return name
    raise ValueError(f"should be {', '.join(OWN_STYLES)}, or a file whose name ends in .csl")
