"""A hundred kills of the broker, the monitor and the device."""

import argparse
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from harness.processes import MonitorProcess, Mosquitto
from harness.soak import soak

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    chosen = parser.parse_args()
    with TemporaryDirectory() as name:
        mosquitto = Mosquitto(shutil.which("mosquitto") or "/usr/sbin/mosquitto", Path(name))
        process = MonitorProcess(mosquitto.address, Path(name, "monitor.sqlite"))
        try:
            happened, lost = soak(mosquitto, process, Path(name), chosen.rounds, chosen.seed)
        finally:
            process.kill()
            mosquitto.kill()
    print(f"Kills, and what was stored once and in order: {happened}")
    print(f"The oldest event that a kill cost was printed {1000 * lost:.0f} ms before it")
    raise SystemExit(lost > 0.1)
