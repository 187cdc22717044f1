"""Games in Debian's gamescope, with its Vulkan layer on either side of ours. gamescope shows them in a window of the
tests' X server. It starts on lavapipe only with tests/support/drm_node."""

import json
import re

import numpy as np
import pytest
from PIL import ImageGrab

from harness import BUILD, assert_same_picture, find_colour
from harness.game import find_markers, game_command
from harness.mock import Mock
from harness.paths import UNFLAT, built
from harness.pictures import load_picture
from harness.scripted_app import GREEN, GREY, ScriptedApp

SIZE = (320, 240)
FRAME = 20
# The X server has no refresh rate, and gamescope would divide by it.
GAMESCOPE = ["gamescope", "--backend", "sdl", "-W", SIZE[0], "-H", SIZE[1], "-r", 30, "-o", 30]
VKCUBE = ["vkcube", "--wsi", "xcb", "--width", SIZE[0], "--height", SIZE[1]]
FOR_GAMES = ("DISPLAY", "GAMESCOPE_WAYLAND_DISPLAY", "GAMESCOPE_LIMITER_FILE", "ENABLE_GAMESCOPE_WSI")

either_side = pytest.mark.parametrize("side", ["above", "below"])


def offer_layer(folder, manifest, library):
    text = json.loads(manifest.read_text())
    text["layer"]["library_path"] = str(library)
    (folder / "vulkan/implicit_layer.d").mkdir(parents=True, exist_ok=True)
    (folder / "vulkan/implicit_layer.d" / manifest.name).write_text(json.dumps(text))


def install(lab, side):
    """Puts gamescope's layer on that side of ours. Returns what gamescope itself needs in its environment."""
    package, data = built("gamescope/usr"), lab.folder / "data"
    node = built("tests/support/drm_node/libdrm_node.so")
    offer_layer(data, node.with_name("drm_node.json"), node)
    offer_layer(data, next(package.glob("share/vulkan/implicit_layer.d/*")), next(package.glob("lib/*/gamescope/*.so")))
    folders = [data, BUILD / "manifest"][::1 if side == "above" else -1]
    lab.env.update(PATH=f"{package}/games:{lab.env['PATH']}", XDG_DATA_DIRS=":".join(map(str, folders)),
                   VK_LOADER_DEBUG="layer")
    return {"TEST_DRM_NODE": 1, "LD_PRELOAD": node, "XWAYLAND_NO_GLAMOR": 1}


def enter(lab, side, *flags):
    """Starts gamescope. The lab's later programs run in it."""
    gamescope = lab.start([*map(str, GAMESCOPE), *flags, "--", "sh", "-c", "env; echo ready; exec sleep infinity"],
                          layer=False, env=install(lab, side))
    gamescope.wait_output("^ready$")
    lab.env.update({name: re.search(f"^{name}=(.*)", gamescope.output, re.MULTILINE)[1] for name in FOR_GAMES})


def assert_chain(game, side):
    chain = game.output.split("vkCreateDevice layer callstack")[1]
    assert (chain.index("FROG_gamescope_wsi") < chain.index("UNFLAT")) == (side == "above")
    assert "flip: true" in game.output and "Hooking has failed" not in game.output


def desktop(display):
    """gamescope's window is in the middle."""
    whole = load_picture(np.asarray(ImageGrab.grab(xdisplay=display).convert("RGBA")))
    top, left = (whole.shape[0] - SIZE[1]) // 2, (whole.shape[1] - SIZE[0]) // 2
    return whole[top:top + SIZE[1], left:left + SIZE[0]]


def assert_stereo(game, frame=FRAME, method="geometry"):
    dump = game.dump(frame)
    assert (dump.frame["mode"], dump.frame["method"]) == ("stereo", method), game.log
    assert not np.array_equal(dump.left, dump.right) and not game.warnings, game.log
    return dump


