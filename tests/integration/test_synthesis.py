"""Synthesised images against the test game, drawn truly at the in-between time and pose."""

import itertools
import re
import tempfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from compare import in_view
from harness import built, load_picture, wait_until
from harness.game import draw_truth, eyes_of, game_command
from harness.lab import VALIDATION
from harness.mock import Mock
from harness.timing import log_lines
from frame_player.player import Frame, Player, head_views, psnr, words
from frame_player.quality import BLUE, GREEN, SCENES, compare, marker_path

# A fifth of a headset's pixels across, so frames are taken five times as far apart to move as many pixels.
SIZE = (348, 340)
INTERVAL = 5


@pytest.fixture
def player(lab):
    return Player(lab.folder, lab.env)


@pytest.mark.parametrize("seed, name", enumerate(SCENES, 100))
def test_full_beats_repeating_and_rotating(player, seed, name):
    comparisons = compare(player, SIZE, 30, [0.25, 0.5, 0.75], INTERVAL, seed=seed, **SCENES[name])
    for comparison in comparisons:
        assert comparison.decibels()["full"] > max(comparison.decibels()[other] for other in ("repeated", "rotated"))
    decibels = comparisons[1].decibels()
    assert decibels["full"] >= decibels["repeated"] + 8
    # With the camera still, only two small things and the head's position are left for rotation to get wrong.
    assert name == "still camera" or decibels["full"] >= decibels["rotated"] + 5


@pytest.mark.parametrize("interval, between", [(1, 1), (2, 3), (5, 1)])
def test_sliding_marker_moves_in_even_steps(player, interval, between):
    views = head_views()
    views[:, 7:] = -0.3, 0.13, 0.42, 0  # as many pixels to a degree as a headset has
    sliding = marker_path(player, SIZE, views, 50 + interval * np.arange(4), between, GREEN, motion="still", seed=100,
                          msaa="attachment")
    steps = np.linalg.norm(np.diff(sliding, axis=0), axis=1)
    assert steps.mean() > 2 and np.abs(steps / steps.mean() - 1).max() < 0.1, steps


def test_marker_fixed_to_the_camera_stays(player):
    fixed = marker_path(player, SIZE, head_views(), [20, 25, 30], 3, BLUE, motion="drive", seed=101)
    assert np.linalg.norm(fixed - fixed[0], axis=1).max() < 0.5, fixed


def race(time):
    """A road, and standing on it the finely striped back of a kart that the camera follows at 12 m/s. Also its mask."""
    views = head_views()
    views[:, :3], views[:, 7:] = 0, (-0.3, 0.3, -0.1, -0.6)
    rows, columns = np.meshgrid(np.linspace(np.tan(-0.1), np.tan(-0.6), SIZE[1]),
                                np.linspace(np.tan(-0.3), np.tan(0.3), SIZE[0]), indexing="ij")
    road_m, kart_m, way_m = -1.1 / rows, 2.5 + 0.01 * time, 0.2 * time
    kart = (np.abs(columns * kart_m) < 0.4) & (rows * kart_m < -0.5) & (road_m > kart_m)
    grey = np.where(kart, 128 + 127 * np.sin(rows * kart_m * 170) * np.sin(columns * kart_m * 130 + time / 2),
                    100 + 20 * np.sin(columns * road_m * 40) * np.sin((road_m + way_m) * 23))
    colour = np.stack([np.where(kart, 255, grey), grey, grey, grey], axis=2).round().astype(int)
    camera = np.eye(4)
    camera[2, 3] = -way_m
    return Frame(np.stack([colour] * 2), np.stack([1 / np.where(kart, kart_m, road_m)] * 2), views, camera), kart


def test_kart_stays_whole_though_it_hides_where_it_would_have_been(player):
    (first, _), (_, kart), (second, _) = race(0), race(1), race(2)
    between, = player.synthesise([player.step(first), player.step(second, first), dict(phase=0.5)])
    assert ((between[0, ..., 0] > 190) != kart).sum() < 0.02 * kart.sum()


