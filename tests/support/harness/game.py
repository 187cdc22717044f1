"""The test game, and the ground truth that it draws without the layer."""

import ctypes

import json
import re

import numpy as np

from .paths import built
from .pictures import load_picture

MARKERS = {"red": (1, 0, 0), "green": (0, 1, 0), "blue": (0, 0, 1), "magenta": (1, 0, 1), "yellow": (1, 1, 0),
           "cyan": (0, 1, 1)}


def _words(switches):
    return [f"{name}={','.join(map(str, value)) if isinstance(value, (list, tuple)) else value}"
            for name, value in switches.items()]


def game_command(switches="", **more):
    """`switches` is text such as "sky=box post=bloom"; tests/support/game/switches.def lists them."""
    return [built("tests/support/game/test-game"), *switches.split(), *_words(more)]


def hash_of(shader):
    code = built(f"tests/support/game/shaders/{shader}.spv").read_bytes()
    xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    xxh3.restype = ctypes.c_uint64
    return f"{xxh3(code, ctypes.c_size_t(len(code))):016x}"


def figures(game):
    """What an ended game has printed with `timings=on`, and what a benchmark's layer has."""
    return {key: value for line in re.findall(r'^\{".*', game.output, re.MULTILINE)
            for key, value in json.loads(line).items()}


def multiply(a, b):
    """The product of two quaternions."""
    a, b = np.asarray(a), np.asarray(b)
    return np.append(a[3] * b[:3] + b[3] * a[:3] + np.cross(a[:3], b[:3]), a[3] * b[3] - a[:3] @ b[:3])


def conjugate(quaternion):
    return np.asarray(quaternion) * (-1, -1, -1, 1)


def rotate(quaternion, vector):
    return multiply(multiply(quaternion, [*vector, 0]), conjugate(quaternion))[:3]


def orientation(yaw, pitch, roll):
    """From degrees, in the order of the mock runtime's `head`."""
    halves = np.radians([yaw, pitch, roll]) / 2
    (y, x, z), (cos_y, cos_x, cos_z) = np.sin(halves), np.cos(halves)
    return multiply(multiply((0, y, 0, cos_y), (x, 0, 0, cos_x)), (0, 0, z, cos_z))


def eyes_of(frame):
    """The `eye` switch for each view of a dump's frame.json."""
    back = conjugate(frame["origin"]["orientation"])
    return [[*rotate(back, np.subtract(view["position"], frame["origin"]["position"])),
             *multiply(back, view["orientation"]), *view["fov"]] for view in frame["views"]]


def project(place, eye, size):
    """Where in a picture of that size the eye sees a place, which is given from the game's camera."""
    left, right, up, down = np.tan(eye[7:])
    x, y, z = rotate(conjugate(eye[3:7]), np.subtract(place, eye[:3]))
    return np.multiply(size, ((x / -z - left) / (right - left), (up - y / -z) / (up - down)))


def draw_truth(lab, switches, size, *shots):
    """A picture of `size` (width, height) for each shot: a dictionary of switches such as time, part and eye."""
    paths = [lab.folder / f"truth{len(lab.processes)}-{i}.png" for i in range(len(shots))]
    words = [word for shot, path in zip(shots, paths) for word in ("+", *_words({**shot, "png": path}))]
    lab.flat([*game_command(switches, size=size), *words[1:]])
    return [load_picture(path) for path in paths]


def find_markers(picture):
    """The centre (x, y) of each marker in sight. They are found by hue, since passes may dim or lighten them."""
    rgb = load_picture(picture)[..., :3]
    found = {}
    for name, colour in MARKERS.items():
        lit = np.array(colour, bool)
        rows, columns = np.nonzero((rgb[..., lit].min(axis=2) > 150) & (rgb[..., ~lit].max(axis=2) < 70))
        if len(rows) >= 4:
            found[name] = np.array([columns.mean(), rows.mean()]) + 0.5
    return found
