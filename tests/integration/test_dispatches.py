"""Compute that writes a screen target gives both eyes their picture, however it is steered or dispatched."""

import re

import numpy as np
import pytest

from harness.mock import Mock
from harness.scripted_app import scripted_app

# As in the scripted app's levels.h.
PLAIN, LAST_GROUP, LAST_GROUP_BY_IMAGE, LAST_GROUP_WITH_LOCK, QUEUED, INDIRECT, INDIRECT_DEEP, DEEP = range(8)
STEERED = [LAST_GROUP, LAST_GROUP_BY_IMAGE, LAST_GROUP_WITH_LOCK, QUEUED]
FRAMES = 6


def states_of(run):
    assert not run.validation, run.describe()
    return re.findall(r"^state (.*)$", run.output, re.MULTILINE)


def play(lab, eye, ways):
    """Checks each way against the plain one. Returns the run, and the dumps of the whole scene and the plain way."""
    Mock(lab, f"eye {eye}", "fov -0.7 0.7 0.7 -0.7")  # within the game's view, beyond which the picture fades
    command = scripted_app("open 0 3d headless offscreen", f"frames {FRAMES}",
                           *(f"rare reduce {way}" for way in (PLAIN, *ways)))
    last_frames = [FRAMES * (1 + i) for i in range(2 + len(ways))]
    run = lab.run(command, validate=True, dump=last_frames, options={"fade": False})
    whole, plain, *others = map(run.dump, last_frames)
    assert not np.array_equal(plain.left, plain.right)
    wrong = [(way, eye) for way, dump in zip(ways, others) for eye in ("left", "right")
             if not np.array_equal(getattr(dump, eye), getattr(plain, eye))]
    assert not wrong
    assert states_of(run) == states_of(lab.flat(command, validate=True))
    return run, whole, plain


def test_each_eye_gets_the_mean_of_its_own_pixels(lab):
    run, whole, plain = play(lab, "160 120", [*STEERED, INDIRECT, DEEP, INDIRECT_DEEP])
    assert ["too deep" in warning for warning in run.warnings] == [True]
    for eye, reduced in ((whole.left, plain.left), (whole.right, plain.right)):
        mean = eye.reshape(30, 4, 40, 4, -1).mean(axis=(1, 3))
        assert np.abs(mean - reduced[::4, ::4]).max() <= 2


@pytest.mark.parametrize("eye", ["240 240", "120 180"])
def test_at_another_size_than_the_games(lab, eye):
    assert not play(lab, eye, [*STEERED, INDIRECT])[0].warnings
