"""Direct3D 9 and 11 through DXVK under Wine, in the mock headset: the markers are where geometry puts them."""

import itertools

import numpy as np
import pytest
from PIL import Image, ImageDraw

from harness import BUILD, SOURCE, check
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
    assert check.verdict(game) == "right", game.describe()
    assert np.degrees(dump.frame["game_fov"][1]) == pytest.approx(60, abs=0.1)
    for picture, eye in zip((dump.left, dump.right), eyes_of(dump.frame)):
        found = find_markers(picture)
        assert found.keys() == CUBES.keys()
        for name, cube in CUBES.items():
            assert np.linalg.norm(found[name] - outline_centre(*cube, eye)) < 1, name
    assert find_markers(dump.hud)["cyan"] == pytest.approx(np.multiply(HUD_MARKER, dump.hud.shape[1::-1]), abs=1)


HOOKS = """[exe:d3d9.exe]
hook.lens.builds = any
hook.lens.symbol = magnified
hook.lens.signature = float magnified(int frame, float scale, int three, int four, float by)
hook.lens.before = if three == 3 && four == 4 && frame > 5: by = 2
hook.lens.after = result = result / 4

hook.late.module = cabinet.dll
hook.late.builds = any
hook.late.each_frame = state.unused = 1

hook.peek.module = User32.dll
hook.peek.builds = any
hook.peek.symbol = PeekMessageA
hook.peek.signature = int PeekMessageA(MSG *message, void *window, int first, int last, int flags)
hook.peek.before = state.peeked = flags == 1
when.peeked.world_scale = 3
when.late.world_scale = 5

hook.twice.builds = any
hook.twice.pattern = 48 83 ec ??
hook.twice.each_frame = state.unused = 1
"""


def test_hooks_reach_a_windows_program_and_its_libraries(lab):
    lab.write_config(HOOKS)
    Mock(lab, "eye 128 128")
    game = lab.start([SOURCE / "tests/games/d3d/play", 9], dump=[24, 40], env={"TEST_BUILD": BUILD})
    frame = game.dump(24).frame
    assert np.tan(frame["game_fov"][1] / 2) == pytest.approx(2 * np.tan(np.radians(30)), rel=1e-3), game.describe()
    assert (frame["world_scale"], game.dump(40).frame["world_scale"]) == (5, 3)
    warning, = game.warnings
    assert "hook twice is off: the pattern is in d3d9.exe more than once" in warning
    assert "hook late waits for the game to load cabinet.dll" in game.log
