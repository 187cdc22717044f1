"""`unflat capture` and `unflat inspect --replay`."""

import os
import pwd
import re
import shutil
import signal
import sys
from pathlib import Path

import pytest

from harness import UNFLAT, Dump, different_fraction
from harness.capture import CODE, FRAME, MODEL, SHADER, TEXT, changing, replay, rewritten
from harness.game import find_markers, game_command, hash_of
from harness.mock import Mock
from harness.paths import built
from harness.sanitizers import RUNTIME

CAPS = [] if RUNTIME else ["prlimit", "--cpu=2", f"--as={256 << 20}"]
PICTURES = 320


def sockets(lab):
    return list(lab.home.glob(".local/state/unflat-running/*.socket"))


def play(lab, switches="", options=None, **how):
    """Returns once the game can be reached."""
    before = set(sockets(lab))
    game = lab.start(game_command(f"size=160,120 frames=0 sleep_ms=10 {switches}"),
                     options={"output": "window", **(options or {})}, **how)
    game.wait_for(lambda: set(sockets(lab)) - before, "the game's socket")
    return game


@pytest.mark.parametrize("switches", [
    "motion=drive shadow=cascades sky=box post=bloom",
    "commands=secondary threads=3 hud_shader=world",
    "commands=prerecorded post=sample",
    "commands=reversed post=long hud_pass=texture passes=dynamic",
    "commands=submits lighting=compute post=compute",
    "commands=submits water=mirror monitor=wide post=history",
    "menu=0,100000",
])
def test_a_replay_prints_what_the_game_did(lab, switches):
    game = play(lab, switches, {"inspect": True}, dump=range(1, 3000))
    lab.unflat("capture", lab.folder / "saved")
    replayed = replay(lab, lab.folder / "saved")
    first = min(replayed.frames)
    game.dump(first + 3)
    assert replayed.frames == {number: (game.dump_dir / f"{number}.txt").read_text()
                               for number in range(first, first + 4)}
    assert not replayed.differences and "Nothing differs" in replayed.text
    assert "prerecorded" in switches or "Kept" not in replayed.text
    assert set(re.findall(r"\b[0-9a-f]{16}\b", "".join(replayed.frames.values()))) - {"0" * 16} == set(replayed.shaders)
    heading = "flat, with no camera" if "menu" in switches else "stereo, with a camera of 75.2 x 60.0 degrees"
    assert replayed.headings[first] == heading


@pytest.mark.parametrize("output", ["headset", "window", "no headset"])
def test_a_capture_needs_no_option_and_holds_what_it_says(lab, output):
    if output == "headset":
        Mock(lab, "eye 512 544")
    elif output == "no headset":
        manifest = Path(lab.env["XR_RUNTIME_JSON"])
        manifest.write_text('{"file_format_version": "1.0.0", "runtime": {"library_path": "x"}}')
    lab.write_config("world_scale = 1\nwhole_view = true\n")
    user = pwd.getpwuid(os.getuid()).pw_name
    game = play(lab, "size=400,300 crowd=50", validate=True, options={
        "output": "window" if output == "window" else None, "log": None, "dump_dir": f"/run/media/{user}/x"})
    (lab.folder / "here").mkdir()
    said = lab.unflat("capture", cwd=lab.folder / "here").output
    game.stop()
    assert not game.validation
    saved, = (lab.folder / "here").iterdir()
    assert re.fullmatch(r"test-game-\d{8}-\d{6}\.capture", saved.name) and saved.stat().st_mode & 0o77 == 0
    assert all(word in said for word in (saved.name, "frames: 4", "shaders: ", "llvmpipe", "no textures"))
    assert os.fsencode(lab.home) not in saved.read_bytes()

    folder = lab.folder / "extracted"
    replayed = replay(lab, saved, "--extract", folder)
    assert not replayed.differences and "Kept" not in replayed.text
    # Without a capture, like draws share one verdict and are not counted.
    assert all(sum(map(int, re.findall(r"(\d+) x  vertex", frame))) > 50 for frame in replayed.frames.values())
    assert {"vertex position=matrix"} in replayed.shaders.values()
    assert (folder / f"{hash_of('world.frag')}.spv").read_bytes() == built(
        "tests/support/game/shaders/world.frag.spv").read_bytes()
    options = (folder / "options.txt").read_text()
    assert "world_scale = 1 (~/.config/unflat/unflat.ini:1)" in options and "/run/media/USER/x" in options
    assert "converting a device" in (folder / "log.txt").read_text()
    dump = Dump(folder)
    assert dump.frame["frame"] == max(replayed.frames)
    if output == "no headset":
        assert max(dump.screen.shape) <= PICTURES and {"red", "cyan"} <= find_markers(dump.screen).keys()
    else:
        assert max(dump.left.shape) <= PICTURES and different_fraction(dump.left, dump.right) > 0.01
        assert find_markers(dump.left)["red"][0] > find_markers(dump.right)["red"][0]
        assert "cyan" in find_markers(dump.hud) and "cyan" not in find_markers(dump.left)


