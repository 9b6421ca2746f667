"""Errors whose message is meant for the user."""


class AuricleError(Exception):
    """The job could not be done. The message says why."""


class InputError(AuricleError, ValueError):
    """A file, mesh or option cannot be used. The message names it and the cause."""
