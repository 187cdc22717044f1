"""Upscalers whose sizes are constants, and that weigh texels themselves. The truth upscales to the eye's size."""

import pytest

from compare import compare
from harness import BUILD
from harness.game import draw_truth, eyes_of
from scenes import EYE, Scene
from test_scenes import check_scene, start

# Five eighths of the window, and of the eye.
SMALLER = "usage=copied made_first=colour post=plain scene_size=200,150,160,170"

UPSCALERS = {
    "spatial": Scene(f"{SMALLER} upscaler=spatial spirv=optimised"),
    "temporal": Scene(f"{SMALLER} upscaler=temporal lens=jittered motion=drive"),
}


@pytest.mark.parametrize("name", UPSCALERS)
def test_upscaler(lab, name):
    check_scene(lab, UPSCALERS[name], BUILD / "scenes" / f"upscaler_{name}")


def test_history_follows_a_turning_head(lab):
    scene = Scene(f"{SMALLER} upscaler=temporal spirv=optimised sleep_ms=30", script=("turn 6",))
    frames = range(8, 14)
    game = start(lab, scene, frames)
    eyes = {number: eyes_of(game.dump(number).frame) for number in frames}
    # Two frames may be given one pose.
    number = next(number for number in frames[1:] if eyes[number][0] != pytest.approx(eyes[number - 1][0], abs=1e-3))
    shots = ({"part": "world", "time": number, "eye": eye, "eye_before": eye_before, "aspect": 4 / 3}
             for eye, eye_before in zip(eyes[number], eyes[number - 1]))
    left, right = draw_truth(lab, scene.switches, EYE, *shots)
    dump, kept = game.dump(number), BUILD / "scenes" / "upscaler_turning"
    kept.mkdir(parents=True, exist_ok=True)
    assert not compare(left, dump.left, kept / "left.png") + compare(right, dump.right, kept / "right.png")
