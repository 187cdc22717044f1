"""The OpenXR API layer under the real loader, in real time."""

import json
import re
import subprocess
import sys

import pytest

from harness import BUILD, built
from harness.game import game_command
from harness.mock import Mock
from harness.timing import Simulation, log_lines

APP = "tests/support/mock/apps/native-app"
MANIFESTS = "openxr/1/api_layers/implicit.d"
LINE = (r"vr pacing: t=\S+ hz=\S+ mode=\w+ ticks=\d+ rendered=\d+ interpolated=\d+ late=\d+ missed=\d+ repeats=\d+ "
        r"gpu_ms=\S+ encode_ms=\S+ end_phase=\S+ pose_age_ms=")


@pytest.mark.parametrize("ahead", [0, 1])
@pytest.mark.parametrize("name", ["SteamVR/OpenXR", "Monado"])
def test_native_image_is_released_only_when_the_gpu_is_done(lab, name, ahead):
    mock = Mock(lab, f"name {name}", "wait 5 frames", "state exiting")
    app = lab.run([built(APP), "swapchains=1", "gpu_ms=100", f"ahead={ahead}"], validate=True)
    assert len(mock.frames()) >= 5 and not mock.events("breach") and not app.validation and not app.warnings


def test_wait_for_gpu_can_be_turned_off(lab):
    mock = Mock(lab, "wait 1 frames", "state exiting", strict=False)
    lab.run([built(APP), "swapchains=1", "gpu_ms=100000"], options={"wait_for_gpu": False})
    assert [event["rule"] for event in mock.events("breach")] == ["unfinished_image"]


@pytest.mark.parametrize("env, config", [({"UNFLAT": "0"}, ""), ({"DISABLE_UNFLAT": "1"}, ""),
                                         ({}, "[app:native-app]\nenabled = false"),
                                         ({}, "[exe:native-app-virtual]\nend_phase = off")])
def test_same_switches_and_sections_turn_it_off(lab, env, config):
    lab.write_config(config)
    lab.env["XDG_DATA_DIRS"] = BUILD / "manifest"
    run = Simulation(lab, 2, "work_ms=3 spread_ms=1.5", native=True, env=env)
    assert run.compositor["mismatches"] > 20 and bool(run.lines) == ("end_phase" in config)


def test_two_installed_copies_act_once(lab):
    manifest = json.loads((BUILD / "manifest" / MANIFESTS / "unflat.json").read_text())
    manifest["api_layer"]["library_path"] = str(built("layer/vulkan/libunflat.so"))
    second = lab.home / ".local/share" / MANIFESTS / "unflat.json"
    second.parent.mkdir(parents=True)
    second.write_text(json.dumps(manifest))
    run = Simulation(lab, 3, "work_ms=3", native=True)
    assert [line["t"] for line in run.lines] == [1, 2, 3] and run.compositor["mismatches"] == 0


def test_runtimes_own_failure_is_what_the_app_sees(lab):
    Mock(lab, "fail xrCreateInstance XR_ERROR_RUNTIME_UNAVAILABLE")
    assert "failed with -51" in lab.run([built(APP)], status=1).output


def test_app_runs_with_a_broken_config_no_home_and_a_hanging_openvr(lab):
    mock = Mock(lab, "no_gpu", "steamvr", "openvr hang")
    (lab.folder / "broken.ini").write_bytes(bytes(range(256)))
    app = lab.start([built(APP), "swapchains=1"], options={"log": None, "config": lab.folder / "broken.ini"},
                    env={"HOME": "/dev/null/home"})
    mock.wait("openvr")
    mock.append("wait 5 frames", "state exiting")
    app.wait()
    assert len(mock.frames()) >= 5


def test_an_app_may_shut_down_the_openvr_that_the_layer_shares(lab):
    mock = Mock(lab, "no_gpu", "steamvr")
    app = lab.start([built(APP), "swapchains=1", "openvr=1"])
    app.wait_log("timing comes from OpenVR", 2)
    mock.append("state exiting")
    app.wait()


@pytest.mark.parametrize("field, value", [(None, 0), (0, 2), (1, 9), (2, 8), (4, 2), (5, 0), (7, 2 << 16)])
def test_only_a_loader_that_is_understood_is_served(lab, field, value):
    """The fields are the 32-bit words of XrNegotiateLoaderInfo: its type, version, size and ranges of versions."""
    loader = [1, 1, 40, 0, 1, 1, 0, 1 << 16, 0xfff, 1 << 16 | 0x3ff]
    if field is not None:
        loader[field] = value
    library = built("layer/vulkan/libunflat.so")
    script = (f"import ctypes; words = ctypes.c_uint32 * 12; layer = ctypes.CDLL('{library}');"
              f"print(layer.xrNegotiateLoaderApiLayerInterface(words(*{loader}), b'', words(2, 1, 48)))")
    answer = lab.flat([sys.executable, "-c", script], env={"UNFLAT": 1}).output
    assert answer == ("0\n" if field is None else "-6\n")


@pytest.mark.parametrize("pacing", ["inline", "pipelined"])
def test_converted_game_is_timed_by_its_helper_alone(lab, pacing):
    mock = Mock(lab, "steamvr", "rate 30", "eye 48 48")
    game = lab.start(game_command("surface=headless size=64,48 frames=0"), options={"frame_pacing": pacing})
    game.wait_for(lambda: any(line["grid"] == "yes" and line["rendered"] for line in log_lines(game.log)),
                  "a line with a grid")
    assert log_lines(game.log)[-1]["mode"] == pacing
    assert re.search("helper info: " + LINE, game.log) and "game info: vr pacing" not in game.log
    assert [event["program"] for event in mock.events("openvr")] == ["unflat-present"]
    with open(f"/proc/{game.pid}/maps") as maps:
        assert not re.search("openvr|vrclient", maps.read())


def test_hello_xr_under_monado(lab):
    lab.monado(scale_percent=10)

    def play(**how):
        app = lab.start(["stdbuf", "-oL", "hello_xr", "-g", "Vulkan2"], stdin=subprocess.PIPE, validate=True, **how)
        if how.get("layer", True):
            app.wait_for(lambda: sum(line["rendered"] for line in log_lines(app.log)) > 10, "frames in the log")
        else:
            app.wait_output("XR_SESSION_STATE_FOCUSED")
        app.popen.stdin.write(b"\n")
        app.popen.stdin.flush()
        return app.wait()

    app = play(options={"end_phase": "after"})
    assert re.search(LINE, app.log) and log_lines(app.log)[-1]["end_phase"] == "after:300"
    assert "native OpenXR app" in app.log and "[app:hello_xr]" not in app.log and "helper" not in app.log
    assert not app.validation or app.validation <= play(layer=False).validation
