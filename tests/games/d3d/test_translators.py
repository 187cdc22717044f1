"""The Direct3D games through real translators, against the ground truth that each draws without the layer.

Pictures (truth, result, difference) and the log are left in d3d/results of the build folder. Direct3D 12 is played only
if TEST_VKD3D_PROTON names a folder with vkd3d-proton's libraries.
"""

import os
import re
import shutil
import subprocess

import numpy as np
import pytest

from compare import compare, edges_of, lay_over
from harness import BUILD, SOURCE
from harness.check import verdict
from harness.game import eyes_of
from harness.mock import Mock
from harness.pictures import load_picture

EYE = (512, 544)
HEAD = (15, -8, 6, 0.25, 0.1, -0.15)
FRAME = 24
GREY = 0.4
PREFIX = BUILD / "d3d/translators-prefix"
RESULTS = BUILD / "d3d/results"
VKD3D_PROTON = os.environ.get("TEST_VKD3D_PROTON")

# By major version. `tests/run --games` unpacks the newer from Debian unstable.
DXVKS = {2: "/usr/lib/dxvk/wine64", 3: BUILD / "d3d/unstable/usr/lib/dxvk/wine64"}

GAMES = {
    "8": "8",
    "9": "9",
    "9_blended": "9 blended",
    "9_shaders": "9 shaders tone_mapped hud_target",
    "9_fixed_copies": "9 copied hud_target",
    "9_upscaled": "9 shaders upscaled",
    "11": "11",
    "11_compute": "11 compute",
    "11_deferred": "11 deferred hud_target",
    "11_upscaled": "11 deferred compute upscaled hud_target",
}
DIRECT3D_12_GAMES = {
    "12": "12",
    "12_tables": "12 tables",
    "12_compute": "12 compute",
    "12_upscaled": "12 tables compute upscaled",
}

truths = {}


def start(lab, words, dxvk, tiler=False, **how):
    env = {"TEST_BUILD": BUILD, "TEST_DXVK": DXVKS[dxvk], "TEST_VKD3D_PROTON": VKD3D_PROTON,
           "TEST_WINEPREFIX": PREFIX, "DXVK_CONFIG": f"dxvk.tilerMode = {tiler}"}
    return lab.start([SOURCE / "tests/games/d3d/play", *words], env=env, **how)


def draw_and_exit(lab, words):
    game = start(lab, words, 2, layer=False)
    # Wine's server outlasts the game.
    game.wait_for(lambda: game.status == 0, "the game to end well")


@pytest.fixture(scope="module", autouse=True)
def running_wine(module_lab):
    """Wine takes longer to start than a case to play, so an idle program keeps it up. A first game makes the prefix."""
    draw_and_exit(module_lab, ["11", "truth=none"])
    shell = module_lab.start(["/usr/lib/wine/wine64", "cmd"], env={"WINEPREFIX": PREFIX}, layer=False,
                             stdin=subprocess.PIPE)
    shell.wait_output("Microsoft Windows")


def draw_truth(lab, words, size, shots):
    """A picture for each shot. The cases of one game ask for the same ones."""
    words = (*words, f"size={size[0]},{size[1]}", f"time={FRAME - 1}", *shots)
    if words not in truths:
        prefix = lab.folder / f"truth{len(lab.processes)}-"
        draw_and_exit(lab, [*words, f"truth={prefix}"])
        truths[words] = [load_picture(f"{prefix}{i}.ppm") for i in range(len(shots))]
    return truths[words]


def left_out(words, truth):
    """The pixels of an eye that are not compared."""
    ignored = np.zeros(truth.shape[:2], bool)
    if "upscaled" in words:
        # An upscaler blends each edge over three of the eye's pixels.
        ignored = np.lib.stride_tricks.sliding_window_view(np.pad(edges_of(truth), 1), (3, 3)).any(axis=(2, 3))
    return ignored


