"""A stand-in for the server of Kanripo's repositories."""

import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "0123456789abcdef0123456789abcdef01234567"


class Mirror(ThreadingHTTPServer):
    """Serves archives as GitHub does."""

    def __init__(self, repositories):
        super().__init__(("127.0.0.1", 0), MirrorHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/kanripo"
        self.asked, self.cut_off = [], set()
        self.before_serving = lambda name: None
        self.repositories = repositories

    def start(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self


class MirrorHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.removeprefix("/kanripo/").removesuffix("/archive/refs/heads/master.zip")
        self.server.asked.append(name)
        if name not in self.server.repositories:
            return self.send_error(404)
        self.server.before_serving(name)
        with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
            archive.comment = COMMIT.encode()
            for path, text in self.server.repositories[name].items():
                archive.writestr(f"{name}-master/{path}", text)
        self.send_response(200)
        self.send_header("Content-Length", str(saved.tell()))
        self.end_headers()
        return self.wfile.write(saved.getvalue()[: 40 if name in self.server.cut_off else None])

    def log_message(self, *_):
        pass
