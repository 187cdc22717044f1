"""A game on Zink, which draws its world, its gun and its HUD with the same few pipelines."""

from harness.mock import Mock
from launch import openarena

LOADING_S = 600


def test_openarenas_second_run_builds_no_variant_in_play(lab):
    def built_in_play():
        game = lab.start([*openarena(lab), "+wait", "300", "+quit"], options={"log_debug": True})
        # On a busy machine Zink and lavapipe may present to its window after it has closed that, also without unflat.
        game.wait(status=None, timeout=LOADING_S)
        assert "is in stereo" in game.log and not game.warnings
        return game.log.count("gets a variant") - game.log.count("is forecast")

    Mock(lab, "eye 128 136")
    first, second = built_in_play(), built_in_play()
    assert first > second == 0
