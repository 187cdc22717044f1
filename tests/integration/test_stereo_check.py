"""The check that real games' stereo is put to (harness/stereo.py), on the test game."""

from harness import stereo
from harness.game import draw_truth, game_command
from harness.mock import Mock

WINDOW = (320, 240)


def test_it_passes_the_test_game_and_fails_wrong_pictures(lab):
    mock = Mock(lab, "eye 192 204")
    game = lab.start(game_command("step=0", size=WINDOW, frames=0), dump=range(4, 2000, 4),
                     options={**stereo.OPTIONS, "world_scale": 1})
    views = stereo.look_around(game, mock.move_head)
    game.kill()
    flat, elsewhere = (draw_truth(lab, switches, WINDOW, {"time": 0})[0] for switches in ("", "seed=2 fov=50"))
    stereo.check(views, flat)
    assert stereo.shows_the_same_scene(views, flat) and not stereo.shows_the_same_scene(views, elsewhere)
