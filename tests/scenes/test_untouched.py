"""Plays scenes with `stereo_method = depth`. The game's window, and what the helper is given, against the game's own.

    TEST_UNTOUCHED=all tests/run tests/scenes/test_untouched.py     # every scene that has the usual camera
    TEST_SCENE='sky=box post=bloom' tests/run tests/scenes/test_untouched.py::test_scene

The mock headset has one view, which is the game's own, so an eye is the picture as it was handed over. Pictures and the
log are left in untouched/NAME of the build folder.
"""

import contextlib
import math
import os
import re
import shutil
from dataclasses import dataclass, field

import numpy as np
import pytest
from PIL import ImageGrab

from compare import adds_light, compare, edges_of, lay_over
from harness import BUILD, different_fraction
from harness.game import draw_truth, find_markers, game_command
from harness.mock import Mock
from scenes import SCENES
from test_scenes import GREY, UNSUPPORTED, VALIDATE, size_of

SIZE = (160, 120)
UP = math.tan(math.radians(30))
FOV = 2 * math.atan(UP * SIZE[0] / SIZE[1]), math.radians(60)
FRAMES = range(12, 400, 12)
SETTLING_S = 10


@dataclass
class Case:
    switches: str
    window: tuple = SIZE  # of the swapchain
    depth_size: tuple = SIZE
    options: dict = field(default_factory=dict)


CASES = {
    "plain": Case("api=1.0 hud=blends"),
    "reversed_multisampled": Case("depth=reversed_infinite msaa=attachment passes=dynamic format=srgb"),
    "upside_down": Case("y=last_pass post=plain target=screen hud_pass=both"),
    "small_scene": Case("post=sample scene_scale=0.5 passes=imageless", depth_size=(80, 60)),
    "corner": Case("post=region descriptors=push", depth_size=(120, 90)),
    "aliased_deferred": Case("lighting=compute post=long alias=on shadow=square"),
    "subpasses_in_secondaries": Case("lighting=subpass commands=secondary threads=2 hud=stencil"),
    "suspended_ahead": Case("passes=dynamic suspend=0.5 commands=ahead post=bloom queries=on"),
    "gun_after_a_clear": Case("gun=cleared shader=mvp commands=prerecorded"),
    "gun_in_a_slice": Case("gun=on stage=feedback"),
    "model_on_the_hud": Case("hud=inset hud_pass=own commands=submits"),
    "gun_and_model": Case("gun=cleared hud=inset"),
    "one_pipeline_for_2d_and_3d": Case("monitor=back_buffer"),
    "like_zink": Case(SCENES["like_zink"].switches),
    # A projection that is off by half a pixel would be resampled, and could not be compared exactly.
    "like_dxvk": Case(SCENES["like_dxvk"].switches + " heap=on shader=mvp"),
    "between_bars": Case("usage=copied made_first=colour window=240,120 window_by=draw_boxed", window=(240, 120)),
    **{f"bars_by_{how}": Case(f"made_first=colour window=240,120 window_by={how}_boxed", window=(240, 120))
       for how in ("blit", "quad", "compute")},
    "mesh_shaders": Case("scenery=mesh"),
    "rays_with_game_fov": Case("scenery=rays movers=off depth=reversed_infinite",
                               options={"game_fov": math.degrees(FOV[0])}),
}


def choose_cases():
    if "TEST_SCENE" in os.environ:
        return {"custom": Case(os.environ["TEST_SCENE"])}
    if os.environ.get("TEST_UNTOUCHED") != "all":
        return CASES
    # The last two leave nothing to find: a gun with no depth, and no picture behind a status bar.
    unusual = r"lens=|fov=|units=|solid=|scene_scale=|post=region|sprite|half_pixel|gun=untested|band="
    return {name: Case(scene.switches) for name, scene in SCENES.items() if not re.search(unusual, scene.switches)
            and not (scene.flat_because or scene.edits or scene.anchored or scene.tiler)}


PLAYED = choose_cases()


@pytest.fixture(scope="module")
def display(x_server):
    """Unlike the other scenes, these look at the game's window."""
    return x_server


def start(lab, switches, **options):
    """Its time stands still at 0."""
    Mock(lab, f"eye {SIZE[0]} {SIZE[1]}", f"fov {-FOV[0] / 2} {FOV[0] / 2} {FOV[1] / 2} {-FOV[1] / 2}")
    options = {"stereo_method": "depth", "stereo": False, "world_scale": 1, "whole_view": True, "fade": False,
               "frame_interpolation": "off", "dump_depth": True, "log_debug": True, **options}
    command = game_command(switches, surface="xcb", size=SIZE, step=0, frames=0, until=lab.folder / "stop")
    return lab.start(command, options=options, dump=FRAMES, validate=VALIDATE)


def first_dump(game, is_wanted=lambda frame: frame["mode"] != "screen"):
    """The game starts before the headset does."""
    for number in FRAMES[:6]:
        game.wait_for(lambda: (game.dump_dir / str(number)).exists() or game.status is not None, "a dump")
        if game.status == UNSUPPORTED:
            pytest.skip(game.output)
        if is_wanted((dump := game.dump(number)).frame):
            return dump
    raise AssertionError(f"no dump is as wanted: {game.describe()}")


def window_of(lab, size):
    return np.asarray(ImageGrab.grab((0, 0, *size), xdisplay=lab.env["DISPLAY"])).astype(np.int32)


def flat_window(lab, case):
    """Once it shows a picture: the screen is black without one."""
    flat = lab.start(game_command(case.switches, surface="xcb", size=SIZE, step=0, frames=0, sleep_ms=20), layer=False)
    flat.wait_for(lambda: window_of(lab, case.window).any(), "the flat game's picture")
    return flat


