"""Three-vectors as tuples. On so few numbers plain Python is several times faster than numpy."""

from math import acos, degrees, hypot, nan

Vector = tuple[float, float, float]
Axes = tuple[Vector, Vector, Vector]  # a body part's left, up and forward, as seen in the room

WITHIN = 1.0 - 1e-14  # rounding can put a unit vector's part just past 1


def axes_of(left: Vector, up: Vector) -> Axes:
    """Build a part's axes. `up` is kept exactly, since its long bone is the less noisy."""
    forward = direction((0.0, 0.0, 0.0), cross(left, up), 0.2)
    return cross(up, forward), up, forward


def local(vector: Vector, axes: Axes, outward: float) -> Vector:
    """Express a vector in these axes. With `outward` at -1, x points to the right."""
    (x, y, z), (left, up, ahead) = vector, axes
    return (
        outward * (x * left[0] + y * left[1] + z * left[2]),
        x * up[0] + y * up[1] + z * up[2],
        x * ahead[0] + y * ahead[1] + z * ahead[2],
    )


def bend(a: Vector, b: Vector) -> float:
    """Return the degrees between two unit vectors."""
    return degrees(acos((a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) * WITHIN))


def direction(start: Vector, end: Vector, shortest: float = 1e-4) -> Vector:
    """Return the unit vector between two points, or NaN if they are too close."""
    x, y, z = end[0] - start[0], end[1] - start[1], end[2] - start[2]
    length = hypot(x, y, z)
    return (x / length, y / length, z / length) if length > shortest else (nan, nan, nan)


def middle(a: Vector, b: Vector) -> Vector:
    return (a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
