"""The helper process under the mock runtime, fed with exactly known frames: the layers that it hands over."""

import numpy as np
import pytest

from harness import built, wait_until
from harness.mock import Mock
from frame_player.hud import ALL, HUD_HEIGHT, HUD_WIDTH, decode, encode, hud_of
from frame_player.player import SCREEN, STEREO, Player, words

WIDTH, HEIGHT = 64, 72
EYES = np.random.default_rng(2).integers(0, 256, (2, HEIGHT, WIDTH, 4))
ALWAYS = dict(synthesis_budget=1000)


def play(lab, options=None, eyes=EYES, hud=None, frames=1500, **step):
    """Sends one frame over and over, until the test ends."""
    player = Player(lab.folder)
    first = dict(colour=player.raw(eyes), size=eyes.shape[2:0:-1], game_size=(HUD_WIDTH, HUD_HEIGHT), pause_ms=80,
                 depth=player.raw(np.full(eyes.shape[:3], 0.5), np.float16), mode=STEREO)
    if hud is not None:
        first.update(hud=player.raw(hud), hud_size=(HUD_WIDTH, HUD_HEIGHT))
    steps = [{**first, **step}, *[dict(dump=0)] * (frames - 1)]
    return lab.start([built("tests/support/frame_player/frame-player"), "send", *words(steps)], layer=False,
                     env={"UNFLAT": 1}, options={"log": lab.folder / "log", "fade": False, **(options or {})})


def shown(mock, kind="projection"):
    mock.wait_layer(kind)
    return mock.capture()


def pictures(projection):
    return np.stack([view["picture"][..., :3] for view in projection["views"]])


def test_eyes_and_hud_are_apart_in_one_image_with_the_heads_poses(lab):
    mock = Mock(lab, "head 30 0 0 0.1")
    play(lab, dict(hud_distance=2, hud_width=1.2), hud=hud_of())
    projection, quad = shown(mock)
    assert np.array_equal(pictures(projection), EYES[..., :3])
    parts = [*projection["views"], quad]
    assert len({(part["swapchain"], part["release"]) for part in parts}) == 1
    (left_x, _, width, height), (right_x, *_), (_, quad_y, *_) = (part["rect"] for part in parts)
    assert right_x - left_x - width >= 8 and quad_y - height >= 8
    assert np.allclose(projection["views"][0]["orientation"], (0, np.sin(np.pi / 12), 0, np.cos(np.pi / 12)), atol=1e-5)
    assert np.allclose(quad["position"], (0, 0, -2)) and np.allclose(quad["size"], (1.2, 0.9))


def test_menu_is_an_opaque_screen(lab):
    mock = Mock(lab)
    play(lab, mode=SCREEN, game_size=(WIDTH, HEIGHT))
    quad, = shown(mock, "quad")
    assert np.array_equal(quad["picture"][..., :3], EYES[0, ..., :3]) and not quad["flags"]
    assert np.allclose(quad["position"], (0, 0, -2.5)) and np.allclose(quad["size"], (2.4, 2.7))


def test_runtimes_blend_of_the_hud_is_near_the_games(lab):
    draws = [(0, 0, 0, 0.5), (255, 255, 255, 0.5), (200, 40, 90, 0.25), (20, 60, 240, 0.8), (60, 60, 30, None)]
    hud = hud_of(*((slice(20, 40), slice(10 + 20 * i, 30 + 20 * i), draw) for i, draw in enumerate(draws)))
    mock = Mock(lab)
    play(lab, hud=hud)
    drawn, handed = hud[30, 20:110:20] / 255, shown(mock)[1]["picture"][30, 20:110:20] / 255

    def errors(colour, through):
        greys = np.linspace(0.1, 0.75, 14)[:, None, None]
        return np.abs(encode(decode(colour) + through * decode(greys)) - drawn[:, :3] - drawn[:, 3:] * greys)

    ours, unconverted = errors(handed[:, :3], 1 - handed[:, 3:]), errors(drawn[:, :3], drawn[:, 3:])
    assert ours[:, :2].max() < 0.04 and ours.mean() < 0.04
    assert (ours.mean(axis=(0, 2)) < unconverted.mean(axis=(0, 2))).all()


def test_without_stereo_both_eyes_get_one_view(lab):
    mock = Mock(lab, "head 10")
    play(lab, dict(stereo=False), view_count=1)
    projection, = shown(mock)
    left, right = projection["views"]
    assert all(left[part] == right[part] for part in ("position", "orientation", "fov"))
    assert np.allclose(left["position"], 0, atol=1e-6) and np.allclose(left["fov"], (-0.9, 0.9, 0.8, -0.88), atol=1e-5)
    assert np.array_equal(left["picture"], right["picture"])


def projections(mock):
    return [frame["layers"][0] for frame in mock.frames() if frame["layers"]]


def test_stalled_game_is_repeated_with_its_own_poses(lab):
    mock = Mock(lab, "turn 20")
    play(lab, dict(frame_interpolation="off"), frames=1, pause_ms=120000)
    seen = wait_until(lambda: projections(mock)[10:], "ten repeats")
    assert not any(layer["fresh"] for layer in seen)
    assert seen[-1]["views"][0]["orientation"] == projections(mock)[0]["views"][0]["orientation"]
    mock.check()


