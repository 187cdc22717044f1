"""Direct3D 9 and 11 through DXVK under Wine, in the mock headset: the markers are where geometry puts them."""

import numpy as np
import pytest

from harness import BUILD, SOURCE
from harness.game import eyes_of, find_markers, project
from harness.mock import Mock

EYE = (512, 544)
FRAME = 60
# As in common.h, from the camera and in OpenXR's axes.
MARKER_PLACES = {"red": (-0.4, -0.1, -1.5), "green": (1, 0.8, -6)}
HUD_MARKER = (60 / 640, 45 / 480)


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
        assert found.keys() == MARKER_PLACES.keys()
        for name, place in MARKER_PLACES.items():
            assert np.linalg.norm(found[name] - project(place, eye, EYE)) < 1, name
    assert find_markers(dump.hud)["cyan"] == pytest.approx(np.multiply(HUD_MARKER, dump.hud.shape[1::-1]), abs=1)
