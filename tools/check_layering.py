"""Checks that folders use each other in one direction only: by #include, and by what a header declares."""

import functools
import graphlib
import os
import re
import sys
from pathlib import Path

# These decide without a GPU or a runtime, so they include neither loader's header.
PURE = {"base", "spirv", "spirv/ir", "spirv/analysis", "spirv/rewrite", "camera", "classify", "trace", "pacing",
        "ladder", "check", "controls"}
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
    "ladder": {"base"},
    "controls": {"base"},
    "ipc": {"camera", "controls", "ladder", "pacing"},
    "check": {"ipc"},
    "gpu": {"check"},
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
    "cli": {"check", "classify"},
}
# Headers that may declare what these higher folders define.
INTERFACES = {
    "layer/spirv/spirv.h": {"spirv/ir", "spirv/analysis", "spirv/rewrite"},  # the one way into its sub-folders
    "layer/ipc/hooks_host.h": {"game-shim/hooks"},  # separate libraries, whose functions are found with dlsym
    "layer/ipc/shim_host.h": {"game-shim/shim"},
}

INCLUDE = re.compile(r'\s*#\s*include\s*["<](.+)[">]')
LOADER_HEADER = re.compile(r"vulkan/(vulkan|vk_)|openxr/openxr")
NOT_CODE = re.compile(r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.DOTALL)
# clang-format starts whatever has file scope in the first column. The name is the word before the ( [ = or ;.
EXTERNAL = r"^(?!static|typedef)\w[\w *]*[ *](\w+)"
DECLARATION = re.compile(EXTERNAL + r"\([^;{]*\);|^extern [\w *]*[ *](\w+)[\[;]", re.MULTILINE)
DEFINITION = re.compile(EXTERNAL + r"(?:\([^;{]*\)\n\{|(?:\[\w*\])* =|;)", re.MULTILINE)


def may_use() -> dict[str, set[str]]:
    """Everything that each folder may include. Raises CycleError if USES has a cycle."""
    reach: dict[str, set[str]] = {}
    for folder in graphlib.TopologicalSorter(USES).static_order():
        reach[folder] = {folder}.union(*(reach[used] for used in USES[folder]))
    return reach


def folder_of(path: Path) -> str:
    folder = Path(os.path.normpath(path)).parent.as_posix().removeprefix("layer/")
    return folder.removesuffix("/options")  # the rows of base's options table


@functools.cache
def code_of(source: Path) -> str:
    """The file without its comments and literals."""
    return NOT_CODE.sub("", source.read_text())


@functools.cache
def included_by(source: Path) -> list[tuple[int, str, Path | None]]:
    """For each #include: its line, the name as written, and the file if it is the project's."""
    found = []
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if match := INCLUDE.match(line):
            paths = (Path(os.path.normpath(root / match[1])) for root in (source.parent, Path("layer")))
            found.append((number, match[1], next((path for path in paths if path.is_file()), None)))
    return found


def wrong_includes(source: Path, reach: dict[str, set[str]]) -> list[str]:
    folder = folder_of(source)
    found = []
    for number, name, header in included_by(source):
        is_higher = header and folder_of(header) not in reach[folder]
        if is_higher or (folder in PURE and LOADER_HEADER.match(name)):
            found.append(f"{source}:{number}: {folder} may not use {name}")
    return found


def wrong_declarations(header: Path, reach: dict[str, set[str]], homes: dict[str, set[str]]) -> list[str]:
    """Declaring what a higher folder defines would let lower ones call it, with no #include to show the cycle."""
    folder = folder_of(header)
    allowed = reach[folder] | INTERFACES.get(header.as_posix(), set())
    names = [function or variable for function, variable in DECLARATION.findall(code_of(header))]
    return [f"{header}: {folder} may not declare {name}, which {min(homes[name])} defines"
            for name in names if name in homes and not homes[name] & allowed]


def breaches(sources: list[Path]) -> list[str]:
    reach = may_use()
    if unknown := [source for source in sources if folder_of(source) not in reach]:
        return [f"{source}: {folder_of(source)} is not a folder that {Path(__file__).name} knows" for source in unknown]
    homes: dict[str, set[str]] = {}
    found = []
    for source in sources:
        found += wrong_includes(source, reach)
        for name in DEFINITION.findall(code_of(source)) if source.suffix == ".c" else []:
            homes.setdefault(name, set()).add(folder_of(source))
    for header in (source for source in sources if source.suffix == ".h"):
        found += wrong_declarations(header, reach, homes)
    return found


def main() -> int:
    sources = [source for top in ("layer", "game-shim", "cli") for source in sorted(Path(top).rglob("*.[ch]"))]
    found = breaches(sources)
    print(*found, sep="\n", end="\n" if found else "")
    return int(bool(found) or not sources)


if __name__ == "__main__":
    sys.exit(main())
