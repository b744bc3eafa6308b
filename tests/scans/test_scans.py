"""Scans as a project's sources, through the real recogniser."""

import base64
import io
import json
import re
import shutil
import struct
import sys
import zlib
from pathlib import Path

import pytest
from PIL import Image

from tests.browsing import opened, saved, workbench
from tests.provider.server import Raw
from tests.workspace import CHECKLIST, DOCX, REPORT, docx_text, footnotes

pytestmark = pytest.mark.no_claims

SOURCES = Path("data/projects/demo/sources")
FRAGMENTS = "outputs/demo/_processed_data/scans_fragments.jsonl"
LOCATORS = "outputs/demo/_processed_data/scans_locators.jsonl"
CORRECTIONS = "data/projects/demo/corrections.yaml"

# Two columns of 四庫全書總目. The recogniser does not know 葢, the fourth character of the second.
FIRST, SECOND = "筮故易之爲書推天道以明人事者也左傳所", "記諸占〓猶太卜之遺法漢儒言象數去古未"


@pytest.fixture(scope="module")
def excerpt(scans):
    return Image.open(scans / "images/zongmu_4.jpg").crop((475, 600, 680, 1800))


@pytest.fixture
def scanned(workspace, excerpt):
    SOURCES.mkdir()
    excerpt.save(SOURCES / "總目_4.png")
    workspace.configure(scope=[], themes=[{"theme": "太卜", "description": "太卜之遺法"}])
    return workspace


@pytest.fixture
def corrected(scanned, provider):
    scanned.save(
        "kaoju.yaml", {"models": {"corrector": {"base_url": provider.url, "model": "eye"}}}
    )
    return scanned


def read(workspace, *options):
    """Return the warnings, the texts, and the lines that are marked as uncertain."""
    warnings = workspace.ok("build", "--until", "fragments", *options).err
    texts = [fragment["original_text"] for fragment in workspace.load(FRAGMENTS)]
    pairs = zip(texts, workspace.load(LOCATORS), strict=True)
    return warnings, texts, [text[a:b] for text, place in pairs for a, b in place["uncertain"]]


def without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    monkeypatch.delitem(sys.modules, "pipeline.scans.engine", raising=False)


@pytest.mark.slow
def test_the_real_pages_are_read_within_the_targets_and_build_to_a_docx(
    workspace, scans, monkeypatch
):
    workspace.ok("ocr", "run", scans, "--split", "test", "-o", "x.jsonl")
    assert workspace.json("ocr", "eval", "x.jsonl", "--han")["overall_cer"] <= 0.05
    dense = workspace.load("x.jsonl")[0]
    workspace.write("dense.jsonl", json.dumps(dense))
    assert workspace.json("ocr", "eval", "dense.jsonl", "--han")["overall_cer"] <= 0.10
    assert "也悍（如王柏吳澄攻駁經文動輒刪改之類）學脈旁分" in dense["agent_b"]["text"]
    assert "欽定" not in workspace.read("x.jsonl")

    without_the_extra(monkeypatch)  # each image is known by its hash
    shutil.copytree(scans / "images", SOURCES)
    workspace.save(SOURCES / "metadata.yaml", {"zongmu": {"title": "四庫全書總目"}})
    workspace.configure(scope=[], themes=[{"theme": "象數", "description": "漢儒象數之學"}])
    assert "read by OCR" in workspace.ok("build").out
    assert "漢儒言象數去古未遠也" in docx_text(DOCX)
    assert any(re.search("四庫全書總目.*扫描件.*第4(-5)?图", note) for note in footnotes(DOCX))
    assert re.search(f"zongmu.{{1,2}}4.jpg.*{SECOND}", workspace.read(CHECKLIST))
    runs_on = {place["piece_id"]: place["continues"] for place in workspace.load(LOCATORS)}
    assert (runs_on["doc:zongmu_4"], runs_on["doc:zongmu_5"]) == (False, True)


def test_without_the_extra_a_scan_gets_the_install_command(workspace, monkeypatch):
    without_the_extra(monkeypatch)
    SOURCES.mkdir()
    Image.new("L", (200, 300), "white").save(SOURCES / "縣志.pdf")
    error = workspace.fails("build")
    assert "縣志.pdf" in error
    assert "uv sync --extra ocr" in error


