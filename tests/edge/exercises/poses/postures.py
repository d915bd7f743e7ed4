"""Exercises as a posture at rest and a pose, in degrees."""

from kinecoach.motion.skeleton import Joint
from kinecoach.sources.simulated.movements import EXERCISES, both_sides

SEATED = both_sides(hip_flexion=85, knee_flexion=90, shoulder_flexion=15, elbow_flexion=70)
ON_THE_BACK = {"trunk_flexion": -90} | both_sides(hip_flexion=48, knee_flexion=95)
SAGGING = {"trunk_flexion": 64} | both_sides(hip_flexion=-18, shoulder_flexion=72, elbow_flexion=80)
HIGH_PLANK = {"trunk_flexion": 68} | both_sides(shoulder_flexion=68, elbow_flexion=5)

ARM_RAISE = {"right_shoulder_abduction": 150, "right_shoulder_flexion": 0, "right_elbow_flexion": 8}
SQUAT = EXERCISES["squat"]
SIT_UP = ON_THE_BACK, {"trunk_flexion": -25} | both_sides(hip_flexion=113)
BRIDGE = ON_THE_BACK, {"trunk_flexion": -117} | both_sides(hip_flexion=0)
PUSH_UP = HIGH_PLANK, {"trunk_flexion": 84} | both_sides(shoulder_flexion=3, elbow_flexion=95)
PLANK = SAGGING, {"trunk_flexion": 78} | both_sides(hip_flexion=0, shoulder_flexion=86)
GETTING_UP = SEATED, both_sides(hip_flexion=0, knee_flexion=4)
JACK = {}, both_sides(shoulder_abduction=160, hip_abduction=18)

LEFT_ARM = range(Joint.ELBOW_LEFT, Joint.CLAVICLE_RIGHT)
RIGHT_ARM = range(Joint.ELBOW_RIGHT, Joint.HIP_LEFT)
