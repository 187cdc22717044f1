"""What a game counts and writes while it draws comes out as without the layer: once, and in the game's pixels."""

import re

import pytest

from harness import find_colour
from harness.mock import Mock, convert_with_no_headset
from harness.scripted_app import GREEN, RED, inject_faults, scripted_app

FRAMES = 6
WRONG = (0, 0, 255)  # what the shaders draw when an atomic's result is one that the flat game never gets
# These take a number or a place for each pixel, so they need at least the game's pixels.
PER_PIXEL = ("tickets", "swapped", "layers")


def counts_of(run):
    assert not run.validation, run.describe()
    found = {name: values.split() for name, values in re.findall(r"^count (\w+) (.*)$", run.output, re.MULTILINE)}
    assert len(found) == 9, run.describe()
    return found


def play(lab, case, **how):
    """The counts without the layer, and the run with it."""
    command = scripted_app("open 0 3d headless", f"rare {case} {FRAMES}")
    return counts_of(lab.flat(command, validate=True)), lab.run(command, validate=True, **how)


@pytest.mark.parametrize("case, scale", [("counts", 1), ("counts", 2), ("counts", 1.5), ("counts_around", 2),
                                         ("counts_in_secondary", 2)])
def test_with_no_headset_every_count_is_the_flat_games(lab, case, scale):
    convert_with_no_headset(lab)
    flat, run = play(lab, case, options={"resolution_scale": scale})
    assert f"each eye has {160 * scale:.0f} x" in run.log
    assert counts_of(run) == flat


@pytest.mark.parametrize("case", ["counts", "counts_around", "counts_in_secondary"])
def test_the_eyes_and_the_hud_count_as_the_flat_picture(lab, case):
    Mock(lab, "eye 320 240")
    flat, run = play(lab, case, options={"check_flat": True}, dump=[FRAMES])
    dump = run.dump(FRAMES)
    assert dump.frame["mode"] == "stereo" and find_colour(dump.hud, RED)
    assert counts_of(run) == flat
    for picture in (dump.left, dump.right):
        assert find_colour(picture, GREEN) and not find_colour(picture, WRONG)


@pytest.mark.parametrize("case, fault, stereo", [("counts_layered", "tiler=1", True), ("counts", "", False)])
def test_passes_without_two_views_count_as_the_flat_game(lab, case, fault, stereo):
    convert_with_no_headset(lab)
    flat, run = play(lab, case, env=inject_faults(fault) if fault else {}, options={"stereo": stereo})
    assert counts_of(run) == flat


def test_an_eye_with_fewer_pixels_counts_for_those_that_it_lacks(lab):
    convert_with_no_headset(lab)
    flat, run = play(lab, "counts", options={"resolution_scale": 0.5})
    counts = counts_of(run)
    for name in PER_PIXEL:
        del flat[name], counts[name]
    assert counts == flat


def test_what_only_the_right_eye_sees_is_not_taken_for_hidden(lab):
    Mock(lab, "eye 320 240", "fov -0.9 0.5 0.8 -0.8")
    flat, run = play(lab, "counts_marks", dump=[FRAMES])
    assert find_colour(run.dump(FRAMES).right, GREEN) and not find_colour(run.dump(FRAMES).left, GREEN)
    counts = counts_of(run)
    assert counts["pixels"] == flat["pixels"] == ["1", "1", "1"]
    assert "0" not in flat["samples"] + counts["samples"] + counts["copied_samples"]


def test_lists_for_each_pixel_are_kept_for_each_real_pixel_of_each_eye(lab):
    Mock(lab, "eye 320 240")
    dump = play(lab, "counts_lists", dump=[FRAMES])[1].dump(FRAMES)
    assert dump.frame["mode"] == "stereo"
    for picture in (dump.left, dump.right):
        assert find_colour(picture, GREEN) and not find_colour(picture, WRONG)
