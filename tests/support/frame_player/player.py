"""Drives frame-player, and makes its frames from the test game's ground truth."""

import itertools
import math
import subprocess
from dataclasses import dataclass

import numpy as np

from harness import built, load_picture

from .hud import encode

SCREEN, STEREO, CINEMA = range(3)
FOVS = ((-0.9, 0.75, 0.8, -0.85), (-0.75, 0.9, 0.8, -0.85))


def words(steps):
    """Steps, each a dictionary, as the arguments of frame-player or the test game."""
    def text(value):
        return ",".join(f"{x:.9g}" for x in np.ravel(value)) if np.ndim(value) else str(value)

    return [word for step in steps for word in ("+", *(f"{name}={text(value)}" for name, value in step.items()))][1:]


def head_views(yaw=0.0, position=(0, 0, 0)):
    """Both eyes of a head, eleven numbers each."""
    right = np.array([math.cos(yaw), 0, -math.sin(yaw)])
    return np.array([[*(position + side * right), 0, math.sin(yaw / 2), 0, math.cos(yaw / 2), *fov]
                     for side, fov in zip((-0.032, 0.032), FOVS)])


@dataclass
class Frame:
    """Both eyes: `colour` is 2 x height x width x RGBA, `inverse_depth` 1 / metres. `camera` is its world pose."""
    colour: np.ndarray
    inverse_depth: np.ndarray
    views: np.ndarray
    camera: np.ndarray


class Player:
    def __init__(self, folder, env=None):
        self.folder = folder
        self.env = env
        self.numbers = itertools.count()

    def path(self, ending):
        return self.folder / f"{next(self.numbers)}.{ending}"

    def raw(self, array, kind=np.uint8):
        path = self.path("raw")
        np.ascontiguousarray(array, kind).tofile(path)
        return path

    def run(self, command):
        done = subprocess.run(command, env=self.env, text=True, capture_output=True, timeout=600)
        assert done.returncode == 0 and "Validation" not in done.stdout, done.stdout + done.stderr
        return done.stdout

    def truth(self, moments, size, **switches):
        """The test game's world at each (time, views), which all have one view or all two."""
        steps = [dict(png=self.path("png"), depth_file=self.path("raw"), time=time, eye=view)
                 for time, views in moments for view in views]
        steps[0] = dict(switches, size=size, part="world", **steps[0])
        lines = self.run([built("tests/support/game/test-game"), *words(steps)]).splitlines()
        if "msaa" in switches:
            # The game cannot read multisampled depth back.
            steps[0]["msaa"] = "off"
            self.run([built("tests/support/game/test-game"), *words(dict(step, png="/dev/null") for step in steps)])
        count = len(moments[0][1])
        return [Frame(np.stack([load_picture(step["png"]) for step in steps[count * i:count * (i + 1)]]),
                      np.stack([np.fromfile(step["depth_file"], np.float32).reshape(size[::-1])
                                for step in steps[count * i:count * (i + 1)]]),
                      views, np.array(lines[count * i].replace(",", " ").split()[-16:], float).reshape(4, 4).T)
                for i, (_, views) in enumerate(moments)]

    def step(self, frame, before=None):
        step = dict(colour=self.raw(frame.colour), depth=self.raw(frame.inverse_depth, np.float16),
                    views=np.resize(frame.views, (2, 11)), size=frame.colour.shape[2:0:-1],
                    depth_size=frame.inverse_depth.shape[:0:-1], has_motion=int(before is not None))
        if before:
            step["camera_motion"] = (np.linalg.inv(frame.camera) @ before.camera).T
        return step

    def synthesise(self, steps):
        """The pictures of the steps that have a `phase`. `output` is then what the player printed."""
        steps = [dict(step, out=self.path("raw")) if "phase" in step else step for step in steps]
        self.output = self.run([built("tests/support/frame_player/frame-player"), "synthesise", *words(steps)])
        width, height = steps[0].get("eye_size", steps[0]["size"])
        return [read_eyes(step["out"], (2, height, width, 4)) for step in steps if "out" in step]


def read_eyes(path, shape):
    """Encoded bytes, from those or from the linear halves that compute shaders store."""
    values = np.fromfile(path, np.uint8)
    if values.size > np.prod(shape):
        values = np.round(255 * encode(np.clip(values.view(np.float16).astype(np.float32), 0, 1)))
    return values.reshape(shape).astype(np.int32)


def psnr(seen, expected):
    return 10 * math.log10(255 ** 2 / max(np.mean((seen[..., :3] - expected[..., :3]) ** 2.0), 1e-6))
