"""`kinecoach label` in a real browser."""

import json
import re
import signal
import subprocess
from contextlib import contextmanager
from functools import partial
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from harness.processes import KINECOACH
from kinecoach.sources.simulated import SimulatedLearner
from kinecoach_train.datasets import read_dataset
from kinecoach_train.datasets.label_table import read_label_table
from tests.support import saved

NAME = "<b>squat</b>"


def record(folder, name):
    learner = SimulatedLearner(seed=len(name))
    for _ in range(3):
        learner.stand(1).exercise("squat")
    saved(learner.stand(1).record(), folder / f"{name}_1.csv")


@contextmanager
def labelling(folder, port=0):
    command = [*KINECOACH, "label", folder, "--no-browser", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 0


@pytest.fixture
def address(tmp_path):
    for name in ("anna", "ben"):
        record(tmp_path, name)
    with labelling(tmp_path) as address:
        yield address


def press_on(page, *keys, then):
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#status")).to_have_text(then, timeout=20_000)


def marks_in(folder):
    table = read_label_table(folder / "labels.csv")
    return {name: [round(mark.time) for mark in entry.marks] for name, entry in table.items()}


def test_marking_from_the_keyboard(address, page, tmp_path):
    page.goto(address)
    press = partial(press_on, page)
    press(then="3 proposals")
    page.fill("#new-pose", NAME)
    press(
        "Enter",
        "Shift+ArrowRight",
        "Shift+ArrowRight",
        "ArrowRight",
        "1",
        then="Saved 1 in labels.csv",
    )
    expect(page.locator("#marks")).to_contain_text(f"2.03 s {NAME}")
    press("p", then="2 proposals")
    press("ArrowDown", "Enter", "Enter", then="Saved 3 in labels.csv")
    press("Delete", then="Saved 2 in labels.csv")
    press("u", then="Saved 3 in labels.csv")
    press("]", then="3 proposals")
    press("a", then="Saved 3 in labels.csv")
    page.reload()
    press(then="0 proposals")

    table = read_label_table(tmp_path / "labels.csv")
    assert [(name, entry.person) for name, entry in table.items()] == [
        ("anna_1.csv", "anna"),
        ("ben_1.csv", "ben"),
    ]
    for entry in table.values():
        assert [mark.time for mark in entry.marks] == pytest.approx([2.1, 5.3, 8.5], abs=0.2)
        assert {(mark.pose, mark.kind) for mark in entry.marks} == {(NAME, "climax")}


def test_a_second_tab_and_an_editor_lose_nothing(address, page, tmp_path):
    second = page.context.browser.new_page()
    for tab in (page, second):
        tab.goto(address)
        press_on(tab, then="3 proposals")
    press_on(page, "ArrowDown", "Enter", then="Saved 1 in labels.csv")
    with (tmp_path / "labels.csv").open("a") as table:
        table.write("ben_1.csv,Ben,squat,2.1,climax\nanna_1.csv,anna,squat,8.6,climax\n")
    press_on(second, "ArrowDown", "ArrowDown", "Enter", then="Saved 3 in labels.csv")
    assert marks_in(tmp_path) == {"anna_1.csv": [2, 5, 9], "ben_1.csv": [2]}
    press_on(page, "u", then="Saved 2 in labels.csv")
    assert marks_in(tmp_path) == {"anna_1.csv": [5, 9], "ben_1.csv": [2]}


def test_a_failed_save_waits_for_a_restart_and_reaches_its_own_recording(page, tmp_path):
    record(tmp_path, "ben")
    with labelling(tmp_path) as address:
        page.goto(address)
        press_on(page, then="3 proposals")
    press_on(page, "a", then="Not saved: kinecoach label does not answer")
    expect(page.locator("#unsaved")).to_contain_text("ben_1.csv: add")

    (other := tmp_path / ".other").mkdir()
    record(other, "ben")
    with labelling(other, port := urlsplit(address).port):
        press_on(page, then=re.compile("Not saved: .* another folder"))
    assert not (other / "labels.csv").exists()

    record(tmp_path, "anna")  # it now comes first in the list
    rows = "recording,person,pose,time,mark\nanna_1.csv,anna,squat,1,climax\n"
    (tmp_path / "labels.csv").write_text(rows)
    with labelling(tmp_path, port):
        press_on(page, then="Saved 3 in labels.csv")
    expect(page.locator("#unsaved")).to_be_hidden()
    assert {name: len(own) for name, own in marks_in(tmp_path).items()} == {
        "anna_1.csv": 1,
        "ben_1.csv": 3,
    }


def test_only_saying_so_makes_a_recording_empty(address, page, tmp_path):
    def trained_on():
        return [take.name for take in read_dataset(tmp_path)]

    page.goto(address)
    press = partial(press_on, page)
    press(then="3 proposals")
    press("ArrowDown", "Delete", then="2 proposals")
    assert not (tmp_path / "labels.csv").exists()
    press("a", then="Saved 2 in labels.csv")
    press("]", then="3 proposals")
    press("a", then="Saved 3 in labels.csv")
    press("u", then="Saved 0 in labels.csv")
    assert trained_on() == [*marks_in(tmp_path)] == ["anna_1.csv"]
    press("e", then="Saved as holding no attempt in labels.csv")
    assert trained_on() == ["anna_1.csv", "ben_1.csv"]


def test_train_leaves_out_a_row_without_a_mark(kinecoach, tmp_path):
    for name in ("anna", "ben"):
        record(tmp_path, name)
    rows = "recording,person,pose,time,mark\nanna_1.csv,anna,squat,2.1,climax\nben_1.csv,ben,,,\n"
    (tmp_path / "labels.csv").write_text(rows)
    options = "--kind", "relevance", "--steps", 10, "--hold-out", "none", "-o", tmp_path / "model"
    result = kinecoach("train", tmp_path, *options)
    assert "Training on anna\n" in result.stdout
    assert "ben_1.csv has no marks, and is left out" in result.stderr


def test_other_sites_and_bad_marks_are_refused(address, tmp_path):
    def answer(method, path, body=None, **headers):
        connection = HTTPConnection(urlsplit(address).netloc)
        connection.request(method, path, body, headers)
        return connection.getresponse()

    query = f"?workbench={json.load(answer('GET', '/api/overview'))['workbench']}&recording="
    assert answer("GET", "/api/overview", Host="other.example").status == 400
    assert answer("POST", f"/api/marks{query}anna_1.csv", b'[{"person": "a"}]').status == 405
    assert answer("PUT", f"/api/marks{query}anna_1.csv", b'[{"person": ""}]').status == 400
    assert answer("GET", f"/api/recording{query}../anna_1.csv").status == 404
    assert not (tmp_path / "labels.csv").exists()
