"""Checks that no binary of a finished build holds two definitions of one struct, union or enum tag.

C allows them in separate files, but a debugger then shows the wrong fields, and a search finds the wrong type.
"""

import collections
import functools
import json
import os
import re
import subprocess
import sys
from pathlib import Path

from check_layering import code_of, included_by

DEFINITION = re.compile(r"\b(?:struct|union|enum)\s+(\w+)\s*\{")
UNIT_NAME = re.compile(r"DW_AT_name\s.*: (\S+\.c)$", re.MULTILINE)


def binaries(build: Path) -> list[Path]:
    targets = json.loads((build / "meson-info/intro-targets.json").read_text())
    linked = {"executable", "shared library", "shared module"}
    paths = [Path(name) for target in targets if target["type"] in linked for name in target["filename"]]
    return [path for path in paths if path.exists()]


def sources_in(binary: Path, build: Path) -> list[Path]:
    """The project's C files that the linker took, from the debug information."""
    command = ["readelf", "--debug-dump=info", "--dwarf-depth=1", str(binary)]
    units = UNIT_NAME.findall(subprocess.run(command, capture_output=True, text=True, check=True).stdout)
    return [path for unit in units if (path := Path(os.path.relpath(build / unit))).exists()]


def with_headers(sources: list[Path]) -> set[Path]:
    found, waiting = set(sources), list(sources)
    while waiting:
        new = {header for _, _, header in included_by(waiting.pop()) if header} - found
        found |= new
        waiting += new
    return found


@functools.cache
def tags_in(file: Path) -> list[str]:
    return DEFINITION.findall(code_of(file))


def duplicates(sources: list[Path]) -> set[str]:
    homes = collections.defaultdict(list)
    for file in sorted(with_headers(sources)):
        for tag in tags_in(file):
            homes[tag].append(str(file))
    return {f"the tag '{tag}' is defined in {' and '.join(files)}" for tag, files in homes.items() if len(files) > 1}


def main(build: Path) -> int:
    sources = [sources_in(binary, build) for binary in binaries(build)]
    found = sorted(set().union(*map(duplicates, sources)))
    if not any(sources):
        found = [f"{build} holds no binary with debug information"]
    print(*found, sep="\n", end="\n" if found else "")
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
