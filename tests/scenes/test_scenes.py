"""Plays each scene under the layer, in the mock headset, and compares a frame with the game's own ground truth.

    tests/run 'tests/scenes/test_scenes.py::test_scene[mirror]'
    TEST_SCENE='sky=box post=bloom' tests/run tests/scenes/test_scenes.py::test_scene
    TEST_MIXES=1-100 tests/run tests/scenes/test_scenes.py::test_scene

Pictures (truth, result, difference), frame.json and the log are left in scenes/NAME of the build folder.
TEST_NO_VALIDATION=1 is for machines that have no validation layers.
"""

import os
import re
import shutil
import signal

import numpy as np
import pytest

from compare import adds_light, compare, compare_warped, edges_of, in_view, lay_over
from harness import BUILD, check, different_fraction
from harness.game import draw_truth, eyes_of, game_command, hash_of, orientation, project
from harness.lab import VALIDATION
from harness.mock import Mock
from harness.scripted_app import inject_faults
from mixes import mix
from scenes import EYE, SCENES, Scene

GREY = 0.4
UNSUPPORTED = 77
VALIDATE = not os.environ.get("TEST_NO_VALIDATION")
# The game starts before the headset does. The first of these that is in stereo is the one compared.
FRAMES = (8, 16, 32, 64, 128)
EDITED_FRAMES = range(16, 8000, 16)


def choose_scenes():
    if "TEST_SCENE" in os.environ:
        return {"custom": Scene(os.environ["TEST_SCENE"])}
    if "TEST_MIXES" in os.environ:
        first, last = map(int, os.environ["TEST_MIXES"].split("-"))
        return {f"mix{seed}": mix(seed) for seed in range(first, last + 1)}
    return SCENES


PLAYED = choose_scenes()


def size_of(picture):
    return picture.shape[1::-1]


def start(lab, scene, frames):
    """The game plays until the lab's folder has a file named stop."""
    Mock(lab, f"eye {EYE[0]} {EYE[1]}", f"head {' '.join(map(str, scene.head))}", *scene.script)
    env = inject_faults("tiler=1" if scene.tiler else "discrete=1") if scene.tiler or scene.discrete else {}
    if env and VALIDATE:
        env["VK_INSTANCE_LAYERS"] = f"{VALIDATION['VK_INSTANCE_LAYERS']}:{env['VK_INSTANCE_LAYERS']}"
    options = {"world_scale": 1, "whole_view": True, "log_debug": True, **scene.options,
               "shaders_anchored": scene.anchored and hash_of(scene.anchored)}
    (lab.folder / "stop").unlink(missing_ok=True)
    return lab.start(game_command(scene.switches, size=scene.window, frames=0, until=lab.folder / "stop"),
                     options=options, dump=frames, validate=VALIDATE, env=env)


def crashes_by_itself(lab, scene):
    """Lavapipe 25.0 does with descriptor buffers."""
    return lab.flat(game_command(scene.switches, surface="none", frames=3), status=None).status == -signal.SIGSEGV


def dump_or_skip(lab, scene, game, number):
    folder = game.dump_dir / str(number)
    game.wait_for(lambda: folder.exists() or game.status is not None, f"the dump of frame {number}")
    if game.status == UNSUPPORTED:
        pytest.skip(game.output)
    if game.status == -signal.SIGSEGV and crashes_by_itself(lab, scene):
        pytest.skip("this driver crashes on the scene without the layer too")
    return game.dump(number)


def write_options(lab, options):
    lab.write_config("".join(f"{name} = {value}\n" for name, value in options.items()))


def edit_in_play(lab, game, edits):
    """Returns the frames that are still to be dumped once both processes have had time to act on the last."""
    def later_frames():
        done = max((int(folder.name) for folder in game.dump_dir.glob("[0-9]*")), default=0)
        return [frame for frame in EDITED_FRAMES if frame > done]

    for options in edits:
        game.dump(later_frames()[0])
        changes = game.log.count(" info: option ")
        write_options(lab, options)
        game.wait_for(lambda: game.log.count(" info: option ") > changes, "the edit to be read")
    return later_frames()[2:]


def play(lab, scene, kept):
    """Returns the game's process, ended, with a frame's number and its dump."""
    frames = [frame for frame in FRAMES if frame >= scene.settles] if scene.flat_because is None else FRAMES[2:3]
    if scene.edits:
        write_options(lab, scene.edits[0])
    if scene.method != "geometry":  # a step down takes time, not frames
        frames = EDITED_FRAMES
    game = start(lab, scene, EDITED_FRAMES if scene.edits else frames)
    try:
        if scene.edits:
            frames = edit_in_play(lab, game, scene.edits[1:])
        for number in frames:
            dump = dump_or_skip(lab, scene, game, number)
            if dump.frame["mode"] == "stereo" and (scene.method == "geometry" or dump.frame["method"] == scene.method):
                break
        (lab.folder / "stop").touch()
        game.wait()
    finally:
        (kept / "log").write_text(f"{scene}\n{game.log}{game.output}")
    shutil.copy(dump.folder / "frame.json", kept)
    return game, number, dump


def check_head(scene, eyes):
    """The truth is drawn from the dump's poses, so they must be the script's."""
    assert np.mean(eyes, axis=0)[:3] == pytest.approx(scene.head[3:], abs=1e-4)
    options = scene.edits[-1] if scene.edits else scene.options
    assert np.linalg.norm(np.subtract(*eyes)[:3]) == pytest.approx(0.064 * options.get("stereo", 1), abs=1e-4)
    for eye in [] if scene.script else eyes:
        assert abs(eye[3:7] @ orientation(*scene.head[:3])) == pytest.approx(1, abs=1e-6)


