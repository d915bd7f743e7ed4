import re
import ssl
import subprocess
from base64 import b64encode
from http.client import HTTPSConnection

import pytest
import trustme

from harness.processes import KINECOACH
from kinecoach.errors import InputError
from kinecoach.settings import MonitorSettings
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
