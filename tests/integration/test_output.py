"""The layer's swapchain, the window, and the game's start and end."""

import os
import re
import signal
import time

import numpy as np
import pytest

from harness import assert_same_picture, find_colour, wait_until
from harness.mock import Mock
from harness.process import PATIENCE_S
from harness.scripted_app import GREEN, GREY, RED, ScriptedApp, scripted_app, inject_faults

WINDOW = {"output": "window"}


def shows(picture, *colours):
    return all(find_colour(picture, colour, tolerance=1) for colour in colours)


def mark(picture):
    """Where the red mark is, as fractions of the picture. The game puts it at 1/8, 1/8."""
    x, y = find_colour(picture, RED)
    return pytest.approx((x / picture.shape[1], y / picture.shape[0]), abs=0.02)


@pytest.fixture(scope="module")
def flat(module_lab):
    """The window as the game draws it without the layer."""
    game = ScriptedApp(module_lab, "open 0 3d", "frames 8", layer=False)
    picture = game.window()
    game.quit()
    assert shows(picture, GREY, RED, GREEN)
    return picture


def assert_looks_flat(window, expected):
    """The picture is drawn at the eye's size and scaled back, which may soften its edges."""
    assert_same_picture(window, expected, fraction=0.02)


@pytest.mark.parametrize("kind", ["unorm", "srgb", "mutable", "rgba", "10bit", "16f", "16f_encoded"])
def test_every_format_has_the_desktops_brightness(lab, kind):
    Mock(lab)
    game = ScriptedApp(lab, f"open 0 {kind}", "frames 3", "show 0 3d", "frames 12", dump=[3, 15])
    assert shows(game.process.dump(3).screen, GREY, RED)
    stereo = game.process.dump(15)
    assert shows(stereo.left, GREY, GREEN) and shows(stereo.right, GREY, GREEN)
    assert shows(game.window(), GREY, GREEN)
    game.quit()


def test_the_mirror_is_the_left_eye_under_the_hud(lab):
    Mock(lab)
    game = ScriptedApp(lab, "open 0 3d", "frames 12", dump=[12], validate=True)
    dump, window = game.process.dump(12), game.window()
    assert mark(window) == (1 / 8, 1 / 8)
    across = {name: find_colour(picture, GREEN)[0] / picture.shape[1]
              for name, picture in {"left": dump.left, "right": dump.right, "window": window}.items()}
    assert across["window"] == pytest.approx(across["left"], abs=0.01)
    assert across["window"] != pytest.approx(across["right"], abs=0.03)
    assert not game.quit().validation


def test_the_window_shows_both_eyes_without_a_runtime(lab):
    game = ScriptedApp(lab, "open 0 3d", "resize 0 320 120", "frames 12", options={**WINDOW, "world_scale": 1},
                       dump=[12], validate=True)
    dump, window = game.process.dump(12), game.window()
    assert not game.process.children()
    for eye, half in zip((dump.left, dump.right), np.hsplit(window, 2)):
        x, y = find_colour(eye, GREEN)
        assert find_colour(half, GREEN) == pytest.approx((x / eye.shape[1] * 160, y / eye.shape[0] * 120), abs=1.5)
        assert shows(half, RED)
    # The square is 2 m away and the eyes are 64 mm apart.
    focal = dump.left.shape[1] / 2 / np.tan(dump.frame["views"][0]["fov"][1])
    disparity = find_colour(dump.left, GREEN)[0] - find_colour(dump.right, GREEN)[0]
    assert disparity == pytest.approx(focal * 0.064 / 2, abs=1)
    assert not game.quit().validation


def test_with_no_runtime_the_game_is_left_alone(lab, flat):
    game = ScriptedApp(lab, "open 0 3d", "frames 8")
    assert_same_picture(game.window(), flat, fraction=0, tolerance=0)
    assert not game.process.children()
    assert "no OpenXR runtime is active" in game.quit().log


def test_with_no_runtime_the_default_log_says_so(lab):
    lab.run(["vkcube", "--c", "2"], options={"log": None})
    log, = (lab.home / ".local/state/unflat").iterdir()
    assert "no OpenXR runtime is active" in log.read_text()


