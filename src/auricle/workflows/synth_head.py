"""A made-up head as a mesh file."""

from pathlib import Path

from auricle.io.meshes import require_mesh_name, write_surface
from auricle.synth.heads import MadeUpHead, draw_head
from auricle.workflows.single_file import keeping_earlier, require_free


def synth_head(out: str | Path | None = None, *, seed: int = 0, torso: bool = True) -> MadeUpHead:
    """A watertight head wearing made-up ears, in mm and in its interaural frame, with its true microphone positions."""
    if out is not None:
        require_mesh_name(out)
        require_free(out)
    head = draw_head(seed, torso)
    if out is not None:
        with keeping_earlier(out):
            write_surface(out, head.surface)
    return head
