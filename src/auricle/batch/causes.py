"""What lies behind an error that was reworded on its way up."""

import errno

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def causes(error: BaseException) -> list[BaseException]:
    """The error, and each that led to it, even one that `raise ... from None` hides."""
    found = [error]
    while (earlier := found[-1].__cause__ or found[-1].__context__) and earlier not in found:
        found.append(earlier)
    return found


def interrupted(error: BaseException) -> bool:
    """Whether Ctrl-C is behind it. One that comes during a compiled loop can come out as a SystemError."""
    return any(isinstance(each, KeyboardInterrupt) for each in causes(error))


def full_disk(error: BaseException) -> OSError | None:
    """The system's own error, if a full disk, a quota or a limit on a file's size is behind this one."""
    return next((each for each in causes(error) if isinstance(each, OSError) and each.errno in NO_ROOM), None)
