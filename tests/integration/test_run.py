"""`unflat run` starts any program and gets out of the way."""

import shutil
import signal
from pathlib import Path

import pytest

from harness import BUILD, SOURCE, UNFLAT, Dump, built


def environment(process):
    return dict(entry.split("=", 1) for entry in process.output.split("\0") if entry)


def test_arguments_arrive_unchanged(lab):
    words = ["", "two words", "--zink", "-o", "$HOME `id`", "'\"", "é\n", "--help"]
    assert lab.unflat("run", "printf", "%s|", *words).output == "|".join(words) + "|"


def test_status_and_signals_are_the_games(lab):
    assert lab.run(["sh", "-c", "exit 42"], status=42).output == ""
    game = lab.start(["sh", "-c", "echo $$; exec sleep 100"])
    assert int(game.wait_output(r"^\d+$")[0]) == game.pid
    assert game.stop(signal.SIGHUP).status == -signal.SIGHUP


def test_a_game_that_cannot_start_gets_the_shells_status(lab):
    assert "No such file" in lab.run(["./absent"], status=127).output
    assert "Permission denied" in lab.run([lab.home], status=126).output


def test_the_loaders_and_steams_container_are_told_where_the_layer_is(lab):
    seen = environment(lab.run([UNFLAT, "run", "env", "-0"],
                               env={"PRESSURE_VESSEL_FILESYSTEMS_RO": "/mnt", "DISABLE_UNFLAT": 0}))
    assert seen["UNFLAT"] == "1" and "DISABLE_UNFLAT" not in seen
    assert seen["XDG_DATA_DIRS"] == f"{BUILD}/manifest:/usr/local/share:/usr/share"
    assert seen["PRESSURE_VESSEL_FILESYSTEMS_RO"] == f"{BUILD}:{SOURCE}/manifest/profiles:/mnt"
    assert seen["PRESSURE_VESSEL_IMPORT_OPENXR_1_RUNTIMES"] == seen["PRESSURE_VESSEL_IMPORT_OPENXR_1_LAYERS"] == "1"


