"""Ask OpenAlex and Crossref. Each answer is recorded, so that a search which was cut off goes on where it stopped."""

import hashlib
import html
import json
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal

import httpx2
from habanero import Crossref, RequestError
from pyalex import Works, invert_abstract

from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import write_bytes
from pipeline.literature.search.audit import Attempt, Search
from pipeline.literature.search.candidates import Candidate
from pipeline.llm.settings import Services

KEY_VARIABLE = "OPENALEX_API_KEY"
PER_PAGE = 100
"""The most that OpenAlex gives."""
TRIES, FIRST_PAUSE, LONGEST_PAUSE, TIMEOUT = 4, 1.0, 60, 30

Json = dict[str, Any]
Service = Literal["openalex", "crossref"]
Page = tuple[list[Candidate], int]

_FIELDS = [
    *("id", "doi", "title", "publication_year", "type", "authorships", "abstract_inverted_index"),
    *("is_retracted", "best_oa_location", "locations", "primary_location", "biblio"),
]
_TYPES = {"book": "book", "monograph": "book", "book-chapter": "chapter", "dissertation": "thesis"}
_WHOLE_TEXTS = ("application/pdf", "application/xml", "text/xml", "text/plain", "unspecified")
_RETRACTIONS = ("retraction", "withdrawal", "removal")
_ALLOWANCES = ("X-RateLimit-Remaining", "X-RateLimit-Remaining-USD")


class NotRecordedError(Exception):
    """The network would be needed, and may not be used."""


class _UnansweredError(Exception):
    def __init__(self, outcome: Literal["exhausted", "failed"], detail: str) -> None:
        self.outcome, self.detail = outcome, detail


