"""A decision project to build in tests."""

import shutil

from tests.studies import (
    GAIN,
    QUESTION,
    study,
)

FOLDER = "data/projects/tutor"
PROJECT, SOURCES = f"{FOLDER}/project.yaml", f"{FOLDER}/sources"
TWO_TRIALS = {"a": study("a", GAIN), "b": study("b", GAIN)}


class Decision:
    def __init__(self, workspace, domain="education", question=QUESTION):
        self.workspace = workspace
        shutil.rmtree("data/projects/demo")
        workspace.ok("new", "tutor", "--idea", question, "--domain", domain)

    def add(self, **studies):
        for name, text in studies.items():
            self.workspace.write(f"{SOURCES}/{name}.md", text)

    def on(self, **studies):
        self.add(**studies)
        self.result = self.workspace.ok("build", "tutor")
        return self["final_verdict.json"]

    def __getitem__(self, name):
        return self.workspace.load(f"outputs/tutor/{name}")

    @property
    def grounds(self):
        return {s["id"]: (s["status"], s["ground"]) for s in self["sources.jsonl"]}

    @property
    def unmet(self):
        items = self["gate_report.json"]["items"]
        return {item for item, state in items.items() if state != "passed"}


def tampering(provider, kind, change):
    """Change each reply of a kind in place."""

    def tamper(request, reply):
        if request.kind == kind:
            change(reply)

    provider.tamper = tamper
