"""Rotation matrices, shaped (..., 3, 3), which act on column vectors."""

import numpy as np
from numpy.typing import ArrayLike

from kinecoach.motion.skeleton import Array


def about(axis: str, degrees: ArrayLike) -> Array:
    """Return the right-handed rotations (..., 3, 3) about "x", "y" or "z" by these angles."""
    angle = np.radians(np.asarray(degrees, dtype=np.float64))
    i = "xyz".index(axis)
    j, k = (i + 1) % 3, (i + 2) % 3
    matrix = np.zeros((*angle.shape, 3, 3))
    matrix[..., i, i] = 1
    matrix[..., j, j] = matrix[..., k, k] = np.cos(angle)
    matrix[..., k, j] = np.sin(angle)
    matrix[..., j, k] = -matrix[..., k, j]
    return matrix


def from_vector(degrees: Array) -> Array:
    """Return the rotations about the vectors (..., 3) by their lengths (Rodrigues' formula)."""
    vector = np.radians(degrees)
    angle = np.linalg.norm(vector, axis=-1)[..., None, None]
    cross = np.cross(np.eye(3), vector[..., None, :])
    matrix: Array = (
        np.eye(3)
        + np.sinc(angle / np.pi) * cross
        + np.sinc(angle / (2 * np.pi)) ** 2 / 2 * (cross @ cross)
    )
    return matrix