def blotches(seed, shift=0):
    """A wall that fills a large picture, so that the search has no time for every cell."""
    coarse = Image.fromarray(np.random.default_rng(seed).integers(0, 256, (64, 64, 4), np.uint8)).convert("RGB")
    colour = np.asarray(coarse.resize((1024, 1024), Image.BICUBIC).convert("RGBA"), int)[:896, shift:shift + 896]
    return Frame(np.stack([colour] * 2), np.full((2, 896, 896), 0.5), head_views(), np.eye(4))


def test_busy_picture_is_still_followed_and_its_cut_still_seen(player):
    first, middle, second, other = blotches(1), blotches(1, 6), blotches(1, 12), blotches(2)
    moved, cut = player.synthesise([player.step(first), player.step(second, first), dict(phase=0.5),
                                    player.step(other, second), dict(phase=0.5)])
    assert psnr(moved, middle.colour) > psnr(first.colour, middle.colour) + 12
    assert np.abs(cut - other.colour)[..., :3].max() <= 1


def test_thing_that_would_come_apart_is_held_while_the_world_moves(player):
    """The camera slides past a wall. The blocks of a near thing each go their own way."""
    wall, skin, random = blotches(3).colour, blotches(4).colour[:, ::2, ::2], np.random.default_rng(5)
    frames = []
    for time in range(3):
        colour = wall[:, :320, 6 * time:6 * time + 320].copy()
        inverse_depth, camera = np.full((2, 320, 320), 0.2), np.eye(4)
        inverse_depth[:, 96:224, 96:224] = 1
        for y, x in itertools.product(range(96, 224, 16), repeat=2):
            dy, dx = random.integers(-6, 7, 2) * (time == 0)
            colour[:, y:y + 16, x:x + 16] = skin[:, y + dy:y + dy + 16, x + dx:x + dx + 16]
        camera[0, 3] = 6 * time / 320 * (np.tan(0.9) + np.tan(0.75)) / 0.2
        frames.append(Frame(colour, inverse_depth, head_views(), camera))
    between, = player.synthesise([player.step(frames[0]), player.step(frames[2], frames[0]), dict(phase=0.5)])
    assert psnr(between[:, 98:222, 98:222], frames[2].colour[:, 98:222, 98:222]) > 45
    assert psnr(between[:, :64], frames[1].colour[:, :64]) > 35


def test_head_follows_position_and_fills_what_is_uncovered(player):
    views = head_views(yaw=0.02, position=np.array([0.06, 0.01, -0.05]))
    frame, truth = player.truth([(10, head_views()), (10, views)], SIZE, seed=102, sky="box")
    step = player.step(frame)
    moved = dict(phase=-1, views=views)
    player.env.update(VALIDATION)
    both, one, turned = player.synthesise([step, moved, dict(step, view_count=1), moved,
                                           dict(step, view_count=2, depth=""), moved])
    assert psnr(both, truth.colour) > psnr(turned, truth.colour) + 7
    filled = np.abs(both[0] - one[0]).max(axis=2) > 8
    assert psnr(both[0, filled], truth.colour[0, filled]) > psnr(one[0, filled], truth.colour[0, filled]) + 3


@pytest.mark.parametrize("sky", ["off", "box"])
def test_cut_that_the_camera_does_not_show_is_not_blended(player, sky):
    first, second = player.truth([(10, head_views()), (11, head_views())], SIZE, seed=103, sky=sky, cut=11)
    player.env.update(VALIDATION)
    between, = player.synthesise([player.step(first), dict(player.step(second), has_motion=0), dict(phase=0.5)])
    assert np.abs(between - second.colour)[..., :3].max() <= 1


def test_compute_and_fragment_shaders_make_the_same_picture(player):
    first, second = player.truth([(10, head_views()), (14, head_views())], SIZE, seed=104, motion="drive")
    player.env.update(VALIDATION)
    steps = player.step(first), dict(player.step(second, first), game_tangents=(-0.6, 0.6, 0.5, -0.5))
    drawn, *others = (player.synthesise([*steps, dict(phase=0.5, compose_with=way)])[0]
                      for way in ("fragment", "compute", "auto"))
    # Compute shaders share one solution between four pixels, which can move an outline by one.
    assert not drawn[:, 0, :, :3].any()
    assert all((np.abs(other - drawn).max(axis=3) > 2).mean() < 0.002 for other in others)