def true_depth(lab, switches, size):
    path = lab.folder / "depth.f32"
    draw_truth(lab, switches, size, {"part": "world", "time": 0, "depth_file": path})
    return np.fromfile(path, np.float32).reshape(size[::-1])


def depth_faults(lab, case, dump):
    seen = dump.depths[0]
    assert size_of(seen[..., None]) == case.depth_size
    # The depth that the game saves is the world's alone, which a gun hides in part.
    plain = " ".join(re.findall(r"\b(?:scenery|movers|water|monitor|cube|stage|particles|queries)=\S+", case.switches))
    truth = true_depth(lab, plain, case.depth_size)
    right = np.isclose(seen, truth, rtol=0.02, atol=0.005)
    if "gun=" in case.switches:
        with_gun, without = (draw_truth(lab, switches, SIZE, {"part": "world", "time": 0})[0]
                             for switches in (case.switches, case.switches + " gun=off"))
        gun = np.abs(with_gun - without).max(axis=2) > 0
        assert gun.mean() > 0.005 and np.median(seen[gun]) > np.median(truth[gun])
        assert seen[gun].max() < 1 / 0.15, "a gun at the near plane cannot be looked at"
        right |= gun
    # The first of several samples is not in its pixel's middle.
    least = 0.95 if "msaa" in case.switches else 0.99
    return [] if right.mean() > least else [f"only {right.mean():.1%} of the depth is right"]


def picture_faults(lab, case, dump, kept):
    world, black, grey = draw_truth(lab, f"{case.switches} step=0", SIZE, {"part": "world", "time": 0},
                                    *({"part": "hud", "time": 0, "backdrop": (level,) * 3} for level in (0, GREY)))
    linear = bool(re.search("format=(srgb|16f)", case.switches))
    added = "hud=blends" in case.switches and adds_light(black, grey, GREY)
    # The HUD's image has one sample.
    blended = "msaa=" in case.switches and edges_of(grey) | edges_of(black)
    return (compare(world, dump.left, kept / "picture.png") +
            compare(black, lay_over(dump.hud, 0, linear), kept / "hud_over_black.png", blended) +
            compare(grey, lay_over(dump.hud, GREY, linear), kept / "hud_over_grey.png", added | blended))


@pytest.mark.parametrize("name", PLAYED)
def test_scene(lab, name):
    case, kept = PLAYED[name], BUILD / "untouched" / name
    shutil.rmtree(kept, ignore_errors=True)
    kept.mkdir(parents=True)
    game = start(lab, case.switches, **case.options)
    try:
        dump = first_dump(game)
        window = window_of(lab, case.window)
        (lab.folder / "stop").touch()
        game.wait()
    finally:
        (kept / "log").write_text(f"{case}\n{game.log}{game.output}")
    assert (dump.frame["mode"], dump.frame["method"]) == ("stereo", "depth")
    assert dump.frame["game_fov"] == pytest.approx(FOV, abs=2e-3)

    flat = flat_window(lab, case)
    # A temporal filter takes some frames to settle.
    with contextlib.suppress(AssertionError):
        flat.wait_for(lambda: np.array_equal(window, window_of(lab, case.window)), "the same picture", SETTLING_S)
    different = different_fraction(window, window_of(lab, case.window), tolerance=0)
    flat.kill()
    faults = [f"{different:.2%} of the window is not the flat game's"] if different else []
    faults += depth_faults(lab, case, dump) + picture_faults(lab, case, dump, kept) + sorted(game.validation)
    assert not faults, f"{'; '.join(faults)}: see {kept}"


@pytest.mark.parametrize("switches, rows", [("band=world", slice(0, 96)), ("band=world y=last_pass", slice(24, 120)),
                                            ("band=shifted", slice(12, 108))])
def test_only_what_the_worlds_scissor_holds_is_handed_over(lab, switches, rows):
    dump = first_dump(start(lab, switches))
    edges = UP * (1 - 2 * np.array([rows.start, rows.stop]) / SIZE[1])
    assert dump.frame["game_tangents"][2:] == pytest.approx(edges, abs=1e-3)
    assert np.isclose(dump.depths[0], true_depth(lab, "", SIZE)[rows], rtol=0.02, atol=0.005).mean() > 0.99
    truth, = draw_truth(lab, switches, SIZE, {"part": "world", "time": 0})
    assert different_fraction(dump.left[rows], truth[rows]) < 0.001


@pytest.mark.parametrize("switches", ["scenery=compute movers=off",
                                      "scenery=mesh movers=off depth=reversed y=last_pass"])
def test_with_no_projection_the_game_is_in_the_cinema(lab, switches):
    game = start(lab, switches)
    dump = first_dump(game)
    assert dump.frame["mode"] == "cinema" and "`game_fov` gives one" in game.log
    truth = true_depth(lab, "movers=off", SIZE)
    assert np.corrcoef(dump.depths[0].ravel(), truth.ravel())[0, 1] > 0.99
    assert "cyan" in find_markers(dump.hud) and "cyan" not in find_markers(dump.left)
    assert not game.validation


@pytest.mark.parametrize("switches, why", [("solid=off", "without a depth buffer"),
                                           ("lens=orthographic", "no camera was found"),
                                           ("menu=0,1000", "no camera was found")])
def test_with_no_depth_the_game_is_on_the_flat_screen(lab, switches, why):
    game = start(lab, switches)
    game.wait_log(why)
    dump = game.dump(FRAMES[1])
    assert dump.frame["mode"] == "screen"
    truth, = draw_truth(lab, switches, size_of(dump.screen), {"time": 0})
    assert different_fraction(dump.screen, truth, tolerance=0) == 0
    assert not game.validation
