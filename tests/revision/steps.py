"""What the tests of revision do to a paper, and read from it."""

import re
from pathlib import Path

from tests.workspace import CORPUS, DRAFT, REVIEW

article_only = {"argnames": "paper", "argvalues": ["article"], "indirect": True}


def sections(workspace):
    """The draft's text under each heading, without the list of citations."""
    text = workspace.read(DRAFT).partition("# 初排版引注")[0]
    level = "# " if workspace.form == "article" else "#+ "
    return [part.partition("\n")[2] for part in re.split(f"(?m)^(?={level})", f"\n{text}")]


def changed(before, after):
    return [n for n, pair in enumerate(zip(before, after, strict=True)) if pair[0] != pair[1]]


def cited(workspace):
    """Each page of the final corpus, with the sections that cite it."""
    parts = sections(workspace)
    ids = dict.fromkeys(record["piece_id"] for record in workspace.load(CORPUS))
    return {i: [n for n, part in enumerate(parts) if i in part] for i in ids}


def uncited(workspace):
    found = [piece_id for piece_id, at in cited(workspace).items() if not at]
    assert len(found) >= 3
    return found[:3]


def reject(workspace, piece_id):
    records = (record for record in workspace.load(CORPUS) if record["piece_id"] == piece_id)
    rulings = [
        {"piece_id": piece_id, "theme": record["matched_theme"], "decision": "reject"}
        for record in records
    ]
    workspace.save(REVIEW, (workspace.load(REVIEW) if Path(REVIEW).exists() else []) + rulings)


def spent(workspace):
    by_model = workspace.json("status", "demo")[0]["spent"].values()
    tokens = sum(one["prompt_tokens"] + one["completion_tokens"] for one in by_model)
    return sum(one["requests"] for one in by_model), tokens


def as_estimated(workspace, estimate, *command):
    """Run it, check that the estimate was within a factor of 1.5, and return its requests."""
    before = spent(workspace)
    workspace.ok(*command)
    requests, tokens = (now - then for now, then in zip(spent(workspace), before, strict=True))
    rows = [[*item.values()][:6] for item in estimate["items"]]
    for name, actual in (("requests", requests), ("tokens", tokens)):
        assert estimate[name] / 1.5 <= actual <= estimate[f"most_{name}"] * 1.5, (
            name,
            actual,
            rows,
        )
    return requests


def build(workspace):
    return as_estimated(workspace, workspace.json("estimate", "demo"), "build")


def replays(workspace):
    workspace.ok("verify", "demo")
    workspace.ok("pack", "demo", "-o", "demo.zip")
    return workspace.json("replay", "demo.zip", "--into", "opened")["outcome"] == "identical"


def writers(workspace):
    return {one["opening"]: one["writer"] for one in workspace.json("trace", "demo")}
