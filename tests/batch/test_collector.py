import gc
import weakref

from auricle.batch.calls import attempt


class Knot:
    pass


def test_a_cycle_does_not_outlive_its_call():
    def task():
        knot = Knot()
        knot.itself = knot
        return weakref.ref(knot)

    gc.disable()  # as good as off, in a process that collects rarely
    try:
        assert attempt(task, [()], threads=1)[0]() is None
    finally:
        gc.enable()
