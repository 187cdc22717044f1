"""Controllers reach an SDL game as a gamepad, keys and a mouse: from the mock runtime to the game's own SDL calls."""

import itertools
import os
import platform
import re
import shutil
import signal
import socket
import struct
import subprocess

import numpy as np
import pytest

from harness import built
from harness.hands import FRAME, Hands, point_of, sprites
from harness.mock import Mock
from harness.monado import EYE_HEIGHT_M, HAND_OFFSETS
from harness.paths import BUILD

# SDL 2's interface over SDL 3, which is what several distributions ship.
COMPAT = f"/usr/lib/{platform.machine()}-linux-gnu/sdl2-compat/libSDL2-2.0.so.0"


class Listener:
    """tests/support/input/listener.c. Each `expect` looks only at what it printed after the last match."""

    def __init__(self, lab, build="sdl2", style="poll", profile=FRAME, env=None, **how):
        self.mock = Mock(lab, f"profile {profile}")
        self.hands = Hands(self.mock)
        preload = {"sdl3": "libSDL3.so.0", "compat": COMPAT}.get(build)
        env = {"LD_PRELOAD": preload, **(env or {})}
        build = build.replace("compat", "sdl2")
        self.game = lab.start([built(f"tests/support/input/listener-{build}"), style], stdin=subprocess.PIPE, env=env,
                              **how)
        self.seen = 0
        self.mock.wait_layer("quad")
        if style != "mouse":
            self.expect("pad added unflat VR controllers")

    def expect(self, *patterns):
        """Waits for lines in this order, and returns all that was printed up to the last."""
        start = self.seen
        for pattern in patterns:
            line = re.compile(f"^{pattern}\n", re.MULTILINE)
            self.seen = self.game.wait_for(lambda: line.search(self.game.output, self.seen), pattern).end()
        return self.game.output[start:self.seen]

    def tell(self, line):
        self.game.popen.stdin.write(f"{line}\n".encode())
        self.game.popen.stdin.flush()
        return self.expect(f"did {line}")

    def finish(self):
        self.game.popen.stdin.close()
        self.game.wait()
        self.mock.check()
        assert not self.game.warnings, self.game.describe()
        assert not re.search("Dynamic API|LD_PRELOAD", self.game.output), self.game.describe()


def enabled_alone(lab):
    """As if installed: UNFLAT=1, and no `unflat run`."""
    return dict(layer=False, env={"UNFLAT": 1, "XDG_DATA_DIRS": f"{BUILD}/manifest:/usr/share",
                                  "UNFLAT_LOG": lab.folder / "log"})


@pytest.mark.parametrize("build, style, alone", [("sdl2", "poll", True), ("compat", "peep", False),
                                                 ("static", "wait", False), ("sdl3", "poll", True),
                                                 ("sdl3", "callbacks", False)])
def test_gamepad_mouse_and_keys(lab, build, style, alone):
    listener = Listener(lab, build, style, **(enabled_alone(lab) if alone else {}))
    hands = listener.hands
    hands.set("left/thumbstick", -1, 0.5)
    hands.set("left/trigger/value", 1)
    hands.set("right/y/click", 1)
    listener.expect("pad leftx -32767", "pad lefty -16384", "pad lefttrigger 32767", "pad y 1",
                    "state buttons=8 axes=-32767,-16384,0,0,32767,0 .*")
    listener.tell("rumble 65535 32768 60000")
    assert "rumbled 1" in listener.game.output
    for hand, amplitude in ("left", 1), ("right", 0.5):
        assert listener.mock.wait("haptic", lambda e: e["hand"] == hand)["amplitude"] == pytest.approx(amplitude, 0.01)
    listener.tell("rumble 0 0 0")

    # A physical pad takes the virtual one's place, and each holds what the other lets go of.
    listener.tell("plug")
    listener.expect("pad added Physical", "pad removed")
    hands.set("right/menu/click", 1)
    listener.expect("joystick button 5 1")
    for line in "button 5 1", "button 0 1", "axis 0 9000", "axis 2 9000", "button 5 0":
        listener.tell(line)
    hands.set("right/a/click", 1)
    hands.set("right/a/click", 0)
    hands.set("right/b/click", 1)
    listener.expect("state buttons=4b axes=-32767,-16384,9000,0,32767,0 .*")
    assert not re.search("pad (start 0|a 0|leftx 9000)", listener.game.output)
    listener.tell("unplug")
    listener.expect("pad added unflat VR controllers")
    listener.mock.send("hand left off", "hand right off")
    listener.expect("state buttons=0 axes=0,0,0,0,0,0 .*")
    listener.mock.send(*(Hands.line(name, 0) for name in ("left/trigger/value", "right/y/click", "right/b/click",
                                                          "right/menu/click")),
                       Hands.line("left/thumbstick", 0, 0), "hand left on", "hand right on")

    screen = hands.game_quad()
    hands.point(screen, 240.5 / 320, 60.5 / 240)
    hands.set("right/trigger/value", 1)
    listener.expect("motion 240 60 .*", "click 1 1 at 240 60", "state .* mouse=240,60,1 .*")
    hands.set("right/trigger/value", 0)
    hands.tap("right/squeeze/value")
    hands.set("right/thumbstick", 0, -1)
    hands.set("right/thumbstick", 0, 0)
    listener.expect("click 1 0 at 240 60", "click 3 1 at 240 60", "wheel -1")

    hands.type("W1\r")
    listener.expect("key W 1 shift=1", "text W", "state .* w=1 .*", "key 1 1 shift=0", "text 1", "key Return 1 shift=0")
    listener.finish()


