"""One frame as the layer dumped it."""

import json

import numpy as np

from .pictures import load_picture


class Dump:
    """`frame` is frame.json. `left`, `right`, `hud`, `screen` and `scope` are pictures, or None without a file."""

    def __init__(self, folder):
        self.folder = folder
        self.frame = json.loads((folder / "frame.json").read_text())
        self.left, self.right, self.hud, self.screen = map(self.picture, ("left", "right", "hud", "screen"))
        self.scope = self.picture("scope")
        self.depths = None  # with `dump_depth`: 1 / metres ahead, by eye, row and column
        if "depth_size" in self.frame:
            width, height = self.frame["depth_size"]
            self.depths = np.fromfile(folder / "depth.f32", np.float32).reshape(-1, height, width)

    def picture(self, name):
        path = self.folder / f"{name}.png"
        return load_picture(path) if path.exists() else None
