"""Where a broker is, and the topics under it."""

import re
from ipaddress import ip_address
from typing import NamedTuple, Self
from urllib.parse import urlsplit

from kinecoach.errors import InputError

ROOT = "kinecoach/v1"
_DEVICE_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")


class BrokerAddress(NamedTuple):
    """An address says where a broker listens, and whether it speaks TLS."""

    host: str
    port: int
    tls: bool = False

    @classmethod
    def parse(cls, url: str) -> Self:
        """Read an mqtt:// or mqtts:// URL."""
        usage = "a broker is given as mqtt://HOST:PORT or mqtts://HOST:PORT"
        try:
            parts = urlsplit(url)
            port = parts.port
        except ValueError:
            raise InputError(usage) from None
        if parts.username or parts.password:
            raise InputError("a broker's URL must not hold a user name or password")
        if parts.scheme not in ("mqtt", "mqtts") or not parts.hostname or port == 0:
            raise InputError(usage)
        tls = parts.scheme == "mqtts"
        return cls(parts.hostname, port or (8883 if tls else 1883), tls)

    @property
    def is_loopback(self) -> bool:
        """This is true of a broker on this machine."""
        return is_loopback(self.host)

    def __str__(self) -> str:
        return f"{'mqtts' if self.tls else 'mqtt'}://{self.host}:{self.port}"


def is_loopback(host: str) -> bool:
    """Tell whether a host name or address can only mean this machine."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def checked_id(device: str) -> str:
    """Return a device's id, if it is safe in topics and file names."""
    if not _DEVICE_ID.fullmatch(device):
        raise InputError("a device id is 1 to 64 letters, digits, dots, hyphens or underscores")
    return device


def topic(device: str, leaf: str) -> str:
    """Return the topic of this name under a device."""
    return f"{ROOT}/{checked_id(device)}/{leaf}"
