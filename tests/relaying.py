"""Carry a build's requests to the test double and back, as files."""

from pathlib import Path

import pytest


def export(workspace, *options):
    workspace.ok("relay", "export", "demo", "-o", "out.jsonl", *options)
    return Path("out.jsonl").read_bytes().splitlines()


def give(workspace, lines):
    workspace.write("in.jsonl", "\n".join(lines))
    return workspace.kaoju("relay", "import", "in.jsonl")


def relay_to_the_end(workspace, provider):
    for _ in range(40):
        if not (lines := export(workspace)):
            return
        give(workspace, provider.answer(lines))
    pytest.fail("the relay does not come to an end")
