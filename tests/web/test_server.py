"""Who may use the workbench's server, and what it says when it refuses."""

import ast
import json
import re
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import yaml

import pipeline
from pipeline.web.chinese import MESSAGES, sentence
from tests.browsing import Server
from tests.workspace import RAIN_PIECE, REVIEW

REJECTING = {"project": "demo", "piece_id": RAIN_PIECE, "decisions": {"祈雨": "reject"}}


def ask(address, body=None, **headers):
    parts = urlsplit(address)
    connection = HTTPConnection(parts.netloc)
    connection.request(
        "GET" if body is None else "POST",
        parts.path,
        (body is not None and json.dumps(body)) or None,
        headers,
    )
    response = connection.getresponse()
    return response.status, response.read().decode(), dict(response.headers)


def test_every_route_needs_the_token_and_no_other_site_is_answered(built):
    with Server() as server:
        ours, port = server.address, urlsplit(server.address).port
        routes = [("", None), ("workbench.js", None), ("report/demo", None), ("job", None)]
        routes += [("call/decide", REJECTING), ("upload", {}), ("job/build", {}), ("cancel", {})]
        for base in (f"http://127.0.0.1:{port}/", f"http://127.0.0.1:{port}/{'0' * 32}/"):
            assert {ask(base + path, body)[0] for path, body in routes} == {403}
        assert ask(ours, Host=f"rebound.example:{port}")[0] == 403
        assert ask(f"{ours}call/decide", REJECTING, Origin="http://other.example")[0] == 403
        assert ask(f"{ours}call/decide", REJECTING | {"decisions": {"无": "reject"}})[0] == 400
        assert ask(f"{ours}call/output", {"project": "demo", "name": "../../dodo.py"})[0] == 400
        assert not Path(REVIEW).exists()

        status, _, headers = ask(f"{ours}call/decide", REJECTING)
        assert (status, built.load(REVIEW)[0]["decision"]) == (200, "reject")
        assert "default-src 'self'" in headers["Content-Security-Policy"]
        assert not any(name.startswith("Access-Control") for name in headers)
        assert "--port" in built.fails("open", "--port", port)


def test_review_opens_at_the_evidence_and_the_address_outlives_a_restart(built):
    with Server("review", "demo") as review:
        pass
    with Server() as server:
        assert review.address == f"{server.address}#/demo/evidence"


def test_each_message_that_has_a_chinese_wording_is_one_that_kaoju_gives():
    trees = (ast.parse(file.read_bytes()) for file in Path(pipeline.__file__).parent.rglob("*.py"))
    constants = (n.value for tree in trees for n in ast.walk(tree) if isinstance(n, ast.Constant))
    said = "\0".join(value for value in constants if isinstance(value, str))
    messages = yaml.safe_load(MESSAGES.read_bytes())
    parts = [part.strip(" :\n") for english in messages for part in english.split("{}")]
    assert [part for part in parts if part not in said] == []
    for english, (cause, remedy) in messages.items():
        assert all(int(n) < english.count("{}") for n in re.findall(r"{(\d)}", cause + remedy))


def test_each_warning_has_a_chinese_wording():
    files = (f for f in Path(pipeline.__file__).parent.rglob("*.py") if f.name != "dataset.py")
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_bytes())))
    firsts = (
        node.args[0]
        for node in nodes
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "log.warning"
    )
    said = [re.sub("%[sd]", "7", one.value) for one in firsts if isinstance(one, ast.Constant)]
    worded = [one for one in said if len(one.split()) > 5]
    assert len(worded) > 40
    assert [one for one in worded if sentence(one).cause == sentence("").cause] == []
