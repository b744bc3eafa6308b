"""Serve the workbench to this computer's browser, and to no site that is open in it."""

import asyncio
import gc
import json
import logging
import secrets
import socket
import threading
import zlib
from collections.abc import Awaitable, Callable
from contextlib import nullcontext, suppress
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from urllib.parse import quote

from aiohttp import web
from filelock import FileLock
from pydantic import ValidationError
from pydantic_core import to_json

from pipeline.api import KaojuError, Workspace
from pipeline.api.bench import WRITERS, Download
from pipeline.api.bench.evidence import read_ahead
from pipeline.contracts.errors import explaining
from pipeline.web.chinese import sentence, trouble_of
from pipeline.web.jobs import Job, JobState
from pipeline.web.routes import routes

log = logging.getLogger(__name__)

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]

HOST = "127.0.0.1"
MAX_UPLOAD, MAX_BODY = 512 * 2**20, 8 * 2**20
STATIC = Path(__file__).with_name("static")

_HEADERS = {
    "Cache-Control": "no-store",
    # CodeMirror writes its own styles into the page.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_OF_A_REPORT = {"Content-Security-Policy": "frame-ancestors 'self'"}
"""It has a policy of its own."""
_REFUSAL = "这个地址不完整或已失效。请使用 Kaoju 启动时给出的完整地址，或重新双击启动。"


def serve(workspace: Workspace, port: int, on_ready: Callable[[str], None]) -> None:
    """Run until Ctrl-C. Port 0 is the workspace's usual one, or else any that is free."""
    workspace.projects()  # so that a folder that is no workspace is reported here
    listener = _listen(workspace, port)
    port, token = listener.getsockname()[1], _token(workspace)
    routes()
    gc.set_threshold(100_000)  # collecting would double the time to read a large project
    threading.Thread(target=read_ahead, args=[workspace], daemon=True).start()
    with TemporaryDirectory(ignore_cleanup_errors=True) as uploads:
        web.run_app(
            _Site(workspace, port, token, Path(uploads)).application(),
            sock=listener,
            print=lambda _: on_ready(f"http://{HOST}:{port}/{token}/"),
            access_log=None,
            shutdown_timeout=1,
        )


def _listen(workspace: Workspace, port: int) -> socket.socket:
    """With the same address after a restart, a tab that stayed open can save what it holds."""
    if not port:
        with suppress(OSError):
            return socket.create_server((HOST, 20_000 + zlib.crc32(bytes(workspace.path)) % 10_000))
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        cause = f"port {port} cannot be used: {error.strerror}"
        raise KaojuError(cause, "choose another with --port, or leave that out.") from None


def _token(workspace: Workspace) -> str:
    """It is kept where only this user can read it, and is of no use on another computer or in a copy."""
    file, owner = (
        workspace.path / "cache" / "workbench.token",
        f"{socket.gethostname()} {workspace.path}",
    )
    with suppress(OSError, ValueError):
        token, _, made_for = file.read_text("utf-8").partition(" ")
        if made_for == owner and len(token) >= 32 and token.isalnum():
            return token
    token = secrets.token_hex(16)
    with suppress(OSError, ValueError):
        file.parent.mkdir(exist_ok=True)
        file.unlink(missing_ok=True)
        file.touch(0o600)
        file.write_text(f"{token} {owner}", "utf-8")
    return token


class _Site:
    def __init__(self, workspace: Workspace, port: int, token: str, uploads: Path) -> None:
        self._workspace, self._token, self._uploads = workspace, token, uploads
        self._hosts = (f"{HOST}:{port}", f"localhost:{port}")
        self._writing = FileLock(
            workspace.path / "cache" / "workbench.lock"
        )  # a second server may run
        self._job: Job | None = None

    def application(self) -> web.Application:
        application = web.Application(middlewares=[self._guard], client_max_size=MAX_BODY)
        application.add_routes(
            [
                web.get("/{token}/", self._static),
                web.get(r"/{token}/{file:workbench\.(?:js|css)}", self._static),
                web.get("/{token}/report/{project}", self._report),
                web.post("/{token}/call/{name}", self._call),
                web.post("/{token}/upload", self._upload),
                web.post("/{token}/translate", self._translate),
                web.get("/{token}/job", self._job_state),
                web.post("/{token}/job/{name}", self._start),
                web.post("/{token}/cancel", self._cancel),
            ]
        )
        return application

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Another site can neither point its own name here, nor know the token in the path."""
        origin = request.headers.get("Origin", f"http://{request.host}")
        token = request.path.split("/")[1].encode(errors="replace")
        is_ours = request.host in self._hosts and origin == f"http://{request.host}"
        response: web.StreamResponse
        try:
            if is_ours and secrets.compare_digest(token, self._token.encode()):
                response = await handler(request)
            else:
                response = web.Response(status=403, text=_REFUSAL)
        except (KaojuError, OSError, ValidationError) as error:
            response = _json(to_json(trouble_of(error)), status=400)
        except web.HTTPException as error:
            response = _json(
                to_json(trouble_of(KaojuError(error.reason, "load the page again."))), error.status
            )
        except Exception as error:  # the page must hear of a fault of ours too
            log.exception("%s failed.", request.match_info.get("name", "A request"))
            response = _json(to_json(trouble_of(error)), status=500)
        response.headers.update(_HEADERS | dict(response.headers))
        return response

    async def _static(self, request: web.Request) -> web.Response:
        file = STATIC / request.match_info.get("file", "index.html")
        kind = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}[file.suffix]
        return web.Response(body=file.read_bytes(), content_type=kind, charset="utf-8")

    async def _report(self, request: web.Request) -> web.Response:
        file = self._workspace.project(request.match_info["project"]).outputs / "report.html"
        content = await asyncio.to_thread(file.read_bytes)
        return web.Response(
            body=content, content_type="text/html", charset="utf-8", headers=_OF_A_REPORT
        )

    async def _call(self, request: web.Request) -> web.Response:
        name, body = request.match_info["name"], await request.read()
        if not (route := routes()[0].get(name)):
            raise web.HTTPNotFound

        def run() -> web.Response:
            with self._writing if name in WRITERS else nullcontext(), explaining():
                result = route.run(self._workspace, body, self._uploads)
            if not isinstance(result, Download):
                return _json(route.encoded(result))
            disposition = f"attachment; filename*=UTF-8''{quote(result.name)}"
            return web.Response(body=result.content, headers={"Content-Disposition": disposition})

        return await asyncio.to_thread(run)

    async def _upload(self, request: web.Request) -> web.Response:
        name = PureWindowsPath(request.query.get("name", "")).name.strip(". ") or "file"
        (folder := self._uploads / secrets.token_hex(8)).mkdir()
        with (folder / name).open("wb") as file:
            async for chunk in request.content.iter_any():
                if file.tell() + len(chunk) > MAX_UPLOAD:
                    raise KaojuError("the file is too large", "send a smaller one.", name)
                file.write(chunk)
        return _json(to_json(folder.name))

    async def _translate(self, request: web.Request) -> web.Response:
        return _json(to_json([sentence(str(english)) for english in await request.json()]))

    async def _job_state(self, _: web.Request) -> web.Response:
        return _json(to_json(self._job and self._job.state))

    async def _start(self, request: web.Request) -> web.Response:
        name, body = request.match_info["name"], await request.read()
        if not (route := routes()[1].get(name)):
            raise web.HTTPNotFound
        route.asks.model_validate_json(body)
        if self._job and self._job.state.state == "running":
            raise KaojuError("another piece of work is running", "wait for it, or cancel it.")
        number = self._job.state.number + 1 if self._job else 1
        self._job = Job(JobState(number, name, json.loads(body)), self._workspace, self._uploads)
        return await self._job_state(request)

    async def _cancel(self, request: web.Request) -> web.Response:
        if self._job:
            self._job.cancel()
        return await self._job_state(request)


def _json(body: bytes, status: int = 200) -> web.Response:
    return web.Response(body=body, status=status, content_type="application/json")
