import re
import ssl
import subprocess
from base64 import b64encode
from http.client import HTTPConnection, HTTPSConnection

import pytest
import trustme

from harness.processes import KINECOACH, eventually
from kinecoach.errors import InputError
from kinecoach.link.address import BrokerAddress
from kinecoach.link.client import Connection
from kinecoach.settings import BrokerSettings, MonitorSettings
from kinecoach_monitor.service import login_of


def test_beyond_loopback_it_needs_a_login_and_encryption(monkeypatch):
    """This check comes before anything listens."""
    monkeypatch.delenv("KINECOACH_MONITOR_PASSWORD", raising=False)
    assert login_of(MonitorSettings()) is None
    with pytest.raises(InputError, match="needs a login"):
        login_of(MonitorSettings(host="0.0.0.0"))
    monkeypatch.setenv("KINECOACH_MONITOR_PASSWORD", "open sesame")
    with pytest.raises(InputError, match="unencrypted"):
        login_of(MonitorSettings(host="0.0.0.0"))


def test_a_login_over_tls(mosquitto, tmp_path, monkeypatch):
    authority, trust = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(trust)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        tmp_path / "own.pem"
    )
    (settings := tmp_path / "settings.toml").write_text(
        f'[monitor]\nport = 0\ncert_file = "{tmp_path}/own.pem"'
    )
    monkeypatch.setenv("KINECOACH_MONITOR_PASSWORD", "open sesame")
    command = [*KINECOACH, "monitor", "--settings", settings, "--broker", str(mosquitto.start())]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as monitor:
        place, statuses = re.search(r"https://([\d.:]+)", monitor.stdout.readline())[1], []
        for login in (b"", b"coach:guess", b"coach:open sesame"):
            connection = HTTPSConnection(place, context=trust)
            connection.request(
                "GET", "/api/sessions", headers={"Authorization": b"Basic " + b64encode(login)}
            )
            statuses.append(connection.getresponse().status)
            connection.close()
        monitor.terminate()
    assert statuses == [401, 401, 200]


def test_with_a_password_the_embedded_broker_wants_a_login(tmp_path, monkeypatch):
    def refusal(username, password):
        (file := tmp_path / "password").write_text(password)
        connection = Connection(address, BrokerSettings(username=username, password_file=str(file)))
        connection.start(bool, bool)
        eventually(lambda: connection.problem or connection.client.is_connected())
        problem = connection.problem
        connection.close()
        return problem

    (tmp_path / "devices").write_text("for devices")
    (settings := tmp_path / "settings.toml").write_text(
        f'[monitor]\nport = 0\n[broker]\nusername = "gym"\npassword_file = "{tmp_path}/devices"'
    )
    monkeypatch.setenv("KINECOACH_MONITOR_PASSWORD", "open sesame")
    command = [*KINECOACH, "monitor", "--settings", settings]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as monitor:
        try:
            first, second = monitor.stdout.readline(), monitor.stdout.readline()
            address = BrokerAddress.parse(first.split()[-1])
            assert 'username = "gym"' in second
            assert refusal("coach", "open sesame") == refusal("gym", "for devices") == ""
            for login in ((None, "none"), ("coach", "guess"), ("gym", "open sesame")):
                assert "Not authorized" in refusal(*login)
            page = HTTPConnection(re.search(r"http://([\d.:]+)", first)[1])
            login = b"Basic " + b64encode(b"coach:open sesame")
            page.request("GET", "/", headers={"Authorization": login})
            assert b"The broker at" not in page.getresponse().read()  # its own hub is let in
            page.close()
        finally:
            monitor.terminate()
