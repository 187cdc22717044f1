"""On a driver without multiview for geometry shaders, only the draws that need it are made once for each eye."""

import re

import numpy as np
import pytest

from harness import find_colour
from harness.game import game_command
from harness.mock import Mock
from harness.scripted_app import GREEN, RED, inject_faults, scripted_app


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


@pytest.mark.parametrize("in_secondary", [0, 1])
def test_a_first_geometry_pipeline_that_is_made_in_a_render_pass_draws_at_once(lab, in_secondary):
    def frames(fault):
        env = {**inject_faults(fault), "XDG_CACHE_HOME": lab.folder / f"cache{len(lab.processes)}"}
        run = lab.run(scripted_app("open 0 3d headless", f"rare late_geometry {in_secondary}"), env=env, validate=True,
                      dump=[4, 5], options={"fade": False})
        assert not run.validation and not run.warnings
        return run.dump(4), run.dump(5)

    Mock(lab, "eye 160 120", "fov -0.7 0.7 0.7 -0.7")
    for with_multiview, without in zip(frames(""), frames("tiler=1")):
        assert without.frame["mode"] == "stereo" and find_colour(without.hud, RED)
        assert find_colour(without.right, GREEN) and find_colour(without.right, (0, 0, 0))
        assert np.array_equal(without.left, with_multiview.left) and np.array_equal(without.right, with_multiview.right)


def test_a_pass_that_goes_layered_keeps_the_locations_of_its_attachments(lab):
    Mock(lab, "eye 160 120", "fov -0.7 0.7 0.7 -0.7")
    run = lab.run(scripted_app("open 0 3d headless", "rare remapped_geometry 4"), env=inject_faults("tiler=1"),
                  validate=True, dump=[4], options={"fade": False})
    assert not run.validation and not run.warnings
    assert find_colour(run.dump(4).right, GREEN) and not find_colour(run.dump(4).right, (0, 0, 0))
