"""Real games, played with nothing but scripted controllers. Each test leaves pictures of what the player saw."""

import subprocess

import numpy as np
from PIL import Image

import launch
from harness import BUILD, SOURCE, different_fraction
from harness.hands import FRAME, Hands, composite, sprites
from harness.mock import Mock

LOADING_S = 600


class Session:
    def __init__(self, lab, command, **how):
        self.lab = lab
        self.mock = Mock(lab, f"profile {FRAME}", "rate 30", "eye 640 480", "hand left -10 30 10 -0.16 -0.22 -0.4")
        self.hands = Hands(self.mock)
        self.game = lab.start(command, options={"game_fps": 15, "frame_interpolation": "off"}, **how)
        self.game.wait_for(lambda: any(frame["layers"] for frame in self.mock.frames()), "a picture", LOADING_S)

    def flat(self):
        """The screen or the HUD, at the window's size."""
        self.mock.send("wait 200 ms")
        quad = next(layer for layer in self.mock.capture() if layer["type"] == "quad" and not layer["eyes"])
        return np.asarray(Image.fromarray(quad["picture"].astype(np.uint8)).resize(launch.WINDOW)).astype(int)

    def left_eye(self):
        self.mock.send("wait 200 ms")
        return self.mock.capture()[0]["views"][0]["picture"]

    def wait_flat(self, condition, what):
        self.game.wait_for(lambda: condition(self.flat()), what, LOADING_S)

    def wait_stereo(self):
        self.game.wait_for(lambda: "is in stereo" in self.game.log, "the 3D scene", LOADING_S)
        self.mock.wait_layer("projection")

    def photograph(self, name, **view):
        Image.fromarray(composite(self.mock.capture(), **view)).save(self.lab.folder / f"{name}.png")


def start_supertuxkart(lab):
    session = Session(lab, launch.supertuxkart(lab, race=False))
    session.wait_flat(lambda menu: menu[450, 100, 0] > menu[450, 100, 2] + 100, "the main menu's yellow bar")
    return session


def test_supertuxkart_from_the_menu_into_a_race(lab):
    session = start_supertuxkart(lab)
    hands, mock = session.hands, session.mock
    hands.set("left/thumbstick", 1, 0)
    session.wait_flat(lambda menu: menu[272, 170, 1] > menu[272, 170, 0] + 20, "Singleplayer to turn green")
    hands.set("left/thumbstick", 0, 0)
    for screen in "kart", "race setup", "tracks", "track", "loading":
        before = session.flat()
        hands.tap("right/a/click")
        session.wait_flat(lambda now: different_fraction(now, before, tolerance=30) > 0.2, f"the {screen} screen")
    session.wait_stereo()

    session.wait_flat(lambda hud: hud[360:, 520:, 3].mean() > 10, "the speedometer, which comes with the start")
    grid = session.left_eye()
    mock.send("wait 2000 ms")
    assert different_fraction(session.left_eye(), grid, tolerance=30) < 0.15, "the kart waits for the player"
    hands.set("right/trigger/value", 1)
    session.game.wait_for(lambda: different_fraction(session.left_eye(), grid, tolerance=30) > 0.3,
                          "the kart to drive off", LOADING_S)
    hands.set("right/trigger/value", 0)
    hands.tap("right/menu/click")
    session.wait_flat(lambda hud: hud[160:220, 100:240].min() > 180, "the pause menu")

    mock.send("head 90 0 0 0.2 0 0")
    hands.recentre(session.game)
    hands.wait_layers(lambda layers: np.allclose(layers[1]["position"], (-1.3, 0, 0), atol=1e-3))
    mock.send("head 0", "wait 2 frames", "recentre")
    hands.change("Layout", 1, "more")
    session.game.wait_log("saved hud_distance")
    hands.wait_layers(lambda layers: np.allclose(layers[1]["position"], (0, 0, -1.6), atol=1e-3))
    mock.send("wait 500 ms", "wait 2 frames")
    session.photograph("panel", tangent=0.62)
    hands.open_page("Keys")
    hands.place = 0.2, -0.36, -0.38
    mock.send("hand left -10 10 10 -0.25 -0.36 -0.38")
    hands.point(hands.panel(), 0.4, 0.58)
    session.photograph("keyboard", orientation=(-0.19, 0, 0, 0.982))
    hands.click_panel(900, 243)
    session.wait_flat(lambda hud: hud[160:220, 100:240, 3].min() == 0, "Enter to resume the race")
    hands.change("View", 0, "more")
    hands.tap("right/b/click")
    hands.wait_layers(lambda layers: layers[0].get("eyes") == 1 and not sprites(layers, "panel"))
    mock.send("wait 1000 ms", "wait 2 frames")
    session.photograph("cinema")
    session.game.stop()
    mock.check()

    session = start_supertuxkart(lab)
    assert "option hud_distance = 1.6 " in session.game.log and "option mode = cinema " in session.game.log


def test_the_pointer_in_warzone(lab):
    """Its SDL is linked in, and it has no gamepad."""
    session = Session(lab, launch.warzone(lab, mission=False, settings="terrainMode=0\nshadows=0\ntextureSize=128\n"))
    hands = session.hands

    def lit(picture, row):
        return (picture[row - 10:row + 10, 250:390, :3].min(axis=2) > 245).sum() > 150

    for row in 223, 258, 293:
        hands.point(hands.game_quad(), 0.5, row / 480)
        session.wait_flat(lambda menu: [lit(menu, each) for each in (223, 258, 293)] ==
                          [each == row for each in (223, 258, 293)], f"the item at {row} to light up")
    session.photograph("pointer", orientation=(-0.06, 0, 0, 0.998))
    menu = session.flat()
    hands.tap("right/trigger/value")
    session.wait_flat(lambda now: lit(now, 293) and different_fraction(now[210:235], menu[210:235], 60) > 0.03,
                      "the tutorials")
    hands.tap("right/trigger/value")
    session.wait_stereo()

    session.wait_flat(lambda hud: hud[50, 400, 3] > 200 and hud[200, 100, 3] == 0, "a notice on the HUD")
    hands.click(hands.game_quad(), 368 / 640, 80 / 480)
    session.wait_flat(lambda hud: hud[50, 400, 3] == 0, "Dismiss to take the notice away")
    session.photograph("hud")
    session.mock.check()


def test_wine_has_an_xinput_pad(lab):
    reader = lab.folder / "xinput.exe"
    subprocess.run(["x86_64-w64-mingw32-gcc", SOURCE / "tests/support/input/xinput.c", "-o", reader, "-lxinput"],
                   check=True)
    session = Session(lab, [SOURCE / "tests/games/d3d/play", 9], env={"TEST_BUILD": BUILD})
    session.game.wait_log("Wine has the controllers as an XInput gamepad")
    pad = lab.start(["/usr/lib/wine/wine64", reader], layer=False,
                    env={"WINEPREFIX": BUILD / "d3d/prefix", "WINEDEBUG": "-all"})
    pad.wait_output("^buttons=0 .* trigger=0;")
    session.hands.set("left/thumbstick", -1, 1)
    session.hands.set("right/trigger/value", 1)
    session.hands.set("right/b/click", 1)
    session.hands.set("left/dpad_up/click", 1)
    pad.wait_output(r"^buttons=2001 left=-3276\d,3276\d trigger=255;")
    assert session.mock.wait("haptic", lambda event: event["hand"] == "left")["amplitude"] > 0.9
