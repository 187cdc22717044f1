"""What saves GPU time must not change what is seen: the hidden-area mask, and `resolution_scale = auto`.

TEST_ALL_SAVINGS=1 plays every scene with each.
"""

import dataclasses
import os
import re

import numpy as np
import pytest

from compare import compare
from harness import BUILD, different_fraction
from harness.game import draw_truth, eyes_of, game_command
from harness.mock import Mock
from scenes import EYE, SCENES, Scene
from test_scenes import VALIDATE, draw_eyes, dump_or_skip, size_of, start

CORNER = 0.35  # the legs of the mock's hidden triangles, as a share of the picture
FRAME = 16
WINDOW = (2 * EYE[0], EYE[1])

MASKED = ("reversed", "upside_down_blit", "depth_prepass", "msaa", "secondary_threads", "like_zink", "like_dxvk")
NEVER_MASKED = ("post_history", "mirror", "refraction")
SHRUNK = ("post_bloom", "mip_chain", "deferred_compute", "push_images", "secondary_dynamic")
EVERY = [name for name, scene in SCENES.items() if "TEST_ALL_SAVINGS" in os.environ and name != "present_wait"
         and scene.flat_because is None and scene.method == "geometry" and scene.runs == 1
         and "world_scale" not in scene.options]


def kept(name):
    (BUILD / "scenes").mkdir(exist_ok=True)
    return BUILD / "scenes" / f"{name}.png"


def beyond_the_lens(margin=0):
    x, y = np.meshgrid(*(np.abs((np.arange(side) + 0.5) / side - 0.5) for side in EYE))
    return x + y > 1 - CORNER + margin


def needs_software_driver(game):
    if "llvmpipe" not in game.wait_log("converting a device on .*")[0]:
        pytest.skip("the mock captures only a software driver's images")


def play_masked(lab, name, **options):
    scene = SCENES[name]
    scene = dataclasses.replace(scene, script=(*scene.script, f"mask {CORNER}"), options={**scene.options, **options})
    game = start(lab, scene, [FRAME])
    dump = dump_or_skip(lab, scene, game, FRAME)
    (lab.folder / "stop").touch()
    game.wait()
    assert not game.validation
    return game, dump, draw_eyes(lab, scene, FRAME, eyes_of(dump.frame))


@pytest.mark.parametrize("name", EVERY or MASKED + NEVER_MASKED)
def test_the_mask_changes_nothing_that_the_lenses_show(lab, name):
    game, dump, truths = play_masked(lab, name)
    masked = "that the lenses hide is not drawn" in game.log
    assert masked == (name in MASKED) or name not in MASKED + NEVER_MASKED
    for truth, result in zip(truths, (dump.left, dump.right)):
        seen = np.where(masked & beyond_the_lens()[..., None], truth, result)
        assert not compare(truth, seen, kept(f"masked_{name}"))
        if name in MASKED:
            # The corners were not drawn, and hold no colour but those of the rim.
            hidden = beyond_the_lens(0.1)
            assert (np.abs(truth - result)[..., :3].max(axis=2) > 2)[hidden].mean() > 0.1
            rim = np.unique(truth[beyond_the_lens(-0.03) & ~hidden, :3], axis=0)
            filled = np.unique(result[hidden, :3], axis=0)
            assert np.abs(filled[:, None] - rim).max(axis=2).min(axis=1).max() <= 4


def test_hidden_depth_is_far_so_that_reprojection_leaves_it_behind(lab):
    _, dump, _ = play_masked(lab, "plain", dump_depth=True)
    inverse_depth = np.fromfile(dump.folder / "depth.f32", np.float32).reshape(2, *EYE[::-1])
    assert inverse_depth[:, beyond_the_lens(0.1)].max() < 0.05 < 0.2 < inverse_depth.max() < 2


def test_the_mask_draws_back_from_a_turning_head(lab):
    """Reprojection would bring its edge into sight. This head turns by several degrees in each frame."""
    scene = dataclasses.replace(SCENES["plain"], script=(f"mask {CORNER}", "turn 1500"))
    game = start(lab, scene, [FRAME])
    dump = game.dump(FRAME)
    game.wait_for(lambda: "that the lenses hide is not drawn" in game.log, "the mask")
    truth, _ = draw_eyes(lab, scene, FRAME, eyes_of(dump.frame))
    assert not compare(truth, dump.left, kept("masked_turning"))


def test_a_game_that_once_shows_a_masked_picture_again_is_never_masked(lab):
    scene = Scene("post=sample freeze=12", script=(f"mask {CORNER}",))
    first = start(lab, scene, [FRAME])
    first.wait_log("(?s)is not drawn.*drawn from now on: an effect reads an earlier frame")
    (lab.folder / "stop").touch()
    first.wait()
    second = start(lab, scene, [10, FRAME])
    truth, _ = draw_eyes(lab, Scene("post=sample"), 10, eyes_of(second.dump(10).frame))
    assert not compare(truth, second.dump(10).left, kept("masked_never_again"))
    assert second.dump(FRAME) and "lenses" not in second.log


