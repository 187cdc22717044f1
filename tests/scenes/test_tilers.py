"""On a driver without multiview for geometry shaders, only the draws that need it are made once for each eye."""

import re

import pytest

from harness.game import game_command
from harness.scripted_app import inject_faults


def layered_pipelines(lab, switches):
    options = {"output": "window", "log_debug": True}
    env = {**inject_faults("tiler=1"), "XDG_CACHE_HOME": lab.folder / f"cache{len(lab.processes)}"}
    game = lab.run(game_command(f"stage=geometry {switches}", size=(160, 120), frames=4), options=options, env=env)
    assert "is in stereo" in game.log and not game.warnings
    return set(re.findall(r"pipeline (\w+) gets a variant .* in one eye's layer", game.log))


@pytest.mark.parametrize("passes", ["classic", "dynamic", "dynamic commands=ahead"])
def test_a_depth_pass_with_no_geometry_shader_keeps_multiview(lab, passes):
    alone = layered_pipelines(lab, f"passes={passes}")
    assert len(layered_pipelines(lab, f"passes={passes} prepass=on")) == len(alone) > 0


def test_dynamic_rendering_keeps_multiview_up_to_the_first_geometry_shader(lab):
    assert 0 < len(layered_pipelines(lab, "passes=dynamic")) < len(layered_pipelines(lab, "passes=classic"))
