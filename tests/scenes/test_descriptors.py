"""Which engines are offered descriptor buffers."""

from harness.paths import BUILD

UNSUPPORTED = 77


def test_only_dxvk_goes_without_descriptor_buffers(lab):
    def play(engine):
        game = lab.start([BUILD / "tests/support/game/test-game", "descriptors=buffer", "frames=2", f"engine={engine}"],
                         options={"output": "window"})
        game.wait_for(lambda: game.status is not None, "its end")
        return game

    assert play("vkd3d").status == 0
    refused = play("DXVK")
    assert refused.status == UNSUPPORTED and "VK_EXT_descriptor_buffer" in refused.output
