"""The lessons that ship, by name. The Makefile rebuilds each of them."""

from pathlib import Path

PHYSIOTHERAPY = {
    "squat": "a deep squat, from standing",
    "hurdle-step": "lifting one knee high, as over a hurdle",
    "inline-lunge": "sinking with one foot ahead of the other",
    "side-lunge": "a lunge to one side",
    "sit-to-stand": "sitting down on a chair and getting up",
    "leg-raise": "raising a straight leg forward, standing",
    "shoulder-abduction": "raising a straight arm sideways, to overhead",
    "shoulder-extension": "taking a straight arm back",
    "shoulder-rotation": "turning the forearm down, with the elbow out at shoulder height",
    "shoulder-scaption": "raising a straight arm to shoulder height, between forward and sideways",
}
DESCRIPTIONS = PHYSIOTHERAPY | {
    "running": "running at 2.5 to 4.5 m/s",
    "lid-and-box": "closing a box together with a robot",
}
CREDITS = (
    "The ten exercises are fitted to seven people of UI-PRMD (Vakanski, Jun, Paul and Baker, "
    "Data 3(1):2, 2018; PDDL), and running to 16 runners of Fukuchi, Fukuchi and Duarte "
    "(PeerJ 5:e3298, 2017; CC BY 4.0)."
)
BUILT_IN = {name: Path(__file__).with_name(f"{name}.lesson") for name in DESCRIPTIONS}
