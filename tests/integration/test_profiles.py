"""Profiles at work in a running game: hooks, states, live values, launch arguments and the header for ports."""

import subprocess
import sys

import numpy as np
import pytest

from harness import built, different_fraction
from harness.game import conjugate, draw_truth, game_command, multiply, orientation
from harness.hands import FRAME, Hands
from harness.mock import Mock

# The test game looks its field of view up by name.
HOOK = """[exe:test-game]
hook.wide.builds = any
hook.wide.symbol = number
hook.wide.signature = float number(const char *name)
hook.wide.after = if uint32_t[name] == 0x766f66: result = {fov}
when.wide.whole_view = true
"""
GAME = "surface=headless size=160,120 frames=12"
METHODS = pytest.mark.parametrize("method", ["geometry", "depth"])


def dark_share(dump):
    return (dump.left[..., :3].max(axis=2) < 4).mean()


@METHODS
def test_a_hook_gives_the_game_the_headsets_field_of_view(lab, method):
    lab.write_config(HOOK.format(fov="needed_fov_y"))
    Mock(lab, "fov -0.7 0.7 0.6 -0.6", "head 0 15")
    game = lab.run(game_command(GAME), dump=[12], options={"stereo_method": method})
    assert not game.warnings and game.dump(12).frame["method"] == method
    assert np.degrees(game.dump(12).frame["game_fov"][1]) == pytest.approx(2 * (np.degrees(0.6) + 15 + 10), abs=0.1)


def test_the_picture_is_whole_only_while_its_hook_is_in_place(lab):
    Mock(lab, "head 100")
    lab.write_config(HOOK.format(fov=40))
    assert dark_share(lab.run(game_command(GAME), dump=[12]).dump(12)) < 0.05

    lab.write_config(HOOK.format(fov=40) + "hook.wide.builds = 0123abcd\n")
    game = lab.run(game_command(GAME), dump=[12])
    warning, = game.warnings
    assert warning.startswith(f"{lab.config_file}:7: hook wide is off: the executable is build ")
    assert dark_share(game.dump(12)) > 0.9 and np.degrees(game.dump(12).frame["game_fov"][1]) == pytest.approx(60)


