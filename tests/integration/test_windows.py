"""Of several windows, the one in 3D goes to the headset and the others are untouched."""

import itertools

import pytest

from harness import assert_same_picture, different_fraction, find_colour
from harness.mock import Mock
from harness.puppet import GREEN, RED, Puppet, sabotage

# The first window's size, half of it, which its effects may have too, and one of another shape.
SIZES = {"same": "size=160x120", "half": "size=80x60", "other": "size=204x132"}
EYES = ["eye 101 77", "eye 233 251"]


@pytest.fixture(scope="module")
def truth(module_lab):
    """What a window that was opened with these words shows without the layer."""
    game = Puppet(module_lab, layer=False)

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


@pytest.mark.parametrize("order, size, device, eye", [
    (*case, EYES[i // 3 % 2]) for i, case in enumerate(itertools.product(ORDERS, SIZES, ["", "own_device"]))])
def test_a_second_window_is_untouched(lab, truth, order, size, device, eye):
    mock = Mock(lab, eye, "rate 240")
    game = Puppet(lab, *ORDERS[order]("open 0 3d", f"open 1 {SIZES[size]} {device}"))
    assert_untouched(game, truth(SIZES[size]))
    assert_in_headset(game, mock)
    assert not game.quit().warnings


@pytest.mark.parametrize("words, options", [
    ("3d", {}), ("3d own_device", {}), ("aliased srgb size=204x132", {}), ("", {"output": "window"}),
    ("", {"resolution_scale": "auto", "resolution_scale_max": 0.5}), ("", {"compose_with": "compute"})])
def test_it_is_untouched_whatever_it_draws_and_stays_so_when_it_is_resized(lab, truth, words, options):
    Mock(lab, EYES[0], "head 20 10 5", "rate 240")
    game = Puppet(lab, "open 0 3d", "frames 8", f"open 1 {words}", options=options, validate=True)
    assert_untouched(game, truth(words))
    game.do("resize 1 300 150")
    assert_untouched(game, truth(f"{words} size=300x150"))
    assert not game.quit().validation, game.process.output


def test_a_lone_window_in_2d_is_on_the_headsets_screen(lab):
    Mock(lab)
    game = Puppet(lab, "open 1", "frames 3", "open 0 3d", "frames 20", dump=[3, 20])
    assert game.process.dump(3).frame["mode"] == "screen"
    assert find_colour(game.process.dump(20).right, GREEN)


@pytest.mark.parametrize("how", ["close 0", "show 0 2d"])
@pytest.mark.parametrize("device", ["", "own_device"])
def test_a_window_takes_the_headset_when_the_first_gives_it_up(lab, how, device):
    mock = Mock(lab, EYES[1])
    game = Puppet(lab, "open 0 3d", "frames 8", f"open 1 3d {SIZES['other']} {device}", "frames 4", how, "play",
                  env=sabotage())
    game.process.wait_log("the game draws at 204 x 132; each eye has 233 x 251")
    game.process.wait_for(lambda: find_colour(game.window(1), GREEN) not in (None, (102, 66)), "the left eye")
    assert_in_headset(game, mock)
    assert "leaked=0" in game.quit().output
