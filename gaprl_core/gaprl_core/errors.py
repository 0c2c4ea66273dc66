"""Errors whose message is one line that names the cause and the remedy."""


class GaprlError(Exception):
    """Base of every error that gaprl raises on purpose."""


class InputError(GaprlError):
    """A file, field or option that the user can correct. The command line exits 2."""
