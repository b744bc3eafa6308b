"""What screening costs, how much of it is done, and how good it is known to be."""

import asyncio
import random
import re

import pytest
from aiolimiter import AsyncLimiter

from pipeline.screening.coverage import estimate_recall
from pipeline.screening.disputes import Agreement
from pipeline.screening.plan import Shortlist
from tests.provider.faults import PASSING_FAULTS
from tests.provider.server import tokens
from tests.workspace import CHECKLIST, CORPUS, DOCX, docx_text, spawn

pytestmark = pytest.mark.no_claims

RAW = "outputs/demo/2_llm1_raw.jsonl"


def of_llm1(provider):
    return [request for request in provider.requests if request.model == "llm1-model"]


def test_requests_share_their_fixed_text_and_show_passages_in_order_with_neighbours(
    online, provider
):
    online.use(provider, llm1={"concurrency": 1, "batch_characters": 400})
    online.ok("build", "--until", "corpus")
    requests = of_llm1(provider)
    shown = [re.findall('<段 n="\\d+">(.*?)</段>', request.text) for request in requests]
    fragments = online.load("outputs/demo/_processed_data/kanripo_fragments.jsonl")
    assert [text for batch in shown for text in batch] == [f["original_text"] for f in fragments]
    assert all(sum(map(len, batch)) <= 400 for batch in shown)
    assert len({request.messages[0]["content"] for request in requests}) == 1
    assert f'<前文>{shown[0][-1][-30:]}</前文>\n<段 n="1">' in requests[1].text
    assert f"<后文>{shown[1][0][:30]}</后文>" in requests[0].text


def test_one_passage_to_a_request_gives_the_same_corpus_and_the_same_cache(paid, provider):
    before = paid.snapshot()
    paid.forget_everything()
    paid.use(provider, llm1={"batch_passages": 1})
    paid.ok("build")
    assert [len(request.pairs) for request in of_llm1(provider)] == [2] * 120
    assert paid.snapshot() == before


def test_with_a_fifth_of_the_replies_faulty_the_corpus_is_that_of_a_clean_run(online, provider):
    small = {"batch_passages": 5, "timeout": 3}
    online.use(provider, llm1=small, llm2=small, llm3=small)
    online.ok("build", "--until", "corpus")
    clean = online.read(CORPUS)
    online.forget_everything()
    online.ok("build", "--until", "proposal")
    seen, dealt = {}, []

    def tamper(request, reply):
        asked = request.model + request.text
        seen[asked] = seen.get(asked, 0) + 1
        dice = random.Random(f"{asked} {seen[asked]}")
        if dice.random() < 0.2:
            dealt.append(dice.randrange(5))
            return PASSING_FAULTS[dealt[-1]]
        return None

    provider.tamper = tamper
    online.ok("build", "--until", "corpus")
    assert set(dealt) == set(range(5))
    assert online.read(CORPUS) == clean


def test_requests_and_tokens_a_minute_are_drawn_from_their_limits(online, provider, monkeypatch):
    drawn, acquire = [], AsyncLimiter.acquire

    async def spy(limiter, amount=1):
        drawn.append((limiter.max_rate, limiter.time_period, amount))
        await asyncio.wait_for(acquire(limiter, amount), 30)

    monkeypatch.setattr(AsyncLimiter, "acquire", spy)
    online.use(provider, llm1={"rpm": 600, "tpm": 500_000})
    online.ok("build", "--until", "corpus")
    assert [entry for entry in drawn if entry[0] == 600] == [(600, 60, 1)] * len(of_llm1(provider))
    counted = sum(amount for rate, _, amount in drawn if rate == 500_000)
    assert counted >= sum(tokens(request.text) for request in of_llm1(provider))


def test_two_screeners_that_are_one_model_are_warned_of_and_paid_once(online, provider):
    online.use(provider, llm2={"model": "llm1-model"})
    assert "same model" in online.ok("build").err
    assert sum(len(request.pairs) for request in provider.of_kind("screen")) == 240
    assert "同一个模型" in online.read(CHECKLIST)
    assert "独立筛选" not in docx_text(DOCX)