def draw_eyes(lab, scene, time, eyes):
    shots = ({"part": "world", "time": time, "eye": eye, "aspect": np.divide(*scene.window)} for eye in eyes)
    return draw_truth(lab, scene.switches, EYE, *shots)


def stereo_faults(lab, scene, time, dump, kept):
    eyes = eyes_of(dump.frame)
    check_head(scene, eyes)
    if scene.options.get("world_scale") == "auto":
        ratio = dump.frame["world_scale"] / float(re.search(r"units=(\S+)", scene.switches)[1])
        assert 1 / 3 < ratio < 3
        eyes = [[*np.multiply(eye[:3], ratio), *eye[3:]] for eye in eyes]
    assert size_of(dump.left) == EYE
    left, right = draw_eyes(lab, scene, time, eyes)
    faults = []
    for truth, result, eye, name in zip((left, right), (dump.left, dump.right), eyes, ("left.png", "right.png")):
        if scene.method == "depth":
            faults += compare_warped(truth, result, kept / name, in_view(eye, EYE, dump.frame["game_fov"]))
        else:
            faults += compare(truth, result, kept / name)

    width, height = size_of(dump.hud)
    assert width / height == pytest.approx(np.divide(*scene.window), abs=0.01)
    linear = bool(re.search("format=(srgb|16f)", scene.switches))
    black, grey = draw_truth(lab, scene.switches, (width, height),
                             *({"part": "hud", "time": time, "backdrop": (level,) * 3} for level in (0, GREY)))
    added = "hud=blends" in scene.switches and adds_light(black, grey, GREY)
    # A HUD in a target of its own passes through the eye's size, which blends its edges.
    blended = "hud_pass=texture" in scene.switches and scene.window != EYE and edges_of(grey) | edges_of(black)
    return (faults + compare(black, lay_over(dump.hud, 0, linear), kept / "hud_over_black.png", blended) +
            compare(grey, lay_over(dump.hud, GREY, linear), kept / "hud_over_grey.png", added | blended))


def screen_faults(lab, scene, time, dump, kept):
    width, height = size_of(dump.screen)
    assert width / height == pytest.approx(np.divide(*scene.window), abs=0.01)
    truth, = draw_truth(lab, scene.switches, (width, height), {"time": time})
    # The screen is drawn at the eye's size and resampled to the window's shape, which blends its edges.
    return compare(truth, dump.screen, kept / "screen.png", scene.window != EYE and edges_of(truth))


def check_scene(lab, scene, kept):
    shutil.rmtree(kept, ignore_errors=True)
    kept.mkdir(parents=True)
    for _ in range(scene.runs):
        game, number, dump = play(lab, scene, kept)

    assert dump.frame["method"] == scene.method, f"see {kept}/log"
    if scene.method == "geometry":
        assert "stereo method: depth" not in game.log, f"it has stepped down: see {kept}/log"
    if scene.flat_because is None:
        assert dump.frame["mode"] == "stereo", f"the game is flat: see {kept}/log"
        faults = stereo_faults(lab, scene, number, dump, kept)
        if scene.method == "geometry":
            faults += check.complaints(game, dump)
    else:
        assert dump.frame["mode"] == "screen"
        assert scene.flat_because in game.log, "the log does not say why the game is flat"
        faults = screen_faults(lab, scene, number, dump, kept)
    faults += sorted(game.validation) + re.findall("^mock runtime: .*", game.output, re.MULTILINE)[:1]
    assert not faults, f"{'; '.join(faults)}: see {kept}"


@pytest.mark.parametrize("name", PLAYED)
def test_scene(lab, name):
    check_scene(lab, PLAYED[name], BUILD / "scenes" / name)


def test_a_menu_comes_and_goes_without_flicker(lab):
    frames = range(38, 72)
    game = start(lab, Scene("menu=40,60"), frames)
    modes = "".join("3" if game.dump(number).frame["mode"] == "stereo" else "2" for number in frames)
    assert re.fullmatch("3+2{10,}3{10,}", modes)


def test_the_picture_is_dark_only_beyond_the_games_view(lab):
    scene = Scene("sky=triangle", (40, 0, 0, 0, 0, 0), {"whole_view": False})
    _, number, dump = play(lab, scene, lab.folder)
    eyes = eyes_of(dump.frame)
    edge = np.tan(np.radians(30)) * 4 / 3
    for eye, truth, result in zip(eyes, draw_eyes(lab, scene, number, eyes), (dump.left, dump.right)):
        inside, dark = (round(project((-tangent * 1e6, 0, -1e6), eye, EYE)[0])
                        for tangent in (edge, np.tan(np.arctan(edge) + np.radians(10))))
        rows = slice(EYE[1] // 2 - 30, EYE[1] // 2 + 30)
        assert different_fraction(truth[rows, inside + 2:], result[rows, inside + 2:]) < 0.001
        assert truth[rows, :dark, :3].mean() > 50 and result[rows, :dark - 6, :3].max() < 8
        fading = result[rows, dark:inside, :3].mean(axis=(0, 2)) / truth[rows, dark:inside, :3].mean(axis=(0, 2))
        assert 0 < np.diff(fading).max() < 0.2
