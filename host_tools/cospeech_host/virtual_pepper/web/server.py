"""Serves each package's html/ folder at /apps/<uuid>/, and the bridge, to pages of its own origin alone."""

import contextlib
import logging
import mimetypes
import threading
from collections.abc import Mapping
from http import HTTPStatus
from pathlib import Path
from urllib.parse import unquote, urlsplit

from websockets.datastructures import Headers
from websockets.http11 import Request, Response
from websockets.sync.server import ServerConnection, serve

from cospeech.errors import CospeechError
from cospeech_host.virtual_pepper.web.bridge import HANDSHAKE, Bridge

MAX_MESSAGE_BYTES = 32_000_000
_LIBRARY = "/libs/qimessaging/2/"
_SOCKET_IO = _LIBRARY + "socket.io/1/"
_QUIET = logging.Logger(__name__, logging.CRITICAL)  # browsers open connections and drop them unused


class RobotWebServer:
    """Listens on loopback for the length of a `with` block.

    `extra_apps` serves html folders that are not installed, by uuid. `pages` adds content by its path.
    """

    def __init__(
        self,
        qi_url: str,
        apps_folder: Path,
        *,
        extra_apps: Mapping[str, Path] | None = None,
        pages: Mapping[str, bytes] | None = None,
        port: int = 0,
    ) -> None:
        self._qi_url = qi_url
        self._apps_folder = apps_folder
        self._extra_apps = extra_apps or {}
        library = Path(__file__).with_name("qimessaging.js").read_bytes()
        self._pages = {_LIBRARY + "qimessaging.js": library, _SOCKET_IO: HANDSHAKE, **(pages or {})}
        self._bridges: dict[ServerConnection, threading.Thread] = {}
        self.port = port

    def __enter__(self) -> "RobotWebServer":
        try:
            self._server = serve(
                self._bridge,
                "127.0.0.1",
                self.port,
                process_request=self._respond,
                max_size=MAX_MESSAGE_BYTES,
                compression=None,
                close_timeout=1,
                logger=_QUIET,
            )
        except OSError as error:
            raise CospeechError(f"cannot serve pages on port {self.port}: {error.strerror}") from error
        self.port = self._server.socket.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self.drop_connections()

    def drop_connections(self) -> None:
        """Cut every page off, as when the tablet loses its link."""
        for connection, thread in list(self._bridges.items()):
            connection.close()
            thread.join()

    def _bridge(self, connection: ServerConnection) -> None:
        self._bridges[connection] = threading.current_thread()
        try:
            Bridge(connection).serve(self._qi_url)
        finally:
            del self._bridges[connection]

    def _respond(self, _: ServerConnection, request: Request) -> Response | None:
        """A whole response, or None to go on to a WebSocket."""
        if not self._is_own_origin(request.headers):
            return _response(HTTPStatus.FORBIDDEN)
        path = unquote(urlsplit(request.path).path)
        if path.startswith(_SOCKET_IO + "websocket/"):
            return None
        if path.startswith("/apps/") and path.count("/") == 2:
            return _response(HTTPStatus.MOVED_PERMANENTLY, Location=urlsplit(request.path).path + "/")
        name = path + "index.html" if path.endswith("/") else path
        body = self._pages.get(path) or self._app_file(name)
        if body is None:
            return _response(HTTPStatus.NOT_FOUND)
        return _response(HTTPStatus.OK, body, mimetypes.guess_type(name)[0] or "application/octet-stream")

    def _is_own_origin(self, headers: Headers) -> bool:
        """The bridge can run programs, so no other site may reach it, even by a name for loopback."""
        own = [f"127.0.0.1:{self.port}", f"localhost:{self.port}"]
        host = ",".join(headers.get_all("Host"))
        return host in own and headers.get_all("Origin") in ([], [f"http://{host}"])

    def _app_file(self, path: str) -> bytes | None:
        with contextlib.suppress(ValueError, OSError):
            _, apps, uuid, relative = path.split("/", 3)
            root = self._extra_apps.get(uuid, self._apps_folder / uuid / "html").resolve()
            file = (root / relative).resolve()
            if apps == "apps" and uuid != ".." and file.is_relative_to(root):
                return file.read_bytes()
        return None


def _response(status: HTTPStatus, body: bytes = b"", kind: str = "text/plain", **extra: str) -> Response:
    headers = {
        "Content-Type": kind,
        "Content-Length": str(len(body)),
        "Connection": "close",
        "Cache-Control": "no-store",
        "X-Frame-Options": "SAMEORIGIN",
    }
    return Response(status.value, status.phrase, Headers(headers, **extra), body)