@pytest.mark.parametrize("profile, name, presses", [
    ("valve/frame_controller", "Steam Frame", {"left/dpad_left/click": "dpleft", "right/bumper/click": "rightshoulder",
                                               "right/x/click": "x", "left/thumbstick/click": "leftstick"}),
    ("oculus/touch_controller", "Touch", {"left/y/click": "y", "left/squeeze/value": "leftshoulder",
                                          "right/b/click": "b"}),
    ("valve/index_controller", "Index", {"left/a/click": "x", "left/squeeze/force": "leftshoulder",
                                         "right/trackpad/force": "start"}),
    ("khr/simple_controller", "simple", {"right/menu/click": "start", "left/select/click": "lefttrigger"}),
])
def test_each_make_of_controller(lab, profile, name, presses):
    listener = Listener(lab, profile=profile)
    for component, control in presses.items():
        listener.hands.set(component, 1)
        listener.expect(f"pad {control} (1|32767)")
    listener.mock.send("profile none")
    listener.expect("state buttons=0 axes=0,0,0,0,0,0 .*")
    assert re.findall(r"controls: (.*) controllers$", listener.game.log, re.MULTILINE) == [name]
    listener.finish()


def test_no_tap_is_lost_and_nothing_sticks(lab):
    listener = Listener(lab)
    listener.tell("stall")
    for _ in range(2):
        listener.hands.tap("right/a/click")
    listener.tell("resume")
    listener.expect(*["state buttons=1 .*", "state buttons=0 .*"] * 2)

    listener.hands.set("right/b/click", 1)
    listener.expect("pad b 1")
    listener.mock.send("state visible")
    listener.expect("pad b 0")
    listener.mock.send("state focused")
    listener.expect("pad b 1")
    helper = listener.game.helper()
    os.kill(helper, signal.SIGSTOP)
    listener.expect("pad b 0")
    os.kill(helper, signal.SIGKILL)


@pytest.mark.parametrize("build", ["sdl2", "sdl3"])
def test_focus_and_a_real_mouse(lab, build):
    def xdotool(*words):
        return lab.flat(["xdotool", *map(str, words)]).output

    listener = Listener(lab, build, "mouse")
    listener.expect("state .* focused=1")
    window = xdotool("search", "--pid", listener.game.pid).split()[-1]
    xdotool("windowfocus", "--sync", window, "mousemove", "--window", window, 10, 10)
    listener.expect("motion 10 10 .*")
    xdotool("mousemove", "--window", window, 80, 180)
    screen = listener.hands.game_quad()

    def shows_cursor(layers):
        return [np.allclose(point_of(quad, 0, 0), point_of(screen, 0.25, 0.75), atol=1e-3)
                for quad in sprites(layers, "cursor")] == [True]

    listener.hands.wait_layers(shows_cursor)
    listener.hands.point(screen, 0.5, 0.5)
    listener.hands.wait_layers(lambda layers: not sprites(layers, "cursor"))

    other = lab.start([built("tests/support/input/listener-sdl2"), "mouse"], layer=False, stdin=subprocess.PIPE)
    xdotool("windowfocus", "--sync", xdotool("search", "--sync", "--onlyvisible", "--all", "--pid", other.pid).strip())
    other.wait_output("^focus 1")
    listener.mock.send("wait 500 ms")
    listener.hands.tap("right/trigger/value")
    assert not re.search("focus(ed=| )0", listener.expect("click 1 0 .*"))
    listener.mock.send("worn off")
    listener.expect("focus 0")
    listener.finish()


