import pytest

from kinecoach.errors import InputError
from kinecoach.link.address import BrokerAddress, topic
from kinecoach.link.client import Connection
from kinecoach.settings import BrokerSettings


@pytest.mark.parametrize("device", ["", "a/b", "#", "+", "$SYS", "a\n"])
def test_a_device_id_cannot_reach_other_topics(device):
    with pytest.raises(InputError):
        topic(device, "events")


def test_broker_addresses():
    assert BrokerAddress.parse("mqtts://localhost") == ("localhost", 8883, True)
    for url in (
        "localhost:1883",
        "http://localhost",
        "mqtt://localhost:port",
        "mqtt://a:secret@localhost",
    ):
        with pytest.raises(InputError) as refusal:
            BrokerAddress.parse(url)
        assert "secret" not in str(refusal.value)


def test_a_password_never_leaves_the_machine_unencrypted(monkeypatch):
    """Making a Connection opens nothing."""
    monkeypatch.setenv("KINECOACH_BROKER_PASSWORD", "secret")
    far, login = BrokerAddress("broker.invalid", 1883), BrokerSettings(username="gym")
    with pytest.raises(InputError, match="unencrypted"):
        Connection(far, login)
    assert Connection(far._replace(tls=True), login).client.password == "secret"
    elsewhere = BrokerSettings(username="gym", url="mqtts://other.invalid")
    assert Connection(far._replace(tls=True), elsewhere).client.password is None
