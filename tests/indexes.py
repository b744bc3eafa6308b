"""Stand-ins for OpenAlex and Crossref, and for the sites of their links, written from the services' documentation."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.studies import GAIN, study

KEY = "openalex-key-0123"
PAGE = 3
"""So that every search takes several pages."""


@dataclass
class Paper:
    name: str
    title: str
    text: bytes | None = None
    kind: str = "application/pdf"
    link: str | None = None
    doi: str | None = None
    author: tuple[str, str] = ("Ann", "Author")
    abstract: str = ""
    retracted: bool = False
    found_in: tuple[str, ...] = ("openalex", "crossref")
    cites: list[str] = field(default_factory=list)


class Indexes(ThreadingHTTPServer):
    def __init__(self, papers=()):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.papers, self.asked = [*papers], []
        self.allowance, self.busy, self.redirects = 1000, set(), {}

    def start(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def settings(self):
        return {"openalex": f"{self.url}/openalex", "crossref": f"{self.url}/crossref"}

    def link(self, paper):
        return paper.link or (paper.text is not None and f"{self.url}/files/{paper.name}") or None

    def doi(self, paper):
        return paper.doi or f"10.5555/{paper.name}"

    def as_openalex(self, paper):
        place = {
            "is_oa": True,
            "pdf_url": self.link(paper),
            "source": {"display_name": "A Journal"},
        }
        words = paper.abstract.split()
        return {
            "id": f"https://openalex.org/W{self.papers.index(paper)}",
            "doi": f"https://doi.org/{self.doi(paper)}",
            "title": paper.title,
            "publication_year": 2020,
            "type": "article",
            "authorships": [{"author": {"display_name": " ".join(paper.author).strip()}}],
            "abstract_inverted_index": {
                w: [n for n, v in enumerate(words) if v == w] for w in words
            }
            or None,
            "is_retracted": paper.retracted,
            "best_oa_location": place if self.link(paper) else None,
            "primary_location": place,
            "locations": [place],
            "biblio": {"volume": "3", "issue": None, "first_page": "1", "last_page": "20"},
        }

    def as_crossref(self, paper):
        links = [
            {"URL": link, "content-type": "unspecified"} for link in [self.link(paper)] if link
        ]
        return {
            "DOI": self.doi(paper).upper(),
            "title": [paper.title],
            "type": "journal-article",
            "author": [dict(zip(("given", "family"), paper.author, strict=True))],
            "issued": {"date-parts": [[2020, 5]]},
            "container-title": ["A Journal"],
            "abstract": f"<jats:p>{paper.abstract}</jats:p>",
            "license": [{"URL": "https://creativecommons.org/licenses/by/4.0"}],
            "link": links,
            **(
                {"updated-by": [{"type": "retraction", "DOI": "10.5555/notice"}]}
                if paper.retracted
                else {}
            ),
        }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        parts = urlsplit(self.path)
        _, service, name = parts.path.split("/", 2)
        self.server.asked.append(self.path)
        if service in self.server.busy:
            self.server.busy.remove(service)
            return self.send(
                429,
                {"message": "Rate limit exceeded"},
                {"Retry-After": "0.01", "X-RateLimit-Remaining": "900"},
            )
        return getattr(self, service)(name, dict(parse_qsl(parts.query)))

    def openalex(self, _, query):
        server = self.server
        if self.headers.get("Authorization", f"Bearer {KEY}") != f"Bearer {KEY}":
            return self.send(401, {"error": "Invalid API key"})
        if int(query["per_page"]) > 100:
            return self.send(
                400, {"error": "Invalid query parameters error.", "message": "per_page"}
            )
        if not server.allowance:
            return self.send(
                429,
                {"error": "Rate limit exceeded"},
                {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "40000"},
            )
        server.allowance -= 1
        kind, _, value = query.get("filter", "").partition(":")
        tests = {
            "": lambda paper: "openalex" in paper.found_in,
            "doi": lambda paper: server.doi(paper).lower() in value.split("|"),
            "cites": lambda paper: server.papers[int(value[1:])].name in paper.cites,
            "cited_by": lambda paper: paper.name in server.papers[int(value[1:])].cites,
        }
        found, at = [*filter(tests[kind], server.papers)], int(query["cursor"].strip("*") or 0)
        results = [server.as_openalex(paper) for paper in found[at : at + PAGE]]
        results = [{name: one[name] for name in query["select"].split(",")} for one in results]
        cursor = str(at + PAGE) if at + PAGE < len(found) else None
        return self.send(
            200, {"meta": {"count": len(found), "next_cursor": cursor}, "results": results}
        )

    def crossref(self, _, query):
        assert query["query.bibliographic"]
        found, at = (
            [p for p in self.server.papers if "crossref" in p.found_in],
            int(query.get("offset", 0)),
        )
        items = [*map(self.server.as_crossref, found[at : at + PAGE])]
        self.send(
            200,
            {
                "status": "ok",
                "message-type": "work-list",
                "message": {"total-results": len(found), "items": items},
            },
        )

    def files(self, name, _):
        if name in self.server.redirects:
            return self.send(302, b"", {"Location": self.server.redirects[name]})
        paper = next((paper for paper in self.server.papers if paper.name == name), None)
        return (
            self.send(200, paper.text, {"Content-Type": paper.kind})
            if paper
            else self.send(404, b"")
        )

    def send(self, status, body, headers=None):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(content),
            **(headers or {}),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


LOGIN = b"<!DOCTYPE html><html><body><form>Sign in to read this article</form></body></html>"


def shared_papers(folder):
    """The eight real studies, each under its own title and DOI."""
    for entry in (folder / "README.md").read_text("utf-8").split("\n## ")[1:]:
        file = folder / entry.split("\n")[0]
        said = dict(line[2:].split(": ", 1) for line in entry.split("\n") if line.startswith("- "))
        kind = {".md": "text/markdown", ".xml": "application/xml"}.get(
            file.suffix, "application/pdf"
        )
        author = tuple(said["Authors"].split(",")[0].rsplit(" ", 1))
        yield Paper(
            file.stem, said["Title"], file.read_bytes(), kind, doi=said["DOI"], author=author
        )


def trial(name, result=GAIN, words=600, **traits):
    name = f"{name}-trial-of-a-tutor"
    text = study(name, result, words=words).encode()
    return Paper(name, f"A study called {name}", **{"text": text, "kind": "text/plain"} | traits)


def serving(workspace, papers):
    indexes = Indexes(papers).start()
    workspace.save("kaoju.yaml", workspace.load("kaoju.yaml") | {"literature": indexes.settings})
    workspace.write(".env", f"OPENALEX_API_KEY={KEY}\n")
    return indexes