def test_actions_press_keys_and_look_with_the_mouse(lab):
    lab.write_config("[default]\ncontrols = vr\npointer = off\nstick_left = wasd\nstick_right = mouse\n"
                     "action_fire = mouse_left\naction_jump = key_space, key_spaec\n")
    listener = Listener(lab, style="mouse")
    listener.hands.set("left/thumbstick", 0, 1)
    listener.expect("key W 1 shift=0", "state .* w=1 .*")
    listener.hands.tap("right/a/click")
    listener.hands.tap("right/trigger/value")
    listener.hands.set("right/thumbstick", -1, 0)
    listener.expect("key Space 1 shift=0", "click 1 1 .*", r"motion .* by -\d+ 0")
    warning, = listener.game.warnings
    assert re.search(r"unflat.ini:7: action_jump: `key_spaec` .* did you mean `key_space`", warning)


def test_only_a_real_right_stick_counts_as_the_players_turn(lab):
    listener = Listener(lab, options={"log_debug": True})
    listener.tell("plug")
    listener.expect("pad added Physical")
    listener.hands.set("right/thumbstick", 1, 0)
    for line in "axis 0 30000", "axis 3 30000", "axis 2 2000":
        listener.tell(line)
    listener.game.wait_output("axes=30000,0,32767,30000,")
    listener.mock.send("wait 5 frames")
    assert "turns the player" not in listener.game.log
    listener.tell("axis 2 -20000")
    listener.game.wait_log("a real stick or key turns the player")


def test_an_sdl_that_the_player_has_overridden_is_left_alone(lab):
    listener = Listener(lab, style="mouse", env={"SDL_DYNAMIC_API": COMPAT})
    listener.game.wait_log("no SDL found")
    listener.tell("plug")
    listener.finish()


@pytest.mark.parametrize("entries, system_has_sdl, runs_with", [
    (621, True, "its own SDL"), (650, True, "another SDL"), (672, True, "another SDL"), (672, False, "its own SDL")])
def test_a_game_with_an_old_sdl_linked_in_starts(lab, entries, system_has_sdl, runs_with):
    """The lengths are those of the tables of SDL 2.0.8, 2.0.9 and 2.0.10."""
    if not system_has_sdl:
        (lab.folder / "libSDL2-2.0.so.0").touch()
    game = lab.run([built("tests/support/input/old-sdl"), entries], env={"LD_LIBRARY_PATH": lab.folder})
    assert game.output == f"{runs_with}\n"


def test_a_wait_for_events_ends_when_sdl_has_none_to_give(lab):
    listener = Listener(lab, style="mouse")
    listener.game.popen.stdin.write(b"shut\n")
    listener.game.popen.stdin.flush()
    listener.expect("waited 0")


def test_a_stopped_session_leaves_nothing_pressed_on_a_device(lab):
    """The test stands in for Wine's device process. A uinput device is served at the same moments."""
    pad_buttons = 116  # the place of their word in struct ipc_input
    mock = Mock(lab, f"profile {FRAME}")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as bus:
        bus.bind(str(lab.runtime_dir / "unflat-wine-0-0"))
        bus.settimeout(60)
        lab.start([shutil.copy(shutil.which("vkcube"), lab.folder / "game.exe"), "--width", 64, "--height", 64])
        mock.wait_layer("projection")
        Hands(mock).set("right/a/click", 1)
        while bus.recv(4096)[pad_buttons] != 1:
            pass
        mock.append("state idle")
        while bus.recv(4096)[pad_buttons] != 0:
            pass
        mock.wait("state", lambda event: event["state"] == "idle")


def test_index_controllers_under_monado(lab):
    """The offsets are those of Monado's struct r_remote_controller_data."""
    pose, trigger, stick, a_click = 0, 72, 84, 108
    left, right = HAND_OFFSETS
    monado = lab.monado(scale_percent=10)
    game = lab.start([built("tests/support/input/listener-sdl2")], stdin=subprocess.PIPE, validate=True)
    game.wait_output("^pad added")
    game.wait_log("controls: Index controllers")
    monado.send(right + pose, struct.pack("7f", 0, 0, 0, 1, 0.6 + 0.003, EYE_HEIGHT_M + 0.45 - 0.003, -0.5))
    pulls = itertools.cycle([1] * 10 + [0] * 10)
    game.wait_for(lambda: monado.send(right + trigger, struct.pack("f", next(pulls))) or "click 1 1" in game.output,
                  "a click")
    monado.send(right + trigger, struct.pack("f", 0))
    assert "click 1 1 at 240 60" in game.output
    monado.send(left + stick, struct.pack("2f", 1, 0))
    monado.send(left + a_click, b"\1")
    game.wait_output("^state buttons=4 axes=32767,0,0,0,0,0 ")
    game.popen.stdin.close()
    game.wait()
    assert not game.warnings and not game.validation, game.describe()
