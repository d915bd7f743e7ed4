"""Keeping other web sites out of a server that a browser can reach."""

from base64 import b64encode
from secrets import compare_digest
from typing import NamedTuple
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kinecoach.link.address import is_loopback

_POLICY = (
    "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
    "frame-ancestors 'none'"
)


class Login(NamedTuple):
    """A login is a user name with its password."""

    username: str
    password: str


class SameSiteOnly:
    """This refuses a foreign Host (DNS rebinding) or Origin (another site's form or script).

    With a login any Host will do, since a rebound site does not have the password.
    """

    def __init__(self, app: ASGIApp, login: Login | None = None) -> None:
        self._app = app
        self._expected = login and b"Basic " + b64encode(":".join(login).encode())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Refuse a request that may not pass, and add the policy's headers to every answer."""

        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(
                    {
                        "Content-Security-Policy": _POLICY,
                        "Cross-Origin-Resource-Policy": "same-origin",
                        "X-Content-Type-Options": "nosniff",
                    }
                )
            await send(message)

        refusal = None if scope["type"] == "lifespan" else self._refusal(Headers(scope=scope))
        if refusal is None:
            await self._app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await refusal(scope, receive, send)

    def _refusal(self, headers: Headers) -> PlainTextResponse | None:
        if not self._is_own(headers):
            return PlainTextResponse("This answers its own pages only.", 403)
        given = headers.get("authorization", "").encode("latin-1")
        if self._expected and not compare_digest(given, self._expected):
            challenge = {"WWW-Authenticate": 'Basic realm="kinecoach", charset="UTF-8"'}
            return PlainTextResponse("Please log in.", 401, challenge)
        return None

    def _is_own(self, headers: Headers) -> bool:
        host, origin = headers.get("host", ""), headers.get("origin")
        try:
            is_known = bool(self._expected) or is_loopback(urlsplit(f"//{host}").hostname or "")
            return is_known and (origin is None or urlsplit(origin).netloc == host)
        except ValueError:
            return False
