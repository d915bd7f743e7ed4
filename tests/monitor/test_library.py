"""No lesson takes another's place unasked. Through the pages, on SQLite and PostgreSQL."""

import re

import pytest

from harness.processes import eventually
from kinecoach.lesson.file import lesson_bytes
from kinecoach.lesson.text import plan_as_text
from kinecoach.link.messages import Record
from tests.monitoring import device_on, monitor_on
from tests.support import pose_lesson, repeating

FIRST, SECOND = pose_lesson("squat"), pose_lesson("squat", hold=1)


@pytest.fixture
def pages(mosquitto, new_database):
    with monitor_on(mosquitto.start(), new_database()) as pages:
        pages.post("/lessons/upload", 303, lesson_bytes(FIRST))
        yield pages


def in_use(pages):
    links = re.findall(r'href="/lessons/(\w+)">(.*?)<', pages.text("/lessons"))
    return {name: checksum for checksum, name in links}


def test_adding_or_teaching_under_a_name_in_use_must_be_asked_for(mosquitto, pages, tmp_path):
    pages.post("/lessons/upload", 303, lesson_bytes(FIRST))
    assert b"called poses already" in pages.post("/lessons/upload", 400, lesson_bytes(SECOND))
    with device_on(mosquitto.address, tmp_path / "state", take=repeating("squat", 2)) as device:
        device.station.obey(Record())
        teach = eventually(lambda: re.search(r"/recordings/\w+/teach", pages.text("/lessons")))[0]
    for name in ("poses", "running"):
        assert b"already" in pages.post(teach, 400, name=name, kind="poses")
    assert in_use(pages) == {"poses": FIRST.checksum}

    pages.post("/lessons/upload", 303, lesson_bytes(SECOND), replace="on")
    assert in_use(pages) == {"poses": SECOND.checksum}
    assert pages.get(f"/lessons/{FIRST.checksum}/file") == lesson_bytes(FIRST)


def test_a_stale_editor_undoes_nothing(pages):
    def save(status, old, new, **seen):
        plan = plan_as_text(FIRST.plan).replace(old, new)
        return pages.post(f"/lessons/{FIRST.checksum}/edit", status, plan=plan, **seen)

    def opened():
        return re.search(r'"latest" value="(\w+)"', pages.text(f"/lessons/{FIRST.checksum}"))[1]

    both_saw = opened()
    save(303, 'name = "squat"', 'name = "mine"', latest=both_saw)
    edited = in_use(pages)
    for seen in ({"latest": both_saw}, {}):
        assert b"changed since you opened" in save(400, 'name = "squat"', 'name = "yours"', **seen)
    assert in_use(pages) == edited != {"poses": FIRST.checksum}

    assert b"called running already" in save(400, 'name = "poses"', 'name = "running"')
    save(303, "", "", latest=opened())  # going back to an earlier version on purpose
    assert in_use(pages)["poses"] != edited["poses"]