def test_no_game_several_games_and_one_that_is_stopped(lab):
    assert "no game is running" in lab.unflat("capture", status=1).output
    first, second = play(lab), play(lab, "post=bloom")
    said = lab.unflat("capture", status=1).output
    assert "several games" in said and f"--pid {first.pid}  test-game" in said and f"--pid {second.pid} " in said
    assert "no game has the process number 1." in lab.unflat("capture", "--pid", "1", status=1).output
    lab.unflat("capture", "--pid", str(second.pid), lab.folder / "second")
    assert "a capture was asked for" in second.log and "capture" not in first.log.replace(str(lab.folder), "")

    second.kill()
    assert "cannot save" in lab.unflat("capture", "/proc/nowhere", status=1).output
    assert len(sockets(lab)) == 1
    first.popen.send_signal(signal.SIGSTOP)
    assert f"process {first.pid} does not answer" in lab.unflat("capture", status=1).output
    first.popen.send_signal(signal.SIGCONT)
    lab.unflat("capture", lab.folder / "first")
    assert len(replay(lab, lab.folder / "first").frames) == 4


def test_a_game_that_ends_during_a_capture_ends_well_and_leaves_nothing(lab):
    game = play(lab, f"sleep_ms=1000 until={lab.folder / 'stop'}")
    command = lab.start([UNFLAT, "capture", lab.folder / "saved"], layer=False)
    game.wait_log("a capture was asked for")
    (lab.folder / "stop").touch()
    game.wait()
    assert re.search("ended during|closed its device", command.wait(1).output)
    assert not list(lab.folder.glob("saved*")) and not sockets(lab)


KNOCK = """
import os, socket, sys
os.chdir(sys.argv[1])
os.setuid(int(sys.argv[3]))
with socket.socket(socket.AF_UNIX) as connection:
    connection.connect(sys.argv[2])
    print(connection.recv(128).rstrip(bytes(1)))
"""


def test_only_the_games_user_is_answered(lab):
    if os.getuid() != 0:
        pytest.skip("only root can be another user")
    play(lab)
    path, = sockets(lab)
    assert path.stat().st_mode & 0o77 == 0 and path.parent.stat().st_mode & 0o77 == 0
    path.chmod(0o777)
    path.parent.chmod(0o777)
    for user, greeting in ((0, b"test-game"), (65534, b"")):
        assert lab.flat([sys.executable, "-c", KNOCK, path.parent, path.name, user]).output == f"{greeting}\n"


@pytest.fixture(scope="module")
def sample(module_lab):
    game = play(module_lab)
    module_lab.unflat("capture", module_lab.folder / "sample")
    game.kill()
    return (module_lab.folder / "sample").read_bytes()


