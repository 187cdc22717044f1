"""What the speed targets ask for that can be counted and need not be timed."""

import pytest

from harness import built
from harness.game import figures, game_command
from harness.mock import Mock

TRAFFIC = {"VK_ADD_LAYER_PATH": built("bench"), "VK_INSTANCE_LAYERS": "VK_LAYER_TEST_traffic"}


@pytest.mark.parametrize("enabled", [False, True])
def test_only_an_enabled_game_has_its_draws_hooked(lab, enabled):
    game = lab.run(game_command("timings=on", frames=1), options={"output": "window", "enabled": enabled})
    assert ("unflat" in figures(game)["draws_in"]) == enabled


def test_a_second_run_builds_no_pipeline_in_play(lab):
    Mock(lab, "eye 64 64", "mask 0.3")
    command = game_command("surface=xcb passes=dynamic shadow=square sky=triangle hud=blends post=texels", frames=40)
    first, second = (figures(lab.run(command, env=TRAFFIC, options={"hidden_area": "on"})) for _ in range(2))
    assert first["late_pipelines"] > 0 == second["late_pipelines"]


def test_descriptor_buffers_are_bound_no_more_often_than_the_game_binds_them(lab):
    command = game_command("descriptors=buffer passes=dynamic post=bloom", frames=3)
    flat = lab.flat(command, env=TRAFFIC, status=None)
    if flat.status:
        pytest.skip("this driver crashes on descriptor buffers without the layer too")
    converted = lab.run(command, env=TRAFFIC, options={"output": "window"})
    assert figures(converted)["descriptor_buffers"] == figures(flat)["descriptor_buffers"] == 3
