"""The mock runtime itself: each of its checks can fail, and it answers as scripted."""

import re

import numpy as np
import pytest

from harness import SOURCE, built
from harness.mock import Mock

APP = "tests/support/mock/apps/native-app"


def test_each_rule_is_enforced_and_only_when_broken(lab):
    mock = Mock(lab, "no_gpu", "rate 1000", "rates 500 1000", "turn 400", "profile valve/index_controller",
                "input /user/hand/right/input/trigger/value 0.75", strict=False)
    output = lab.flat([built("tests/support/mock/apps/rule-breaker"),
                       built("tests/support/mock/libopenvr_api.so")]).output
    breaches, case = {}, None
    for event in mock.events():
        if event["event"] in ("instance", "instance_destroyed"):
            case = event.get("application", "api_version: 1.1")
            breaches.setdefault(case, set())
        elif event["event"] == "breach":
            breaches[case].add(event["rule"])
    assert breaches == {case: {case.split(":")[0]} - {"none"} for case in breaches}

    source = "".join(path.read_text() for path in (SOURCE / "tests/support/mock").glob("*.[ch]"))
    rules = set(re.findall(r'XR_(?:ERROR_\w+|SUCCESS),[\s\\]+"(\w+)",', source))
    tested_elsewhere = {"unfinished_image", "script"}
    assert rules - tested_elsewhere == set().union(*breaches.values())
    # An action is inactive without focus, and changes only in xrSyncActions.
    assert "trigger -1 -1 0.75" in output


def test_image_released_before_the_gpu_has_drawn_it_is_a_breach(lab):
    mock = Mock(lab, "wait 1 frames", "state exiting", strict=False)
    lab.flat([built(APP), "swapchains=1", "gpu_ms=100000"])
    assert [event["rule"] for event in mock.events("breach")] == ["unfinished_image"]


def test_mistake_in_the_script_is_a_breach(lab):
    mock = Mock(lab, "no_gpu", "haed 10", "state exiting", strict=False)
    lab.flat([built(APP)])
    assert {(event["rule"], event["text"]) for event in mock.events("breach")} == {("script", "cannot run: haed 10")}
    with pytest.raises(AssertionError):
        mock.strict = True
        mock.check()
    mock.strict = False


def test_eyes_and_states_follow_the_script(lab):
    mock = Mock(lab, "no_gpu", "rate 1000", "ipd 0.07", "cant 10", "fov -1 0.5 0.6 -0.7", "head 90 0 0 1 2 3",
                "wait 2 frames", "state idle", "wait xrEndSession", "state focused", "wait 1 frames", "state exiting")
    lab.flat([built(APP), "swapchains=1"])
    left, right = mock.frames()[0]["layers"][0]["views"]
    assert np.allclose([left["position"], right["position"]], [(1, 2, 3.035), (1, 2, 2.965)], atol=1e-6)
    for view, yaw in ((left, 100), (right, 80)):
        assert np.allclose(view["orientation"], (0, np.sin(np.radians(yaw / 2)), 0, np.cos(np.radians(yaw / 2))))
    assert np.allclose([left["fov"], right["fov"]], [(-1, 0.5, 0.6, -0.7), (-0.5, 1, 0.6, -0.7)])
    cycle = "ready synchronized visible focused visible synchronized stopping idle".split()
    assert [event["state"] for event in mock.events("state")] == ["idle", *cycle, *cycle, "exiting"]


@pytest.mark.parametrize("fault, status, errors", [
    ("fail xrEndFrame", 1, ["-2"]), ("fail xrWaitFrame XR_ERROR_SESSION_LOST 1", 1, ["-17"]),
    ("crash xrBeginFrame", -9, [])])
def test_calls_fail_as_scripted(lab, fault, status, errors):
    mock = Mock(lab, "no_gpu", "wait 2 frames", fault)
    assert re.findall(r"failed with (\S+)", lab.flat([built(APP), "swapchains=1"], status=status).output) == errors
    assert len(mock.frames()) == 2


def test_call_hangs_until_healed(lab):
    mock = Mock(lab, "no_gpu", "hang xrEndFrame")
    app = lab.start([built(APP), "swapchains=1"], layer=False)
    mock.wait("fault")
    assert mock.send("mark still hanging") == 0
    mock.append("heal xrEndFrame", "wait 1 frames", "state exiting")
    app.wait()
    assert mock.frames()
