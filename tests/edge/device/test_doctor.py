"""The doctor, on made-up /sys and /dev trees."""

import socket
import subprocess

import pytest

from harness.processes import KINECOACH
from kinecoach.device import doctor

HUBS, CAMERAS = ["097a", "097b"], ["097c", "097d"]


def machine(root, products, speed=5000, has_nodes=True):
    for number, product in enumerate(products, 1):
        (place := root / f"sys/bus/usb/devices/2-{number}").mkdir(parents=True)
        values = {
            "idVendor": "045e",
            "idProduct": product,
            "speed": speed,
            "busnum": 2,
            "devnum": number,
        }
        for name, value in values.items():
            (place / name).write_text(f"{value}\n")
        if has_nodes:
            (root / "dev/bus/usb/002").mkdir(parents=True, exist_ok=True)
            (root / f"dev/bus/usb/002/{number:03}").touch()
    return root


@pytest.mark.parametrize(
    ("products", "options", "remedy"),
    [
        (HUBS + CAMERAS, {}, ""),
        ([], {}, "after a power cut, replug"),
        (HUBS, {}, "unplug its power"),
        (HUBS + CAMERAS, {"speed": 480}, "USB 3 port"),
        (HUBS + CAMERAS, {"has_nodes": False}, "a container needs"),
    ],
)
def test_usb(tmp_path, products, options, remedy):
    rules, found = doctor.usb(machine(tmp_path, products, **options))
    assert (rules.state, found.state) == ("FAIL", "FAIL" if remedy else "ok")
    assert remedy in found.remedy


def test_the_display(tmp_path, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    assert "error 204" in next(doctor.display(tmp_path)).text
    monkeypatch.setenv("DISPLAY", ":7")
    monkeypatch.setenv("PATH", str(tmp_path))
    (active := tmp_path / "sys/class/tty/tty0/active").parent.mkdir(parents=True)
    for version, terminal, remedies in (
        ("4.6", 7, [""]),
        ("3.3", 2, ["install the GPU", "sudo chvt 7"]),
    ):
        for name, line in (
            ("glxinfo", f"OpenGL version string: {version} Mesa"),
            ("pgrep", "9 Xorg :7 vt7"),
        ):
            (tmp_path / name).write_text(f"#!/bin/sh\necho '{line}'")
            (tmp_path / name).chmod(0o755)
        active.write_text(f"tty{terminal}")
        assert [found.remedy[:15] for found in doctor.display(tmp_path)] == remedies


def test_the_command(kinecoach, mosquitto):
    options = "doctor", "--source", "simulated", "--broker", mosquitto.address
    assert "FAIL  broker" in kinecoach(*options, status=1).stdout
    mosquitto.start()
    assert "accepts this device" in kinecoach(*options).stdout
    lines = kinecoach("doctor", status=1).stdout.splitlines()
    assert all(
        "->" in lines[index + 1] for index, line in enumerate(lines) if line.startswith("FAIL")
    )


def test_serve_feeds_the_watchdog(monkeypatch, tmp_path_factory):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(path := str(tmp_path_factory.mktemp("n") / "s"))
        systemd.settimeout(20)
        monkeypatch.setenv("NOTIFY_SOCKET", path)
        command = [
            *KINECOACH,
            "serve",
            "--source",
            "simulated",
            "--screen",
            "--no-browser",
            "--mute",
        ]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            beats = [systemd.recv(100) for _ in range(2)]
            process.terminate()
    assert beats == [b"READY=1\nWATCHDOG=1"] * 2
