"""Pictures are integer arrays of height x width x RGBA, 0 to 255. Each function also takes a file's path."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image


def load_picture(picture):
    if isinstance(picture, np.ndarray):
        return picture.astype(np.int32)
    with Image.open(picture) as image:
        return np.asarray(image.convert("RGBA")).astype(np.int32)


def _different(a, b, tolerance, alpha):
    a, b = load_picture(a), load_picture(b)
    assert a.shape[:2] == b.shape[:2], f"the pictures' sizes differ: {a.shape[1::-1]} and {b.shape[1::-1]}"
    channels = 4 if alpha else 3
    return np.abs(a[..., :channels] - b[..., :channels]).max(axis=2) > tolerance


def different_fraction(a, b, tolerance=2, alpha=False):
    """The fraction of pixels in which some channel differs by more than `tolerance`."""
    return float(_different(a, b, tolerance, alpha).mean())


def assert_same_picture(seen, expected, fraction=0.001, tolerance=2, alpha=False):
    """On failure, saves the two pictures side by side with their differences and names the file."""
    different = _different(seen, expected, tolerance, alpha)
    if different.mean() <= fraction:
        return
    mask = np.repeat(different[..., None] * 255, 3, axis=2)
    sheet = np.hstack([load_picture(seen)[..., :3], load_picture(expected)[..., :3], mask])
    path = Path(tempfile.mkdtemp(prefix="unflat-difference-")) / "seen-expected-difference.png"
    Image.fromarray(sheet.astype(np.uint8)).save(path)
    raise AssertionError(f"{different.mean():.3%} of pixels differ, more than {fraction:.3%}: see {path}")


def find_colour(picture, colour, tolerance=8):
    """The centre (x, y) of the pixels of one RGB colour, from the top left corner of the picture; None if none."""
    rows, columns = np.nonzero(np.abs(load_picture(picture)[..., :3] - colour).max(axis=2) <= tolerance)
    return (float(columns.mean()) + 0.5, float(rows.mean()) + 0.5) if len(rows) else None
