"""Games on a GPU that has room for them, but not for all that stereo would like."""

import re
import shutil

import pytest

from harness.game import figures, game_command
from harness.mock import NO_HEADSET, Mock
from harness.small_gpu import SmallGpu

EYE = 512
GPU_MB = 96
LAST_FRAME = 12


def play(lab, switches, kind="integrated", megabytes=GPU_MB, dump=(LAST_FRAME,), validate=False, **options):
    """Returns the ended game and its GPU."""
    gpu = SmallGpu(lab, megabytes, kind, validate)
    game = lab.run(game_command(f"post=bloom {switches}", frames=LAST_FRAME), env=gpu.env, dump=dump, options=options,
                   validate=validate)
    assert not game.validation
    return game, gpu


def eye_of(game):
    dump = game.dump(LAST_FRAME)
    assert (dump.frame["mode"], dump.frame["method"]) == ("stereo", "geometry")
    return dump.left.shape[1]


@pytest.fixture(autouse=True)
def headset(lab):
    Mock(lab, f"eye {EYE} {EYE}")


def test_the_gpu_refuses_what_it_has_no_room_for(lab):
    for megabytes, status in (GPU_MB - 8, 0), (GPU_MB, 1):
        game = lab.flat(game_command(surface="none", frames=1, load=(megabytes, 1)), env=SmallGpu(lab, GPU_MB).env,
                        status=status)
    assert "vkAllocateMemory" in game.output


def test_a_roomy_gpu_costs_nothing(lab):
    game, gpu = play(lab, "load=40,4", megabytes=1024)
    assert eye_of(game) == EYE and not gpu.refusals
    assert "memory" not in game.log


def test_the_eyes_leave_room_before_the_game_has_loaded(lab):
    game, gpu = play(lab, "load=40,6")
    assert EYE / 2 <= eye_of(game) < EYE and not gpu.refusals
    assert f"in place of {EYE} x {EYE}" in game.log


def test_the_game_is_told_the_memory_that_it_can_have(lab):
    before, _ = play(lab, "load=1,1")
    shutil.rmtree(lab.home / ".cache/unflat")
    game, gpu = play(lab, "load=1,8")
    told = figures(game)
    assert told["budget_mb"] - told["usage_mb"] == pytest.approx(GPU_MB - gpu.peak_mb, abs=6)
    assert figures(before)["budget_mb"] <= told["budget_mb"]
    assert figures(before)["usage_mb"] == told["usage_mb"]


@pytest.mark.parametrize("kind, said", [("discrete", "is in main memory now"), ("integrated", "goes on in its window"),
                                        ("paging", "memory are full")])
def test_a_larger_game_goes_on_and_its_next_start_fits(lab, kind, said):
    switches = "load=66,6"
    first, gpu = play(lab, switches, kind, dump=[4] if kind == "integrated" else [LAST_FRAME],
                      validate=kind == "discrete", stereo_method="geometry")
    assert said in first.log and (gpu.refusals or gpu.peak_mb > GPU_MB)
    if kind == "discrete":
        assert eye_of(first)
    second, gpu = play(lab, switches, kind, stereo_method="geometry")
    assert eye_of(second) < int(re.search(r"each eye has (\d+)", first.log)[1])
    assert not gpu.refusals and gpu.peak_mb <= GPU_MB and not second.warnings


def test_a_game_with_no_room_for_two_eyes_steps_down(lab):
    first, _ = play(lab, "load=78,6", "paging")
    assert "depth, as video memory is short" in first.log
    second, gpu = play(lab, "load=78,6", "integrated")
    assert "depth, as video memory is short (in an earlier run)" in second.log
    assert second.dump(LAST_FRAME).frame["mode"] == "stereo" and not gpu.refusals and not second.warnings


def test_with_no_headset_nothing_is_kept_back_from_the_game(lab):
    Mock(lab, NO_HEADSET)
    game, gpu = play(lab, "load=1,8 surface=xcb", dump=())
    told = figures(game)
    assert told["budget_mb"] - told["usage_mb"] == pytest.approx(GPU_MB - gpu.peak_mb, abs=2)
