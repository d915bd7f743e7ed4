"""The one settings file, for devices and the monitor. deploy/settings.toml shows every key."""

import os
import re
import socket
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, field
from platformdirs import user_config_path, user_data_path

from kinecoach.cameras import CameraSettings
from kinecoach.files import reading
from kinecoach.lesson.plan import Editable, Name
from kinecoach.lesson.text import read_toml

_DATA = user_data_path("kinecoach")


def _host_name() -> str:
    return re.sub(r"[^A-Za-z0-9_.-]", "-", socket.gethostname())[:64].strip("_.-") or "device"


class BrokerSettings(Editable, frozen=True):
    """The `broker` table: where the MQTT broker is, and how to log in to it."""

    url: str | None = None
    username: str | None = None
    password_file: str | None = None
    ca_file: str | None = None
    cert_file: str | None = None
    key_file: str | None = None
    allow_unencrypted_password: bool = False


class DeviceSettings(Editable, frozen=True):
    """The `device` table: what a device is called, what it watches, and what it keeps."""

    id: str = field(default_factory=_host_name)
    state: str = str(_DATA / "state")
    source: str = "kinect"
    language: Literal["en", "de"] = "en"
    learners: list[Name] = []
    idle_seconds: Annotated[float, Meta(ge=1)] = 60.0
    journal_megabytes: Annotated[float, Meta(ge=0.1, le=1e6)] = 1000.0
    wait_seconds: Annotated[float, Meta(ge=0, le=3600)] = 10.0


class MonitorSettings(Editable, frozen=True):
    """The `monitor` table: its database, and how its pages are served."""

    db: str = str(_DATA / "monitor.sqlite")
    host: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65535)] = 8080
    username: str = "coach"
    password_file: str | None = None
    cert_file: str | None = None
    key_file: str | None = None
    allow_unencrypted_password: bool = False


class Settings(Editable, frozen=True):
    """The whole settings file, in which every table is optional."""

    version: Literal[1] = 1
    broker: BrokerSettings = field(default_factory=BrokerSettings)
    device: DeviceSettings = field(default_factory=DeviceSettings)
    camera: CameraSettings = field(default_factory=CameraSettings)
    monitor: MonitorSettings = field(default_factory=MonitorSettings)


def load_settings(path: Path | None) -> Settings:
    """Read a settings file. With no path, read the user's own, or else give the defaults."""
    usual = user_config_path("kinecoach") / "settings.toml"
    return read_toml(path or usual, Settings) if path or usual.exists() else Settings()


def secret(variable: str, file: str | None) -> str | None:
    """Read a secret from the environment or a file, never from a command line or the settings."""
    if os.environ.get(variable) or not file:
        return os.environ.get(variable) or None
    with reading(Path(file)):
        return Path(file).read_text(encoding="utf-8-sig").strip("\r\n") or None