def test_a_hidden_session_gives_the_window_its_flat_picture_back(lab, flat):
    mock = Mock(lab)
    game = ScriptedApp(lab, "open 0 3d", "frames 12", "play")
    assert find_colour(game.window(), GREEN) != pytest.approx((80, 60), abs=2)
    mock.append("state synchronized")
    wait_until(lambda: find_colour(game.window(), GREEN) == pytest.approx((80, 60), abs=0.5), "the flat picture")
    assert_looks_flat(game.window(), flat)


@pytest.mark.parametrize("count", [2, 5])
def test_the_game_gets_the_images_that_it_asks_for(lab, count):
    run = lab.run(scripted_app(f"open 0 3d images={count}", "frames 12"), options=WINDOW, dump=[12])
    assert f"with {count} images" in run.output
    assert shows(run.dump(12).left, GREEN)


def test_presents_can_be_waited_for(lab):
    run = lab.run(scripted_app("open 0 3d paced", "frames 5"), options=WINDOW, env=inject_faults())
    assert run.output.count("waited for the present's id") == run.output.count("waited for the present's fence") == 5


@pytest.mark.parametrize("script, options", [("rate 25", {}), ("rate 200", {"game_fps": 25})], ids=["headset", "cap"])
def test_the_game_is_held_to_its_rate(lab, script, options):
    """A busy machine can only make it slower."""
    Mock(lab, script)
    game = ScriptedApp(lab, "open 0 headless", "frames 3", options=options)
    start = time.monotonic()
    game.do("frames 15")
    assert time.monotonic() - start > 12 / 25


def test_a_resized_window_reaches_the_game(lab):
    Mock(lab)
    game = ScriptedApp(lab, "open 0", "frames 3", "resize 0 240 100", "play")
    game.process.wait_output("swapchain 240x100")
    wait_until(lambda: find_colour(game.window(), RED) == pytest.approx((30, 12.5), abs=1), "the new picture")


def test_swapchains_come_and_go_without_a_leak_or_a_gap(lab):
    mock = Mock(lab)
    game = ScriptedApp(lab, "open 0 3d", "frames 12", "churn 24", env=inject_faults())
    # A helper that is still compiling its shaders would end no frame at all in that time.
    mock.wait("frame", lambda frame: any(layer.get("fresh") for layer in frame["layers"]))
    before, first = game.stats(), len(mock.frames())
    game.do("churn 204")
    after = game.stats()
    mock.wait("frame", count=first + 1)
    assert {bool(frame["layers"]) for frame in mock.frames()[first:]} == {True}
    # Up to four more slots are made as they are needed, and on lavapipe each has nine descriptors.
    assert after["descriptors"] <= before["descriptors"] + 4 * 9 and after["threads"] == before["threads"]
    assert after["heap_kb"] < before["heap_kb"] + 2048
    assert "leaked=0" in game.quit().output


def test_a_swapchain_is_replaced_while_another_thread_presents_to_it(lab):
    Mock(lab)
    run = lab.run(scripted_app("open 0 3d", "race 40", "frames 5"), env=inject_faults(), dump=[45])
    assert shows(run.dump(45).left, GREEN) and "leaked=0" in run.output


def test_changing_swapchains_is_valid(lab):
    Mock(lab)
    run = lab.run(scripted_app("open 0 3d paced", "frames 6", "churn 6", "close 0", "open 0 headless", "frames 3"),
                  validate=True)
    assert not run.validation, run.output


def test_the_runtimes_vulkan_instance_never_holds_the_games_loader_up(lab):
    """The loader holds a lock while it makes a device, so an instance made in that process could wait for ever."""
    mock = Mock(lab, "hang xrCreateVulkanInstanceKHR")
    game = ScriptedApp(lab, "open 0 3d", options={"start_wait": 0})
    mock.wait("fault")
    game.do("open 1 own_device", "frames 2", "close 1", "close 0", "instances 2", "open 0 3d", "play")
    with open(f"/proc/{game.process.pid}/maps") as maps:
        assert not re.search("openxr_loader|vrclient", maps.read())
    mock.append("heal xrCreateVulkanInstanceKHR")
    mock.wait_layer("projection")
    game.quit()


