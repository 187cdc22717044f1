"""A sample of piglit through Zink, with no headset. Each of its tests passes without the layer, and must pass with it,
but for those that differences.txt explains. TEST_PIGLIT picks tests from all of piglit by a regular expression."""

import os
import re
from pathlib import Path

import pytest

import piglit
from harness.mock import convert_with_no_headset

HERE = Path(__file__).parent
SCALES = (1, 2)


def sample():
    if pattern := os.environ.get("TEST_PIGLIT"):
        return [name for name in piglit.commands() if re.search(pattern, name)]
    return (HERE / "sample.txt").read_text().splitlines()


def differences():
    """The reason for each (scale, name). A heading such as `[1 2] reason` stands over the names that it explains."""
    found = {}
    for line in (HERE / "differences.txt").read_text().splitlines():
        if heading := re.match(r"\[([\d ]+)\] (.*)", line):
            scales, reason = heading.groups()
        elif line and not line.startswith("#"):
            found.update({(int(scale), line): reason for scale in scales.split()})
    return found


def cases():
    known = differences()
    for scale in SCALES:
        for name in sample():
            reason = known.get((scale, name))
            marks = [pytest.mark.xfail(reason=reason, strict=True)] if reason else []
            yield pytest.param(name, scale, marks=marks, id=f"{scale}-{name}")


@pytest.mark.parametrize("name, scale", list(cases()))
def test_the_layer_changes_no_result(lab, name, scale):
    if name not in piglit.commands():
        pytest.skip("this version of piglit lacks it")
    convert_with_no_headset(lab)
    how = {"env": piglit.ENV, "cwd": piglit.ROOT, "status": None}
    run = lab.run(piglit.commands()[name], options={"resolution_scale": scale}, **how)
    if piglit.result_of(run.output) == "pass":
        assert "converting a device" in run.log, run.describe()
        return
    if piglit.result_of(lab.flat(piglit.commands()[name], **how).output) != "pass":
        pytest.skip("it does not pass without the layer")
    pytest.fail(run.describe())
