"""check_release.py FOLDER KIND...: checks a release's files against packaging/contents.txt, and its binaries' needs."""

import fnmatch
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
NEWEST_GLIBC = (2, 36)
C_LIBRARY = ("libc.so.6", "libm.so.6", "ld-linux*")
MAY_NEED = {
    "unflat-present": ("libvulkan.so.1", "libopenxr_loader.so.1"),
    "libopenxr_loader.so.1": ("libjsoncpp.so.*", "libstdc++.so.6", "libgcc_s.so.1"),
    "libjsoncpp.so.*": ("libstdc++.so.6", "libgcc_s.so.1"),
}


def check_binary(path: Path) -> Iterator[str]:
    text = subprocess.run(["readelf", "--wide", "--dynamic", "--version-info", path], check=True, text=True,
                          capture_output=True, env={**os.environ, "LC_ALL": "C"}).stdout
    allowed = [*C_LIBRARY, *(name for key, names in MAY_NEED.items() if path.match(key) for name in names)]
    for library in re.findall(r"Shared library: \[(.*)\]", text):
        if not any(fnmatch.fnmatch(library, name) for name in allowed):
            yield f"needs {library}"
    for major, minor in re.findall(r"Name: GLIBC_(\d+)\.(\d+)", text):
        if (int(major), int(minor)) > NEWEST_GLIBC:
            yield f"needs glibc {major}.{minor}"
    for search_path in re.findall(r"Library r(?:un)?path: \[(.*)\]", text):
        if search_path != "$ORIGIN":
            yield f"searches {search_path} for libraries"


def check_manifest(path: Path) -> Iterator[str]:
    layer = json.loads(path.read_text()).get("layer" if path.parent.name == "implicit_layer.d" else "api_layer", {})
    if not (path.parent / layer.get("library_path", "")).is_file():
        yield "leads its loader to no library"


def check(folder: Path, kinds: set[str]) -> Iterator[str]:
    rows = [line.split() for line in (CHECKOUT / "packaging/contents.txt").read_text().splitlines() if line[0] != "#"]
    patterns = [row[0] for row in rows if set(row[1:]) <= kinds]
    names = [str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_symlink() or not path.is_dir()]
    yield from (f"{pattern} is missing" for pattern in patterns if not fnmatch.filter(names, pattern))
    for name in names:
        if (folder / name).is_symlink() or not any(fnmatch.fnmatch(name, pattern) for pattern in patterns):
            yield f"{name} is not listed"
            continue
        data = (folder / name).read_bytes()
        if os.fsencode(f"{CHECKOUT}/") in data:
            yield f"{name} holds the build's path"
        if name.endswith(".json"):
            yield from (f"{name} {problem}" for problem in check_manifest(folder / name))
        if data.startswith(b"\x7fELF"):
            yield from (f"{name} {problem}" for problem in check_binary(folder / name))


if __name__ == "__main__":
    sys.exit("\n".join(f"{sys.argv[1]}: {problem}" for problem in check(Path(sys.argv[1]), set(sys.argv[2:]))) or 0)
