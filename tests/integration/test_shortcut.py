"""`unflat shortcut`, against a reader and writer of Steam's binary format that share nothing with it."""

import os
import shutil
import struct

import pytest

OTHERS = {"shortcuts": {
    "0": {"appid": 0x90000001, "appname": "Émulateur", "exe": '"/usr/bin/x"', "tags": {"0": "favorite"}},
    "4": {"appid": 0x08080808, "AppName": "Two", "Exe": "y", "LaunchOptions": "\b\b", "tags": {}},
}}


def encode(table):
    def field(key, value):
        kind, data = ((0, encode(value)) if isinstance(value, dict) else
                      (1, value.encode() + b"\0") if isinstance(value, str) else (2, struct.pack("<I", value)))
        return bytes([kind]) + key.encode() + b"\0" + data
    return b"".join(field(*item) for item in table.items()) + b"\b"


def decode(stream):
    def text():
        return b"".join(iter(lambda: stream.read(1), b"\0")).decode()

    table = {}
    while (kind := stream.read(1)[0]) != 8:
        key = text()
        table[key] = (lambda: decode(stream), text, lambda: struct.unpack("<I", stream.read(4))[0])[kind]()
    return table


def entries(path):
    with open(path, "rb") as stream:
        table = decode(stream)
        assert stream.read() == b""
    return table["shortcuts"]


def account(lab, number, used, home=None):
    folder = (home or lab.home) / f".local/share/Steam/userdata/{number}/config"
    folder.mkdir(parents=True)
    (folder / "localconfig.vdf").touch()
    os.utime(folder / "localconfig.vdf", (used, used))
    return folder / "shortcuts.vdf"


def test_the_entry_starts_the_game_and_the_rest_is_kept(lab):
    shortcuts = account(lab, 7, 1)
    shortcuts.write_bytes(encode(OTHERS))
    game = lab.home / 'my "game" $HOME `x`.sh'
    game.write_text('#!/bin/sh\nprintf "%s|" "$UNFLAT" "$@"')
    game.chmod(0o755)
    lab.unflat("shortcut", "--name", "Ma partie", game, "-w", "a 'b' \\ $(c)")

    found = entries(shortcuts)
    entry = found.pop("5")
    assert found == OTHERS["shortcuts"]
    assert shortcuts.with_suffix(".vdf.backup-1").read_bytes() == encode(OTHERS)
    assert entry["AppName"] == "Ma partie" and entry["appid"] >> 31 and entry["StartDir"] == f'"{lab.home}/"'
    as_steam_does = ["sh", "-c", entry["LaunchOptions"].replace("%command%", entry["Exe"])]
    assert lab.flat(as_steam_does).output == "1|-w|a 'b' \\ $(c)|"


def test_adding_a_game_again_changes_only_how_it_starts(lab):
    shortcuts = account(lab, 7, 1)
    lab.unflat("shortcut", "vkcube")
    first = entries(shortcuts)
    assert "already" in lab.unflat("shortcut", "vkcube").output
    lab.unflat("shortcut", "--zink", "vkcube")
    first["0"]["LaunchOptions"] = first["0"]["LaunchOptions"].replace(" run ", " run --zink ")
    assert entries(shortcuts) == first


def test_the_account_is_the_one_used_last_or_the_one_named(lab):
    assert "no Steam library" in lab.unflat("shortcut", "vkcube", status=1).output
    lists = [account(lab, 1, 100), account(lab, 2, 300), account(lab, 3, 200)]
    lab.unflat("shortcut", "vkcube")
    assert [path.exists() for path in lists] == [False, True, False]
    lab.unflat("shortcut", "--user", "3", "vkcube")
    assert [path.exists() for path in lists] == [False, True, True]
    assert "no account 9" in lab.unflat("shortcut", "--user", "9", "vkcube", status=1).output


@pytest.mark.parametrize("data, cause", [
    (encode(OTHERS)[:-9], "cut short"), (b'"shortcuts" {}', "not a list"), (b"\0shortcuts\0" * 100000, "nested"),
], ids=["cut", "text", "deep"])
def test_a_list_that_is_not_understood_is_left_alone(lab, data, cause):
    shortcuts = account(lab, 7, 1)
    shortcuts.write_bytes(data)
    assert cause in lab.unflat("shortcut", "vkcube", status=1).output
    assert shortcuts.read_bytes() == data


def test_it_refuses_while_steam_runs(lab):
    shortcuts = account(lab, 7, 1)
    steam = lab.start([shutil.copy("/bin/sleep", lab.home / "steam"), "100"], layer=False)
    (lab.home / ".steam").mkdir()
    (lab.home / ".steam/steam.pid").write_text(f"{steam.pid}\n")
    assert "quit it first" in lab.unflat("shortcut", "vkcube", status=1).output
    assert not shortcuts.exists()
    steam.stop()
    lab.unflat("shortcut", "vkcube")


def test_flatpaks_steam_gets_the_copy_that_it_can_see(lab):
    inside = lab.home / ".var/app/com.valvesoftware.Steam"
    shortcuts = account(lab, 7, 1, inside)
    assert "./install --prefix" in lab.unflat("shortcut", "vkcube", status=1).output and not shortcuts.exists()
    (inside / ".local/bin").mkdir()
    shutil.copy("/bin/true", inside / ".local/bin/unflat")
    lab.unflat("shortcut", "vkcube")
    assert entries(shortcuts)["0"]["LaunchOptions"] == f'"{inside}/.local/bin/unflat" run -- %command%'
