"""What the libraries show of themselves in a game's process, and which processes they act on."""

import re
import shutil
import sys
from xml.etree import ElementTree

import pytest

from harness import SOURCE, UNFLAT, built
from harness.game import game_command
from harness.mock import Mock
from harness.sanitizers import RUNTIME

CUBE = ["vkcube", "--width", "64", "--height", "64", "--c", "3"]
WINDOW = {"output": "window"}
ENTRY_POINTS = {
    "layer/vulkan/libunflat.so": {"vkNegotiateLoaderLayerInterfaceVersion", "xrNegotiateLoaderApiLayerInterface",
                                  "unflat_get", "unflat_set"},
    "game-shim/hooks/libunflat-hooks.so": {"unflat_hooks_start", "unflat_hooks_frame"},
    "game-shim/shim/libunflat-shim.so": {"SDL_DYNAPI_entry", "unflat_shim_start"},
    "game-shim/shim/libunflat-preload.so": set(),
}


def symbols(lab, path, which):
    return set(re.findall(r"^.{16} \w ([^@\s]+)", lab.flat(["nm", "-D", which, path]).output, re.MULTILINE))


@pytest.mark.parametrize("library", ENTRY_POINTS)
def test_a_library_exports_only_its_entry_points_and_needs_only_the_c_library(lab, library):
    assert symbols(lab, built(library), "--defined-only") == ENTRY_POINTS[library]
    needed = set(re.findall(r"Shared library: \[(lib\w+)", lab.flat(["readelf", "-d", built(library)]).output))
    assert "libc" in needed and needed <= {"libc", "libm", "libasan", "libubsan", "libtsan"}


@pytest.mark.parametrize("binary", [*ENTRY_POINTS, "layer/compositor/unflat-present"])
def test_nothing_can_reach_a_shell_or_look_up_a_host(lab, binary):
    used = symbols(lab, built(binary), "--undefined-only")
    assert "__cxa_finalize" in used and not used & {"system", "popen", "wordexp", "getaddrinfo", "gethostbyname"}


def test_every_socket_is_local():
    sources = [path for top in ("layer", "game-shim") for path in (SOURCE / top).rglob("*.c")]
    assert {family for path in sources for family in re.findall(r"\bsocket(?:pair)?\((\w+)", path.read_text())} == {
        "AF_UNIX"}


@pytest.mark.skipif("tsan" in (RUNTIME or ""), reason="the sanitizer itself looks libraries up by name")
def test_in_play_no_network_no_other_program_and_no_relative_path_is_used(lab):
    Mock(lab, "eye 64 64")
    calls = lab.folder / "calls"
    lab.flat(["strace", "--follow-forks", "--seccomp-bpf", "--trace=%file,socket", "--output", calls,
              UNFLAT, "run", "--", *game_command("surface=headless size=64,64 frames=5")],
             env={"UNFLAT_DUMP_DIR": lab.folder / "dumps", "UNFLAT_DUMP_FRAMES": 3})
    text = calls.read_text()
    assert (lab.folder / "dumps/3").exists()
    assert set(re.findall(r"socket\((\w+)", text)) <= {"AF_UNIX"}
    assert set(re.findall(r'execve\(".*?([^/"]*)"', text)) == {"unflat", "test-game", "unflat-present"}
    assert not re.findall(r'^\d+ +\w+\((?:AT_FDCWD, )?"[^/"].*', text, re.MULTILINE)


def test_a_hostile_name_stays_text_and_every_file_is_private(lab):
    name = "../../x'\"$(id)`id`]\n[default]\nstereo=0\x1b[2J%s%n<b>&"
    program = shutil.copy(game_command()[0], lab.folder / name.replace("/", "|"))
    mock = Mock(lab, "eye 64 64")
    command = [program, "surface=headless", "size=64,64", "frames=0", "sleep_ms=5", f"name={name}"]
    game = lab.start(["sh", "-c", 'umask 0; exec "$@"', "-", *command], dump=[3], env={"SteamAppId": name},
                     options={"log": None, "inspect": True, "dump_dir": lab.home / "dumps"})
    game.wait_for(lambda: any("vr pacing" in log.read_text() for log in lab.home.rglob("*.log")), "a timing line")
    game.wait_for((lab.home / "dumps/3").exists, "the dump")
    mock.wait_layer("projection")
    game.stop()
    lab.unflat("disable", f"app:{name}")
    shown = lab.unflat("report").output + lab.unflat("doctor", "config").output

    made = [path for path in lab.home.rglob("*") if "unflat" in path.parts or "dumps" in path.parts]
    assert {path.suffix for path in made} >= {".log", ".svg", ".png", ".json", ".ini", ".txt"}
    assert all(re.fullmatch(r"[\w.+-]+", path.name) and not path.stat().st_mode & 0o77 for path in made), made
    assert {path.name for path in lab.home.iterdir()} <= {".local", ".cache", ".config", "dumps"}
    log = next(lab.home.rglob("*.log")).read_text()
    assert "$(id)`id`" in log and all(re.match(r"\d\d:\d\d:\d\d", line) for line in log.splitlines())
    assert "\x1b" not in log + shown
    ElementTree.parse(next(lab.home.rglob("*.svg")))
    assert len(lab.config_file.read_text().splitlines()) == 2 and "true" in lab.unflat("config", "get", "stereo").output


