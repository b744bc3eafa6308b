"""`kaoju literature`, against local stand-ins for the services."""

import ipaddress
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.literature.search.candidates import Candidate, without_duplicates
from pipeline.literature.search.downloads import is_public
from tests.deciding import FOLDER, SOURCES
from tests.indexes import KEY, LOGIN, Indexes, Paper, serving, shared_papers, trial
from tests.relaying import give
from tests.studies import GAIN, HARM, study
from tests.workspace import DOCX, DRAFT, SHARED, docx_text, footnotes


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr("pipeline.literature.search.services.FIRST_PAUSE", 0.001)


def audit(workspace, name):
    return workspace.load(f"{FOLDER}/search/{name}.jsonl")


def test_a_question_with_no_folder_reaches_a_verdict_and_replays_with_the_servers_off(decision):
    workspace = decision.workspace
    papers = [
        trial("first", cites=["cited-trial-of-a-tutor"]),
        trial("second", found_in=("crossref",)),
        trial("cited", found_in=()),
        trial("retracted", HARM, retracted=True),
        trial("login", text=LOGIN, kind="application/pdf"),
        trial("snippet", words=60),
        trial("swapped", text=study("something else entirely", HARM).encode()),
        trial("closed", text=None),
        trial("dead"),
        Paper("violins", "Wood density in violins of Cremona"),
    ]
    with serving(workspace, papers) as indexes:
        papers[-2].link, indexes.busy = f"{indexes.url}/files/gone", {"openalex", "crossref"}
        found = workspace.json("literature", "tutor")
    assert (found["records"], len(found["fetched"]), found["not_run"]) == (10, 3, [])
    assert [one["why"] for one in found["missing"]] == [
        "web_page",
        "snippet",
        "mismatch",
        "not_open",
        "dead",
    ]
    assert [one["ground"] for one in audit(workspace, "exclusions")] == ["retracted", "topic"]
    plan = workspace.load(f"{FOLDER}/search/plan.json")
    assert [one["purpose"] for one in plan["searches"]] == ["main", "contrary"]

    final = decision.on()
    assert (final["verdict"], final["missing"]) == (
        "PILOT",
        {"sought": 8, "not_retrieved": 5, "searches": 0},
    )
    assert "Missing: 5 of 8 full texts" in decision.result.out
    flow = decision["prisma.json"]
    assert (
        sum(flow["identified"].values()) - flow["duplicates"] - flow["retracted"]
        == flow["screened"]
        == 9
    )

    for name in ("login", "snippet", "swapped", "closed", "retracted"):
        workspace.write(
            f"{SOURCES}/{name}.txt", trial(name, HARM if name == "retracted" else GAIN).text
        )
    assert decision.on()["verdict"] == "ADOPT"
    assert decision.grounds["retracted.txt"] == ("excluded", "retracted")
    workspace.ok("pack", "tutor", "-o", "tutor.zip")
    assert workspace.json("replay", "tutor.zip")["reproduced"]
    assert not any(
        KEY.encode() in content
        for name, content in workspace.snapshot(".").items()
        if name != ".env"
    )


def test_a_spent_allowance_is_said_and_the_next_run_asks_only_for_the_rest(decision, provider):
    workspace = decision.workspace
    with serving(workspace, [trial(name) for name in "abcd"]) as indexes:
        indexes.allowance = 3
        assert "allowance is used up" in workspace.ok("literature", "tutor").out
        assert decision.on()["missing"]["searches"] > 0
        assert "sources" in decision.unmet

        before, indexes.allowance = set(indexes.asked), 1000
        indexes.asked.clear()
        provider.take_counts()
        assert workspace.json("literature", "tutor")["not_run"] == []
        assert len(before & set(indexes.asked)) == 1  # the one that was refused
        assert not provider.take_counts()

        indexes.papers.append(trial("new"))
        indexes.papers[0].retracted = True
        assert workspace.json("literature", "tutor")["new"] == [indexes.papers[-1].title]
        (request,) = provider.of_kind("literature_screen")
        assert request.text.count("<题录 ") == 1
    decision.on()
    assert sorted(ground for _, ground in decision.grounds.values()) == ["criteria"] * 4 + [
        "retracted"
    ]


def test_a_link_may_not_lead_to_a_private_network_nor_a_file_be_endless(decision, monkeypatch):
    monkeypatch.setattr("pipeline.literature.search.downloads.MAX_BYTES", 20_000)
    with Indexes([trial("a")]).start() as private:
        inner = private.link(private.papers[0])
        papers = [
            trial("a", link=inner),
            trial("b", link=inner.replace("127.0.0.1", "localhost")),
            trial("c"),
            trial("d", link=Path("kaoju.yaml").resolve().as_uri()),
            trial("e", words=6000),
        ]
        with serving(decision.workspace, papers) as indexes:
            indexes.redirects[papers[2].name] = inner
            found = decision.workspace.json("literature", "tutor")
    assert ([one["why"] for one in found["missing"]], private.asked) == (
        ["refused"] * 4 + ["too_large"],
        [],
    )


@given(st.ip_addresses(v=4, network="10.0.0.0/8") | st.ip_addresses(v=4, network="169.254.0.0/16"))
def test_a_private_address_is_private_however_it_is_wrapped(address):
    sixtofour = ipaddress.IPv6Address(0x2002 << 112 | int(address) << 80)
    assert not any(
        map(is_public, (str(address), f"::ffff:{address}", f"64:ff9b::{address}", str(sixtofour)))
    )
    assert is_public("93.184.216.34")


