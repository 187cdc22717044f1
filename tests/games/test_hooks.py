"""Real games with their shipped profiles: no holes, and aim by head and by hand."""

import re
import subprocess

import numpy as np
import pytest
from PIL import Image

from harness import different_fraction
from harness.game import conjugate, orientation, project, rotate
from harness.hands import FRAME, Hands, composite
from harness.mock import Mock
from launch import openarena, supertuxkart, warzone

LOADING_S = 600
RETICLE_PX = [40, 40]
HAND = 0.2, -0.25, -0.25
# The test's own way to place the game's camera.
CAMERA = """[exe:ioquake3]
hook.camera.module = cgamex86_64.so
hook.camera.builds = any
hook.camera.symbol = trap_R_RenderScene
hook.camera.signature = void (refdef_t *view)
"""


def arena(lab, renderer="opengl1", commands="", **settings):
    """In a corridor, and facing along it."""
    command = openarena(lab)
    del lab.env["MESA_LOADER_DRIVER_OVERRIDE"]
    (lab.home / ".openarena/baseoa/autoexec.cfg").write_text(
        f'set activeAction "wait 20; {commands}; setviewpos 470 1000 60 90; wait 60; echo placed"\n')
    command[command.index("cl_renderer") + 1] = renderer
    return [command[0], *(str(word) for setting in settings.items() for word in ("+set", *setting)), *command[1:]]


def left_eye(lab, command, head, frame, **options):
    Mock(lab, f"head {head}", "eye 256 256", "ipd 0")
    game = lab.start(command, dump=[frame], options=options)
    game.wait_for((game.dump_dir / str(frame)).exists, "the dump", LOADING_S)
    dump = game.dump(frame)
    game.kill()
    assert dump.frame["mode"] == "stereo" and not [text for text in game.warnings if "hook" in text]
    return dump.left


def test_supertuxkart_has_scenery_over_the_shoulder(lab):
    def trees(picture):
        """The share of green in what is sky without them."""
        part = picture[50:100, 80:180]
        return (part[..., 1] > 1.3 * part[..., 2]).mean()

    command = supertuxkart(lab)
    command.remove("--render-driver=vulkan")
    assert trees(left_eye(lab, command, 120, 90)) > 0.4
    lab.write_config("hook.meshes.enabled = false\nhook.boxes.enabled = false\n")
    assert left_eye(lab, command, 120, 90)[..., :3].mean() < 3
    assert trees(left_eye(lab, command, 120, 90, whole_view=True)) < 0.1


@pytest.mark.parametrize("renderer", ["opengl1", "opengl2"])
def test_openarena_over_the_shoulder_is_what_the_game_draws_when_it_faces_that_way(lab, renderer):
    command = arena(lab, renderer, "r_drawentities 0", cg_draw2D=0, cg_shadows=0, r_autoExposure=0, r_intensity=2)

    def down_the_corridor(head_yaw, config="", **options):
        """The game's camera is stood at one place, and turned away by as much as the head turns back."""
        cos, sin = np.cos(np.radians(90 - head_yaw)), np.sin(np.radians(90 - head_yaw))
        fields = {24: 470, 28: 1050, 32: 60, 36: cos, 40: sin, 44: 0, 48: -sin, 52: cos, 56: 0, 60: 0, 64: 0, 68: 1}
        lab.write_config(CAMERA + config + "hook.camera.before = " +
                         ", ".join(f"float[view + {offset}] = {value}" for offset, value in fields.items()))
        return left_eye(lab, command, head_yaw, 120, aim="game", **options)

    truth = down_the_corridor(0)
    assert different_fraction(down_the_corridor(120), truth, tolerance=12) < 0.02
    unhooked = down_the_corridor(120, f"hook.{renderer}.enabled = false\n", whole_view=True)
    assert different_fraction(unhooked, truth, tolerance=12) > 0.1


