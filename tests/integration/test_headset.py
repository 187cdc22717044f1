"""The helper process under Monado, fed with exactly known frames: what reaches the atlas, and the dumps of it."""

import numpy as np
import pytest
from PIL import ImageGrab

from harness import built
from frame_player.hud import ALL, HUD_HEIGHT, HUD_WIDTH, hud_of
from frame_player.player import CINEMA, SCREEN, Player, head_views, words

WIDTH, HEIGHT = 96, 108
RANDOM = np.random.default_rng(1)
EYES = RANDOM.integers(0, 256, (2, HEIGHT, WIDTH, 4))
PANELS = [(255, 255, 255, 1.0), (0, 0, 0, 0.5), (255, 255, 255, 0.5), (200, 40, 90, 0.25), (20, 60, 240, 0.8)]
PANEL_DRAWS = [(slice(10, 30), slice(10 + 20 * i, 25 + 20 * i), panel) for i, panel in enumerate(PANELS)]
GLOW = (slice(50, 60), slice(50, 60), (90, 45, 0, None))
GAUGE = (slice(80, None), slice(0, 30), (0, 200, 0, 1.0))
FRAME = [(rows, columns, (0, 0, 0, 1.0)) for rows, columns in
         ((slice(0, 6), ALL), (slice(-6, None), ALL), (ALL, slice(0, 6)), (ALL, slice(-6, None)))]


@pytest.fixture(scope="module")
def monado(module_lab):
    return module_lab.monado(scale_percent=10)


@pytest.fixture(scope="module", params=["fragment", "compute"])
def shown(module_lab, monado, request):
    """Each named frame's dump, from one validated run."""
    player = Player(module_lab.folder)
    big = np.tile(EYES, (1, 3, 3, 1))
    white = player.raw(np.full_like(EYES, 255))
    plain = dict(mode=1, view_count=2, colour=player.raw(EYES), size=(WIDTH, HEIGHT), depth="", hud="", dump=1,
                 hud_size=(HUD_WIDTH, HUD_HEIGHT), game_size=(640, 480), hud_blended_linear=0, game_tangents=(0,) * 4)
    narrow = dict(colour=white, game_tangents=(-0.4, 0.4, 0.3, -0.3))
    frames = dict(
        screen=dict(mode=SCREEN, game_size=(WIDTH, HEIGHT)),
        stereo={},
        stretched_screen=dict(mode=SCREEN),
        one_view=dict(view_count=1),
        panels=dict(hud=player.raw(hud_of(*PANEL_DRAWS, GLOW))),
        linear_panels=dict(hud=player.raw(hud_of(*PANEL_DRAWS, linear=True)), hud_blended_linear=1),
        fade=dict(hud=player.raw(hud_of((ALL, ALL, (200, 0, 0, 0.6)), GAUGE))),
        black_out=dict(hud=player.raw(hud_of((ALL, ALL, (0, 0, 0, 1.0)), GAUGE))),
        flash=dict(hud=player.raw(hud_of((ALL, ALL, (60, 60, 60, None))))),
        framed=dict(hud=player.raw(hud_of(*FRAME))),
        feathered=dict(narrow, views=head_views(yaw=0.3)),
        near=dict(narrow, views=head_views(position=np.array([0.5, 0, 0])),
                  depth=player.raw(np.ones((2, HEIGHT, WIDTH)), np.float16)),
        cinema=dict(narrow, mode=CINEMA),
        grown=dict(colour=player.raw(big), size=(3 * WIDTH, 3 * HEIGHT)),
    )
    run = module_lab.run([built("tests/support/frame_player/frame-player"), "send",
                          *words({**plain, **f} for f in frames.values())],
                         layer=False, validate=True, dump=range(1, len(frames) + 1), env={"UNFLAT": 1},
                         options={"log": module_lab.folder / request.param, "compose_with": request.param})
    assert not run.warnings and not run.validation, run.describe()
    assert ("compute shaders write" in run.log) == (request.param == "compute")
    return {name: run.dump(number) for number, name in enumerate(frames, 1)}


def test_eyes_reach_the_atlas_exactly(shown):
    dump = shown["stereo"]
    assert np.array_equal(np.stack([dump.left, dump.right])[..., :3], EYES[..., :3])
    assert dump.frame["mode"] == "stereo" and dump.screen is None and not dump.hud.any()


def test_poses_are_the_runtimes_and_the_origin_is_at_the_head(shown):
    frame = shown["stereo"].frame
    left, right = (np.array(view["position"]) - frame["origin"]["position"] for view in frame["views"])
    assert 0.05 < right[0] - left[0] < 0.08 and np.allclose(left + right, 0, atol=1e-3)


def test_one_view_serves_both_eyes(shown):
    assert np.array_equal(shown["one_view"].right[..., :3], EYES[0, ..., :3])


def test_screen_keeps_its_colours_and_the_games_shape(shown):
    dump = shown["screen"]
    assert dump.frame["mode"] == "screen" and dump.hud is None
    assert np.array_equal(dump.screen[..., :3], EYES[0, ..., :3]) and (dump.screen[..., 3] == 255).all()
    assert shown["stretched_screen"].screen.shape[:2] == (480, 640)


def test_atlas_grows_with_the_eyes(shown):
    assert np.array_equal(shown["grown"].right[..., :3], np.tile(EYES[1, ..., :3], (3, 3, 1)))


