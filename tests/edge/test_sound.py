"""The real espeak-ng speaks; a script stands in for the loudspeaker and keeps what it is given."""

import time
import wave

import pytest

from kinecoach.events import Feedback
from kinecoach.sound import Voice


@pytest.fixture
def loudspeaker(tmp_path):
    def with_seconds(seconds):
        script = tmp_path / "play"
        script.write_text(
            f'#!/bin/sh\ncp "$1" "{tmp_path}/$(date +%s%N)-${{1##*/}}"\nexec sleep {seconds}\n'
        )
        script.chmod(0o755)
        return str(script)

    return with_seconds


def played(folder):
    return [path.stem.partition("-")[2] for path in sorted(folder.glob("*.wav"))]


def cue(kind, text=""):
    return Feedback(t=0, kind=kind, text=text)


def wait_for_sound(folder):
    while not played(folder):
        time.sleep(0.01)


@pytest.mark.parametrize(
    ("language", "text"), [("en", "--version; Bend it"), ("de", "Beuge die Füße")]
)
def test_a_tone_and_then_speech(program, loudspeaker, tmp_path, language, text):
    program("espeak-ng")
    voice = Voice(loudspeaker(0), language)
    voice.hear(cue("corrective", text))
    voice.close()
    assert played(tmp_path) == ["corrective", "speech"]
    with wave.open(str(next(tmp_path.glob("*speech.wav")))) as speech:
        assert 0.7 < speech.getnframes() / speech.getframerate() < 5


def test_a_stale_cue_is_dropped(loudspeaker, tmp_path):
    voice = Voice(loudspeaker(2), "en")
    voice.hear(cue("corrective"))
    wait_for_sound(tmp_path)
    voice.hear(cue("reinforcing"))
    voice.close()
    assert played(tmp_path) == ["corrective"]


def test_danger_cuts_in(loudspeaker, tmp_path):
    voice = Voice(loudspeaker(2), "en")
    voice.hear(cue("corrective"))
    wait_for_sound(tmp_path)
    voice.hear(cue("danger"))
    voice.hear(cue("reinforcing"))
    voice.close()
    assert played(tmp_path) == ["corrective", "danger"]