def test_warzones_hud_lies_over_its_own_view(lab):
    mock = Mock(lab, "eye 400 400")
    command = warzone(lab, settings="terrainMode=0\nshadows=0\ntextureSize=128\n")
    command.remove("--gfxbackend=vulkan")
    game = lab.start(command)
    game.wait_for(lambda: "is in stereo" in game.log, "the 3D scene", LOADING_S)

    def faded_in():
        layers = mock.capture()
        return len(layers) == 2 and layers[0]["views"][0]["picture"][180:220, 180:220, :3].mean() > 30 and layers

    view, hud = game.wait_for(faded_in, "the land and the HUD", LOADING_S)
    Image.fromarray(composite([view, hud], tangent=0.45)).save(lab.folder / "warzone.png")
    width = float(re.search(r"the game's view is (\S+) x", game.log)[1])
    assert np.degrees(2 * np.arctan(hud["size"][0] / 2 / -hud["position"][2])) == pytest.approx(width, abs=0.5)


class Player:
    def __init__(self, lab, commands="", settings=None, **options):
        self.lab = lab
        self.mock = Mock(lab, f"profile {FRAME}", "rate 30", "eye 400 400", "hand right 0 0 0 0.2 -0.25 -0.25")
        self.hands = Hands(self.mock)
        command = arena(lab, commands=commands, r_intensity=2, cg_brassTime=0, cg_simpleItems=1, **settings or {})
        self.game = lab.start(command, options={"frame_interpolation": "off", "fade": False, **options})
        self.game.wait_for(lambda: "placed" in self.game.output, "the level", LOADING_S)

    def look(self):
        """The left eye, and the reticle's place."""
        def capture():
            self.layers = self.mock.capture()
            return self.reticle(self.layers)

        reticle, = self.game.wait_for(capture, "the reticle")
        return self.layers[0]["views"][0], np.array(reticle["position"])

    @staticmethod
    def reticle(layers):
        return [layer for layer in layers if layer["type"] == "quad" and layer["rect"][2:] == RETICLE_PX]

    def point(self, yaw, pitch, place):
        self.mock.send(f"hand right {yaw} {pitch} 0 {' '.join(map(str, place))}")
        return self.settle(yaw, pitch, place)

    def settle(self, yaw, pitch, start=(0, 0, 0), degrees=0.15):
        """Waits until the reticle is that way from `start`, and returns every picture of the left eye meanwhile."""
        pictures = []

        def there():
            view, reticle = self.look()
            x, y, z = reticle - start
            pictures.append(view["picture"])
            return np.allclose(np.degrees([np.arctan2(-x, -z), np.arctan2(y, np.hypot(x, z))]), (yaw, pitch),
                               atol=degrees)

        self.game.wait_for(there, f"the reticle at {yaw}, {pitch}")
        return pictures

    def photograph(self, name, **view):
        Image.fromarray(composite(self.layers, **view)).save(self.lab.folder / f"{name}.png")


def shift_px(a, b):
    """How far the upper part of a picture, where no gun is, has moved. It holds for less than a pixel or two."""
    a, b = (picture[20:150, 20:200, :3].mean(axis=2) for picture in (a, b))
    slopes = np.stack([slope.ravel() for slope in np.gradient((a + b) / 2)], axis=1)
    assert np.abs(a - b).mean() < 0.6 * np.abs(a - np.roll(a, 3, axis=1)).mean()
    return np.linalg.norm(np.linalg.lstsq(slopes, (a - b).ravel(), rcond=None)[0])


def in_picture(view, place):
    back = conjugate(view["orientation"])
    return project(rotate(back, place - view["position"]), [0, 0, 0, 0, 0, 0, 1, *view["fov"]], (400, 400))


