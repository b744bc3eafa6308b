"""The bits of WordprocessingML that python-docx has no calls for."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import docx
from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.exceptions import OpcError
from docx.opc.oxml import serialize_part_xml
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.styles.style import BaseStyle
from lxml.etree import XMLSyntaxError, _Element

from pipeline.contracts.artifact import MAX_ARTIFACT_BYTES
from pipeline.contracts.errors import KaojuError

STAMP = "_Kaoju"
"""Begins the name of a hidden bookmark that says which version of the paper a file was made from."""


def open_docx(content: bytes, path: Path) -> Document:
    """Anyone's, and so with every part parsed once, to know that it can be."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as package:
            if sum(entry.file_size for entry in package.infolist()) > MAX_ARTIFACT_BYTES:
                raise ValueError("it unpacks to too much")
        document = docx.Document(io.BytesIO(content))
        for part in document.part.related_parts.values():
            if part.content_type.endswith("+xml"):
                parse_xml(part.blob)
    except (OpcError, zipfile.BadZipFile, zlib.error, KeyError, ValueError, XMLSyntaxError):
        remedy = "open it in Word or WPS, and save it again as docx, without a password."
        raise KaojuError("the file cannot be read as a docx", remedy, path) from None
    return document


def element(name: str, content: str = "", attributes: str = "") -> BaseOxmlElement:
    return parse_xml(f"<w:{name} {nsdecls('w')} {attributes}>{content}</w:{name}>")


def setting(parent: _Element, path: str, attribute: str = "val") -> str | None:
    """Read an attribute of the element at a path such as `pPr/pStyle`."""
    found = parent.find("/".join(qn(f"w:{name}") for name in path.split("/")))
    return None if found is None else found.get(qn(f"w:{attribute}"))


def text_of(parent: _Element) -> str:
    return "".join(node.text or "" for node in parent.iter(qn("w:t")))


def styles_by_name(document: Document) -> dict[str, Any]:
    return {_name(style): style for style in document.styles}


def style_names(document: Document) -> dict[str, str]:
    """By id."""
    return {style.style_id: _name(style) for style in document.styles}


def _name(style: BaseStyle) -> str:
    """pandoc capitalises some names that Word knows in lower case."""
    return (style.name or "").title()


def footnote_parts(document: Document) -> Iterator[Part]:
    relations = document.part.rels.values()
    return (r.target_part for r in relations if r.reltype == RELATIONSHIP_TYPE.FOOTNOTES)


@contextmanager
def editing_footnotes(document: Document) -> Iterator[_Element]:
    """python-docx keeps that part only as bytes."""
    (part,) = footnote_parts(document)
    root = parse_xml(part.blob)
    yield root
    part._blob = serialize_part_xml(root)