def test_nothing_moving_changes_nothing(player):
    frame, = player.truth([(10, head_views())], SIZE, seed=105)
    between, = player.synthesise([player.step(frame), player.step(frame, frame), dict(phase=0.5)])
    assert np.abs(between - frame.colour)[..., :3].max() <= 1


def drive(player, count):
    """Frames of a drive, and their steps, with a HUD. Every tenth is dumped."""
    frames = player.truth([(20 + 4 * i, head_views()) for i in range(count)], (64, 72), motion="drive")
    hud = np.full((48, 64, 4), (0, 0, 0, 255))
    hud[10:20, 10:30] = 0, 255, 255, 0
    extra = dict(hud=player.raw(hud), hud_size=(64, 48), game_size=(64, 48))
    return frames, [dict(player.step(frame, frames[i - 1]), dump=int(i % 10 == 9), **extra)
                    for i, frame in enumerate(frames)]


def send(lab, steps, options, **env):
    """Repeats the steps, to 600 frames."""
    folder = Path(tempfile.mkdtemp(dir=lab.folder))
    return lab.start([built("tests/support/frame_player/frame-player"), "send", *words(steps * (600 // len(steps)))],
                     layer=False, validate=True, env=dict(env, UNFLAT=1),
                     options=dict(options, log=folder / "log", dump_dir=folder / "dumps"))


def send_to_monado(lab, player, options, **env):
    """A busy Monado slows its display, so the rate varies."""
    _, steps = drive(player, 9)
    lab.monado(scale_percent=10)
    return send(lab, [dict(step, work_ms=ms * 4 // 5, pause_ms=ms) for ms in (50, 50, 80, 80, 160, 160)
                      for step in steps], options, **env)


def at_some_pace(start, find):
    """The run of `start(fps)`, and what `find(run)` gives. A game that is too slow for its display gets no in-between
    images, so a busy machine tries again with both slower."""
    for fps in (5, 2, 1):
        run = start(fps)
        found = wait_until(lambda: find(run) or run.status is not None or
                           len(re.findall("synthesis=(full|head)", run.log)) > 100, run.describe, 900)
        if found is not True:
            return run, found
        run.kill()
    pytest.fail(run.describe())


SLOW = dict(synthesis_budget=1000, log_frames=True)


def in_between_dump(run):
    dumps = (run.dump(folder.name) for folder in run.dump_dir.glob("[0-9]*.*"))
    return next((dump for dump in dumps if 0.2 < dump.frame["phase"] < 0.8), None)


@pytest.mark.parametrize("method", ["geometry", "depth"])
def test_converted_games_in_between_image_matches_the_truth(lab, method):
    """All the way: the layer's depth and the camera's motion as it recognises them."""
    scene, step = "motion=drive sky=box seed=106", 6

    def start(fps):
        Mock(lab, "eye 256 256", f"rate {2.4 * fps}", f"turn {0.4 * fps}", "move 0.01 0 0")
        return lab.start(game_command(scene, frames=600, step=step), dump=range(4, 600, 4),
                         options=dict(SLOW, game_fps=fps, world_scale=1, whole_view=True, dump_synthesised=True,
                                      stereo_method=method, fade=False))

    run, made = at_some_pace(start, in_between_dump)
    run.kill()
    number, eye = made.frame["frame"], eyes_of(made.frame)[0]
    truth, *frames = draw_truth(lab, scene, (256, 256), *(dict(time=time * step, eye=eye, part="world") for time in
                                                          (number - 1 + made.frame["phase"], number - 1, number)))
    # Which moment is caught depends on the machine, and squares would let a marker that leaves the view decide.
    seen = in_view(eye, (256, 256), made.frame["game_fov"]) if method == "depth" else ...
    errors = [np.abs(picture - truth)[..., :3][seen].mean() for picture in (made.left, *frames)]
    assert errors[0] < 0.6 * min(errors[1:])


@pytest.mark.parametrize("way", ["fragment", "compute"])
def test_helper_shows_in_between_images_and_dumps_frames_as_drawn(lab, player, way):
    frames, steps = drive(player, 10)
    for step in steps:
        del step["views"]  # the mock takes only poses that it gave

    def start(fps):
        Mock(lab, "eye 64 72", f"rate {2.4 * fps}", "move 0.001 0 0")
        return send(lab, [dict(step, pause_ms=1000 // fps) for step in steps],
                    dict(SLOW, dump_synthesised=True, dump_depth=True, compose_with=way))

    run, made = at_some_pace(start, in_between_dump)
    drawn = run.dump(10)
    assert made.frame["synthesised"] and not drawn.frame["synthesised"]
    assert np.array_equal(drawn.left[..., :3], frames[9].colour[0, ..., :3])
    assert np.array_equal(np.fromfile(drawn.folder / "depth.f32", np.float32),
                          np.abs(frames[9].inverse_depth).astype(np.float16).ravel())
    assert np.array_equal(made.hud, drawn.hud) and made.hud.any()
    assert not run.validation and not run.warnings, run.describe()


def test_image_made_ahead_is_right_for_its_own_refresh(lab, player):
    size, scene = (128, 128), dict(seed=107, sky="box")
    frame, = player.truth([(10, head_views())], size, **scene)
    mocks = []

    def start(fps):
        # The head turns to and fro, by a degree in each refresh.
        script = [line for i in range(1200) for line in (f"turn {2 * fps * (1 if (i + 4) % 16 < 8 else -1)}",
                                                         f"capture {lab.folder}/{fps}-{i}-", "wait 1 frames")]
        mocks.append(Mock(lab, "eye 128 128", f"rate {2 * fps}", "fov -0.6 0.6 0.6 -0.6", *script, strict=False))
        step = dict(player.step(frame, frame), work_ms=800 // fps, pause_ms=1000 // fps)
        return send(lab, [step], dict(SLOW, fade=False))

    def first_and_spare(_):
        shown = [event["layers"][0]["views"] for event in mocks[-1].events("capture")]
        return next(((first, spare) for first, spare in zip(shown, shown[1:]) if spare[0]["rect"][1] > size[1]), None)

    run, (first, spare) = at_some_pace(start, first_and_spare)
    run.kill()
    own, stale = player.truth([(10, np.array([view["position"] + view["orientation"] + view["fov"] for view in views]))
                               for views in (spare, first)], size, **scene)
    seen = np.stack([load_picture(view["png"]) for view in spare])
    assert psnr(seen, own.colour) > psnr(seen, stale.colour) + 3
    # Until the shaders are compiled, the frame is shown with its own poses, which are not the mock's.
    assert all(breach["rule"] == "located_poses" for breach in mocks[-1].events("breach"))
    assert "ahead=1" in run.log and not run.validation and not run.warnings, run.describe()


def test_helper_steps_down_when_there_is_no_time(lab, player):
    run = send_to_monado(lab, player, dict(synthesis_budget=0.001))
    run.wait_log("frame_interpolation steps down to off")


@pytest.mark.parametrize("interpolation", ["full", "off"])
def test_log_counts_synthesised_images_under_monado(lab, player, interpolation):
    """Beside Monado's own list of calls. Without a fade or depth, each new image of the game is a release, or was
    made ahead with one."""
    run = send_to_monado(lab, player, dict(SLOW, frame_interpolation=interpolation, fade=False, submit_depth=False),
                         OXR_DEBUG_ENTRYPOINTS=1)
    run.wait_log(r"vr pacing: .* interpolated=[1-9]" if interpolation == "full" else r"vr pacing: .* rendered=[1-9]", 2)
    log = run.log[:run.log.rindex("vr pacing:")]
    lines = log_lines(log)
    refreshes = int(sum(line["ticks"] - line["missed"] for line in lines))
    releases = "".join(run.output.split("xrEndFrame")[:refreshes]).count("xrReleaseSwapchainImage")
    frames = {image["frame"] for image in [each for each in log_lines(log, "image") if not each["ahead"]][:releases]}
    interpolated = releases - len(frames) + log[:log.rindex("vr pacing:")].count("ahead=1")
    assert sum(line["rendered"] for line in lines) == len(frames) > 0
    assert sum(line["interpolated"] for line in lines) == interpolated
    assert (interpolated > 0) == (interpolation == "full")
