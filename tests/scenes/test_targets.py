"""The scene is whatever the world is drawn into, of any size, shape or viewport. Each is a game's first run.

The truth has no back buffer, and its targets have the size that the scene's must have in the headset.
"""

import pytest

from harness import BUILD
from scenes import EYE, Scene
from test_scenes import check_scene


def direct3d(switches, **more):
    return Scene(f"usage=copied made_first=colour {switches}", **more)


AT_EYE_SIZE = f"{EYE[0]},{EYE[1]}"

TARGETS = {
    "back_buffer_smaller": direct3d("window=640,480 post=fetch"),
    "back_buffer_larger": direct3d("window=160,120 window_by=blit lighting=compute"),
    "back_buffer_in_secondaries": direct3d("window=480,360 post=frag_coord commands=secondary passes=dynamic"),
    "back_buffer_between_bars": direct3d("window=480,240 window_by=draw_boxed"),
    "back_buffer_blitted_between_bars": direct3d("window=480,240 window_by=blit_boxed"),
    "hud_on_back_buffer_and_window": direct3d("window=640,480 window_bar=on"),
    "a_third_padded": direct3d("post=sample scene_size=216,168,86,95", window=(640, 480)),
    "two_thirds_padded": Scene("usage=translated made_first=colour post=sample scene_size=216,168,173,190"),
    "twice_the_window": direct3d(f"post=fetch_by_varying scene_size=640,480,{AT_EYE_SIZE}"),
    "six_times_the_window": direct3d(f"post=sample effect=fog scene_size=1920,1440,{AT_EYE_SIZE}"),
    "console": direct3d(f"post=region region=1,0.875 scene_size=640,528,{AT_EYE_SIZE}"),
    "square": direct3d("post=sample lighting=inverse scene_size=256,256,256,256"),
    "square_with_the_hud": Scene("post=plain target=screen hud_pass=scene scene_size=512,512,512,512"),
    "square_in_the_next_run": direct3d("post=sample scene_size=256,256,205,290", runs=2),
    "pooled": direct3d("post=region region=1,0.875"),
    "small_corner": direct3d("post=region region=0.375,0.375"),
    "narrow_corner": direct3d("post=region region=0.375,0.75 window=640,480"),
    "storage_atlas": direct3d("post=atlas"),
    "array_of_one_slice": direct3d("water=sliced"),
    "stray_store": Scene("stray_store=on", window=EYE, flat_because="stores to an image of the scene's size"),
}


@pytest.mark.parametrize("name", TARGETS)
def test_target(lab, name):
    check_scene(lab, TARGETS[name], BUILD / "scenes" / name)
