"""The errors that users are meant to read, and the exit codes that go with them."""

DONE, FAILED, BAD_INPUT, COULD_NOT_TELL = 0, 1, 2, 3


class SelfModelError(Exception):
    """A failure whose message is one line that names the cause and the fix."""

    exit_code = FAILED


class BadInput(SelfModelError, ValueError):
    """A file, argument or call that cannot be used."""

    exit_code = BAD_INPUT


class CouldNotTell(SelfModelError):
    """The evidence does not support an answer."""

    exit_code = COULD_NOT_TELL