def test_stalled_game_stays_where_it_is_as_the_head_moves(lab):
    eyes = np.zeros((2, HEIGHT, WIDTH, 4))
    eyes[:, 30:40, 30:36, 0] = 255
    mock = Mock(lab)
    play(lab, ALWAYS, eyes, frames=1, pause_ms=120000)

    def red_in_the_room():
        view = shown(mock)[0]["views"][0]
        across = np.average(np.arange(WIDTH) + 0.5, weights=view["picture"][..., 0].sum(axis=0)) / WIDTH
        left, right = np.tan(view["fov"][:2])
        angle = np.arctan(left + (right - left) * across) - 2 * np.arcsin(view["orientation"][1])
        return view["position"][0] + 2 * np.tan(angle)

    before = red_in_the_room()
    moved = mock.send("head 5 0 0 0.3")
    mock.wait("frame", lambda frame: frame["frame"] > moved and frame["layers"][0]["views"][0]["position"][0] > 0.2)
    # A pixel is 7 cm wide there, and without depth the square would move 30 cm with the head.
    assert abs(red_in_the_room() - before) < 0.02


def test_session_stops_and_resumes_and_outlasts_lost_tracking(lab):
    mock = Mock(lab)
    play(lab)
    mock.wait_layer("projection")
    for away, back in (("state idle", "state focused"), ("state synchronized", "state focused"),
                       ("tracking off", "tracking on")):
        mock.wait_layer("projection", after=mock.send(away, "wait 100 ms", back))
    assert np.array_equal(pictures(mock.capture()[0]), EYES[..., :3]) and len(mock.events("instance")) == 1


def test_session_is_not_started_again_once_the_runtime_has_closed_it(lab):
    mock = Mock(lab)
    run = play(lab)
    mock.wait_layer("projection")
    mock.append("state exiting")
    run.wait_log("the game goes on in its window")
    assert len(mock.events("instance_destroyed")) == 1 and run.helper()
    mock.check()


def test_session_is_wound_down_with_the_game(lab):
    mock = Mock(lab)
    play(lab, frames=3).wait()
    assert not mock.wait("session_destroyed")["running"]


@pytest.mark.parametrize("vk_format", [50, 97, 109], ids=["BGRA8", "16F", "32F"])
def test_every_format_has_the_same_colours(lab, vk_format):
    mock = Mock(lab, f"formats {vk_format}")
    run = play(lab, dict(dump_dir=lab.folder / "dumps"), dump=1)
    assert np.abs(run.dump(1).right[..., :3] - EYES[1, ..., :3]).max() <= 1
    assert mock.wait("swapchain")["format"] == vk_format


@pytest.mark.parametrize("refusal", ["formats 43", "refuse_usage 4"])
def test_runtime_without_storage_images_gets_fragment_shaders(lab, refusal):
    mock = Mock(lab, refusal)
    play(lab, dict(compose_with="compute"))
    assert np.array_equal(pictures(shown(mock)[0]), EYES[..., :3])


def test_pictures_shrink_into_the_largest_image_that_the_runtime_has(lab):
    mock = Mock(lab, "max_size 256 256")
    play(lab, eyes=np.full((2, 300, 200, 4), 99), hud=hud_of())
    projection, _ = shown(mock)
    assert (pictures(projection) == 99).all() and 50 < pictures(projection).shape[2] < 128


def test_upscale_keeps_edges_steep_and_adds_no_halo(lab):
    eyes = np.full((2, HEIGHT, WIDTH, 4), 60)
    eyes[:, :, WIDTH // 2:] = 180
    mock = Mock(lab, f"eye {3 * WIDTH} {3 * HEIGHT}")
    play(lab, dict(upscale=True), eyes)
    row = pictures(shown(mock)[0])[0, 100, :, 0]
    assert len(row) == 3 * WIDTH and (row.min(), row.max()) == (60, 180)
    assert np.diff(row).max() > 1.15 * (180 - 60) / 3


def test_cutscene_bars_are_seen(lab):
    black = (0, 0, 0, 1.0)
    bars = hud_of((slice(0, 10), ALL, black), (slice(-10, None), ALL, black))
    player = Player(lab.folder)
    huds = [hud_of(), hud_of((ALL, ALL, black)), hud_of((slice(0, 10), ALL, black)), bars]
    steps = [dict(colour=player.raw(EYES), size=(WIDTH, HEIGHT), hud=player.raw(hud), hud_size=(HUD_WIDTH, HUD_HEIGHT),
                  dump=1) for hud in huds]
    Mock(lab)
    run = lab.run([built("tests/support/frame_player/frame-player"), "send", *words(steps)], layer=False,
                  env={"UNFLAT": 1}, options={"log": lab.folder / "log", "log_debug": True}, dump=[1])
    assert run.wait_log(r"frame (\d+) has a cutscene's black bars")[1] == "4"
