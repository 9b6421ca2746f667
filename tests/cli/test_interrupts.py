import signal
import time

import auricle


def test_ctrl_c_that_python_drops_still_ends_the_command(run, monkeypatch):
    class Finalised:
        def __del__(self):
            raise KeyboardInterrupt

    def check(*_):
        Finalised()
        for _ in range(3000):
            time.sleep(0.01)
        return []

    monkeypatch.setattr(auricle, "check", check)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a run in the background starts deaf to it
    try:
        ran = run("check", "a.ply")
    finally:
        signal.signal(signal.SIGINT, before)
    assert ran.code == 130 and ran.err.startswith("Interrupted")
