"""The check on the eyes, against a layer that is sabotaged: by a test build (tests/support/sabotage), or by options."""

import re
from dataclasses import dataclass, field

import pytest

from harness import UNFLAT, built, check
from harness.game import game_command, hash_of
from harness.head import restless_head
from harness.mock import Mock

MOST_LOOKS = 16  # a second has 12


@dataclass
class Sabotage:
    finding: str  # or several, with | between them; None for one that the check misses
    build: str = "nothing"
    switches: str = ""
    shaders: dict = field(default_factory=dict)  # options that name one of the game's shaders
    options: dict = field(default_factory=dict)


# The thresholds were chosen with these.
TUNED = {
    "right_black": Sabotage("black_eye", "right_black"),
    "left_striped": Sabotage("black_eye", "left_striped"),
    "right_frozen": Sabotage("stale_eye", "right_frozen"),
    "left_repeated": Sabotage("repeated_eye", "left_repeated"),
    "eyes_joined": Sabotage("repeated_eye", "eyes_joined"),
    "layers_swapped": Sabotage("wrong_depth", "layers_swapped"),
    "eyes_crossed": Sabotage("wrong_depth", "eyes_crossed"),
    "squeezed": Sabotage("black_eye|wrong_depth", "squeezed"),
    "upside_down": Sabotage("not_tracked", "upside_down"),
    "turn_ignored": Sabotage("not_tracked", "turn_ignored", "motion=walk"),
    "turn_inverted": Sabotage("not_tracked", "turn_inverted"),
    "hud_in_eyes": Sabotage("hud_in_eyes", shaders={"shaders_single": "hud.vert"}),
    "sky_not_turned": Sabotage("hud_in_eyes|wrong_depth|not_tracked", switches="sky=triangle",
                               options={"corrections_off": "sky,unprojection"}),
    "lights_not_moved": Sabotage(None, switches="lighting=inverse", options={"corrections_off": "unprojection"}),
    "depth_upside_down": Sabotage("wrong_depth", "depth_upside_down", options={"stereo_method": "depth"}),
}


SABOTAGES = {**TUNED}

RIGHT = {
    "water_smoke_and_a_gun": ("motion=drive water=waves particles=soft gun=on sky=box", {}),
    "glass_fog_and_a_menu": ("motion=walk overdraw=4 effect=fog hud=fade menu=20,24", {"aim": "head"}),
    "from_depth": ("motion=drive particles=soft effect=motion_blur", {"stereo_method": "depth"}),
}


def start(lab, sabotage, dump=(), **options):
    """With a method named, nothing is done about a finding."""
    shaders = {name: hash_of(shader) for name, shader in sabotage.shaders.items()}
    env = {"UNFLAT": 1, "SABOTAGE": sabotage.build,
           "XDG_DATA_DIRS": f"{built('tests/support/sabotage')}:/usr/share"}
    options = {"stereo_method": "geometry", "world_scale": 1, "frame_interpolation": "off", "uinput": False,
               "log": lab.folder / "log", "log_debug": True, **shaders, **sabotage.options, **options}
    return lab.start(game_command(sabotage.switches, frames=0), options=options, env=env, dump=dump, layer=False)


def play_with_a_moving_head(lab, sabotage):
    Mock(lab, "eye 256 272", "report_frames off", *restless_head(120))
    game = start(lab, sabotage)
    game.wait_for(lambda: check.alarms(game) or check.totals(game)[0] >= MOST_LOOKS, "a finding")
    return game


@pytest.mark.parametrize("sabotage", [
    pytest.param(sabotage, id=name, marks=pytest.mark.xfail(not sabotage.finding, reason="it is missed", strict=True))
    for name, sabotage in SABOTAGES.items()])
def test_a_sabotage_is_found(lab, sabotage):
    alarms = check.alarms(play_with_a_moving_head(lab, sabotage))
    assert alarms and re.fullmatch(sabotage.finding or ".*", alarms[0])


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_picture_is_called_so(lab, name):
    switches, options = RIGHT[name]
    game = play_with_a_moving_head(lab, Sabotage(None, switches=switches, options=options))
    assert not check.alarms(game) and check.is_called_right(game)


def test_the_window_is_checked_too_and_auto_leaves_a_wrong_picture(lab):
    game = start(lab, TUNED["right_black"], output="window", stereo_method="auto")
    game.wait_log("stereo method: depth")
    assert check.alarms(game) == ["black_eye"]


def inspect(lab, **options):
    """Returns what it has printed, and the rows of its map."""
    options = {"stereo_method": "geometry", "world_scale": 1, **options}
    report = lab.run([UNFLAT, "inspect", "--frame", 8, "--", *game_command(frames=12)], options=options).output
    rows = re.findall(r"^    ([#+.]{16})$", report, re.MULTILINE)
    assert len(rows) == 16, report
    return report, rows


def test_inspect_shows_where(lab):
    Mock(lab, "eye 256 272")
    report, rows = inspect(lab, shaders_single=hash_of("hud.vert"))
    assert "(hud_in_eyes)" in report
    # The test game's HUD is along the top and at the bottom left.
    assert "#" in "".join(row[:7] for row in rows[11:]) and "#" not in "".join(rows[5:10]), report


def test_inspect_needs_no_headset(lab):
    report, rows = inspect(lab, output="window")
    assert "(right)" in report and "#" not in "".join(rows) and "+" in rows[12]
