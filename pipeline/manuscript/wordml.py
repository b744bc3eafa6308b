"""The bits of WordprocessingML that python-docx has no calls for."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.oxml import serialize_part_xml
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.styles.style import BaseStyle
from lxml.etree import _Element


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
