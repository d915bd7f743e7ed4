"""The error that users are meant to read."""


class InputError(Exception):
    """Bad input or usage. The message is one line that names the cause; commands exit with 2."""