def test_the_session_outlasts_a_launcher_and_its_device(lab):
    Mock(lab)
    game = ScriptedApp(lab, "open 0", "frames 3", dump=[3, 15])
    helper = game.process.helper()
    game.do("close 0", "instances 1", "open 0 3d", "frames 12")
    assert shows(game.process.dump(15).left, GREEN)
    assert game.process.helper() == helper
    game.do("close 0")
    wait_until(lambda: not game.process.children(), "the helper to leave a game that shows nothing")


@pytest.mark.parametrize("command", [scripted_app("instances 5", "compute", "instances 1"), ["vulkaninfo"]],
                         ids=["compute", "vulkaninfo"])
def test_a_program_that_shows_nothing_does_not_open_the_headset(lab, command):
    mock = Mock(lab)
    run = lab.run(command, options={"log_debug": True})
    assert not mock.events() and "helper" not in run.log and not run.warnings


def test_exit_without_teardown_keeps_the_status_and_the_last_dump(lab):
    Mock(lab)
    lab.write_config("[default]\nhud_width = 2\n")
    run = lab.run(scripted_app("open 0 3d", "frames 12", "exit 42"), status=42, dump=[12])
    assert shows(run.dump(12).left, GREEN)


@pytest.mark.parametrize("fault", ["", "hang xrEndFrame", "hang xrDestroySession", "hang xrDestroyInstance"])
def test_exit_in_mid_frame_gives_the_games_status_whatever_the_runtime_does(lab, fault):
    """`pytest -s` shows how long it took."""
    mock = Mock(lab, strict=False)
    lab.write_config("[default]\nhud_width = 2\n")
    game = ScriptedApp(lab, "open 0 3d headless", "frames 12")
    mock.append(fault)
    start = time.monotonic()
    game.tell("frames 1", "exit 42")
    assert game.process.popen.wait(PATIENCE_S) == 42
    print(f"\nexit: {(time.monotonic() - start) * 1000:.0f} ms")
    game.process.wait(42)


def test_no_dump_is_dropped_though_the_game_outruns_the_helper(lab):
    Mock(lab, "rate 20")
    run = lab.run(scripted_app("open 0 headless", "frames 8"), dump=range(1, 9))
    assert sorted(int(folder.name) for folder in run.dump_dir.iterdir()) == list(range(1, 9))


def test_a_slow_dump_outlasts_the_games_device(lab):
    """A helper whose game has no device is let go after 3 s."""
    mock = Mock(lab)
    game = ScriptedApp(lab, "open 0 headless", "frames 2", dump=[3])
    mock.append("hang xrWaitFrame 4500")
    mock.wait("fault")
    game.tell("frames 1")
    assert shows(game.quit().dump(3).screen, RED)


def test_the_helper_ends_with_a_killed_game_though_its_child_lives(lab):
    Mock(lab)
    game = ScriptedApp(lab, "open 0 3d", "frames 3", "fork", "frames 9", dump=[12])
    assert shows(game.process.dump(12).left, GREEN)
    child = int(re.search(r"^child (\d+)", game.process.output, re.MULTILINE)[1])
    os.kill(game.process.pid, signal.SIGKILL)
    wait_until(lambda: game.process.children() == [child], "the helper's end")


def test_a_driver_that_cannot_share_images_plays_flat(lab):
    Mock(lab)
    game = ScriptedApp(lab, "open 0 3d", "play", env=inject_faults("private=2"))
    game.process.wait_log("cannot share the game's frames")
    wait_until(lambda: find_colour(game.window(), GREEN) == pytest.approx((80, 60), abs=0.5), "the flat picture")
    assert "leaked=0" in game.quit().output


def test_a_driver_without_swapchains_still_serves_the_headset(lab):
    Mock(lab)
    run = lab.run(scripted_app("open 0 3d", "frames 12"), env=inject_faults("window=1"), dump=[12])
    assert shows(run.dump(12).left, GREEN)
    assert "makes no swapchain" in run.log
