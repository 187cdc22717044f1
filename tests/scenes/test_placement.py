"""The eyes get the game's picture and nothing else, wherever it lies in the window."""

import numpy as np
import pytest
from PIL import Image

from compare import compare
from harness import BUILD
from harness.game import eyes_of
from scenes import EYE, Scene
from test_scenes import check_head, draw_eyes, play, size_of

# The back buffer has 320 x 240, so it fills five eighths of each window.
BOXED = {
    "pillars_by_vertices": ("window=512,240 window_by=quad_boxed", "fragment", (160, 272)),
    "letterbox_by_compute": ("window=320,384 window_by=compute_boxed", "compute", (256, 170)),
}


def play_in_stereo(lab, name, scene):
    kept = BUILD / "scenes" / name
    kept.mkdir(parents=True, exist_ok=True)
    game, number, dump = play(lab, scene, kept)
    assert dump.frame["mode"] == "stereo" and not game.validation, f"see {kept}/log"
    return number, dump, kept


def smooth_pixels(picture, reach):
    around = np.pad(picture[..., :3], ((reach, reach), (reach, reach), (0, 0)), "edge")
    windows = np.lib.stride_tricks.sliding_window_view(around, (2 * reach + 1,) * 2, (0, 1))
    return np.ptp(windows, axis=(3, 4)).max(axis=2) <= 2


@pytest.mark.parametrize("name", BOXED)
def test_bars_that_no_viewport_shows_are_cut_off(lab, name):
    switches, copier, size = BOXED[name]
    scene = Scene(switches, options={"compose_with": copier}, settles=16)
    number, dump, kept = play_in_stereo(lab, name, scene)
    eyes = eyes_of(dump.frame)
    check_head(scene, eyes)
    for side, truth in zip(("left", "right"), draw_eyes(lab, scene, number, eyes)):
        assert size_of(dump.picture(side)) == size
        result = np.asarray(Image.fromarray(dump.picture(side).astype(np.uint8)).resize(EYE, Image.BILINEAR), np.int32)
        # The game has scaled its picture down, which blends each edge over two of the eye's pixels.
        compared = smooth_pixels(truth, 2)
        assert compared.mean() > 0.4
        assert not compare(truth, result, kept / f"{side}.png", ~compared)


def test_a_small_target_on_the_way_is_not_taken_for_bars(lab):
    scene = Scene("post=sample scene_size=160,120,128,136 detour=88,66 detour_by=fetch", settles=16)
    _, dump, _ = play_in_stereo(lab, "no_bars", scene)
    assert size_of(dump.left) == EYE


@pytest.mark.parametrize("copier", ["fragment", "compute"])
def test_half_a_pixel_leaves_no_undrawn_row_or_column(lab, copier):
    scene = Scene("half_pixel=on post=plain", window=(80, 60), options={"compose_with": copier})
    _, dump, _ = play_in_stereo(lab, f"half_pixel_by_{copier}", scene)
    for eye in dump.left, dump.right:
        # Two of each lie before the game's viewports.
        assert np.array_equal(eye[0], eye[2]) and np.array_equal(eye[:, 0], eye[:, 2])
        assert eye[0, :, :3].max(axis=1).min() > 0 and eye[:, 0, :3].max(axis=1).min() > 0
