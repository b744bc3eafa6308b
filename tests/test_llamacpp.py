"""A real server. Set LLAMACPP_URL to run this; a tiny model will do, since only the protocol is tested."""

import os

import pytest

URL = os.environ.get("LLAMACPP_URL")

pytestmark = pytest.mark.skipif(not URL, reason="set LLAMACPP_URL to a running llama.cpp server")

PROMPT = """Does the passage speak of rain? Reply with json only, in exactly this form:
{"passages":[{"n":1,"matches":[{"theme":"rain","is_relevant":true,"relevance_level":"LOW","reason":"why"}]}]}
=====
{% for passage in passages %}Passage {{ loop.index }}: {{ passage.text }}{% endfor %}
"""


def test_a_small_screening_ends_with_a_verdict_or_a_recorded_failure_for_every_page(workspace):
    model = {
        "provider": "llamacpp",
        "base_url": URL,
        "model": "local",
        "max_tokens": 80,
        "temperature": 0,
    }
    workspace.save(
        "kaoju.yaml", {"models": {"llm1": model | {"concurrency": 1, "batch_passages": 1}}}
    )
    workspace.write("prompts/screen.md", PROMPT)
    workspace.configure(limit=3, themes=["rain"], max_unresolved=100)
    workspace.kaoju("build", "--until", "corpus")

    judged = workspace.load("outputs/demo/2_llm1_raw.jsonl")
    assert judged
    assert len(judged) + len(workspace.load("outputs/demo/2_unresolved.yaml")) == 3
    assert workspace.json("status")[0]["spent"]["local"]["completion_tokens"] > 0
