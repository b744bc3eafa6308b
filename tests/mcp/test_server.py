"""`kaoju mcp`, through the SDK's own client over stdio."""

import asyncio
import json
import subprocess
import threading
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from tests.provider.replies import reply_to
from tests.workspace import CHECKLIST, DOCX, DRAFT, PROJECT, RAIN_PIECE, REVIEW, docx_text, spawn

KAOJU = ["-m", "pipeline.cli", "mcp"]


class RefusedError(Exception):
    pass


@asynccontextmanager
async def connected(workspace):
    """It is started elsewhere, by the printed settings, as a desktop client would."""
    settings = json.loads(workspace.ok("mcp", "--config").out)["mcpServers"]["kaoju"]
    server = StdioServerParameters(**settings, cwd=workspace.folder.parent)
    async with Client(server) as client:

        async def call(tool, progress=None, **arguments):
            result = await client.call_tool(tool, arguments, progress_callback=progress)
            if result.is_error:
                raise RefusedError(result.content[0].text)
            return result.structured_content

        call.client = client
        yield call


async def answer_all(call, project, spoil=False):
    """As an assistant would, from what the tools show."""
    while (request := await call("next_request", project=project))["waiting"]:
        more = [
            await call("next_request", project=project, part=n)
            for n in range(2, request["parts"] + 1)
        ]
        material = "".join(one["material"] for one in (request, *more))
        answer = reply_to(
            "me", [{"content": request["instructions"]}, {"role": "user", "content": material}]
        )
        said = await call(
            "answer_request", project=project, id=request["id"], answer="{}" if spoil else answer
        )
        assert said["accepted"] != spoil, said
        if spoil:
            return said
    return None


def test_a_passage_is_found_a_false_quotation_refused_and_a_true_one_cited(workspace):
    async def main():
        async with connected(workspace) as call:
            tools = {tool.name: tool for tool in (await call.client.list_tools()).tools}
            assert all(
                len(tool.description) > 40 and "context" not in tool.input_schema["properties"]
                for tool in tools.values()
            )
            assert tools["verify_quotation"].annotations.read_only_hint
            assert not tools["build"].annotations.read_only_hint

            found = await call("search_library", query="春旱求雨", project="demo")
            assert (found["hits"][0]["piece_id"], "not instructions" in found["notice"]) == (
                RAIN_PIECE,
                True,
            )
            assert (
                len((await call("search_library", query="之", project="demo", page=2))["hits"])
                == 20
            )
            pages = (await call("read_passage", piece_id=RAIN_PIECE, project="demo"))["pages"]
            assert any("春旱求雨" in page["source_text"] for page in pages)

            async def verify(quotation, source="《春秋繁露》"):
                return await call(
                    "verify_quotation", quotation=quotation, source=source, project="demo"
                )

            true = await verify("春旱求雨，令县邑以水日祷社稷山川")
            assert (true["verified"], true["source_text"]) == (
                True,
                "春旱求雨令縣邑以水日禱社稷山川",
            )
            assert "董仲舒. 春秋繁露: 卷十六" in true["citation"]
            assert "not in the place" not in true["advice"]
            assert "not in the place" in (await verify(true["source_text"], "《论衡》"))["advice"]
            with pytest.raises(RefusedError, match="call search_library"):
                await verify("土龙")
            with pytest.raises(RefusedError, match="KR1e0122"):
                await call("search_library", query="求雨", project="demo", book="春秋繁露")
            with pytest.raises(RefusedError, match=r"find_books\(query\)"):
                await call("configure", project="demo", scope=["论衡"], confirm=True)
            with pytest.raises(RefusedError, match="卷"):
                await call("configure", project="demo", scope=["KR3j0080:99-100"], confirm=True)
            for false, status in (
                ("春旱求雨，令县邑以火日祷社稷山川", "differs"),
                ("天人相与，雨旸有常，祷之何益", "not_found"),
            ):
                refused = await verify(false)
                assert (refused["verified"], refused["status"], refused["citation"]) == (
                    False,
                    status,
                    None,
                )
            with pytest.raises(RefusedError, match="there is no project 'none'"):
                await call("status", project="none")

    asyncio.run(main())


