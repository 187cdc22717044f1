"""Plays scenes on players' drivers with no GPU, through Mesa's drm-shim. Nothing is drawn there, but the compilers, the
limits and the memory types are real. Validation must be silent, and `inspect` must list what it does on lavapipe.

    tests/run tests/scenes/test_drivers.py                     # scenes that cover the Vulkan styles between them
    TEST_DRIVERS=all tests/run tests/scenes/test_drivers.py    # every scene
"""

import os
import re

import pytest

from harness.drm_shim import DRIVERS, driver_variables
from harness.game import game_command, hash_of
from scenes import SCENES, Scene

UNSUPPORTED = 77
FRAME = 6  # the model has settled by then
# The game checks its queries' results; or its camera is in unified memory, where an earlier frame's copy put it.
NEEDS_A_GPU = "queries=on|memory=(changes|patched)"

COVERING = {
    **{name: SCENES[name] for name in ("like_zink", "like_dxvk", "subpasses_secondary", "transform_feedback")},
    "tiled_translator": Scene("passes=dynamic commands=ahead suspend=0.5 stage=tessellation post=bloom hud=stencil"),
    "render_pass_objects": Scene("passes=imageless stage=geometry msaa=attachment shadow=cascades memory=staged"),
    "compute": Scene("light_lists=depth_bounds lighting=compute descriptors=push"),
    "bindless_mirror": Scene("descriptors=bindless water=mirror post=mips draws=indirect_count format=srgb"),
}


def environment_of(driver):
    try:
        return driver_variables(driver)
    except FileNotFoundError as missing:
        pytest.skip(str(missing))


def play(lab, scene, **how):
    """Returns the ended game, and its list of one frame."""
    # The helper process is started without LD_PRELOAD, so it would find no GPU.
    options = {"output": "window", "world_scale": 1, "inspect": True, **scene.options,
               "shaders_anchored": scene.anchored and hash_of(scene.anchored)}
    # Each run is a first run.
    env = {**how.pop("env", {}), "XDG_CACHE_HOME": lab.folder / f"cache{len(lab.processes)}"}
    game = lab.run(game_command(scene.switches, size=scene.window, frames=FRAME + 1), status=None, options=options,
                   dump=[FRAME], env=env, **how)
    if game.status == UNSUPPORTED:
        pytest.skip(game.output)
    assert game.status == 0, game.describe()
    return game, (game.dump_dir / f"{FRAME}.txt").read_text()


def without_answers(listing):
    """Only a GPU that draws can say which way up a draw read the scene."""
    return listing.replace("upside down, ", "").splitlines()


def choose_scenes():
    if "TEST_SCENE" in os.environ:
        return {"custom": Scene(os.environ["TEST_SCENE"])}
    if os.environ.get("TEST_DRIVERS") != "all":
        return COVERING
    return {name: scene for name, scene in {**SCENES, **COVERING}.items()
            if scene.method == "geometry" and not re.search(NEEDS_A_GPU, scene.switches)}


PLAYED = choose_scenes()


@pytest.mark.parametrize("name", PLAYED)
def test_players_drivers_get_valid_commands_and_the_same_verdicts(lab, name):
    environments = {driver: environment_of(driver) for driver in DRIVERS}
    reference, expected = play(lab, PLAYED[name])
    assert " x  vertex " in expected
    for driver, env in environments.items():
        game, listing = play(lab, PLAYED[name], env=env, validate=True)
        assert not game.validation, f"on {driver}: {game.describe()}"
        assert without_answers(listing) == without_answers(expected), f"on {driver}"
        assert set(game.warnings) <= set(reference.warnings), f"on {driver}"
        assert (" is in stereo" in game.log) == (" is in stereo" in reference.log), f"on {driver}"


@pytest.mark.parametrize("driver", DRIVERS)
def test_players_drivers_take_the_warp_from_one_view(lab, driver):
    game = lab.run(game_command(frames=FRAME), dump=[FRAME], env=environment_of(driver), validate=True,
                   options={"output": "window", "stereo_method": "depth", "world_scale": 1})
    frame = game.dump(FRAME).frame
    assert (frame["mode"], frame["method"]) == ("stereo", "depth")
    assert not game.validation and not game.warnings, game.describe()
