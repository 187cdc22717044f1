"""An installed copy: wherever it is, beside another, in a container, on Wayland, and what doctor says of it."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from harness import UNFLAT, built, different_fraction
from harness.mock import Mock

CUBE = ["vkcube", "--width", "128", "--height", "128"]
MANIFEST = "share/vulkan/implicit_layer.d/unflat_64.json"


def install(prefix):
    """Moves what `meson install` gave tests/run."""
    staged = next(built("installed").rglob("bin/unflat")).parents[1]
    shutil.copytree(staged, prefix, dirs_exist_ok=True)
    return prefix


def from_another_build(binary):
    binary.write_bytes(re.sub(rb"(@\(#\)unflat [\d.]+\+).", rb"\1x", binary.read_bytes()))


def play_in_stereo(lab, command, env=None):
    """Through the helper and the runtime, with nothing set up by `unflat run` unless the command says so."""
    mock = Mock(lab, "eye 96 96")
    game = lab.start(command, options={"log": lab.folder / "log", "uinput": False}, dump=[20], env=env, layer=False)
    dump = game.dump(20)
    assert dump.frame["mode"] == "stereo" and different_fraction(dump.left, dump.right) > 0.01
    mock.wait_layer("projection")
    return game


def loaded_layers(pid):
    with open(f"/proc/{pid}/maps") as maps:
        return set(re.findall(r"/.*/libunflat\.so", maps.read()))


def doctor(lab, prefix, *words, status=0, **how):
    return lab.flat([prefix / "bin/unflat", "doctor", *words], status=status, **how).output


def test_in_the_home_folder_the_variable_is_all_it_takes(lab):
    install(lab.home / ".local")
    play_in_stereo(lab, CUBE, {"UNFLAT": 1})


def test_any_prefix_works_through_unflat_run_even_beside_another_copy(lab):
    install(lab.home / ".local")
    prefix = install(lab.folder / "my prefix é")
    (lab.folder / "link").symlink_to(prefix / "bin/unflat")
    game = play_in_stereo(lab, [lab.folder / "link", "run", *CUBE])
    assert loaded_layers(game.pid) == {f"{prefix}/lib/unflat/libunflat.so"}
    assert os.readlink(f"/proc/{game.helper()}/exe") == f"{prefix}/lib/unflat/unflat-present"


def test_two_copies_are_applied_once_and_doctor_names_both(lab):
    user, system = install(lab.home / ".local"), install(lab.folder / "usr")
    lab.env["XDG_DATA_DIRS"] = f"{system}/share:/usr/share"
    game = play_in_stereo(lab, CUBE, {"UNFLAT": 1})
    assert loaded_layers(game.pid) == {f"{user}/lib/unflat/libunflat.so"}
    assert len(game.children("unflat-present")) == 1
    assert f"takes {user / MANIFEST} and passes over {system / MANIFEST}" in doctor(lab, user, "layer")
    from_another_build(system / "lib/unflat/libunflat.so")
    assert f"{system / MANIFEST} is from another build" in doctor(lab, user, "layer", status=1)


def test_a_helper_from_another_build_is_refused_and_the_game_goes_on(lab):
    prefix = install(lab.home / ".local")
    from_another_build(prefix / "lib/unflat/unflat-present")
    assert "unflat-present is from another build" in doctor(lab, prefix, "layer", status=1)
    mock = Mock(lab)
    game = lab.start(CUBE, env={"UNFLAT": 1}, options={"log": lab.folder / "log"}, layer=False)
    game.wait_for(lambda: "another build" in game.output + game.log, "the refusal")
    assert game.status is None and not mock.frames()


@pytest.mark.parametrize("library", ["libunflat-shim.so", "libunflat-hooks.so"])
def test_a_library_from_another_build_is_not_used(lab, library):
    prefix = install(lab.home / ".local")
    from_another_build(prefix / "lib/unflat" / library)
    assert f"{library} is from another build" in doctor(lab, prefix, "layer", status=1)
    lab.write_config("hook.a.builds = any\nhook.a.symbol = a\nhook.a.signature = int a(void)\n")
    game = play_in_stereo(lab, CUBE, {"UNFLAT": 1})
    assert (lab.folder / "log").read_text().count(f"{library} is from another build") == 1
    assert library not in Path(f"/proc/{game.pid}/maps").read_text()


def test_steams_container_gets_only_unflats_own_folders_read_only(lab):
    prefix = install(lab.home / ".local")
    shared = lab.flat([prefix / "bin/unflat", "run", "printenv", "PRESSURE_VESSEL_FILESYSTEMS_RO"]).output
    assert shared == f"{prefix}/lib/unflat:{prefix}/share/unflat/profiles\n"


def test_in_a_container_that_shows_the_host_elsewhere(lab):
    """As Steam's does: the host's files are under /run/host, and its own manifest names the library by a link."""
    if lab.flat(["bwrap", "--bind", "/", "/", "true"], status=None).status:
        pytest.skip("this user may not make namespaces here")
    prefix = install(lab.folder / "host/usr")
    overrides = lab.folder / "overrides"
    (overrides / "vulkan/implicit_layer.d").mkdir(parents=True)
    (overrides / "libunflat.so").symlink_to("/run/host/usr/lib/unflat/libunflat.so")
    manifest = json.loads((prefix / MANIFEST).read_text())
    manifest["layer"]["library_path"] = str(overrides / "libunflat.so")
    (overrides / "vulkan/implicit_layer.d/00-x86_64-linux-gnu.json").write_text(json.dumps(manifest))
    container = ["bwrap", "--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--die-with-parent", "--tmpfs",
                 "/run", "--dir", "/run/pressure-vessel", "--ro-bind", prefix, "/run/host/usr", "--tmpfs", prefix]
    seen = lab.flat([*container, "/run/host/usr/bin/unflat", "doctor", "container"], status=1).output
    assert "hides the runtime" in seen and "unflat run -- %command%" in seen
    lab.env["XDG_DATA_DIRS"] = f"{overrides}:/usr/share"
    seen = lab.flat([*container, "/run/host/usr/bin/unflat", "doctor", "layer"]).output
    assert "00-x86_64-linux-gnu.json" in seen and "does not search" not in seen
    play_in_stereo(lab, [*container, *CUBE], {"UNFLAT": 1})


def test_on_wayland(lab):
    weston = lab.start(["weston", "--backend=headless", "--renderer=pixman", "--shell=kiosk", "--socket=wayland-0"],
                       layer=False)
    weston.wait_for((lab.runtime_dir / "wayland-0").exists, "Weston's socket")
    play_in_stereo(lab, [UNFLAT, "run", *CUBE, "--wsi", "wayland"], {"DISPLAY": None, "WAYLAND_DISPLAY": "wayland-0"})


def test_doctor_passes_a_sound_system_and_probe_reaches_the_headset(lab):
    prefix = install(lab.home / ".local")
    mock = Mock(lab, "eye 64 64")
    seen = doctor(lab, prefix)
    assert seen.endswith("No faults\n") and "llvmpipe" in seen and "mock_runtime.json" in seen
    assert "dim red" in lab.flat([prefix / "bin/unflat", "probe", "0.3"]).output
    mock.wait_layer("projection")


def make_32_bit(path):
    data = bytearray(path.read_bytes())
    data[4], data[18] = 1, 3
    path.write_bytes(data)


def use_runtime(lab, manifest):
    (lab.folder / "runtime.json").write_text(manifest)
    lab.env["XR_RUNTIME_JSON"] = str(lab.folder / "runtime.json")


FAULTS = {
    "which is not there": lambda lab, prefix: (prefix / "lib/unflat/libunflat.so").unlink(),
    "is no 64-bit library": lambda lab, prefix: make_32_bit(prefix / "lib/unflat/libunflat.so"),
    "it is not JSON": lambda lab, prefix: (prefix / MANIFEST).write_text("{"),
    "unflat-present is missing": lambda lab, prefix: (prefix / "lib/unflat/unflat-present").unlink(),
    "libunflat-shim.so is missing": lambda lab, prefix: (prefix / "lib/unflat/libunflat-shim.so").unlink(),
    "the helper does not start": lambda lab, prefix: (prefix / "lib/unflat/unflat-present").chmod(0o644),
    "profiles are missing": lambda lab, prefix: shutil.rmtree(prefix / "share/unflat"),
    "DISABLE_UNFLAT is set": lambda lab, prefix: lab.env.update(DISABLE_UNFLAT="1"),
    "only 1 turns the layer on": lambda lab, prefix: lab.env.update(UNFLAT="true"),
    "turns all implicit layers off": lambda lab, prefix: lab.env.update(VK_LOADER_LAYERS_DISABLE="~implicit~"),
    "Vulkan finds no GPU": lambda lab, prefix: lab.env.update(VK_ICD_FILENAMES="/none", VK_DRIVER_FILES="/none"),
    "no OpenXR runtime is active": lambda lab, prefix: lab.env.update(XR_RUNTIME_JSON="", XDG_CONFIG_DIRS="/none"),
    "XR_RUNTIME_JSON names /none": lambda lab, prefix: lab.env.update(XR_RUNTIME_JSON="/none"),
    "it names no library": lambda lab, prefix: use_runtime(lab, "{}"),
    "its library does not load": lambda lab, prefix: use_runtime(lab, '{"runtime": {"library_path": "./gone.so"}}'),
    "unflat.ini:2: stereo takes true or false": lambda lab, prefix: lab.write_config("[steam:1]\nstereo = maybe"),
}


@pytest.mark.parametrize("finding", FAULTS)
def test_doctor_names_each_fault_with_a_remedy(lab, finding):
    prefix = install(lab.home / ".local")
    Mock(lab)
    FAULTS[finding](lab, prefix)
    assert re.search(rf"FAULT .*{re.escape(finding)}.*\n +-> \w", doctor(lab, prefix, status=1))


def test_doctor_says_why_a_game_is_flat(lab):
    prefix = install(lab.home / ".local")
    game = lab.folder / "game"
    shutil.copy("/bin/true", game)
    assert "64-bit program, and there is a layer" in doctor(lab, prefix, "--game", game, "layer")
    make_32_bit(game)
    assert "32-bit program and there is no 32-bit layer" in doctor(lab, prefix, "--game", game, "layer", status=1)
    game.write_bytes(b"MZ".ljust(0x3c, b"\0") + b"\x40\0\0\0PE\0\0\x4c\x01")
    assert "32-bit program" in doctor(lab, prefix, "--game", game, "layer", status=1)
    lab.unflat("disable", game)
    assert f"enabled is false ({lab.config_file}:2)" in doctor(lab, prefix, "--game", game, "config", status=1)
    assert "UNFLAT_STEREO overrules" in doctor(lab, prefix, "config", env={"UNFLAT_STEREO": 0})


def test_doctor_knows_that_flatpaks_steam_needs_its_own_copy(lab):
    prefix = install(lab.home / ".local")
    flatpak = lab.home / ".var/app/com.valvesoftware.Steam"
    flatpak.mkdir(parents=True)
    assert "./install --prefix ~/.var/app/com.valvesoftware.Steam/.local" in doctor(lab, prefix, "container")
    install(flatpak / ".local")
    assert "has its own copy" in doctor(lab, prefix, "container")
