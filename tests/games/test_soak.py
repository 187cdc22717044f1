"""Real games with a head that never rests, judged by the layer's own check on the eyes.

    tests/run --games tests/games/test_soak.py
    TEST_SOAK_MINUTES=60 tests/run --games tests/games/test_soak.py -s

A soak shares its minutes among the cases, and prints a row for each. Logs are left in games/check of the build folder.
"""

import os
import time

import pytest

import launch
from harness import BUILD, SOURCE, check
from harness.head import restless_head
from harness.mock import Mock

LOADING_S = 600
RATE_HZ = 30


def supertuxkart_race(lab):
    words = [word for word in launch.supertuxkart(lab, race=False) if not word.startswith("--disable")]
    return [*words, "--track=lighthouse", "--numkarts=4", "--profile-laps=50"]


def openarena_match(lab):
    """It follows a bot."""
    words = launch.openarena(lab)[:-2]
    (lab.home / ".openarena/baseoa/autoexec.cfg").write_text(
        'set activeAction "addbot sarge 4; addbot grism 4; team spectator; wait 60; follownext"\n')
    return [*words, *"+set bot_enable 1 +set fraglimit 0 +set timelimit 0 +devmap oa_dm1".split()]


GAMES = {
    "supertuxkart": supertuxkart_race,
    "supertuxkart_gl": launch.supertuxkart_gl,
    "openarena": openarena_match,
    "warzone": lambda lab: launch.warzone(lab, settings="shadowMapResolution=1024\nshadowFilterSize=0\n"),
    "dsda_doom": lambda lab: [word for word in launch.dsda_doom(lab) if word not in ("-warp", "1", "-nomonsters")],
    "luanti": launch.luanti,
    "megaglest": launch.megaglest,
    "direct3d9": lambda lab: [SOURCE / "tests/games/d3d/play", 9],
    "direct3d11": lambda lab: [SOURCE / "tests/games/d3d/play", 11, "deferred"],
}
IN_MOTION = ("supertuxkart", "openarena", "dsda_doom")
CASES = [*((name, "geometry") for name in GAMES), *((name, "depth") for name in IN_MOTION)]
PLAY_S = 60 * float(os.environ.get("TEST_SOAK_MINUTES", 0)) / len(CASES)


def start(lab, command, method):
    """With a method named, nothing is done about a finding."""
    lab.env["TEST_BUILD"] = str(BUILD)
    Mock(lab, "eye 384 400", f"rate {RATE_HZ}", "report_frames off", *restless_head(LOADING_S + PLAY_S, RATE_HZ))
    return lab.start(command(lab), options={"stereo_method": method, "log_debug": True, "frame_interpolation": "off"})


def keep_log(game, name):
    (BUILD / "games/check").mkdir(parents=True, exist_ok=True)
    (BUILD / "games/check" / f"{name}.log").write_text(game.log)


@pytest.mark.parametrize("name, method", CASES)
def test_no_alarm_is_raised(lab, name, method):
    game = start(lab, GAMES[name], method)
    try:
        game.wait_for(lambda: "is in stereo" in game.log, "the 3D scene", LOADING_S)
        began = time.monotonic()
        while time.monotonic() < began + PLAY_S and game.status is None:
            time.sleep(1)
        assert game.status is None, game.describe()
        verdict = check.verdict(game, LOADING_S)
    finally:
        keep_log(game, f"{name}-{method}")
    looks, right, wrong = check.totals(game)
    print(f"\n| {name} | {method} | {time.monotonic() - began:.0f} s | {looks} judged | {right} right | {wrong} wrong "
          f"| {len(check.alarms(game))} alarms |")
    assert verdict == "right"
