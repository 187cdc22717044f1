"""With a runtime but no headset, a game is as it is without the layer."""

import pytest

from harness import assert_same_picture
from harness.game import game_command
from harness.mock import NO_HEADSET, Mock
from harness.scripted_app import ScriptedApp
from harness.small_gpu import SmallGpu


def window_of(lab, **how):
    game = ScriptedApp(lab, "open 0 3d", "frames 8", **how)
    picture = game.window()
    return picture, game.quit()


@pytest.fixture
def mock(lab):
    """The headset has been used before, so its size is known, and is not the window's."""
    mock = Mock(lab, "eye 400 440")
    window_of(lab)
    lab.run(game_command(frames=2))
    mock.rewrite("eye 400 440", NO_HEADSET)
    return mock


def test_the_window_and_the_memory_are_the_flat_games(lab, mock):
    picture, game = window_of(lab, validate=True)
    assert_same_picture(picture, window_of(lab, layer=False)[0], fraction=0, tolerance=0)
    assert not game.validation

    peaks = []
    for layer in False, True:
        gpu = SmallGpu(lab, 1024, "integrated")
        lab.run(game_command("lighting=inverse post=long surface=xcb size=640,480 frames=4"), env=gpu.env, layer=layer)
        peaks.append(gpu.peak_mb)
    print(peaks)
    assert peaks[1] < 1.5 * peaks[0]


def test_a_first_run_is_the_flat_games_too(lab):
    Mock(lab, NO_HEADSET)
    picture, game = window_of(lab)
    assert_same_picture(picture, window_of(lab, layer=False)[0], fraction=0, tolerance=0)
    assert "started before the headset" in game.log


def test_a_headset_that_comes_later_gets_depth_and_the_next_start_geometry(lab, mock):
    game = lab.start(game_command(frames=0, sleep_ms=20))
    game.wait_log("the game was started before the headset")
    mock.append("heal xrGetSystem")
    mock.wait_layer("projection", after=len(mock.frames()))
    game.wait_log("the headset shows: .* before the headset; a new start may look better")
    game.stop()
    mock.rewrite()
    assert lab.run(game_command(frames=4), dump=[4]).dump(4).frame["method"] == "geometry"


def test_nothing_is_hidden_while_monado_is_not_running_and_the_game_reaches_it_later(lab):
    monado = lab.monado(20)
    monado.stop()
    (lab.runtime_dir / "monado_comp_ipc").unlink()
    flat, layered = (lab.run(["vulkaninfo"], layer=layer).output for layer in (False, True))
    assert "VK_EXT_mesh_shader" in flat and "VK_EXT_host_image_copy" in flat
    assert {word for word in flat.split() if word.startswith(("VK_EXT_", "VK_KHR_"))} <= set(layered.split())
    flat_picture = window_of(lab, layer=False)[0]
    game = ScriptedApp(lab, "open 0 3d", "frames 8")
    assert_same_picture(game.window(), flat_picture, fraction=0, tolerance=0)
    game.do("play")
    monado.start()
    game.process.wait_log("the check at frame .*: the picture is right")
    assert "is in stereo" in game.quit().log
