"""Reading files in a process with little memory and time, where a crash or a hang cannot take the tests with it."""

import json
import logging
import subprocess
import sys
import warnings

SPARE_MEMORY, SECONDS = 300_000_000, 20


def read_capped(jobs, seconds=SECONDS):
    """For each (reader's name, path): "" if it was read, or the message of its `InputError`."""
    jobs = [(reader, str(path)) for reader, path in jobs]
    ran = subprocess.run(
        [sys.executable, __file__, str(seconds)], input=json.dumps(jobs), capture_output=True, text=True, check=False
    )
    messages = [json.loads(line) for line in ran.stdout.splitlines()]
    assert (ran.returncode, ran.stderr) == (0, ""), f"{jobs[len(messages) :][:1]}: {ran.stderr[-2000:]}"
    return messages


def main():
    import resource

    import psutil

    import auricle.io.formats.ply
    import auricle.io.meshes

    assert not {"cvista", "trimesh"} & sys.modules.keys(), "reading PLY loads a heavy library"
    # Libraries take address space too, so they are loaded before it is capped.
    import auricle.io.formats.stl
    import auricle.io.formats.vtk
    import auricle.io.outlines_images
    from auricle.io.archives import read_arrays
    from auricle.io.landmarks import read_landmarks
    from auricle.io.outlines import read_outlines
    from auricle.io.tables import read_table

    readers = {"mesh": auricle.io.meshes.read_shape, "arrays": read_arrays, "table": read_table}
    readers |= {"landmarks": read_landmarks, "outlines": read_outlines}
    logging.disable()
    warnings.simplefilter("error", RuntimeWarning)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (int(sys.argv[1]),) * 2)
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + SPARE_MEMORY,) * 2)
    for reader, path in json.load(sys.stdin):
        try:
            readers[reader](path)
            print('""', flush=True)
        except auricle.InputError as error:
            print(json.dumps(str(error)), flush=True)


if __name__ == "__main__":
    main()
