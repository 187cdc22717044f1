"""`stereo_method = auto`: the step down, what the player is told, and the starts that follow."""

import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from harness import BUILD, load_picture, wait_until
from harness.game import draw_truth, find_markers, game_command
from harness.hands import FRAME, Hands, composite, sprites
from harness.mock import Mock
from test_scenes import UNSUPPORTED

GEOMETRY = "geometry, as the game can draw both eyes"
WRONG = "depth, as the game drew the eyes wrongly"
FEATURES = "depth, as the game has features that work for one view only"
EARLIER = " (in an earlier run)"
# Its scenery stays where the game's camera saw it, and nothing but the eyes' pictures shows that.
UNTRACKED = "scenery=compute"
HEAD = "head 10 -3 0 0.05 0 0"
OPTIONS = {"world_scale": 1}


def methods(game):
    return re.findall("stereo method: (.*)", game.log)


def start(lab, switches, program=None, **options):
    command = game_command(f"surface=headless size=160,120 frames=0 {switches}", until=lab.folder / "stop")
    (lab.folder / "stop").unlink(missing_ok=True)
    return lab.start([program or command[0], *command[1:]], options={**OPTIONS, **options})


def stop(lab, game):
    (lab.folder / "stop").touch()
    return game.wait()


def play_until(lab, switches, pattern, **how):
    game = start(lab, switches, **how)
    game.wait_log(pattern)
    return stop(lab, game)


def play_frames(lab, switches, frames, status=0, **options):
    return lab.run(game_command(f"surface=headless size=160,120 frames={frames} {switches}"), status,
                   options={**OPTIONS, **options})


def keep_picture(picture, name):
    (BUILD / "scenes").mkdir(exist_ok=True)
    Image.fromarray(np.asarray(picture).astype(np.uint8)).save(BUILD / "scenes" / f"{name}.png")


def keep_view(layers, name):
    keep_picture(composite(layers), name)


def next_in_stereo(mock):
    """With the head turned. The game is on the flat screen while the helper compiles its shaders, and then fades in."""
    def layers_if_shown():
        layers = mock.capture()
        views = layers[0].get("views", [])
        is_turned = all(view["orientation"][1] and "red" in find_markers(view["picture"]) for view in views)
        return views and is_turned and layers

    mock.send(HEAD)
    return wait_until(layers_if_shown, "a picture in the eyes")


def film_until_told(mock):
    """The game's brightness in each refresh, and whether a notice is up, until a bright one follows that."""
    film, asked = [], 0

    def is_done():
        nonlocal asked
        captures = mock.events("capture")
        # The script stays ahead, so that no refresh is missed.
        while asked < len(captures) + 30:
            mock.append(f"capture {mock.folder}/film{asked}-", "wait 1 frames")
            asked += 1
        film.extend((load_picture(layers[0].get("views", layers)[0]["png"])[..., :3].mean(),
                     bool(sprites(layers, "notice")))
                    for layers in (capture["layers"] for capture in captures[len(film):]))
        return any(is_told for _, is_told in film[:-1]) and film[-1][0] > 30

    wait_until(is_done, lambda: f"a fade and a notice in {len(film)} refreshes, the last being {film[-1:]}")
    mock.send()
    return film


def test_a_wrong_picture_is_left_within_a_second_through_black_with_one_notice(lab):
    mock = Mock(lab, f"profile {FRAME}", "eye 128 136")
    game = start(lab, f"{UNTRACKED} step=0")
    film = film_until_told(mock)
    wrong_refreshes = [is_told for _, is_told in film].index(True)
    assert film[wrong_refreshes][0] < 1
    # At 60 Hz. The check needs six of the game's frames, which take longer on a busy machine.
    wrong_frames = int(re.search(r"from frame (\d+), stereo method: depth", game.log)[1])
    print(f"\nthe wrong picture had {wrong_refreshes} refreshes and {wrong_frames} frames")
    assert wrong_refreshes <= 60 or wrong_frames <= 15
    notice = next(quad for capture in mock.events("capture") for quad in sprites(capture["layers"], "notice"))
    assert (load_picture(notice["png"])[..., :3].min(axis=2) > 200).sum() > 1000, "it has bright text"
    keep_view(next_in_stereo(mock), "ladder_notice")

    hands = Hands(mock)
    hands.panel()
    keep_view(mock.capture(), "ladder_panel")
    assert not sprites(hands.layers(), "notice")
    stop(lab, game)
    assert methods(game) == [GEOMETRY, WRONG]
    assert re.findall("the headset shows: (.*)", game.log) == [
        "3D is now made from the game's depth, as the game drew the eyes wrongly."]


def assert_eyes_are_true(lab, mock, name):
    """The truth is the game's own, from the poses that the runtime was given."""
    views = next_in_stereo(mock)[0]["views"]
    eyes = [[*view["position"], *view["orientation"], *view["fov"]] for view in views]
    truths = draw_truth(lab, "", views[0]["picture"].shape[1::-1],
                        *({"part": "world", "time": 0, "eye": eye} for eye in eyes))
    keep_picture(np.hstack([picture[..., :3] for picture in (*(view["picture"] for view in views), *truths)]), name)
    for view, truth in zip(views, truths):
        assert find_markers(view["picture"])["red"] == pytest.approx(find_markers(truth)["red"], abs=1.5)


