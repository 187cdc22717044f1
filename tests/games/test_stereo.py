"""Real games, with their profiles' preferences set aside. Pictures are left in games/ of the build folder."""

import contextlib
import re
import subprocess
from functools import partial

import numpy as np
import pytest
from PIL import Image, ImageGrab

import launch
from harness import BUILD, SOURCE, check, different_fraction, stereo
from harness.mock import Mock

LOADING_S = 600
SETTLING_S = 60
DUMPS = range(5, 2000, 5)
NO_PROFILE = {"world_scale": "auto", "whole_view": False, "aim": "game"}

# Rectangles (left, top, right, bottom) in which things move by themselves.
TREE_AND_CLOCK = [(0, 0, 210, 200), (500, 0, 640, 45)]
GUN_AND_HEALTH = [(380, 255, 640, 480), (95, 425, 340, 480)]

# The command, the frames to let pass after the first in stereo, and what moves.
GAMES = {
    "supertuxkart": (launch.supertuxkart, 80, TREE_AND_CLOCK),
    "supertuxkart_half_size": (partial(launch.supertuxkart, video='scale_rtts_factor="0.5"'), 80, TREE_AND_CLOCK),
    "warzone": (partial(launch.warzone, settings="shadowMapResolution=1024\nshadowFilterSize=0\n"), 5, []),
    # The player slides into place, by a distance that depends on the length of a frame.
    "openarena": (lambda lab: [*launch.openarena(lab), "+set", "fixedtime", "50"], 60, GUN_AND_HEALTH),
    "direct3d9": (lambda lab: [SOURCE / "tests/games/d3d/play", 9, "time=0"], 5, []),
    "direct3d11": (lambda lab: [SOURCE / "tests/games/d3d/play", 11, "time=0"], 5, []),
}
# Its view is 36 degrees wide, and would be a small part of the usual eye's.
EYES = {"warzone": ["eye 320 280", "fov -0.42 0.38 0.33 -0.38"]}


def dump_in_stereo(game, later):
    game.wait_for(lambda: "is in stereo" in game.log, "the 3D scene", LOADING_S)
    first = int(re.search(r"frame (\d+) is in stereo", game.log)[1])
    return dump_after(game, first + later)


def dump_after(game, frame):
    number = next(number for number in DUMPS if number >= frame)
    game.wait_for((game.dump_dir / str(number)).exists, f"the dump of frame {number}", LOADING_S)
    return game.dump(number)


def keep(name, *pictures):
    (BUILD / "games").mkdir(exist_ok=True)
    Image.fromarray(np.hstack([picture[..., :3] for picture in pictures]).astype(np.uint8)).save(
        BUILD / "games" / f"{name}.png")


def window_picture(lab):
    """What the X server shows of the game's window."""
    tree = subprocess.run(["xwininfo", "-root", "-tree"], env=lab.env, capture_output=True, text=True).stdout
    places = re.findall(r" 640x480\+\S+ +\+(\d+)\+(\d+)", tree)
    x, y = map(int, places[-1]) if places else (0, 0)
    return np.asarray(ImageGrab.grab((x, y, x + 640, y + 480), xdisplay=lab.env["DISPLAY"])).astype(np.int32)


@pytest.mark.parametrize("name", GAMES)
def test_eyes_and_hud_add_up_to_the_flat_picture(lab, name):
    """Also: validation reports nothing that the game alone does not, and every rewritten shader is valid."""
    command, later, moving = GAMES[name]
    lab.env["TEST_BUILD"] = str(BUILD)
    Mock(lab, "eye 640 480")
    game = lab.start(command(lab), dump=DUMPS, validate=True, options={
        **NO_PROFILE, "check_flat": True, "whole_view": True, "shader_dir": lab.folder / "shaders"})
    dump = dump_in_stereo(game, later)
    game.kill()
    alpha = dump.hud[..., 3:] / 255
    assert dump.frame["mode"] == "stereo" and 0.001 < alpha.mean() < 0.5
    left, right = (np.rint(dump.hud * alpha + eye * (1 - alpha)) for eye in (dump.left, dump.right))
    assert different_fraction(left, right) == 0

    flat = lab.start(command(lab), validate=True, layer=False)

    def matches():
        picture = window_picture(lab)
        keep(f"{name}_sum", picture, left, np.abs(picture[..., :3] - left[..., :3]))
        for x0, y0, x1, y1 in moving:
            picture[y0:y1, x0:x1, :3] = left[y0:y1, x0:x1, :3]
        return different_fraction(picture, left, tolerance=12) <= 0.01

    flat.wait_for(matches, "the flat game to show the same picture", LOADING_S / 4)
    assert game.validation <= flat.validation
    shaders = set((lab.folder / "shaders").glob("*.spv")) - set((lab.folder / "shaders").glob("*.game.spv"))
    assert shaders
    for shader in shaders:
        subprocess.run(["spirv-val", "--target-env", "vulkan1.3", "--scalar-block-layout", shader], check=True)


@pytest.mark.parametrize("name, runtime", [*((name, "mock") for name in GAMES), ("supertuxkart", "monado")])
def test_moved_eyes_see_the_flat_games_world(lab, name, runtime):
    command, later, moving = GAMES[name]
    lab.env["TEST_BUILD"] = str(BUILD)
    headset = lab.monado() if runtime == "monado" else Mock(lab, *EYES.get(name, ["eye 400 420"]))
    if runtime == "monado":
        headset.head()
    game = lab.start(command(lab), dump=DUMPS, options={**NO_PROFILE, **stereo.OPTIONS})
    dump_in_stereo(game, later)
    views = stereo.look_around(game, headset.move_head, LOADING_S)
    assert check.verdict(game, LOADING_S) == "right", game.describe()
    game.kill()

    flat = lab.start(command(lab), layer=False)

    def scene_in_window():
        picture = window_picture(lab)
        keep(f"{name}_{runtime}_moved", stereo.sheet(views, picture, moving))
        keep(f"{name}_flat", picture)
        return stereo.shows_the_same_scene(views, picture, moving)

    flat.wait_for(scene_in_window, "the flat game to show the same scene", LOADING_S / 4)
    # Its camera may still be gliding into place.
    with contextlib.suppress(AssertionError):
        flat.wait_for(lambda: not stereo.faults(views, window_picture(lab), moving), "a match", SETTLING_S)
    stereo.check(views, window_picture(lab), moving)


def test_supertuxkarts_menu_is_on_the_screen_with_its_own_colours(lab):
    Mock(lab, "eye 640 480")
    game = lab.start(launch.supertuxkart(lab, race=False), dump=DUMPS, options=NO_PROFILE)
    dump = dump_after(game, 100)
    game.kill()
    assert dump.frame["mode"] == "screen" and "is in stereo" not in game.log and dump.screen[..., :3].std() > 20
    keep("supertuxkart_menu", dump.screen)
    flat = lab.start(launch.supertuxkart(lab, race=False), layer=False)
    flat.wait_for(lambda: different_fraction(window_picture(lab), dump.screen) < 0.03, "the same menu", LOADING_S / 4)
