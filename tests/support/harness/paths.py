"""Where the source and the build under test are. TEST_BUILD names another build, such as one with sanitizers."""

import os
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("TEST_BUILD", SOURCE / "build")).resolve()
UNFLAT = BUILD / "cli/unflat"


def built(relative):
    """A file of the build tree, which must be there."""
    path = BUILD / relative
    assert path.exists(), f"{path} has not been built"
    return path
