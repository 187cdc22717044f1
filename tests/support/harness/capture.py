"""Reads what `unflat inspect --replay` prints, and changes captures."""

import ctypes
import re
import struct

# As in docs/capture.md.
FILE_HEADER = struct.Struct("<16sIIQ32s")
SECTION_HEADER = struct.Struct("<II24s")
TEXT, PICTURE, CODE, SHADER, MODEL, START, FRAME = range(7)


class Replay:
    def __init__(self, text):
        self.text = text
        blocks = re.findall(r"^Frame (\d+): (.*)\n((?:(?!Kept|DIFFERS).+\n)*)", text, re.MULTILINE)
        self.headings = {int(number): heading for number, heading, _ in blocks}
        self.frames = {int(number): body for number, _, body in blocks}
        self.shaders = {}  # by hash, what analysis finds with each set of constants
        for name, description in re.findall(r"^shader (\w{16}): (.*)", text, re.MULTILINE):
            self.shaders.setdefault(name, set()).add(description)
        self.differences = re.findall(r"^DIFFERS.*", text, re.MULTILINE)


def replay(lab, path, *flags):
    """With no driver in reach."""
    nowhere = {"VK_ICD_FILENAMES": "/nonexistent", "VK_DRIVER_FILES": "/nonexistent", "DISPLAY": None}
    return Replay(lab.unflat("inspect", "--replay", path, *flags, env=nowhere).output)


def checksum(data, seed=0):
    xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits_withSeed
    xxh3.restype = ctypes.c_uint64
    return xxh3(data, ctypes.c_size_t(len(data)), ctypes.c_uint64(seed))


def rewritten(file, change=lambda kind, name, data: (name, data), more_shaders=0, **header):
    """The file with each section changed, and with checksums that fit."""
    body, last_shader, at = b"", b"", FILE_HEADER.size + 8
    while at < len(file):
        kind, size, name = SECTION_HEADER.unpack_from(file, at)
        at += SECTION_HEADER.size + 8
        name, data = change(kind, name.rstrip(b"\0"), file[at:at + size])
        at += size + -size % 8
        head = SECTION_HEADER.pack(kind, len(data), name)
        section = head + struct.pack("<Q", checksum(data, checksum(head))) + data + bytes(-len(data) % 8)
        body += section
        last_shader = section if kind == SHADER else last_shader
    body += last_shader * more_shaders
    fields = dict(zip(("magic", "version", "size", "layout", "build"), FILE_HEADER.unpack_from(file)))
    head = FILE_HEADER.pack(*{**fields, "size": len(body), **header}.values())
    return head + struct.pack("<Q", checksum(head)) + body


def changing(wanted, change):
    return lambda kind, name, data: (name, change(data) if kind == wanted else data)