def test_openarena_aims_with_the_head(lab):
    player = Player(lab)
    player.settle(0, 0)
    player.photograph("head-ahead")
    before = player.look()[0]["picture"]
    player.mock.send("head 100 -20")
    player.settle(100, -20)
    player.photograph("head-turned", orientation=player.look()[0]["orientation"])
    player.mock.send("head 0")
    assert shift_px(before, player.settle(0, 0)[-1]) < 0.8

    player.hands.tap("right/menu/click", "300 ms")
    player.hands.wait_layers(lambda layers: layers and layers[0]["type"] == "quad" and not player.reticle(layers))
    player.hands.tap("right/menu/click", "300 ms")
    assert shift_px(before, player.settle(0, 0)[-1]) < 0.8


def test_openarena_turns_and_walks(lab):
    player = Player(lab, aim="hand", weapon_offset_up=-1, shots_from_hand=False)
    player.mock.send("head -30")
    player.settle(0, 0)
    player.mock.send("hand right -5")
    right = player.settle(-5, 0)[-1]
    player.mock.send("head 0")
    player.hands.set("right/thumbstick", 1, 0)
    player.hands.set("right/thumbstick", 0, 0)
    player.mock.send("hand right 8")
    assert shift_px(right, player.settle(8, 0)[-1]) < 2

    player.mock.send("head 30", "hand right 30")
    player.settle(30, 0)
    start_m = np.linalg.norm(player.look()[1])
    player.hands.set("left/thumbstick", 0, 1)
    player.game.wait_for(lambda: np.linalg.norm(player.look()[1]) < start_m - 5, "the far wall to come nearer")


def changed(a, b):
    return np.abs(a - b)[..., :3].max(axis=2) > 25


@pytest.mark.parametrize("captured", [True, False])
def test_openarena_is_turned_by_a_real_mouse(lab, captured):
    def mouse(*words):
        subprocess.run(["xdotool", *words], env=lab.env, check=True)

    player = Player(lab, f"in_nograb {int(not captured)}", {"cg_drawGun": 0})
    mouse("mousemove", "640", "512")
    for yaw in -10, -22, 0:
        player.mock.send(f"head {yaw}")
        ahead = player.settle(yaw, 0)[-1]
    # The game turns 0.11 degrees for a pixel.
    for _ in range(10):
        mouse("mousemove_relative", "20", "0")
        player.look()

    def turned():
        """The far end of the corridor, which was ahead, is now to the left."""
        picture = player.settle(0, 0)[-1]
        view = player.look()[0]
        places = [in_picture(view, rotate(orientation(yaw, 0, 0), (0, 0, -100)))[0].astype(int) for yaw in range(30)]
        misfits = [np.abs(picture[110:200, x - 20:x + 20] - ahead[110:200, places[0] - 20:places[0] + 20]).mean()
                   for x in places]
        return np.argmin(misfits) >= 19 and np.argmin(misfits)

    assert player.game.wait_for(turned, "the player to turn") <= 25


def test_openarena_is_steered_by_its_stick(lab):
    binds = "; ".join(f"bind PAD0_RIGHTSTICK_{way} +{action}" for way, action in
                      {"LEFT": "left", "RIGHT": "right", "UP": "lookup", "DOWN": "lookdown"}.items())
    settings = {"in_joystick": 1, "in_joystickUseAnalog": 1, "j_yaw": -0.004, "j_pitch": 0.004}
    player = Player(lab, f"{binds}; in_restart", settings, aim_with="stick")
    before = player.settle(0, 0)[-1]
    player.mock.send("head 25 -10")
    player.settle(25, -10, degrees=0.5)
    player.mock.send("head 0")
    assert shift_px(before, player.settle(0, 0, degrees=0.5)[-1]) < 0.8


