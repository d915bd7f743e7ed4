"""Repeated movements: following their phase, and comparing each cycle with the experts."""
