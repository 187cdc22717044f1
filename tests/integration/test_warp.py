"""Eyes that are warped from the game's one view, against the test game drawn truly from each eye.

Pictures are compared over every pixel whose point lies within the game's field of view, holes included.
"""

import dataclasses

import numpy as np
import pytest
from PIL import Image

from frame_player.one_view import HEAD, decibels, in_games_view, own_frames, steps_of, tangents_of, warp
from frame_player.player import CINEMA, Frame, Player, head_views, psnr, words
from harness import built
from harness.game import draw_truth, eyes_of, find_markers, game_command
from harness.lab import VALIDATION
from harness.mock import Mock

# A quarter of 1920 x 1080, and of a headset's pixels.
SIZE, EYE = (480, 270), (432, 432)
TANGENTS = tangents_of(SIZE)
SCENE = dict(seed=108, sky="box")
SMOOTH = dict(SCENE, msaa="attachment")
DEPTH = dict(stereo_method="depth", world_scale=1, fade=False)
SHOW = dict(phase=-1, views=HEAD)


@pytest.fixture
def player(lab):
    return Player(lab.folder, lab.env)


def assert_markers_are_right(picture, truth):
    found, true = find_markers(picture), find_markers(truth)
    # One is near, one far, and one goes with the camera.
    for name in ("red", "magenta", "blue"):
        assert np.linalg.norm(found[name] - true[name]) < 2, name


@pytest.mark.parametrize("scene", [dict(motion="still", seed=110), dict(motion="drive", seed=111),
                                   dict(motion="walk", shadow="square", sky="box", seed=112),
                                   dict(motion="turn", sky="triangle", seed=113)], ids=lambda scene: scene["motion"])
def test_each_eye_is_close_to_the_truth(player, scene):
    pictures, _, truth = warp(player, SIZE, EYE, (4, 8, 12), msaa="attachment", **scene)
    assert min(decibels(pictures, truth, TANGENTS)) >= 32
    for picture, true in zip(pictures, truth.colour):
        assert_markers_are_right(picture, true)
        assert not picture[:20, 150:280, :3].any(), "far above the view, all is black"


def test_markers_are_right_at_a_headsets_pixel_density(player):
    """A part of each eye, with as many pixels to a degree as at 1728."""
    views = HEAD.copy()
    views[:, 7:] = -0.3, 0.55, 0.4, -0.35
    pictures, _, truth = warp(player, (1920, 1080), (728, 620), [8], views, **SCENE)
    for picture, true in zip(pictures, truth.colour):
        assert_markers_are_right(picture, true)


@pytest.mark.parametrize("times", [range(8, 41, 4), range(40, 7, -4)], ids=["forwards", "backwards"])
def test_holes_are_filled_from_earlier_frames(player, times):
    """The camera drives, so it has seen what now lies behind things. One of them goes with it."""
    views = head_views(position=np.array([0.1, 0, 0]))
    remembering, alone, truth = warp(player, SIZE, EYE, times, views, motion="drive", **SMOOTH)
    filled = np.abs(remembering - alone).max(axis=3) > 2
    assert filled.sum() > 500
    assert psnr(remembering[filled], truth.colour[filled]) > psnr(alone[filled], truth.colour[filled]) + 6


def test_hole_does_not_show_what_its_background_hides_too(player):
    """A camera saw the sea, and then a green wall before it, with a red patch that stands out."""
    sea = Frame(np.full((1, 90, 160, 4), (0, 0, 255, 255)), np.full((1, 90, 160), 0.02), head_views(), np.eye(4))
    wall = Frame(np.full((1, 90, 160, 4), (0, 255, 0, 255)), np.full((1, 90, 160), 0.5), head_views(), np.eye(4))
    wall.colour[:, 30:60, 60:100], wall.inverse_depth[:, 30:60, 60:100] = (255, 0, 0, 255), 1.5
    first, second = steps_of(player, [sea, wall], (144, 144))
    before, after = player.synthesise([first, SHOW, second, SHOW])
    assert before[..., 2].any() and after[..., 0].any() and not after[..., 2].any()


