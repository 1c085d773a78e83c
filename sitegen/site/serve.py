"""The preview server. It adds a reload script to what it sends; the files on disk have none."""

import html
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from secrets import token_hex
from urllib.parse import unquote, urlsplit

from sitegen.errors import InputError
from sitegen.site.output import MANIFEST, OutputFolder, Stamp, stamp_of

_HOSTS = ("127.0.0.1", "localhost")
_NO_SCRIPTS = b"content=\"default-src 'none';"
_OUR_SCRIPT = b"content=\"default-src 'none'; script-src 'self'; connect-src 'self';"
# Short requests, because a browser allows few open ones for all of its tabs together.
_RELOAD = b"""const built = new URL(document.currentScript.src).search.slice(1);
setInterval(async () => {
  const reply = await fetch("/_build").catch(() => null);
  if (reply && reply.ok && await reply.text() !== built) location.reload();
}, 150);
"""


class Preview(ThreadingHTTPServer):
    """Serves the files in the site's manifest, on loopback."""

    daemon_threads = True

    def __init__(self, folder: Path, port: int) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise InputError(
                f"port {port} cannot be used ({error.strerror}). Give --serve another."
            ) from None
        self.folder, self.build, self.error = folder, "", ""
        self._listed: tuple[Stamp | None, set[str]] = None, set()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}/index.html"

    def reload(self, error: str) -> None:
        """Make open pages load again, under `error` if the build failed. The first call starts serving."""
        self.error = error
        if not self.build:
            threading.Thread(target=self.serve_forever, daemon=True).start()
        self.build = token_hex(8)

    def read(self, name: str) -> bytes | None:
        with suppress(OSError, InputError):
            if (stamp := stamp_of(self.folder / MANIFEST)) != self._listed[0]:
                self._listed = stamp, OutputFolder(self.folder).read_manifest()
            path = self.folder.resolve() / name
            if name in self._listed[1] and path.resolve() == path:
                return path.read_bytes()
        return None

    def handle_error(self, request: object, client_address: object) -> None:
        """A browser that leaves in mid-reply is no error."""


class _Handler(BaseHTTPRequestHandler):
    server: Preview

    def do_GET(self) -> None:
        name, build = unquote(urlsplit(self.path).path).lstrip("/"), self.server.build.encode()
        # A page of another site can reach loopback under its own host name.
        if self.headers.get("Host", "").partition(":")[0].lower() not in _HOSTS:
            self._reply(HTTPStatus.FORBIDDEN, "text/plain", b"Open this as 127.0.0.1 or localhost.")
        elif name == "_build":
            self._reply(HTTPStatus.OK, "text/plain", build)
        elif name == "_reload.js":
            self._reply(HTTPStatus.OK, "text/javascript", _RELOAD)
        else:
            name += "index.html" if not name or name.endswith("/") else ""
            found = self.server.read(name)
            body = (
                (self.server.read("404.html") or b"<body>Not built yet.</body>") if found is None else found
            )
            if is_page := found is None or name.endswith(".html"):
                script = b'<script src="/_reload.js?%s"></script></body>' % build
                body = body.replace(_NO_SCRIPTS, _OUR_SCRIPT, 1).replace(b"</body>", script, 1)
                if error := self.server.error:
                    notice = f'<body><p class="warning" role="alert">Not rebuilt: {html.escape(error)}</p>'
                    body = body.replace(b"<body>", notice.encode(), 1)
            status = HTTPStatus.NOT_FOUND if found is None else HTTPStatus.OK
            self._reply(status, "text/html" if is_page else "text/css", body)

    def _reply(self, status: HTTPStatus, kind: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass
