"""Learners through the pages, with devices on a real Mosquitto, on SQLite and PostgreSQL."""

import re
from pathlib import Path

import pytest

from harness.processes import eventually
from kinecoach.lesson.prescription import Limit, Prescription
from kinecoach.link.messages import Enrol
from tests.monitoring import RUN, device_on, files_with, knee_limit, monitor_on
from tests.support import events_in, impatient, repeating, saved

ZOE, ZOE_DECOMPOSED = "Zo\N{LATIN SMALL LETTER E WITH DIAERESIS}", "ZOE\N{COMBINING DIAERESIS}"


@pytest.fixture
def broker(mosquitto):
    return mosquitto.start()


@pytest.fixture
def pages(broker, new_database):
    with monitor_on(broker, new_database()) as pages:
        yield pages


def at_most(degrees):
    return Prescription(limits={"knee_flexion": Limit(max=degrees)})


def test_every_spelling_is_one_learner_whose_limit_reaches_every_device(broker, pages, tmp_path):
    with device_on(broker, tmp_path / "early", "early") as early:
        first = early.practise(ZOE)
        pages.whole(first.session)
        assert "not reached" not in pages.limit(f" {ZOE_DECOMPOSED} ", 60)
        assert knee_limit(early.practise(ZOE.lower())) == 60
    assert "catch up when they next connect: early" in pages.limit(ZOE.upper(), 50)
    for name in ("early", "late"):
        with device_on(broker, tmp_path / name, name) as device:
            assert device.offered == [ZOE]
    with device_on(None, tmp_path / "late", "late") as offline:
        assert knee_limit(offline.practise(ZOE_DECOMPOSED)) == 50
    assert pages.learners() == [ZOE]
    assert len(pages.sessions(learner=ZOE_DECOMPOSED)) == 2


def test_a_command_can_tighten_the_coachs_limit_but_not_lift_it(broker, pages, tmp_path):
    pages.limit("Anna", 60)
    with device_on(broker, tmp_path / "state") as device:
        assert knee_limit(device.practise("anna", prescription=Prescription(sets=2))) == 60
        device.station.obey(Enrol(learner="ANNA", prescription=at_most(40)))
        device.station.obey(Enrol(learner="Ben", prescription=at_most(45)))
    with device_on(broker, tmp_path / "state") as device:
        assert knee_limit(device.practise("Anna")) == 40
        pages.limit("Anna", 90)
        assert [knee_limit(device.practise(name)) for name in ("Anna", "Ben")] == [90, 45]


def test_run_takes_the_stored_prescription(broker, kinecoach, tmp_path):
    def run(*options):
        take, own = saved(RUN, tmp_path / "take.csv"), impatient(tmp_path)
        result = kinecoach("run", "running", "--source", take, "--fast", "--json", *own, *options)
        summary = events_in(result.stdout)[-1]
        return summary["learner"], summary["prescription"], result.stderr

    limit = {"limits": {"knee_flexion": {"max": 60}}}
    with monitor_on(broker, tmp_path / "db") as pages:
        pages.limit("Anna", 60)
        assert run("--learner", "anna", "--broker", broker) == ("Anna", limit, "")
    (file := tmp_path / "own.toml").write_text("sets = 2\nlimits.knee_flexion.max = 90")
    _, both, said = run("--learner", "ANNA", "--prescription", file)
    assert both == limit | {"sets": 2}
    assert "the limits that are stored for Anna hold as well" in said
    _, unknown, said = run("--learner", "Ben", "--broker", broker)
    assert (unknown, "no monitor has answered" in said) == ({}, True)


def test_renaming_keeps_sessions_and_limits_and_frees_the_name(broker, pages, tmp_path):
    pages.limit("Anna", 60)
    with device_on(broker, tmp_path / "knows", "knows") as device:
        stored = device.practise("Anna").session
    waiting = []
    for name in ("knows", "never"):
        with device_on(None, tmp_path / name, name) as offline:
            waiting.append(offline.practise("Anna").session)
    old_id = pages.whole(stored)["learner_id"]
    pages.about("Anna", "rename", new_name="Anna Berg")
    pages.limit("Anna", 30)
    assert "another learner is called Anna;" in pages.about(
        "Anna Berg", "rename", 400, new_name="anna"
    )
    pages.about("Anna", "prescribe", id=old_id, prescription="limits.knee_flexion.max = 70")
    for name in ("knows", "never"):
        with device_on(broker, tmp_path / name, name) as device:
            assert [knee_limit(device.practise(one)) for one in ("Anna", "Anna Berg")] == [30, 70]
    for session in (stored, *waiting):
        assert pages.whole(session)["learner_id"] == old_id
        assert pages.events(session)[-1]["learner"] == "Anna Berg"
    assert (len(pages.sessions(learner="Anna")), len(pages.sessions())) == (2, 7)


def test_a_stale_page_does_not_undo_a_limit(pages):
    seen = re.search(r'name="prescribed" value="(.*?)"', pages.limit("Anna", 60))[1]
    pages.about("Anna", "prescribe", prescribed=seen, prescription="limits.knee_flexion.max = 40")
    for stale in (seen, "0.0"):
        refusal = pages.about("Anna", "prescribe", 400, prescribed=stale, prescription="sets = 2")
        assert "changed since you opened it" in refusal
    assert pages.prescription("Anna") == "limits.knee_flexion.max = 40"


def test_deleting_leaves_no_trace_and_offers_to_delete_her_lessons(broker, new_database, tmp_path):
    on, off, database = tmp_path / "on", tmp_path / "off", new_database()
    with monitor_on(broker, database) as pages:
        pages.limit("Annabel", 60)
        with device_on(broker, off, "off"):
            pass
        with device_on(None, off, "off") as offline:
            offline.practise("Annabel")
            kept = offline.practise("Ben").session
        with device_on(broker, on, "on", repeating("squat", 2)) as device:
            pages.whole(device.practise("Annabel", record=True).session)
            teach = eventually(lambda: re.search(r"/recordings/\w+/teach", pages.text("/lessons")))
            pages.post(teach[0], 303, name="her squat", kind="poses")
            (checksum,) = re.findall(r"/lessons/(\w{64})", pages.text("/lessons"))
            pages.post(f"/lessons/{checksum}/send", device="on")
            backup = pages.backup()

            answer = pages.delete("annabel")
            assert "catch up when they next connect: off" in answer
            assert "Delete the lesson her squat" in answer
            assert files_with("Annabel", on, Path(database)) == []
            pages.post("/lessons/delete", 303, checksum=checksum)
            assert "her squat" not in device.station.choices[1]
            assert list(on.glob("lessons/*")) == []

        assert files_with("Annabel", off) != []
        with device_on(broker, off, "off") as device:
            pages.whole(kept)
            eventually(lambda: not files_with("Annabel", off))
        assert pages.restore(backup) == [
            "Restored nothing new.",
            "Left out, as deleted here: 1 session, 1 recording, 1 learner, 1 prescription, "
            "1 lesson version.",
        ]
        assert (pages.learners(), list(pages.sessions())) == (["Ben"], [kept])
        assert "her squat" not in pages.text("/lessons")


def test_the_lists_put_a_passed_limit_first_and_name_one_unwatched(broker, pages, tmp_path):
    take = repeating("squat", 2)
    take.confidence[:30] = 0.5
    pages.limit("Anna", 60)
    with device_on(broker, tmp_path / "state", take=take) as device:
        summary = device.practise("Anna")
    limit, listed = summary.limits["left_knee_flexion"], pages.whole(summary.session)
    assert limit.worst_excess == pytest.approx(40, abs=5)
    passed = (
        f"left knee flexion was passed 2 times, by up to {limit.worst_excess:.0f}°, "
        f"for {limit.seconds_past:.1f} s"
    )
    assert passed in listed["limits_passed"]
    for text in (pages.text("/sessions"), pages.text("/learner", name="Anna")):
        assert text.index(passed) < text.index(f"/sessions/{summary.session}")
        assert "Prescription: knee flexion at most 60°" in text
        assert f"could not be watched for {limit.seconds_unwatched:.1f} s" in text
