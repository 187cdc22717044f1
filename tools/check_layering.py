"""Checks that the parts include each other's headers in one direction only."""

import os
import re
import sys
from pathlib import Path

PURE = {"base", "spirv", "stereo", "pacing", "controls"}
MAY_USE: dict[str, set[str]] = {
    "base": set(),
    "spirv": {"base"},
    "stereo": {"base", "spirv"},
    "pacing": {"base"},
    "pacing/live": {"base", "pacing"},
    "controls": {"base"},
    "link": PURE,
    "present": PURE | {"link", "pacing/live"},
    "openxr": {"base", "pacing", "pacing/live"},
    "vulkan": PURE | {"link", "present", "openxr"},
    "game-shim": PURE | {"link"},
}
# The pure parts are tested with no GPU and no runtime.
LOADER_HEADER = re.compile(r"(vulkan/(vulkan|vk_)|openxr/openxr)")


def part_of(path: Path) -> str:
    if path.parts[0] != "layer":
        return path.parts[0]
    return inner if (inner := "/".join(path.parts[1:3])) in MAY_USE else path.parts[1]


def breaches(source: Path) -> list[str]:
    part = part_of(source)
    if part not in MAY_USE:
        return [f"{source}: {part} is not a part that {Path(__file__).name} knows"]
    found = []
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if not (match := re.match(r'\s*#\s*include\s*["<](.+)[">]', line)):
            continue
        header = next((path for folder in (source.parent, Path("layer")) if (path := folder / match[1]).exists()), None)
        used = part_of(Path(os.path.normpath(header))) if header else part
        if used not in MAY_USE[part] | {part} or (part in PURE and LOADER_HEADER.match(match[1])):
            found.append(f"{source}:{number}: {part} may not use {match[1]}")
    return found


def main() -> int:
    sources = [source for top in ("layer", "game-shim") for source in sorted(Path(top).rglob("*.[ch]"))]
    found = [breach for source in sources for breach in breaches(source)]
    print(*found, sep="\n", end="\n" if found else "")
    return int(bool(found) or not sources)


if __name__ == "__main__":
    sys.exit(main())
