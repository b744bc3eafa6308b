"""How providers differ and fail, each played by the test double."""

import asyncio
import json
import time
from email.utils import formatdate
from pathlib import Path

import pytest

from pipeline.llm import endpoint
from tests.provider.server import Raw, completion
from tests.relaying import export, give

pytestmark = pytest.mark.no_claims


def error(status, headers=None, **fields):
    return Raw(status, {"error": fields}, headers)


def once(fault):
    faults = iter([fault])
    return lambda request, reply: next(faults, None)


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("deepseek", {"thinking": {"type": "disabled"}, "max_tokens": 900, "temperature": 0}),
        ("siliconflow", {"max_tokens": 900, "temperature": 0}),
        ("ark", {"thinking": {"type": "disabled"}, "max_tokens": 900, "temperature": 0}),
        ("Qwen", {"enable_thinking": False, "max_tokens": 900, "temperature": 0}),
        ("moonshot", {"thinking": {"type": "disabled"}, "max_tokens": 900}),
        ("zhipu", {"thinking": {"type": "disabled"}, "max_tokens": 900, "temperature": 0.01}),
        ("openrouter", {"max_tokens": 900, "temperature": 0}),
        ("openai", {"max_completion_tokens": 900, "temperature": 0}),
        ("ollama", {"reasoning_effort": "none", "max_tokens": 900, "temperature": 0}),
        (
            "vllm",
            {
                "chat_template_kwargs": {"enable_thinking": False},
                "max_tokens": 900,
                "temperature": 0,
            },
        ),
        ("llama.cpp", {"reasoning_effort": "none", "max_tokens": 900, "temperature": 0}),
    ],
)
def test_each_preset_speaks_its_own_dialect(as_provider, provider, name, fields):
    as_provider(name, max_tokens=900, temperature=0).ok("doctor")
    (request,) = provider.requests
    common = {
        "model": "m",
        "messages": request.messages,
        "response_format": {"type": "json_object"},
    }
    assert request.body == common | fields


def test_a_cache_made_through_one_provider_serves_another(as_provider, provider):
    as_provider("deepseek").ok("build", "--until", "proposal")
    Path("outputs/demo/1_research_proposal.md").unlink()
    as_provider("ark").ok("build", "--until", "proposal", "--frozen")
    assert len(provider.requests) == 6


@pytest.mark.parametrize(
    "fault",
    [
        error(402, message="Insufficient Balance"),
        Raw(403, {"code": 30001, "message": "Sorry"}),
        error(403, code="AccountOverdueError"),
        error(400, code="Arrearage"),
        error(429, message="suspended due to insufficient balance"),
        error(429, code="1113"),
        error(429, code="insufficient_quota"),
        error(200, code=402, message="pay up"),
    ],
)
def test_an_empty_account_stops_the_stage_at_once_with_its_work_kept(online, provider, fault):
    online.use(provider, llm1={"concurrency": 1, "batch_passages": 10})
    sent = []

    def run_dry(request, reply):
        if request.model == "llm1-model":
            sent.append(request)
            return fault if len(sent) == 3 else None
        return None

    provider.tamper = run_dry
    assert "Top it up" in online.fails("build")
    assert len(sent) == 3
    online.ok("build", "--until", "corpus")
    assert sum(len(request.pairs) for request in sent[3:]) == 240 - 40


def test_a_quota_that_is_per_minute_is_waited_out(as_provider, provider):
    provider.tamper = once(error(429, code="insufficient_quota"))
    as_provider("dashscope").ok("doctor")
    assert len(provider.requests) == 2


@pytest.mark.parametrize(
    ("status", "headers", "seconds"),
    [
        (429, lambda: {"Retry-After": "7"}, 7),
        (429, lambda: {"Retry-After-Ms": "7500"}, 7.5),
        (402, lambda: {"Retry-After": "7"}, 7),
        (503, lambda: {"Retry-After": formatdate(time.time() + 100, usegmt=True)}, 100),
        (503, lambda: {"Retry-After": "86400"}, 120),
    ],
)
def test_retry_after_is_honoured(as_provider, provider, monkeypatch, status, headers, seconds):
    pauses, sleep = [], asyncio.sleep

    class Clock:
        time = time.time

        @staticmethod
        def monotonic():
            return sum(pauses)

    async def pause(delay):
        pauses.append(delay)
        await sleep(0)

    monkeypatch.setattr(endpoint, "time", Clock)
    monkeypatch.setattr(asyncio, "sleep", pause)
    provider.tamper = lambda r, _: error(status, headers(), message="later") if not pauses else None
    as_provider("openrouter").ok("doctor")
    assert sum(pauses) == pytest.approx(seconds, rel=0.05)


