"""A job board: its page on one origin, and on another a proxy that has the service below a path."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

PREFIX = "/jobs/lookalike"
_OF_ONE_HOP = ("connection", "content-encoding", "content-length", "transfer-encoding")


class Site(ThreadingHTTPServer):
    def __init__(self, server):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.service = httpx.Client(base_url=server.url, timeout=120, trust_env=False)
        self.url = f"http://127.0.0.1:{self.server_port}{PREFIX}"
        self.page = ""
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def publish(self, markup):
        """The address of a page that holds the markup and the widget's script."""
        script = f'<script src="{self.url}/widget.js" defer></script>'
        self.page = f'<!doctype html><link rel="icon" href="data:,">{script}{markup}'
        return f"http://localhost:{self.server_port}/"

    def server_close(self):
        self.shutdown()
        super().server_close()
        self.service.close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        reply = httpx.Response(200, html=self.server.page)
        if self.path.startswith(PREFIX):
            reply = self.server.service.request(
                self.command,
                self.path.removeprefix(PREFIX),
                headers=self.headers.items(),
                content=self.rfile.read(int(self.headers.get("Content-Length", 0))),
            )
        self.send_response_only(reply.status_code)
        for name, value in reply.headers.multi_items():
            if name not in _OF_ONE_HOP:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.content)

    do_POST = do_OPTIONS = do_GET