@pytest.mark.parametrize("scenery, first, cause", [("mesh", [FEATURES], FEATURES), ("rays", [FEATURES], FEATURES),
                                                   ("compute", [GEOMETRY, WRONG], WRONG)],
                         ids=["mesh", "rays", "compute"])
def test_what_geometry_cannot_carry_gets_depth_by_default(lab, scenery, first, cause):
    for run, expected in enumerate([first, [cause + EARLIER]]):
        mock = Mock(lab, "eye 192 208")
        game = start(lab, f"scenery={scenery} step=0")
        game.wait_for(lambda: "the picture is right" in game.log or game.status is not None, "the check's approval")
        if game.status == UNSUPPORTED:
            pytest.skip(game.output)
        assert_eyes_are_true(lab, mock, f"ladder_{scenery}_{run + 1}")
        stop(lab, game)
        assert methods(game) == expected and game.log.count("the headset shows") == 1 - run


def test_after_the_step_down_a_view_between_bars_is_as_at_the_next_start(lab):
    places = []
    for _ in range(2):
        mock = Mock(lab, "eye 192 208")
        game = start(lab, f"{UNTRACKED} letterbox=on step=0")
        game.wait_log("the picture is right")
        markers = find_markers(next_in_stereo(mock)[0]["views"][0]["picture"])
        places.append([markers[name] for name in ("red", "green", "blue")])
        stop(lab, game)
    assert np.abs(np.subtract(*places)).max() < 1


def test_a_step_down_that_finds_no_depth_says_so(lab):
    Mock(lab, "eye 128 136")
    play_until(lab, f"{UNTRACKED} gun=cleared",
               "the headset shows: .* flat screen, as its depth cannot be read; a new start")
    assert methods(play_until(lab, f"{UNTRACKED} gun=cleared", "the picture is right")) == [WRONG + EARLIER]


def test_what_is_remembered_ends_with_an_update_or_with_its_file(lab):
    Mock(lab)
    program = shutil.copy(game_command()[0], lab.folder / "game")

    def first_method(switches=""):
        game = play_until(lab, switches, "stereo method: ", program=program)
        return game.log, methods(game)[0]

    play_until(lab, UNTRACKED, WRONG, program=program)
    log, method = first_method()
    assert method == WRONG + EARLIER and "warning" not in log
    file = Path(re.search("to forget them, delete (.*)", log)[1])
    remembered = file.read_bytes()

    file.unlink()
    assert first_method()[1] == GEOMETRY

    file.write_bytes(remembered[:20])
    log, method = first_method()
    assert method == GEOMETRY and "is damaged" in log

    file.write_bytes(remembered)
    os.utime(program, (1, 1))
    log, method = first_method()
    assert method == GEOMETRY and "has been updated" in log


def test_a_history_that_cannot_be_saved_costs_one_warning(lab):
    Mock(lab)
    (lab.home / ".cache/unflat/methods/test-game").mkdir(parents=True)
    game = play_until(lab, UNTRACKED, WRONG)
    assert game.log.count("the next start learns nothing") == 1 and methods(game) == [GEOMETRY, WRONG]


def test_a_chosen_method_is_kept_and_leaves_no_history(lab):
    Mock(lab)
    game = play_until(lab, UNTRACKED, "so it is kept", stereo_method="geometry")
    assert methods(game) == ["geometry, as stereo_method says so"] and "the headset shows" not in game.log
    assert methods(play_frames(lab, "", 3)) == [GEOMETRY]


def test_features_that_a_game_turns_on_for_nothing_cost_one_run(lab):
    Mock(lab, "eye 64 64")
    starts = [methods(play_frames(lab, "features=offered", frames)) for frames in (70, 3)]
    assert starts == [[FEATURES], [GEOMETRY]]


def test_features_that_were_offered_for_want_of_a_headset_are_not_remembered(lab):
    switches = "features=offered scenery=mesh"
    Mock(lab, "eye 64 64")
    play_frames(lab, "features=offered", 70)
    mock_runtime = lab.env["XR_RUNTIME_JSON"]
    lab.env["XR_RUNTIME_JSON"] = str(lab.folder / "stopped.json")
    Path(lab.env["XR_RUNTIME_JSON"]).write_text('{"runtime": {"library_path": "/absent/libopenxr_monado.so"}}')
    assert methods(play_frames(lab, switches, 3)) == ["depth, as the game was started before the headset"]
    lab.env["XR_RUNTIME_JSON"] = mock_runtime
    assert methods(play_frames(lab, switches, 3)) == [GEOMETRY]


def test_a_game_that_ends_for_lack_of_a_feature_has_it_at_its_next_start(lab):
    Mock(lab, "eye 64 64")
    play_frames(lab, "features=offered", 70)
    assert "at its next start if it ends" in play_frames(lab, "scenery=mesh", 3, UNSUPPORTED).log
    assert [methods(play_frames(lab, "scenery=mesh", 3)) for _ in range(2)] == [[FEATURES], [FEATURES + EARLIER]]
