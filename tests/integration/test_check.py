"""The check on the eyes, against a layer that is sabotaged: by a test build (tests/support/sabotage), or by options."""

import re
from dataclasses import dataclass, field

import pytest

from harness import built, check
from harness.game import game_command, hash_of
from harness.head import restless_head
from harness.mock import Mock

MOST_LOOKS = 16  # a second has 12


@dataclass
class Sabotage:
    finding: str  # or several, with | between them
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
    "depth_upside_down": Sabotage("wrong_depth", "depth_upside_down", options={"stereo_method": "depth"}),
}


def start(lab, sabotage, dump=(), **options):
    """With a method named, nothing is done about a finding."""
    shaders = {name: hash_of(shader) for name, shader in sabotage.shaders.items()}
    env = {"UNFLAT": 1, "SABOTAGE": sabotage.build,
           "XDG_DATA_DIRS": f"{built('tests/support/sabotage')}:/usr/share"}
    options = {"stereo_method": "geometry", "world_scale": 1, "frame_interpolation": "off", "uinput": False,
               "log": lab.folder / "log", "log_debug": True, **shaders, **sabotage.options, **options}
    return lab.start(game_command(sabotage.switches, frames=0), options=options, env=env, dump=dump, layer=False)


@pytest.mark.parametrize("name", TUNED)
def test_a_sabotage_is_found(lab, name):
    sabotage = TUNED[name]
    Mock(lab, "eye 256 272", "report_frames off", *restless_head(60))
    game = start(lab, sabotage)
    game.wait_for(lambda: check.alarms(game) or check.totals(game)[0] >= MOST_LOOKS, "a finding")
    assert re.fullmatch(sabotage.finding, "".join(check.alarms(game)[:1]))
