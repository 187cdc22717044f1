"""Compares what the headset was given with the ground truth."""

from collections import namedtuple

import numpy as np
from PIL import Image

from harness.game import find_markers, rotate

TOLERANCE = 2  # of 255: rounding
Limits = namedtuple("Limits", "tolerance most_different marker_pixels")
EXACT = Limits(TOLERANCE, 0.001, 1)
# Resampling moves each edge by a part of a pixel.
WARPED = Limits(32, 0.01, 2)


def compare(truth, result, path, ignored=False, limits=EXACT):
    """Returns a list of faults, and saves the truth, the result and their differing pixels side by side."""
    truth, result = truth[..., :3], result[..., :3]
    different = (np.abs(truth - result).max(axis=2) > limits.tolerance) & ~np.asarray(ignored)
    difference = np.where(different[..., None], (255, 0, 0), truth // 4)
    Image.fromarray(np.hstack([truth, result, difference]).astype(np.uint8)).save(path)

    faults = [f"{different.mean():.2%} of pixels differ"] if different.mean() > limits.most_different else []
    found = find_markers(result)
    for name, place in find_markers(truth).items():
        if name not in found:
            faults.append(f"the {name} marker is missing")
        elif (distance := np.linalg.norm(found[name] - place)) > limits.marker_pixels:
            faults.append(f"the {name} marker is {distance:.1f} pixels off")
    return [f"{path.stem}: {fault}" for fault in faults]


def in_view(eye, size, game_fov):
    """The pixels of an eye that look well inside the game's own view."""
    left, right, up, down = np.tan(eye[7:])
    x, y = np.meshgrid(np.linspace(left, right, size[0]), np.linspace(up, down, size[1]))
    rays = np.stack([x, y, -np.ones_like(x)], axis=2) @ np.array([rotate(eye[3:7], axis) for axis in np.eye(3)])
    return (np.abs(rays[..., :2]) < -rays[..., 2:] * 0.9 * np.tan(np.divide(game_fov, 2))).all(axis=2)


def compare_warped(truth, result, path, seen):
    """For an eye that is made from the game's one view, where `seen` by that."""
    return compare(truth * seen[..., None], result * seen[..., None], path, limits=WARPED)


def edges_of(picture):
    """The pixels that differ from one of their eight neighbours."""
    around = np.lib.stride_tricks.sliding_window_view(np.pad(picture, ((1, 1), (1, 1), (0, 0)), "edge"), (3, 3), (0, 1))
    return np.ptp(around, axis=(3, 4)).max(axis=2) > TOLERANCE


def _decode(encoded):
    return np.where(encoded > 0.04045, ((encoded + 0.055) / 1.055) ** 2.4, encoded / 12.92)


def _encode(light):
    return np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, light * 12.92)


def lay_over(hud, grey, linear):
    """A picture with straight alpha over a grey of 0 to 1, blended in linear light or on the encoded values."""
    colour, alpha = hud[..., :3] / 255, hud[..., 3:] / 255
    blended = (_decode(colour) if linear else colour) * alpha + grey * (1 - alpha)
    return np.rint(255 * (_encode(blended) if linear else blended)).astype(np.int32)


def adds_light(over_black, over_grey, grey):
    """Where a HUD gives more light than it hides, which straight alpha cannot hold."""
    through = (over_grey[..., :3] - over_black[..., :3]).max(axis=2) / grey
    return over_black[..., :3].max(axis=2) > 255 - through + TOLERANCE