def test_a_cut_off_reply_is_not_used_even_if_it_parses(as_provider, provider):
    provider.tamper = lambda _, reply: Raw(200, completion(json.dumps(reply), "length"))
    assert "cut off" in as_provider("deepseek").kaoju("doctor").out


def test_blank_lines_do_not_defeat_the_deadline(as_provider, provider):
    provider.tamper = once(Raw(200, completion("{}"), blank_lines_for=600))
    as_provider("deepseek", timeout=1).ok("doctor")
    assert [len(request.messages) for request in provider.requests[:2]] == [2, 2]


def test_json_mode_is_dropped_where_the_server_or_the_prompt_lacks_it(as_provider, provider):
    unsupported = Raw(400, {"code": 20024, "message": "Json mode is not supported for this model."})
    provider.tamper = lambda request, _: unsupported if "response_format" in request.body else None
    workspace = as_provider("siliconflow")
    assert "no JSON mode" in workspace.ok("build", "--until", "proposal").err
    assert len(provider.requests) == 7

    workspace.write("prompts/proposal_problem.md", "约 500 字\n=====\n{{ idea }}")
    workspace.ok("build", "--until", "proposal")
    assert "response_format" not in provider.requests[7].body


def test_a_server_that_cuts_the_prompt_in_silence_is_caught(online, provider):
    def truncate(request, reply):
        if request.kind == "screen":
            return Raw(200, completion(json.dumps(reply), prompt=request.text[:1200]))
        return None

    provider.tamper = truncate
    assert "OLLAMA_CONTEXT_LENGTH" in online.fails("build")
    provider.tamper = lambda request, reply: None
    provider.take_counts()
    online.ok("build", "--until", "corpus")
    assert sum(len(request.pairs) for request in provider.of_kind("screen")) == 480


TOO_LONG = [
    error(400, type="exceed_context_size_error"),
    error(500, type="exceed_context_size_error"),
    error(400, code="invalid_parameter_error", message="Range of input length should be [1, 6000]"),
    error(400, message="Invalid request: Your request exceeded model token limit: 8192"),
    error(400, type="invalid_request_error", message="Input token length too long"),
    error(400, code="1261", message="Prompt 超长"),
    error(400, code=1261),
    error(400, message="the prompt is longer than the context length currently available"),
    Raw(413, b"Request Entity Too Large"),
]


@pytest.mark.parametrize("too_long", TOO_LONG, ids=range(len(TOO_LONG)))
def test_a_batch_too_long_for_the_server_is_split(online, provider, too_long):
    provider.tamper = lambda request, _: too_long if len(request.pairs) > 30 else None
    online.ok("build", "--until", "corpus")
    assert len(online.load("outputs/demo/2_llm1_raw.jsonl")) == 240


@pytest.mark.parametrize("code", ["1304", 1304, "1308", "1310"])
def test_a_daily_cap_is_not_waited_for(as_provider, provider, code):
    provider.tamper = lambda *_: error(429, code=code, message="已达限额")
    assert "daily" in as_provider("zhipu").fails("build")
    assert len(provider.requests) == 1


NO_JSON = error(400, message="Json mode response is not supported when enable_thinking is true")
MUST_REASON = {
    "moonshot": "invalid thinking: only type=enabled is allowed for this model",
    "dashscope": "The value of the enable_thinking parameter is restricted to True.",
    "ark": "The current model does not support disabling thinking",
    "zhipu": "该模型不支持关闭思考",
}


def only_reasoning(name):
    def tamper(request, reply):
        if request.body.keys() & {"thinking", "enable_thinking"}:
            return error(400, message=MUST_REASON[name])
        return NO_JSON if name == "dashscope" and "response_format" in request.body else None

    return tamper


@pytest.mark.parametrize("name", MUST_REASON)
def test_a_model_that_cannot_stop_reasoning_is_left_to_reason(as_provider, provider, name):
    provider.tamper = only_reasoning(name)
    told = as_provider(name).ok("build", "--until", "proposal").err
    assert told.count("cannot stop reasoning") == 1
    assert len(provider.requests) == 6 + (2 if name == "dashscope" else 1)


