"""The installer in a scratch root, the units, and the broker's set-up on a real Mosquitto."""

import os
import queue
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from msgspec.structs import fields, replace

from harness.processes import eventually
from kinecoach.lesson.text import from_text
from kinecoach.link.address import BrokerAddress
from kinecoach.link.client import Connection
from kinecoach.settings import BrokerSettings, Settings, load_settings

DEPLOY = Path(__file__).parents[2] / "deploy"


def script(name, *arguments, check=True, **variables):
    environment = os.environ | {key: str(value) for key, value in variables.items()}
    return subprocess.run(
        [DEPLOY / name, *arguments], env=environment, check=check, capture_output=True, text=True
    )


def test_the_scripts_pass_shellcheck(program):
    subprocess.run([program("shellcheck"), *DEPLOY.glob("*.sh")], check=True)


def test_the_example_settings_show_every_key():
    text = re.sub(r"^# (\w+ = )", r"\1", (DEPLOY / "settings.toml").read_text(), flags=re.M)
    settings = from_text(text, Settings)
    for part in (settings.broker, settings.device, settings.camera, settings.monitor):
        assert [one.name for one in fields(part) if f"\n{one.name} = " not in text] == []


def test_the_units_are_valid(program, tmp_path):
    for unit in (DEPLOY / "systemd").iterdir():  # with programs that this machine has
        text = re.sub(r"^(ExecStart=)\S+", r"\1/bin/true", unit.read_text(), flags=re.M)
        (tmp_path / unit.name).write_text(text)
    result = subprocess.run(
        [program("systemd-analyze"), "verify", *tmp_path.iterdir()], capture_output=True, text=True
    )
    assert result.returncode == 0
    assert "kinecoach" not in result.stderr + result.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="the installer is for Debian and Ubuntu")
def test_install_upgrade_and_uninstall(data, tmp_path):
    options = {"ROOT": tmp_path, "PYTHON": sys.executable, "PIP_NO_COMPILE": "false"}
    script("install.sh", "webcam", **options)
    settings, home = tmp_path / "etc/kinecoach/settings.toml", tmp_path / "opt/kinecoach"
    assert load_settings(settings).device.source == "webcam"
    settings.write_text('[device]\nid = "mine"')
    first = (home / "current").resolve()

    assert script("install.sh", "monitor", check=False, **options | {"PYTHON": "false"}).returncode
    assert list(home.glob("release-*")) == [first]
    script("install.sh", "monitor", **options)
    assert not first.exists()
    assert load_settings(settings).device.id == "mine"
    subprocess.run([home / "current/bin/python", "-c", "import cv2, pg8000"], check=True)
    assert len(list(tmp_path.glob("etc/systemd/system/kinecoach-*"))) == 4

    script("install.sh", "uninstall", **options)
    left = {path.name for path in tmp_path.rglob("*") if not path.is_dir()}
    assert left == {"settings.toml", "NOTICE", "pose_detector.onnx", "pose_landmarks.onnx"}


def test_tls_and_the_acl_hold(mosquitto, program, tmp_path):
    program("openssl")
    port, folder = mosquitto.address.port, tmp_path / "broker"
    place = {"FOLDER": folder, "BUNDLES": tmp_path, "PORT": port, "BIND": "127.0.0.1"}
    place |= {"RELOAD": "true", "OWNER": os.geteuid()}
    script("broker.sh", "init", "127.0.0.1", **place)
    for device in ("gym-1", "gym-2"):
        script("broker.sh", "enrol", device, **place)
    assert script("broker.sh", "enrol", "../x", check=False, **place).returncode == 2
    mosquitto.start(re.sub(r"^listener.*", "", (folder / "mosquitto.conf").read_text(), flags=re.M))
    address, connections = BrokerAddress("127.0.0.1", port, tls=True), []

    def connected(name, **changes):
        own = load_settings(tmp_path / name / "settings.toml").broker
        own = replace(
            own, password_file=str(tmp_path / name / "password"), ca_file=str(folder / "ca.crt")
        )
        connections.append(link := Connection(address, replace(own, **changes)))
        heard, is_ready = queue.Queue(), []
        link.client.on_subscribe = lambda *_: is_ready.append(True)
        link.start(
            lambda: link.client.subscribe("kinecoach/#", 1), lambda one: heard.put(one.topic)
        )
        eventually(lambda: is_ready or link.problem)
        return link, heard

    try:
        assert "Not authorized" in connected("gym-1", username=None)[0].problem
        assert "Not authorized" in connected("gym-1", username="gym-2")[0].problem
        assert "verify failed" in connected("gym-1", ca_file=None)[0].problem
        connections.append(plain := Connection(address._replace(tls=False), BrokerSettings()))
        plain.start(bool, print)
        (monitor, at_monitor), (one, at_one), (_, at_two) = map(
            connected, ("_monitor", "gym-1", "gym-2")
        )
        for topic in ("gym-2/events", "gym-2/cmd", "gym-1/ack", "gym-1/cmd", "gym-1/summary"):
            one.client.publish(f"kinecoach/v1/{topic}", "x", 1)
        assert at_monitor.get(timeout=10) == "kinecoach/v1/gym-1/summary"
        monitor.client.publish("kinecoach/v1/gym-1/cmd", "x", 1)
        assert at_one.get(timeout=10) == "kinecoach/v1/gym-1/cmd"
        time.sleep(0.3)
        assert at_two.empty()

        script("broker.sh", "revoke", "gym-1", **place)
        mosquitto.process.send_signal(signal.SIGHUP)
        eventually(lambda: "Not authorized" in one.problem)
        assert monitor.client.is_connected()
        assert not plain.client.is_connected()
    finally:
        for link in connections:
            link.close()
