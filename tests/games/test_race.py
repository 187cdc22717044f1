"""A self-driving SuperTuxKart race, synthesised from every other frame. Strips are left in games/ of the build folder.

TEST_TRACK names another track.
"""

import os

import numpy as np

import launch
from harness import BUILD, built
from harness.mock import Mock
from frame_player.left_out import compare

TRACK = os.environ.get("TEST_TRACK", "lighthouse")
# The race starts at about frame 330.
FRAMES = [first + i for first in range(450, 630, 45) for i in range(4)]


def test_left_out_frames_are_made_from_their_neighbours(lab):
    Mock(lab, "eye 640 640", "report_frames off")
    command = [word for word in launch.supertuxkart(lab, race=False) if not word.startswith("--disable")]
    game = lab.start([*command, f"--track={TRACK}", "--numkarts=4", "--profile-laps=1"], dump=FRAMES,
                     env={"LD_PRELOAD": built("tests/support/frame_player/libframe_clock.so")},
                     options=dict(dump_depth=True, whole_view=True, frame_interpolation="off", submit_depth=False))
    game.wait_for(lambda: all((game.dump_dir / str(frame)).exists() for frame in FRAMES), "the race", 1200)
    game.kill()
    (BUILD / "games").mkdir(exist_ok=True)
    scores = compare(game.dump_dir, BUILD / "games" / f"{TRACK}-strips.png")
    gains = np.subtract(*np.transpose(list(scores.values())))
    print(f"better than repeating by {gains.mean():.1f} dB on average and {gains.min():.1f} dB at worst")
    assert gains.mean() > 5 and gains.min() > 0, scores
