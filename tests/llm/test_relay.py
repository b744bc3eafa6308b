"""Requests answered elsewhere."""

import json
import re

import pytest

from tests.provider.replies import reply_to
from tests.provider.server import Raw
from tests.relaying import export, give, relay_to_the_end
from tests.workspace import PROPOSAL, RAIN_PIECE, ROLES

pytestmark = pytest.mark.no_claims


@pytest.fixture
def relayed(workspace):
    workspace.save(
        "kaoju.yaml", {"models": {r: {"provider": "relay", "model": f"{r}-model"} for r in ROLES}}
    )
    return workspace


@pytest.mark.no_claims(False)
def test_a_whole_paper_through_the_relay_is_that_of_a_live_server(relayed, provider):
    waiting = relayed.fails("build")
    assert "Waiting: 1 " in waiting
    assert "kaoju relay export demo" in waiting
    (line,) = map(json.loads, export(relayed))
    assert (line["method"], line["url"], line["body"]["model"]) == (
        "POST",
        "/v1/chat/completions",
        "planner-model",
    )

    relay_to_the_end(relayed, provider)
    assert relayed.ok("build").ran == []
    by_relay, asked = relayed.snapshot(), provider.take_counts()
    assert (
        sum(model["requests"] for model in relayed.json("status")[0]["spent"].values())
        == asked.total()
    )
    relayed.forget_everything()
    relayed.use(provider)
    relayed.ok("build")
    assert relayed.snapshot() == by_relay
    assert provider.take_counts() == asked


def test_export_sends_nothing_even_for_roles_that_have_a_server(online, provider):
    online.ok("build", "--until", "proposal")
    provider.take_counts()
    assert len(export(online)) == 6
    lines = export(online, "--role", "llm2")
    assert {json.loads(line)["body"]["model"] for line in lines} == {"llm2-model"}
    assert not provider.requests

    give(online, provider.answer(lines))
    provider.take_counts()
    online.ok("build", "--until", "corpus")
    assert {request.model for request in provider.of_kind("screen")} == {"llm1-model"}


def test_bad_lines_are_reported_and_only_they_are_asked_again(online, provider):
    online.ok("build", "--until", "proposal")
    good, *others = map(json.loads, provider.answer(export(online)))
    others[0]["response"]["body"]["choices"][0]["message"]["content"] = '{"passages": []}'
    others[1]["response"] = {"status_code": 500, "body": {"error": "oops"}}
    others[2] |= {"response": None, "error": {"code": "batch_expired"}}
    others[3]["custom_id"] = "kaoju-unknown"
    result = give(online, [*map(json.dumps, [good, *others]), "", "{broken"])

    assert result.status == 1
    assert re.findall(r"in.jsonl, line (\d)", result.out) == list("23458")
    assert "2 answers stored, 5 bad" in result.out
    sizes = sorted(
        json.loads(line)["body"]["messages"][1]["content"].count("<段 ") for line in export(online)
    )
    assert sizes == [20, 20, 40, 40, 40]


def test_a_second_answer_to_a_request_is_not_called_stored(relayed, provider):
    (line,) = provider.answer(export(relayed))
    give(relayed, [line])
    second = json.loads(line)
    second["response"]["body"]["choices"][0]["message"]["content"] += " "
    said = give(relayed, [json.dumps(second)]).out
    assert "0 answers stored" in said
    assert "an earlier answer to the same request stands: 1" in said


def test_a_faulty_answer_is_sent_back_with_its_fault(relayed, provider):
    provider.tamper = lambda *_: {"paragraphs": ["太短。"]}
    assert "about 500 are wanted" in give(relayed, provider.answer(export(relayed))).out
    (line,) = export(relayed)
    assert "about 500 are wanted" in json.loads(line)["body"]["messages"][-1]["content"]


@pytest.mark.slow
def test_a_refusal_through_the_relay_ends_as_an_unresolved_passage(relayed, provider):
    refusal = Raw(400, {"error": {"code": "data_inspection_failed"}})
    provider.tamper = lambda r, _: refusal if any("春旱求雨" in p for p, _ in r.pairs) else None
    relay_to_the_end(relayed, provider)
    assert {entry["piece_id"] for entry in relayed.load("outputs/demo/2_unresolved.yaml")} == {
        RAIN_PIECE
    }


def test_a_person_with_a_chat_window_pastes_replies_into_the_file(relayed):
    for round_ in range(6):
        relayed.ok("relay", "export", "demo", "-o", "问答.md")
        text = relayed.read("问答.md")
        assert "研究先秦两汉的祈雨礼俗" in text
        reply = json.dumps(reply_to("chat", [{"content": text}]), ensure_ascii=False, indent=2)
        pasted = f"{text}```json\n{reply}\n```\n".replace("\n", "\r\n")
        relayed.write("问答.md", pasted.encode("gb18030"))
        if round_ % 2:  # one who forgets to import loses nothing by exporting again
            assert "1 answers stored" in relayed.ok("relay", "import", "问答.md").out
    relayed.ok("build", "--until", "proposal")
    assert "测试替身" in relayed.read(PROPOSAL)


@pytest.fixture
def batched(online, provider):
    online.use(provider, llm1={"relay": True}, llm2={"relay": True}, llm3={"relay": True})
    return online


def test_submit_runs_the_batch_api_and_resumes_after_a_restart(batched, provider):
    api = provider.batch_api
    api.paused = True
    for _ in range(2):
        assert "still open" in batched.ok("relay", "submit", "demo", "--no-wait").out
    assert len(api.batches) == 2

    api.paused = False
    assert "demo is built" in batched.ok("relay", "submit", "demo", "--interval", "0").out
    assert len(api.batches) == 3
    assert sum(len(request.pairs) for request in provider.of_kind("screen")) == 480
    assert batched.ok("build").ran == []


def test_a_batch_whose_confirmation_was_lost_is_found_and_not_sent_twice(batched, provider):
    api = provider.batch_api
    api.after_create = lambda: (502, {"error": "bad gateway"})
    assert "Batch API failed" in batched.fails("relay", "submit", "demo")
    api.after_create = lambda: None
    batched.ok("relay", "submit", "demo", "--interval", "0")
    assert len(api.batches) == 3


def test_submit_keeps_to_the_budget_and_stops_at_a_batch_with_no_answers(batched, provider):
    batched.ok("build", "--until", "proposal")
    batched.save("kaoju.yaml", batched.load("kaoju.yaml") | {"budget": 30_000})
    assert "budget" in batched.fails("relay", "submit", "demo", "--interval", "0")
    assert len(provider.of_kind("screen")) == 2

    provider.tamper = lambda *_: Raw(404, {"error": {"message": "no such model"}})
    assert "ended with no answers" in batched.fails("relay", "submit", "demo", "--interval", "0")
