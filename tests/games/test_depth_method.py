"""Packaged games with `stereo_method = depth`. Both eyes, the depth and the HUD are left in games/depth_NAME.png of the
build folder."""

import re

import numpy as np
import pytest
from PIL import Image

from harness import BUILD, check
from harness.mock import Mock
from test_corpus import GAMES, LOADING_S, NO_PROFILE

EYE = (400, 340)
DUMPS = range(5, 3000, 5)
LOOKS = 32
PACKAGED = [name for name in GAMES if not name.startswith("direct3d")]


def edge_strength(values):
    return np.abs(np.diff(values, axis=0))[:, 1:] + np.abs(np.diff(values, axis=1))[1:]


def view_of_game(dump):
    """The left eye, cut to the game's field of view and brought to the size of its depth."""
    left, right, up, down = np.tan(dump.frame["views"][0]["fov"])
    tangents = dump.frame["game_tangents"]
    xs, ys = (np.subtract(tangents[:2], left) / (right - left) * EYE[0],
              np.subtract(up, tangents[2:]) / (up - down) * EYE[1])
    box = xs[0], ys[0], xs[1], ys[1]
    grey = Image.fromarray(dump.left[..., :3].astype(np.uint8)).convert("L")
    return np.asarray(grey.transform(dump.depths[0].shape[::-1], Image.EXTENT, box, Image.BILINEAR), float)


def keep(name, dump):
    depth = dump.depths[0] / max(np.percentile(dump.depths[0], 98), 1e-6)
    hud = np.full((*EYE[::-1], 4), 0) if dump.hud is None else dump.hud
    alpha = hud[..., 3:] / 255
    pictures = (dump.left[..., :3], dump.right[..., :3], np.dstack([np.sqrt(depth.clip(0, 1)) * 255] * 3),
                hud[..., :3] * alpha + (60, 0, 60) * (1 - alpha))
    sheet = np.hstack([Image.fromarray(picture.astype(np.uint8)).resize(EYE) for picture in pictures])
    (BUILD / "games").mkdir(exist_ok=True)
    Image.fromarray(sheet).save(BUILD / "games" / f"depth_{name}.png")


@pytest.mark.parametrize("name", PACKAGED)
def test_game_gets_stereo_from_its_depth(lab, name):
    command, later = GAMES[name]
    Mock(lab, f"eye {EYE[0]} {EYE[1]}", "fov -0.9 0.9 0.8 -0.8", "rate 20")
    game = lab.start(command(lab), dump=DUMPS, options={**NO_PROFILE, "stereo_method": "depth", "dump_depth": True,
                                                        "frame_interpolation": "off", "log_debug": True})
    game.wait_for(lambda: "is in stereo" in game.log, "the 3D scene", LOADING_S)
    first = int(re.search(r"frame (\d+) is in stereo", game.log)[1])
    number = next(number for number in DUMPS if number >= first + later)
    game.wait_for((game.dump_dir / str(number)).exists, f"the dump of frame {number}", LOADING_S)
    dump = game.dump(number)
    # With a still head and few outlines, the check cannot tell.
    game.wait_for(lambda: check.is_called_right(game) or check.totals(game)[0] >= LOOKS, "the check", LOADING_S)
    game.kill()
    (BUILD / "games").mkdir(exist_ok=True)
    (BUILD / "games" / f"depth_{name}.log").write_text(game.log)
    assert (dump.frame["mode"], dump.frame["method"]) == ("stereo", "depth"), game.log
    keep(name, dump)
    assert not check.complaints(game, dump), game.log
    assert not np.array_equal(dump.left, dump.right)
    assert 0.0005 < dump.hud[..., 3].mean() / 255 < 0.5
    # Where the depth jumps, the picture has an edge too, which it would not if either were turned over.
    jumps = edge_strength(np.log(dump.depths[0] + 1e-3))
    at_jumps = jumps >= np.percentile(jumps, 99.5)
    edges = edge_strength(view_of_game(dump))
    assert edges[at_jumps].mean() > edges[at_jumps[::-1]].mean()
