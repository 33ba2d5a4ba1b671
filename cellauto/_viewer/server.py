"""The local web server. It listens on loopback, and answers only its own page."""

import asyncio
import json
import secrets
import socket
import struct
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

import uvicorn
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
from cellauto._viewer.session import Reply, Session, Slow

_PAGE = Path(__file__).with_name("page")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_SLOW_AT_ONCE = 3
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Viewer:
    """An ASGI application. Every address starts with a secret, which only the printed link has."""

    def __init__(self, session: Session, port: int = 0) -> None:
        try:
            self._socket = socket.create_server(("127.0.0.1", port))
        except (OSError, OverflowError) as error:
            raise CellautoError(
                f"cannot listen on port {port}: {error}. Choose another with --port."
            ) from None
        port, self._token = self._socket.getsockname()[1], secrets.token_urlsafe(16)
        self.url = f"http://127.0.0.1:{port}/{self._token}/"
        self._hosts = _hosts(port)
        self._session, self._turn = session, asyncio.Lock()
        self._files = {path.name: path for path in _PAGE.iterdir() if path.suffix in _TYPES}
        self._app = Starlette(routes=[
            WebSocketRoute("/{token}/socket", self._converse),
            Route("/{token}/", self._file),
            Route("/{token}/{name}", self._file),
        ])  # fmt: skip
        self._server = uvicorn.Server(
            uvicorn.Config(
                self,
                interface="asgi3",
                lifespan="off",
                log_level="error",
                ws_max_size=4 * limits.VIEWER_MESSAGE.most,
                ws_per_message_deflate=False,
                timeout_graceful_shutdown=1,
            )
        )

    def serve(self) -> None:
        self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._is_our_page(scope):
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocket(scope, receive, send).close(1008)
        else:
            await PlainTextResponse("Open the link that `cellauto view` printed.", 403)(
                scope, receive, send
            )

    def _is_our_page(self, scope: Scope) -> bool:
        """Checking Host stops DNS rebinding, and checking Origin stops other sites' scripts."""
        headers, token = Headers(scope=scope), [*scope["path"].split("/"), ""][1]
        host, origin = headers.get("host"), headers.get("origin")
        ours = origin in (f"http://{host}", f"http://{host}".removesuffix(":80"))
        known = secrets.compare_digest(token.encode(errors="replace"), self._token.encode())
        return known and host in self._hosts and (ours or (not origin and scope["type"] == "http"))

    async def _file(self, request: Request) -> Response:
        if (path := self._files.get(request.path_params.get("name", "index.html"))) is None:
            return PlainTextResponse("Not found", 404)
        return Response(path.read_bytes(), headers=_HEADERS, media_type=_TYPES[path.suffix])

    async def _converse(self, link: WebSocket) -> None:
        await link.accept()
        slow: set[asyncio.Task[None]] = set()
        with suppress(WebSocketDisconnect):
            while (message := await link.receive())["type"] == "websocket.receive":
                async with self._turn:
                    reply = await asyncio.to_thread(self._answer, message.get("text") or "")
                if isinstance(reply, Reply):
                    await _send(link, reply)
                elif len(slow) >= _SLOW_AT_ONCE:
                    await _send(link, _refusal("still working on earlier requests.", None))
                else:
                    slow.add(task := asyncio.create_task(_send_later(link, reply)))
                    task.add_done_callback(slow.discard)

    def _answer(self, text: str) -> Reply | Slow:
        command = None
        try:
            limits.VIEWER_MESSAGE.check(len(text))
            command = read_command(text)
            return self._session.handle(command)
        except (CellautoError, MemoryError) as error:
            return _refusal(str(error) or "there is not enough memory.", command and command.do)


def _hosts(port: int) -> set[str]:
    """Browsers leave out port 80."""
    named = {f"127.0.0.1:{port}", f"localhost:{port}"}
    return named | {host.removesuffix(":80") for host in named}


def _refusal(text: str, command: str | None) -> Reply:
    return Reply({"kind": "error", "text": text, "to": command})


async def _send_later(link: WebSocket, work: Callable[[], Reply]) -> None:
    """The work gets a daemon thread, so that Ctrl-C need not wait for it."""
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
        reply = _refusal(str(error) or "there is not enough memory.", None)
    with suppress(WebSocketDisconnect, RuntimeError):  # the page may have gone
        await _send(link, reply)


async def _send(link: WebSocket, reply: Reply) -> None:
    """The length of a JSON header, the header, and then any bytes."""
    about = json.dumps(reply.about).encode()
    await link.send_bytes(struct.pack("<I", len(about)) + about + reply.data)
