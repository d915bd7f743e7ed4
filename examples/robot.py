"""A simulated robot for the built-in task `lid-and-box`. It needs only paho-mqtt.

    python examples/robot.py HOST PORT DEVICE

When the learner nudges its empty arm, it fetches a box. A real robot's program does the same:
it listens for steps, and says several times a second what it is doing.
"""

import json
import sys
import time

import paho.mqtt.client as mqtt

FETCHING = 2.0  # seconds
ARM, SHELF = (-0.1, 1.15, 0.7), (0.1, 1.3, 0.9)  # room coordinates, metres

host, port, device = sys.argv[1:]
topic, nudged_at = f"kinecoach/v1/{device}", None


def on_message(_client, _data, message):
    global nudged_at
    event = json.loads(message.payload)
    if event["type"] == "step" and event["step"] == "nudge the arm" and not event.get("replayed"):
        nudged_at = time.monotonic() if event["state"] == "done" else None


client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
client.on_connect = lambda *_: client.subscribe(f"{topic}/events", qos=1)
client.on_message = on_message
client.connect(host, int(port))
client.loop_start()

while True:
    done = 0 if nudged_at is None else min((time.monotonic() - nudged_at) / FETCHING, 1)
    away = 1 - abs(2 * done - 1)
    arm = [here + away * (there - here) for here, there in zip(ARM, SHELF, strict=True)]
    signals = {"robot_moving": 0 < done < 1, "box_placed": done == 1, "arm": arm}
    client.publish(f"{topic}/signals", json.dumps(signals))
    time.sleep(0.1)
