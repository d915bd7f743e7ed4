"""A device and plain MQTT clients on a real Mosquitto."""

import json
import subprocess

import pytest
import trustme

from harness.processes import KINECOACH
from harness.treadmill import with_fault
from kinecoach.formats import read_recording
from kinecoach.link.address import BrokerAddress
from kinecoach.sources.simulated import SimulatedLearner
from tests.support import events_in, impatient, listening, saved

RUN = "run", "running", "--fast", "--json", "--source"
PASSWORD = "k33p-it-quiet"


@pytest.fixture
def take(tmp_path):
    return saved(SimulatedLearner().run(5).record(), tmp_path / "take.csv")


def test_mosquitto_delivers_what_run_prints_once(data, kinecoach, mosquitto, tmp_path):
    squats, runner = data / "azure-kinect/squats_12.csv", data / "treadmill/runner02_35.csv"
    stiff = saved(with_fault(read_recording(runner), "left", "stiff knee"), tmp_path / "stiff.csv")
    kinecoach("teach", squats, "--pose", "squat@6", "-o", lesson := tmp_path / "squat.lesson")
    kinds = set()
    with listening(broker := mosquitto.start(), "events", "summary") as (_, received):
        for name, source in ((lesson, squats), ("running", stiff)):
            options = "--fast", "--json", "--broker", broker, "--device", "gym-1"
            result = kinecoach("run", name, "--source", source, *options, *impatient(tmp_path))
            assert "the next run sends them" in result.stderr
            for printed in events_in(result.stdout):
                where, payload = received.get(timeout=10)
                leaf = "summary" if printed["type"] == "summary" else "events"
                assert (where, json.loads(payload)) == (f"kinecoach/v1/gym-1/{leaf}", printed)
                kinds.add(printed["type"])
            assert received.empty()
    assert kinds >= {"attempt", "cycle", "feedback", "summary"}
    with listening(broker, "status") as (_, received):
        assert received.get(timeout=10)[1] == b"stopped"


def test_what_missed_the_broker_goes_out_on_the_next_run_as_history(
    kinecoach, mosquitto, take, tmp_path
):
    options = "--broker", mosquitto.address, *impatient(tmp_path)
    offline = kinecoach(*RUN, take, *options)
    assert "cannot be reached" in offline.stderr
    with listening(mosquitto.start(), "events", "summary") as (_, received):
        online = kinecoach(*RUN, take, *options)
    heard = [json.loads(payload) for _, payload in received.queue]
    assert [one for one in heard if "replayed" not in one] == events_in(online.stdout)
    assert [one for one in heard if one.pop("replayed", False)] == events_in(offline.stdout)


@pytest.fixture
def locked(mosquitto, program, tmp_path):
    """A broker that wants TLS, a client certificate and a password; and settings that have them."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    for role, name in (("server", "127.0.0.1"), ("client", "device.test")):
        authority.issue_cert(name).private_key_and_cert_chain_pem.write_to_path(
            tmp_path / f"{role}.pem"
        )
    subprocess.run(
        [program("mosquitto_passwd"), "-c", "-b", tmp_path / "users", "gym", PASSWORD], check=True
    )
    (tmp_path / "password").write_text(f"{PASSWORD}\n")
    port = mosquitto.start(
        f"cafile {tmp_path}/ca.pem\ncertfile {tmp_path}/server.pem\nkeyfile {tmp_path}/server.pem\n"
        f"require_certificate true\npassword_file {tmp_path}/users"
    ).port
    settings = {"username": "gym", "password_file": tmp_path / "password"}
    settings |= {"ca_file": tmp_path / "ca.pem", "cert_file": tmp_path / "client.pem"}

    def options(**changes):
        lines = [f'{key} = "{value}"' for key, value in (settings | changes).items() if value]
        address = BrokerAddress("127.0.0.1", port, tls=True)
        return "--broker", address, *impatient(tmp_path, "[broker]\n" + "\n".join(lines))

    return options


def test_tls_with_a_client_certificate_and_a_password(kinecoach, locked, take, tmp_path):
    command = [*KINECOACH, "monitor", "--port", "0", "--db", tmp_path / "db"]
    with subprocess.Popen(
        [*map(str, [*command, *locked()[:4]])], stdout=subprocess.PIPE
    ) as monitor:
        monitor.stdout.readline()
        result = kinecoach(*RUN, take, *locked())
        monitor.terminate()
    assert (result.stderr, monitor.returncode) == ("", 0)


@pytest.mark.parametrize(
    ("changes", "password", "cause"),
    [({"ca_file": None}, "", "certificate verify failed"), ({}, "wr0ng", "Not authorized")],
)
def test_a_refusal_is_named_and_no_secret_shown(
    kinecoach, locked, take, monkeypatch, changes, password, cause
):
    monkeypatch.setenv("KINECOACH_BROKER_PASSWORD", password)
    result = kinecoach(*RUN, take, *locked(**changes))
    assert result.stderr.count(cause) == 1
    assert PASSWORD not in result.stderr + result.stdout
    assert "wr0ng" not in result.stderr + result.stdout
