"""Sessions with their I/O: frames come in, and events go to sound, screen, files and the link."""
