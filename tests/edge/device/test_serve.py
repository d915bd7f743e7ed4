"""`kinecoach serve`, commanded by a plain MQTT client or from its own screen."""

import json
import re
import subprocess
import time
from base64 import b64encode
from contextlib import contextmanager

from playwright.sync_api import expect

from harness.processes import KINECOACH
from kinecoach.lesson.file import lesson_bytes
from kinecoach.sources.simulated import SimulatedLearner
from tests.support import events_in, impatient, listening, pose_lesson, repeating, saved

LESSON = b64encode(lesson_bytes(pose_lesson("squat"))).decode()


@contextmanager
def serving(folder, learner, *options, settings=""):
    take = saved(learner, folder / "take.csv")
    command = [*KINECOACH, "serve", "--source", take, "--device", "gym", "--mute", *options]
    command += impatient(folder, settings)
    with subprocess.Popen([*map(str, command)], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()
    assert process.returncode == 0


def commander(client, received):
    def ask(name, retain=False, expires=30, **fields):
        command = {"id": name, "expires": time.time() + expires} | fields
        client.publish("kinecoach/v1/gym/cmd", json.dumps(command), 1, retain).wait_for_publish()
        if retain:
            return None
        reply = json.loads(received.get(timeout=20)[1])
        assert reply["id"] == name
        return reply["error"]

    return ask


def test_commands_and_their_refusals(mosquitto, tmp_path):
    broker, learner = mosquitto.start(), repeating("squat", 20)
    with listening(broker, "reply") as replies, listening(broker, "health") as (_, health):
        ask = commander(*replies)
        ask("old", retain=True, do="start", lesson="running")
        with serving(tmp_path, learner, "--broker", broker):
            health.get(timeout=20)
            assert "nothing is under way" in ask("1", do="stop")
            assert "expired" in ask("2", do="start", lesson="running", expires=-1)
            assert "no lesson" in ask("3", do="start", lesson="../poses")
            assert "cut off" in ask("4", do="install", lesson=LESSON[:4000])
            assert "format" in ask("5", do="format")
            assert ask("6", do="install", lesson=LESSON) is None
            assert ask("7", do="start", lesson="poses") is None
            assert "under way" in ask("8", do="install", lesson=LESSON)
            assert "used before" in ask("1", do="stop")
            assert ask("9", do="stop") is None
        health.queue.clear()
        with serving(tmp_path, learner, "--broker", broker):
            assert json.loads(health.get(timeout=20)[1])["state"] == "idle"
            assert "used before" in ask("7", do="start", lesson="poses")
            assert ask("10", do="start", lesson="poses") is None


def test_with_no_network_a_learner_starts_and_walking_away_ends_it(page, tmp_path):
    (state := tmp_path / "state").mkdir()
    limits = {"Anna": {"limits": {"left_knee_flexion": {"max": 50}}}}
    (state / "learners.json").write_text(json.dumps({"version": 1, "prescriptions": limits}))
    learner = SimulatedLearner().run(4).leave(56).record()
    options = "--screen", "--no-browser"
    with serving(tmp_path, learner, *options, settings="idle_seconds = 1") as device:
        page.goto(re.search(r"http://\S+", device.stdout.readline())[0])
        page.get_by_role("button", name="Anna").click()
        page.get_by_role("button", name="Start").click()
        expect(page.locator("#cue")).to_contain_text("past your limit", timeout=20_000)
        expect(page.locator("#cue")).to_contain_text("The session has ended", timeout=20_000)
        expect(page.get_by_role("button", name="Start")).to_be_visible()
        expect(page.get_by_label("Your name")).to_have_value("")


def test_a_recorded_session_replays_to_the_same_events(kinecoach, tmp_path):
    def events(*options):
        output = kinecoach("run", "running", "--fast", "--json", "--source", *options).stdout
        return [one | {"session": "", "tracker": ""} for one in events_in(output)]

    live = events("simulated", "--record", tmp_path / "take.csv")
    assert len(live) > 15
    assert events(tmp_path / "take.csv") == live