def test_enlarging_beats_bilinear_filtering(player):
    small, = own_frames(player, [8], (160, 90), **SMOOTH)
    truth, = own_frames(player, [8], SIZE, **SMOOTH)
    eyes, = player.synthesise([*steps_of(player, [small], SIZE), dict(phase=-1)])
    bilinear = Image.fromarray(small.colour[0, ..., :3].astype(np.uint8)).resize(SIZE, Image.BILINEAR)
    assert psnr(eyes[0], truth.colour[0]) > psnr(np.asarray(bilinear, int), truth.colour[0]) + 0.5


@pytest.mark.parametrize("way", ["fragment", "compute"])
def test_depth_may_be_smaller_than_the_picture(player, way):
    frame, = own_frames(player, [8], SIZE, **SMOOTH)
    small, = own_frames(player, [8], (SIZE[0] // 2, SIZE[1] // 2), **SCENE)
    truth, = player.truth([(8, HEAD)], EYE, aspect=SIZE[0] / SIZE[1], **SMOOTH)
    player.env.update(VALIDATION)
    steps = steps_of(player, [dataclasses.replace(frame, inverse_depth=small.inverse_depth)], EYE)
    pictures, = player.synthesise([*steps, dict(SHOW, compose_with=way)])
    assert min(decibels(pictures, truth, TANGENTS)) >= 32


def test_images_between_frames_have_the_games_motion(player):
    scene = dict(SMOOTH, motion="drive")
    frames = own_frames(player, (20, 24), SIZE, **scene)
    truth, = player.truth([(22, HEAD)], EYE, aspect=SIZE[0] / SIZE[1], **scene)
    player.env.update(VALIDATION)
    full, head = player.synthesise([*steps_of(player, frames, EYE), dict(SHOW, phase=0.5), SHOW])
    assert min(decibels(full, truth, TANGENTS)) >= max(32, max(decibels(head, truth, TANGENTS)) + 6)


@pytest.mark.parametrize("scale", [0.01, 100])
def test_guessed_depth_lies_behind_the_cinemas_screen_and_never_parts_the_eyes(lab, player, scale):
    """Whatever its scale. On a screen of 3.6 m, far things may be as far apart as eyes are, 6.4 cm."""
    frame, = own_frames(player, [8], (960, 540), **SCENE)
    step, = steps_of(player, [dataclasses.replace(frame, inverse_depth=frame.inverse_depth * scale)], (960, 540))
    eyes, = player.synthesise([dict(step, mode=CINEMA, guesses_projection=1, game_tangents=[0] * 4), dict(phase=-1)])
    left, right = map(find_markers, eyes)
    (near, near_rise), (far, far_rise) = ((right[name] - left[name]) * 3.6 / 960 for name in ("red", "magenta"))
    assert 0 <= near < far - 0.02 and far < 0.064 and abs(near_rise) + abs(far_rise) < 0.002


def test_one_frame_follows_the_head_and_one_without_depth_is_flat(lab, player):
    size = 192, 192
    frame, = own_frames(player, [8], SIZE, **SMOOTH)
    step, = steps_of(player, [frame], size, game_size=SIZE)
    del step["views"]
    mock = Mock(lab, f"eye {size[0]} {size[1]}", "rate 10")

    def send(*steps):
        return lab.start([built("tests/support/frame_player/frame-player"), "send", *words(steps)], layer=False,
                         dump=[1], validate=True, env=dict(UNFLAT=1), options=dict(fade=False, synthesis_budget=1000))

    run = send(dict(step, dump=1, pause_ms=600_000))
    run.dump(1)
    mock.move_head(10, 0, 0, 0.15, 0, 0)
    mock.wait("frame", lambda shown: any(view["position"][0] > 0.1 for layer in shown["layers"]
                                         for view in layer.get("views", [])))
    views = mock.capture()[0]["views"]
    truth, = player.truth([(8, np.array([view["position"] + view["orientation"] + view["fov"] for view in views]))],
                          size, aspect=SIZE[0] / SIZE[1], **SMOOTH)
    for view, true in zip(views, truth.colour):
        assert_markers_are_right(view["picture"], true)
    assert not run.validation and not run.warnings, run.describe()
    run.kill()

    flat = send(dict(step, depth="", dump=1)).dump(1)
    assert flat.frame["mode"] == "screen" and np.array_equal(flat.screen[..., :3], frame.colour[0, ..., :3])


def play(lab, number, **options):
    """The dump of a frame."""
    game = lab.run(game_command(size=SIZE, frames=number, **SMOOTH), dump=[number], validate=True,
                   options={**DEPTH, **options})
    assert not game.validation and not game.warnings, game.describe()
    return game.dump(number)


@pytest.mark.parametrize("options", [{}, {"output": "window"}, {"mode": "cinema"}], ids=["headset", "window", "cinema"])
def test_game_is_shown_from_each_eye(lab, player, options):
    Mock(lab, f"eye {EYE[0]} {EYE[1]}", "head 10 0 0 0.04 0.03 0", "rate 20")
    dump = play(lab, 8, **options)
    assert (dump.frame["mode"], dump.frame["method"]) == (options.get("mode", "stereo"), "depth")
    views = np.array(eyes_of(dump.frame))
    assert np.linalg.norm(views[0, :3] - views[1, :3]) > 0.06
    truth, = player.truth([(8, views)], dump.left.shape[1::-1], aspect=SIZE[0] / SIZE[1], **SMOOTH)
    assert min(decibels((dump.left, dump.right), truth, TANGENTS)) >= 32
    for picture, true in zip((dump.left, dump.right), truth.colour):
        assert_markers_are_right(picture, true)
        assert "cyan" not in find_markers(picture)
    assert "cyan" in find_markers(dump.hud)


def test_runtime_gets_the_depth_of_the_warped_eyes(lab, player):
    # At this width a software driver's rows have no padding.
    mock = Mock(lab, "eye 256 256", "rate 10", "head 10 -5 0 0.2 0.1 0.1")
    game = lab.start(game_command(size=(320, 180), frames=0, step=0, depth="reversed", **SCENE), validate=True,
                     options=dict(DEPTH, frame_interpolation="off"))
    mock.wait("frame", lambda frame: any("depth" in view for layer in frame["layers"]
                                         for view in layer.get("views", [])), count=3)
    for view in mock.capture()[0]["views"]:
        depth, eye = view["depth"], view["position"] + view["orientation"] + view["fov"]
        x, _, width, height = depth["rect"]
        stored = np.fromfile(depth["raw"], np.uint16)[:2 * width * height].reshape(height, -1)[:, x:x + width] / 65535
        seen = np.interp(stored, depth["range"], 1 / np.array(depth["metres"]))
        truth = player.truth([(0, [eye])], (width, height), **SCENE)[0].inverse_depth[0]
        right = np.isclose(seen, truth, rtol=0.03, atol=0.005)[in_games_view(eye, truth, TANGENTS)]
        assert right.mean() > 0.93
    assert not game.validation


def test_aim_has_the_true_distance_and_the_scope_the_games_zoom(lab, player):
    Mock(lab, "eye 320 240", "head 10 -5 0 0.2 0.1 0.1")
    switches, frames = "lens=zooming fov=25 step=0.1", range(68, 700, 90)
    game = lab.start(game_command(switches, frames=0, size=(320, 240)), dump=frames, validate=True,
                     options=dict(DEPTH, aim="head", scope="wide", scope_size=180))
    dump = next(dump for dump in map(game.dump, frames) if dump.scope is not None)
    depths = lab.folder / "depth"
    flat, = draw_truth(lab, switches, (240, 180), dict(part="world", time=dump.frame["frame"] / 10, depth_file=depths))
    assert np.abs(dump.scope - flat)[10:85, 10:115, :3].mean() < 1.5
    truth_m = 1 / np.fromfile(depths, np.float32).reshape(180, 240)[90, 120]
    assert dump.frame["aim_distance"] == pytest.approx(truth_m, rel=0.05)
    assert not game.validation