def test_hooks_never_come_from_the_working_directory(lab):
    Mock(lab)
    for name in "unflat.ini", "unflat/unflat.ini", ".config/unflat/unflat.ini":
        (lab.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (lab.folder / name).write_text(HOOK.format(fov=40))
    for env, fov in ({"XDG_CONFIG_HOME": "."}, 60), ({"UNFLAT_CONFIG": "unflat.ini"}, 60), (
            {"UNFLAT_CONFIG": lab.folder / "unflat.ini"}, 40):
        game = lab.run(game_command(GAME), dump=[12], cwd=lab.folder, env=env)
        assert np.degrees(game.dump(12).frame["game_fov"][1]) == pytest.approx(fov)
        assert ("unless UNFLAT_CONFIG is a full path" in game.log) == (env.get("UNFLAT_CONFIG") == "unflat.ini")


def test_a_profile_adds_arguments_and_environment(lab):
    script = "import os, sys; print(sys.argv[1:], os.environ.get('ONE'), os.environ.get('TWO'))"
    command = [sys.executable, "-c", script, "own"]
    lab.write_config(f"[exe:{sys.executable}]\narguments = +set name \"a  b\" '' $HOME *\nenv.ONE = 1\nenv.TWO = 2\n")
    added = ["+set", "name", "a  b", "", "$HOME", "*"]
    assert lab.run(command, env={"TWO": "mine"}).output == f"{['own', *added]} 1 mine\n"
    assert lab.run([*command, *added, "last"]).output == f"{['own', *added, 'last']} 1 2\n"
    for off in {"UNFLAT_ENABLED": "false"}, {"DISABLE_UNFLAT": "1"}:
        assert lab.run(command, env=off).output.endswith("['own'] None None\n")
    assert "a quotation mark is left open" in lab.run(command, options={"arguments": "it's"}).output


class Mod:
    """The test game with a mod that uses unflat.h."""

    def __init__(self, lab, switches="", **how):
        preload = f"LD_PRELOAD={built('tests/unit/hooks/libmod.so')}"
        command = game_command(f"surface=headless size=160,120 frames=0 sleep_ms=20 {switches}")
        self.game = lab.start(["env", preload, *command], stdin=subprocess.PIPE, **how)
        self.asked = 0

    def ask(self, line):
        self.game.popen.stdin.write(f"{line}\n".encode())
        self.game.popen.stdin.flush()
        self.asked += 1
        return float(self.game.wait_output(r"^mod: (\S+)\n", self.asked)[1])

    def wait_value(self, name, value):
        self.game.wait_for(lambda: self.ask(f"get {name}") == pytest.approx(value, abs=0.01), f"{name} = {value}")


@METHODS
def test_a_port_gets_live_values_and_gives_states(lab, method):
    lab.write_config(f"stereo_method = {method}\nworld_scale = 10\ncontrols = vr\nwhen.cutscene.mode = cinema\n")
    mock = Mock(lab, f"profile {FRAME}", "head 20 -5 3 0.1 0 0", "hand right -30 10 0 0.2 -0.3 -0.4", "hand left off")
    hands, mod = Hands(mock), Mod(lab)
    for name, value in dict(live=1, head_yaw=20, head_pitch=-5, head_roll=3, head_right=1, hand_yaw=-30, hand_up=-3,
                            hand_ahead=4, off_hand_yaw=-999, action_fire=0, no_such_value=-999).items():
        mod.wait_value(name, value)
    hands.set("right/trigger/value", 1)
    mod.wait_value("action_fire", 1)

    assert mod.ask("set cutscene 2") == 1 and mod.ask("get state.cutscene") == 2 and mod.ask("set a-b 1") == 0
    hands.wait_layers(lambda layers: layers and layers[0].get("eyes") == 1)
    mod.wait_value("head_yaw", -999)
    mod.ask("set cutscene 0")
    hands.wait_layers(lambda layers: layers and layers[0]["type"] == "projection")


def test_states_choose_aim_and_offsets_and_no_shot_starts_underground(lab):
    lab.write_config("world_scale = 1\nwhen.rifle.weapon_offset_right = 0.3\n")
    Mock(lab, f"profile {FRAME}", "hand right 0 0 0 0.2 -0.2 -0.3")
    mod = Mod(lab, options={"aim": "hand", "shots_from_hand": True})
    for state, name, before, after in (("rifle", "weapon_right", 0.2, 0.5), ("vehicle", "shot_right", 0.2, 0),
                                       ("vehicle", "aim_head", 0, 1)):
        mod.wait_value(name, before)
        mod.ask(f"set {state} 1")
        mod.wait_value(name, after)
        mod.ask(f"set {state} 0")

    # The ground is 1.6 units below the camera.
    mod.wait_value("shot_right", 0.2)
    lab.write_config("world_scale = 20\n")
    mod.wait_value("world_scale", 20)
    mod.wait_value("shot_right", 0)


def test_a_port_runs_without_unflat(lab):
    mod = Mod(lab, layer=False)
    assert mod.ask("get live") == -999 and mod.ask("set menu 1") == 0


@pytest.mark.parametrize("switches, method", [("motion=turn step=6", "geometry"),
                                              ("motion=turn step=6 cut=30", "geometry"),
                                              ("motion=turn step=6 fov=140 size=960,720", "depth")])
def test_with_aim_the_world_stands_still_while_the_camera_turns(lab, switches, method):
    Mock(lab, "head 10 5")
    game = lab.run(game_command(f"{GAME} {switches}"), dump=[8, 12],
                   options={"aim": "head", "whole_view": True, "world_scale": 1, "stereo_method": method})
    first, last = game.dump(8), game.dump(12)
    turn = multiply(last.frame["origin"]["orientation"], conjugate(first.frame["origin"]["orientation"]))
    # Half a radian a second, for four frames of a tenth of a second.
    assert np.allclose(turn, orientation(np.degrees(0.2), 0, 0), atol=2e-4)
    assert different_fraction(first.left, last.left, tolerance=12) < 0.04


def test_the_aims_distance_is_the_true_one(lab):
    Mock(lab, "head 10 -5 0 0.2 0.1 0.1", "eye 400 400")
    game = lab.run(game_command(GAME), dump=[12], options={"aim": "head", "world_scale": 1})
    depths = lab.folder / "depth"
    draw_truth(lab, "", (201, 201), {"time": 12, "part": "world", "depth_file": depths})
    truth_m = 1 / np.fromfile(depths, np.float32).reshape(201, 201)[100, 100]
    assert game.dump(12).frame["aim_distance"] == pytest.approx(truth_m, rel=0.05)


@pytest.mark.parametrize("shape, width", [("round", 240), ("wide", 320)])
def test_the_games_zoom_is_in_the_scope_and_not_in_the_eyes(lab, shape, width):
    lab.write_config(HOOK.format(fov="result - 40 * state.zoomed"))
    mock = Mock(lab, f"profile {FRAME}", "eye 600 600", "ipd 0", "head 15 -10 8", "hand right 0 0 0 0.1 -0.2 -0.3")
    mod = Mod(lab, "step=0", validate=True, options={
        "aim": "hand", "scope": shape, "scope_size": 240, "world_scale": 1,
        "frame_interpolation": "off"})
    hands = Hands(mock)

    def scopes(layers):
        return [layer for layer in layers if layer["type"] == "quad" and layer["rect"][2:] == [width, 240]]

    mod.wait_value("aim_hand", 1)
    hands.wait_layers(lambda layers: layers and layers[0]["type"] == "projection" and layers[-1]["rect"][2] == 40)
    before = mock.capture()
    mod.ask("set zoomed 1")
    hands.wait_layers(scopes)
    after = mock.capture()
    assert not scopes(before)
    assert different_fraction(before[0]["views"][0]["picture"], after[0]["views"][0]["picture"], tolerance=12) < 0.01

    scope, = scopes(after)
    truth, = draw_truth(lab, "fov=20", (width, 240), {"time": 0, "part": "world"})
    middle = np.s_[50:190, width // 2 - 70:width // 2 + 70]
    assert different_fraction(scope["picture"][middle], truth[middle], tolerance=15) < 0.09
    assert scope["picture"][middle][..., 3].min() == 255 and scope["picture"][0, 0, 3] == 0
    assert np.allclose(scope["position"], (0.1, -0.1, -0.3), atol=1e-3) and not mod.game.validation
    mod.ask("set zoomed 0")
    hands.wait_layers(lambda layers: not scopes(layers))


def test_gestures_reach_the_game(lab):
    lab.write_config("controls = vr\ngesture_two_hands = zoom\n")
    rest = "hand left 0 0 0 -0.25 -0.4 -0.3", "hand right 0 0 0 0.25 -0.4 -0.3"
    mock = Mock(lab, f"profile {FRAME}", *rest)
    hands, mod = Hands(mock), Mod(lab)
    mod.wait_value("live", 1)

    def glide(who, start, end, steps=20):
        """Slowly enough to be no jump of the tracking, however the refreshes fall."""
        mock.send("wait 300 ms", "wait 2 frames")
        for place in np.linspace(start, end, steps):
            mock.append(f"{who} 0 0 0 {' '.join(map(str, place))}", "wait 10 ms", "wait 1 frames")
        mock.send("wait 300 ms", "wait 2 frames")

    for action, who, start, end, grip in [
            ("crouch", "head", (0, 0, 0), (0, -0.2, 0), None),
            ("flashlight", "hand left", (-0.25, -0.4, -0.3), (-0.05, 0.05, -0.12), None),
            ("next_weapon", "hand right", (0.25, -0.4, -0.3), (0.22, -0.15, 0.15), "right"),
            ("zoom", "hand left", (-0.25, -0.4, -0.3), (0.25, -0.4, -0.7), "left")]:
        assert mod.ask(f"get action_{action}") == 0
        glide(who, start, end)
        if grip:
            hands.set(f"{grip}/squeeze/value", 1)
        mod.wait_value(f"action_{action}", 1)
        if grip:
            hands.set(f"{grip}/squeeze/value", 0)
        glide(who, end, start)
        mod.wait_value(f"action_{action}", 0)
    assert [event["hand"] for event in mock.events("haptic")] == ["right"]

    glide("hand left", (-0.25, -0.4, -0.3), (0.17, -0.4, -0.3))
    hands.tap("left/squeeze/value")
    mod.game.wait_for(lambda: "left_handed = true" in lab.config_file.read_text(), "the change of hands")