def test_the_progress_bar_shows_pages_hits_tokens_and_cost(online, provider, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("COLUMNS", "120")
    online.use(provider, llm1={"price": {"input": 1000, "output": 0}})
    out, screen = spawn("build", "--until", "corpus").communicate()
    cost = sum(tokens(request.text) for request in of_llm1(provider)) / 1000
    assert re.search(
        rf"llm1.*120/120 pages \d+ hits, [\d,]+ tokens, cost {cost:.2f}.*\d:\d\d:\d\d", screen
    )
    assert f"costing at least {cost:.2f}" in out


def test_estimate_counts_what_is_not_cached_and_asks_nothing(online, provider):
    price = {"price": {"input": 2, "output": 8}}
    online.use(provider, llm1=price)
    estimate = online.json("estimate", "demo")
    assert not provider.requests
    assert estimate["cost"] is None
    (first,) = (item for item in estimate["items"] if item["role"] == "llm1")
    assert first["cost"] == (2 * first["prompt_tokens"] + 8 * first["completion_tokens"]) / 1e6

    online.ok("build")
    assert first["requests"] == len(of_llm1(provider))
    assert first["prompt_tokens"] == pytest.approx(
        0.85 * sum(len(r.text) for r in of_llm1(provider)), rel=0.15
    )
    assert online.ok("estimate", "demo").out == "0 requests and 0 tokens.\n"

    online.replace("outputs/demo/1_research_proposal.md", "干旱时", "大旱时")
    provider.take_counts()
    items = online.json("estimate", "demo")["items"]
    online.ok("build")
    assert "proposal" not in {item["task"] for item in items}
    assert sum(i["requests"] for i in items if i["task"] == "screen") == len(
        provider.of_kind("screen")
    )


def test_the_budget_stops_a_build_before_it_is_exceeded_and_the_next_goes_on(online, provider):
    online.save("kaoju.yaml", online.load("kaoju.yaml") | {"budget": 45_000})
    assert "over the budget" in online.ok("estimate", "demo").out
    assert "budget of 45,000" in online.fails("build")
    (status,) = online.json("status")
    spent = sum(m["prompt_tokens"] + m["completion_tokens"] for m in status["spent"].values())
    assert 10_000 < spent <= 45_000
    online.ok("build", "--budget", "1000000")
    assert len({(r.model, r.text) for r in provider.requests}) == len(provider.requests)
    assert sum(len(request.pairs) for request in provider.of_kind("screen")) == 480


def test_a_trial_reads_a_seeded_sample_whose_verdicts_the_full_run_keeps(online, provider):
    online.configure(limit=60)
    online.ok("build")
    sample = [record["piece_id"] for record in online.load(RAW)][::2]
    assert len(sample) == 60
    assert len({piece_id[3:11] for piece_id in sample}) > 8, "from all over the scope"
    assert "这是试运行" in online.read(CHECKLIST)
    assert "| 祈雨 | 120 | 60 | 0 |" in online.read(CHECKLIST)
    assert "另有 60 页（段）未经阅读" in provider.of_kind("conclusion")[0].text

    online.configure(limit=None)
    online.ok("build", "--until", "corpus")
    assert sum(len(request.pairs) for request in provider.of_kind("screen")) == 480


def test_the_prefilter_reads_the_best_ranked_and_a_sample_and_calls_the_rest_unread(
    online, provider, tmp_path
):
    def expand(request, reply):
        return {"wording": ["學而時習"]} if request.kind == "wording" else None

    provider.tamper = expand
    online.configure(prefilter=True)
    online.ok("build")
    rain = [r["original_text"] for r in online.load(RAW) if r["matched_theme"] == "祈雨"]
    assert len(rain) == 15 + 4
    assert any("春旱求雨" in text for text in rain)
    assert any("學而時習之" in text for text in rain), "the model's wording counts"
    assert sum(len(request.pairs) for request in of_llm1(provider)) == 2 * 19
    checklist = online.read(CHECKLIST)
    assert "| 祈雨 | 120 | 101 | 0 |" in checklist
    assert re.search(
        r"祈雨：抽读 4 页，其中 \d 页相关；估计召回率 \d+%（95% 置信区间 \d+%–\d+%）", checklist
    )
    online.ok("pack", "demo", "-o", tmp_path / "x.zip")
    online.ok("replay", tmp_path / "x.zip", "--into", tmp_path / "replayed")


def test_offline_a_prefiltered_compilation_says_what_was_not_read(workspace):
    workspace.configure(prefilter={"share": 0.2})
    workspace.ok("build")
    assert re.search(r"另有 \d+ 页未读", docx_text(DOCX))


def test_recall_is_estimated_from_the_sample_with_a_wilson_interval():
    shortlist = Shortlist(
        wording=[], candidates=[], sample=[f"s{n}" for n in range(100)], rest=1100
    )
    recall = estimate_recall(shortlist, {f"c{n}" for n in range(195)} | {f"s{n}" for n in range(5)})
    # The Wilson interval of 5 in 100 is 0.0215 to 0.1118, and 1,000 pages were not read.
    assert (recall.estimate, recall.low, recall.high) == pytest.approx(
        (200 / 250, 200 / 311.8, 200 / 221.5), abs=1e-3
    )


@pytest.mark.parametrize(
    ("counts", "kappa"),
    [((20, 5, 10, 15), 0.4), ((3, 0, 0, 7), 1), ((0, 5, 5, 0), -1), ((0, 0, 0, 9), None)],
)
def test_cohens_kappa(counts, kappa):
    assert Agreement(**dict(zip(Agreement.model_fields, counts, strict=True))).kappa == kappa


def test_the_checklist_gives_the_funnel_of_each_theme(paid):
    def count(name):
        return sum(
            record["matched_theme"] == "灾异" for record in paid.load(f"outputs/demo/2_{name}.yaml")
        )

    both, disputed = count("consensus_data"), count("disputed_data")
    row = [
        120,
        0,
        0,
        120 - both - disputed,
        both,
        disputed,
        count("llm3_verified"),
        count("final_corpus"),
    ]
    assert f"| 灾异 | {' | '.join(map(str, row))} | " in paid.read(CHECKLIST)