def enormous_png():
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = struct.pack(">IIBBBBB", 12_000, 12_000, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", b"")


def test_a_corrupt_or_enormous_image_is_refused_by_name_and_the_rest_go_on(scanned):
    scanned.write(SOURCES / "總目_2.png", (SOURCES / "總目_4.png").read_bytes()[:2000])
    scanned.write(SOURCES / "總目_3.png", enormous_png())
    warnings, texts, uncertain = read(scanned)
    assert "總目_2.png is not read: it is damaged" in warnings
    assert "總目_3.png is not read: it has over 100,000,000 pixels" in warnings
    assert (texts, uncertain) == ([FIRST + SECOND], [SECOND])


@pytest.mark.slow
def test_a_page_reads_the_same_however_it_was_saved(scanned, excerpt):
    turned = Image.Exif()
    turned[0x0112] = 6
    excerpt.rotate(90, expand=True).save(SOURCES / "手机 照片.JPG", exif=turned, quality=95)
    deep = excerpt.convert("I").point(lambda value: value * 257).convert("I;16")
    deep.save(SOURCES / "十六位.tif")
    excerpt.save(SOURCES / "影印.pdf", quality=95)
    assert read(scanned)[1] == [FIRST + SECOND] * 4


def test_the_corrector_sees_the_crop_and_the_position_and_is_paid_once(corrected, provider):
    provider.tamper = lambda *_: {"text": SECOND.replace("〓", "葢"), "sure": True}
    assert corrected.json("estimate", "demo")["items"][0]["role"] == "corrector"
    assert read(corrected)[1:] == ([FIRST + SECOND.replace("〓", "葢")], [])
    (request,) = provider.requests
    assert "第 4 个字：〓" in request.text
    url = request.messages[1]["content"][0]["image_url"]["url"]
    crop = Image.open(io.BytesIO(base64.b64decode(url.removeprefix("data:image/jpeg;base64,"))))
    assert crop.height > 10 * crop.width

    shutil.rmtree("outputs")
    (SOURCES / "總目_4.png").rename(SOURCES / "另一名字.png")
    assert "葢" in read(corrected)[1][0]
    assert len(provider.requests) == 1


@pytest.mark.parametrize(
    "reply",
    [
        {"text": "記諸占蓋猶周官太卜所傳之法漢儒言象數去古未"},
        {"text": SECOND.replace("〓", "蓋"), "sure": False},
    ],
    ids=["rewritten", "unsure"],
)
def test_a_reply_that_is_not_taken_leaves_the_line_uncertain(corrected, provider, reply):
    provider.tamper = lambda *_: reply
    assert read(corrected)[1:] == ([FIRST + SECOND], [SECOND])
    assert len(provider.requests) == 1


def test_a_model_that_takes_no_images_is_reported_and_can_be_retried(corrected, provider):
    provider.tamper = lambda *_: Raw(400, {"error": {"message": "unknown variant `image_url`"}})
    warnings, _, uncertain = read(corrected)
    assert "must be a model that takes images" in warnings
    assert uncertain == [SECOND]
    provider.tamper = lambda *_: None
    assert read(corrected, "--retry")[2] == []


def test_the_relay_carries_the_picture_and_the_package_replays_without_the_extra(
    corrected, provider, monkeypatch, tmp_path
):
    corrected.ok("relay", "export", "demo", "-o", "chat/prompts.md")
    assert Image.open("chat/" + re.search(r"attach (\S+)", corrected.read("chat/prompts.md"))[1])
    corrected.ok("relay", "export", "demo", "-o", "x.jsonl")
    assert "data:image/jpeg" in corrected.read("x.jsonl")
    answers = provider.answer(corrected.read("x.jsonl").splitlines())
    corrected.write("y.jsonl", "\n".join(answers))
    corrected.ok("relay", "import", "y.jsonl")
    corrected.ok("build", "--frozen")
    assert "校改 OCR，eye" in docx_text(DOCX)
    corrected.ok("verify", "demo")
    assert "總目_4.png" in corrected.ok("trace", "demo", "doc:總目_4").out
    corrected.ok("pack", "demo", "-o", tmp_path / "x.zip")
    without_the_extra(monkeypatch)
    assert corrected.json("replay", tmp_path / "x.zip")["reproduced"]


@pytest.mark.slow
def test_a_correction_in_the_browser_reaches_the_docx_and_lasts(scanned, excerpt):
    scanned.ok("build")
    scanned.write(CORRECTIONS, "# 我的校记\n")
    with opened(REPORT) as page:
        page.get_by_role("link", name="史料", exact=True).click()
        assert page.locator(".card .text u").inner_text() == SECOND
    with workbench("demo/evidence") as page:
        page.get_by_role("link", name="对照图像").click()
        assert page.locator(".uncertain img").evaluate("crop => crop.naturalHeight") > 1000
        page.fill(".uncertain input", SECOND.replace("〓", "葢"))
        page.keyboard.press("Enter")
        page.wait_for_selector(".collated")
        saved(page)
    assert scanned.read(CORRECTIONS).startswith("# 我的校记\n")
    assert "ocr" not in scanned.ok("build").ran
    assert "記諸占葢猶太卜" in docx_text(DOCX)

    scanned.forget_everything()
    (SOURCES / "總目_4.png").rename(SOURCES / "總目_40.png")
    assert read(scanned)[1:] == ([FIRST + SECOND.replace("〓", "葢")], [])
    excerpt.save(SOURCES / "總目_40.png", compress_level=0)
    assert "1 of the corrections have no effect" in read(scanned)[0]
