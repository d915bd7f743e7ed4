"""The device side of kinecoach: all that teaching and coaching need."""
