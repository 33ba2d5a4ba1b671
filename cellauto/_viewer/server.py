"""The local web server. It listens on loopback, and answers only its own page.

It serves the files in page/, and a WebSocket over which the page sends commands as JSON. Each
reply is one binary message: the length of a JSON header as four bytes, the header, and any data.
Every tab talks to the same `ViewerSession`, which handles one command at a time. For slow work,
such as a film, the session returns a `DeferredReply`: a function that is run in a thread of its
own, and whose reply is sent when it is ready.
"""

import asyncio
import json
import secrets
import socket
import struct
import threading
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

import uvicorn
from starlette import status
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from cellauto._support import limits
from cellauto._support.errors import CellautoError
from cellauto._viewer.commands import read_command
from cellauto._viewer.session import DeferredReply, Reply, ViewerSession

_PAGE_FOLDER = Path(__file__).with_name("page")
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_MOST_DEFERRED_REPLIES = 3  # that one tab may be waiting for
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class ViewerServer:
    """The ASGI application, and the server that runs it.

    Every address starts with a secret token, which only `url` reveals.
    """

    def __init__(self, session: ViewerSession, port: int = 0) -> None:
        self._socket = _listen(port)
        port = self._socket.getsockname()[1]  # 0 asks for any free one
        self._token = secrets.token_urlsafe(16)
        self.url = f"http://127.0.0.1:{port}/{self._token}/"
        self._allowed_hosts = _host_headers(port)
        self._session = session
        self._session_lock = asyncio.Lock()
        self._files = {
            path.name: path for path in _PAGE_FOLDER.iterdir() if path.suffix in _MEDIA_TYPES
        }
        routes = [
            WebSocketRoute("/{token}/socket", self._serve_socket),
            Route("/{token}/", self._serve_file),
            Route("/{token}/{name}", self._serve_file),
        ]
        self._router = Starlette(routes=routes)
        config = uvicorn.Config(
            self,
            interface="asgi3",
            lifespan="off",
            log_level="error",
            # Above our own limit, so that a long message gets our error and not a closed socket.
            ws_max_size=4 * limits.VIEWER_MESSAGE.most,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(config)

    def serve(self) -> None:
        """Answer requests until Ctrl-C or `stop`."""
        self._server.run([self._socket])

    def stop(self) -> None:
        """Make `serve` return. Call it from another thread."""
        self._server.should_exit = True

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._is_from_our_page(scope):
            await self._router(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocket(scope, receive, send).close(status.WS_1008_POLICY_VIOLATION)
        else:
            advice = "Open the link that `cellauto view` printed."
            await PlainTextResponse(advice, status.HTTP_403_FORBIDDEN)(scope, receive, send)

    def _is_from_our_page(self, scope: Scope) -> bool:
        """Check the token and two headers: Host stops DNS rebinding, and Origin other sites."""
        segments = scope["path"].split("/")
        token = segments[1] if len(segments) > 1 else ""
        if not secrets.compare_digest(token.encode(errors="replace"), self._token.encode()):
            return False
        headers = Headers(scope=scope)
        host = headers.get("host")
        if host not in self._allowed_hosts:
            return False
        origin = headers.get("origin")
        if not origin:  # browsers give none when they open a link, but always do for a socket
            return bool(scope["type"] == "http")
        return origin in (f"http://{host}", f"http://{host}".removesuffix(":80"))

    async def _serve_file(self, request: Request) -> Response:
        path = self._files.get(request.path_params.get("name", "index.html"))
        if path is None:
            return PlainTextResponse("Not found", status.HTTP_404_NOT_FOUND)
        return Response(path.read_bytes(), headers=_HEADERS, media_type=_MEDIA_TYPES[path.suffix])

    async def _serve_socket(self, websocket: WebSocket) -> None:
        """Answer one tab's commands until it closes."""
        await websocket.accept()
        deferred: set[asyncio.Task[None]] = set()
        with suppress(WebSocketDisconnect):
            while True:
                message = await websocket.receive()
                if message["type"] != "websocket.receive":
                    return
                async with self._session_lock:
                    reply = await asyncio.to_thread(self._answer, message.get("text") or "")
                if isinstance(reply, Reply):
                    await _send(websocket, reply)
                elif len(deferred) >= _MOST_DEFERRED_REPLIES:
                    busy = CellautoError("still working on earlier requests.")
                    await _send(websocket, _error_reply(busy))
                else:
                    task = asyncio.create_task(_send_when_ready(websocket, reply))
                    deferred.add(task)
                    task.add_done_callback(deferred.discard)

    def _answer(self, text: str) -> Reply | DeferredReply:
        action = None
        try:
            limits.VIEWER_MESSAGE.check(len(text))
            command = read_command(text)
            action = command.do
            return self._session.handle(command)
        except (CellautoError, MemoryError) as error:
            return _error_reply(error, action)


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise CellautoError(
            f"cannot listen on port {port}: {error}. Choose another with --port."
        ) from None


def _host_headers(port: int) -> set[str]:
    """The values of Host that mean this server. Browsers leave out port 80."""
    with_port = {f"127.0.0.1:{port}", f"localhost:{port}"}
    return with_port | {host.removesuffix(":80") for host in with_port}


def _error_reply(error: CellautoError | MemoryError, action: str | None = None) -> Reply:
    """An error for the page to show, with the action that it answers if that is known."""
    text = str(error) or "there is not enough memory."
    return Reply({"kind": "error", "text": text, "to": action})


async def _send_when_ready(websocket: WebSocket, work: DeferredReply) -> None:
    """Make a reply and send it. The work gets a daemon thread, so that Ctrl-C need not wait."""
    outcome: Future[Reply] = Future()

    def run() -> None:
        outcome.set_running_or_notify_cancel()
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        reply = await asyncio.wrap_future(outcome)
    except (CellautoError, MemoryError) as error:
        reply = _error_reply(error)
    with suppress(WebSocketDisconnect, RuntimeError):  # the page may have gone
        await _send(websocket, reply)


async def _send(websocket: WebSocket, reply: Reply) -> None:
    header = json.dumps(reply.header).encode()
    await websocket.send_bytes(struct.pack("<I", len(header)) + header + reply.data)
