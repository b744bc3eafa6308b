"""The HTTP side of the test double."""

import json
import re
import threading
import time
from collections import Counter
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.provider.batch_api import BatchApi
from tests.provider.replies import kind_of, reply_to, rerolled, words_of


@dataclass
class Request:
    body: dict
    key: str | None

    @property
    def model(self):
        return self.body["model"]

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def text(self):
        return "\n".join(map(words_of, self.messages))

    @property
    def pairs(self):
        """Each passage and theme that a screening request asks about."""
        passages = re.findall('<段 n="\\d+">(.*?)</段>', self.text)
        return {(p, t) for p in passages for t in re.findall('<主题 名="(.*?)"', self.text)}

    @property
    def kind(self):
        return kind_of(self.messages)


@dataclass
class Raw:
    """A response to send as it is, in the place of a completion."""

    status: int
    body: object
    headers: dict | None = None
    blank_lines_for: float = 0
    """Seconds for which the connection is first kept alive with blank lines."""


def tokens(text):
    """About what a Chinese model's tokenizer gives: 0.75 for a Han character, 0.25 for ASCII."""
    return len(text.encode()) // 4


def completion(content, finish_reason="stop", prompt=""):
    message = {"role": "assistant", "content": content}
    sent, received = tokens(prompt), tokens(content or "")
    return {
        "id": "chatcmpl-double",
        "object": "chat.completion",
        "created": 0,
        "model": "double",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {
            "prompt_tokens": sent,
            "completion_tokens": received,
            "total_tokens": sent + received,
        },
    }


class Provider(ThreadingHTTPServer):
    """Replies depend on the request alone.

    A test may set `tamper(request, reply)` to return another reply, a text or a `Raw`; None keeps
    the reply.
    """

    request_queue_size = 512

    def __init__(self, port=0, latency=0, record=True, reroll=False):
        super().__init__(("127.0.0.1", port), _Handler)
        self.latency = latency
        self.record = record
        self.reroll = reroll
        self.requests = []
        self.tamper = lambda request, reply: None
        self.most_at_once = 0
        self.loaded = None
        """The models that it lists as Ollama would."""
        self.batch_api = BatchApi(lambda body: self.respond(Request(body, None)))
        self._at_once = 0
        self._lock = threading.Lock()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.server_port}/v1"

    def start(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def of_kind(self, kind):
        return [request for request in self.requests if request.kind == kind]

    def take_counts(self):
        """Count the requests of each kind since the last call."""
        requests, self.requests = self.requests, []
        return Counter(request.kind for request in requests)

    def answer(self, lines):
        """Turn the lines of a Batch input file into those of its output."""
        return self.batch_api.answer(lines)

    def handle_error(self, request, client_address):
        """A client that was killed mid-request is no fault of the server's."""

    def respond(self, request):
        with self._lock:
            self.requests += [request] * self.record
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        due = time.monotonic() + self.latency  # the double's own work is part of the latency
        reply = reply_to(request.model, request.messages)
        reply = rerolled(reply, request.messages) if self.reroll else reply
        time.sleep(max(0, due - time.monotonic()))
        with self._lock:
            self._at_once -= 1
        changed = self.tamper(request, reply)
        reply = reply if changed is None else changed
        if isinstance(reply, Raw):
            return reply
        text = reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)
        return Raw(200, completion(text, prompt=request.text))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        if self.path.endswith("/models"):
            return self._send(Raw(200, {"object": "list", "data": [{"id": "double"}]}))
        if self.path == "/api/ps" and self.server.loaded:
            return self._send(Raw(200, {"models": self.server.loaded}))
        return self._send(Raw(*self.server.batch_api.route("GET", self.path, b"")))

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if not self.path.endswith("/chat/completions"):
            return self._send(Raw(*self.server.batch_api.route("POST", self.path, body)))
        key = self.headers.get("Authorization", "").removeprefix("Bearer ") or None
        return self._send(self.server.respond(Request(json.loads(body), key)))

    def _send(self, raw):
        data = raw.body if isinstance(raw.body, bytes) else json.dumps(raw.body).encode()
        blank_lines = int(raw.blank_lines_for * 20)
        self.send_response(raw.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(data) + blank_lines}
        for name, value in (headers | (raw.headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        for _ in range(blank_lines):
            self.wfile.write(b"\n")
            time.sleep(0.05)
        self.wfile.write(data)

    def log_message(self, *_):
        pass
