"""Averages over values of which some were not seen."""

import numpy as np


def mean_of(values: np.ndarray) -> np.ndarray:
    """The mean along the first axis of what is not NaN; NaN, without a warning, if nothing is."""
    count = np.isfinite(values).sum(axis=0)
    mean: np.ndarray = np.nansum(values, axis=0) * np.where(count, 1 / np.maximum(count, 1), np.nan)
    return mean
