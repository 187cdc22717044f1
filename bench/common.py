"""What the benchmarks of a game's side share."""

import contextlib
import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/support"))
from harness import Lab, built  # noqa: E402


@contextlib.contextmanager
def new_lab():
    """With a home of its own, so that neither the layer nor the driver has anything cached."""
    with tempfile.TemporaryDirectory() as folder:
        lab = Lab(Path(folder), os.environ.get("DISPLAY", ""))
        (lab.home / ".cache").mkdir()  # NVIDIA's driver keeps nothing without it
        del lab.env["MESA_SHADER_CACHE_DIR"]
        # Otherwise glibc hands a driver's command memory back after each frame, in some modes and not in others.
        lab.env["MALLOC_TRIM_THRESHOLD_"] = str(1 << 30)
        try:
            yield lab
        finally:
            lab.close()


def bottom_layer(*names):
    return {"VK_ADD_LAYER_PATH": str(built("bench")),
            "VK_INSTANCE_LAYERS": ":".join(f"VK_LAYER_TEST_{name}" for name in names)}


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def heading(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))