DAMAGE = {
    "is not a capture": lambda file: b"",
    "is cut short": lambda file: file[:-1],
    "goes on past its end": lambda file: file + b"\n",
    "fails its checksum": lambda file: file[:5000] + bytes([file[5000] ^ 1]) + file[5001:],
    "larger than the 256 MiB": lambda file: rewritten(file, size=1 << 31),
    "unflat 9.9?[2J, whose captures have another format": lambda file: rewritten(file, version=99, build=b"9.9\x1b[2J"),
    "have another format": lambda file: rewritten(file, layout=1),
    "impossible kind or name": lambda file: rewritten(file, lambda kind, name, data: (name and b"../x", data)),
    "impossible facts": lambda file: rewritten(file, changing(FRAME, lambda data: data[:64] + b"\7" * len(data))),
    "a model in it is impossible": lambda file: rewritten(file, changing(MODEL, lambda data: data[:-16])),
    "shaders add up to more": lambda file: rewritten(file, changing(CODE, lambda data: data * 100), more_shaders=2000),
    "a shader in it is impossible": lambda file: rewritten(file, changing(SHADER, lambda data: data[:-1])),
}


@pytest.mark.parametrize("complaint", DAMAGE)
def test_a_damaged_file_is_refused(lab, sample, complaint):
    (lab.folder / "file").write_bytes(DAMAGE[complaint](sample))
    said = lab.flat([*CAPS, UNFLAT, "inspect", "--replay", lab.folder / "file", "--extract", "out"], status=1)
    assert complaint in said.output and len(said.output.splitlines()) == 1 and not (said.folder / "out").exists()


def test_a_huge_or_endless_file_is_refused_unread(lab, sample):
    (lab.folder / "huge").write_bytes(sample)
    os.truncate(lab.folder / "huge", 1 << 36)
    os.mkfifo(lab.folder / "pipe")
    for path, complaint in ((lab.folder / "huge", "past its end"), ("/dev/zero", "not a plain file"),
                            (lab.folder / "pipe", "not a plain file"), (lab.folder / "none", "No such file"),
                            (shutil.which("sh"), "not a capture")):
        assert complaint in lab.flat([*CAPS, UNFLAT, "inspect", "--replay", path], status=1).output


def test_a_replay_decides_again_and_flags_what_differs(lab, sample):
    def replay_with(change):
        (lab.folder / "file").write_bytes(rewritten(sample, change))
        return replay(lab, lab.folder / "file")

    true = replay_with(changing(None, None))
    assert not true.differences
    # A struct verdict's role, reason and content: the world's, as it is tested against depth. It becomes the HUD's.
    forged = replay_with(changing(FRAME, lambda data: data.replace(bytes([0, 0, 0, 0, 0, 2, 3, 0]),
                                                                   bytes([0, 0, 0, 0, 6, 1, 3, 0]))))
    assert forged.frames == true.frames
    assert "was hud (the profile says so), and is now world (it is tested against depth)" in forged.differences[0]
    assert re.search(r"Differences from the game: \d+", forged.text)

    forged = replay_with(changing(SHADER, lambda data: data.replace(b"position=matrix", b"position=\x1b[2J")))
    assert forged.shaders == true.shaders and "it was vertex position=?[2J" in forged.differences[0]


def test_text_stays_text_and_extracting_replaces_nothing(lab, sample):
    (lab.folder / "file").write_bytes(rewritten(sample, changing(TEXT, lambda data: b"%n\x1b]0;x\a\r\xc2\x9b\nend")))
    said = replay(lab, lab.folder / "file", "--extract", lab.folder / "out").text
    assert "%n?]0;x????\nend" in said and (lab.folder / "out/log.txt").read_text() == "%n?]0;x????\nend"
    again = lab.unflat("inspect", "--replay", lab.folder / "file", "--extract", lab.folder / "out", status=1)
    assert "File exists" in again.output


def test_one_frame_can_be_chosen(lab, sample):
    (lab.folder / "file").write_bytes(sample)
    whole = replay(lab, lab.folder / "file")
    last = max(whole.frames)
    assert replay(lab, lab.folder / "file", "--frame", str(last)).frames == {last: whole.frames[last]}
    assert "has no frame" in lab.unflat("inspect", "--frame", "99999", "--replay", lab.folder / "file", status=1).output
