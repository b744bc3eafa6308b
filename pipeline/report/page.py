"""One HTML file that needs nothing else. Its script sets all data as text, never as markup."""

import base64
import hashlib
from pathlib import Path

from pydantic_core import to_json

from pipeline.report.view import View
from pipeline.templating import Phrasebook
from pipeline.text.folding import fold

say = Phrasebook("report")

_ASSETS = Path(__file__).parent / "assets"
_SCRIPTS = (
    "dom",
    "words",
    "model",
    "searching",
    "overview",
    "passages",
    "browser",
    "outline",
    "claims",
    "graph",
)
_COMMON_HAN = "".join(map(chr, (*range(0x3400, 0xA000), *range(0xF900, 0xFB00))))


def render(view: View, token: str | None = None) -> bytes:
    """With a token, it is the review page, and may call the server that gave it."""
    names = [*_SCRIPTS, "review", "main"] if token else [*_SCRIPTS, "main"]
    script = '"use strict";\n' + "\n".join((_ASSETS / f"{n}.js").read_text("utf-8") for n in names)
    style = (_ASSETS / "report.css").read_text("utf-8")
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )
    if token:
        policy += "; connect-src 'self'"
    # In bytes, since one rare character makes a str take four times the room.
    data = to_json({**dict(view), "folding": _folding(view, whole=bool(token)), "token": token})
    head = say("head", title=view.title or view.idea, policy=policy, style=style)
    tail = say("tail", script=script) + "\n"
    return b"".join([head.encode(), data.replace(b"<", rb"\u003c"), tail.encode()])


def _folding(view: View, *, whole: bool) -> list[str]:
    """Each character that may be typed or shown and folds to another, and what they fold to."""
    texts = (text for leaf in view.leaves for text in (leaf.text, leaf.title, leaf.position))
    shown = {character for text in texts for character in text}
    wanted = set(fold("".join(shown)))
    characters = "".join(sorted(shown.union(_COMMON_HAN)))
    pairs = [
        (a, b)
        for a, b in zip(characters, fold(characters), strict=True)
        if a != b and (whole or b in wanted)
    ]
    return ["".join(a for a, _ in pairs), "".join(b for _, b in pairs)]


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
