"""Serving a page to this computer's user, and to nobody else.

Any site that is open in the browser can send requests to loopback. So the page lives under a random
path, and a request that names another host or comes from another origin is refused. A page
therefore links to its parts by relative addresses. It may load nothing from elsewhere, and has no
inline scripts or styles.
"""

import mimetypes
import secrets
import socket
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, Response
from werkzeug.serving import WSGIRequestHandler, make_server

from collarkit_codegen.errors import CollarError

LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class _Quiet(WSGIRequestHandler):
    def log(self, *_: object) -> None:
        """Logs nothing, or a line for each request would scroll the page's address away."""


class _Guard:
    """WSGI middleware that refuses a request with the wrong host, origin or random path."""

    def __init__(self, app: Flask, port: int) -> None:
        self._app = app
        self._hosts = (f"{LOOPBACK}:{port}", f"localhost:{port}")
        self.token = secrets.token_urlsafe(16)

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        host = environ.get("HTTP_HOST")
        token, _, path = environ["PATH_INFO"].removeprefix("/").partition("/")
        if not (
            host in self._hosts
            and environ.get("HTTP_ORIGIN") in (None, f"http://{host}")
            and environ.get("HTTP_SEC_FETCH_SITE") in (None, "none", "same-origin")
            and secrets.compare_digest(token.encode(), self.token.encode())
        ):
            refusal = "Open the address that collarkit printed, in full.\n"
            return Response(refusal, 403, _HEADERS, "text/plain")(environ, start)
        return self._app({**environ, "SCRIPT_NAME": f"/{token}", "PATH_INFO": f"/{path}"}, start)


def local_app(package: str) -> Flask:
    """Serves the package's `static` folder, and the `index.html` in it as the page."""
    # Windows takes these from its registry, where they may be wrong, and browsers then refuse them.
    for suffix, kind in {".html": "html", ".css": "css", ".js": "javascript"}.items():
        mimetypes.add_type(f"text/{kind}", suffix)
    app = Flask(package)
    app.add_url_rule("/", "page", lambda: app.send_static_file("index.html"))

    @app.after_request
    def add_security_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(CollarError)
    def explain(error: CollarError) -> tuple[dict[str, str], int]:
        return {"error": str(error)}, 400

    return app


@contextmanager
def serving(app: Flask, port: int = 0) -> Iterator[str]:
    """Serves from threads of its own, and yields the page's address. Port 0 takes a free one."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise CollarError(f"Port {port} is in use, or not allowed. Choose another.") from error
    with listener:
        port = listener.getsockname()[1]
        guard = _Guard(app, port)
        server = make_server(
            LOOPBACK, port, guard, threaded=True, request_handler=_Quiet, fd=listener.fileno()
        )
    thread = threading.Thread(target=server.serve_forever, args=[0.05], daemon=True)
    thread.start()
    try:
        yield f"http://{LOOPBACK}:{port}/{guard.token}/"
    finally:
        server.shutdown()
        thread.join()
