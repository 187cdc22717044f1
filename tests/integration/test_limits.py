"""A home that takes no more, and input that is far too large or made to be slow."""

import pytest

from harness import UNFLAT, Dump, different_fraction
from harness.game import game_command
from harness.mock import Mock
from harness.sanitizers import RUNTIME

MIB = 1 << 20
# Processor time, which a busy machine does not stretch, and addresses, of which a sanitizer needs terabytes.
CAPS = [] if RUNTIME else ["prlimit", "--cpu=2", f"--as={256 * MIB}"]
# A sanitizer measures the whole text at each search in it, which takes minutes for the largest.
SLOW_BYTES = MIB // 32 if RUNTIME else MIB - 100


@pytest.mark.parametrize("home", ["full", "read-only"])
def test_a_home_that_takes_no_more_costs_only_the_log(lab, home):
    if lab.flat(["bwrap", "--bind", "/", "/", "true"], status=None).status:
        pytest.skip("this user may not make namespaces here")
    lab.write_config("world_scale = 3\n")
    mount = {"full": ["--size", 4096, "--tmpfs", lab.home, "--ro-bind", lab.config_file, lab.config_file],
             "read-only": ["--ro-bind", lab.home, lab.home]}[home]
    mock = Mock(lab, "eye 64 64")
    script = 'head -c 4096 /dev/zero >~/ballast; "$0" config set world_scale 5; exec "$0" run "$@"'
    game = lab.flat(["bwrap", "--dev-bind", "/", "/", *mount, "sh", "-c", script, UNFLAT,
                     *game_command("surface=headless size=64,64 frames=40")],
                    env={"UNFLAT_DUMP_DIR": lab.folder / "dumps", "UNFLAT_DUMP_FRAMES": 30})
    assert "unflat: cannot save" in game.output and 1 <= game.output.count("cannot write the log") <= 2
    dump = Dump(lab.folder / "dumps/30")
    assert dump.frame["world_scale"] == 3 and different_fraction(dump.left, dump.right) > 0.01
    assert mock.wait_layer("projection")


def filled(piece, start=""):
    """An options file of the largest size."""
    return start + piece * ((MIB - len(start)) // len(piece))


SLOW_OPTIONS = {
    "unknown names": filled("a=1\n"),
    "long unknown names": filled("resolution_scale_of_the_left_eye_and_of_the_right_eye_too=1\n"),
    "rules": "".join(f"hook.h{i % 600}.before=1\n" for i in range(MIB // 20)),
    "quotes": filled('" ', 'log = "') + "x",
    "brackets": filled("] ", "[exe:"),
    "spaces": filled(" ", "log = a"),
    "a list": filled("9,", "dump_frames="),
    "sections": filled("[exe:a]\n"),
    "empty lines": filled("\n"),
}


@pytest.mark.parametrize("kind", SLOW_OPTIONS)
def test_the_slowest_options_file_is_quick(lab, kind):
    lab.write_config(SLOW_OPTIONS[kind][:SLOW_BYTES] + "\n[default]\ngame_fps = 7\n")
    lines = lab.flat([*CAPS, UNFLAT, "config", "--game", "b", "get", "game_fps"]).output.splitlines()
    assert "7" in lines and len(lines) < 60


def test_endless_input_is_refused(lab):
    def refusal(*words, **how):
        return lab.flat([*CAPS, UNFLAT, *words], status=1, **how).output

    assert "limit of 1 MiB" in refusal("doctor", "config", env={"UNFLAT_CONFIG": "/dev/zero"})
    assert "File too large" in refusal("doctor", "runtime", env={"XR_RUNTIME_JSON": "/dev/zero"})
    assert "not a plain file" in refusal("report", "/dev/zero")
    shortcuts = lab.home / ".local/share/Steam/userdata/1/config/shortcuts.vdf"
    shortcuts.parent.mkdir(parents=True)
    shortcuts.symlink_to("/dev/zero")
    assert "limit of 64 MiB" in refusal("shortcut", "true")
    (lab.folder / "deep.json").write_text("[" * 100000)
    assert "not JSON" in refusal("doctor", "runtime", env={"XR_RUNTIME_JSON": lab.folder / "deep.json"})
