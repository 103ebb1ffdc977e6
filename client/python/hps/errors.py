"""What the package raises."""


class Error(Exception):
    """The daemon could not do what was asked."""


class Unavailable(Error):
    """The daemon cannot do it for now, as when its disk is full."""


class NoDaemon(Unavailable, ConnectionError):
    """No daemon answers."""


class InvalidInput(Error, ValueError):
    """The input cannot work. The message starts with its path."""


class NotFound(Error, LookupError):
    """There is no such study or trial."""


class Conflict(Error):
    """The request does not fit the present state, as when the study is paused."""


class StudyOver(Error):
    """The study has no more trials to give."""


class Pruned(BaseException):
    """Ends a trial early: `Trial.report` raises it, and so may you.

    It is no Exception, so that it passes through a training loop's `except Exception`.
    """


ERRORS_BY_CODE: dict[int, type[Error]] = {
    -32602: InvalidInput,
    -32000: Unavailable,
    -32001: NotFound,
    -32002: Conflict,
    -32003: StudyOver,
}
