"""On NVIDIA and RADV, DXVK 3 moves a target to a storage image and makes its mip chain in one dispatch."""

import numpy as np
import pytest

from harness.game import eyes_of
from harness.mock import Mock
from harness.scripted_app import inject_faults
from test_translators import FRAME, HEAD, draw_truth, running_wine, start  # noqa: F401 (a fixture)

EYE = (640, 480)
FIRST_OF_LAST_WORKGROUP = 7


@pytest.mark.parametrize("level", [5, FIRST_OF_LAST_WORKGROUP])
def test_each_eye_has_its_own_small_levels(lab, level):
    words = ["11", f"level={level}"]
    Mock(lab, f"eye {EYE[0]} {EYE[1]}", f"head {' '.join(map(str, HEAD))}")
    if "lvp" in lab.env.get("VK_ICD_FILENAMES", ""):
        if level >= FIRST_OF_LAST_WORKGROUP:
            pytest.skip("on lavapipe DXVK's last workgroup writes nothing, even without the layer")
        lab.env.update({name: str(value) for name, value in inject_faults("nvidia=1").items()})
    game = start(lab, words, 3, dump=[FRAME], options={"world_scale": 1, "whole_view": True, "log_debug": True})
    try:
        dump = game.dump(FRAME)
    finally:
        game.kill()
    assert "10 levels and usage 0x1f" in game.log and not game.warnings
    shots = ["eye=" + ",".join(f"{number:.6f}" for number in eye) for eye in eyes_of(dump.frame)]
    for truth, result in zip(draw_truth(lab, words, EYE, shots), (dump.left, dump.right)):
        assert np.abs(truth[..., :3] - result[..., :3]).max() <= 3