@either_side
@pytest.mark.parametrize("output", ["headset", "window"])
@pytest.mark.parametrize("method", ["geometry", "depth"])
def test_the_eyes_and_the_window_are_as_without_gamescope(lab, display, side, output, method):
    Mock(lab)
    command = game_command("surface=xcb time=1 frames=100000", size=SIZE)
    how = {"options": {"output": output, "stereo_method": method, "world_scale": 1}, "dump": [FRAME]}
    outside = lab.start(command, **how)
    expected = assert_stereo(outside, method=method)
    outside.kill()
    enter(lab, side)
    game = lab.start(command, **how)
    dump = assert_stereo(game, method=method)
    assert_chain(game, side)
    for part in ("left", "right", "hud"):
        assert_same_picture(getattr(dump, part), getattr(expected, part))
    game.wait_for(lambda: find_markers(desktop(display)), "the game in gamescope's window")
    game.kill()
    assert_stereo(lab.start(list(map(str, VKCUBE)), **how), method=method)


@pytest.mark.parametrize("line", ["UNFLAT=1 gamescope -- game", "gamescope -- unflat run -- game",
                                  "unflat run -- gamescope -- game"])
def test_as_players_type_it(lab, line):
    """Only the game is converted, it gets its own options, and the helper is free of gamescope's layer."""
    Mock(lab)
    env = install(lab, "below")
    words = {"UNFLAT=1": ["env", "UNFLAT=1"], "gamescope": GAMESCOPE, "unflat": [UNFLAT], "game": VKCUBE}
    command = [str(part) for word in line.split() for part in words.get(word, [word])]
    lab.write_config("[exe:vkcube]\narguments = --c 100000\n")
    game = lab.start(command, layer=False, dump=[FRAME], env=env, options={"start_wait": 60, "uinput": False})
    game.wait_for((game.dump_dir / str(FRAME)).exists, "a dump")
    assert game.dump(FRAME).frame["mode"] == "stereo"
    logs = list(lab.home.glob(".local/state/unflat/*.log"))
    assert len(logs) == 1 and "vkcube" in logs[0].name
    with open(f"/proc/{game.helper()}/maps") as maps:
        assert "gamescope_wsi" not in maps.read()
    with open(f"/proc/{game.children('vkcube')[0]}/cmdline") as arguments:
        assert ("100000" in arguments.read()) == ("unflat run" in line)


@either_side
@pytest.mark.parametrize("words, change", [
    ("paced", "frames 1"), ("", "churn 8"), ("early", "resize 0 480 360"), ("early offscreen", "resize 0 480 360"),
    ("", "cover 0"), ("", "open 1 size=204x132")])
def test_the_game_stays_in_stereo_whatever_becomes_of_its_window(lab, display, side, words, change):
    """The game enables all the extensions that gamescope's layer adds. A covered window goes through Xwayland."""
    Mock(lab)
    enter(lab, side)
    game = ScriptedApp(lab, f"open 0 3d {words}", "frames 10", change, "frames 30", dump=[35])
    dump = assert_stereo(game.process, 35)
    assert find_colour(dump.left, GREEN)[0] > find_colour(dump.right, GREEN)[0]
    assert game.process.log.count("left as it is") == change.startswith("open")
    assert ("flip: false" in game.process.output) == change.startswith("cover")
    game.do("play")
    game.process.wait_for(lambda: find_colour(desktop(display), GREY), "the game in gamescope's window")
    game.quit()


@either_side
def test_a_linear_hdr_picture_has_its_brightness(lab, display, side):
    Mock(lab)
    enter(lab, side, "--hdr-enabled", "--hdr-debug-force-support")
    game = ScriptedApp(lab, "open 0 3d 16f", f"frames {FRAME}", dump=[FRAME])
    assert "hdr formats exposed to client: true" in game.process.output
    assert find_colour(assert_stereo(game.process).left, GREY, tolerance=1)
    game.quit()
