"""What users may be told of an exception."""

import errno

from lookalike.errors import LookalikeError, Unavailable
from lookalike.logs import fields, log
from lookalike.store.database import disk_full

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def explain_failure(exception: Exception, **context: object) -> LookalikeError:
    """The rest goes to the log."""
    if isinstance(exception, LookalikeError):
        return exception
    log.error("unexpected error", exc_info=exception, extra=fields(**context))
    if isinstance(exception, OSError) and exception.errno in _NO_ROOM:
        return disk_full()
    if isinstance(exception, OSError) and exception.strerror:
        detail = f"The data folder cannot be used: {exception.strerror}"
        return Unavailable(detail, "storage_unavailable")
    if isinstance(exception, MemoryError):
        return Unavailable("The service ran out of memory", "out_of_memory")
    return LookalikeError("Something went wrong inside the service; its log has the cause")
