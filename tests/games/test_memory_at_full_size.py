"""The test game at a player's sizes. With -s it prints the figures of docs/memory.md."""

from harness.game import game_command
from harness.mock import Mock
from harness.small_gpu import SmallGpu

DEFERRED = "lighting=inverse post=bloom shadow=square size=1920,1080"


def peak_mb(lab, megabytes, load=0, layer=True, dump=(), **options):
    """Frames are slow, so that the helper shows each of them."""
    gpu = SmallGpu(lab, megabytes, "integrated")
    game = lab.run(game_command(DEFERRED, surface="headless" if layer else "none", frames=7, load=(load, 6),
                                sleep_ms=300), env=gpu.env, layer=layer, dump=dump, options=options)
    assert not gpu.refusals and (not layer or "frame 1 is in stereo" in game.log)
    return gpu.peak_mb


def test_a_game_of_417_mb_plays_in_stereo_on_1_gb(lab):
    Mock(lab, "eye 2064 2208")
    flat, stereo = peak_mb(lab, 1024, 350, layer=False), peak_mb(lab, 1024, 350)
    assert "in place of 2064 x 2208" in lab.processes[-1].log
    # Only a dump waits for the warp's shaders.
    depth = peak_mb(lab, 1024, 350, dump=[7], stereo_method="depth")
    print(f"\non 1 GB: {flat:.0f} MB flat, {stereo:.0f} MB with geometry, {depth:.0f} MB with depth")
    assert flat > 417


def test_a_roomy_gpu_keeps_the_eyes_whole(lab):
    Mock(lab, "eye 2064 2208")
    print(f"\non 8 GB: {peak_mb(lab, 8192, layer=False):.0f} MB flat, {peak_mb(lab, 8192):.0f} MB with geometry")
    assert "each eye has 2064 x 2208" in lab.processes[-1].log