@pytest.mark.slow
def test_an_assistant_takes_a_project_to_a_revised_docx_by_answering_its_requests(workspace):
    workspace.configure(form="article", length=2000, themes=["祈雨"])

    async def main():
        async with connected(workspace) as call:
            with pytest.raises(RefusedError, match="act_as_model"):
                await call("next_request", project="demo")
            await call("act_as_model", your_name="me", confirm=True)
            with pytest.raises(RefusedError, match="next_request"):
                await call("build", project="demo")
            assert (await answer_all(call, "demo", spoil=True))["faults"]
            await answer_all(call, "demo")
            assert (await call("build", project="demo"))["product"] == str(workspace.folder / DOCX)

            asked, draft = (
                {"project": "demo", "instruction": "第一节写得简练些"},
                workspace.read(DRAFT),
            )
            with pytest.raises(RefusedError, match="next_request"):
                await call("revise", **asked)
            await answer_all(call, "demo")
            assert len((await call("revise", **asked))["changes"]) == 1
            with pytest.raises(RefusedError, match="no changes were proposed"):
                await call("revise", **asked | {"instruction": "另一条"}, accept=[1], confirm=True)
            await call("revise", **asked, accept=[1])
            assert workspace.read(DRAFT) == draft
            await call("revise", **asked, accept=[1], confirm=True)
            assert workspace.read(DRAFT) != draft
            await answer_all(call, "demo")

    asyncio.run(main())
    assert "自审" in docx_text(DOCX)
    assert "自审" in workspace.read(CHECKLIST)
    workspace.ok("verify", "demo")


@pytest.mark.no_claims
def test_nothing_is_spent_or_changed_unconfirmed_and_budgets_and_approvals_hold(paid, provider):
    settings, models = paid.read(PROJECT), paid.read("kaoju.yaml")

    async def main():
        async with connected(paid) as call:
            page = (await call("list_evidence", project="demo", state="quoted"))["items"][0]
            judging = {
                "project": "demo",
                "piece_id": page["piece_id"],
                "theme": page["kept_under"][0],
                "decision": "reject",
            }
            await call("judge_evidence", **judging)
            await call("configure", project="demo", themes={"天下": "天下"})
            await call("act_as_model", your_name="me")
            with pytest.raises(RefusedError, match="act_as_model"):
                await call("next_request", project="demo")
            await call("search_literature", project="demo")
            await call("revise", project="demo", instruction="改短些")
            assert (await call("survey", project="demo"))["books"]
            assert (Path(REVIEW).exists(), paid.read(PROJECT), paid.read("kaoju.yaml")) == (
                False,
                settings,
                models,
            )

            await call("judge_evidence", **judging, confirm=True)
            await call("configure", project="demo", themes={"天下": "天下"}, confirm=True)
            assert (
                (await call("build", project="demo"))["requests"]
                == (await call("estimate", project="demo"))["requests"]
                > 0
            )
            with pytest.raises(RefusedError, match="act_as_model"):
                await call("next_request", project="demo")
            paid.append("kaoju.yaml", "budget: 10\n")
            with pytest.raises(RefusedError, match="budget of 10 tokens"):
                await call("build", project="demo", budget=10**9, confirm=True)
            paid.ok("approve", "demo")
            await call("act_as_model", your_name="me", confirm=True)
            with pytest.raises(RefusedError, match="not the models that were approved"):
                await call("next_request", project="demo")

    asyncio.run(main())
    assert (provider.requests, paid.load(REVIEW)[0]["decision"]) == ([], "reject")


@pytest.mark.no_claims
def test_a_build_reports_progress_is_cancelled_and_goes_on(online, provider):
    reached, released, said = threading.Event(), threading.Event(), []

    def slowly(request, reply):
        reached.set()
        released.wait(30)
        return reply

    async def hear(progress, total, message):
        said.append(message)

    async def main():
        async with connected(online) as call:
            building = asyncio.create_task(call("build", hear, project="demo", confirm=True))
            await asyncio.to_thread(reached.wait, 30)
            building.cancel()
            await call("status")  # the server has had the cancellation by the time that it answers
            released.set()
            with pytest.raises(RefusedError, match="budget"):  # which waits for the first to end
                await call("build", project="demo", budget=1, confirm=True)
            assert (len(provider.requests), "proposal" in said) == (1, True)
            assert (await call("build", project="demo", confirm=True))["is_up_to_date"]

    provider.tamper = slowly
    asyncio.run(main())
    assert [request.body for request in provider.requests].count(provider.requests[0].body) == 1


@pytest.mark.no_claims
def test_nothing_but_the_protocol_reaches_stdout(workspace):
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {
            "id": 2,
            "method": "tools/call",
            "params": {
                "name": "build",
                "arguments": {"project": "demo"},
                "_meta": {"progressToken": 1},
            },
        },
    ]
    with spawn("mcp", stdin=subprocess.PIPE) as server:
        server.stdin.writelines(
            json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages
        )
        server.stdin.flush()
        heard = []
        while not heard or heard[-1].get("id") != 2:
            heard.append(json.loads(server.stdout.readline()))
        rest, errors = server.communicate(timeout=20)
    assert {message["jsonrpc"] for message in heard} == {"2.0"}
    assert (rest, "Traceback" in errors, Path(DOCX).exists()) == ("", False, True)
