"""The check on the eyes, against a layer that is sabotaged: by a test build (tests/support/sabotage), or by options.

TEST_ALL_SABOTAGES=1 adds the long tail.
"""

import json
import os
import re
from dataclasses import dataclass, field

import numpy as np
import pytest

from frame_player.player import FOVS, Frame, Player, head_views, words
from harness import UNFLAT, built, check
from harness.game import game_command, hash_of
from harness.head import restless_head
from harness.mock import Mock

# A second has up to 13 looks, and the log counts them in eights.
LOOKS_AT_RIGHT_PICTURES = 32
MOST_LOOKS = 160
DEPTH = {"stereo_method": "depth"}
BOXES = "crowd=150 crowd_mesh=box"  # for as many outlines as a game has


@dataclass
class Sabotage:
    finding: str  # None for one that the check misses
    build: str = "nothing"
    switches: str = ""
    shaders: dict = field(default_factory=dict)  # options that name one of the game's shaders
    options: dict = field(default_factory=dict)
    haste: int = 1  # of the head


# Faults that unflat has had.
PUT_BACK = {
    "right_black": Sabotage("black_eye", "right_black"),
    "black_and_striped": Sabotage("black_eye", "black_and_striped"),
    "right_frozen": Sabotage("stale_eye", "right_frozen"),
    "left_repeated": Sabotage("repeated_eye", "left_repeated"),
    "squeezed": Sabotage("black_eye", "squeezed"),
    "corner_stretched": Sabotage("wrong_depth", "corner_stretched"),
    "upside_down": Sabotage("not_tracked", "upside_down"),
    "head_mirrored": Sabotage("not_tracked", "head_mirrored"),
    "hud_in_eyes": Sabotage("hud_in_eyes", shaders={"shaders_single": "hud.vert"}),
    "hud_target_in_eyes": Sabotage("hud_in_eyes", switches="hud_pass=texture", shaders={"shaders_single": "hud.frag"}),
    "sky_not_turned": Sabotage("wrong_depth", switches="sky=triangle",
                               options={"corrections_off": "sky,unprojection"}),
    "glass_misread": Sabotage("wrong_depth", switches="water=refraction", options={"corrections_off": "projection"}),
    "depth_upside_down": Sabotage("wrong_depth", "depth_upside_down", options=DEPTH),
    "lights_not_moved": Sabotage(None, switches="lighting=inverse", options={"corrections_off": "unprojection"}),
    "bloom_of_left_eye": Sabotage(None, switches="post=bloom", options={"images_single": "screen/2,screen/4"}),
}

INVENTED = {
    "left_flickering": Sabotage("black_eye", "left_flickering"),
    "right_slow": Sabotage("stale_eye", "right_slow"),
    "right_tiles_lost": Sabotage("black_eye", "right_tiles_lost"),
    "lower_part_repeated": Sabotage("wrong_depth", "lower_part_repeated"),
    "eyes_joined": Sabotage("repeated_eye", "eyes_joined"),
    "eyes_crossed": Sabotage("wrong_depth", "eyes_crossed"),
    "turn_ignored": Sabotage("not_tracked", "turn_ignored", "motion=walk"),
    "yaw_inverted": Sabotage("not_tracked", "yaw_inverted"),
    "step_ignored": Sabotage("not_tracked", "step_ignored", haste=3),
    "depth_stretched": Sabotage("wrong_depth", "depth_stretched", BOXES, options=DEPTH),
}

# Their like are above, and most take seconds to find.
MORE = {
    "left_striped": Sabotage("black_eye", "left_striped"),
    "left_half_white": Sabotage("wrong_depth", "left_half_white"),
    "right_mirrored": Sabotage("wrong_depth", "right_mirrored"),
    "right_lower": Sabotage("wrong_depth", "right_lower"),
    "left_upside_down": Sabotage("wrong_depth", "left_upside_down"),
    "right_enlarged": Sabotage("wrong_depth", "right_enlarged"),
    "right_grey": Sabotage("wrong_depth", "right_grey"),
    "layers_swapped": Sabotage("wrong_depth", "layers_swapped"),
    "eyes_far_apart": Sabotage("wrong_depth", "eyes_far_apart"),
    "fovs_swapped": Sabotage("wrong_depth", "fovs_swapped"),
    "right_raised": Sabotage("wrong_depth", "right_raised"),
    "eyes_diverging": Sabotage("wrong_depth", "eyes_diverging"),
    "left_untracked": Sabotage("wrong_depth", "left_untracked"),
    "head_late": Sabotage(None, "head_late"),
    "head_stuck": Sabotage("not_tracked", "head_stuck"),
    "turn_inverted": Sabotage("not_tracked", "turn_inverted"),
    "turn_overdone": Sabotage(None, "turn_overdone"),
    "depth_frozen": Sabotage("wrong_depth", "depth_frozen", f"motion=turn {BOXES}", options=DEPTH),
}

SABOTAGES = {**PUT_BACK, **INVENTED, **(MORE if os.environ.get("TEST_ALL_SABOTAGES") else {})}

RIGHT = {
    "water_smoke_and_a_gun": ("motion=drive water=waves particles=soft gun=on sky=box", {}),
    "glass_fog_and_a_menu": ("motion=walk overdraw=4 effect=fog hud=fade menu=20,24", {"aim": "head"}),
    "from_depth": ("motion=drive particles=soft effect=motion_blur", DEPTH),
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
    Mock(lab, "eye 256 272", "report_frames off", *restless_head(120, 60 / sabotage.haste))
    game = start(lab, sabotage)
    looks = MOST_LOOKS if sabotage.finding else LOOKS_AT_RIGHT_PICTURES
    game.wait_for(lambda: check.alarms(game) or check.totals(game)[0] >= looks, "a finding")
    return game


@pytest.mark.parametrize("sabotage", [
    pytest.param(sabotage, id=name, marks=pytest.mark.xfail(not sabotage.finding, reason="it is missed", strict=True))
    for name, sabotage in SABOTAGES.items()])
def test_a_sabotage_is_found(lab, sabotage):
    game = play_with_a_moving_head(lab, sabotage)
    assert check.alarms(game)
    # A frozen eye is also at the wrong depth, and which of the two is sure first depends on the machine's pace.
    assert not sabotage.finding or sabotage.finding in check.alarms(game) + check.suspicions(game)


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_picture_is_called_so(lab, name):
    switches, options = RIGHT[name]
    game = play_with_a_moving_head(lab, Sabotage(None, switches=switches, options=options))
    assert not check.alarms(game) and check.is_called_right(game)


def fence(fov, eye_x, size=256, distance=0.83):
    """Red posts before a grey backdrop, so spaced that in much of that both eyes have the same colour."""
    x = eye_x + distance * np.linspace(*np.tan(fov[:2]), size)
    row = np.where((x / 0.2 % 1 < 0.43)[:, None], (220, 40, 40, 255), (120, 120, 120, 255))
    return np.broadcast_to(row, (size, size, 4))


def test_what_is_not_in_the_depth_is_no_hud(lab):
    player, views = Player(lab.folder, lab.env), head_views()
    eyes = np.stack([fence(fov, view[0]) for fov, view in zip(FOVS, views)])
    step = player.step(Frame(eyes, np.zeros(eyes.shape[:3]), views, np.eye(4)))
    output = player.run([built("tests/support/frame_player/frame-player"), "check", *words([step])])
    assert json.loads(output)["look"] == "right"


def test_the_window_is_checked_too_and_auto_leaves_a_wrong_picture(lab):
    game = start(lab, SABOTAGES["right_black"], output="window", stereo_method="auto")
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
