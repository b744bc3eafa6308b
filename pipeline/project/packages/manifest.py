"""What a package says of itself, and which names it may hold: none that could run or name a server."""

import re
from typing import Literal, Self
from urllib.parse import quote

from pydantic import JsonValue

from pipeline.contracts.base import Line, Model
from pipeline.literature.files import COPY_NAME
from pipeline.llm.settings import ModelSettings, Role
from pipeline.project.wording import DOMAINS, PROMPTS
from pipeline.project.workspace import OUTPUTS, PROJECTS

MANIFEST = "kaoju-package.json"
CRATE = "ro-crate-metadata.json"
REPLIES = "replies.jsonl"

_SHA256 = "https://w3id.org/ro/terms/workflow-run#sha256"
"""RO-Crate 1.1 has no term for a checksum. This is the one of its Workflow Run profiles."""

# Beside separators and drives: what Windows would read as another name, or as a device.
_UNSAFE_PART = re.compile(
    r'.*[\\:*?"<>|\x00-\x1f].*|.*[. ]|(con|prn|aux|nul|com\d|lpt\d)(\..*)?|\.git|',
    re.IGNORECASE | re.DOTALL,
)


class PackagedModel(Model):
    """A model as a package may describe it: with no server and no key."""

    identity: dict[str, JsonValue]
    context: int
    family: str | None = None

    @classmethod
    def of(cls, model: ModelSettings) -> Self:
        return cls(identity=model.identity, context=model.context, family=model.family)


class Manifest(Model):
    version: Literal[1] = 1
    project: str
    note: Line = ""
    """What its maker wants a reader to know."""
    cast: dict[Role, PackagedModel]
    files: dict[str, str]
    """The SHA-256 of every other entry."""


def crate(manifest: Manifest, idea: str, published: str, built_by: str) -> dict[str, object]:
    """Describe the package in the terms of RO-Crate 1.1."""
    parts = [{"@id": quote(name)} for name in (MANIFEST, *manifest.files)]
    made = [part for part in parts if part["@id"].startswith("outputs/")]
    return {
        "@context": ["https://w3id.org/ro/crate/1.1/context", {"sha256": _SHA256}],
        "@graph": [
            {
                "@id": CRATE,
                "@type": "CreativeWork",
                "conformsTo": {"@id": "https://w3id.org/ro/crate/1.1"},
                "about": {"@id": "./"},
            },
            {
                "@id": "./",
                "@type": "Dataset",
                "name": manifest.project,
                "description": f"{idea} {manifest.note}".strip(),
                "datePublished": published,
                "license": "Kanripo's texts are under CC BY-SA 4.0. Other rights stay with their holders.",
                "hasPart": parts,
                "mentions": {"@id": "#build"},
            },
            {
                "@id": "#build",
                "@type": "CreateAction",
                "name": "The build, which 'kaoju replay' repeats",
                "instrument": {"@id": "#kaoju"},
                "object": [part for part in parts if not part["@id"].startswith("outputs/")],
                "result": made,
            },
            {"@id": "#kaoju", "@type": "SoftwareApplication", "name": "Kaoju", "version": built_by},
            {
                "@id": _SHA256,
                "@type": "rdf:Property",
                "rdfs:label": "sha256",
                "rdfs:comment": "The SHA-256 of a file's content, in hexadecimal.",
            },
            {"@id": MANIFEST, "@type": "File"},
            *({"@id": quote(n), "@type": "File", "sha256": h} for n, h in manifest.files.items()),
        ],
    }


def is_plain(name: str) -> bool:
    """Whether the name is a relative path that stays below its folder on every system."""
    return not any(_UNSAFE_PART.fullmatch(part) for part in name.split("/"))


def is_corpus_folder(name: str) -> bool:
    below_data = name.startswith("data/") and is_plain(name)
    return below_data and not name.lower().startswith(PROJECTS)


def is_allowed(name: str, project: str) -> bool:
    folder = re.escape(f"{PROJECTS}/{project}")
    places = (
        rf"{folder}/(project\.yaml|kaoju\.lock|review\.yaml|(approval|corrections|documents|verdicts|revisions|findings|design)\.yaml|(sources|scholarship|fetch)/.+|edits/[^/]+)",
        rf"{folder}/(search|snapshots)/[^/]+\.jsonl?",
        rf"{folder}/(?i:references\.[^/]+|{COPY_NAME}|[^/]+\.(csl|docx|txt|md))",
        rf"{folder}/figures/[^/]+\.(?i:png|jpe?g|gif)",
        rf"{folder}/edits/(rules|cases)/.+\.(?i:ya?ml|jsonl)",
        r"data/(?!(?i:projects)/).+(\.(?i:txt)|/\.kaoju-source\.json)",
        rf"{DOMAINS}/[^/]+\.yaml",
        rf"{PROMPTS}/[^/]+\.md",
        rf"{OUTPUTS}/{re.escape(project)}/.+\.(?i:md|ya?ml|jsonl?|docx|html|xlsx)",
    )
    return is_plain(name) and any(re.fullmatch(place, name) for place in places)