def test_a_wrong_key_is_named_and_not_shown(decision):
    with serving(decision.workspace, []):
        decision.workspace.write(".env", "OPENALEX_API_KEY=wrong-key\n")
        error = decision.workspace.fails("literature", "tutor")
    assert ("OPENALEX_API_KEY" in error, "wrong-key" in error) == (True, False)


def test_an_export_is_screened_as_search_results_with_no_network(decision):
    titles = ["智能辅导系统对初中数学成绩的影响", "《智能辅导》书评"]
    export = "".join(
        f"%0 Journal Article\r\n%A 张三\r\n%T {title}\r\n%J 教育研究\r\n%D 2021\r\n\r\n"
        for title in titles
    )
    decision.workspace.write("知网 导出.txt", export.encode("gb18030"))
    found = decision.workspace.json("literature", "tutor", "--from", "知网 导出.txt", "--no-search")
    assert ([one["title"] for one in found["missing"]], found["excluded"]) == (titles[:1], 1)


def test_a_search_goes_through_the_relay(decision, provider):
    workspace = decision.workspace
    workspace.save("kaoju.yaml", {"models": {"default": {"provider": "relay", "model": "chat"}}})
    with serving(
        workspace, [trial("a"), trial("b", found_in=(), cites=["a-trial-of-a-tutor"])]
    ) as indexes:
        for _ in range(4):  # the frame, the plan, and two rounds of screening
            assert "relay export" in workspace.fails("literature", "tutor")
            asked = len(indexes.asked)
            workspace.ok("relay", "export", "tutor", "-o", "out.jsonl")
            assert len(indexes.asked) == asked
            assert (
                give(workspace, provider.answer(Path("out.jsonl").read_bytes().splitlines())).status
                == 0
            )
        assert len(workspace.json("literature", "tutor")["fetched"]) == 2
    assert len(set(indexes.asked)) == len(indexes.asked)


@pytest.mark.no_claims
def test_a_paper_is_offered_real_works_and_one_that_it_named_from_memory_is_cited(paid):
    paid.replace(
        DRAFT,
        "# 初排版引注",
        "陈梦家《商代的神话与巫术》【待核】，某乙《乌有之书》【待核】。\n\n# 初排版引注",
    )
    papers = [
        Paper("chen", "商代的神話與巫術", author=("", "陳夢家")),
        Paper("other", "乌有之书", author=("", "别人")),
        Paper("review", "《商代的神话与巫术》书评"),
    ]
    with serving(paid, papers):
        chen, other = paid.json("literature", "demo")["proposed"]
    assert (chen["resolves"], other["resolves"]) == (True, False)
    paid.ok("literature", "demo", "--add", "resolved")
    paid.ok("build")
    assert "《商代的神话与巫术》，某乙《乌有之书》【待核】" in docx_text(DOCX)
    assert "商代的神話與巫術" in footnotes(DOCX)[-1]


@pytest.mark.slow
def test_each_real_study_is_known_for_its_own_record_and_for_no_other(decision):
    if not (SHARED / "studies").is_dir():
        pytest.skip("needs the real studies, which are not part of this repository")
    papers = [*shared_papers(SHARED / "studies")]
    with serving(decision.workspace, papers):
        assert len(decision.workspace.json("literature", "tutor")["fetched"]) == 6
        shutil.rmtree(f"{FOLDER}/fetch")
        texts = [(paper.text, paper.kind) for paper in papers]
        for paper, (text, kind) in zip(papers, texts[1:] + texts[:1], strict=True):
            paper.text, paper.kind = text, kind
        assert [
            one["why"] for one in decision.workspace.json("literature", "tutor")["missing"]
        ] == ["mismatch"] * 6


WORKS = st.builds(
    Candidate.of,
    st.sampled_from(
        [
            "A long and telling title of one work",
            "RETRACTED: A Long and Telling Title of One Work.",
            "Introduction",
        ]
    ),
    st.sampled_from([None, "10.5555/A", "https://doi.org/10.5555/a", "10.5555/b"]),
    year=st.sampled_from([None, 2020, 2021, 2010]),
    links=st.lists(st.sampled_from("xyz"), max_size=2),
)


@given(st.lists(WORKS, max_size=8))
def test_removing_duplicates_loses_no_link_and_no_retraction(found):
    works = without_duplicates(found)
    assert {link for one in works for link in one.links} == {
        link for one in found for link in one.links
    }
    assert any(one.retracted for one in works) == any(one.retracted for one in found)
    dois = [one.doi for one in works if one.doi]
    assert len(dois) == len(set(dois))
    assert without_duplicates([], after=works) == works


def test_a_paper_that_only_mentions_a_title_is_not_its_text_nor_a_namesake_its_duplicate():
    work = Candidate.of("Intelligent Tutoring Systems", "10.1234/a", authors=["Wei Li"], year=2019)
    assert work.is_text_of("Journal of Learning 3. Intelligent tutoring systems. W. Li1, A. Other")
    assert not work.is_text_of("Peer Feedback. Abstract: unlike intelligent tutoring systems, it")
    namesake = Candidate.of(work.title, "10.1234/b", authors=["Jo Smith"], retracted=True)
    preprint = Candidate.of(work.title, "10.1234/c", authors=["Li, W."], year=2018)
    assert [one.retracted for one in without_duplicates([work, namesake, preprint])] == [
        False,
        True,
    ]
