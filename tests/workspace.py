"""Drive a workspace as a user does, and read its files without the code under test."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import yaml
from lxml import etree

from pipeline.cli import main

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"

ROLES = ["planner", "llm1", "llm2", "llm3", "skeptic", "auditor", "writer", "editor"]
PROJECT = "data/projects/demo/project.yaml"

PROPOSAL = "outputs/demo/1_research_proposal.md"
CORPUS = "outputs/demo/2_final_corpus.yaml"
OUTLINE = "outputs/demo/3_outline_matrix.yaml"
CLAIMS = "outputs/demo/3_claims.yaml"
COUNTER = "outputs/demo/3_counter_evidence.yaml"
DRAFT = "outputs/demo/4_first_draft.md"
DOCX = "outputs/demo/5_final_manuscript.docx"
ABSTRACTS = "outputs/demo/5_abstracts.yaml"
REFERENCES = "data/projects/demo/references.bib"
REVIEW = "data/projects/demo/review.yaml"
REPORT = "outputs/demo/report.html"
CARDS = "outputs/demo/2_source_cards.xlsx"
RAIN = "data/sample/KR1e0122/KR1e0122_016.txt"
RAIN_PIECE = "pb:KR1e0122_DEMO_016-1a"
CHECKLIST = "outputs/demo/5_revision_checklist.md"

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def ran(self):
        return re.findall(r"^\.  (\w+):", self.out, re.MULTILINE)


class Workspace:
    def __init__(self, folder, capsys):
        self.folder = folder
        self._capsys = capsys

    def kaoju(self, *arguments):
        self._capsys.readouterr()
        status = 0
        with patch.object(sys, "argv", ["kaoju", *map(str, arguments)]):
            try:
                main()
            except SystemExit as stop:
                status = stop.code
        return Result(status, *self._capsys.readouterr())

    def ok(self, *arguments):
        result = self.kaoju(*arguments)
        assert result.status == 0, result.err
        return result

    def fails(self, *arguments):
        """Return the error, having checked that it is a message and not a crash."""
        result = self.kaoju(*arguments)
        assert result.status != 0, result.out
        assert "Traceback" not in result.err, result.err
        assert "Next: " in result.err, result.err
        return result.err

    def use(self, provider, **overrides):
        models = {role: {"model": f"{role}-model", **overrides.get(role, {})} for role in ROLES}
        default = {"base_url": provider.url, "model": "default-model"}
        self.save("kaoju.yaml", {"models": {"default": default, **models}})

    def read(self, name):
        return Path(name).read_text("utf-8")

    def write(self, name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def replace(self, name, old, new):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new, 1))

    def load(self, name):
        if name.endswith(".jsonl"):
            return [json.loads(line) for line in self.read(name).split("\n") if line]
        return (json.loads if name.endswith(".json") else yaml.safe_load)(self.read(name))

    def save(self, name, data):
        self.write(name, yaml.safe_dump(data, allow_unicode=True, sort_keys=False))

    def configure(self, **settings):
        self.save(PROJECT, self.load(PROJECT) | settings)

    def append(self, name, text):
        self.write(name, self.read(name) + text)

    def json(self, *arguments):
        result = self.kaoju(*arguments, "--json")
        assert result.out, result.err
        return json.loads(result.out)

    def forget_everything(self):
        for folder in ("outputs", "cache"):
            shutil.rmtree(folder)

    def snapshot(self, folder="outputs"):
        files = (file for file in Path(folder).rglob("*") if file.is_file())
        return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def spawn(*arguments, before="", **options):
    """Start `kaoju` in a process of its own."""
    # A test run in the background would hand on that Ctrl-C is ignored.
    heeding = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    code = f"{heeding}\n{before}\nfrom pipeline.cli import main; main()"
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen([sys.executable, "-c", code, *arguments], **streams | options)


def docx_xml(path, part):
    with zipfile.ZipFile(path) as package:
        return package.read(f"word/{part}.xml").decode()


def docx_paragraphs(path, part="document"):
    """Return the style and text of each paragraph in a part of a docx."""
    root = etree.fromstring(docx_xml(path, part).encode())
    paragraphs = []
    for paragraph in root.iter(f"{_W}p"):
        style = paragraph.find(f"{_W}pPr/{_W}pStyle")
        text = "".join(node.text or "" for node in paragraph.iter(f"{_W}t"))
        paragraphs.append((style is not None and style.get(f"{_W}val"), text))
    return paragraphs


def docx_text(path):
    return "\n".join(text for _, text in docx_paragraphs(path))


def footnotes(path):
    return [text.strip() for _, text in docx_paragraphs(path, "footnotes") if text]


def reference_list(path):
    return [
        " ".join(text.split()) for style, text in docx_paragraphs(path) if style == "Bibliography"
    ]


def doit(*arguments):
    command = [sys.executable, "-m", "doit", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def subsections(outline):
    return [u for c in outline["chapters"] for s in c["sections"] for u in s["sub_sections"]]
