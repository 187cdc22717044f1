"""Direct3D 9 and 11 through DXVK under Wine, in the mock headset: the markers are where geometry puts them."""

import itertools

import numpy as np
import pytest
from PIL import Image, ImageDraw

from harness import BUILD, SOURCE
from harness.game import eyes_of, find_markers, project
from harness.mock import Mock

EYE = (512, 544)
FRAME = 60
# As in common.h, from the camera and in OpenXR's axes.
CUBES = {"red": ((-0.4, -0.1, -1.5), 0.15), "green": ((1, 0.8, -6), 0.4)}
HUD_MARKER = (60 / 640, 45 / 480)


def outline_centre(place, size, eye):
    """The centre of the area that a cube covers, from a picture four times as fine."""
    fine = np.multiply(EYE, 4)
    corners = [tuple(project(np.add(place, corner), eye, fine))
               for corner in itertools.product((-size / 2, size / 2), repeat=3)]
    picture = Image.new("L", tuple(fine))
    for triangle in itertools.combinations(corners, 3):
        ImageDraw.Draw(picture).polygon(triangle, fill=1)
    return (np.mean(np.nonzero(np.asarray(picture)), axis=1)[::-1] + 0.5) / 4


@pytest.mark.parametrize("version", [9, 11])
def test_direct3d(lab, version):
    Mock(lab, f"eye {EYE[0]} {EYE[1]}", "head 15 -8 6 0.25 0.1 -0.15")
    game = lab.start([SOURCE / "tests/games/d3d/play", version], dump=[FRAME],
                     options={"world_scale": 1, "whole_view": True}, env={"TEST_BUILD": BUILD})
    dump = game.dump(FRAME)
    assert dump.frame["mode"] == "stereo", game.describe()
    assert np.degrees(dump.frame["game_fov"][1]) == pytest.approx(60, abs=0.1)
    for picture, eye in zip((dump.left, dump.right), eyes_of(dump.frame)):
        found = find_markers(picture)
        assert found.keys() == CUBES.keys()
        for name, cube in CUBES.items():
            assert np.linalg.norm(found[name] - outline_centre(*cube, eye)) < 1, name
    assert find_markers(dump.hud)["cyan"] == pytest.approx(np.multiply(HUD_MARKER, dump.hud.shape[1::-1]), abs=1)
