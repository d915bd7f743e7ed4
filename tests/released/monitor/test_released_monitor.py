"""The database, backup, journal and state folder that release 0.1.0 wrote must open whole."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine

import kinecoach_monitor.store
from harness.processes import eventually
from kinecoach.lesson.prescription import Prescription
from kinecoach.lesson.text import from_text
from tests.monitoring import device_on, files_with, monitor_on

HERE, ZOE = Path(__file__).parent, "Zo\N{LATIN SMALL LETTER E WITH DIAERESIS}"
BACKUP = (HERE / "monitor.backup").read_bytes()


def released(table):
    address = f"{(HERE / 'monitor.sqlite').as_uri()}?immutable=1"
    with closing(sqlite3.connect(address, uri=True)) as db:
        db.row_factory = sqlite3.Row
        return [dict(row) for row in db.execute(f"SELECT * FROM {table}")]


def as_released(place):
    """For PostgreSQL, the same rows go into the tables of the first migration."""
    if "://" not in place:
        return shutil.copy(HERE / "monitor.sqlite", place)
    engine, settings = create_engine(place.replace(":", "+pg8000:", 1)), Config()
    migrations = Path(kinecoach_monitor.store.__file__).with_name("migrations")
    settings.set_main_option("script_location", str(migrations))
    with engine.begin() as db:
        settings.attributes["connection"] = db
        command.upgrade(settings, "1")
        (tables := MetaData()).reflect(db)
        for name in tables.tables.keys() - {"alembic_version"}:
            db.execute(tables.tables[name].insert(), released(name))
    engine.dispose()
    return place


def maxima(prescription):
    return {angle: most for angle, (_, most) in prescription.bounds().items()}


ANNAS_LIMITS = {"left_knee_flexion": 60, "right_knee_flexion": 70, "trunk_flexion": 40}


def check_whole(pages):
    sessions = pages.sessions()
    owners = {name: one["learner"] for name, one in sessions.items()}
    assert owners == {"anna": "Anna", "ben": "Ben", "cut": ZOE, "holes": ZOE}
    assert pages.learners() == ["Anna", "Ben", ZOE]
    annas = from_text(pages.prescription("anna"), Prescription)
    assert (annas.sets, maxima(annas)) == (2, ANNAS_LIMITS)
    assert pages.prescription("Ben") == "limits.right_knee_flexion.max = 80"

    sent = {}
    for row in sorted(released("messages"), key=lambda row: row["seq"]):
        sent.setdefault(row["stream"], []).append(json.loads(row["body"]))
    for name in ("anna", "ben", "holes"):
        assert pages.events(name) == sent[name]
    assert (sessions["holes"]["complete"], sessions["holes"]["lost"]) == (False, 2)
    *events, summary = pages.events("cut")
    assert (events, sent["cut"][-1]["rhythms"]["running"]["cycles"]) == (sent["cut"][:-1], 1)
    assert summary["rhythms"]["running"]["cycles"] == sessions["cut"]["repetitions"] == 5
    assert pages.text("/recordings/take/file") == sent["take"][0]["text"]
    (lesson,) = released("lessons")
    assert pages.get(f"/lessons/{lesson['checksum']}/file") == lesson["content"]

    listed = pages.text("/sessions")
    assert "The limit on left knee flexion was passed" in listed
    assert "Prescription: left knee flexion at most 60°; 2 sets" in listed
    assert "5 cycles" in pages.text("/sessions/cut")


def test_the_database_migrates_whole_and_its_backup_adds_nothing(mosquitto, new_database):
    with monitor_on(mosquitto.start(), as_released(new_database())) as pages:
        check_whole(pages)
        assert pages.restore(BACKUP) == [
            "Restored nothing new.",
            "Left out, as already here: 4 sessions, 1 recording, 3 learners, 2 prescriptions, "
            "1 lesson version.",
        ]
        assert "Delete the lesson running Anna" in pages.delete("Anna")
        pages.restore(BACKUP)
        assert (pages.learners(), len(pages.sessions())) == (["Ben", ZOE], 3)


def test_the_backup_restores_whole(kinecoach, mosquitto, new_database):
    said = kinecoach("monitor", "restore", HERE / "monitor.backup", "--db", db := new_database())
    assert said.stdout == (
        "Restored 4 sessions, 1 recording, 3 learners, 2 prescriptions, 1 lesson version.\n"
    )
    with monitor_on(mosquitto.start(), db) as pages:
        check_whole(pages)


def test_a_devices_state_and_journal_open_whole(mosquitto, new_database, tmp_path):
    state = shutil.copytree(HERE / "state", tmp_path / "state")
    with device_on(None, state) as offline:
        assert offline.offered == ["Anna", "Ben", "Cleo", "Dora"]
        summary = offline.practise("ANNA", "running Anna")
        assert {angle: one.max for angle, one in summary.limits.items()} == ANNAS_LIMITS
        assert summary.lesson.checksum == released("lessons")[0]["checksum"]

    broker = mosquitto.start()
    with monitor_on(broker, as_released(new_database())) as pages, device_on(broker, state) as gym:
        assert pages.whole("waiting")["learner_id"] == pages.whole("anna")["learner_id"]
        cut = pages.whole("waiting-cut")
        assert (cut["learner"], cut["interrupted"], cut["repetitions"]) == ("Dora", True, 5)
        # The monitor had deleted Cleo while this device was off, and never knew Dora.
        eventually(lambda: not files_with("Cleo", state))
        assert "waiting-cleo" not in pages.sessions()
        assert gym.offered == ["Anna", "Ben", "Dora"]
        assert gym.practise("Dora").limits["left_hip_flexion"].max == 45


@pytest.mark.parametrize("cut", [30, 4])
def test_a_cut_off_backup_restores_nothing(kinecoach, tmp_path, cut):
    (file := tmp_path / "cut").write_bytes(BACKUP[:-cut])
    refused = kinecoach("monitor", "restore", file, "--db", tmp_path / "db", status=2)
    assert "cut off or damaged" in refused.stderr
    assert files_with("Anna", tmp_path / "db") == []
