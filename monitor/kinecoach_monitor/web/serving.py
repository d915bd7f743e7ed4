"""Running a web application beside other work."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
import uvicorn
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from kinecoach.errors import InputError

LOOPBACK = "127.0.0.1"
STATIC = Mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))


def server_event(kind: str, content: object) -> bytes:
    """Encode one message for a browser's EventSource."""
    return b"event: %s\ndata: %s\n\n" % (kind.encode(), msgspec.json.encode(content))


@contextmanager
def served(
    application: ASGIApp,
    port: int = 0,
    host: str = LOOPBACK,
    tls: tuple[str, str | None] | None = None,
) -> Iterator[str]:
    """Yield its address. Port 0 is any free one; `tls` is the certificate's file and the key's."""
    certificate, key = tls or (None, None)
    settings = uvicorn.Config(
        application,
        log_level="critical",
        timeout_graceful_shutdown=1,
        ssl_certfile=certificate,
        ssl_keyfile=key,
    )
    try:
        settings.load()
    except OSError as error:
        raise InputError(f"the monitor's cert_file or key_file is unusable: {error}") from error
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    except OSError as error:
        raise InputError(f"cannot listen on {host}:{port}: {error.strerror}") from error
    server = uvicorn.Server(settings)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        scheme, shown = "https" if tls else "http", f"[{host}]" if ":" in host else host
        yield f"{scheme}://{shown}:{listener.getsockname()[1]}/"
    finally:
        server.should_exit = True
        thread.join()
        listener.close()
