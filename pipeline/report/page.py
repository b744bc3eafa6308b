"""One HTML file that needs nothing else. Its script sets all data as text, never as markup."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path

from pydantic_core import to_json

from pipeline.contracts.base import Model
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.contracts.receipts import Made, Receipt

say = Phrasebook("report/page")

_ASSETS = Path(__file__).parent / "assets"
_SHARED = ("dom", "words", "ruling", "graph")


class Node(Model):
    """A step of the build."""

    stage: str
    outputs: dict[str, Made]
    inputs: list[str]
    models: dict[str, str | None]


def node_of(receipt: Receipt) -> Node:
    recipe = receipt.recipe
    return Node(
        stage=recipe.stage,
        outputs=receipt.outputs,
        inputs=[name for name in recipe.inputs if not name.startswith(("kanripo/", "sources/"))],
        models={
            role: str(model["model"]) if "model" in model else None
            for role, model in recipe.models.items()
        },
    )


def render_page(
    title: str, scripts: Sequence[Path], data: object, styles: Sequence[Path] = ()
) -> bytes:
    files = [*scripts_in(_ASSETS, *_SHARED), *scripts, _ASSETS / "main.js"]
    script = '"use strict";\n' + "\n".join(file.read_text("utf-8") for file in files)
    style = "\n".join(file.read_text("utf-8") for file in (_ASSETS / "report.css", *styles))
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )
    head = say("head", title=title, policy=policy, style=style)
    tail = say("tail", script=script) + "\n"
    # In bytes, since one rare character makes a str take four times the room.
    return b"".join([head.encode(), to_json(data).replace(b"<", rb"\u003c"), tail.encode()])


def scripts_in(folder: Path, *names: str) -> list[Path]:
    return [folder / f"{name}.js" for name in names]


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