@pytest.mark.parametrize("name", ["panels", "linear_panels"])
def test_hud_comes_back_as_the_game_drew_it(shown, name):
    hud = shown[name].hud
    for rows, columns, (*colour, alpha) in PANEL_DRAWS:
        pixel = hud[rows.start, columns.start]
        assert abs(pixel[3] - 255 * alpha) <= 4 and np.abs(pixel[:3] - colour).max() * alpha <= 5, (pixel, colour)
    assert not hud[:10].any()
    assert np.array_equal(shown[name].left[..., :3], EYES[0, ..., :3])


def test_added_light_stays(shown):
    *colour, alpha = shown["panels"].hud[55, 55]
    assert np.allclose(np.array(colour) * alpha / 255, GLOW[2][:3], atol=3)


@pytest.mark.parametrize("name, added, through", [("fade", (120, 0, 0), 0.4), ("black_out", 0, 0), ("flash", 60, 1)])
def test_fade_leaves_the_hud_and_covers_both_eyes(shown, name, added, through):
    dump = shown[name]
    expected = np.minimum(added + through * EYES[..., :3], 255)
    assert np.abs(np.stack([dump.left, dump.right])[..., :3] - expected).max() <= 1
    assert not dump.hud[:80].any()
    assert name == "flash" or (dump.hud[80:, :30] == (0, 200, 0, 255)).all()


def test_frame_around_the_view_is_no_fade(shown):
    assert np.array_equal(shown["framed"].left[..., :3], EYES[0, ..., :3])
    assert (shown["framed"].hud[0] == (0, 0, 0, 255)).all()


def tangents_from_origin(view, yaw=0.0, at_one_metre=False):
    left, right, up, down = np.tan(view["fov"])
    x, y = np.meshgrid(left + (right - left) * (np.arange(WIDTH) + 0.5) / WIDTH,
                       up + (down - up) * (np.arange(HEIGHT) + 0.5) / HEIGHT)
    ahead = np.cos(yaw) + x * np.sin(yaw)
    return (x * np.cos(yaw) - np.sin(yaw) + at_one_metre * view["position"][0]) / ahead, y / ahead


def test_picture_feathers_only_beyond_the_games_view(shown):
    dump = shown["feathered"]
    x, y = tangents_from_origin(dump.frame["views"][0], yaw=0.3)
    assert (dump.left[(abs(x) <= 0.4) & (abs(y) <= 0.3), :3] == 255).all()
    assert not dump.left[((abs(x) > 0.7) & (abs(y) < 0.3)) | ((abs(y) > 0.6) & (abs(x) < 0.4)), :3].any()
    assert len(np.unique(dump.left[..., 0])) > 20
    assert (shown["cinema"].left == 255).all() and shown["cinema"].frame["mode"] == "cinema"


def test_near_things_in_the_games_view_are_not_feathered(shown):
    x, y = tangents_from_origin(shown["near"].frame["views"][0], at_one_metre=True)
    assert (shown["near"].left[(abs(x) <= 0.4) & (abs(y) <= 0.3), :3] == 255).all()


def window_colours(lab):
    """The middle of each half of Monado's window, which shows what its compositor makes of our layers."""
    seen = ImageGrab.grab(xdisplay=lab.env["DISPLAY"])
    seen = seen.crop(seen.getbbox())
    return [seen.getpixel((seen.width * quarter // 4, seen.height // 2)) for quarter in (1, 3)]


def probe_is_seen(lab):
    left, right = window_colours(lab)
    return 40 < left[0] < 100 and left[2] < 30 and 40 < right[2] < 100 and right[0] < 30


def test_probe_shows_a_dim_colour_in_each_eye(lab):
    lab.monado(scale_percent=10)
    helper = built("layer/compositor/unflat-present")
    endless = lab.start([helper, "--probe", 0], layer=False)
    endless.wait_for(lambda: probe_is_seen(lab), "the probe's colours")
    endless.stop()
    brief = lab.flat([helper, "--probe", 0.1], validate=True)
    assert "Runtime: Monado" in brief.output and not brief.validation


def test_probe_names_what_is_missing(lab):
    run = lab.flat([built("layer/compositor/unflat-present"), "--probe", 1], status=1)
    assert "no OpenXR runtime is active" in run.output


@pytest.mark.parametrize("probe_seconds", [0.01, 1000])
def test_compositor_shows_the_probe_and_then_each_eye_its_own_picture(lab, probe_seconds):
    lab.monado(scale_percent=10)
    colours = [(200, 120, 40), (30, 160, 220)]
    eyes = np.stack([np.full((HEIGHT, WIDTH, 4), (*colour, 0)) for colour in colours])
    steps = [dict(colour=Player(lab.folder).raw(eyes), size=(WIDTH, HEIGHT), pause_ms=100)] * 1200
    run = lab.start([built("tests/support/frame_player/frame-player"), "send", *words(steps)], layer=False,
                    env={"UNFLAT": 1}, options={"probe_seconds": probe_seconds})
    if probe_seconds > 1:
        run.wait_for(lambda: probe_is_seen(lab), "the probe's colours")
    else:
        run.wait_for(lambda: np.allclose(window_colours(lab), colours, atol=3), "the game's colours")
