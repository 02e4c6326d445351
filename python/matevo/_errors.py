"""What matevo raises."""


class Error(Exception):
    """A job or a device failed. The message is the command's."""


class BadInput(Error, ValueError):
    """A config, file or argument was refused."""


class MatevoWarning(UserWarning):
    """What the command prints as a warning."""


Error.__module__ = BadInput.__module__ = MatevoWarning.__module__ = "matevo"
