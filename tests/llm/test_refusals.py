"""Pages that a model refuses, or never answers rightly, are set aside and told of."""

from pathlib import Path

import pytest

from tests.llm.test_dialects import error
from tests.provider.server import Raw, completion
from tests.workspace import CHECKLIST, RAIN_PIECE

pytestmark = pytest.mark.no_claims

UNRESOLVED = "outputs/demo/2_unresolved.yaml"

REFUSALS = [
    error(400, message="Content Exists Risk", code="invalid_request_error"),
    error(400, code="InputTextRiskDetection"),
    error(400, code="data_inspection_failed"),
    error(400, type="content_filter"),
    error(400, code="1301"),
    error(403, message="Your input was flagged for violence"),
    Raw(200, completion("", "content_filter")),
    Raw(200, completion("部分", "sensitive")),
    Raw(200, {"choices": [{"message": {"content": None, "refusal": "I cannot."}}]}),
]


def refusing(words, fault=REFUSALS[0], model="llm1-model"):
    def tamper(request, reply):
        passages = "".join(passage for passage, _ in request.pairs)
        return fault if request.model == model and words in passages else None

    return tamper


@pytest.mark.parametrize("fault", [*REFUSALS, "{}"], ids=range(len(REFUSALS) + 1))
def test_a_passage_that_is_refused_or_never_answered_is_isolated(online, provider, fault):
    provider.tamper = refusing("春旱求雨", fault)
    online.ok("build", "--until", "corpus")
    unresolved = online.load(UNRESOLVED)
    assert [(e["piece_id"], e["matched_theme"]) for e in unresolved] == [
        (RAIN_PIECE, "祈雨"),
        (RAIN_PIECE, "灾异"),
    ]
    assert unresolved[0]["failures"]["llm1"]["cause"] == ("invalid" if fault == "{}" else "refused")
    assert list(unresolved[0]["verdicts"]) == ["llm2"]
    for role in ("llm1", "llm2"):
        raw = online.load(f"outputs/demo/2_{role}_raw.jsonl")
        assert len(raw) == 238
        assert RAIN_PIECE not in {record["piece_id"] for record in raw}


def test_a_refusal_is_reported_and_kept_until_the_user_retries(online, provider, tmp_path):
    provider.tamper = refusing("春旱求雨")
    assert "1 of 120 pages could not be judged" in online.ok("build").err
    assert f"- `{RAIN_PIECE}`（祈雨）" in online.read(CHECKLIST)
    assert "unresolved (llm1 refused)" in online.ok("trace", "demo", RAIN_PIECE, "--brief").out
    online.ok("verify", "demo")
    online.ok("pack", "demo", "-o", tmp_path / "x.zip")
    online.ok("replay", tmp_path / "x.zip", "--into", tmp_path / "replayed")

    provider.tamper = lambda request, reply: None
    provider.take_counts()
    Path(UNRESOLVED).unlink()
    online.ok("build")
    assert not provider.requests
    online.ok("build", "--retry")
    assert [len(request.pairs) for request in provider.of_kind("screen")] == [2]
    assert online.load(UNRESOLVED) == []
    assert online.ok("build", "--retry").ran == []


def test_pages_that_could_not_be_judged_are_not_said_to_be_irrelevant(online, provider):
    provider.tamper = lambda request, _: REFUSALS[0] if request.kind == "screen" else None
    online.configure(limit=3, max_unresolved=100)
    assert "any theme, and 3 could not be judged" in online.fails("build")


def test_a_dispute_that_the_arbiter_refuses_is_unresolved_too(online, provider):
    provider.tamper = lambda request, _: REFUSALS[0] if request.kind == "arbitrate" else None
    online.configure(max_unresolved=50)
    online.ok("build")
    disputes = online.load("outputs/demo/2_disputed_data.yaml")
    assert [list(entry["failures"]) for entry in online.load(UNRESOLVED)] == [["llm3"]] * len(
        disputes
    )
    provider.tamper = lambda request, reply: None
    online.ok("build", "--retry")
    assert online.load(UNRESOLVED) == []


def test_above_one_percent_unresolved_the_build_stops(online, provider):
    provider.tamper = refusing("雩")
    message = online.fails("build")
    assert "more than 1%" in message
    assert "2_unresolved.yaml" in message
    assert len({entry["piece_id"] for entry in online.load(UNRESOLVED)}) > 1
    assert not Path("outputs/demo/2_final_corpus.yaml").exists()


def test_a_model_that_never_answers_is_not_paid_for_the_whole_library(online, provider):
    online.use(provider, llm1={"concurrency": 1})
    provider.tamper = lambda request, _: "???" if request.model == "llm1-model" else None
    assert "in a row" in online.fails("build")
    assert len({p for r in provider.requests if r.model == "llm1-model" for p, _ in r.pairs}) <= 80


def test_a_refusal_of_the_writer_stops_the_build(online, provider):
    provider.tamper = lambda request, _: REFUSALS[0] if request.kind == "conclusion" else None
    assert "refused the prompt 'draft_conclusion'" in online.fails("build")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda passages: passages.pop(),
        lambda passages: passages.append(passages[0]),
        lambda passages: passages[1].update(n=0),
        lambda passages: passages[1]["matches"].pop(),
        lambda passages: passages[1]["matches"][0].pop("is_relevant"),
        lambda passages: passages[1]["matches"][0].update(theme="别的"),
    ],
)
@pytest.mark.slow
def test_a_missing_extra_or_misnumbered_verdict_voids_the_reply_and_splits_the_batch(
    online, provider, spoil
):
    def tamper(request, reply):
        if request.model == "llm1-model" and len(reply["passages"]) == 40:
            for match in (match for passage in reply["passages"] for match in passage["matches"]):
                match.update(is_relevant=True, relevance_level="LOW", reason="不该留下")
            spoil(reply["passages"])
        return reply

    provider.tamper = tamper
    online.ok("build", "--until", "corpus")
    sizes = sorted(len(r.pairs) // 2 for r in provider.requests if r.model == "llm1-model")
    assert sizes == [20] * 6 + [40] * 3
    assert "不该留下" not in online.read("outputs/demo/2_llm1_raw.jsonl")