def test_the_default_log_is_private_and_gives_origins_but_no_environment(lab):
    lab.write_config("world_scale = 2\nhud_width = wide\n")
    lab.run(CUBE, options={**WINDOW, "log": None, "world_scale": 3}, env={"SECRET": "hunter2"})
    log, = (lab.home / ".local/state/unflat").iterdir()
    text = log.read_text()
    assert log.stat().st_mode & 0o77 == 0 and log.parent.stat().st_mode & 0o77 == 0
    assert "world_scale = 3 (environment variable UNFLAT_WORLD_SCALE)" in text and "hunter2" not in text
    assert text.count(f"{lab.config_file}:2: hud_width takes a number") == 1


def test_nothing_is_read_from_the_working_directory(lab):
    for name in ("unflat.ini", "unflat/unflat.ini", ".config/unflat/unflat.ini", "profiles/a.ini"):
        (lab.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (lab.folder / name).write_text("world_scale = 7")
    game = lab.run(CUBE, options=WINDOW, cwd=lab.folder, env={"HOME": None, "XDG_CONFIG_HOME": "."})
    assert "option output = window" in game.log and "world_scale = 7" not in game.log


@pytest.mark.parametrize("name, env", [
    ("vrcompositor", {"UNFLAT_ENABLED": True}), ("steamwebhelper", {}), ("disabled", {}),
    ("game", {"SteamAppId": 70}), ("game", {"DISABLE_UNFLAT": 1}), ("game", {"UNFLAT": 0}),
])
def test_a_child_that_is_no_game_is_left_alone(lab, name, env):
    lab.write_config("[exe:disabled]\nenabled = false\n[steam:70]\nenabled = false\n")
    program = shutil.copy(shutil.which("vkcube"), lab.folder / name)
    child = lab.run(["sh", "-c", '"$@"; exit', "-", program, *CUBE[1:]], options={**WINDOW, "log": None}, dump=[1],
                    env=env)
    assert not child.dump_dir.exists() and not (lab.home / ".local").exists() and not (lab.home / ".cache").exists()


def test_under_wine_the_name_is_the_windows_programs(lab):
    lab.write_config("[exe:my game.exe]\nworld_scale = 7\n")
    loader = shutil.copy(shutil.which("vkcube"), lab.folder / "wine64-preloader")
    game = lab.run(["bash", "-c", 'exec -a "$0" "$@"', r"Z:\Games\My Game.EXE", loader, *CUBE[1:]], options=WINDOW)
    assert "[exe:My Game.EXE]" in game.log and "world_scale = 7" in game.log


def test_the_games_locale_changes_nothing(lab):
    """Turkish has a decimal comma, and its capital I is not that of i."""
    lab.flat(["localedef", "-i", "tr_TR", "-f", "ISO-8859-9", lab.folder / "tr_XX"])
    lab.write_config("RESOLUTION_SCALE = 0.5\nworld_scale = 0,25\nresolution_scale = 0.01\n")
    script = ("import ctypes, locale; locale.setlocale(locale.LC_ALL, 'tr_XX'); print(locale.str(0.5));"
              "info = (ctypes.c_uint64 * 8)(1); instance = ctypes.c_void_p();"
              "assert ctypes.CDLL('libvulkan.so.1').vkCreateInstance(info, None, ctypes.byref(instance)) == 0")
    game = lab.run([sys.executable, "-c", script], options=WINDOW, env={"LOCPATH": lab.folder})
    assert game.output == "0,5\n" and "option world_scale = 0,25" in game.log
    assert game.warnings == [f"{lab.config_file}:3: resolution_scale takes auto, or a number from 0.1 to 4, "
                             "not '0.01'; it stays '0.5'"]
