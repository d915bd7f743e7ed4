"""From frames to events: the coach, its cues and its summary."""