def eye_faults(lab, words, dump, kept):
    eyes = eyes_of(dump.frame)
    assert np.mean(eyes, axis=0)[:3] == pytest.approx(HEAD[3:], abs=1e-4)
    assert np.linalg.norm(np.subtract(*eyes)[:3]) == pytest.approx(0.064, abs=1e-4)
    shots = ["eye=" + ",".join(f"{number:.6f}" for number in eye) for eye in eyes]
    pictures = draw_truth(lab, [word for word in words if word != "upscaled"], EYE, shots)
    return [fault for name, truth in zip(("left", "right"), pictures)
            for fault in compare(truth, dump.picture(name), kept / f"{name}.png", left_out(words, truth))]


def hud_faults(lab, words, dump, kept):
    if dump.hud is None:
        return ["there is no HUD"]
    levels = {"black": 0, "grey": GREY}
    pictures = draw_truth(lab, words[:1], dump.hud.shape[1::-1], [f"backdrop={level}" for level in levels.values()])
    # A HUD in a target of its own passes through the eye's size, which blends its edges.
    blended = "hud_target" in words and edges_of(pictures[0]) | edges_of(pictures[1])
    return [fault for (name, level), truth in zip(levels.items(), pictures)
            for fault in compare(truth, lay_over(dump.hud, level, False), kept / f"hud_over_{name}.png", blended)]


def dump_in_stereo(lab, kept, words, dxvk, tiler, options):
    """Leaves the dump and the log in the folder `kept`."""
    shutil.rmtree(kept, ignore_errors=True)
    kept.mkdir(parents=True)
    game = start(lab, words, dxvk, tiler, dump=[FRAME], options={"world_scale": 1, "log_debug": True, **options})
    try:
        dump = game.dump(FRAME)
        assert dump.frame["mode"] != "stereo" or verdict(game) == "right", f"see {kept}"
    finally:
        game.kill()
        (kept / "log").write_text(game.log + game.output)
    shutil.copytree(dump.folder, kept / "dump")
    assert re.search(rf"DXVK: v?{dxvk}\.", game.output)
    assert dump.frame["mode"] == "stereo", f"the game is flat: see {kept}"
    return dump


def play(lab, kept, words, dxvk, tiler=False):
    Mock(lab, f"eye {EYE[0]} {EYE[1]}", f"head {' '.join(map(str, HEAD))}")
    return dump_in_stereo(lab, kept, words, dxvk, tiler, {"whole_view": True})


def check(lab, name, words, dxvk, tiler=False):
    kept = RESULTS / name
    dump = play(lab, kept, words, dxvk, tiler)
    assert np.degrees(dump.frame["game_fov"][1]) == pytest.approx(60, abs=0.1)
    faults = eye_faults(lab, words, dump, kept) + hud_faults(lab, words, dump, kept)
    assert not faults, f"{'; '.join(faults)}: see {kept}"


@pytest.mark.parametrize("mode", ["plain", "tiler"])
@pytest.mark.parametrize("dxvk", DXVKS, ids="dxvk{}".format)
@pytest.mark.parametrize("game", GAMES)
def test_dxvk(lab, game, dxvk, mode):
    check(lab, f"{game}-dxvk{dxvk}-{mode}", GAMES[game].split(), dxvk, mode == "tiler")


def test_a_direct3d_9_pass_reaches_the_first_row_of_an_eye(lab):
    sky = play(lab, RESULTS / "first_row", ["9", "tone_mapped"], 2).left
    assert np.array_equal(sky[0], sky[1])


@pytest.mark.skipif(not VKD3D_PROTON, reason="TEST_VKD3D_PROTON is not set, and Debian has no vkd3d-proton")
@pytest.mark.parametrize("name", DIRECT3D_12_GAMES)
def test_vkd3d_proton(lab, name):
    check(lab, name, DIRECT3D_12_GAMES[name].split(), 3)
