"""The ground truth and the comparison are checked too, without the layer."""

import numpy as np
import pytest

from compare import compare
from harness import different_fraction
from harness.game import conjugate, draw_truth, find_markers, game_command, orientation, project, rotate
from scenes import TURNED

SIZE = (256, 272)
FOV = (-0.9, 0.75, 0.8, -0.88)
EYE = [*TURNED[3:], *orientation(*TURNED[:3]), *FOV]
SHOT = {"part": "world", "time": 8, "eye": EYE}

# As in tests/support/game/scene.
CAMERA_PLACE, CAMERA_TURN = (0.2, 1.6, 0.5), orientation(np.degrees(0.1), np.degrees(-0.12), 0)
MARKER_PLACES = {"red": (-0.5, 1.7, -1.5), "magenta": (-3, 9, -24), "green": (-2 + 1.5 * 8 / 60, 2.2, -3.5)}


@pytest.fixture(scope="module")
def plain(module_lab):
    return draw_truth(module_lab, "", SIZE, SHOT)[0]


def test_markers_are_where_geometry_puts_them(plain):
    found = find_markers(plain)
    for name, place in MARKER_PLACES.items():
        from_camera = rotate(conjugate(CAMERA_TURN), np.subtract(place, CAMERA_PLACE))
        assert np.linalg.norm(found[name] - project(from_camera, EYE, SIZE)) < 0.5, name


@pytest.mark.parametrize("switches", ["shader=row_major hand=left y=viewport", "shader=gl units=40",
                                      "shader=words depth=reversed_infinite y=last_pass post=blit"])
def test_conventions_do_not_change_the_truth(lab, plain, switches):
    assert not compare(plain, draw_truth(lab, switches, SIZE, SHOT)[0], lab.folder / "truth.png")


@pytest.mark.parametrize("scenery", ["mesh", "compute", "rays"])
def test_scenery_is_the_same_however_it_is_drawn(lab, plain, scenery):
    drawn, = draw_truth(lab, f"scenery={scenery}", SIZE, SHOT)
    assert different_fraction(plain, drawn, tolerance=16) < 0.002
    expected, found = find_markers(plain), find_markers(drawn)
    assert all(np.linalg.norm(found[name] - expected[name]) < 0.5 for name in MARKER_PLACES)
    assert not lab.flat(game_command(scenery=scenery, surface="none", frames=3), validate=True).validation


def test_an_eye_three_millimetres_off_fails(lab, plain):
    moved, = draw_truth(lab, "", SIZE, {**SHOT, "eye": [EYE[0] + 0.003, *EYE[1:]]})
    assert compare(plain, moved, lab.folder / "moved.png")


def test_a_small_marker_out_of_place_fails(lab, plain):
    x, y = find_markers(plain)["magenta"].astype(int)
    moved = plain.copy()
    moved[y - 8:y + 8, x - 8:x + 8] = plain[y - 8:y + 8, x - 10:x + 6]
    assert "moved: the magenta marker is 2.0 pixels off" in compare(plain, moved, lab.folder / "moved.png")