def steam_command(*game):
    """As Steam expands %command%."""
    wrapper = ["sh", "-c", 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"', "wrapper"]
    return [*wrapper, "SteamLaunch", "AppId=70", "--", shutil.which("sh"), *wrapper[1:], "--verb=run", "--", *game]


def test_a_profile_finds_its_game_behind_steams_wrappers(lab):
    game = shutil.copy(shutil.which("printf"), lab.folder / "my game")
    lab.write_config("[exe:my game]\narguments = added\n[exe:sh]\narguments = wrong\n")
    assert lab.run(steam_command(game, "%s|", "--", "own")).output == "--|own|added|"


def test_a_profile_finds_its_game_behind_gamescope(lab):
    for name in ("gamescope", "game"):
        (lab.folder / name).write_text('#!/bin/sh\necho "$@"')
        (lab.folder / name).chmod(0o755)
    lab.write_config("[exe:printf]\narguments = added\n")
    assert lab.run([lab.folder / "gamescope", "-f", "--", "printf"]).output == "-f -- printf added\n"
    assert lab.run([lab.folder / "game", "--", "printf"]).output == "-- printf\n"


def test_only_wines_device_process_is_told_of_the_shim(lab):
    """A Windows program's own SDL would fail to load it, and stop the game with a message box."""
    wine = shutil.copy(shutil.which("sh"), lab.folder / "wine64")
    for name in ("game.exe", "winedevice.exe", "setup.bat"):
        (lab.folder / name).write_text('echo "$SDL_DYNAMIC_API|$SDL3_DYNAMIC_API"')
    script = lab.folder / "start"
    script.write_text(f'#!/bin/sh\nexec "{wine}" game.exe')
    script.chmod(0o755)
    shim = built("game-shim/shim/libunflat-shim.so")
    for command in [wine, "game.exe"], [wine, "setup.bat"], [script], steam_command(script):
        assert lab.run(command, cwd=lab.folder).output == "|\n"
    assert lab.run([wine, "winedevice.exe"], cwd=lab.folder).output == f"{shim}|{shim}\n"
    assert lab.run([wine, "game.exe"], cwd=lab.folder, env={"SDL_DYNAMIC_API": "my.dll"}).output == "my.dll|\n"


def test_the_shim_is_found_again_in_a_container_and_a_plain_game_has_nothing_preloaded(lab):
    shim = str(built("game-shim/shim/libunflat-shim.so"))
    seen = environment(lab.run(["env", "-0"]))
    assert seen["SDL_DYNAMIC_API"] == shim and "unflat" not in seen.get("LD_PRELOAD", "")
    moved = {"SDL_DYNAMIC_API": "/not/here/libunflat-shim.so"}
    assert environment(lab.run(steam_command(shutil.which("env"), "-0"), env=moved))["SDL_DYNAMIC_API"] == shim


@pytest.mark.parametrize("variable, value", [("UNFLAT", "0"), ("UNFLAT", "maybe"), ("DISABLE_UNFLAT", "1")])
def test_a_switch_that_is_off_wins(lab, variable, value):
    output = lab.unflat("run", "--zink", "env", env={variable: value}).output
    assert f"unflat: {variable}" in output
    assert "XDG_DATA_DIRS" not in output and "zink" not in output


def test_options_are_checked_before_the_game_starts(lab):
    assert environment(lab.unflat("run", "-o", "World-Scale=0,5", "env", "-0"))["UNFLAT_WORLD_SCALE"] == "0,5"
    assert "did you mean 'world_scale'" in lab.unflat("run", "-o", "wold_scale=2", "true", status=2).output
    assert "not 'big'" in lab.unflat("run", "-o", "world_scale=big", "true", status=2).output


def test_inspect_prints_a_frames_report_while_the_game_plays_on(lab):
    lab.env["TMPDIR"] = lab.folder
    game = lab.start([UNFLAT, "inspect", "-o", "world_scale=1", "--frame", "5", "vkcube", "--width", "64", "--height",
                      "64"], layer=False)
    pictures = Path(game.wait_output("^The pictures are in (.*)$")[1])
    assert pictures.name == "5" and Dump(pictures).frame["mode"] == "stereo"
    assert pictures.with_suffix(".txt").read_text() in game.output
    assert game.status is None and game.stop().status == 128 + signal.SIGTERM
    assert "ended before frame 120" in lab.unflat("inspect", "--", "sh", "-c", "exit 3", status=3).output
    assert "not '1,2'" in lab.unflat("inspect", "--frame=1,2", "true", status=2).output


def test_a_game_for_another_processor_gets_no_shim_and_is_told_what_its_emulator_needs(lab):
    game = lab.folder / "game"
    program = bytearray(Path("/bin/true").read_bytes())
    program[18] = 43  # e_machine: SPARC, which is foreign wherever the tests run
    game.write_bytes(program)
    game.chmod(0o755)
    reaper = lab.folder / "reaper"
    reaper.write_text('#!/bin/sh\necho "[$SDL_DYNAMIC_API$SDL3_DYNAMIC_API]"; echo "$LD_PRELOAD"')
    reaper.chmod(0o755)
    output = lab.run([reaper, "SteamLaunch", "AppId=1", "--", game]).output
    assert "[]" in output and "libunflat-preload" not in output and "ThunksDB" in output
    assert "ThunksDB" in lab.unflat("doctor", "--game", game, "layer", status=None).output


def test_a_game_under_fex_has_its_own_name(lab):
    """The layer is in the emulator's process, whose command line names the game."""
    fex = shutil.copy(shutil.which("vulkaninfo"), lab.folder / "FEX")
    run = lab.run(["bash", "-c", f'exec -a /games/racer "{fex}" --summary'], options={"output": "window"})
    assert "[exe:racer]" in run.log
