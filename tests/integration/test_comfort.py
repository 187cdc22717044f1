"""The settings panel, recentring, controller models and the modes, with the test game in the mock runtime."""

import itertools
import json

import numpy as np
import pytest
from PIL import Image

from harness import assert_same_picture, different_fraction
from harness.game import draw_truth, eyes_of, game_command, rotate
from harness.hands import FRAME, Hands, composite, sprites
from harness.mock import Mock

CONFIG = "# mine\n[default]\nhud_width = 1.2  # not too wide\n\n[exe:other]\nhud_distance = 9\n"


def play(lab, *script, switches="", **how):
    mock = Mock(lab, f"profile {FRAME}", *script)
    game = lab.start(game_command(f"surface=headless size=160,120 frames=0 step=0 {switches}"), **how)
    mock.wait_layer("quad")
    return game, mock, Hands(mock)


def quads(layers):
    return [layer for layer in layers if layer["type"] == "quad"]


def hud_at(*position):
    return lambda layers: (layers and layers[0]["type"] == "projection" and quads(layers) and
                           np.allclose(quads(layers)[0]["position"], position, atol=1e-3))


def test_a_change_in_the_panel_applies_and_is_kept(lab):
    lab.write_config(CONFIG)
    game, mock, hands = play(lab)
    hands.change("Layout", 1, "more")
    hands.wait_layers(hud_at(0, 0, -1.6))
    saved = lab.config_file.read_text()
    assert saved.startswith(CONFIG) and saved[len(CONFIG):].split() == ["[exe:test-game]", "hud_distance", "=", "1.6"]
    panel, = sprites(mock.capture(), "panel")
    assert (panel["picture"][96:150, 30:400, :3].min(axis=2) > 200).sum() > 300, "a row's name is bright text"
    hands.tap("left/view/click")
    hands.wait_layers(lambda layers: not sprites(layers, "panel"))

    lab.write_config(saved + "hud_height = 0.3\n")
    hands.wait_layers(hud_at(0, 0.3, -1.6))
    game.stop()
    game, mock, hands = play(lab)
    hands.wait_layers(hud_at(0, 0.3, -1.6))
    hands.change("Layout", 1, "reset")
    hands.wait_layers(hud_at(0, 0.3, -1.5))
    mock.check()


@pytest.mark.parametrize("method", ["geometry", "depth"])
def test_recentring(lab, method):
    game, mock, hands = play(lab, options={"stereo_method": method})
    mock.send("head 90 -20 10 0.3 0.2 0.1")
    hands.wait_layers(hud_at(0, 0, -1.5))
    hands.set("left/view/click", 1)
    hands.wait_layers(hud_at(-1.2, 0.2, 0.1))
    assert any(hud_at(-1.2, 0, 0.1)(frame["layers"]) for frame in mock.frames())
    assert [event["hand"] for event in mock.events("haptic")] == ["left", "right"] * 2
    hands.set("left/view/click", 0)
    # The runtime's own moves LOCAL under the head.
    mock.send("recentre")
    hands.wait_layers(hud_at(0, 0, -1.5))
    mock.check()


def test_taking_the_headset_off_twenty_times_moves_nothing(lab):
    """The head and the scene stand still, so a drift of the origin or the eyes would show in the pictures."""
    def put_on():
        after = mock.send("worn on", "tracking on", "state focused", "wait 4 frames")
        mock.wait("frame", lambda frame: frame["frame"] > after and any(
            layer["type"] == "projection" and layer["fresh"] for layer in frame["layers"]), count=3)

    def pictures():
        return [view["picture"] for view in mock.capture()[0]["views"]]

    game, mock, hands = play(lab, "rate 240", "eye 64 64", "wait 5 frames", "head 10 -5 5 0.1 0.2 0.3",
                             options={"fade": False, "world_scale": 1, "frame_interpolation": "off"})
    mock.send("wait 20 frames")
    put_on()
    before = pictures()
    assert different_fraction(*before) > 0.05
    for _ in range(20):
        mock.send("worn off", "tracking off", "state synchronized", "wait 4 frames")
        put_on()
    for now, then in zip(pictures(), before):
        assert_same_picture(now, then)
    mock.check()


