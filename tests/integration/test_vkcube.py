"""vkcube, a program that we did not write, under Monado, a runtime that we did not write."""

import itertools

import numpy as np
import pytest

from harness.game import eyes_of, project
from harness.mock import Mock

# Its camera is at (0, 3, 5) and looks at the cube's centre.
CUBE = (0, 0, -np.sqrt(34))
BACKGROUND = 51


def cube_centre(picture):
    rows, columns = np.nonzero(np.abs(picture[..., :3] - BACKGROUND).max(axis=2) > 6)
    return np.array([columns.min() + columns.max() + 1, rows.min() + rows.max() + 1]) / 2


@pytest.mark.parametrize("window", [(500, 500), (640, 360)], ids=["square", "wide"])
def test_the_cube_stays_where_it_is_as_the_head_moves(lab, window):
    """In a wide window it draws into a square viewport, with bars beside it."""
    monado = lab.monado(scale_percent=30)
    monado.head()
    frames = range(5, 5000, 5)
    game = lab.start(["vkcube", "--width", window[0], "--height", window[1]], dump=frames, validate=True,
                     options={"world_scale": 1, "whole_view": True})
    dumps = map(game.dump, frames)
    next(dump for dump in dumps if dump.frame["mode"] == "stereo")
    monado.head(20, 0.8, 0.3, 0.5)
    dump = next(dump for dump in dumps if abs(dump.frame["views"][0]["position"][0]) > 0.5)
    assert np.degrees(dump.frame["game_fov"]) == pytest.approx((45, 45), abs=0.01)

    size = dump.left.shape[1::-1]
    centres = [cube_centre(picture) for picture in (dump.left, dump.right)]
    expected = [project(CUBE, eye, size) for eye in eyes_of(dump.frame)]
    # A turning cube's outline is only roughly around its centre, but by as much in both eyes.
    assert np.abs(np.subtract(centres, expected)).max() < 0.04 * size[0]
    assert centres[0][0] - centres[1][0] == pytest.approx(expected[0][0] - expected[1][0], abs=1)
    assert not game.validation and not game.warnings


def test_commands_that_were_recorded_for_one_view_are_recorded_again_for_two(lab):
    """It records only when it makes a swapchain. Until then, each eye's picture must fit the pose that it is given."""
    Mock(lab, "eye 200 200")
    lab.write_config("stereo = false")
    frames = range(5, 5000, 5)
    game = lab.start(["vkcube", "--width", 200, "--height", 200], dump=frames, validate=True,
                     options={"world_scale": 10, "whole_view": True})
    dumps = (dump for dump in map(game.dump, frames) if dump.frame["mode"] == "stereo")
    next(dumps)
    lab.write_config("stereo = true")
    for dump in itertools.islice(dumps, 100):
        eyes = eyes_of(dump.frame)
        expected = [project(np.divide(CUBE, 10), eye, (200, 200)) for eye in eyes]
        disparity = cube_centre(dump.left)[0] - cube_centre(dump.right)[0]
        assert disparity == pytest.approx(expected[0][0] - expected[1][0], abs=2)
        if eyes[0] != eyes[1]:
            break
    assert eyes[1][0] - eyes[0][0] == pytest.approx(0.064) and not game.validation and not game.warnings
