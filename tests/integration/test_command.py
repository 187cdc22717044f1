"""The `unflat` command's help, and `config`, `enable` and `disable`."""

import re

import pytest

from harness import SOURCE, UNFLAT

MARKER = "<!-- The rest is made by tools/options-page. -->\n"


def config(lab, *words, **how):
    return lab.unflat("config", *words, **how).output.strip()


def test_every_command_and_flag_has_help_and_is_in_the_manual(lab):
    manual = lab.flat(["man", "--warnings", "-l", SOURCE / "cli/unflat.1"], env={"LANG": "C"}).output
    assert "warning" not in manual
    commands = re.findall(r"^  (\w+) ", lab.unflat("--help").output, re.MULTILINE)
    assert {"run", "doctor", "config", "enable", "disable", "shortcut"} <= set(commands)
    for command in commands:
        usage = re.search(f"Usage: unflat {command} .*", lab.unflat(command, "--help").output)[0]
        assert re.search(rf"^ +{command}\b", manual, re.MULTILINE), command
        assert all(flag in manual for flag in re.findall(r"--\w+", usage)), usage
    assert re.fullmatch(r"unflat \d+\.\d+\.\d+\+\w+\n", lab.unflat("--version").output)


@pytest.mark.parametrize("words, meant", [
    (["docter"], "doctor"), (["config", "lst"], "list"), (["config", "get", "hud_distanse"], "hud_distance"),
    (["config", "--gane", "x"], "--game"), (["doctor", "runtim"], "runtime"),
    (["run", "--zinc", "true"], "--zink"), (["shortcut", "--nmae=x", "true"], "--name"),
])
def test_unknown_names_get_a_suggestion(lab, words, meant):
    assert f"did you mean '{meant}'?" in lab.unflat(*words, status=2).output


@pytest.mark.parametrize("words, message", [
    (["run", "-o"], "-o takes a value"), (["doctor", "--game"], "--game takes a value"),
    (["run", "--zink=1", "true"], "--zink takes no value"), (["run", "-x", "true"], "there is no flag '-x'"),
])
def test_a_misused_flag_is_named(lab, words, message):
    assert lab.unflat(*words, status=2).output.startswith(f"unflat: {message}")


def test_a_misspelt_game_gets_a_suggestion_from_profiles_and_logs(lab):
    assert "did you mean 'supertuxkart'?" in lab.unflat("disable", "supertuxcart").output
    lab.run(["vkcube", "--c", "1"], options={"output": "window", "log": None})
    assert "did you mean 'vkcube'?" in lab.unflat("enable", "vkcub").output
    assert "did you mean 'app:vkcube'?" in config(lab, "--game", "app:vkcbue", "get", "stereo")
    for game in "VkCube", "supertuxkart", "a new game", "620":
        assert "did you mean" not in lab.unflat("enable", game).output


@pytest.mark.parametrize("line, offered", [
    ("do", ["doctor"]), ("config set world_s", ["world_scale"]), ("run --z", ["--zink"]), ("doctor g", ["gpu"]),
])
def test_completion(lab, line, offered):
    script = ('. "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
              '_unflat "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"')
    shell = lab.flat(["bash", "-c", script, "-", SOURCE / "cli/unflat.bash", UNFLAT, *line.split()])
    assert shell.output.split() == offered


def test_values_are_per_game_and_have_their_origin(lab):
    lab.write_config("; mine\ngame_fps = 30\n")
    config(lab, "set", "game_fps", "45", "--game", "620")
    config(lab, "--game=/opt/My Game/Émile", "set", "Game-FPS=60")
    assert lab.config_file.read_text() == ("; mine\ngame_fps = 30\n\n[steam:620]\ngame_fps = 45\n\n"
                                           "[exe:Émile]\ngame_fps = 60\n")
    games = ("default", "steam:620", "[exe:émile]", "app:620")
    assert [config(lab, "--game", game, "get", "game_fps") for game in games] == ["30", "45", "60", "30"]
    listing = config(lab, "--game", "620", env={"UNFLAT_STEREO": "no"})
    assert re.search(rf"^game_fps += 45 +; {lab.config_file}:5$", listing, re.MULTILINE)
    assert re.search(r"^stereo += no +; environment variable UNFLAT_STEREO$", listing, re.MULTILINE)
    assert re.search(r"^output += headset +; default$", listing, re.MULTILINE)
    assert "= 30" in config(lab, "--game", "620", "unset", "game_fps")
    assert config(lab, "path") == str(lab.config_file)
    assert "a whole number from 0 to" in config(lab, "explain", "game_fps")


def test_a_value_may_look_like_a_flag(lab):
    config(lab, "set", "arguments", "--renderer vulkan", "--game", "620")
    assert config(lab, "get", "arguments", "--game", "620") == "--renderer vulkan"


def test_a_bad_value_is_not_saved_and_a_hidden_one_is_pointed_out(lab):
    assert "not '-5'" in config(lab, "set", "game_fps", "-5", status=2)
    assert "names no game" in config(lab, "--game", "steam:portal", "set", "game_fps", "5", status=2)
    assert not lab.config_file.exists()
    assert "UNFLAT_GAME_FPS overrules it" in config(lab, "set", "game_fps", "5", env={"UNFLAT_GAME_FPS": 9})


def test_a_games_name_stays_text(lab):
    name = "app:../x]\n[default]\nenabled = false\x1b[2J"
    lab.unflat("disable", name)
    assert len(lab.config_file.read_text().splitlines()) == 2
    assert (config(lab, "get", "enabled"), config(lab, "--game", name, "get", "enabled")) == ("true", "false")
    lab.unflat("enable", name)
    assert config(lab, "--game", name, "get", "enabled") == "true"


def test_shipped_profiles_have_no_mistakes(lab):
    lab.unflat("doctor", "config")
    assert config(lab, "--game", "vrserver", "get", "enabled") == "false"


def test_the_options_page_is_current(lab):
    generated = (SOURCE / "docs/options.md").read_text().split(MARKER)[1]
    assert generated == lab.unflat("config", "explain", "--markdown").output, "run tools/options-page"