def test_modes_from_the_panel(lab):
    game, mock, hands = play(lab)
    hands.wait_layers(hud_at(0, 0, -1.5))
    hands.change("View", 0, "more")
    layers = hands.wait_layers(lambda layers: layers and layers[0]["type"] == "quad")
    assert [(quad["eyes"], quad["size"][0], quad["position"][2]) for quad in layers[:3]] == [
        (eyes, pytest.approx(3.6), -3) for eyes in (1, 2, 0)]
    game.wait_for(lambda: mock.capture()[0]["picture"][..., :3].mean() > 40, "the cinema's picture")
    hands.change("View", 0, "more")
    hands.wait_layers(lambda layers: layers and layers[0].get("size") == pytest.approx([2.4, 1.8]))
    mock.check()


def dumped(lab, switches, frame, **options):
    Mock(lab, "head 10 5 0 0.05 0 0")
    run = lab.run(game_command(f"surface=headless size=160,120 frames={frame} {switches}"), dump=[frame],
                  options={"world_scale": 1, "whole_view": True, **options})
    dump = run.dump(frame)
    shots = [{"time": frame, "part": "world", "eye": eye} for eye in eyes_of(dump.frame)]
    for seen, truth in zip((dump.left, dump.right), draw_truth(lab, switches, dump.left.shape[1::-1], *shots)):
        assert_same_picture(seen, truth, fraction=0.002)
    return dump.frame


def test_cinema_is_the_games_own_view_from_two_converged_cameras(lab):
    frame = dumped(lab, "", 12, mode="cinema", cinema_convergence=4)
    assert frame["mode"] == "cinema"
    half_width, half_height = np.tan(np.array(frame["game_fov"]) / 2)
    for eye, aside in zip(eyes_of(frame), (-0.032, 0.032)):
        assert np.allclose(eye[:7], (aside, 0, 0, 0, 0, 0, 1), atol=1e-4)
        edges = (-half_width - aside / 4, half_width - aside / 4, half_height, -half_height)
        assert np.allclose(np.tan(eye[7:]), edges, atol=1e-4)


def test_horizon_lock_stands_the_world_upright(lab):
    """The test game's camera looks down by 0.12 radians, and here it walks and turns."""
    frame = dumped(lab, "motion=drive", 12, horizon_lock=True)
    true_up = 0, np.cos(0.12), np.sin(0.12)
    assert np.allclose(rotate(frame["origin"]["orientation"], true_up), (0, 1, 0), atol=1e-3)


def install_model(lab, side):
    """As SteamVR lays one out: a red ball of 3 cm radius on the grip pose, and a part that is not shown."""
    name = f"frame_controller_{side}"
    folder = lab.folder / "SteamVR/drivers/frame_controller/resources/rendermodels" / name
    folder.mkdir(parents=True)
    rings = 100
    down, turn = np.meshgrid(np.linspace(0, np.pi, rings), np.linspace(0, 2 * np.pi, rings), indexing="ij")
    points = 0.03 * np.stack([np.sin(down) * np.sin(turn), np.cos(down), np.sin(down) * np.cos(turn)], 2) + (0, 0, 0.1)
    corners = [(i, i + rings, i + rings + 1, i + 1) for i in range(1, rings * (rings - 1)) if i % rings]
    (folder / "body.obj").write_text("vt 0.5 0.5\n" + "".join(f"v {x} {y} {z}\n" for x, y, z in points.reshape(-1, 3)) +
                                     "".join("f {}/1 {}/1 {}/1 {}/1\n".format(*face) for face in corners))
    Image.new("RGB", (4, 4), (255, 0, 0)).save(folder / f"{name}_color.png")
    (folder / f"{name}.json").write_text(json.dumps({"components": {
        "body": {"filename": "body.obj"}, "status": {"filename": "absent.obj", "visibility": {"default": False}},
        "openxr_grip": {"component_local": {"origin": [0, 0, 0.1], "rotate_xyz": [20.6, 0, 0]}}}}))
    return folder / "body.obj"


