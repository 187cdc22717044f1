"""What DXVK and vkd3d-proton do with a game's commands and images, done by the scripted app."""

import re

import numpy as np
import pytest

from harness import find_colour
from harness.mock import Mock
from harness.scripted_app import GREEN, scripted_app


def test_a_direct3d_12_game_is_in_stereo_until_it_is_seen_to_need_generated_commands(lab):
    def play(command, **options):
        run = lab.run(scripted_app("open 0 3d", command), options={"output": "window", **options},
                      env={"SCRIPTED_ENGINE": "vkd3d"}, validate=True)
        assert not run.validation
        return run.log

    assert "is in stereo" in play("frames 3")
    assert "what they draw is missing" in play("rare generated 3")
    assert "depth, as the game has features that work for one view only (in an earlier run)" in play("frames 3")
    assert "is in stereo" in play("rare generated 3", gpu_features="stereo")


@pytest.mark.parametrize("case", ["placed", "overlapped"])
def test_targets_fit_the_games_heap_and_depth_outlasts_its_place_there(lab, case):
    Mock(lab, "eye 320 360")
    commands = scripted_app("open 0 3d", "frames 4", f"rare {case} 4")
    assert not lab.flat(commands, validate=True).validation
    run = lab.run(commands, validate=True, dump=[4, 8], options={"dump_depth": True})
    assert not run.validation and not run.warnings
    unshared, shared = run.dump(4).depths, run.dump(8).depths
    assert unshared.std() > 0 and np.allclose(shared, unshared)


@pytest.mark.parametrize("case", ["moved", "copied"])
def test_a_target_is_still_known_to_be_upside_down_when_it_is_copied_to_new_images(lab, case):
    Mock(lab, "eye 160 180", "head 0 15 0 0.1")
    run = lab.run(scripted_app("open 0 3d headless offscreen", f"rare {case} 14"), validate=True, dump=[6, 7, 20],
                  options={"fade": False})
    assert not run.validation and not run.warnings
    for later in (run.dump(7), run.dump(20)):
        assert later.frame["mode"] == "stereo" and np.array_equal(later.left, run.dump(6).left)


def test_a_target_is_known_to_need_eyes_when_it_is_made_again_with_another_usage(lab):
    run = lab.run(scripted_app("open 0 3d headless offscreen", "frames 2", "rare widened"),
                  options={"output": "window", "log_debug": True})
    reasons = re.findall(r"image 64x64:\d+, with 2 levels and usage \w+, is unscaled, as (.*)", run.log)
    assert reasons == ["it may be a texture, or a bloom", "one like it has held the scene"]


@pytest.mark.parametrize("has_bars", [0, 1], ids=["scissor", "bars"])
def test_a_trimmed_render_area_cuts_nothing_from_the_eyes(lab, has_bars):
    Mock(lab, "eye 160 120", "fov -0.8 0.8 0.8 -0.8", "head 25 25 0")
    run = lab.run(scripted_app("open 0 3d headless", f"rare trimmed {has_bars}"), validate=True, dump=[4, 8],
                  options={"fade": False})
    assert not run.validation and not run.warnings
    whole, trimmed = run.dump(4), run.dump(8)
    assert find_colour(whole.left, GREEN)[1] > 120 * 0.7
    assert np.array_equal(trimmed.left, whole.left) and np.array_equal(trimmed.right, whole.right)