@pytest.mark.parametrize(
    "chosen", [{"thinking": False}, {"extra_body": {"enable_thinking": False}}]
)
def test_reasoning_that_the_user_turned_off_is_never_turned_on(as_provider, provider, chosen):
    provider.tamper = only_reasoning("dashscope")
    assert "Remove 'thinking'" in as_provider("dashscope", **chosen).fails("build")
    assert len(provider.requests) == 1


def test_json_mode_gives_way_to_reasoning(as_provider, provider):
    provider.tamper = lambda request, _: NO_JSON if "response_format" in request.body else None
    as_provider("dashscope", thinking=True).ok("build", "--until", "proposal")
    assert all(request.body["enable_thinking"] for request in provider.requests)


def test_a_model_that_reasons_only_in_a_stream_is_explained(as_provider, provider):
    words = "parameter.enable_thinking must be set to false for non-streaming calls"
    provider.tamper = lambda *_: error(400, message=words)
    assert "only in a stream" in as_provider("dashscope", thinking=True).fails("build")


def test_a_batch_is_sent_again_without_what_its_model_refuses(as_provider, provider):
    provider.tamper = only_reasoning("dashscope")
    workspace = as_provider("dashscope", relay=True)
    (first,) = lines = export(workspace)
    assert "next export avoids" in give(workspace, provider.answer(lines)).out
    (second,) = export(workspace)
    assert json.loads(first)["custom_id"] == json.loads(second)["custom_id"]
    assert "enable_thinking" not in json.loads(second)["body"]
    workspace.configure(limit=40)
    assert "demo is built" in workspace.ok("relay", "submit", "demo", "--interval", "0").out


def test_a_request_too_long_for_the_batch_api_is_split(online, provider):
    online.use(provider, llm1={"relay": True})
    provider.tamper = lambda request, _: TOO_LONG[2] if len(request.pairs) > 30 else None
    assert "demo is built" in online.ok("relay", "submit", "demo", "--interval", "0").out


def test_a_question_too_long_for_the_batch_api_may_be_asked_afresh(online, provider):
    provider.tamper = lambda *_: TOO_LONG[5]
    give(online, provider.answer(lines := export(online)))
    assert "set 'context'" in online.fails("relay", "export", "demo", "-o", "out.jsonl")
    assert export(online) == lines


def test_zhipus_batches_name_its_own_route(as_provider, provider):
    workspace = as_provider("zhipu", relay=True)
    provider.batch_api.paused = True
    workspace.ok("relay", "submit", "demo", "--no-wait")
    (batch,) = provider.batch_api.batches.values()
    lines = [*provider.batch_api.files[batch["input_file_id"]], *export(workspace)]
    routes = {batch["endpoint"], *(json.loads(line)["url"] for line in lines)}
    assert routes == {"/v4/chat/completions"}


def test_siliconflows_batches_are_understood(as_provider, provider):
    api, route = provider.batch_api, provider.batch_api.route

    def in_its_dialect(method, path, body):
        status, answer = route(method, path, body)
        if path.endswith("/files"):
            return status, {"code": 20000, "message": "Ok", "status": True, "data": answer}
        if "/batches/" in path:
            return status, answer | {"errors": ["a remark"], "request_counts": {}}
        return status, answer

    api.route = in_its_dialect
    workspace = as_provider("siliconflow", relay=True)
    workspace.configure(limit=40)
    told = workspace.ok("relay", "submit", "demo", "--interval", "0")
    assert "demo is built" in told.out
    assert "None" not in told.err


def test_an_upload_that_yields_no_id_is_reported(as_provider, provider):
    provider.batch_api.route = lambda *_: (200, {"code": 20012, "message": "Nope", "data": None})
    assert "Nope" in as_provider("siliconflow", relay=True).fails("relay", "submit", "demo")


def test_a_retired_model_is_named(as_provider, provider):
    provider.tamper = lambda *_: error(404, message="The model does not exist")
    assert "may have been retired" in as_provider("moonshot").fails("build")
    assert len(provider.requests) == 1


def test_doctor_tries_each_role_and_says_which_fail(online, provider):
    online.use(provider, editor={"api_key_env": "MY_KEY"}, planner={"provider": "offline"})
    provider.tamper = lambda request, _: error(401) if request.model == "llm2-model" else None
    findings = {finding["subject"]: finding["ok"] for finding in online.json("doctor")}
    assert [subject for subject, ok in findings.items() if not ok] == ["llm2", "editor"]
    assert findings.keys() == {
        "pandoc",
        "planner",
        "llm1",
        "llm2",
        "llm3",
        "skeptic",
        "auditor",
        "writer",
        "editor",
    }
    assert online.kaoju("doctor").status == 1
