"""One HTML file that needs nothing else. Its script sets all data as text, never as markup."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic_core import to_json

from pipeline.contracts.decisions import DecisionResult
from pipeline.contracts.domain import Rules
from pipeline.contracts.provenance import Receipt
from pipeline.report.view import View, node_of
from pipeline.templating import Phrasebook
from pipeline.text.folding import fold

say = Phrasebook("report")

_ASSETS = Path(__file__).parent / "assets"
_SHARED = ("dom", "words", "ruling", "graph")
_PAPER = ("model", "searching", "overview", "passages", "browser", "outline", "claims", "annex")
_COMMON_HAN = "".join(map(chr, (*range(0x3400, 0xA000), *range(0xF900, 0xFB00))))


def render(view: View, token: str | None = None) -> bytes:
    """With a token, it is the review page, and may call the server that gave it."""
    scripts = [*_PAPER, "review", "collating", "paper"] if token else [*_PAPER, "paper"]
    data = {**dict(view), "folding": _folding(view, whole=bool(token)), "token": token}
    return _page(view.title or view.idea, scripts, data, may_call_home=bool(token))


def render_decision(result: DecisionResult, rules: Rules, receipts: Iterable[Receipt]) -> bytes:
    data = {"result": result, "domain": rules, "graph": [*map(node_of, receipts)]}
    return _page(result.frame.question, ["forest", "decision"], data, may_call_home=False)


def _page(title: str, scripts: Sequence[str], data: object, *, may_call_home: bool) -> bytes:
    files = (_ASSETS / f"{name}.js" for name in (*_SHARED, *scripts, "main"))
    script = '"use strict";\n' + "\n".join(file.read_text("utf-8") for file in files)
    style = (_ASSETS / "report.css").read_text("utf-8")
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )
    if may_call_home:
        policy += "; connect-src 'self'"
    head = say("head", title=title, policy=policy, style=style)
    tail = say("tail", script=script) + "\n"
    # In bytes, since one rare character makes a str take four times the room.
    return b"".join([head.encode(), to_json(data).replace(b"<", rb"\u003c"), tail.encode()])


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
