"""The errors that Explorer raises on purpose."""


class InputError(ValueError):
    """Something that the user can put right. The message names the cause."""


class Cancelled(Exception):
    """Raised inside a job, from its progress callback, when nobody wants its answer any more."""
