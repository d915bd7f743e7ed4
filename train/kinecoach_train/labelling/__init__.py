"""A local page for marking attempts in recordings."""
