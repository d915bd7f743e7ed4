"""Running a web application beside other work."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import uvicorn
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from kinecoach.errors import InputError

LOOPBACK = "127.0.0.1"
STATIC = Mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))


@contextmanager
def served(application: ASGIApp, port: int = 0, host: str = LOOPBACK) -> Iterator[str]:
    """Yield its address. Port 0 is any free one."""
    try:
        listener = socket.create_server((host, port))
    except OSError as error:
        raise InputError(f"cannot listen on {host}:{port}: {error.strerror}") from error
    settings = uvicorn.Config(application, log_level="critical", timeout_graceful_shutdown=1)
    server = uvicorn.Server(settings)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield f"http://{host}:{listener.getsockname()[1]}/"
    finally:
        server.should_exit = True
        thread.join()
        listener.close()
