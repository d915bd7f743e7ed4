"""`run --screen` in a real browser."""

import re
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

from playwright.sync_api import expect

from kinecoach.lesson.file import save_lesson
from kinecoach_monitor.mirror import Mirror
from tests.support import pose_lesson, repeating, saved

# Where on the front view, from 0 to 1 across, the pixels of a colour are on average.
MIDDLE_OF = """([red, green, blue]) => {
  const canvas = document.getElementById("front");
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  let count = 0, sum = 0;
  for (let i = 0; i < data.length; i += 4) {
    if (data[i] === red && data[i + 1] === green && data[i + 2] === blue) {
      count += 1;
      sum += (i / 4) % canvas.width;
    }
  }
  return count > 200 && sum / count / canvas.width;
}"""


def test_the_mirror_shows_the_cue_on_the_limb(page, tmp_path):
    save_lesson(pose_lesson("arms_out", "squat"), lesson := tmp_path / "x.lesson")
    low = repeating("arms_out", 1, faults={"right_shoulder_abduction": -30}, hold=7)
    options = "--source", saved(low, tmp_path / "low.csv"), "--screen", "--no-browser", "--mute"
    command = [sys.executable, "-m", "kinecoach", "run", lesson, *options]
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as run:
        page.goto(address := re.search(r"http://\S+", run.stderr.readline())[0])
        expect(page.locator("#cue")).to_have_text("Raise your right arm higher", timeout=15_000)
        assert page.evaluate(MIDDLE_OF, [255, 176, 0]) > 0.55  # on the right, as in a mirror
        assert page.evaluate(MIDDLE_OF, [61, 159, 224])
        expect(page.locator("#doing")).to_have_text("arms_out")
        expect(page.locator("#next")).to_have_text("Next: squat")
        expect(page.locator("#cue")).to_contain_text("The session has ended", timeout=15_000)
    assert run.returncode == 0
    assert all(url.startswith(address) for url in requests)


def test_other_sites_cannot_watch():
    with Mirror("en").serving() as address:
        for headers, status in (
            ({}, 200),
            ({"Host": "a.test"}, 403),
            ({"Origin": "http://a.test"}, 403),
        ):
            connection = HTTPConnection(urlsplit(address).netloc)
            connection.request("GET", "/", headers=headers)
            assert connection.getresponse().status == status
            connection.close()
