"""The Direct3D games with `stereo_method = depth`, which hides no extension from their translators.

The mock headset's eyes have the game's own field of view, and stand apart. Pictures are left in d3d/results.
"""

import math

import numpy as np
import pytest
from PIL import Image

from harness.game import eyes_of, find_markers
from harness.mock import Mock
from test_translators import (DIRECT3D_12_GAMES, DXVKS, GAMES, RESULTS, VKD3D_PROTON, draw_truth, dump_in_stereo,
                              hud_faults, running_wine)

__all__ = ["running_wine"]

EYE = (640, 480)
UP = math.radians(30)
RIGHT = math.atan(math.tan(UP) * EYE[0] / EYE[1])
MARKER_PIXELS = 2


def check(lab, name, words, dxvk, tiler=False):
    kept = RESULTS / f"depth-{name}"
    Mock(lab, f"eye {EYE[0]} {EYE[1]}", f"fov {-RIGHT} {RIGHT} {UP} {-UP}", "head 5 0 0 0.03 0.02 0")
    dump = dump_in_stereo(lab, kept, words, dxvk, tiler, {"stereo_method": "depth", "fade": False})
    assert dump.frame["method"] == "depth", f"see {kept}"
    assert dump.frame["game_fov"] == pytest.approx((2 * RIGHT, 2 * UP), abs=2e-3)
    shots = ["eye=" + ",".join(f"{number:.6f}" for number in eye) for eye in eyes_of(dump.frame)]
    truths = draw_truth(lab, [word for word in words if word != "upscaled"], EYE, shots)
    pictures = dump.left, dump.right
    sheet = np.vstack([np.hstack(truths), np.hstack(pictures)])
    Image.fromarray(sheet[..., :3].astype(np.uint8)).save(kept / "eyes.png")
    for truth, picture in zip(truths, pictures):
        true, found = find_markers(truth), find_markers(picture)
        assert found.keys() == true.keys() == {"red", "green"}, f"see {kept}"
        assert max(np.linalg.norm(found[marker] - true[marker]) for marker in true) < MARKER_PIXELS, f"see {kept}"
    assert not hud_faults(lab, words, dump, kept)


@pytest.mark.parametrize("dxvk", DXVKS, ids="dxvk{}".format)
@pytest.mark.parametrize("game", GAMES)
def test_dxvk(lab, game, dxvk):
    check(lab, f"{game}-dxvk{dxvk}", GAMES[game].split(), dxvk)


@pytest.mark.parametrize("dxvk", DXVKS, ids="dxvk{}".format)
@pytest.mark.parametrize("game", ["9", "11_upscaled"])
def test_dxvk_as_on_a_tiled_gpu(lab, game, dxvk):
    check(lab, f"{game}-dxvk{dxvk}-tiler", GAMES[game].split(), dxvk, tiler=True)


@pytest.mark.skipif(not VKD3D_PROTON, reason="TEST_VKD3D_PROTON is not set, and Debian has no vkd3d-proton")
@pytest.mark.parametrize("name", DIRECT3D_12_GAMES)
def test_vkd3d_proton(lab, name):
    check(lab, name, DIRECT3D_12_GAMES[name].split(), 3)
