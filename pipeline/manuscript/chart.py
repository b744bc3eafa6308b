"""The chart of the evidence by period. It is one of Word's own, so it needs no font of ours."""

import io
import zipfile
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from docx.document import Document

CHART = "evidence-by-period"
"""The address by which a draft shows it: ![caption](evidence-by-period)."""

_WIDTH, _HEIGHT = 5_400_000, 2_520_000
"""15 by 7 cm."""
_CHART_ML = "http://schemas.openxmlformats.org/drawingml/2006/chart"


class Chart(NamedTuple):
    counts: dict[str, int]
    """By period, in order."""
    axes: tuple[str, str]
    note: str
    """What the numbers are. It follows whatever caption the draft gives."""


def draw(count: Callable[[], Chart], document: "Document") -> None:
    """Wherever its address stands in the place of a figure."""
    from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
    from docx.opc.part import Part
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    paragraphs, package = document.paragraphs, document.part.package
    for number in (n for n, paragraph in enumerate(paragraphs[:-1]) if paragraph.text == CHART):
        chart = count()
        name = package.next_partname("/word/charts/chart%d.xml")
        part = Part(name, CONTENT_TYPE.DML_CHART, _chart_xml(chart), package)
        relation = document.part.relate_to(part, RELATIONSHIP_TYPE.CHART)
        drawing = parse_xml(
            f'<w:drawing {nsdecls("w", "wp", "a", "c", "r")}><wp:inline><wp:extent cx="{_WIDTH}" '
            f'cy="{_HEIGHT}"/><wp:docPr id="{800_000 + number}" name="{CHART}"/><a:graphic>'
            f'<a:graphicData uri="{_CHART_ML}"><c:chart r:id="{relation}"/></a:graphicData>'
            "</a:graphic></wp:inline></w:drawing>"
        )
        paragraphs[number].text = ""
        paragraphs[number].runs[0]._r.append(drawing)
        paragraphs[number + 1].add_run(f"\n{chart.note}")


def _chart_xml(chart: Chart) -> bytes:
    """A spreadsheet's chart has the same markup as a document's, and carries its own numbers."""
    from xlsxwriter import Workbook

    saved, last = io.BytesIO(), max(len(chart.counts) - 1, 0)
    with Workbook(saved, {"in_memory": True}) as workbook:
        sheet, columns = workbook.add_worksheet("counts"), workbook.add_chart({"type": "column"})
        sheet.write_column(0, 0, list(chart.counts))
        sheet.write_column(0, 1, list(chart.counts.values()))
        columns.add_series(
            {
                "categories": ["counts", 0, 0, last, 0],
                "values": ["counts", 0, 1, last, 1],
                "fill": {"color": "#7F7F7F"},
                "data_labels": {"value": True},
                "gap": 60,
            }
        )
        plain = {"name_font": {"bold": False, "size": 9}, "num_font": {"size": 8}}
        columns.set_x_axis({"name": chart.axes[0], **plain})
        columns.set_y_axis({"name": chart.axes[1], "major_gridlines": {"visible": False}, **plain})
        columns.set_legend({"none": True})
        columns.set_chartarea({"border": {"none": True}})
        sheet.insert_chart(0, 3, columns)
    with zipfile.ZipFile(saved) as package:
        return package.read("xl/charts/chart1.xml")
