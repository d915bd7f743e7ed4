"""A coach's work in a real browser, with a real broker, monitor and device."""

import re
import subprocess

import pytest
from playwright.sync_api import expect

from harness.processes import KINECOACH, eventually
from tests.support import repeating, saved

ANNA = "=Anna <b>&amp;/#"
expect.set_options(timeout=20_000)


@pytest.fixture
def device(mosquitto, monitor, tmp_path):
    """It sees somebody squat twice in every session."""
    take = saved(repeating("squat", 2), tmp_path / "take.csv")
    options = "--source", take, "--device", "gym", "--state", tmp_path / "state", "--mute"
    command = [*KINECOACH, "serve", "--broker", str(mosquitto.start()), *options]
    monitor.start()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        yield process
        process.kill()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def fits_a_phone(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_record_teach_prescribe_start_review_and_delete(device, monitor, page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(monitor.page)
    page.get_by_role("link", name="gym").click()
    page.get_by_label("Title").fill("squats")
    press(page, "Record")
    expect(page.locator("#recorded")).to_be_visible()
    page.get_by_role("link", name="Lessons").click()
    press(page, "Teach")
    expect(page.locator("main")).to_contain_text("Routine: pose_1 ×2")
    plan = page.get_by_label("plan")
    plan.fill(plan.input_value().replace('name = "pose_1"', 'name = "<i>squat"'))
    press(page, "Save and check")
    press(page, "Send to the device")
    expect(page.locator(".done")).to_have_text("Installed on gym.")
    assert fits_a_phone(page)

    page.get_by_role("link", name="Learners").click()
    page.get_by_label("New learner").fill(ANNA)
    press(page, "Write a prescription")
    page.get_by_label("Prescription").fill("limits.left_knee_flexion.max = 70")
    press(page, "Save")
    expect(page.locator(".done")).not_to_contain_text("not reached")

    page.goto(f"{monitor.page}/devices/gym")
    page.get_by_label("Learner").fill(ANNA.lower())
    page.get_by_label("Lesson").select_option("squats")
    page.get_by_label("Keep a recording").check()
    press(page, "Start")
    expect(page.locator("#cue")).to_contain_text("past your limit")
    expect(page.locator("#lines")).to_contain_text("<i>squat: score")
    assert fits_a_phone(page)
    eventually(lambda: [one for one in monitor.sessions() if one["complete"]])

    page.get_by_role("link", name="Sessions", exact=True).click()
    assert fits_a_phone(page)
    assert f"'{ANNA}".encode() in monitor.request("/sessions.csv")[1]
    page.get_by_role("link", name=re.compile(r"^20\d\d-")).click()
    expect(page.locator("main")).to_contain_text("limit on left knee flexion was passed 2 times")
    eventually(lambda: page.eval_on_selector_all("img", "all => all.every((i) => i.naturalWidth)"))
    assert fits_a_phone(page)
    recording = page.get_by_role("link", name="Skeleton recording").get_attribute("href")
    assert monitor.request(recording)[1].count(b"\n") == len(repeating("squat", 2)) + 1

    page.get_by_role("link", name=ANNA).click()
    expect(page.locator("table").last).to_contain_text("left knee flexion")
    eventually(lambda: page.locator("img").evaluate("(one) => one.naturalWidth"))
    assert fits_a_phone(page)
    page.get_by_label("New name").fill(f"{ANNA} Berg")
    press(page, "Rename")
    expect(page.locator("h1")).to_have_text(f"{ANNA} Berg")
    page.get_by_label("Type the name").fill(f"{ANNA} Berg")
    press(page, "Delete the learner and all their data")
    expect(page.locator("main")).to_contain_text("Nobody yet")
    assert (monitor.sessions(), monitor.request(recording)[0]) == ([], 404)


def test_pages_say_what_to_do_when_something_is_gone(device, mosquitto, monitor, page):
    page.goto(monitor.page)
    expect(page.locator(".badge")).to_have_text("idle")
    device.kill()
    expect(page.locator(".card")).to_contain_text("Check its power")
    mosquitto.kill()
    expect(page.locator("#trouble")).to_contain_text("Check that it is running")
    monitor.kill()
    expect(page.locator("#unreachable")).to_be_visible()