def test_steamvrs_models_are_cut_cached_and_drawn_in_the_hands(lab):
    bodies = [install_model(lab, side) for side in ("left", "right")]
    (lab.home / ".config/openvr").mkdir(parents=True)
    (lab.home / ".config/openvr/openvrpaths.vrpath").write_text(json.dumps({"runtime": [f"{lab.folder}/SteamVR"]}))
    places = np.array([(-0.1, -0.1, -0.4), (0.15, 0, -0.5)])

    def red_balls_are_in_place():
        layers = sprites(mock.capture(), "controller")
        for eye in 0, 1:
            seen = composite(layers, eye, (200, 200), 0.5).astype(int)
            rows, columns = np.nonzero(seen[..., 0] > 2 * seen[..., 1] + 20)
            for (x, y, z), mine in zip(places - (0.064 * (eye - 0.5), 0, 0), (columns < 100, columns >= 100)):
                if not mine.any() or not np.allclose((columns[mine].mean(), rows[mine].mean()),
                                                     (99.5 + 200 * x / -z, 99.5 - 200 * y / -z), atol=1.5):
                    return False
        return True

    for run in range(2):
        game, mock, hands = play(lab, *(f"hand {side} 30 40 0 {x} {y} {z}" for side, (x, y, z) in
                                        zip(("left", "right"), places)), switches="menu=0,1000000")
        assert not sprites(hands.layers(), "controller")
        hands.tap("right/a/click")
        game.wait_for(red_balls_are_in_place, "the models")
        game.stop()
        assert game.log.count("from 19602 triangles") == (0 if run else 2)
        for body in bodies:
            body.unlink(missing_ok=True)


def test_the_hud_follows_the_head_on_a_leash(lab):
    game, mock, hands = play(lab, options={"hud_anchor": "head"})
    hands.wait_layers(hud_at(0, 0, -1.5))
    mock.send("head 10 0 0 0 0 0", "wait 10 frames")
    assert hud_at(0, 0, -1.5)(hands.layers())
    mock.send("head 60 0 0 0 0 0")
    behind = np.radians(60 - 15)
    hands.wait_layers(hud_at(-1.5 * np.sin(behind), 0, -1.5 * np.cos(behind)))


def test_smooth_turning_moves_the_world_inside_a_vignette(lab):
    game, mock, hands = play(lab, options={"turn": "smooth", "vignette": 1, "whole_view": True, "fade": False})
    hands.wait_layers(hud_at(0, 0, -1.5))

    def eye_when(condition, what):
        def seen():
            eye = mock.capture()[0]["views"][0]["picture"][..., :3]
            return [eye] if condition(eye[:8, :8].mean(), eye[eye.shape[0] // 3, eye.shape[1] // 2].max()) else None
        return game.wait_for(seen, what)[0]

    before = eye_when(lambda corner, middle: corner > 100, "sky in the corner")
    hands.set("right/thumbstick", 1, 0)
    eye_when(lambda corner, middle: corner < 20 < middle, "a dark rim around a lit middle")
    hands.set("right/thumbstick", 0, 0)
    after = eye_when(lambda corner, middle: corner > 100, "the rim to open again")
    assert different_fraction(before, after, tolerance=12) > 0.05


def test_a_change_of_mode_comes_in_from_black(lab):
    """A busy machine can miss a fade, so the mode changes until both its black and its middle have been seen."""
    game, mock, hands = play(lab, options={"whole_view": True})
    modes = itertools.cycle(("screen", "stereo"))
    seen = set()

    def watch_a_fade():
        mode = next(modes)
        lab.write_config(f"mode = {mode}\n")
        for _ in range(1000):
            first = mock.capture()[0]
            sky = first.get("views", [first])[0]["picture"][4, 80, 2]
            if (first["type"] == "quad") == (mode == "screen"):
                if sky > 195:
                    return seen == {"black", "dim"}
                seen.add("dim" if sky else "black")

    game.wait_for(watch_a_fade, "a fade")