@dataclass
class Indexes:
    services: Services
    key: str | None
    recordings: Path
    is_online: bool = True
    attempts: list[Attempt] = field(default_factory=list)
    _down: dict[Service, _UnansweredError] = field(default_factory=dict)

    def search(self, search: Search, most: int) -> list[Candidate]:
        """In both. Their operators and wildcards are left out of the words."""
        words = " ".join(re.findall(r"\w[\w'’-]*", search.words.lower()))
        label = {"kind": search.purpose, "what": search.words}
        return [
            *self._gather("openalex", self._openalex(Works().search(words), most), most, label),
            *self._gather("crossref", self._crossref(words, most), most, label),
        ]

    def neighbours(self, work: Candidate, most: int) -> list[Candidate]:
        """What it cites and what cites it, the most cited first."""
        found = []
        for kind, name in (
            (("references", "cited_by"), ("citations", "cites")) if work.openalex else ()
        ):
            query = Works().filter(**{name: work.openalex}).sort(cited_by_count="desc")
            found += self._gather(
                "openalex", self._openalex(query, most), most, {"kind": kind, "what": work.id}
            )
        return found

    def lookup(self, dois: Sequence[str]) -> list[Candidate]:
        """For the links and the retractions that another source does not give."""
        found, plain = [], [doi for doi in dois if not re.search("[,|+!]", doi)]
        for at in range(0, len(plain), PER_PAGE // 2):
            some = plain[at : at + PER_PAGE // 2]
            pages = self._openalex(Works().filter_or(doi=some), PER_PAGE)
            found += self._gather(
                "openalex", pages, PER_PAGE, {"kind": "lookup", "what": " ".join(some)}
            )
        return [one.model_copy(update={"found_by": []}) for one in found]

    def _gather(
        self, by: Service, pages: Iterator[Page], most: int, label: Json
    ) -> list[Candidate]:
        found, ending = list[Candidate](), Json(outcome="ok")
        try:
            for works, ending["available"] in pages:
                found += works
                if len(found) >= most:
                    break
        except _UnansweredError as error:
            ending |= {"outcome": error.outcome, "detail": error.detail}
        except (KeyError, TypeError, ValueError, IndexError) as error:
            ending |= {
                "outcome": "failed",
                "detail": f"its answer is not as documented: {error!r}"[:200],
            }
        self.attempts.append(Attempt(by=by, found=len(found[:most]), **label, **ending))
        origin = [f"{by}: {label['kind']}: {label['what']}"]
        return [one.model_copy(update={"found_by": origin}) for one in found[:most]]

    def _openalex(self, query: Works, most: int) -> Iterator[Page]:
        """pyalex words the query. It cannot send it, having neither a timeout nor another address."""
        asked, cursor = httpx2.URL(query.select(_FIELDS).url).params, "*"
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}

        def get(params: httpx2.QueryParams) -> Any:
            url = f"{self.services.openalex.rstrip('/')}/works"
            return (
                httpx2.get(url, params=params, headers=headers, timeout=TIMEOUT)
                .raise_for_status()
                .json()
            )

        while cursor:
            params = asked.merge({"per_page": min(most, PER_PAGE), "cursor": cursor})
            page = self._recorded("openalex", str(params), partial(get, params))
            yield (
                [_of_openalex(one) for one in page["results"] if one["title"]],
                page["meta"]["count"],
            )
            cursor = page["results"] and page["meta"].get("next_cursor")

    def _crossref(self, words: str, most: int) -> Iterator[Page]:
        """By offset, since a cursor does not keep the order of relevance."""
        client = Crossref(
            self.services.crossref.rstrip("/"), mailto=self.services.email, timeout=TIMEOUT
        )
        offset, total = 0, 1
        while offset < total:
            asked = {"query_bibliographic": words, "limit": min(most, PER_PAGE), "offset": offset}
            page = self._recorded("crossref", str(asked), partial(client.works, **asked))["message"]
            yield (
                [_of_crossref(one) for one in page["items"] if one.get("title")],
                page["total-results"],
            )
            offset, total = (
                offset + len(page["items"]),
                (page["items"] and page["total-results"]) or 0,
            )

    def _recorded(self, service: Service, asked: str, get: Callable[[], Any]) -> Any:
        """A failure is recorded too, but stands only while the network may not be used."""
        file = self.recordings / f"{service}-{hashlib.sha256(asked.encode()).hexdigest()[:16]}.json"
        entry = Json()
        with suppress(FileNotFoundError, ValueError):
            entry = json.loads(file.read_bytes())
        if "answer" not in entry and self.is_online:
            try:
                entry = {"answer": self._patiently(service, get)}
            except _UnansweredError as error:
                entry = {"outcome": error.outcome, "detail": error.detail}
            write_bytes(file, json.dumps(entry).encode())
        if "answer" in entry:
            return entry["answer"]
        raise _UnansweredError(**entry) if entry else NotRecordedError

    def _patiently(self, service: Service, get: Callable[[], Any]) -> Any:
        """A service that keeps failing is not asked again in this run."""
        if service in self._down:
            raise self._down[service]
        outcome: Literal["exhausted", "failed"] = "failed"
        for number in range(1, TRIES + 1):
            try:
                return get()
            except (httpx2.HTTPError, RequestError, RuntimeError, TypeError) as error:
                # habanero raises the last three while it handles the first.
                causes = (
                    e for e in (error, error.__context__) if isinstance(e, httpx2.HTTPStatusError)
                )
                refusal = next((cause.response for cause in causes), httpx2.Response(0))
            status, headers = refusal.status_code, refusal.headers
            detail = f"HTTP {status}" if status else "it cannot be reached"
            if status == 401:
                raise KaojuError(
                    "OpenAlex does not accept the key", f"correct {KEY_VARIABLE} in .env."
                )
            if 0 < status < 500 and status not in (403, 429):
                raise _UnansweredError("failed", detail)
            pause = _number(headers.get("Retry-After")) or FIRST_PAUSE * 2 ** (number - 1)
            is_spent = pause > LONGEST_PAUSE or any(
                _number(headers.get(n)) == 0 for n in _ALLOWANCES
            )
            if status == 429 and is_spent:
                outcome, detail = "exhausted", "the day's allowance is used up"
                break
            time.sleep(min(pause, LONGEST_PAUSE) * (number < TRIES))
        raise self._down.setdefault(service, _UnansweredError(outcome, detail))


def _number(header: str | None) -> float | None:
    return float(header) if header and re.fullmatch(r"\d+(\.\d+)?", header) else None


def _plain(marked_up: str) -> str:
    return html.unescape(re.sub(r"</?[\w:]+(?: [^<>]*)?/?>", "", marked_up))


def _csl(kind: str | None, fields: Json) -> Json:
    return {"type": _TYPES.get(kind or "", "article-journal")} | {
        n: v for n, v in fields.items() if v
    }


def _of_openalex(work: Json) -> Candidate:
    places = [
        place for place in (work.get("best_oa_location"), *work.get("locations", ())) if place
    ]
    biblio, source = (
        work.get("biblio") or {},
        (work.get("primary_location") or {}).get("source") or {},
    )
    pages = "-".join(dict.fromkeys(filter(None, map(biblio.get, ("first_page", "last_page")))))
    place = {"volume": biblio.get("volume"), "issue": biblio.get("issue"), "page": pages}
    return Candidate.of(
        _plain(work["title"]),
        work.get("doi"),
        retracted=bool(work.get("is_retracted")),
        openalex=work["id"].rpartition("/")[2],
        authors=[
            name
            for one in work.get("authorships", ())
            if (name := one["author"].get("display_name"))
        ],
        year=work.get("publication_year"),
        abstract=invert_abstract(work.get("abstract_inverted_index")) or "",
        csl=_csl(work.get("type"), {"container-title": source.get("display_name"), **place}),
        links=[*dict.fromkeys(p["pdf_url"] for p in places if p.get("is_oa") and p.get("pdf_url"))],
    )


def _of_crossref(work: Json) -> Candidate:
    """Its links lead to closed texts too, and are followed only under an open licence."""
    people = [
        {n: one[n] for n in ("given", "family") if n in one} for one in work.get("author", ())
    ]
    is_open = any("creativecommons.org" in one.get("URL", "") for one in work.get("license", ()))
    fields = {name: work.get(name) for name in ("volume", "issue", "page", "publisher")}
    fields |= {
        "container-title": next(iter(work.get("container-title", ())), None),
        "author": [*filter(None, people)],
    }
    return Candidate.of(
        _plain(": ".join([work["title"][0], *work.get("subtitle", ())[:1]])),
        work.get("DOI"),
        retracted=any(one.get("type") in _RETRACTIONS for one in work.get("updated-by", ())),
        authors=[" ".join(person.values()) for person in people if person],
        year=next(iter(work.get("issued", {}).get("date-parts", [[]])[0]), None),
        abstract=_plain(work.get("abstract", "")),
        csl=_csl(work.get("type"), fields),
        links=[
            one["URL"]
            for one in work.get("link", ())
            if is_open and one.get("content-type") in _WHOLE_TEXTS
        ],
    )
