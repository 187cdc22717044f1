"""Draws that the layer must know more about than Vulkan tells it when they are recorded."""

import re

import pytest

from harness.mock import convert_with_no_headset
from harness.scripted_app import inject_faults, scripted_app


def pictures_of(run):
    assert not run.validation, run.describe()
    return re.findall(r"^picture (.*)$", run.output, re.MULTILINE)


@pytest.mark.parametrize("case", ["unannounced", "samplers 0", "samplers 1"])
def test_the_picture_is_the_flat_games(lab, case):
    convert_with_no_headset(lab)
    command = scripted_app("open 0 3d headless", "frames 2", f"rare {case}")
    flat = pictures_of(lab.flat(command, validate=True))
    assert len(set(flat[-1].split())) == 4
    run = lab.run(command, validate=True, options={"resolution_scale": 2})
    assert pictures_of(run) == flat and "each eye has 320 x 240" in run.log
    assert not [warning for warning in run.warnings if "headset" not in warning]


def test_command_buffers_that_may_run_at_once_share_no_indirect_counts(lab):
    """Lavapipe has one queue, so this looks at what the driver is given."""
    command = scripted_app("open 0 3d headless", "frames 2", "rare indirect")
    flat = lab.flat(command, env=inject_faults())
    run = lab.run(command, env=inject_faults(), options={"output": "window"})
    for each in (flat, run):
        assert len(set(re.findall(r"^dispatch counts at (.*)$", each.output, re.MULTILINE))) == 2, each.describe()
    assert not lab.run(command, validate=True, options={"output": "window"}).validation
