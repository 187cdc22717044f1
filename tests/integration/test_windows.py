"""Of several windows, the one in 3D goes to the headset and the others are untouched."""

import pytest

from harness import assert_same_picture, different_fraction, find_colour
from harness.mock import Mock
from harness.scripted_app import GREEN, RED, ScriptedApp, inject_faults

# The first window's size, half of it, which its effects may have too, and one of another shape.
SIZES = {"same": "size=160x120", "half": "size=80x60", "other": "size=204x132"}
EYES = ["eye 101 77", "eye 233 251"]


@pytest.fixture(scope="module")
def truth(module_lab):
    """What a window that was opened with these words shows without the layer."""
    game = ScriptedApp(module_lab, layer=False)

    def picture(words):
        game.do(f"open 1 {words}", "frames 4")
        shown = game.window(1)
        game.do("close 1")
        assert find_colour(shown, RED)
        return shown

    return picture


def assert_untouched(game, expected, window=1):
    """On a busy machine a window may wait 2 s between frames, and then changes its role for a few."""
    for _ in range(5):
        game.do("frames 6")
        if not different_fraction(game.window(window), expected, tolerance=0):
            return
    assert_same_picture(game.window(window), expected, fraction=0, tolerance=0)


def assert_in_headset(game, mock):
    """Both eyes see the square, each from its own side, and the HUD is apart."""
    def faded_in():
        layers = mock.capture()
        return "views" in layers[0] and find_colour(layers[0]["views"][0]["picture"], GREEN) and layers

    game.do("play")
    eyes, hud = game.process.wait_for(faded_in, "the square in the headset")
    left, right = (view["picture"] for view in eyes["views"])
    assert find_colour(left, GREEN)[0] > find_colour(right, GREEN)[0] + 1
    assert not find_colour(left, RED) and find_colour(hud["picture"], RED)


ORDERS = {
    "before": lambda main, other: (other, "frames 3", main),
    "after": lambda main, other: (main, "frames 8", other),
    "together": lambda main, other: (main, other),
    "nested": lambda main, other: (other, main, "nest"),
}


# A second device is told apart whatever its size.
@pytest.mark.parametrize("order, size, device, eye", [
    (order, *kind, EYES[(i + j) % 2]) for i, order in enumerate(ORDERS)
    for j, kind in enumerate([("same", ""), ("half", ""), ("other", ""), ("same", "own_device")])])
def test_a_second_window_is_untouched(lab, truth, order, size, device, eye):
    mock = Mock(lab, eye, "rate 240")
    game = ScriptedApp(lab, *ORDERS[order]("open 0 3d", f"open 1 {SIZES[size]} {device}"))
    assert_untouched(game, truth(SIZES[size]))
    assert_in_headset(game, mock)
    assert not game.quit().warnings


@pytest.mark.parametrize("words, options", [
    ("3d", {}), ("3d own_device", {}), ("aliased srgb size=204x132", {}), ("", {"output": "window"}),
    ("offscreen size=204x132", {}), ("early", {}), ("early own_device offscreen", {}),
    ("", {"resolution_scale": "auto", "resolution_scale_max": 0.5}), ("", {"compose_with": "compute"})])
def test_it_is_untouched_whatever_it_draws_and_stays_so_when_it_is_resized(lab, truth, words, options):
    Mock(lab, EYES[0], "head 20 10 5", "rate 240")
    game = ScriptedApp(lab, "open 0 3d", "frames 8", f"open 1 {words}", options=options, validate=True)
    assert_untouched(game, truth(words))
    game.do("resize 1 300 150")
    assert_untouched(game, truth(f"{words} size=300x150"))
    assert not game.quit().validation, game.process.output


def test_a_window_without_depth_stays_untouched_through_the_games_menu(lab, truth):
    Mock(lab, EYES[0])
    game = ScriptedApp(lab, "open 0 3d", "frames 8", "open 1 depthless", f"open 2 {SIZES['other']}", "frames 4",
                       "show 0 2d", "play")
    game.process.wait_log("is converted again")
    assert_untouched(game, truth(""))


def test_a_window_whose_secondary_command_buffers_look_like_the_scenes_is_untouched(lab, truth):
    mock = Mock(lab, EYES[0], "rate 240")
    game = ScriptedApp(lab, "open 0 3d secondary", "frames 8", "open 1 secondary", "frames 8", validate=True)
    assert_untouched(game, truth(""))
    assert_in_headset(game, mock)
    assert not game.quit().validation and not game.process.warnings


@pytest.mark.parametrize("first, words, clashes", [
    ("open 1 keeps", "", True), ("open 1 keeps offscreen", "", False), ("open 1 deaf", "", False),
    ("frames 0", "offscreen", False)])
def test_a_window_that_cannot_be_told_apart_is_scaled_and_whole(lab, truth, first, words, clashes):
    """It keeps what it made before there was 3D, or it has targets that may be the other's."""
    mock = Mock(lab, EYES[0], "rate 240")
    game = ScriptedApp(lab, first, "frames 2", f"open 0 3d {words}", "frames 8", *[f"open 1 {words}"] * bool(words),
                       "frames 8", validate=True)
    assert_same_picture(game.window(1), truth(""), fraction=0.02)
    assert_in_headset(game, mock)
    assert not game.quit().validation and not game.process.warnings
    assert ("shares targets" in game.process.log) == clashes


def test_a_lone_window_in_2d_is_on_the_headsets_screen(lab):
    Mock(lab)
    game = ScriptedApp(lab, "open 1", "frames 3", "open 0 3d", "frames 20", dump=[3, 20])
    assert game.process.dump(3).frame["mode"] == "screen"
    assert find_colour(game.process.dump(20).right, GREEN)


@pytest.mark.parametrize("how, words", [("close 0", ""), ("close 0", "own_device deaf"), ("show 0 2d", "")])
def test_a_window_takes_the_headset_when_the_first_gives_it_up(lab, how, words):
    mock = Mock(lab, EYES[1])
    game = ScriptedApp(lab, "open 0 3d", "frames 8", f"open 1 3d {SIZES['other']} {words}", "frames 4", how, "play",
                       env=inject_faults())
    game.process.wait_log("the game draws at 204 x 132; each eye has 233 x 251")
    game.process.wait_for(lambda: find_colour(game.window(1), GREEN) not in (None, (102, 66)), "the left eye")
    assert_in_headset(game, mock)
    assert "leaked=0" in game.quit().output


def test_a_successor_that_keeps_its_targets_is_flat_for_one_run(lab, truth):
    mock = Mock(lab, EYES[0])
    words = f"3d keeps {SIZES['other']}"
    commands = ("open 0 3d", "frames 8", f"open 1 {words}", "close 0", "frames 8")
    game = ScriptedApp(lab, *commands)
    assert_untouched(game, truth(words))
    assert "stays flat" in game.quit().log
    assert_in_headset(ScriptedApp(lab, *commands), mock)
