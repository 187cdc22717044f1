"""What a profile can overrule, each seen in the picture; and what the layer gives up, in the log and in `inspect`."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from harness import built, different_fraction, find_colour
from harness.game import find_markers, game_command, hash_of
from scenes import Scene
from test_scenes import play, start, stereo_faults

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
    reasons = {"hud.vert-matrix": "cut short", "world.vert-separate": "larger than 16 MiB", "sky.frag": "No such file",
               "post.frag-plain": "no such entry point", "sky.vert": "not a SPIR-V", "hud.frag": "has a descriptor",
               "world.frag": "not a SPIR-V"}
    game, _, faults = show(lab, "sky=box post=plain hud_shader=matrix",
                           shaders_replaced=[hash_of(shader) for shader in reasons])
    assert not faults and len(game.warnings) == len(reasons)
    for shader, reason in reasons.items():
        assert re.search(f"shader {hash_of(shader)}: it is not replaced by .*{reason}", game.log)


def test_a_shader_past_a_limit_is_named_once_in_the_log(lab):
    compile_changed(lab, "hud.frag", ("    color =", "if (uv.x < 9) " * 33 + "color ="))
    game, _, faults = show(lab, shaders_replaced=hash_of("hud.frag"))
    warning, = game.warnings
    assert not faults and warning.startswith(f"shader {hash_of('hud.frag')}: its branches are nested more than 32 deep")


def test_a_named_shader_gives_the_camera(lab):
    """The water's shader is made to zoom, so that the game has two cameras."""
    water = "world.vert-projected"
    compile_changed(lab, water, ("    surface.position =", "    gl_Position.xy *= 2.0;\n    surface.position ="))

    def tangent(**options):
        dump = show(lab, "water=refraction", shaders_replaced=hash_of(water), **options)[1]
        return np.tan(dump.frame["game_fov"][1] / 2), dump.left

    (usual, before), (named, after) = tangent(), tangent(shaders_camera=hash_of(water))
    assert (usual, named) == pytest.approx(np.tan(np.radians(30)) / np.array([1, 2]), rel=1e-3)
    assert different_fraction(before, after) > 0.1


def hud_parts(dump):
    """Which of the HUD's parts show, in the order of their draws."""
    places = {"glass": (0.09, 0.78), "marker": (0.09, 0.09), "bar": (0.25, 0.84), "icon": (0.875, 0.156)}
    height, width = dump.hud.shape[:2]
    pixels = {name: dump.hud[int(y * height), int(x * width)] for name, (x, y) in places.items()}
    return [name for name, pixel in pixels.items() if (pixel[0] > 200 if name == "bar" else pixel[3] > 0)]


@pytest.mark.parametrize("terms, switches, shown", [
    ("blend off", "", ["glass", "icon"]),
    ("blend alpha", "pipelines=dynamic_state", ["marker", "bar"]),
    ("texture 64 x 64", "pipelines=library", ["glass", "marker", "bar"]),
    ("texture 64 x 64", "descriptors=buffer", ["glass", "marker", "bar"]),
    ("order 2-3", "commands=prerecorded", ["glass", "icon"]),
    ("order 2-3", "commands=secondary threads=8 hud_pass=own", ["glass", "icon"]),
    ("pass 320 x 240 order 3", "", ["glass", "marker", "icon"]),
    ("pass 160 x 120", "", ["glass", "marker", "bar", "icon"])])
def test_a_rule_hides_only_the_draws_that_it_names(lab, terms, switches, shown):
    _, dump, _ = show(lab, switches, draw_rules=f"hidden: fragment {hash_of('hud.frag')} {terms}")
    assert hud_parts(dump) == shown


def test_a_rule_reaches_a_draw_in_the_midst_of_the_world(lab):
    """Such draws are not judged one by one unless a rule names their shaders."""
    rule = f"hidden: fragment {hash_of('world.frag')} order 2-9999"
    (_, whole, _), (_, ruled, _) = show(lab), show(lab, draw_rules=rule)
    assert find_markers(whole.left) and not find_markers(ruled.left)


def test_inspect_prints_what_makes_a_rule_and_what_was_given_up(lab):
    lab.env["TMPDIR"] = lab.folder
    report = lab.unflat("inspect", "--frame", 8, "-o", f"shaders_replaced={hash_of('world.frag')}", "--",
                        *game_command(frames=30)).output
    assert re.search(f"^given up: shader {hash_of('world.frag')}: it is not replaced", report, re.MULTILINE)
    shaders, terms = re.search(rf"(vertex \w+ fragment {hash_of('hud.frag')}).*\((blend off.*)\)", report).groups()
    assert terms == "blend off texture 1 x 1 order 2-3"
    assert hud_parts(show(lab, draw_rules=f"hidden: {shaders} {terms}")[1]) == ["glass", "icon"]


def test_a_replay_gives_what_the_profile_made_of_the_frames(lab):
    compile_changed(lab, "hud.frag", ("color = item.color", "color = item.color.bgra"))
    lighting, hud = hash_of("deferred.frag-inverse"), hash_of("hud.frag")
    options = {"draw_rules": f"hidden: fragment {hud} order 2", "corrections_off": "unprojection",
               "shaders_replaced": hud, "shaders_camera": hash_of("world.vert-separate")}
    start(lab, Scene("lighting=inverse", options=options), [8]).dump(8)
    lab.unflat("capture", lab.folder / "capture")
    report = lab.unflat("inspect", "--replay", lab.folder / "capture").output
    assert re.search(rf"{hud} +hidden .* order 2\)", report) and "DIFFERS" not in report
    assert re.search(f"shader {lighting}: fragment.* turned_off=unprojection", report)