def test_the_mask_follows_the_runtime_and_the_option(lab):
    def corners_differ():
        left = mock.capture()[0]["views"][0]["picture"]
        return different_fraction(left, plain) > 0.02

    mock = Mock(lab, f"eye {EYE[0]} {EYE[1]}")
    game = lab.start(game_command("post=bloom", frames=0, step=0), options={"world_scale": 1, "whole_view": True})
    needs_software_driver(game)
    mock.wait_layer("projection")
    mock.send("wait 10 frames")
    plain = mock.capture()[0]["views"][0]["picture"]
    mock.send(f"mask {CORNER}")
    game.wait_for(lambda: "an effect may spread" in game.log, "the reason for no mask")
    assert not corners_differ()
    lab.write_config("hidden_area = on\n")
    game.wait_for(corners_differ, "the mask")
    mock.send("mask 0")
    game.wait_for(lambda: not corners_differ(), "the mask to go")


def check_window_eyes(lab, scene, dump, number, share, name):
    size = tuple(side * share // 16 for side in EYE)
    assert size_of(dump.left) == size
    shots = ({"part": "world", "time": number, "eye": eye, "aspect": np.divide(*WINDOW)} for eye in eyes_of(dump.frame))
    for truth, result in zip(draw_truth(lab, scene.switches, size, *shots), (dump.left, dump.right)):
        assert not compare(truth, result, kept(f"shrunk_{name}"))


def start_in_window(lab, scene, dump=(), **options):
    """There the eyes are dumped as they were drawn, not enlarged."""
    options = {"output": "window", "world_scale": 1, "whole_view": True, "resolution_scale": "auto", **options}
    return lab.start(game_command(scene.switches, size=WINDOW, frames=0, until=lab.folder / "stop"), options=options,
                     dump=dump, validate=VALIDATE)


@pytest.mark.parametrize("name", [name for name in EVERY if not SCENES[name].anchored] or SHRUNK)
def test_a_smaller_drawn_size_gives_the_smaller_picture(lab, name):
    game = start_in_window(lab, SCENES[name], [8], resolution_scale_min=0.75, resolution_scale_max=0.75)
    check_window_eyes(lab, SCENES[name], game.dump(8), 8, 12, name)
    (lab.folder / "stop").touch()
    assert not game.wait().validation


def frame_after_halving(lab, game):
    lab.write_config("resolution_scale_min = 0.5\nresolution_scale_max = 0.5\n")
    changed = game.wait_for(lambda: re.search(r"after frame (\d+) the resolution scale is 0.5", game.log), "the change")
    return (int(changed[1]) + 30) // 20 * 20


def scales_of(game):
    return [float(scale) for scale in re.findall(r"the resolution scale is ([\d.]+)", game.log)]


def test_a_game_that_records_once_keeps_its_size_and_its_picture(lab):
    scene = SCENES["prerecorded"]
    scene = dataclasses.replace(scene, switches=f"{scene.switches} sleep_ms=20")
    lab.write_config("resolution_scale_min = 1\n")
    game = start_in_window(lab, scene, range(20, 4000, 20))
    game.dump(20)
    number = frame_after_halving(lab, game)
    check_window_eyes(lab, scene, game.dump(number), number, 16, "prerecorded")


def test_a_picture_that_the_game_keeps_pins_the_size(lab):
    lab.write_config("resolution_scale_min = 1\n")
    game = start_in_window(lab, Scene("post=sample freeze=5 step=1 hud=off sleep_ms=20"), range(20, 4000, 20))
    before = game.dump(60).screen
    number = frame_after_halving(lab, game)
    assert different_fraction(game.dump(number + 20).screen, before) == 0 < before.std()
    assert scales_of(game) == [0.5, 1] and "keeps commands or a picture" in game.log


@pytest.mark.parametrize("name", ["post_history", "secondary_threads"])
def test_the_picture_is_right_after_the_size_has_changed_in_play(lab, name):
    scene = dataclasses.replace(SCENES[name], switches=f"{SCENES[name].switches} sleep_ms=20")
    lab.write_config("resolution_scale_min = 1\n")
    game = start_in_window(lab, scene, range(20, 4000, 20))
    game.dump(20)
    number = frame_after_halving(lab, game)
    check_window_eyes(lab, scene, game.dump(number), number, 8, name)
    (lab.folder / "stop").touch()
    assert not game.wait().validation


def test_the_size_falls_under_load_and_rises_with_time_to_spare(lab):
    """A software driver cannot fill sixteen layers in a 1000th of a second, and can in half a second."""
    mock = Mock(lab, f"eye {EYE[0]} {EYE[1]}", "rate 1000", "report_frames off")
    game = lab.start(game_command("overdraw=16", frames=0), validate=VALIDATE,
                     options={"resolution_scale": "auto", "frame_interpolation": "off"})
    needs_software_driver(game)
    game.wait_for(lambda: scales_of(game)[-1:] == [0.5], "the least size")
    assert size_of(mock.capture()[0]["views"][0]["picture"]) == EYE, "the eyes are not enlarged"
    lab.write_config("game_fps = 2\n")
    game.wait_for(lambda: scales_of(game)[-1] > 0.5, "a larger size")
    assert not game.validation
