"""A citation style, ours or a user's, in the form that pandoc is given."""

import re
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from lxml import etree

from pipeline.contracts.attachments import Attachment
from pipeline.contracts.editions import NEWEST_RULES, ReadingRule, ReadingRules
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import read_text

OTHER = "other"
"""The name of any style that is not ours."""

_STYLES = Path(__file__).parent / "styles"
_CSL = "{http://purl.org/net/xbiblio/csl}"
_GET_ANOTHER = "save the whole style again as a .csl file, or choose one of Kaoju's own."
_AS_GIVEN = ("volume", "issue", "number", "page")
_ALWAYS, _NEVER = "title", "no-such-variable"


@dataclass(frozen=True)
class Style:
    name: str
    xml: str
    file: Path
    rules: ReadingRules
    shortens: bool = False
    """Whether a work that was cited before gets the style's macro `short`, if it has one."""

    @classmethod
    def of(cls, setting: str | Attachment, rules: ReadingRules = NEWEST_RULES) -> Self:
        if isinstance(setting, Attachment):
            return cls(OTHER, read_text(setting.path), setting.path, rules)
        file = _STYLES / f"{setting}.csl"
        return cls(setting, file.read_text("utf-8"), file, rules)

    @property
    def in_footnotes(self) -> bool:
        return self._parsed().get("class") == "note"

    @property
    def locale(self) -> str:
        return self._parsed().get("default-locale", "zh-CN")

    @property
    def as_exported(self) -> bool:
        return ReadingRule.REFERENCES_AS_EXPORTED in self.rules

    @property
    def sorts_by_words(self) -> bool:
        keys = self._parsed().iter(f"{_CSL}key")
        return any(key.get("variable") != "citation-number" for key in keys)

    def for_pandoc(self, *, foreign: bool, numbered: bool = True) -> bytes:
        """Give the style for Chinese works or for foreign ones. Footnotes are left to the caller."""
        style = self._parsed()
        is_bilingual = any(layout.get("locale") for layout in style.iter(f"{_CSL}layout"))
        speaks_chinese = self.locale.startswith("zh")
        if foreign and speaks_chinese and self.name == OTHER:
            locale = "en-US"
        else:
            locale = "zh-CN" if is_bilingual and not foreign else self.locale
        style.set("class", "in-text")
        style.set("default-locale", locale)
        _keep_one_layout(style, locale)
        _point_to_no_note(style)
        if self.as_exported:
            _print_numbers_as_given(style)
        if style.find(f"{_CSL}bibliography") is None:
            listing = etree.SubElement(style, f"{_CSL}bibliography")
            listing.extend(map(deepcopy, style.findall(f"{_CSL}citation/{_CSL}layout")))
        if self.shortens and self.name != OTHER:
            _shorten_repeated(style)
        if not numbered:
            _drop_numbers(style)
        return etree.tostring(style, encoding="utf-8")

    def _parsed(self) -> etree._Element:
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True)
        try:
            style = etree.fromstring(re.sub(r"\A\s*<\?xml[^>]*>", "", self.xml), parser)
        except etree.XMLSyntaxError as error:
            raise KaojuError(
                f"this is not a CSL style: {error.msg}", _GET_ANOTHER, self.file
            ) from None
        if style.find(f"{_CSL}citation") is None:  # for a dependent style, pandoc would go online
            cause = "this is not a whole CSL style; if it only names a parent style, use that one"
            raise KaojuError(cause, _GET_ANOTHER, self.file)
        return style


def _shorten_repeated(style: etree._Element) -> None:
    (layout,) = style.iterfind(f"{_CSL}citation/{_CSL}layout")
    in_full, choice = list(layout), etree.SubElement(layout, f"{_CSL}choose")
    repeated = etree.SubElement(choice, f"{_CSL}if", position="subsequent")
    etree.SubElement(repeated, f"{_CSL}text", macro="short")
    etree.SubElement(choice, f"{_CSL}else").extend(in_full)


def _drop_numbers(style: etree._Element) -> None:
    for printed in list(style.iter(f"{_CSL}text", f"{_CSL}number")):
        if printed.get("variable") == "citation-number":
            printed.set("variable", _NEVER)


def _print_numbers_as_given(style: etree._Element) -> None:
    """citeproc takes any run of digits for a number to respell: 0123-0125 would be 0123～25."""
    style.attrib.pop("page-range-format", "")
    for number in list(style.iter(f"{_CSL}number")):
        if number.get("variable") in _AS_GIVEN:
            number.tag = f"{_CSL}text"
            number.attrib.pop("form", "")
    if style.find(f".//{_CSL}term[@name='page-range-delimiter']") is None:
        terms = etree.SubElement(etree.SubElement(style, f"{_CSL}locale"), f"{_CSL}terms")
        etree.SubElement(terms, f"{_CSL}term", name="page-range-delimiter").text = "-"


def _keep_one_layout(style: etree._Element, locale: str) -> None:
    """A bilingual (CSL-M) style has a layout for each language, which pandoc refuses."""
    for part in style.iterchildren(f"{_CSL}citation", f"{_CSL}bibliography"):
        layouts = part.findall(f"{_CSL}layout")
        fitting = (layout for layout in layouts if locale[:2] in layout.get("locale", ""))
        chosen = next(fitting, layouts[-1] if layouts else None)
        for layout in layouts:
            if layout is not chosen:
                part.remove(layout)
    # Its mark for the name of an institution, too, which is printed as it is spelled.
    etree.strip_elements(style, f"{_CSL}institution")


def _point_to_no_note(style: etree._Element) -> None:
    """Numbers restart on each page, so no note may say 同上 or name another by its number."""
    by_number = b"first-reference-note-number" in etree.tostring(style)
    for test in style.iter(f"{_CSL}if", f"{_CSL}else-if"):
        positions = test.attrib.pop("position", "").split()
        kept = [] if by_number else [p for p in positions if p in ("first", "subsequent")]
        settled = [_ALWAYS if p == "first" else _NEVER for p in positions if p not in kept]
        for name, values in (
            ("position", kept),
            ("variable", test.get("variable", "").split() + settled),
        ):
            if values:
                test.set(name, " ".join(values))
