"""What `unflat run` sets for SteamVR, with a stand-in for vrcmd."""

import json
import os

import pytest

EVERYWHERE = {"framesToThrottle": 0, "additionalFramesToPredict": 0, "motionSmoothingOverride": 2}
DESKTOP = ".local/share/Steam/steamapps/common/SteamVR/bin/linux64", ".local/share/Steam/config"
FRAME = "steam vr; $(x)/linuxarm64", ".config/openvr/config"
# Like SteamVR, it writes the file anew each time. It leaves out the keys in FORGET.
VRCMD = """#!/usr/bin/python3 -S
import json, os, sys
_, flag, name, value = sys.argv
assert flag == "--set-settings-int"
section, key = name.rsplit(".", 1)
with open({path!r}, encoding="utf-8-sig") as file:
    settings = json.load(file)
if key not in os.environ.get("FORGET", ""):
    settings.setdefault(section, {{}})[key] = int(value)
with open({path!r}, "w", encoding="utf-8-sig") as file:
    json.dump(settings, file)
"""


class SteamVR:
    def __init__(self, lab, places=DESKTOP, program=VRCMD):
        self.vrcmd, self.file = lab.home / places[0] / "vrcmd", lab.home / places[1] / "steamvr.vrsettings"
        for path, text in ((self.vrcmd, program.format(path=str(self.file))), (self.file, "{}")):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        self.vrcmd.chmod(0o755)
        lab.env.update(SteamAppId="620", PATH=f"{self.vrcmd.parent}:{os.environ['PATH']}")

    @property
    def settings(self):
        return json.loads(self.file.read_text("utf-8-sig")).get("steam.app.620", {})


def launch(lab, **how):
    game = lab.run(["sh", "-c", "echo started $TU_DEBUG/$DISABLE_VULKAN_FDM_INJECTION_LAYER/$DISABLE_UNFLAT; exit 7"],
                   status=7, **how)
    assert game.output.startswith("started ")
    return game


@pytest.mark.parametrize("places, options, more", [
    (DESKTOP, {}, {}), (FRAME, {}, {"preferredRefreshRate": 120, "resolutionOverride": 1728}),
    (DESKTOP, {"refresh_rate": 90}, {"preferredRefreshRate": 90}),
    (FRAME, {"refresh_rate": 72, "steamvr_resolution": 2160},
     {"preferredRefreshRate": 72, "resolutionOverride": 2160})])
def test_rate_and_resolution_are_set_only_on_the_frame_or_when_asked(lab, places, options, more):
    steamvr = SteamVR(lab, places)
    game = launch(lab, options=options)
    assert steamvr.settings == {**EVERYWHERE, **more} and not game.warnings and game.output == "started //\n"


def test_each_difference_is_logged(lab):
    steamvr = SteamVR(lab)
    steamvr.file.write_text('{"steam.app.620": {"framesToThrottle": 3, "additionalFramesToPredict": 0.0}}')
    assert launch(lab, env={"FORGET": " ".join(EVERYWHERE)}).warnings == [
        "SteamVR setting steam.app.620.framesToThrottle is 3, not 0",
        "SteamVR setting steam.app.620.motionSmoothingOverride is unset, not 2"]


@pytest.mark.parametrize("env, config", [
    ({"SteamAppId": None}, ""), ({"SteamAppId": "620; true"}, ""), ({"SteamAppId": "0"}, ""),
    ({}, "[steam:620]\nsteamvr_settings = false"), ({}, "[exe:sh]\nenabled = false"), ({}, "output = window")])
def test_nothing_is_set_without_a_number_or_against_the_options(lab, env, config):
    steamvr = SteamVR(lab)
    lab.write_config(config)
    launch(lab, env=env)
    assert steamvr.file.read_text() == "{}"


@pytest.mark.parametrize("program, words", [("#!/bin/sh\nsleep 600\n", "did not answer"),
                                            ("#!/bin/sh\necho '{{' >'{path}'; echo noise\n", "cannot be checked"),
                                            ("not a program", "is unset")])
def test_broken_vrcmd_never_stops_the_game(lab, program, words):
    SteamVR(lab, program=program)
    assert words in launch(lab).warnings[0]


def test_vrcmd_is_never_taken_from_the_games_folder_and_may_be_missing(lab):
    steamvr = SteamVR(lab, FRAME)
    game = launch(lab, env={"PATH": f".::{os.environ['PATH']}"}, cwd=steamvr.vrcmd.parent)
    assert not steamvr.settings and not game.warnings


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="the folder is named after the architecture")
def test_vrcmd_is_found_in_steams_library(lab):
    steamvr = SteamVR(lab)
    launch(lab, env={"PATH": os.environ["PATH"]})
    assert steamvr.settings == EVERYWHERE


def test_options_for_the_frames_driver(lab):
    lab.write_config("[exe:sh]\nsysmem = true\nvalve_foveation = false")
    assert launch(lab, env={"TU_DEBUG": "nolrz"}).output == "started sysmem,nolrz/1/\n"
