"""Measuring key-pose models on people whom they have not seen."""
