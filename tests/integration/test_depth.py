"""The depth that the runtime gets, against the test game's own."""

import numpy as np
import pytest

from harness.game import game_command
from harness.mock import Mock
from harness.timing import log_lines

# At this width a software driver's rows have no padding.
WIDTH, HEIGHT = 64, 48
PLAIN = dict(frame_interpolation="off", world_scale=1, fade=False)
# On a first run it is not scaled.
SQUARE_SCENE = "usage=copied made_first=colour post=sample scene_size=64,64,64,64"


def play(lab, switches="", validate=False, **options):
    return lab.start(game_command(f"surface=headless size=96,72 frames=0 step=0 {switches}"),
                     options={**PLAIN, **options}, validate=validate)


def views(frame):
    return [view for layer in frame["layers"] for view in layer.get("views", [])]


@pytest.mark.parametrize("switches, stereo, floats", [("", True, False), ("depth=reversed", True, True),
                                                      ("", False, False), (SQUARE_SCENE, True, True)])
def test_runtime_gets_the_true_distances(lab, switches, stereo, floats):
    """With `floats` the runtime has no depth format of 16 bits."""
    mock = Mock(lab, f"eye {WIDTH} {HEIGHT}", "rate 30", "head 10 -20 0 0.1", *["formats 43 126"] * floats)
    game = play(lab, switches, validate=True, stereo=stereo)
    mock.wait("frame", lambda frame: any("depth" in view for view in views(frame)), count=3)
    for view in mock.capture()[0]["views"]:
        depth, truth_file = view["depth"], lab.folder / "truth.f32"
        x, _, width, height = depth["rect"]
        stored = np.fromfile(depth["raw"], np.float32) if floats else np.fromfile(depth["raw"], np.uint16) / 65535
        stored = stored[:2 * width * height].reshape(height, -1)[:, x:x + width]
        seen = np.interp(stored, depth["range"], 1 / np.array(depth["metres"]))
        lab.flat(game_command(switches, size=(width, height), png=lab.folder / "truth.png", part="world", time=0,
                              eye=view["position"] + view["orientation"] + view["fov"], depth_file=truth_file))
        truth = np.fromfile(truth_file, np.float32).reshape(height, width)
        assert truth.std() > 0.05 and np.isclose(seen, truth, rtol=0.02, atol=0.005).mean() > 0.99
    assert not game.validation


@pytest.mark.parametrize("script, options", [
    ([], {"submit_depth": False}), (["extension XR_KHR_composition_layer_depth off"], {}), (["formats 43"], {}),
    (["refuse_usage 2"], {})])
def test_picture_goes_on_without_depth(lab, script, options):
    mock = Mock(lab, "eye 48 48", *script)
    play(lab, **options)
    mock.wait("frame", lambda frame: any(layer.get("fresh") for layer in frame["layers"]), count=5)
    assert not any("depth" in view for frame in mock.frames() for view in views(frame))
    assert len(mock.events("instance")) == 1


def test_monado_takes_depth_and_the_end_phase_without_complaint(lab):
    lab.monado(scale_percent=10)
    game = play(lab, validate=True, end_phase="after", refresh_rate=60)
    game.wait_log("the runtime gets depth")
    game.wait_for(lambda: sum(line["rendered"] for line in log_lines(game.log)) > 10, "frames in the log")
    assert not game.validation and not game.warnings and "takes no depth" not in game.log