def miss_degrees(player, name):
    """Fires, and measures how far from the reticle the mark is."""
    view, reticle = player.look()
    x, y = in_picture(view, reticle)
    player.hands.tap("right/trigger/value", "400 ms")

    def mark():
        """Its centre, once the flash and the trail have gone."""
        near = np.s_[int(y) - 40:int(y) + 40, int(x) - 40:int(x) + 40]
        rows, columns = np.nonzero(changed(player.look()[0]["picture"], view["picture"])[near])
        return len(rows) > 8 and max(np.ptp(rows), np.ptp(columns)) < 34 and (columns.mean() - 39.5 + int(x),
                                                                              rows.mean() - 39.5 + int(y))

    # A pixel is a quarter of a degree in the middle of the picture, and less elsewhere.
    degrees = np.hypot(*np.subtract(player.game.wait_for(mark, "the shot's mark"), (x, y))) * 0.31
    player.photograph(name, position=view["position"])
    print(f"{name}: {degrees:.2f} degrees")
    return degrees


def test_openarena_aims_with_the_hand(lab):
    player = Player(lab, commands="give all; wait 20; weapon 7", aim="hand")
    hip = 0.2, -0.45, -0.2
    before = player.settle(0, 0, HAND)[-1]
    for yaw, pitch in (-10, -3), (-35, -20), (20, -12):
        assert max(shift_px(before, picture) for picture in player.point(yaw, pitch, hip)) < 0.4
    player.mock.send("head 0 0 0 0.25 0.1 0")
    empty = player.point(25, 5, (0.3, -0.6, 0))[-1]

    for place in (0, -0.1, -0.8), (0.5, 0.3, -0.9):
        player.point(25, 5, place)
        x, y = in_picture(player.look()[0], np.array(place)).astype(int)
        assert changed(player.look()[0]["picture"], empty)[y - 5:y + 5, x - 5:x + 5].mean() > 0.5
        player.photograph(f"gun{place[0]}", position=(0.25, 0.1, 0))

    player.point(25, 15, (0.3, -0.6, 0))
    assert miss_degrees(player, "shot") < 1


def test_openarena_shoots_from_the_eye_when_the_hand_is_in_a_wall(lab):
    player = Player(lab, commands="give all; wait 20; weapon 7", aim="hand")
    player.mock.send("head -60")
    player.point(-20, 0, (0.45, -0.1, -0.2))
    player.mock.send("hand right -20 0 0 1.1 -0.3 -0.2")
    player.settle(-20, 0)
    player.photograph("wall", orientation=player.look()[0]["orientation"])


def test_openarenas_gun_is_mirrored_in_the_left_hand(lab):
    guns = []
    for eye, side in enumerate(("right", "left")):
        player = Player(lab, aim="hand", left_handed=side == "left", shots_from_hand=False)
        sign = 1 - 2 * eye
        pictures = []
        for yaw, height in (5, -2), (20 * sign, -0.1):
            player.mock.send(f"hand {side} {yaw} 0 {40 * sign} {0.1 * sign} {height} -0.5")
            player.settle(yaw, 0)
            pictures.append(player.layers[0]["views"][eye]["picture"][:, ::sign])
        player.photograph(side)
        player.game.kill()
        guns.append(changed(*pictures))
    right_covers, left_covers = guns
    assert (right_covers & left_covers).sum() > 0.7 * right_covers.sum() > 1000


@pytest.mark.parametrize("sharp", [None, True])
def test_openarena_zooms_in_the_scope(lab, sharp):
    def scope(size):
        player.hands.wait_layers(lambda layers: layers and layers[-1].get("rect", [])[2:] == size)

    player = Player(lab, commands="give all; wait 20; bind SPACE weapon 7", aim="hand", scope_size=300,
                    scope_sharp=sharp)
    player.hands.set("left/trigger/value", 1)
    scope([400, 300])
    player.hands.tap("right/a/click", "400 ms")
    scope([300, 300])
    place = 0.1, -0.2, -0.3
    before = player.point(0, 0, place)[-1]
    assert max(shift_px(before, picture) for picture in player.point(-4, 3, place)) < 0.4
    player.photograph("scope")
    player.photograph("scope-right", eye=1)
    assert np.abs(np.diff(player.layers[-1]["picture"][60:140, 60:140, :3], axis=1)).mean() > (2 if sharp else 0.3)
