"""What a profile can overrule, each seen in the picture; and what the layer gives up, in the log and in `inspect`."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from harness import built, different_fraction, find_colour
from harness.game import game_command, hash_of
from scenes import Scene
from test_scenes import play, stereo_faults

SOURCES = Path(__file__).parents[1] / "support/game/shaders"
CYAN, YELLOW = (0, 255, 255), (255, 255, 0)


def show(lab, switches="", **options):
    """Returns the ended game, its dump, and how that differs from the game's own ground truth."""
    scene = Scene(switches, options=options)
    game, number, dump = play(lab, scene, lab.folder)
    assert dump.frame["mode"] == "stereo" and not game.validation
    return game, dump, stereo_faults(lab, scene, number, dump, lab.folder)


def replacement_path(lab, shader):
    path = lab.home / f".config/unflat/shaders/{hash_of(shader)}.spv"
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def compile_changed(lab, shader, *changes):
    """Compiles one of the game's shaders, with each (old, new) of `changes` made to its text, as its replacement."""
    name, *macros = shader.split("-")
    text = (SOURCES / name).read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (lab.folder / name).write_text(text)
    subprocess.run(["glslangValidator", "--quiet", "-V", f"-I{SOURCES}", *(f"-D{macro.upper()}" for macro in macros),
                    lab.folder / name, "-o", replacement_path(lab, shader)], check=True)


@pytest.mark.parametrize("corrections, is_off", [
    ("unprojection", True),
    ("{lighting}:unprojection", True),
    ("{other}:unprojection, {lighting}:projection, sky", False)])
def test_a_correction_is_off_where_it_is_named(lab, corrections, is_off):
    lighting = hash_of("deferred.frag-inverse")
    game, _, faults = show(lab, "lighting=inverse",
                           corrections_off=corrections.format(lighting=lighting, other=hash_of("hud.frag")))
    assert bool(faults) == is_off
    assert bool(re.search(f"shader {lighting}: fragment.* turned_off=unprojection", game.log)) == is_off


def test_a_shader_is_dumped_and_replaced_by_its_hash(lab):
    compile_changed(lab, "hud.frag", ("color = item.color", "color = item.color.bgra"))
    _, dump, faults = show(lab, shader_dir=lab.folder / "dumped")
    assert not faults and find_colour(dump.hud, CYAN), "a file alone must replace nothing"
    own = built("tests/support/game/shaders/hud.frag.spv").read_bytes()
    assert (lab.folder / f"dumped/{hash_of('hud.frag')}.game.spv").read_bytes() == own

    game, replaced, _ = show(lab, shaders_replaced=hash_of("hud.frag"))
    assert not find_colour(replaced.hud, CYAN) and find_colour(replaced.hud, YELLOW) == find_colour(dump.hud, CYAN)
    assert f"shader {hash_of('hud.frag')} is replaced by" in game.log and not game.warnings


def test_a_file_that_will_not_do_leaves_the_games_shader(lab):
    def own(shader):
        return built(f"tests/support/game/shaders/{shader}.spv").read_bytes()

    replacement_path(lab, "hud.vert-matrix").write_bytes(own("hud.vert-matrix")[:-4])
    replacement_path(lab, "world.vert-separate").symlink_to("/dev/zero")
    replacement_path(lab, "world.frag").write_text("#version 450\nvoid main() {}\n")
    replacement_path(lab, "post.frag-plain").write_bytes(own("hud.vert-matrix"))
    os.mkfifo(replacement_path(lab, "sky.vert"))
    compile_changed(lab, "hud.frag", ("set = 1, binding = 0", "set = 7, binding = 0"))
    reasons = {"hud.vert-matrix": "cut short", "world.vert-separate": "larger than 16 MiB", "world.frag": "not a SPIR-V",
               "post.frag-plain": "no such entry point", "sky.vert": "not a SPIR-V", "hud.frag": "has a descriptor",
               "sky.frag": "No such file"}
    game, _, faults = show(lab, "sky=box post=plain hud_shader=matrix", shaders_replaced=[hash_of(shader) for shader in reasons])
    assert not faults and len(game.warnings) == len(reasons)
    for shader, reason in reasons.items():
        assert re.search(f"shader {hash_of(shader)}: it is not replaced by .*{reason}", game.log)


def test_a_shader_past_a_limit_is_named_once_in_the_log(lab):
    compile_changed(lab, "hud.frag", ("    color =", "if (uv.x < 9) " * 33 + "color ="))
    game, _, faults = show(lab, shaders_replaced=hash_of("hud.frag"))
    warning, = game.warnings
    assert not faults and warning.startswith(f"shader {hash_of('hud.frag')}: its branches are nested more than 32 deep")
