"""Real games, with their profiles' preferences set aside. Pictures are left in games/ of the build folder."""

import re
import subprocess
from functools import partial

import numpy as np
import pytest
from PIL import Image, ImageGrab

import launch
from harness import BUILD, SOURCE, different_fraction
from harness.game import eyes_of, project
from harness.mock import Mock

LOADING_S = 600
DUMPS = range(10, 2000, 10)
NO_PROFILE = {"world_scale": "auto", "whole_view": False, "aim": "game"}

# Rectangles (left, top, right, bottom) in which things move by themselves.
TREE_AND_CLOCK = [(0, 0, 210, 200), (500, 0, 640, 45)]
GUN_AND_HEALTH = [(380, 255, 640, 480), (95, 425, 340, 480)]
TURNING_BOXES = [(0, 235, 640, 355)]

# The command, the frames to let pass after the first in stereo, and what moves.
GAMES = {
    "supertuxkart": (launch.supertuxkart, 80, TREE_AND_CLOCK),
    "supertuxkart_half_size": (partial(launch.supertuxkart, video='scale_rtts_factor="0.5"'), 80, TREE_AND_CLOCK),
    "warzone": (partial(launch.warzone, settings="shadowMapResolution=1024\nshadowFilterSize=0\n"), 5, []),
    # The player slides into place, by a distance that depends on the length of a frame.
    "openarena": (lambda lab: [*launch.openarena(lab), "+set", "fixedtime", "50"], 60, GUN_AND_HEALTH),
    "direct3d9": (lambda lab: [SOURCE / "tests/games/d3d/play", 9], 5, TURNING_BOXES),
    "direct3d11": (lambda lab: [SOURCE / "tests/games/d3d/play", 11], 5, TURNING_BOXES),
}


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


def test_supertuxkart_follows_the_head_under_monado(lab):
    """A turn of the head moves each pixel as geometry says, and a step aside moves near things more than far ones."""
    monado = lab.monado()
    monado.head()
    game = lab.start(launch.supertuxkart(lab), dump=DUMPS, options={**NO_PROFILE, "whole_view": True})
    ahead = dump_in_stereo(game, 40)
    assert "Vulkan renderer" in game.output and ahead.hud[..., 3].any()

    def moved(*pose):
        monado.head(*pose)
        return dump_after(game, max(int(folder.name) for folder in game.dump_dir.glob("[0-9]*")) + 15)

    turned, aside = moved(15, 0, 0, 0), moved(0, 0.3, 0, 0)
    keep("supertuxkart_head", ahead.left, ahead.right, turned.left, aside.left)
    size = ahead.left.shape[1::-1]

    def seen(dump, place):
        return dump.left[tuple(project(place, eyes_of(dump.frame)[0], size).astype(int)[::-1])][:3]

    far = [(1e4 * x, 1e4 * y, -1e4) for x in np.linspace(-0.5, 0.3, 40) for y in np.linspace(0.3, 0.7, 20)]
    assert np.median([np.abs(seen(ahead, place) - seen(turned, place)).max() for place in far]) < 12
    assert different_fraction(ahead.left, turned.left, tolerance=12) > 0.3

    def kart_x(picture):
        red = (picture[..., 0] > 150) & (picture[..., 1:3].max(axis=2) < 50)
        return np.nonzero(red[size[1] // 2:])[1].mean()

    # The eyes are parallel and have the same field of view, so shifts are in proportion to the distances moved.
    between_eyes = eyes_of(ahead.frame)[1][0] - eyes_of(ahead.frame)[0][0]
    disparity = kart_x(ahead.left) - kart_x(ahead.right)
    assert disparity > 2
    assert kart_x(ahead.left) - kart_x(aside.left) == pytest.approx(disparity * 0.3 / between_eyes, rel=0.2)


def test_supertuxkarts_menu_is_on_the_screen_with_its_own_colours(lab):
    Mock(lab, "eye 640 480")
    game = lab.start(launch.supertuxkart(lab, race=False), dump=DUMPS, options=NO_PROFILE)
    dump = dump_after(game, 100)
    game.kill()
    assert dump.frame["mode"] == "screen" and "is in stereo" not in game.log and dump.screen[..., :3].std() > 20
    keep("supertuxkart_menu", dump.screen)
    flat = lab.start(launch.supertuxkart(lab, race=False), layer=False)
    flat.wait_for(lambda: different_fraction(window_picture(lab), dump.screen) < 0.03, "the same menu", LOADING_S / 4)
