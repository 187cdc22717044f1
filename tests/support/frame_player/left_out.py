"""Synthesises a real game's frames from every other one, and compares them with those left out. From tests/support:

    python3 -m frame_player.left_out DUMP_DIR STRIPS.png
    python3 -m frame_player.left_out DUMP_DIR --time       the GPU's time for each pair of frames instead

The dumps are of consecutive frames, made with `dump_depth` and `whole_view`. The strips show the middle of the left eye
as the game drew it, as synthesised, and as the frame before.
"""

import functools
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from harness import Dump

from .player import Player, psnr

STRIPS = 4


def views_of(dump):
    origin = np.array(dump.frame["origin"]["position"])
    assert np.allclose(dump.frame["origin"]["orientation"], (0, 0, 0, 1)), "the view must not have been recentred"
    return [[*(view["position"] - origin), *view["orientation"], *view["fov"]] for view in dump.frame["views"]]


def motion_of(dump):
    return np.reshape(dump.frame.get("camera_motion", np.eye(4)), (4, 4)).T


def step_of(player, dump, motion):
    inverse_depth = np.fromfile(dump.folder / "depth.f32", np.float32)
    return dict(colour=player.raw([dump.left, dump.right]), depth=player.raw(inverse_depth, np.float16),
                size=dump.left.shape[1::-1], views=views_of(dump),
                has_motion=1, camera_motion=motion.T)


def synthesise(player, before, middle, after):
    """A real game's frames are not evenly spaced, so the camera's way tells when the middle one was."""
    ways = [np.linalg.norm(motion_of(dump)[:3, 3]) + 1e-9 for dump in (middle, after)]
    steps = [step_of(player, before, np.eye(4)), step_of(player, after, motion_of(after) @ motion_of(middle))]
    return player.synthesise([*steps, dict(phase=ways[0] / sum(ways), views=views_of(middle))])[0]


def numbered(dump_dir):
    return {int(folder.name): folder for folder in dump_dir.iterdir() if folder.name.isdigit()}


def compare(dump_dir, strips_path):
    """The PSNR of each frame that has both its neighbours: as synthesised, and with the frame before repeated."""
    dumps = numbered(dump_dir)
    scores, strips = {}, []
    for number in sorted(dumps):
        if {number - 1, number + 1} <= dumps.keys():
            before, middle, after = (Dump(dumps[number + i]) for i in (-1, 0, 1))
            with tempfile.TemporaryDirectory() as folder:
                made = synthesise(Player(Path(folder)), before, middle, after)
            truth = np.stack([middle.left, middle.right])
            scores[number] = psnr(made, truth), psnr(np.stack([before.left, before.right]), truth)
            strips.append(np.vstack([ahead(middle, picture) for picture in (middle.left, made[0], before.left)]))
    chosen = np.linspace(0, len(strips) - 1, STRIPS).astype(int)
    Image.fromarray(np.hstack([strips[i] for i in chosen]).astype(np.uint8)).save(strips_path)
    return scores


def ahead(dump, picture):
    """What lies straight ahead and a little below, where a driven thing is."""
    height, width = picture.shape[:2]
    left, right = np.tan(dump.frame["views"][0]["fov"][:2])
    middle = round(width * left / (left - right))
    return picture[height * 2 // 5:height * 7 // 10, middle - width // 6:middle + width // 6, :3]


def print_times(dump_dir):
    """For pairs of frames that are one apart and two, as from a game at its rate and at half that."""
    dumps = numbered(dump_dir)
    for before, after in ((n, n + gap) for gap in (1, 2) for n in sorted(dumps) if {n + 1, n + gap} <= dumps.keys()):
        first, *rest = (Dump(dumps[number]) for number in range(before, after + 1))
        motion = functools.reduce(np.matmul, map(motion_of, reversed(rest)))
        with tempfile.TemporaryDirectory() as folder:
            player = Player(Path(folder))
            player.synthesise([step_of(player, first, np.eye(4)), step_of(player, rest[-1], motion),
                               dict(phase=0.5, timed=21, compose_with="auto")])
        print(f"frames {before} and {after}: {player.output}", end="")


def main():
    if sys.argv[2] == "--time":
        print_times(Path(sys.argv[1]))
        return
    scores = compare(Path(sys.argv[1]), sys.argv[2])
    for number, (made, repeated) in scores.items():
        print(f"frame {number}: synthesised {made:.1f} dB, repeated {repeated:.1f} dB")
    gains = np.subtract(*np.transpose(list(scores.values())))
    print(f"{len(gains)} frames: {gains.mean():+.1f} dB on average, {gains.min():+.1f} dB at worst")


if __name__ == "__main__":
    main()
