"""What Vulkan allows and few games do. Each case first shows, without the layer, that it is valid."""

import os
import random
import re
import signal

import pytest

from harness import find_colour
from harness.mock import Mock
from harness.scripted_app import GREEN, GREY, RED, scripted_app, inject_faults

SOAK = bool(os.environ.get("TEST_SOAK"))
WINDOW = {"output": "window"}
UNSEEN = (30, 40, 200)  # of a draw whose condition is false, or that another covers


def run_valid(lab, *commands, **how):
    flat = lab.flat(scripted_app(*commands), validate=True, status=None)
    if flat.status == -signal.SIGSEGV:
        pytest.skip("this driver crashes on the case without the layer, as lavapipe 25.0 does")
    assert flat.status == 0 and not flat.validation, flat.output
    run = lab.run(scripted_app(*commands), validate=True, **how)
    assert not run.validation, run.output
    return run


def assert_stereo(dump):
    """The wall fills the view, and the square stands in front of it."""
    assert dump.frame["mode"] == "stereo" and find_colour(dump.hud, RED)
    assert find_colour(dump.left, GREEN)[0] > find_colour(dump.right, GREEN)[0]
    height, width = dump.left.shape[:2]
    assert tuple(dump.left[height * 3 // 4, width * 3 // 4, :3]) == pytest.approx(GREY, abs=1)


@pytest.mark.parametrize("kind", ["aliased", "grouped", "stencil"])
def test_a_rare_kind_of_window_is_in_stereo(lab, kind):
    Mock(lab, "eye 320 360")
    run = run_valid(lab, f"open 0 3d {kind}", "frames 4", "churn 1", "frames 8", dump=[13])
    assert_stereo(run.dump(13))
    assert not run.warnings


@pytest.mark.parametrize("case", [
    "early", "features", "heap", "input", "labels 200", "planes", "stall 300", "threads 4", "views 2", "views 5",
    "idle 0", "idle 1", "misleading", "wide",
    pytest.param("stall 32000", marks=pytest.mark.skipif(not SOAK, reason="takes a minute; set TEST_SOAK=1"))])
def test_a_rare_case_gets_what_vulkan_promises(lab, case):
    run_valid(lab, "open 0 3d headless", "frames 8", f"rare {case}", "frames 2",
              options={**WINDOW, "resolution_scale": 3})


@pytest.mark.parametrize("case", ["conditional", "crowded", "forgetful", "pushed", "pyramid", "shadowed", "untested"])
def test_a_rare_kind_of_frame_is_in_stereo(lab, case):
    Mock(lab, "eye 320 360")
    run = run_valid(lab, "open 0 3d", f"rare {case} 8", dump=[7], options={"dump_depth": True})
    assert_stereo(run.dump(7))
    assert "depth_size" in run.dump(7).frame and not find_colour(run.dump(7).hud, UNSEEN) and not run.warnings


def test_secondaries_with_like_formats_and_unlike_targets_are_told_apart_after_a_frame(lab):
    Mock(lab, "eye 320 360")
    assert_stereo(run_valid(lab, "open 0 3d", "rare shadowed_alike 40", dump=[39]).dump(39))


@pytest.mark.parametrize("case, scale", [("pick", 0.4), ("across 0", 1.6), ("across 1", 0.7), ("across 1", 1.6)])
def test_a_copy_from_a_scaled_target_has_the_games_pixels(lab, case, scale):
    run = run_valid(lab, "open 0 3d headless", "frames 2", f"rare {case}",
                    options={**WINDOW, "resolution_scale": scale})
    assert not run.warnings


def test_an_array_that_the_game_draws_to_in_layers_is_its_own_from_the_second_run(lab):
    commands = ("open 0 3d headless", "frames 2", "rare layered")
    lab.run(scripted_app(*commands), options=WINDOW)
    run = run_valid(lab, *commands, options=WINDOW)
    assert "the last layer has 77" in run.output and not run.warnings


def test_a_set_for_each_draw_is_no_allocation_for_each_draw(lab):
    def allocations(rounds):
        run = lab.run(scripted_app("open 0 headless", f"rare sets {rounds}"), options=WINDOW,
                      env=inject_faults("memory=0"))
        return int(re.search(r"allocations=(\d+)", run.output)[1])

    assert allocations(21) - allocations(1) < 100


def test_a_full_cache_makes_room_for_what_a_run_learns(lab):
    def learned():
        lab.run(scripted_app("open 0 3d headless", "frames 3"), options=WINDOW)
        data = next((lab.home / ".cache" / "unflat").glob("verdicts-*/scripted-app")).read_bytes()
        return {data[i:i + 16] for i in range(16, len(data), 16)}  # after the checksum

    first = learned()
    cache = next((lab.home / ".cache" / "unflat").glob("verdicts-*/scripted-app"))
    cache.write_bytes(random.Random(1).randbytes(16 << 17))
    assert first and first <= learned()


def test_a_driver_too_old_for_stereo_has_nothing_hidden(lab):
    def offers_meshes(fault):
        options = {**WINDOW, "stereo_method": "geometry"}
        return "meshes" in lab.run(scripted_app("rare features"), options=options, env=inject_faults(fault)).output

    assert offers_meshes("old=1") and not offers_meshes("")


def test_the_driver_is_asked_for_unique_handles(lab):
    """Else it may give objects that are alike one handle, and the first to go would take the others' record."""
    cube = ["vkcube", "--width", "64", "--height", "64", "--c", "1"]
    assert "unique handles" not in lab.flat(cube, env=inject_faults()).output
    assert "unique handles" in lab.run(cube, options=WINDOW, env=inject_faults()).output


def test_a_surface_offers_no_layers_that_the_swapchain_lacks(lab):
    assert "a stereo monitor" in lab.flat(scripted_app("open 0"), env=inject_faults("monitor=1")).output
    run = lab.run(scripted_app("open 0"), env=inject_faults("monitor=1"), options=WINDOW)
    assert "a stereo monitor" not in run.output


def test_a_swapchain_of_no_size_and_no_images_is_no_crash(lab):
    run = lab.run(scripted_app("open 0 3d headless", "frames 2", "rare empty", "frames 9"), options=WINDOW, dump=[10])
    assert run.dump(10).frame["mode"] == "stereo"
