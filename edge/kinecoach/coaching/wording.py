"""What the coach says."""

from kinecoach.motion.faults import Fault

# By angle without its side: the body part, and what to say when it is too small or too large.
_ADVICE = {
    "knee_flexion": ("{side} knee", "Bend your {side} knee more", "Bend your {side} knee less"),
    "hip_flexion": ("{side} hip", "Bend your {side} hip more", "Bend your {side} hip less"),
    "hip_abduction": (
        "{side} leg",
        "Move your {side} knee further out",
        "Bring your {side} knee further in",
    ),
    "hip_rotation": ("{side} leg", "Turn your {side} knee out", "Turn your {side} knee in"),
    "ankle_dorsiflexion": (
        "{side} ankle",
        "Point your {side} foot less",
        "Point your {side} foot more",
    ),
    "shoulder_flexion": (
        "{side} arm",
        "Bring your {side} arm further forward",
        "Bring your {side} arm further back",
    ),
    "shoulder_abduction": (
        "{side} arm",
        "Move your {side} arm further out to the side",
        "Bring your {side} arm closer in",
    ),
    "shoulder_elevation": ("{side} arm", "Raise your {side} arm higher", "Lower your {side} arm"),
    "shoulder_rotation": (
        "{side} arm",
        "Turn your {side} forearm outward",
        "Turn your {side} forearm inward",
    ),
    "elbow_flexion": (
        "{side} elbow",
        "Bend your {side} elbow more",
        "Straighten your {side} elbow",
    ),
    "trunk_flexion": ("back", "Lean further forward", "Lean further back"),
    "trunk_side_bend": ("back", "Lean more to your left", "Lean more to your right"),
    "trunk_rotation": ("chest", "Turn your chest to the left", "Turn your chest to the right"),
}

MOMENTS = {
    "": "",
    "swing": " as it swings through",
    "stance": " while that foot is on the ground",
    "forward": " as it swings forward",
    "back": " as it swings back",
    "push_off": " as you push off",
    "turn": " at the turning point",
    "raised": "",  # of an arm at about shoulder height or above, moving in its own plane
}

# Where the moment calls for other words: (angle, moment, is too large).
_AT_MOMENT = {
    ("knee_flexion", "swing", False): "Bend your {side} knee more{moment}, to lift your foot",
    ("hip_flexion", "forward", False): "Lift your {side} knee higher{moment}",
    ("hip_flexion", "forward", True): "Lift your {side} knee less{moment}",
    ("hip_flexion", "push_off", False): "Don't let your {side} leg trail so far{moment}",
    ("hip_flexion", "push_off", True): "Reach your {side} leg further back{moment}",
    ("shoulder_flexion", "raised", False): "Raise your {side} arm higher",
    ("shoulder_flexion", "raised", True): "Lower your {side} arm",
    ("shoulder_abduction", "raised", False): "Raise your {side} arm higher",
    ("shoulder_abduction", "raised", True): "Lower your {side} arm",
}

OFF_PACE = {
    -1: "You are much slower than this lesson's experts, so I am only measuring",
    1: "You are much faster than this lesson's experts, so I am only measuring",
}
NOBODY = "nobody in view"
NO_FRAMES = "no frames arrived"


def correction(fault: Fault) -> str:
    side, angle = _side_and_angle(fault.angle)
    too_large = fault.degrees > 0
    text = _AT_MOMENT.get(
        (angle, fault.moment, too_large), _ADVICE[angle][1 + too_large] + "{moment}"
    )
    return text.format(side=side, moment=MOMENTS[fault.moment])


def confirmation(angle_name: str) -> str:
    side, angle = _side_and_angle(angle_name)
    return f"Good, your {_ADVICE[angle][0].format(side=side)} is better now"


def _side_and_angle(name: str) -> tuple[str, str]:
    side, _, angle = name.partition("_")
    return ("", name) if name in _ADVICE else (side, angle)
