"""Making sure that Ctrl-C is heard."""

import sys
from _thread import interrupt_main
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer

RETRY_SECONDS = 0.02  # one raised at once would be lost in the same place


@contextmanager
def interrupts_repeated() -> Iterator[None]:
    """Python drops one that comes during a callback or a finaliser, as many do while Numba loads or compiles a loop."""
    usual, retries = sys.unraisablehook, list[Timer]()

    def hook(dropped: sys.UnraisableHookArgs) -> None:
        if issubclass(dropped.exc_type, KeyboardInterrupt):
            retries.append(Timer(RETRY_SECONDS, interrupt_main))
            retries[-1].start()
        else:
            usual(dropped)

    sys.unraisablehook = hook
    try:
        yield
    finally:
        sys.unraisablehook = usual
        for retry in retries:
            retry.cancel()
