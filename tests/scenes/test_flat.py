"""Each way by which a converted game ends up flat, against the picture that it draws without the layer.

The eyes have another size and shape than the window, so the flat picture is resampled, and its edges are left out.
"""

import pytest

from harness import BUILD
from scenes import EYE, NO_CAMERA, Scene
from test_scenes import check_scene, play

STRAY_STORE = "stores to an image of the scene's size"


def flat(switches, because, window=(320, 240), **options):
    """`auto` would go on to another method."""
    return Scene(switches, options={"stereo_method": "geometry", **options}, flat_because=because, window=window)


FLAT = {
    "no_camera_between_bars": flat("lens=orthographic letterbox=on clears=attachments", NO_CAMERA),
    "camera_not_the_named_one": flat("hud=scissor gun=cleared sky=box", NO_CAMERA, shaders_camera=1),
    "fault_between_bars": flat("stray_store=on letterbox=on hud=inset lighting=inverse", STRAY_STORE),
    "fault_in_recorded_commands": flat("stray_store=on post=compute hud=fade commands=prerecorded", STRAY_STORE),
    "fault_in_a_corner": flat("stray_store=on post=region hud=stencil", STRAY_STORE, EYE),
    "scene_stayed_single": flat("post=sample", "flat screen", images_single="320x240"),
    "refused_shader": flat("crowded=world.vert-separate pipelines=library", "shader could not be rewritten"),
}


@pytest.mark.parametrize("name", FLAT)
def test_the_flat_screen_has_the_games_own_picture(lab, name):
    check_scene(lab, FLAT[name], BUILD / "scenes" / name)


def test_a_refused_shader_never_reads_an_array_as_2d(lab):
    game, _, dump = play(lab, flat("crowded=world.frag", "is left out"), lab.folder)
    assert dump.frame["mode"] == "screen" and "is left out" in game.log
    assert not game.validation


def test_a_shader_with_no_ids_to_spare_is_in_stereo(lab):
    check_scene(lab, Scene("spirv=no_spare_ids"), BUILD / "scenes" / "no_spare_ids")
