"""A frame's way from the game to the eyes, on drivers that flip it or cannot share it."""

import os
import signal

import pytest

from harness import assert_same_picture, find_colour
from harness.mock import Mock
from harness.scripted_app import GREEN, RED, ScriptedApp, scripted_app, inject_faults

PROBE = "VR GPU orientation probe"
VERDICTS = ["upright", "mirrored", "upside down", "turned"]
# The mock's head is turned and raised, so that no flip leaves an eye as it is.
HEADSET = ("eye 96 80", "head 10 0 0.2 0")


def assert_upright(picture):
    """The game puts its red mark at 1/8, 1/8."""
    x, y = find_colour(picture, RED)
    assert (x / picture.shape[1], y / picture.shape[0]) == pytest.approx((1 / 8, 1 / 8), abs=0.02)


def assert_same_frame(seen, expected):
    for part in ("left", "right", "hud"):
        assert_same_picture(getattr(seen, part), getattr(expected, part), fraction=0, tolerance=0)


def in_headset(lab, how, scale=1):
    Mock(lab, *HEADSET)
    return lab.run(scripted_app("open 0 3d", "frames 20"), env=inject_faults(how), dump=[20],
                   options={"resolution_scale": scale, "upscale": True})


@pytest.fixture(scope="module")
def sound(module_lab):
    """What a sound driver gives, by the resolution's scale."""
    runs = {scale: in_headset(module_lab, "", scale) for scale in (0.5, 1)}
    assert not any(run.warnings for run in runs.values())
    return {scale: run.dump(20) for scale, run in runs.items()}


@pytest.mark.parametrize("scale", [1, 2])
@pytest.mark.parametrize("flip, verdict", enumerate(VERDICTS))
def test_the_probe_undoes_a_flip_in_the_window_on_each_new_device(lab, flip, verdict, scale):
    run = lab.run(scripted_app("open 0", "frames 2", "close 0", "open 0 3d", "frames 10"),
                  env=inject_faults(f"flip={flip}"),
                  options={"output": "window", "resolution_scale": scale}, dump=[2, 12])
    assert run.log.count(PROBE) == run.log.count(f"{PROBE}: {verdict}") == 2
    assert run.log.index(PROBE) < run.log.index("converting a device")
    assert_upright(run.dump(2).screen)
    stereo = run.dump(12)
    assert_upright(stereo.hud)
    assert stereo.left.shape[:2] == (120 * scale, 80 * scale)
    assert find_colour(stereo.left, GREEN)[0] > find_colour(stereo.right, GREEN)[0]


@pytest.mark.parametrize("scale", [1, 0.5], ids=["native", "doubled"])
@pytest.mark.parametrize("flip", [1, 2, 3])
def test_the_probe_undoes_a_flip_in_the_headset(lab, sound, flip, scale):
    run = in_headset(lab, f"flip={flip}", scale)
    assert run.log.count(f"{PROBE}: {VERDICTS[flip]}") == 1
    assert run.dump(20).left.shape[:2] == (80, 96)
    assert_same_frame(run.dump(20), sound[scale])


def test_the_probe_knows_its_pattern_through_compute_shaders(lab):
    run = lab.run(scripted_app("open 0", "frames 2"), options={"output": "window", "compose_with": "compute"})
    assert f"{PROBE}: upright" in run.log


def test_the_probe_changes_nothing_for_an_unknown_pattern(lab):
    run = lab.run(scripted_app("open 0", "frames 2"), options={"output": "window"}, env=inject_faults("garble=1"))
    assert f"{PROBE}: unknown pattern, nothing changed" in run.log


@pytest.mark.parametrize("how, verdict", [("late=1", "no answer in time"), ("tiny=1", "could not be drawn")])
def test_a_probe_that_fails_changes_nothing(lab, sound, how, verdict):
    run = in_headset(lab, how)
    assert f"{PROBE}: {verdict}, nothing changed" in run.log and "leaked=0" in run.output
    assert_same_frame(run.dump(20), sound[1])


@pytest.mark.parametrize("how, reason", [("private=1", "cannot export"), ("junk=1", "cannot import"),
                                         ("alien=1", "another GPU"), ("alien=2", "cannot import")])
def test_images_that_cannot_be_shared_cross_by_host_copy(lab, sound, how, reason):
    run = in_headset(lab, how)
    assert len(run.warnings) == 1 and reason in run.warnings[0] and "through main memory" in run.warnings[0]
    assert "leaked=0" in run.output
    assert_same_frame(run.dump(20), sound[1])


def test_host_copy_is_valid_and_outlives_the_helper(lab):
    mock = Mock(lab, *HEADSET)
    layers = "VK_LAYER_TEST_fault_injection:VK_LAYER_KHRONOS_validation"
    game = ScriptedApp(lab, "open 0 3d", "play", validate=True,
                       env={**inject_faults("private=1"), "VK_INSTANCE_LAYERS": layers})
    mock.wait_layer("projection")
    os.kill(game.process.helper(), signal.SIGKILL)
    game.process.wait_log("the headset is ready", count=2)
    mock.wait_layer("projection", after=mock.frames()[-1]["frame"])
    assert not game.quit().validation
