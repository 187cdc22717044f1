"""Checks that folders include each other's headers in one direction only."""

import graphlib
import os
import re
import sys
from pathlib import Path

# These decide without a GPU or a runtime, so they include neither loader's header.
PURE = {"base", "spirv", "spirv/ir", "spirv/analysis", "spirv/rewrite", "camera", "classify", "trace", "pacing",
        "controls"}
# What each folder may include directly. It may also include whatever those may.
USES: dict[str, set[str]] = {
    "base": set(),
    "spirv": {"base"},
    "spirv/ir": {"spirv"},
    "spirv/analysis": {"spirv/ir"},
    "spirv/rewrite": {"spirv/analysis"},
    "camera": {"spirv"},
    "trace": {"spirv"},
    "classify": {"camera", "trace"},
    "pacing": {"base"},
    "pacing/live": {"pacing"},
    "controls": {"base"},
    "ipc": {"camera", "controls", "pacing"},
    "gpu": {"ipc"},
    "openxr": {"pacing/live"},
    "compositor/runtime": {"gpu"},
    "compositor/synthesis": {"gpu"},
    "compositor/overlay": {"compositor/runtime"},
    "compositor": {"compositor/overlay", "compositor/synthesis", "pacing/live"},
    "vulkan/core": {"classify", "gpu"},
    "vulkan/object": {"vulkan/core"},
    "vulkan/cmd": {"vulkan/object"},
    "vulkan/queue": {"vulkan/cmd"},
    "vulkan/wsi": {"vulkan/queue"},
    "vulkan": {"vulkan/wsi", "openxr"},
    "game-shim/shim": {"ipc"},
    "game-shim/hooks": {"ipc"},
    "cli": {"classify", "ipc"},
}
INCLUDE = re.compile(r'\s*#\s*include\s*["<](.+)[">]')
LOADER_HEADER = re.compile(r"vulkan/(vulkan|vk_)|openxr/openxr")


def may_use() -> dict[str, set[str]]:
    """Everything that each folder may include. Raises CycleError if USES has a cycle."""
    reach: dict[str, set[str]] = {}
    for folder in graphlib.TopologicalSorter(USES).static_order():
        reach[folder] = {folder}.union(*(reach[used] for used in USES[folder]))
    return reach


def folder_of(path: Path) -> str:
    folder = Path(os.path.normpath(path)).parent.as_posix().removeprefix("layer/")
    return folder.removesuffix("/options")  # the rows of base's options table


def breaches(source: Path, reach: dict[str, set[str]]) -> list[str]:
    folder = folder_of(source)
    if folder not in reach:
        return [f"{source}: {folder} is not a folder that {Path(__file__).name} knows"]
    found = []
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if not (match := INCLUDE.match(line)):
            continue
        header = next((path for root in (source.parent, Path("layer")) if (path := root / match[1]).exists()), None)
        if (header and folder_of(header) not in reach[folder]) or (folder in PURE and LOADER_HEADER.match(match[1])):
            found.append(f"{source}:{number}: {folder} may not use {match[1]}")
    return found


def main() -> int:
    reach = may_use()
    sources = [source for top in ("layer", "game-shim", "cli") for source in sorted(Path(top).rglob("*.[ch]"))]
    found = [breach for source in sources for breach in breaches(source, reach)]
    print(*found, sep="\n", end="\n" if found else "")
    return int(bool(found) or not sources)


if __name__ == "__main__":
    sys.exit(main())
